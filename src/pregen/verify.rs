//! Reads a whole saved world, and says what is there, missing or damaged.

use parking_lot::Mutex;

use super::Digest;
use crate::chunk::{Areas, ChunkPos, RegionPos};
use crate::scheduler::{all_cores, in_parallel};
use crate::store::{Decoder, SavedWorld, StoreError};

/// The state of a saved world.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Verification {
    /// The number of sound chunks.
    pub chunks: u64,
    /// The digest of the sound chunks.
    pub digest: Digest,
    /// The number of chunks that were asked for and have not been generated.
    pub missing: u64,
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
    pub fn run(&self) -> Result<Verification, StoreError> {
        let areas = Areas::new(self.saved.areas()?);
        let total = Mutex::new(Verification { missing: areas.chunk_count(), ..Default::default() });
        in_parallel(self.threads, self.saved.regions()?.into_iter(), |region| {
            let (part, accounted_for) = verify_region(&self.saved, &areas, region);
            let mut total = total.lock();
            total.chunks += part.chunks;
            total.digest += part.digest;
            total.missing -= accounted_for;
            total.damaged.extend(part.damaged);
            total.problems.extend(part.problems);
            Ok::<_, StoreError>(())
        })?;
        let mut total = total.into_inner();
        total.damaged.sort();
        total.problems.sort_by_cached_key(ToString::to_string);
        Ok(total)
    }
}

/// Also returns how many of the chunks that were asked for are there, sound or damaged.
fn verify_region(saved: &SavedWorld, areas: &Areas, region: RegionPos) -> (Verification, u64) {
    let (mut found, mut decoder) = (Verification::default(), Decoder::new(saved.world()));
    let file = match saved.region(region) {
        Ok(Some(file)) => file,
        Ok(None) => return (found, 0),
        Err(problem) => {
            found.problems.push(problem);
            found.damaged = areas.chunks_in(region);
            let lost = found.damaged.len() as u64;
            return (found, lost);
        }
    };
    for position in file.chunks() {
        match file.chunk(position, &mut decoder) {
            Ok(chunk) => {
                found.chunks += 1;
                found.digest += chunk.iter().map(|chunk| Digest::of(saved.world(), chunk)).sum();
            }
            Err(problem) => {
                found.damaged.push(position);
                found.problems.extend(found.problems.is_empty().then_some(problem));
            }
        }
    }
    (found, file.chunks().filter(|&chunk| areas.contains(chunk)).count() as u64)
}
