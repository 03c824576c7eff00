//! Batches: the chunks that a device surveys together.

use std::collections::BTreeMap;

use crate::chunk::{ChunkPos, REGION_SIDE};
use crate::terrain::Terrain;

/// The most memory for one batch's records. Only very tall worlds reach it.
const MOST_RECORD_BYTES: usize = 24 << 20;

/// The most for all of a batch on a device: the largest buffer that OpenCL promises on every one.
const MOST_DEVICE_BYTES: usize = 128 << 20;

/// Chunks that lie within one square of a region. There is at least one.
pub type Batch = Vec<ChunkPos>;

/// The side of a batch in chunks, for a job of `chunks`. Wide batches waste less on their margins and keep a GPU
/// busy, but a small job needs narrow ones to have work for every thread.
pub fn side(terrain: &Terrain, chunks: u64, threads: usize) -> i32 {
    let fits = |side| {
        let [records, working] = terrain.survey_bytes(side);
        records <= MOST_RECORD_BYTES && records + working <= MOST_DEVICE_BYTES
    };
    let feeds_every_thread = |side: i32| side <= 4 || chunks >= 2 * threads as u64 * (side * side) as u64;
    (1..REGION_SIDE.ilog2())
        .rev()
        .map(|power| 1 << power)
        .find(|&side| feeds_every_thread(side) && fits(side))
        .unwrap_or(1)
}

pub fn group(chunks: impl Iterator<Item = ChunkPos>, side: i32) -> Vec<Batch> {
    let mut batches: BTreeMap<_, Batch> = BTreeMap::new();
    for chunk in chunks {
        batches.entry((chunk.z.div_euclid(side), chunk.x.div_euclid(side))).or_default().push(chunk);
    }
    batches.into_values().collect()
}
