//! The names and properties that the game has changed since 1.13.

use crate::rules::State;

/// Blocks, items and mobs. The last was changed after 1.21.1.
const RENAMED: [(&str, &str); 11] = [
    ("grass", "short_grass"),
    ("grass_path", "dirt_path"),
    ("sign", "oak_sign"),
    ("wall_sign", "oak_wall_sign"),
    ("scute", "turtle_scute"),
    ("rose_red", "red_dye"),
    ("cactus_green", "green_dye"),
    ("dandelion_yellow", "yellow_dye"),
    ("zombie_pigman", "zombified_piglin"),
    ("zombie_pigman_spawn_egg", "zombified_piglin_spawn_egg"),
    ("iron_chain", "chain"),
];

/// Before this version, `stone_slab` was the slab of smooth stone.
const PLAIN_STONE_SLABS: i32 = 1802;

/// A name with its namespace, which is the game's own if it has none.
pub fn with_namespace(name: &str) -> String {
    if name.contains(':') { name.into() } else { format!("minecraft:{name}") }
}

/// `version` is the data version of the file that has the name.
pub fn modern_name(name: &str, version: i32) -> String {
    let renamed = name.strip_prefix("minecraft:").and_then(|word| match word {
        "stone_slab" if version < PLAIN_STONE_SLABS => Some("smooth_stone_slab"),
        _ => RENAMED.iter().find(|pair| pair.0 == word).map(|pair| pair.1),
    });
    renamed.map_or(name.into(), |word| format!("minecraft:{word}"))
}

pub fn modern_block(mut state: State, version: i32) -> State {
    state.name = modern_name(&state.name, version);
    if state.name == "minecraft:cauldron" {
        let level = state.properties.remove("level").filter(|level| level != "0");
        return level.map_or(state, |level| State::named("minecraft:water_cauldron").with("level", level));
    }
    if state.namespace() == Some("minecraft") && state.name.ends_with("_wall") {
        for side in ["north", "east", "south", "west"] {
            state = match state.get(side) {
                Some("true") => state.with(side, "low"),
                Some("false") => state.with(side, "none"),
                _ => state,
            };
        }
    }
    state
}
