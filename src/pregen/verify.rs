//! Reads a whole saved world, and says what is there, missing or damaged.

use parking_lot::Mutex;

use super::Digest;
use crate::chunk::{Area, ChunkPos, RegionPos};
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

/// Reads and checks every chunk of `saved`, on all cores. Damage is part of the result, not an error.
pub fn verify(saved: &SavedWorld) -> Result<Verification, StoreError> {
    verify_with_threads(saved, all_cores())
}

/// [`verify`] on this many threads.
pub fn verify_with_threads(saved: &SavedWorld, threads: usize) -> Result<Verification, StoreError> {
    let areas = saved.areas()?;
    let total = Mutex::new(Verification { missing: asked_for(&areas), ..Default::default() });
    in_parallel(threads, saved.regions()?.into_iter(), |region| {
        let (part, accounted_for) = verify_region(saved, &areas, region);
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

fn is_in(areas: &[Area], chunk: ChunkPos) -> bool {
    areas.iter().any(|area| area.contains(chunk))
}

/// The number of chunks in any of `areas`.
fn asked_for(areas: &[Area]) -> u64 {
    let mut areas = areas.to_vec();
    // The largest is counted without visiting its chunks.
    areas.sort_by_key(|area| std::cmp::Reverse(area.radius()));
    let new_in = |index: usize| match &areas[..index] {
        [] => areas[index].chunk_count(),
        earlier => areas[index].chunks().filter(|&chunk| !is_in(earlier, chunk)).count() as u64,
    };
    (0..areas.len()).map(new_in).sum()
}

/// Also returns how many of the chunks that were asked for are there, sound or damaged.
fn verify_region(saved: &SavedWorld, areas: &[Area], region: RegionPos) -> (Verification, u64) {
    let (mut found, mut decoder) = (Verification::default(), Decoder::new(saved.world()));
    let file = match saved.region(region) {
        Ok(Some(file)) => file,
        Ok(None) => return (found, 0),
        Err(problem) => {
            found.problems.push(problem);
            found
                .damaged
                .extend((0..RegionPos::SLOTS).map(|slot| region.chunk(slot)).filter(|&chunk| is_in(areas, chunk)));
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
    (found, file.chunks().filter(|&chunk| is_in(areas, chunk)).count() as u64)
}
