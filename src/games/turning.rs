//! What becomes of a state when its structure is turned or mirrored.

use super::direction::Direction;
use super::luanti;
use crate::rules::{State, Turn};

/// The properties whose values are made of directions, or of `left` and `right`.
const DIRECTED: [&str; 6] = ["facing", "horizontal_facing", "hinge", "orientation", "shape", "type"];

/// A rail's two ends can be named in either order, and Minecraft uses only one.
const RAIL_ORDER: [&str; 4] = ["north", "south", "east", "west"];

/// A standing sign or banner has this many values of `rotation`.
const ROTATIONS: u8 = 16;

pub fn turned(state: &State, turn: Turn) -> State {
    let word = |word| match word {
        "left" if turn.is_mirrored => "right",
        "right" if turn.is_mirrored => "left",
        _ => Direction::named(word).map_or(word, |direction| direction.turned(turn).name()),
    };
    let mut result = State::named(&state.name);
    for (key, value) in &state.properties {
        let value = match (key.as_str(), value.as_str(), state.number(key)) {
            ("axis", "x", _) if turn.quarters % 2 == 1 => "z".into(),
            ("axis", "z", _) if turn.quarters % 2 == 1 => "x".into(),
            ("rotation", _, Some(steps @ ..ROTATIONS)) => {
                let steps = if turn.is_mirrored { ROTATIONS - steps } else { steps };
                ((steps + 4 * turn.quarters) % ROTATIONS).to_string()
            }
            (key, value, _) if DIRECTED.contains(&key) => {
                let mut words = Vec::from_iter(value.split('_').map(word));
                if key == "shape" && words.iter().all(|word| RAIL_ORDER.contains(word)) {
                    words.sort_by_key(|word| RAIL_ORDER.iter().position(|other| other == word));
                }
                words.join("_")
            }
            _ => value.clone(),
        };
        // Fences, walls and wires have a property for each side.
        result = result.with(word(key), value);
    }
    luanti::turned(result, turn)
}

/// Refuses a direction that is misspelt, since that would silently stay as it is in a turned structure.
pub fn check_directions(state: &State) -> Result<(), String> {
    let (sides, axes) = (Direction::ALL.map(Direction::name), ["x", "y", "z"]);
    for (key, values) in [("facing", &sides[..]), ("axis", &axes), ("hinge", &["left", "right"])] {
        if let Some(value) = state.get(key).filter(|value| !values.contains(value)) {
            return Err(format!("`{key}` is one of `{}`, not `{value}`", values.join("`, `")));
        }
    }
    Ok(())
}
