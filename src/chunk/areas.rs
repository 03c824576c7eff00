//! The union of several areas.

use super::{Area, ChunkPos, RegionPos};

/// Every chunk that is in any of some areas, once.
#[derive(Clone, Debug)]
pub struct Areas(Vec<Area>);

impl Areas {
    pub fn new(mut areas: Vec<Area>) -> Self {
        // The first is counted without visiting its chunks, so it should be the largest.
        areas.sort_by_key(|area| std::cmp::Reverse(area.radius()));
        Self(areas)
    }

    /// The largest comes first.
    pub fn all(&self) -> &[Area] {
        &self.0
    }

    pub fn contains(&self, chunk: ChunkPos) -> bool {
        self.0.iter().any(|area| area.contains(chunk))
    }

    /// Each area, with those before it.
    fn with_earlier(&self) -> impl Iterator<Item = (&Area, &[Area])> {
        self.0.iter().enumerate().map(|(index, area)| (area, &self.0[..index]))
    }

    pub fn chunk_count(&self) -> u64 {
        let new_in = |(area, earlier): (&Area, &[Area])| match earlier {
            [] => area.chunk_count(),
            _ => area.chunks().filter(|&chunk| !earlier.iter().any(|other| other.contains(chunk))).count() as u64,
        };
        self.with_earlier().map(new_in).sum()
    }

    /// The regions around each area in turn, from its center outward.
    pub fn regions(&self) -> impl Iterator<Item = RegionPos> {
        self.with_earlier().flat_map(|(area, earlier)| {
            area.regions().filter(|&region| !earlier.iter().any(|other| other.surrounds(region)))
        })
    }

    pub fn chunks_in(&self, region: RegionPos) -> Vec<ChunkPos> {
        let mut chunks: Vec<_> = self.0.iter().flat_map(|area| area.chunks_in(region)).collect();
        chunks.sort_by_key(|chunk| chunk.slot());
        chunks.dedup();
        chunks
    }
}
