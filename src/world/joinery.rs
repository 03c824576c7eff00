//! The properties that a drawn block gets from its neighbours, as it would when a player put it down: the arms of fences,
//! walls and panes, and the halves of doors and beds. A property that is written stays as it is.

use super::blocks::Blocks;
use crate::games::Direction::{self, *};
use crate::rules::{BlockShape, State};

/// The state that a position has in the end. `drawn` gives the state at an offset from it, or `None` where that is void.
pub fn joined<'a>(blocks: &Blocks, drawn: impl Fn([i32; 3]) -> Option<&'a State>) -> Option<State> {
    let towards = |side: Direction, steps: i32| drawn(side.offset().map(|part| part * steps));
    let lacks = |state: &State, key, value| {
        state.get(key).is_none() && blocks.facts(state).is_some_and(|it| it.takes(key, value))
    };
    let is_door = |state: &&State| lacks(state, "half", "upper") && blocks.traits(state).shape == BlockShape::Door;
    // Doors on top of each other pair up from the lowest.
    let doors_below = (1..).take_while(|&steps| towards(Down, steps).filter(is_door).is_some()).count();
    let own = drawn([0; 3]);
    if doors_below % 2 == 1 && own.is_none_or(|own| own.name == "air" || is_door(&own)) {
        return towards(Down, 1).map(|door| door.clone().with("half", "upper"));
    }
    let (own, traits) = own.map(|own| (own, blocks.traits(own)))?;
    let facing = own.get("facing").and_then(Direction::named).unwrap_or(North);
    let has_no_arms = Direction::COMPASS.iter().all(|side| own.get(side.name()).is_none());
    Some(match traits.shape {
        BlockShape::Bed if lacks(own, "part", "head") && towards(facing, -1) == Some(own) => {
            own.clone().with("part", "head")
        }
        shape if shape.has_arms() && has_no_arms && blocks.facts(own).is_some() => {
            let joins = |side: &Direction| towards(*side, 1).is_some_and(|other| shape.joins(blocks.traits(other)));
            let arm = if shape == BlockShape::Wall { "low" } else { "true" };
            Direction::COMPASS.into_iter().filter(joins).fold(own.clone(), |state, side| state.with(side.name(), arm))
        }
        _ => own.clone(),
    })
}
