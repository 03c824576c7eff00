//! The eight ways in which a structure can lie.

/// East and west are swapped if it `is_mirrored`. It is then turned clockwise from above.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Turn {
    /// From 0 to 3.
    pub quarters: u8,
    pub is_mirrored: bool,
}

impl Turn {
    pub const COUNT: usize = 8;

    pub fn by(quarters: u8) -> Self {
        Self { quarters: quarters % 4, is_mirrored: false }
    }

    pub fn index(self) -> usize {
        usize::from(self.quarters) + 4 * usize::from(self.is_mirrored)
    }

    /// Turns an offset along x and z.
    pub fn apply(self, offset: [i32; 2]) -> [i32; 2] {
        (0..self.quarters).fold(self.mirror(offset), |[x, z], _| [-z, x])
    }

    pub fn undo(self, offset: [i32; 2]) -> [i32; 2] {
        self.mirror((0..self.quarters).fold(offset, |[x, z], _| [z, -x]))
    }

    fn mirror(self, [x, z]: [i32; 2]) -> [i32; 2] {
        [if self.is_mirrored { -x } else { x }, z]
    }
}
