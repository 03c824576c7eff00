//! Changing blocks.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::pinned::Pinned;
use super::slot::Outcome;
use super::{Provider, ProviderError};
use crate::chunk::{BlockId, BlockPos, Chunk, ChunkPos, RangeError};

impl Provider {
    /// Changes one block, and returns the one that was there. So of two players who dig it, only one gets it. Everyone
    /// sees the change at once, and it is saved in the background.
    ///
    /// This waits only if the chunk is not in memory, to load it. Without a folder, an edited chunk stays in memory.
    ///
    /// ```
    /// # use terrane::{BlockId, BlockPos, Generator, Provider, Seed, World};
    /// # let scratch = tempfile::tempdir()?;
    /// # let (generator, folder) = (Generator::new(&World::preset("flat")?, Seed::new(1))?, scratch.path());
    /// let position = BlockPos::new(10, 200, -3);
    /// let provider = Provider::open(&generator, folder)?;
    /// provider.set_block(position, BlockId::STONE)?;
    /// provider.flush()?;
    /// drop(provider);
    ///
    /// let restarted = Provider::open(&generator, folder)?;
    /// assert_eq!(restarted.block(position)?, BlockId::STONE);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_block(&self, position: BlockPos, block: BlockId) -> Result<BlockId, ProviderError> {
        self.check_edit(position, block)?;
        let pinned = Pinned::load(&self.0.loader, vec![position.chunk()]);
        Ok(self.apply(&pinned, position.chunk(), &[(position, block)])?.block(position).expect("it has been checked"))
    }

    /// Changes many blocks, much faster than one by one. Of several at one position, the last counts.
    ///
    /// If any is out of range, or any of their chunks cannot be loaded, none is changed. Other threads, and a crash,
    /// see each chunk with all of its changes or with none.
    pub fn set_blocks(&self, blocks: impl IntoIterator<Item = (BlockPos, BlockId)>) -> Result<(), ProviderError> {
        let mut by_chunk: BTreeMap<ChunkPos, Vec<_>> = BTreeMap::new();
        for (position, block) in blocks {
            self.check_edit(position, block)?;
            by_chunk.entry(position.chunk()).or_default().push((position, block));
        }
        let pinned = Pinned::load(&self.0.loader, by_chunk.keys().copied().collect());
        pinned.all().try_for_each(|chunk| chunk.map(drop))?;
        by_chunk.iter().try_for_each(|(&position, blocks)| self.apply(&pinned, position, blocks).map(drop))
    }

    /// Returns the chunk as it was. The new one is made outside the lock, and again if another edit comes first.
    fn apply(&self, pinned: &Pinned<'_>, position: ChunkPos, blocks: &[(BlockPos, BlockId)]) -> Outcome {
        loop {
            let old = pinned.get(position)?;
            if self.replace(&old, old.with_blocks(blocks)) {
                return Ok(old);
            }
        }
    }

    fn check_edit(&self, position: BlockPos, block: BlockId) -> Result<(), RangeError> {
        let world = &self.world().rules;
        position.column().check()?;
        RangeError::check("height of an edited block", position.y, world.min_y.into()..=world.max_y.into())?;
        RangeError::check("id of a block of this world", block.0, 0..=world.blocks.all.len() as i64 - 1)
    }

    /// False if `old` is no longer the latest version.
    fn replace(&self, old: &Arc<Chunk>, new: Chunk) -> bool {
        if **old == new {
            return self.shared().lock().is_latest(old);
        }
        let is_replaced = self.shared().lock().replace_chunk(old, new, |slot| slot.is_unsaved = true);
        self.shared().edited.notify_one();
        is_replaced
    }

    /// Saves every edit made so far, and returns once they would survive a power cut. It waits for the disk, so call
    /// it at shutdown or on another thread than the tick's. Without a folder it does nothing.
    ///
    /// After an error, the edits that were not saved stay in memory.
    pub fn flush(&self) -> Result<(), ProviderError> {
        self.0.saver.as_ref().map_or(Ok(()), |saver| saver.save())
    }
}
