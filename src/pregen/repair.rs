//! Makes a damaged world sound again.

use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use crate::chunk::{Areas, ChunkPos, RegionPos};
use crate::job::JobError;
use crate::scheduler::{Generator, all_cores, in_parallel};
use crate::store::{Chunks, Encoder, Identity, Layer, RegionFile, SavedWorld, StoreError};

/// The job of mending what a [`Verifier`](super::Verifier) finds damaged. Each step can be stopped and repeated at any
/// point. Chunks that are only missing are left to [`Pregen::resume`](super::Pregen::resume).
///
/// It goes by checksums. A chunk that matches its own and still cannot be read is left alone, since the fault is then
/// elsewhere, such as in a lost `blocks.json`.
#[derive(Clone, Debug)]
pub struct Repair {
    saved: SavedWorld,
}

/// What [`Repair::rebuild`] did.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct RebuildReport {
    /// The number of chunks that it generated again.
    pub chunks: u64,
    /// Where it has kept each file whose index was damaged, since that may be another world's.
    pub kept: Vec<PathBuf>,
}

/// A file of edits that [`Repair::set_aside_edits`] has taken damage out of.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct SetAsideEdits {
    /// The file's region.
    pub region: RegionPos,
    /// Where the file is kept as it was.
    pub kept: PathBuf,
    /// The chunks that are as generated again. It is `None` if both of the file's indexes were damaged: all of the
    /// region are. With one, nothing is lost.
    pub chunks: Option<Vec<ChunkPos>>,
}

/// A region, and its damaged chunks, or `None` if it is an index that is damaged.
type Damage = (RegionPos, Option<Vec<ChunkPos>>);

impl Repair {
    /// A repair of `saved`. Nothing is changed until one of its steps is called.
    pub fn new(saved: &SavedWorld) -> Self {
        Self { saved: saved.clone() }
    }

    /// Generates the damaged ones among the generated chunks again. This loses nothing, and can run beside a game.
    pub fn rebuild(&self, generator: &Generator) -> Result<RebuildReport, JobError> {
        self.saved.check_identity(&Identity::of(generator))?;
        let (areas, mut rebuilt) = (Areas::new(self.saved.areas()?), RebuildReport::default());
        for (region, chunks) in self.damage_in(Layer::Generated, generator.threads)? {
            let (chunks, made) = (chunks.unwrap_or_else(|| areas.chunks_in(region)), Mutex::new(Chunks::new()));
            generator.for_each_of(&chunks, |chunk| {
                let encoded = Encoder::new().encode(&chunk);
                made.lock().insert(chunk.position().slot(), encoded);
            })?;
            rebuilt.kept.extend(self.saved.mend_region(region, made.into_inner())?);
            rebuilt.chunks += chunks.len() as u64;
        }
        Ok(rebuilt)
    }

    /// Takes damaged edits out of the world, after copying their files to the folder `damaged`. It calls `tell` for
    /// each at once, so that a later error hides no loss. If there are any, a game that has the world open refuses it.
    pub fn set_aside_edits(&self, mut tell: impl FnMut(SetAsideEdits)) -> Result<(), StoreError> {
        if self.damage_in(Layer::Edits, all_cores())?.is_empty() {
            return Ok(());
        }
        // Until it is locked, a game could still change what was found.
        let lock = self.saved.lock_edits()?;
        for (region, _) in self.damage_in(Layer::Edits, all_cores())? {
            let (kept, chunks) = self.saved.salvage_edits(&lock, region)?;
            tell(SetAsideEdits { region, kept, chunks });
        }
        Ok(())
    }

    /// A file that the system will not read may be sound, so that is an error.
    fn damage_in(&self, layer: Layer, threads: usize) -> Result<Vec<Damage>, StoreError> {
        let (regions, found, foreign) = (self.saved.regions(layer)?, Mutex::new(Vec::new()), AtomicUsize::new(0));
        in_parallel(threads, regions.iter().copied(), |region| {
            let check = |mut file: RegionFile| file.check_spare_index(layer).map(|()| file);
            let damaged = match self.saved.region(layer, region).and_then(|file| file.map(check).transpose()) {
                Ok(file) => Some(file.map_or(Ok(Vec::new()), |mut file| file.failed_checksums())?),
                Err(error) if error.is_damage() => {
                    foreign.fetch_add(error.is_foreign_file().into(), Relaxed);
                    None
                }
                Err(error) => return Err(error),
            };
            if damaged.as_ref().is_none_or(|chunks| !chunks.is_empty()) {
                found.lock().push((region, damaged));
            }
            Ok(())
        })?;
        if 2 * foreign.into_inner() > regions.len() {
            return Err(self.saved.doubt_manifest());
        }
        let mut found = found.into_inner();
        found.sort();
        Ok(found)
    }
}
