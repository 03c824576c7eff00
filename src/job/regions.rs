//! A source's chunks, gathered into whole regions for an export.

use std::collections::{BTreeMap, BTreeSet};

use parking_lot::Mutex;

use super::gather::Gathering;
use super::{ChunkSource, JobError};
use crate::chunk::{Area, Chunk, RegionPos};
use crate::store::RegionKind;

impl ChunkSource {
    /// Converts each chunk of `area` outside the regions that are `done`, and hands each region to `take` once it is
    /// whole. All that happens on worker threads.
    pub(crate) fn for_each_region<T: Send>(
        &self,
        area: Area,
        done: &BTreeSet<RegionPos>,
        convert: impl Fn(Chunk) -> Result<T, JobError> + Sync,
        take: impl Fn(RegionPos, Vec<T>) -> Result<(), JobError> + Sync,
    ) -> Result<(), JobError> {
        let mut stored = BTreeSet::new();
        for (saved, kind) in self.saved.iter().flat_map(|saved| RegionKind::ALL.map(|kind| (saved, kind))) {
            stored.extend(saved.regions(kind)?);
        }
        let regions = || area.regions().filter(|region| !done.contains(region));
        let is_read = |region: &RegionPos| self.generator.is_none() || stored.contains(region);
        for region in regions().filter(is_read) {
            let converted = Mutex::new(BTreeMap::new());
            self.for_each(area.chunks_in(region), |chunk| {
                let (position, one) = (chunk.position(), convert(chunk));
                converted.lock().insert(position, one);
            })?;
            take(region, converted.into_inner().into_values().collect::<Result<_, _>>()?)?;
        }

        // The rest is one job, so that devices stay busy from one region to the next.
        let Some(generator) = &self.generator else { return Ok(()) };
        let chunks = area.chunk_count() - done.union(&stored).map(|&region| area.chunk_count_in(region)).sum::<u64>();
        let open = Gathering::default();
        let batches = regions().filter(|region| !is_read(region)).flat_map(|region| {
            let batches = generator.batches(area.chunks_in(region), chunks);
            open.begin(region, batches.len());
            batches
        });
        let shares = generator.run(batches, chunks, &|batch, made| {
            let (region, converted) = (batch[0].region(), made.map(&convert).collect::<Result<_, _>>()?);
            open.add(region, converted).map_or(Ok(()), |whole| take(region, whole))
        });
        shares.map(drop)
    }
}
