//! Batches: the chunks that a device surveys together.

use std::collections::BTreeMap;

use crate::chunk::{ChunkPos, REGION_SIDE};
use crate::terrain::Terrain;

/// The most memory for one batch's records. Only very tall worlds reach it.
const MOST_RECORD_BYTES: usize = 24 << 20;

/// The most for all of a batch on a device: the largest buffer that OpenCL promises on every one.
const MOST_DEVICE_BYTES: usize = 128 << 20;

/// A batch whose rectangle has more than this many times its chunks costs as much as making each by itself.
const MOST_SURVEYED_PER_CHUNK: usize = 3;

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

/// Like [`group`], but with narrower batches wherever one would be mostly gaps, which its survey has to cover too.
pub fn group_densely(chunks: impl Iterator<Item = ChunkPos>, side: i32) -> Vec<Batch> {
    let is_dense = |batch: &Batch| {
        let extent = |axis: fn(&ChunkPos) -> i32| {
            let places = batch.iter().map(axis);
            (places.clone().fold(i32::MIN, i32::max) - places.fold(i32::MAX, i32::min) + 1) as usize
        };
        extent(|chunk| chunk.x) * extent(|chunk| chunk.z) <= MOST_SURVEYED_PER_CHUNK * batch.len()
    };
    let narrow = |batch: Batch| if is_dense(&batch) { vec![batch] } else { group_densely(batch.into_iter(), side / 2) };
    group(chunks, side).into_iter().flat_map(narrow).collect()
}
