//! Writes the chunks that a game has changed.

use std::path::{self, Path};

use super::codec::Encoder;
use super::locks::Lock;
use super::{Identity, RegionKind, SavedWorld, StoreError};
use crate::chunk::{Chunk, RegionPos};

/// The one writer of a folder's edits.
#[derive(Debug)]
pub struct EditWriter {
    saved: SavedWorld,
    lock: Lock,
}

impl EditWriter {
    /// Makes the world if need be.
    pub fn open(folder: &Path, identity: &Identity) -> Result<Self, StoreError> {
        // A game may change its working directory.
        let folder = path::absolute(folder).map_err(StoreError::io("open", folder))?;
        let (saved, lock) = (SavedWorld::create(&folder, identity)?, Lock::edits(&folder)?);
        let saved = saved.with_blocks_of(identity)?;
        // Another game may have edited more until the lock was taken.
        saved.update_inventory()?;
        Ok(Self { saved, lock })
    }

    pub fn saved(&self) -> &SavedWorld {
        &self.saved
    }

    /// Saves some chunks of one region, all or none, and keeps its other edits.
    pub fn save<'a>(&self, region: RegionPos, chunks: impl Iterator<Item = &'a Chunk>) -> Result<(), StoreError> {
        let mut encoder = Encoder::new(self.saved.world());
        let encoded = chunks.map(|chunk| (chunk.position().slot(), encoder.encode(chunk))).collect();
        self.lock.check_in_place()?;
        self.saved.merge(RegionKind::Edits, region, encoded)?;
        if !self.saved.known_edits.lock().contains(&region) {
            self.saved.take_stock([RegionKind::Edits.file_name(region)])?;
            self.saved.known_edits.lock().insert(region);
        }
        Ok(())
    }
}
