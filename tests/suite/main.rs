//! Tests of the library and the binary as their users meet them. They are one program, which links once.

#[cfg(feature = "cli")]
mod cli;
#[cfg(all(feature = "cli", feature = "opencl", target_os = "linux"))]
mod drivers;
mod language;
mod mistakes;
mod saving;
#[cfg(feature = "cli")]
mod shell;
mod support;
mod terrain;
