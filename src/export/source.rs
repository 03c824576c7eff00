//! Where the chunks of an export or a picture come from.

use parking_lot::Mutex;

use super::ExportError;
use crate::chunk::{Chunk, ChunkPos};
use crate::pregen::identity;
use crate::scheduler::{Generator, all_cores, in_parallel};
use crate::store::{Decoder, SavedWorld, StoreError};
use crate::world::World;

/// A [`Generator`], a [`SavedWorld`], or both: saved chunks where there are any, and generated ones elsewhere.
#[derive(Clone, Debug)]
pub struct ChunkSource {
    world: World,
    saved: Option<SavedWorld>,
    generator: Option<Generator>,
}

impl From<Generator> for ChunkSource {
    fn from(generator: Generator) -> Self {
        Self { world: generator.world().clone(), saved: None, generator: Some(generator) }
    }
}

impl From<SavedWorld> for ChunkSource {
    fn from(saved: SavedWorld) -> Self {
        Self { world: saved.world().clone(), saved: Some(saved), generator: None }
    }
}

impl ChunkSource {
    /// Chunks from `saved`, and from `generator` where it has none. Both must be of the same world and seed.
    pub fn both(saved: SavedWorld, generator: Generator) -> Result<Self, StoreError> {
        saved.check_identity(&identity(&generator))?;
        Ok(Self { saved: Some(saved), ..generator.into() })
    }

    /// The world that the chunks belong to.
    pub fn world(&self) -> &World {
        &self.world
    }

    pub(crate) fn threads(&self) -> usize {
        self.generator.as_ref().map_or_else(all_cores, |generator| generator.threads)
    }

    /// Hands each of `chunks`, which must be within the coordinate limit, to `take` on a worker thread.
    pub(crate) fn for_each(&self, mut chunks: Vec<ChunkPos>, take: impl Fn(Chunk) + Sync) -> Result<(), ExportError> {
        if let Some(saved) = &self.saved {
            chunks.sort_by_key(|chunk| chunk.region());
            let unsaved = Mutex::new(Vec::new());
            in_parallel(self.threads(), chunks.chunk_by(|a, b| a.region() == b.region()), |wanted| {
                let (file, mut decoder) = (saved.region(wanted[0].region())?, Decoder::new(&self.world));
                for &position in wanted {
                    match file.as_ref().map_or(Ok(None), |file| file.chunk(position, &mut decoder))? {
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
            (None, Some(&chunk)) => Err(ExportError::NotSaved(chunk)),
        }
    }
}
