//! The boxes that a block of each shape is drawn with, by its properties.

use crate::games::Direction::{self, *};
use crate::rules::{BlockShape, State};

/// Its lowest and highest corner, in sixteenths of a block.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Cuboid(pub [i32; 3], pub [i32; 3]);

pub const WHOLE: Cuboid = Cuboid([0; 3], [16; 3]);

impl Cuboid {
    /// A post in the middle, `radius` to each side.
    const fn post(radius: i32, [bottom, top]: [i32; 2]) -> Self {
        Self([8 - radius, bottom, 8 - radius], [8 + radius, top, 8 + radius])
    }

    /// A bar from the north side to `end`.
    const fn arm(radius: i32, [bottom, top]: [i32; 2], end: i32) -> Self {
        Self([8 - radius, bottom, 0], [8 + radius, top, end])
    }

    /// What was on the north side goes to this one.
    fn towards(self, side: Direction) -> Self {
        let [a, b] = [self.0, self.1].map(|[x, _, z]| side.turn().apply([x - 8, z - 8]).map(|at| at + 8));
        Self([a[0].min(b[0]), self.0[1], a[1].min(b[1])], [a[0].max(b[0]), self.1[1], a[1].max(b[1])])
    }

    fn upside_down(self) -> Self {
        Self([self.0[0], 16 - self.1[1], self.0[2]], [self.1[0], 16 - self.0[1], self.1[2]])
    }

    /// Its corners in blocks.
    pub fn corners(self) -> [glam::Vec3; 2] {
        [self.0, self.1].map(|corner| glam::IVec3::from(corner).as_vec3() / 16.0)
    }
}

/// Those of a fence, wall or pane that has an arm to each of these `sides`.
pub fn joined(shape: BlockShape, sides: impl Iterator<Item = Direction>) -> Vec<Cuboid> {
    let (post, arms): (_, &[_]) = match shape {
        BlockShape::Fence => {
            (Cuboid::post(2, [0, 16]), &const { [Cuboid::arm(1, [6, 9], 6), Cuboid::arm(1, [12, 15], 6)] })
        }
        BlockShape::Wall => (Cuboid::post(4, [0, 16]), &const { [Cuboid::arm(3, [0, 14], 4)] }),
        BlockShape::Bars => {
            (Cuboid::post(1, [0, 16]), &const { [Cuboid([7, 0, 2], [9, 16, 3]), Cuboid::arm(1, [7, 8], 7)] })
        }
        _ => (Cuboid::post(1, [0, 16]), &const { [Cuboid::arm(1, [0, 16], 7)] }),
    };
    sides.flat_map(|side| arms.iter().map(move |arm| arm.towards(side))).chain([post]).collect()
}

/// Those of any other shape. `state` has Minecraft's properties.
pub fn of(shape: BlockShape, state: &State) -> Vec<Cuboid> {
    use BlockShape::*;
    let facing = state.get("facing").and_then(Direction::named).filter(|facing| facing.is_level());
    let (front, is_open) = (facing.unwrap_or(North), state.is("open", "true"));
    let (slab, panel) = (Cuboid([0; 3], [16, 8, 16]), Cuboid([0; 3], [16, 16, 3]));
    // Each is given as it is on the north side, with the side where it belongs.
    let (parts, side) = match shape {
        Stairs => {
            let [step, left, right] =
                [[0, 16], [0, 8], [8, 16]].map(|[west, east]| Cuboid([west, 8, 0], [east, 16, 8]));
            let steps = match state.get("shape").unwrap_or_default() {
                "outer_left" => vec![left],
                "outer_right" => vec![right],
                "inner_left" => vec![step, right.towards(South)],
                "inner_right" => vec![step, left.towards(South)],
                _ => vec![step],
            };
            ([vec![slab], steps].concat(), front)
        }
        Slab if !state.is("type", "double") => (vec![slab], North),
        Door if !is_open => (vec![panel], front.opposite()),
        Door => (vec![panel], if state.is("hinge", "right") { front.to_the_right() } else { front.to_the_left() }),
        Trapdoor if is_open => (vec![panel], front.opposite()),
        Trapdoor => (vec![Cuboid([0; 3], [16, 3, 16])], North),
        Gate => {
            let posts = [0, 14].map(|x| Cuboid([x, 5, 7], [x + 2, 16, 9]));
            let shut = [6, 12].map(|y| Cuboid([2, y, 7], [14, y + 3, 9]));
            ([posts, if is_open { [0, 14].map(|x| Cuboid([x, 6, 1], [x + 2, 15, 7])) } else { shut }].concat(), front)
        }
        Ladder => {
            let rungs = [1, 5, 9, 13].map(|y| Cuboid([4, y, 0], [12, y + 2, 1]));
            ([2, 12].map(|x| Cuboid([x, 0, 0], [x + 2, 16, 1])).into_iter().chain(rungs).collect(), front.opposite())
        }
        Torch if facing.is_some() => {
            (vec![Cuboid([7, 3, 0], [9, 7, 2]), Cuboid([7, 7, 1], [9, 13, 3])], front.opposite())
        }
        Torch => (vec![Cuboid::post(1, [0, 10])], North),
        Lantern if state.is("hanging", "true") => (vec![Cuboid::post(3, [1, 8]), Cuboid::post(1, [8, 16])], North),
        Lantern => (vec![Cuboid::post(3, [0, 7]), Cuboid::post(2, [7, 9])], North),
        Sign if facing.is_some() => (vec![Cuboid([0, 4, 0], [16, 12, 2])], front.opposite()),
        Banner if facing.is_some() => (vec![Cuboid([1, 0, 0], [15, 15, 1])], front.opposite()),
        Sign | Banner => {
            let side = Direction::COMPASS[usize::from(state.number("rotation").unwrap_or(0) % 16 + 2) / 4 % 4];
            (vec![Cuboid::post(1, [0, 8]), Cuboid([0, 8, 7], [16, 16, 9])], side)
        }
        Chest => {
            let [west, east] =
                [if state.is("type", "right") { 0 } else { 1 }, if state.is("type", "left") { 16 } else { 15 }];
            (vec![Cuboid([west, 0, 1], [east, 14, 15]), Cuboid([7, 7, 0], [9, 11, 1])], front)
        }
        Bed => (vec![Cuboid([0, 3, 0], [16, 9, 16]), Cuboid::post(6, [0, 3])], North),
        Carpet => (
            vec![Cuboid(
                [0; 3],
                [16, state.number("layers").map_or(1, |layers| 2 * i32::from(layers.clamp(1, 8))), 16],
            )],
            North,
        ),
        Rod if facing.is_some() || state.is("axis", "z") => (vec![Cuboid::arm(1, [7, 9], 16)], front),
        Rod if state.is("axis", "x") => (vec![Cuboid::arm(1, [7, 9], 16)], East),
        Rod => (vec![Cuboid::post(2, [0, 16])], North),
        Knob if facing.is_some() && state.get("face").is_none_or(|face| face == "wall") => {
            (vec![Cuboid::arm(3, [6, 10], 2)], front.opposite())
        }
        Knob => (vec![Cuboid::post(3, [0, 5])], North),
        _ => (vec![WHOLE], North),
    };
    let is_high = state.is("half", "top") || state.is("type", "top") || state.is("face", "ceiling");
    parts.into_iter().map(|part| if is_high { part.upside_down() } else { part }.towards(side)).collect()
}
