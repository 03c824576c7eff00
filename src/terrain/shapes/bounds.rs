//! The room that a feature claims.

use std::ops::Range;

use crate::chunk::ColumnPos;

/// A box of blocks.
#[derive(Clone)]
pub struct Bounds {
    pub x: Range<i32>,
    pub y: Range<i32>,
    pub z: Range<i32>,
}

impl Bounds {
    /// The heights `y` of the columns within `reach` of `root`.
    pub fn around(root: ColumnPos, reach: i32, y: Range<i32>) -> Self {
        Self { x: root.x - reach..root.x + reach + 1, y, z: root.z - reach..root.z + reach + 1 }
    }

    pub fn has_column(&self, column: ColumnPos) -> bool {
        self.x.contains(&column.x) && self.z.contains(&column.z)
    }

    /// Those of its columns that `other` has too.
    pub fn columns_within(&self, other: &Self) -> impl Iterator<Item = ColumnPos> + use<> {
        let [xs, zs] = [(&self.x, &other.x), (&self.z, &other.z)].map(|(a, b)| a.start.max(b.start)..a.end.min(b.end));
        zs.flat_map(move |z| xs.clone().map(move |x| ColumnPos::new(x, z)))
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<i32>, b: &Range<i32>| a.start < b.end && b.start < a.end;
        meet(&self.x, &other.x) && meet(&self.y, &other.y) && meet(&self.z, &other.z)
    }
}
