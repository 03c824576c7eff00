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

    pub fn touches(&self, region: RegionPos) -> bool {
        self.0.iter().any(|area| area.touches(region))
    }

    /// It goes row by row, so that even huge areas are counted at once.
    pub fn chunk_count(&self) -> u64 {
        let new_in = |(area, earlier): (&Area, &[Area])| {
            let [first, last] = area.corners();
            if earlier.is_empty() {
                area.chunk_count()
            } else {
                (first.z..=last.z).map(|z| new_in_row(area, earlier, z)).sum()
            }
        };
        self.with_earlier().map(new_in).sum()
    }

    /// The regions of each area in turn, from its center outward.
    pub fn regions(&self) -> impl Iterator<Item = RegionPos> {
        self.with_earlier().flat_map(|(area, earlier)| {
            area.regions().filter(|&region| !earlier.iter().any(|other| other.touches(region)))
        })
    }

    pub fn chunks_in(&self, region: RegionPos) -> Vec<ChunkPos> {
        let mut chunks: Vec<_> = self.0.iter().flat_map(|area| area.chunks_in(region)).collect();
        chunks.sort_by_key(|chunk| chunk.slot());
        chunks.dedup();
        chunks
    }
}

/// How many chunks `area` has in the row at `z` that none of the `earlier` has.
fn new_in_row(area: &Area, earlier: &[Area], z: i32) -> u64 {
    let mut taken = Vec::from_iter(earlier.iter().map(|other| other.row(z)).filter(|row| !row.is_empty()));
    taken.sort_by_key(|row| row.start);
    let (mut left, mut new) = (area.row(z), 0);
    for row in taken {
        new += (left.start..row.start.min(left.end)).len();
        left.start = left.start.max(row.end);
    }
    (new + left.len()) as u64
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::chunk::{ColumnPos, Shape};

    #[test]
    fn overlapping_areas_count_each_chunk_and_region_once() {
        let shapes = [Shape::Circle, Shape::Square].into_iter().cycle();
        let places = [(0, 0, 900), (700, 100, 600), (-300, 50, 800), (40, 40, 30), (5000, 0, 64), (100, -800, 333)];
        let all = Vec::from_iter(
            shapes.zip(places).map(|(shape, (x, z, far))| Area::new(shape, ColumnPos::new(x, z), far).unwrap()),
        );
        let (chunks, areas) = (BTreeSet::from_iter(all.iter().flat_map(Area::chunks)), Areas::new(all));
        assert_eq!(areas.chunk_count(), chunks.len() as u64);
        assert_eq!(areas.regions().map(|region| areas.chunks_in(region).len()).sum::<usize>(), chunks.len());
    }
}
