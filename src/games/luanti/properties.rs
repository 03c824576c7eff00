//! A node's name and `param2` as Minecraft's properties, by which it is drawn and is exported to that game.

use super::frame::{Frame, MOUNTS};
use super::nodes::{ABOVE_DOOR, corner_of, door_parts};
use crate::games::direction::Direction::*;
use crate::rules::{BlockShape, State};

/// Any other state comes back as it is.
pub fn in_common_terms(node: &State, shape: BlockShape) -> State {
    let mut state = node.clone();
    state.properties.retain(|key, _| !["facedir", "wallmounted", "param2"].contains(&key.as_str()));
    if let Some(side) = node.number("wallmounted").and_then(|number| MOUNTS.get(usize::from(number))) {
        return if side.is_level() { state.with("facing", side.opposite().name()) } else { state };
    }
    let Some(frame @ Frame { top, back }) = node.number("facedir").and_then(Frame::of) else { return state };
    let half = |top| if top == Down { "top" } else { "bottom" };
    let is_open = node.name.ends_with("_open");
    match shape {
        BlockShape::Stairs => {
            // A stair on its back has the outline of one that stands.
            let (top, back) = if back.is_level() { (top, back) } else { (back.opposite(), top.opposite()) };
            let side = if frame.left() == back.to_the_left() { "left" } else { "right" };
            let shape = corner_of(node).map_or("straight".into(), |corner| format!("{corner}_{side}"));
            state.with("facing", back.name()).with("half", half(top)).with("shape", shape)
        }
        BlockShape::Slab => state.with("type", half(top)),
        BlockShape::Door => {
            let (facing, hinge, is_open) = match door_parts(node).map(|parts| parts.1) {
                Some("b") => (back, "right", false),
                Some("c") => (back.to_the_left(), "left", true),
                Some("d") => (back.to_the_right(), "right", true),
                _ => (back, "left", false),
            };
            let half = if node.name == ABOVE_DOOR { "upper" } else { node.get("half").unwrap_or("lower") };
            state.with("facing", facing.name()).with("hinge", hinge).with("open", is_open).with("half", half)
        }
        BlockShape::Trapdoor => {
            state.with("facing", back.opposite().name()).with("half", half(top)).with("open", is_open)
        }
        BlockShape::Gate => state.with("facing", back.name()).with("open", is_open),
        BlockShape::Bed => {
            state.with("facing", back.name()).with("part", if node.name.ends_with("_top") { "head" } else { "foot" })
        }
        BlockShape::Pane | BlockShape::Bars => {
            state.with(frame.left().name(), true).with(frame.left().opposite().name(), true)
        }
        _ => {
            let axis = ["z", "x", "z", "x", "y", "y"][top as usize];
            state.with("axis", axis).with("facing", back.opposite().name())
        }
    }
}
