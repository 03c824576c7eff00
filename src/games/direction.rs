//! The six sides of a block.

use crate::rules::Turn;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    North,
    East,
    South,
    West,
    Up,
    Down,
}

use Direction::*;

impl Direction {
    /// Clockwise from above.
    pub const COMPASS: [Self; 4] = [North, East, South, West];
    pub const ALL: [Self; 6] = [North, East, South, West, Up, Down];

    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.name() == name)
    }

    pub fn name(self) -> &'static str {
        ["north", "east", "south", "west", "up", "down"][self as usize]
    }

    pub fn offset(self) -> [i32; 3] {
        [[0, 0, -1], [1, 0, 0], [0, 0, 1], [-1, 0, 0], [0, 1, 0], [0, -1, 0]][self as usize]
    }

    pub fn along(offset: [i32; 3]) -> Option<Self> {
        Self::ALL.into_iter().find(|direction| direction.offset() == offset)
    }

    pub fn is_level(self) -> bool {
        !matches!(self, Up | Down)
    }

    pub fn opposite(self) -> Self {
        [South, West, North, East, Down, Up][self as usize]
    }

    /// The turn that takes north here.
    pub fn turn(self) -> Turn {
        Turn::by(if self.is_level() { self as u8 } else { 0 })
    }

    pub fn turned(self, turn: Turn) -> Self {
        let [x, y, z] = self.offset();
        let [x, z] = turn.apply([x, z]);
        Self::along([x, y, z]).expect("a turn keeps to the axes")
    }

    pub fn to_the_right(self) -> Self {
        self.turned(Turn::by(1))
    }

    pub fn to_the_left(self) -> Self {
        self.turned(Turn::by(3))
    }
}
