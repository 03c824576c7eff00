//! Reads chunks as a saved world has them: the edited one where there is one, and otherwise the generated one.

use super::codec::Decoder;
use super::region::RegionFile;
use super::{RegionKind, SavedWorld, StoreError};
use crate::chunk::{Chunk, ChunkPos, RegionPos};

/// It keeps the files of the last region open, so it does not see what has been saved there since.
pub struct Reader<'a> {
    saved: &'a SavedWorld,
    decoder: Decoder<'a>,
    /// For each kind: a region, and its file if it has one.
    open: [Option<(RegionPos, Option<RegionFile>)>; RegionKind::ALL.len()],
}

impl<'a> Reader<'a> {
    pub fn new(saved: &'a SavedWorld) -> Self {
        Self { saved, decoder: Decoder::new(saved.world()), open: Default::default() }
    }

    /// `None` if the chunk is not saved. Where an edit may have been lost, nothing is read in its place.
    pub fn chunk(&mut self, position: ChunkPos) -> Result<Option<Chunk>, StoreError> {
        for (kind, open) in RegionKind::ALL.into_iter().zip(&mut self.open) {
            if open.as_ref().is_none_or(|(region, _)| *region != position.region()) {
                *open = Some((position.region(), self.saved.region(kind, position.region())?));
            }
            if let Some((_, Some(file))) = open
                && file.contains(position)
            {
                return file.chunk(position, &mut self.decoder);
            }
        }
        Ok(None)
    }
}

impl SavedWorld {
    /// The saved chunk at `position` with its edits, or `None` if it is not saved. Each call opens its files afresh.
    pub fn chunk(&self, position: ChunkPos) -> Result<Option<Chunk>, StoreError> {
        Reader::new(self).chunk(position)
    }
}
