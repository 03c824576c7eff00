//! The values of `facedir` and `wallmounted`.

use crate::games::direction::Direction::{self, *};

/// By `facedir / 4`.
const TOPS: [Direction; 6] = [Up, North, South, East, West, Down];

/// By `facedir`.
const BACKS: [[Direction; 4]; 6] = [
    [North, East, South, West],
    [Down, East, Up, West],
    [Up, East, Down, West],
    [North, Down, South, Up],
    [North, Up, South, Down],
    [North, West, South, East],
];

/// By `wallmounted`: the side that the node is fixed to.
pub const MOUNTS: [Direction; 6] = [Up, Down, East, West, North, South];

/// Where a node's own top and back point. Stairs rise towards their back, and a chest opens away from it.
#[derive(Clone, Copy)]
pub struct Frame {
    pub top: Direction,
    pub back: Direction,
}

impl Frame {
    pub fn of(facedir: u8) -> Option<Self> {
        let (axis, step) = (usize::from(facedir / 4), usize::from(facedir % 4));
        Some(Self { top: *TOPS.get(axis)?, back: BACKS[axis][step] })
    }

    /// If its back is not square to its top, only the top counts.
    pub fn facedir(self) -> u8 {
        let axis = TOPS.iter().position(|&top| top == self.top).expect("each direction is a top");
        (4 * axis + BACKS[axis].iter().position(|&back| back == self.back).unwrap_or(0)) as u8
    }

    /// The side towards which, with its back, the corner of a corner stair lies.
    pub fn left(self) -> Direction {
        let [top, back] = [self.top, self.back].map(|direction| glam::IVec3::from(direction.offset()));
        Direction::along(top.cross(back).into()).unwrap_or(self.back)
    }
}

pub fn wallmounted(side: Direction) -> u8 {
    MOUNTS.iter().position(|&mount| mount == side).expect("each direction is a mount") as u8
}
