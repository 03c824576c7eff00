//! The chunks that one viewer or request holds, and the order in which it wants them.

use std::ops::RangeInclusive;

use crate::chunk::{CHUNK_SIDE, COORDINATE_LIMIT, ChunkPos};

/// A viewer lets go of a chunk only this many chunks beyond its distance, so pacing to and fro causes no work.
const HYSTERESIS: u32 = 2;

/// The side of the widest batch, in chunks. Wider ones would save little, and keep nearer chunks waiting.
pub const WIDEST_BATCH: i32 = 8;

/// A rectangle of chunks, which may be empty.
#[derive(Clone)]
pub struct Rectangle([RangeInclusive<i32>; 2]);

impl Rectangle {
    const EMPTY: Self = Self([RangeInclusive::new(1, 0), RangeInclusive::new(1, 0)]);

    /// As much of a square as is within the coordinate limit.
    fn around(center: ChunkPos, distance: u32) -> Self {
        const LIMIT: i32 = COORDINATE_LIMIT / CHUNK_SIDE as i32;
        Self([center.x, center.z].map(|at| (at - distance as i32).max(-LIMIT)..=(at + distance as i32).min(LIMIT)))
    }

    /// The square with this `side` that holds `chunk`, among those that tile the world.
    pub fn tile(chunk: ChunkPos, side: i32) -> Self {
        Self([chunk.x, chunk.z].map(|at| at - at.rem_euclid(side)).map(|start| start..=start + side - 1))
    }

    fn contains(&self, chunk: ChunkPos) -> bool {
        self.0[0].contains(&chunk.x) && self.0[1].contains(&chunk.z)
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

/// A request is a viewer with no distance, and with a priority.
#[derive(Clone)]
pub struct Interest {
    pub center: ChunkPos,
    pub distance: u32,
    pub priority: u32,
    pub held: Rectangle,
    /// How far from the center the search for chunks to load has come. Nothing nearer is still wanted.
    pub ring: u32,
}

impl Interest {
    /// One that holds nothing until it is [`moved`](Self::moved).
    pub fn new(priority: u32) -> Self {
        Self { center: ChunkPos::new(0, 0), distance: 0, priority, held: Rectangle::EMPTY, ring: 0 }
    }

    /// It then holds all within `distance` of `center`, and what it held within [`HYSTERESIS`] beyond that.
    pub fn moved(&self, center: ChunkPos, distance: u32) -> Self {
        let near = Rectangle::around(center, distance);
        let kept = self.held.combine(&Rectangle::around(center, distance + HYSTERESIS), i32::max, i32::min);
        let held =
            if kept.0.iter().any(|span| span.is_empty()) { near } else { near.combine(&kept, i32::min, i32::max) };
        let ring = self.ring.min(self.distance + 1).saturating_sub(self.distance_to(center));
        Self { center, distance, priority: self.priority, held, ring }
    }

    fn distance_to(&self, chunk: ChunkPos) -> u32 {
        chunk.x.abs_diff(self.center.x).max(chunk.z.abs_diff(self.center.z))
    }

    /// How urgent a chunk is to it. Lower ranks go first.
    pub fn rank_of(&self, chunk: ChunkPos) -> u32 {
        self.priority.saturating_add(self.distance_to(chunk))
    }

    /// The rank of the ring that the search has come to, or `None` once it is over.
    pub fn rank(&self) -> Option<u32> {
        (self.ring <= self.distance + HYSTERESIS).then(|| self.priority.saturating_add(self.ring))
    }

    /// The chunks that it holds in that ring, from the middles of the sides to the corners.
    pub fn chunks_in_ring(&self) -> impl Iterator<Item = ChunkPos> {
        let (ChunkPos { x, z }, far) = (self.center, self.ring as i32);
        (0..=far)
            .flat_map(|aside| [aside, -aside])
            .flat_map(move |aside| [[far, aside], [-far, aside], [aside, far], [aside, -far]])
            .map(move |[dx, dz]| ChunkPos::new(x + dx, z + dz))
            .filter(|&chunk| self.held.contains(chunk))
    }

    /// The side of a batch in that ring. Near chunks should come soon, and far ones cheaply.
    pub fn batch_side(&self) -> i32 {
        match (self.distance, self.ring) {
            (0, _) | (_, 3..=6) => WIDEST_BATCH / 2,
            (_, 0) => 1,
            (_, 1..=2) => 2,
            _ => WIDEST_BATCH,
        }
    }
}
