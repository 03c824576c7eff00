//! Which of a saved world's chunks one shard answers for. Each chunk has exactly one such shard.

use std::collections::BTreeSet;

use crate::chunk::{Area, ChunkPos, RegionPos, Shard};
use crate::job::JobError;
use crate::store::SavedWorld;

/// A chunk goes with its region in the first area that has it, since each area deals its regions out by itself.
pub struct Share {
    shard: Shard,
    /// Those that were made in this many shards are first.
    areas: Vec<Area>,
    /// The shard's regions, each with the place of its area.
    regions: BTreeSet<(RegionPos, usize)>,
}

impl Share {
    pub fn new(saved: &SavedWorld, shard: Shard) -> Result<Self, JobError> {
        let mut areas =
            Vec::from_iter(saved.shardings()?.into_iter().filter(|it| it.1 == shard.count()).map(|it| it.0));
        areas.extend(Vec::from_iter(saved.areas()?.into_iter().filter(|area| !areas.contains(area))));
        let mut regions = BTreeSet::new();
        for (place, &area) in areas.iter().enumerate() {
            regions.extend(shard.regions(area)?.map(|region| (region, place)));
        }
        Ok(Self { shard, areas, regions })
    }

    /// How many chunks of the areas it has.
    pub fn chunk_count(&self) -> u64 {
        let count = |&(region, place): &(RegionPos, usize)| {
            let (area, earlier) = (self.areas[place], &self.areas[..place]);
            if !earlier.iter().any(|other| other.touches(region)) {
                return area.chunk_count_in(region);
            }
            area.chunks_in(region).filter(|&chunk| !earlier.iter().any(|other| other.contains(chunk))).count() as u64
        };
        self.regions.iter().map(count).sum()
    }

    pub fn touches(&self, region: RegionPos) -> bool {
        self.regions.range((region, 0)..=(region, usize::MAX)).next().is_some() || self.has_the_rest_of(region)
    }

    pub fn contains(&self, chunk: ChunkPos) -> bool {
        match self.areas.iter().position(|area| area.contains(chunk)) {
            Some(place) => self.regions.contains(&(chunk.region(), place)),
            None => self.has_the_rest_of(chunk.region()),
        }
    }

    /// Whether it has a region's chunks that are in no area, which a game can have edited.
    fn has_the_rest_of(&self, region: RegionPos) -> bool {
        match self.areas.iter().position(|area| area.touches(region)) {
            Some(place) => self.regions.contains(&(region, place)),
            None => (region.x + region.z).rem_euclid(self.shard.count() as i32) == self.shard.index() as i32,
        }
    }
}
