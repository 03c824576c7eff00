//! Changing blocks and their entities.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::pinned::Pinned;
use super::{Provider, ProviderError};
use crate::chunk::{BlockEntity, BlockId, BlockPos, Chunk, ChunkPos, RangeError};

type Edited = Result<Chunk, ProviderError>;

impl Provider {
    /// The id of a block or of any state, such as `oak_stairs[facing=east,half=top]`. One that the
    /// [world](Self::world) lacks is added to it, with the kind and colour of its block, or else those that its name
    /// suggests. Such an id holds until the provider is dropped: chunks save these states by name.
    pub fn block_id(&self, name: &str) -> Result<BlockId, ProviderError> {
        self.world()
            .intern(name)
            .map_err(|why| ProviderError::Invalid(format!("there can be no block {name:?}: {why}")))
    }

    /// Changes one block, and returns the one that was there. So of two players who dig it, only one gets it. Everyone
    /// sees the change at once, and it is saved in the background.
    ///
    /// The block's entity goes with it, unless the new block is another state of the old one.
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
        let old = self.edit(position, |old| Ok(self.with_blocks(old, &[(position, block)])))?;
        Ok(old.block(position).expect("it has been checked"))
    }

    /// Changes one block and its entity together, and returns those that were there. So whoever breaks a chest gets
    /// what was in it.
    ///
    /// ```
    /// # use terrane::{BlockEntity, BlockId, BlockPos, Generator, Item, Provider, Seed, World};
    /// # let provider = Provider::new(&Generator::new(&World::preset("flat")?, Seed::new(1))?);
    /// let (position, chest) = (BlockPos::new(10, 200, -3), provider.block_id("chest[facing=east]")?);
    /// provider.set_block_with(position, chest, Some(BlockEntity::container([Item::new(0, "bread", 3)])))?;
    /// provider.update_entity(position, |chest| chest.items[0].count -= 1)?;
    ///
    /// let (_, spilt) = provider.set_block_with(position, BlockId::AIR, None)?;
    /// assert_eq!(spilt.unwrap().items, [Item::new(0, "bread", 2)]);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn set_block_with(
        &self,
        position: BlockPos,
        block: BlockId,
        entity: Option<BlockEntity>,
    ) -> Result<(BlockId, Option<BlockEntity>), ProviderError> {
        self.check_edit(position, block)?;
        let old = self
            .edit(position, |old| with_entity(self.with_blocks(old, &[(position, block)]), position, entity.clone()))?;
        Ok((old.block(position).expect("it has been checked"), old.entity(position).cloned()))
    }

    /// The entity of a block, from the chunk that [`get`](Self::get) gives.
    pub fn entity(&self, position: BlockPos) -> Result<Option<BlockEntity>, ProviderError> {
        Ok(self.get(position.chunk())?.entity(position).cloned())
    }

    /// Gives a block an entity or takes it away, and returns the one that it had. Air can have none, and an entity
    /// that holds nothing counts as none.
    pub fn set_entity(
        &self,
        position: BlockPos,
        entity: Option<BlockEntity>,
    ) -> Result<Option<BlockEntity>, ProviderError> {
        self.check_edit(position, BlockId::AIR)?;
        Ok(self.edit(position, |old| with_entity(old.clone(), position, entity.clone()))?.entity(position).cloned())
    }

    /// Changes a block's entity, which is empty at first if it has none, and returns what `change` does. If another
    /// edit of the chunk comes first, `change` is called again on the newer entity. So two players never take one item.
    pub fn update_entity<T>(
        &self,
        position: BlockPos,
        mut change: impl FnMut(&mut BlockEntity) -> T,
    ) -> Result<T, ProviderError> {
        self.check_edit(position, BlockId::AIR)?;
        let mut result = None;
        self.edit(position, |old| {
            let mut entity = old.entity(position).cloned().unwrap_or_default();
            result = Some(change(&mut entity));
            with_entity(old.clone(), position, Some(entity))
        })?;
        Ok(result.expect("it has been called"))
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
        for (&position, blocks) in &by_chunk {
            self.apply(&pinned, position, |old| Ok(self.with_blocks(old, blocks)))?;
        }
        Ok(())
    }

    fn with_blocks(&self, old: &Chunk, blocks: &[(BlockPos, BlockId)]) -> Chunk {
        old.with_blocks(blocks, |old, new| self.world().block(old).base_name() == self.world().block(new).base_name())
    }

    fn edit(&self, position: BlockPos, change: impl FnMut(&Chunk) -> Edited) -> Result<Arc<Chunk>, ProviderError> {
        self.apply(&Pinned::load(&self.0.loader, vec![position.chunk()]), position.chunk(), change)
    }

    /// Returns the chunk as it was. The new one is made outside the lock, and again if another edit comes first.
    fn apply(
        &self,
        pinned: &Pinned<'_>,
        position: ChunkPos,
        mut change: impl FnMut(&Chunk) -> Edited,
    ) -> Result<Arc<Chunk>, ProviderError> {
        loop {
            let old = pinned.get(position)?;
            if self.replace(&old, change(&old)?) {
                return Ok(old);
            }
        }
    }

    fn check_edit(&self, position: BlockPos, block: BlockId) -> Result<(), RangeError> {
        let world = &self.world().rules;
        position.column().check()?;
        RangeError::check("height of an edited block", position.y, world.min_y.into()..=world.max_y.into())?;
        RangeError::check("id of a block of this world", block.0, 0..=world.blocks.count() as i64 - 1)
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

fn with_entity(mut chunk: Chunk, position: BlockPos, entity: Option<BlockEntity>) -> Edited {
    let refusal = |why: &str| ProviderError::Invalid(format!("the block at {position} cannot have this entity: {why}"));
    let entity = entity.filter(|entity| *entity != BlockEntity::default());
    if let Some(entity) = &entity {
        entity.check().map_err(|why| refusal(&why))?;
        chunk.block(position).filter(|&block| block != BlockId::AIR).ok_or_else(|| refusal("it is air"))?;
    }
    chunk.set_entity(position, entity.map(Arc::new));
    if chunk.entity_bytes() > Chunk::MOST_ENTITY_BYTES {
        return Err(refusal(&format!(
            "those of its chunk would take more than {} MiB",
            Chunk::MOST_ENTITY_BYTES >> 20
        )));
    }
    Ok(chunk)
}
