//! Which chunks a job has to make in a folder.

use std::collections::{BTreeMap, BTreeSet};

use crate::chunk::{Area, Areas, ChunkPos, RegionPos, Shard};
use crate::job::JobError;
use crate::store::{RegionFile, RegionKind, SavedWorld, StoreError};

/// Which of the generated chunks that a folder has are made again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Redo {
    Nothing,
    /// Those of the regions that lack a correction.
    Outdated,
    Everything,
}

/// What a job is asked for.
#[derive(Clone, Debug)]
pub struct Order {
    pub areas: Areas,
    /// The one area, if the job is only a shard of it.
    pub shard: Option<(Area, Shard)>,
    pub redo: Redo,
}

/// What a folder lacked of an order when it was looked at.
#[derive(Debug, Default)]
pub struct Needs {
    /// The chunks of the order.
    pub chunks: u64,
    /// How many chunks are to be made, and how many of those replace one that is there.
    pub to_make: u64,
    pub to_replace: u64,
    finished: BTreeSet<RegionPos>,
    /// Chunks that are in no area, but are made again with their region.
    extras: BTreeMap<RegionPos, Vec<ChunkPos>>,
}

impl Order {
    fn redoes(&self, saved: &SavedWorld, file: &RegionFile) -> bool {
        match self.redo {
            Redo::Nothing => false,
            Redo::Outdated => !file.edition.is_current(&saved.world().rules),
            Redo::Everything => true,
        }
    }

    /// Those of `chunks`, which are all in `region`, that have to be made.
    pub fn lacking(
        &self,
        saved: &SavedWorld,
        region: RegionPos,
        mut chunks: Vec<ChunkPos>,
    ) -> Result<Vec<ChunkPos>, StoreError> {
        if let Some(file) = saved.region(RegionKind::Generated, region)?.filter(|file| !self.redoes(saved, file)) {
            file.check_length()?;
            chunks.retain(|&chunk| !file.contains(chunk));
        }
        Ok(chunks)
    }

    pub fn needs(&self, saved: Option<&SavedWorld>) -> Result<Needs, JobError> {
        let chunks =
            self.shard.map_or_else(|| Ok(self.areas.chunk_count()), |(area, shard)| shard.chunk_count(area))?;
        let mut needs = Needs { chunks, to_make: chunks, ..Needs::default() };
        let Some(saved) = saved else { return Ok(needs) };
        let mut begun = BTreeSet::from_iter(saved.regions(RegionKind::Generated)?);
        if let Some((area, shard)) = self.shard {
            begun = shard.among(area, &begun)?;
        }
        for region in begun {
            let wanted = self.areas.chunks_in(region);
            let is_concerned = !wanted.is_empty() || self.redo != Redo::Nothing;
            let Some(file) = is_concerned.then(|| saved.region(RegionKind::Generated, region)).transpose()?.flatten()
            else {
                continue;
            };
            let present = wanted.iter().filter(|&&chunk| file.contains(chunk)).count() as u64;
            if self.redoes(saved, &file) {
                let extras = Vec::from_iter(file.chunks().into_iter().filter(|&chunk| !self.areas.contains(chunk)));
                needs.to_make += extras.len() as u64;
                needs.to_replace += present + extras.len() as u64;
                needs.extras.extend((!extras.is_empty()).then_some((region, extras)));
            } else {
                file.check_length()?;
                needs.to_make -= present;
                needs.finished.extend((present == wanted.len() as u64).then_some(region));
            }
        }
        Ok(needs)
    }

    /// Each unfinished region, from the center outward, with all the chunks that it should have. This reads no file.
    pub fn regions<'a>(
        &'a self,
        needs: &'a Needs,
    ) -> Result<impl Iterator<Item = (RegionPos, Vec<ChunkPos>)> + Send + 'a, JobError> {
        let regions: Box<dyn Iterator<Item = RegionPos> + Send> = match self.shard {
            Some((area, shard)) => Box::new(shard.regions(area)?),
            None => Box::new(self.areas.regions()),
        };
        let outlying = needs.extras.keys().copied().filter(|&region| !self.areas.touches(region));
        let unfinished = regions.filter(|region| !needs.finished.contains(region)).chain(outlying);
        Ok(unfinished.map(|region| {
            let extras = needs.extras.get(&region).into_iter().flatten().copied();
            (region, self.areas.chunks_in(region).into_iter().chain(extras).collect())
        }))
    }
}
