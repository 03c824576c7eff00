//! The world files that are built in.

/// Each preset's name and text. The first is the default.
pub const PRESETS: &[(&str, &str)] = &[
    ("overworld", include_str!("../../worlds/overworld.toml")),
    ("archipelago", include_str!("../../worlds/archipelago.toml")),
    ("canyons", include_str!("../../worlds/canyons.toml")),
    ("skylands", include_str!("../../worlds/skylands.toml")),
    ("flat", include_str!("../../worlds/flat.toml")),
];
