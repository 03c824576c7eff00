//! Batches: the chunks that a device makes together.

use std::collections::BTreeMap;

use crate::chunk::ChunkPos;

/// A batch whose rectangle has more than this many times its chunks costs as much as making each by itself.
const MOST_AREA_PER_CHUNK: usize = 3;

/// Chunks that lie within one square of a region. There is at least one.
pub type Batch = Vec<ChunkPos>;

/// The side of a batch in chunks, for a job of `chunks`. Wide batches waste less on their margins and keep a GPU
/// busy, but a small job needs narrow ones to have work for every thread.
pub fn side(widest: i32, chunks: u64, threads: usize) -> i32 {
    let mut side = widest;
    while side > 4 && chunks < 2 * threads as u64 * (side * side) as u64 {
        side /= 2;
    }
    side
}

pub fn group(chunks: impl Iterator<Item = ChunkPos>, side: i32) -> Vec<Batch> {
    let mut batches: BTreeMap<_, Batch> = BTreeMap::new();
    for chunk in chunks {
        batches.entry((chunk.z.div_euclid(side), chunk.x.div_euclid(side))).or_default().push(chunk);
    }
    batches.into_values().collect()
}

/// Like [`group`], but with narrower batches wherever one would be mostly gaps, whose fields have to be computed too.
pub fn group_densely(chunks: impl Iterator<Item = ChunkPos>, side: i32) -> Vec<Batch> {
    let is_dense = |batch: &Batch| {
        let extent = |axis: fn(&ChunkPos) -> i32| {
            let places = batch.iter().map(axis);
            (places.clone().fold(i32::MIN, i32::max) - places.fold(i32::MAX, i32::min) + 1) as usize
        };
        extent(|chunk| chunk.x) * extent(|chunk| chunk.z) <= MOST_AREA_PER_CHUNK * batch.len()
    };
    let narrow = |batch: Batch| if is_dense(&batch) { vec![batch] } else { group_densely(batch.into_iter(), side / 2) };
    group(chunks, side).into_iter().flat_map(narrow).collect()
}
