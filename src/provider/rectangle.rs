//! Rectangles of chunks.

use std::ops::RangeInclusive;

use crate::chunk::{CHUNK_SIDE, COORDINATE_LIMIT, ChunkPos};

/// Its chunks along x and z, of which there may be none.
#[derive(Clone)]
pub struct Rectangle([RangeInclusive<i32>; 2]);

impl Rectangle {
    pub const EMPTY: Self = Self([RangeInclusive::new(1, 0), RangeInclusive::new(1, 0)]);

    /// As much of a square as is within the coordinate limit.
    pub fn around(center: ChunkPos, distance: u32) -> Self {
        const LIMIT: i32 = COORDINATE_LIMIT / CHUNK_SIDE as i32;
        Self([center.x, center.z].map(|at| (at - distance as i32).max(-LIMIT)..=(at + distance as i32).min(LIMIT)))
    }

    /// The square with this `side` that holds `chunk`, among those that tile the world.
    pub fn tile(chunk: ChunkPos, side: i32) -> Self {
        Self([chunk.x, chunk.z].map(|at| at - at.rem_euclid(side)).map(|start| start..=start + side - 1))
    }

    pub fn is_empty(&self) -> bool {
        self.0.iter().any(RangeInclusive::is_empty)
    }

    pub fn contains(&self, chunk: ChunkPos) -> bool {
        self.0[0].contains(&chunk.x) && self.0[1].contains(&chunk.z)
    }

    pub fn overlap(&self, other: &Self) -> Self {
        self.combine(other, i32::max, i32::min)
    }

    /// The smallest that holds `other` too.
    pub fn grown_over(self, other: &Self) -> Self {
        if other.is_empty() { self } else { self.combine(other, i32::min, i32::max) }
    }

    fn combine(&self, other: &Self, start: fn(i32, i32) -> i32, end: fn(i32, i32) -> i32) -> Self {
        Self([0, 1].map(|axis| {
            let (a, b) = (&self.0[axis], &other.0[axis]);
            start(*a.start(), *b.start())..=end(*a.end(), *b.end())
        }))
    }

    pub fn chunks(&self) -> impl Iterator<Item = ChunkPos> + use<> {
        let [xs, zs] = self.0.clone();
        xs.flat_map(move |x| zs.clone().map(move |z| ChunkPos::new(x, z)))
    }

    pub fn without<'a>(&self, other: &'a Self) -> impl Iterator<Item = ChunkPos> + use<'a> {
        self.chunks().filter(|&chunk| !other.contains(chunk))
    }
}
