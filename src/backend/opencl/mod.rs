//! The OpenCL backend: finds devices, checks them, and runs programs on them as generated kernels.

#![allow(unsafe_code, reason = "this module is the boundary to a C library")]

mod buffers;
mod chunk;
mod cubes;
mod discovery;
mod disk_cache;
#[cfg(target_os = "linux")]
mod external;
mod flight;
#[cfg(not(target_os = "macos"))]
mod forwarders;
mod gpu;
mod kernels;
mod launch;
mod loader;
mod plan;
mod probation;
mod pruning;
mod rays;
mod rounding;
mod sampler;
mod self_test;
#[cfg(target_os = "linux")]
mod sharing;
mod source;
mod tape;
#[cfg(test)]
mod tests;
mod timing;
mod watchdog;

#[cfg(test)]
pub use discovery::open_lesser;
pub use discovery::{list, open};
pub use loader::check_library;
