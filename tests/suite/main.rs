//! Tests of the library and the binary as their users meet them. They are one program, which links once.

#[cfg(feature = "picture")]
mod assets;
#[cfg(feature = "cli")]
mod bedrock;
mod builders;
mod cave_biomes;
#[cfg(feature = "cli")]
mod cli;
mod codec;
mod drainage;
#[cfg(all(feature = "cli", feature = "opencl", target_os = "linux"))]
mod drivers;
mod extending;
mod features;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod files;
mod fuzzing;
#[cfg(feature = "cli")]
mod games;
#[cfg(feature = "cli")]
mod growing;
mod habitats;
mod height_maps;
mod inputs;
mod language;
mod layers;
mod light;
#[cfg(feature = "cli")]
mod manual;
mod masks;
mod maths;
#[cfg(feature = "cli")]
mod mineclone;
#[cfg(feature = "cli")]
mod minecraft;
mod mistakes;
mod patterns;
#[cfg(feature = "picture")]
mod pictures;
mod presets;
#[cfg(feature = "cli")]
mod profiles;
mod promises;
mod provider;
#[cfg(feature = "cli")]
mod repair;
mod saves;
mod saving;
#[cfg(feature = "cli")]
mod shards;
#[cfg(all(feature = "cli", feature = "opencl", target_os = "linux"))]
mod sharing;
#[cfg(feature = "cli")]
mod shell;
mod soundness;
mod structures;
mod support;
mod terrain;
#[cfg(feature = "cli")]
mod typing;
#[cfg(feature = "cli")]
mod view;
mod water;
mod wire;
