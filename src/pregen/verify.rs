//! Reads a whole saved world, and says what is there, missing or damaged.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::ops::ControlFlow;

use parking_lot::Mutex;

use super::Digest;
use super::plan::missing_in;
use crate::chunk::{Areas, ChunkPos, RegionPos, Shard};
use crate::job::{JobError, Meter, Progress};
use crate::scheduler::{all_cores, in_parallel};
use crate::store::{Decoder, Layer, SavedWorld, StoreError};

/// The state of a saved world.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Verification {
    /// The number of sound chunks.
    pub chunks: u64,
    /// How many of them a game has edited.
    pub edited: u64,
    /// The digest of the sound chunks, with their edits.
    pub digest: Digest,
    /// The number of chunks that were asked for and have not been generated.
    pub missing: u64,
    /// The shards that those belong to, in areas that were made in shards.
    pub unfinished_shards: Vec<Shard>,
    /// The chunks that cannot be read, in order.
    pub damaged: Vec<ChunkPos>,
    /// The first thing that is wrong with each damaged file.
    pub problems: Vec<StoreError>,
}

impl Verification {
    /// Whether nothing is missing or damaged.
    pub fn is_whole(&self) -> bool {
        self.missing == 0 && self.problems.is_empty()
    }
}

/// The job of reading and checking every chunk of a saved world.
#[derive(Clone, Debug)]
pub struct Verifier {
    saved: SavedWorld,
    threads: usize,
}

impl Verifier {
    /// A verifier of `saved`, on all cores.
    pub fn new(saved: &SavedWorld) -> Self {
        Self { saved: saved.clone(), threads: all_cores() }
    }

    /// The same, on this many threads.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads, ..self }
    }

    /// Reads the world, and changes nothing. Damage is part of the result, not an error.
    pub fn run(&self) -> Result<Verification, JobError> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), but calls `progress` from its threads after each region, and stops if that breaks.
    pub fn run_with(&self, progress: impl Fn(Progress) -> ControlFlow<()> + Sync) -> Result<Verification, JobError> {
        let areas = Areas::new(self.saved.areas()?);
        let total = Mutex::new(Verification { missing: areas.chunk_count(), ..Default::default() });
        let mut regions = BTreeSet::new();
        for layer in Layer::ALL {
            regions.extend(self.saved.regions(layer)?);
        }
        let meter = Meter::new(regions.len() as u64, &progress);
        in_parallel(self.threads, regions.into_iter(), |region| {
            let (part, accounted_for) = verify_region(&self.saved, &areas, region);
            let mut total = total.lock();
            total.chunks += part.chunks;
            total.edited += part.edited;
            total.digest += part.digest;
            total.missing -= accounted_for;
            total.damaged.extend(part.damaged);
            total.problems.extend(part.problems);
            meter.add(1)
        })?;
        let mut total = total.into_inner();
        if total.missing > 0 {
            total.unfinished_shards = self.unfinished_shards()?;
        }
        total.damaged.sort();
        total.problems.sort_by_cached_key(ToString::to_string);
        Ok(total)
    }

    fn unfinished_shards(&self) -> Result<Vec<Shard>, StoreError> {
        let (begun, mut unfinished) = (HashSet::<_>::from_iter(self.saved.regions(Layer::Generated)?), BTreeSet::new());
        for (area, count) in self.saved.shardings()? {
            let (Ok(regions), areas) = (Shard::deal(area, count), Areas::new(vec![area])) else { continue };
            let mut is_known = vec![false; count as usize];
            for (region, shard) in regions {
                let lacks_any = || missing_in(&self.saved, &areas, region).is_ok_and(|missing| !missing.is_empty());
                if !is_known[shard.index() as usize] && (!begun.contains(&region) || lacks_any()) {
                    is_known[shard.index() as usize] = true;
                    unfinished.insert(shard);
                }
            }
        }
        Ok(unfinished.into_iter().collect())
    }
}

/// Also returns how many of the chunks that were asked for have been generated, whether or not they are still sound.
fn verify_region(saved: &SavedWorld, areas: &Areas, region: RegionPos) -> (Verification, u64) {
    let (mut found, mut decoder) = (Verification::default(), Decoder::new(saved.world()));
    // What a reader gets of each chunk, or `None` for an error. It looks in the edits first, so they go in last.
    let mut read = BTreeMap::new();
    let [generated, edited] = [Layer::Generated, Layer::Edits].map(|layer| match saved.region(layer, region) {
        Ok(None) => Vec::new(),
        Ok(Some(mut file)) => {
            let mut first_problem = None;
            for position in file.chunks() {
                let chunk = file.chunk(position, &mut decoder).map_err(|problem| first_problem.get_or_insert(problem));
                read.insert(position, chunk.ok().flatten().map(|chunk| Digest::of(saved.world(), &chunk)));
            }
            found.problems.extend(first_problem.or_else(|| file.check_spare_index(layer).err()));
            file.chunks()
        }
        // Without its index, a file could hold any chunk.
        Err(problem) => {
            found.problems.push(problem);
            read.values_mut().for_each(|digest| *digest = None);
            read.extend(areas.chunks_in(region).into_iter().map(|position| (position, None)));
            areas.chunks_in(region)
        }
    });
    found.chunks = read.values().flatten().count() as u64;
    found.edited = edited.iter().filter_map(|position| read[position]).count() as u64;
    found.digest = read.values().flatten().copied().sum();
    found.damaged = read.into_iter().filter_map(|(position, digest)| digest.is_none().then_some(position)).collect();
    (found, generated.into_iter().filter(|&chunk| areas.contains(chunk)).count() as u64)
}
