//! Which nodes have a direction, and how they turn.

use super::frame::{Frame, MOUNTS, wallmounted};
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

/// The node above a door, which says nothing of the door.
pub const ABOVE_DOOR: &str = "doors:hidden";

/// For that node, the door `below` it with `half=upper`. So it can be drawn, turned and exported as the door is.
pub fn upper_half<'a>(node: &State, below: impl FnOnce() -> Option<&'a State>) -> Option<State> {
    let door = (node.name == ABOVE_DOOR).then(below)?.filter(|below| door_parts(below).is_some())?;
    Some(door.clone().with("half", "upper"))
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
