//! Makes a damaged world sound again.

use std::path::PathBuf;

use parking_lot::Mutex;

use super::JobError;
use crate::chunk::{Areas, ChunkPos, RegionPos};
use crate::scheduler::{Generator, in_parallel};
use crate::store::{Chunks, Decoder, Encoder, Identity, Layer, SavedWorld, StoreError};

/// What [`repair`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RepairReport {
    /// The number of damaged chunks that it generated again.
    pub rebuilt: u64,
    /// The chunks whose edits were damaged, and which are as generated again. Those in a file whose index was damaged
    /// are not known.
    pub reverted: Vec<ChunkPos>,
    /// Where it has kept each file of edits that it changed, and each other file that it could not read, as they were.
    pub kept: Vec<PathBuf>,
}

/// Generates the damaged chunks of `saved` again, and takes out damaged edits after copying their files to the folder
/// `damaged`. That is refused while a game has the world open. It can be stopped and repeated at any point.
///
/// Chunks that are only missing are left to [`Pregen::resume`](super::Pregen::resume).
pub fn repair(saved: &SavedWorld, generator: &Generator) -> Result<RepairReport, JobError> {
    saved.check_identity(&Identity::of(generator))?;
    let mut report = RepairReport::default();
    if !damage_in(saved, Layer::Edits, generator.threads)?.is_empty() {
        // Until it is locked, a game could still change what was found.
        let lock = saved.lock_edits()?;
        for (region, chunks) in damage_in(saved, Layer::Edits, generator.threads)? {
            let lost = chunks.unwrap_or_default();
            report.kept.push(saved.drop_edits(&lock, region, &lost)?);
            report.reverted.extend(lost);
        }
    }
    let areas = Areas::new(saved.areas()?);
    for (region, chunks) in damage_in(saved, Layer::Generated, generator.threads)? {
        let (chunks, made) = (chunks.unwrap_or_else(|| areas.chunks_in(region)), Mutex::new(Chunks::new()));
        generator.for_each_of(&chunks, |chunk| {
            let encoded = Encoder::new().encode(&chunk);
            made.lock().insert(chunk.position().slot(), encoded);
        })?;
        report.kept.extend(saved.mend_region(region, made.into_inner())?);
        report.rebuilt += chunks.len() as u64;
    }
    Ok(report)
}

/// A region, and its damaged chunks, or `None` if it is the index that is damaged.
type Damage = (RegionPos, Option<Vec<ChunkPos>>);

/// A file that the system will not read may be sound, so that is an error.
fn damage_in(saved: &SavedWorld, layer: Layer, threads: usize) -> Result<Vec<Damage>, StoreError> {
    let found = Mutex::new(Vec::new());
    let is_damaged = |error: StoreError| if error.is_damage() { Ok(true) } else { Err(error) };
    in_parallel(threads, saved.regions(layer)?.into_iter(), |region| {
        let file = match saved.region(layer, region) {
            Err(error) => return is_damaged(error).map(|_| found.lock().push((region, None))),
            Ok(file) => file,
        };
        let (mut decoder, mut damaged) = (Decoder::new(saved.world()), Vec::new());
        for (file, position) in file.iter().flat_map(|file| file.chunks().map(move |position| (file, position))) {
            if file.chunk(position, &mut decoder).map_or_else(is_damaged, |_| Ok(false))? {
                damaged.push(position);
            }
        }
        found.lock().extend((!damaged.is_empty()).then_some((region, Some(damaged))));
        Ok(())
    })?;
    let mut found = found.into_inner();
    found.sort();
    Ok(found)
}
