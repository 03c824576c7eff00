//! Writes the chunks that a game has changed.

use std::path::Path;

use super::codec::Encoder;
use super::locks::Lock;
use super::{Identity, Layer, SavedWorld, StoreError};
use crate::chunk::{Chunk, RegionPos};

/// The one writer of a folder's edits.
#[derive(Debug)]
pub struct EditWriter {
    saved: SavedWorld,
    _lock: Lock,
}

impl EditWriter {
    /// Makes the world if need be.
    pub fn open(folder: &Path, identity: &Identity) -> Result<Self, StoreError> {
        let (saved, _lock) = (SavedWorld::create(folder, identity)?, Lock::edits(folder)?);
        let saved = saved.with_blocks_of(identity)?;
        if let Some(unknown) = saved.world().blocks().nth(identity.world.blocks().len()) {
            return Err(saved.refusal(vec![format!("the game's block `{}` is no longer added", unknown.name())]));
        }
        Ok(Self { saved, _lock })
    }

    pub fn saved(&self) -> &SavedWorld {
        &self.saved
    }

    /// Saves some chunks of one region, all or none, and keeps its other edits.
    pub fn save<'a>(&self, region: RegionPos, chunks: impl Iterator<Item = &'a Chunk>) -> Result<(), StoreError> {
        let mut encoder = Encoder::new();
        let encoded = chunks.map(|chunk| (chunk.position().slot(), encoder.encode(chunk)));
        self.saved.merge(Layer::Edits, region, encoded.collect())
    }
}
