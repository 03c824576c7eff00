//! The world files that are built in.

/// Each preset's name and text. The first is the default.
pub const PRESETS: &[(&str, &str)] = &[("overworld", include_str!("../../worlds/overworld.toml"))];
