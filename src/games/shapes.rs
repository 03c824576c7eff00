//! The shape that a block's name implies.

use super::minecraft;
use crate::rules::{BlockShape, State};

/// The first word here that a name has decides.
const WORDS: [(&str, BlockShape); 27] = {
    use BlockShape::*;
    [
        ("stairs", Stairs),
        ("stair", Stairs),
        ("slab", Slab),
        ("gate", Gate),
        ("fence", Fence),
        ("trapdoor", Trapdoor),
        ("door", Door),
        ("pane", Pane),
        ("bars", Bars),
        ("glass", Glass),
        ("ladder", Ladder),
        ("torch", Torch),
        ("sign", Sign),
        ("banner", Banner),
        ("chest", Chest),
        ("bed", Bed),
        ("carpet", Carpet),
        ("rail", Carpet),
        ("plate", Carpet),
        ("repeater", Carpet),
        ("comparator", Carpet),
        ("wire", Carpet),
        ("rod", Rod),
        ("button", Knob),
        ("lever", Knob),
        ("candle", Knob),
        ("potted", Knob),
    ]
};

/// The shapes that a world's own block is given by the last word of its name. Others, such as `river_bed`, could well be
/// meant as cubes.
const PLAIN_WORDS: [&str; 11] =
    ["stairs", "slab", "gate", "fence", "trapdoor", "door", "pane", "glass", "ladder", "torch", "chest"];

pub fn shape_of(state: &State) -> BlockShape {
    let words = Vec::from_iter(state.word().split('_'));
    let last = words[words.len() - 1];
    let shape = match (state.namespace(), state.word()) {
        (Some("walls"), _) => BlockShape::Wall,
        (Some("doors"), "hidden") => BlockShape::Door,
        (Some("xpanes"), "bar" | "bar_flat") => BlockShape::Bars,
        (Some(_), "snow") | (_, "lily_pad" | "waterlily" | "daylight_detector") => BlockShape::Carpet,
        (_, "lantern" | "soul_lantern") => BlockShape::Lantern,
        (_, "chain" | "bamboo" | "pointed_dripstone" | "brewing_stand") => BlockShape::Rod,
        (_, "flower_pot" | "tripwire_hook") => BlockShape::Knob,
        _ if last == "wall" && !words.contains(&"torch") => BlockShape::Wall,
        _ => WORDS.iter().find(|known| words.contains(&known.0)).map_or(BlockShape::Cube, |known| known.1),
    };
    let is_meant = || PLAIN_WORDS.contains(&last) || state.namespace().is_some() || minecraft::facts(state).is_some();
    if shape != BlockShape::Cube && is_meant() { shape } else { BlockShape::Cube }
}
