//! How nodes turn, and how Minecraft's properties become a node's name and `param2`.

use super::frame::{Frame, MOUNTS, wallmounted};
use crate::games::direction::Direction::{self, *};
use crate::games::shapes::shape_of;
use crate::rules::{BlockShape, State, Turn};

/// What a node's `param2` means.
#[derive(Clone, Copy, PartialEq)]
pub enum Turning {
    Facedir,
    Wallmounted,
}

/// Cubes that have a direction, by words of their names.
const DIRECTED: [&str; 8] = ["tree", "jungletree", "trunk", "log", "furnace", "bookshelf", "shelf", "cactus"];

/// A structure file does not say, so it goes by the name. `None` for a node that is not known to have a direction.
pub fn turning_of(node: &State) -> Option<Turning> {
    use BlockShape::*;
    match shape_of(node) {
        Torch | Ladder | Sign => Some(Turning::Wallmounted),
        Stairs | Slab | Gate | Door | Trapdoor | Chest | Bed => Some(Turning::Facedir),
        Pane | Bars if node.name.ends_with("_flat") => Some(Turning::Facedir),
        _ => node.word().split('_').any(|word| DIRECTED.contains(&word)).then_some(Turning::Facedir),
    }
}

/// A node with its `param2` as a property.
pub fn with_param2(node: State, param2: u8) -> State {
    match turning_of(&node) {
        Some(Turning::Facedir) if Frame::of(param2).is_some() => node.with("facedir", param2),
        Some(Turning::Wallmounted) if usize::from(param2) < MOUNTS.len() => node.with("wallmounted", param2),
        _ if param2 == 0 || node.name == "air" => node,
        _ => node.with("param2", param2),
    }
}

/// `inner` or `outer`, for a corner stair.
pub fn corner_of(node: &State) -> Option<&str> {
    node.word().split('_').find(|word| ["inner", "outer"].contains(word))
}

/// A door's name without its ending, and that: `a` or `b` if it is shut and `c` or `d` if it is open, with its hinge
/// on the left or on the right.
pub fn door_parts(node: &State) -> Option<(&str, &str)> {
    let is_door = shape_of(node) == BlockShape::Door;
    node.name.rsplit_once('_').filter(|(_, ending)| is_door && ["a", "b", "c", "d"].contains(ending))
}

/// Changes only a state that has a `facedir` or `wallmounted`.
pub fn turned(mut node: State, turn: Turn) -> State {
    if let Some(side) = node.number("wallmounted").and_then(|number| MOUNTS.get(usize::from(number))) {
        return node.with("wallmounted", wallmounted(side.turned(turn)));
    }
    let Some(mut frame) = node.number("facedir").and_then(Frame::of) else { return node };
    if turn.is_mirrored && corner_of(&node).is_some() {
        frame.back = frame.left();
    }
    if let Some((stem, ending)) = door_parts(&node).filter(|_| turn.is_mirrored) {
        let other = [("a", "b"), ("b", "a"), ("c", "d"), ("d", "c")].into_iter().find(|pair| pair.0 == ending);
        node.name = format!("{stem}_{}", other.map_or(ending, |pair| pair.1));
    }
    node.with("facedir", Frame { top: frame.top.turned(turn), back: frame.back.turned(turn) }.facedir())
}

/// The name and `param2` that give the node called `name` the properties of `state`. `None` if those say nothing of it.
pub fn oriented(name: &str, state: &State) -> Option<(String, u8)> {
    if let Some(own) = ["facedir", "wallmounted", "param2"].iter().find_map(|key| state.number(key)) {
        return Some((name.into(), own));
    }
    let (node, facing) = (State::named(name), state.get("facing").and_then(Direction::named));
    let (back, is_open) = (facing.unwrap_or(North), state.is("open", "true"));
    let top = if state.is("half", "top") || state.is("type", "top") { Down } else { Up };
    let framed = |name: String, top, back| Some((name, Frame { top, back }.facedir()));
    match shape_of(&node) {
        BlockShape::Stairs => {
            let corner = state.get("shape").and_then(|shape| shape.split_once('_'));
            let (Some((corner, side)), Some(material), None) =
                (corner, name.strip_prefix("stairs:stair_"), corner_of(&node))
            else {
                return framed(name.into(), top, back);
            };
            let side = if side == "left" { back.to_the_left() } else { back.to_the_right() };
            let back = if (Frame { top, back }).left() == side { back } else { side };
            framed(format!("stairs:stair_{corner}_{material}"), top, back)
        }
        BlockShape::Slab if state.is("type", "double") => Some((name.replace("stairs:slab_", "default:"), 0)),
        BlockShape::Slab => framed(name.into(), top, North),
        BlockShape::Door => {
            let (stem, is_right) = (door_parts(&node).map_or(name, |parts| parts.0), state.is("hinge", "right"));
            match (is_open, is_right) {
                _ if state.is("half", "upper") => {
                    framed("doors:hidden".into(), Up, if is_right { back.to_the_left() } else { back })
                }
                (false, false) => framed(format!("{stem}_a"), Up, back),
                (false, true) => framed(format!("{stem}_b"), Up, back),
                (true, false) => framed(format!("{stem}_c"), Up, back.to_the_right()),
                (true, true) => framed(format!("{stem}_d"), Up, back.to_the_left()),
            }
        }
        BlockShape::Trapdoor => framed(
            format!("{}{}", name.trim_end_matches("_open"), if is_open { "_open" } else { "" }),
            top,
            back.opposite(),
        ),
        BlockShape::Gate => framed(if is_open { name.replace("_closed", "_open") } else { name.into() }, Up, back),
        BlockShape::Bed => {
            framed(if state.is("part", "head") { name.replace("_bottom", "_top") } else { name.into() }, Up, back)
        }
        BlockShape::Torch | BlockShape::Ladder | BlockShape::Sign => {
            let side = facing.map_or(if state.is("hanging", "true") { Up } else { Down }, Direction::opposite);
            let ending = match side {
                _ if name != "default:torch" => "",
                Down => "",
                Up => "_ceiling",
                _ => "_wall",
            };
            Some((format!("{name}{ending}"), wallmounted(side)))
        }
        BlockShape::Cube if state.is("half", "upper") => Some(("air".into(), 0)),
        BlockShape::Cube | BlockShape::Chest => match (state.get("axis"), facing.filter(|it| it.is_level())) {
            (Some("x"), _) => framed(name.into(), East, North),
            (Some("z"), _) => framed(name.into(), North, Down),
            (_, facing) => framed(name.into(), Up, facing?.opposite()),
        },
        _ => None,
    }
}
