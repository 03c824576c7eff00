//! Where the chunks of an export or a picture come from.

use parking_lot::Mutex;

use super::JobError;
use crate::backend::Device;
use crate::chunk::{BlockId, BlockPos, Chunk, ChunkPos, RegionPos};
use crate::generator::Generator;
use crate::scheduler::{all_cores, in_parallel};
use crate::store::{Reader, SavedWorld, StoreError};
use crate::world::{Seed, World};

/// The saved chunks that a thread reads with one opening of their files.
const READ_AT_ONCE: usize = 64;

/// A [`Generator`], a [`SavedWorld`], or both: saved chunks with their edits, and generated ones elsewhere.
#[derive(Clone, Debug)]
pub struct ChunkSource {
    world: World,
    seed: Seed,
    pub(crate) saved: Option<SavedWorld>,
    pub(crate) generator: Option<Generator>,
}

impl From<Generator> for ChunkSource {
    fn from(generator: Generator) -> Self {
        Self { world: generator.world().clone(), seed: generator.seed(), saved: None, generator: Some(generator) }
    }
}

impl From<SavedWorld> for ChunkSource {
    fn from(saved: SavedWorld) -> Self {
        Self { world: saved.world().clone(), seed: saved.seed(), saved: Some(saved), generator: None }
    }
}

impl ChunkSource {
    /// Chunks from `saved`, and from `generator` where it has none. Both must be of the same world and seed.
    pub fn both(saved: SavedWorld, generator: Generator) -> Result<Self, StoreError> {
        let generator = generator.for_save(&saved)?;
        saved.check_edits_folder()?;
        let saved = saved.read_as(generator.world())?;
        Ok(Self { world: saved.world().clone(), saved: Some(saved), ..generator.into() })
    }

    /// The world that the chunks belong to.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world's seed.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    /// One block, with any edit. Above and below the world there is air.
    pub fn block(&self, position: BlockPos) -> Result<BlockId, JobError> {
        position.column().check()?;
        let found = Mutex::new(None);
        self.for_each([position.chunk()], |chunk| *found.lock() = chunk.block(position))?;
        Ok(found.into_inner().unwrap_or(BlockId::AIR))
    }

    /// Reads the edited chunks that are `wanted`, so that the world has all their states.
    pub(crate) fn learn_states(&self, wanted: impl Fn(ChunkPos) -> bool) -> Result<(), JobError> {
        let Some(saved) = &self.saved else { return Ok(()) };
        let is_touched = |region: RegionPos| (0..RegionPos::SLOTS).any(|slot| wanted(region.chunk(slot)));
        self.for_each(saved.edited_within(is_touched)?.into_iter().filter(|&chunk| wanted(chunk)), drop)
    }

    pub(crate) fn threads(&self) -> usize {
        self.generator.as_ref().map_or_else(all_cores, |generator| generator.threads)
    }

    /// Hands each of `chunks` to `take`, on a worker thread and in no set order. After a device has been found wrong, a
    /// chunk may come again, and must then replace the earlier one.
    pub(crate) fn for_each(
        &self,
        chunks: impl IntoIterator<Item = ChunkPos>,
        take: impl Fn(Chunk) + Sync,
    ) -> Result<(), JobError> {
        let mut chunks = Vec::from_iter(chunks);
        chunks.iter().try_for_each(|chunk| chunk.check())?;
        if let Some(saved) = &self.saved {
            chunks.sort_by_key(|chunk| chunk.region());
            let unsaved = Mutex::new(Vec::new());
            let shares =
                chunks.chunk_by(|a, b| a.region() == b.region()).flat_map(|region| region.chunks(READ_AT_ONCE));
            in_parallel(self.threads(), Vec::from_iter(shares).into_iter(), |wanted| {
                let mut reader = Reader::new(saved);
                for &position in wanted {
                    match reader.chunk(position)? {
                        Some(chunk) => take(chunk),
                        None => unsaved.lock().push(position),
                    }
                }
                Ok::<_, StoreError>(())
            })?;
            chunks = unsaved.into_inner();
        }
        match (&self.generator, chunks.first()) {
            (_, None) => Ok(()),
            (Some(generator), _) => Ok(generator.for_each_of(&chunks, take)?),
            (None, Some(&chunk)) => Err(JobError::NotSaved(chunk)),
        }
    }

    /// [`Generator::until_trusted`], for `work` that replaces its earlier results.
    pub(crate) fn until_trusted<T>(&self, mut work: impl FnMut() -> Result<T, JobError>) -> Result<T, JobError> {
        match &self.generator {
            Some(generator) => generator.until_trusted(work, || Ok(())),
            None => work(),
        }
    }

    /// For a caller that has threads of its own.
    pub(crate) fn with_threads(&self, threads: usize) -> Self {
        Self { generator: self.generator.as_ref().map(|generator| generator.with_threads(threads)), ..self.clone() }
    }

    pub(crate) fn on_cpu(&self) -> Self {
        Self { generator: self.generator.as_ref().map(|generator| generator.on(Device::cpu())), ..self.clone() }
    }

    pub(crate) fn fingerprint(&self) -> [u8; 32] {
        match (&self.saved, &self.generator) {
            (Some(saved), _) => saved.fingerprint(),
            (None, generator) => generator.as_ref().expect("a source has one or both").identity().fingerprint(),
        }
    }
}
