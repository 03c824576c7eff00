//! Changing blocks and their entities.

use std::cell::RefCell;
use std::sync::Arc;

use super::{Commit, Provider, ProviderError, Transaction};
use crate::chunk::{BlockEntity, BlockId, BlockPos};

/// A transaction that has been overtaken so often keeps the others waiting during its next try.
const POLITE_TRIES: usize = 3;

thread_local! {
    /// The addresses of the providers that this thread is in the middle of changing.
    static CHANGING: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

/// Keeps its thread from changing a provider a second time until it is dropped.
pub(super) struct Changing(());

impl Changing {
    /// A change within a transaction would overtake it, and so be made again at each new try.
    pub fn begin(provider: &Provider) -> Result<Self, ProviderError> {
        let address = Arc::as_ptr(&provider.0).addr();
        if CHANGING.with_borrow(|all| all.contains(&address)) {
            let why = "within `edit`, change blocks through its transaction and not through the provider";
            return Err(ProviderError::Invalid(why.into()));
        }
        CHANGING.with_borrow_mut(|all| all.push(address));
        Ok(Self(()))
    }
}

impl Drop for Changing {
    fn drop(&mut self) {
        CHANGING.with_borrow_mut(Vec::pop);
    }
}

impl Provider {
    /// The id of a block or of any state, such as `oak_stairs[facing=east,half=top]`. One that the
    /// [world](Self::world) lacks is added to it, with the kind and colour of its block, or else those that its name
    /// suggests. Such an id holds until the provider is dropped: chunks save these states by name.
    pub fn block_id(&self, name: &str) -> Result<BlockId, ProviderError> {
        self.world()
            .intern(name)
            .map_err(|why| ProviderError::Invalid(format!("there can be no block {name:?}: {why}")))
    }

    /// Reads and changes blocks, block entities and the game's data anywhere, as one step. Other threads, and a crash, see
    /// all of it or none. If `change` fails, nothing is changed.
    ///
    /// If another edit comes first to a chunk that it has looked at, `change` is called again. So it should have no other
    /// effect. From the fourth time on, other edits wait for it. An edit that it makes through the provider, and not through its
    /// [`Transaction`], is refused.
    ///
    /// ```
    /// # use terrane::{BlockEntity, BlockId, BlockPos, Generator, Item, Provider, Seed, World};
    /// # let scratch = tempfile::tempdir()?;
    /// # let provider = Provider::open(&Generator::new(&World::preset("flat")?, Seed::new(1))?, &scratch)?;
    /// let (from, to) = (BlockPos::new(-1, 200, 0), BlockPos::new(0, 200, 0));
    /// provider.set_block_with(from, provider.block_id("chest")?, Some(BlockEntity::container([Item::new(0, "bread", 3)])))?;
    ///
    /// let (_, moved) = provider.edit(|world| {
    ///     let (chest, contents) = world.set_block_with(from, BlockId::AIR, None)?;
    ///     world.set_block_with(to, chest, contents)
    /// })?;
    /// provider.flush()?;
    /// assert!(provider.durable_commit() >= moved);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn edit<T>(
        &self,
        change: impl FnMut(&mut Transaction<'_>) -> Result<T, ProviderError>,
    ) -> Result<(T, Commit), ProviderError> {
        self.transact(change).map(|(result, commit)| (result, self.shared().lock().ledger.hand_out(commit)))
    }

    fn transact<T>(
        &self,
        mut change: impl FnMut(&mut Transaction<'_>) -> Result<T, ProviderError>,
    ) -> Result<(T, Commit), ProviderError> {
        let (_changing, mut tries) = (Changing::begin(self)?, 0);
        loop {
            let _alone = (tries >= POLITE_TRIES).then(|| self.0.editing.lock());
            let mut transaction = Transaction::new(&self.0.loader);
            let outcome = change(&mut transaction).inspect(|_| transaction.check_land());
            let _editing = self.0.editing.lock();
            match outcome {
                Ok(result) if let Some(commit) = transaction.commit() => return Ok((result, commit)),
                Err(error) if transaction.is_current() => return Err(error),
                _ => tries += 1,
            }
        }
    }

    /// Changes one block, and returns the one that was there. So of two players who dig it, only one gets it. Everyone
    /// sees the change at once, and it is saved in the background.
    ///
    /// The block's entity goes with it, unless the new block is another state of the old one.
    ///
    /// This waits if the chunk is not in memory, to load it, and during a rollback. If the provider has used a GPU, a chunk's
    /// first edit also makes it again on the CPU, as a check. Without a folder, an edited chunk stays in memory.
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
        Ok(self.transact(|world| world.set_block(position, block))?.0)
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
        Ok(self.transact(|world| world.set_block_with(position, block, entity.clone()))?.0)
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
        Ok(self.transact(|world| world.set_entity(position, entity.clone()))?.0)
    }

    /// Changes a block's entity, which is empty at first if it has none, and returns what `change` does. If another
    /// edit of the chunk comes first, `change` is called again on the newer entity. So two players never take one item.
    pub fn update_entity<T>(
        &self,
        position: BlockPos,
        mut change: impl FnMut(&mut BlockEntity) -> T,
    ) -> Result<T, ProviderError> {
        let update = |world: &mut Transaction<'_>| {
            let mut entity = world.set_entity(position, None)?.unwrap_or_default();
            let result = change(&mut entity);
            world.set_entity(position, Some(entity)).map(|_| result)
        };
        Ok(self.transact(update)?.0)
    }

    /// Changes many blocks, much faster than one by one. Of several at one position, the last counts.
    ///
    /// If any is out of range, or any of their chunks cannot be loaded, none is changed. Other threads, and a crash,
    /// see all of the changes or none.
    pub fn set_blocks(&self, blocks: impl IntoIterator<Item = (BlockPos, BlockId)>) -> Result<(), ProviderError> {
        let blocks = Vec::from_iter(blocks);
        self.transact(|world| world.set_blocks(blocks.iter().copied())).map(drop)
    }

    /// The commit of the latest edit, whichever method has made it.
    pub fn last_commit(&self) -> Commit {
        let ledger = &mut self.shared().lock().ledger;
        ledger.hand_out(ledger.last)
    }

    /// The latest commit that would survive a power cut. Without a folder, no edit ever would.
    pub fn durable_commit(&self) -> Commit {
        self.shared().lock().ledger.durable
    }

    /// Why the last save has failed, if it has. The edits stay in memory, and saving is tried again.
    pub fn save_error(&self) -> Option<ProviderError> {
        self.shared().lock().ledger.failure.clone()
    }

    /// Saves every edit made so far, and returns once they would survive a power cut. It waits for the disk, so call
    /// it at shutdown or on another thread than the tick's. Without a folder it does nothing.
    ///
    /// After an error, the edits that were not saved stay in memory.
    pub fn flush(&self) -> Result<(), ProviderError> {
        self.0.saver.as_ref().map_or(Ok(()), |saver| saver.save().map(drop))
    }
}
