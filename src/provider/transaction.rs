//! Edits that count all together or not at all.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use super::loader::Loader;
use super::pinned::Pinned;
use super::{Commit, ProviderError};
use crate::chunk::{BlockEntity, BlockId, BlockPos, Chunk, ChunkPos, Provenance, RangeError};
use crate::world::World;

/// The world as one call of [`Provider::edit`](super::Provider::edit) sees it, with that call's own changes. Nobody
/// else sees those until it has returned.
///
/// A method waits for a chunk that is not in memory, and changes nothing if it fails.
pub struct Transaction<'a> {
    loader: &'a Loader,
    pinned: Vec<Pinned<'a>>,
    drafts: BTreeMap<ChunkPos, Draft>,
    /// The provider's count of edits when the drafts were last known to be current.
    checked_at: Option<u64>,
}

/// A chunk as it was found, and as it is to be.
struct Draft {
    old: Arc<Chunk>,
    new: Arc<Chunk>,
}

impl<'a> Transaction<'a> {
    pub(super) fn new(loader: &'a Loader) -> Self {
        Self { loader, pinned: Vec::new(), drafts: BTreeMap::new(), checked_at: None }
    }

    fn world(&self) -> &'a World {
        self.loader.generator.world()
    }

    fn load(&mut self, mut positions: BTreeSet<ChunkPos>) -> Result<(), ProviderError> {
        positions.retain(|position| !self.drafts.contains_key(position));
        if !positions.is_empty() {
            for chunk in self.pinned.push_mut(Pinned::load(self.loader, positions.into_iter().collect())).all() {
                let old = chunk?;
                self.drafts.insert(old.position(), Draft { new: old.clone(), old });
            }
            // The game's code must not see half of another edit. This error makes it start again.
            if !self.is_current() {
                return Err(ProviderError::Invalid("another edit has come first".into()));
            }
        }
        Ok(())
    }

    fn put(&mut self, mut chunk: Chunk) {
        chunk.provenance = Provenance::Edited;
        let draft = self.drafts.get_mut(&chunk.position()).expect("it was made from its draft");
        draft.new = chunk.into();
    }

    /// A chunk with its edits.
    pub fn chunk(&mut self, position: ChunkPos) -> Result<Arc<Chunk>, ProviderError> {
        position.check()?;
        self.load([position].into())?;
        Ok(self.drafts[&position].new.clone())
    }

    /// One block. Above and below the world there is air.
    pub fn block(&mut self, position: BlockPos) -> Result<BlockId, ProviderError> {
        Ok(self.chunk(position.chunk())?.block(position).unwrap_or(BlockId::AIR))
    }

    /// The entity of a block.
    pub fn entity(&mut self, position: BlockPos) -> Result<Option<BlockEntity>, ProviderError> {
        Ok(self.chunk(position.chunk())?.entity(position).cloned())
    }

    /// Like [`Provider::set_block`](super::Provider::set_block).
    pub fn set_block(&mut self, position: BlockPos, block: BlockId) -> Result<BlockId, ProviderError> {
        let old = self.chunk_to_edit(position, block)?;
        self.put(self.with_blocks(&old, &[(position, block)]));
        Ok(old.block(position).expect("it has been checked"))
    }

    /// Like [`Provider::set_block_with`](super::Provider::set_block_with).
    pub fn set_block_with(
        &mut self,
        position: BlockPos,
        block: BlockId,
        entity: Option<BlockEntity>,
    ) -> Result<(BlockId, Option<BlockEntity>), ProviderError> {
        let old = self.chunk_to_edit(position, block)?;
        self.put(with_entity(self.with_blocks(&old, &[(position, block)]), position, entity)?);
        Ok((old.block(position).expect("it has been checked"), old.entity(position).cloned()))
    }

    /// Like [`Provider::set_entity`](super::Provider::set_entity).
    pub fn set_entity(
        &mut self,
        position: BlockPos,
        entity: Option<BlockEntity>,
    ) -> Result<Option<BlockEntity>, ProviderError> {
        let old = self.chunk_to_edit(position, BlockId::AIR)?;
        self.put(with_entity(Chunk::clone(&old), position, entity)?);
        Ok(old.entity(position).cloned())
    }

    /// Like [`Provider::set_blocks`](super::Provider::set_blocks).
    pub fn set_blocks(&mut self, blocks: impl IntoIterator<Item = (BlockPos, BlockId)>) -> Result<(), ProviderError> {
        let mut by_chunk: BTreeMap<ChunkPos, Vec<_>> = BTreeMap::new();
        for (position, block) in blocks {
            self.check(position, block)?;
            by_chunk.entry(position.chunk()).or_default().push((position, block));
        }
        self.load(by_chunk.keys().copied().collect())?;
        by_chunk.iter().for_each(|(position, blocks)| self.put(self.with_blocks(&self.drafts[position].new, blocks)));
        Ok(())
    }

    /// Replaces the game's own [`data`](Chunk::data) for a chunk, such as its mobs. That is saved, backed up and
    /// restored with the blocks, and can have [`Chunk::MOST_DATA_BYTES`]. A chunk with data counts as edited.
    pub fn set_data(&mut self, position: ChunkPos, data: &[u8]) -> Result<(), ProviderError> {
        RangeError::check("number of bytes of a chunk's data", data.len() as f64, 0..=Chunk::MOST_DATA_BYTES as i64)?;
        let mut chunk = Chunk::clone(&*self.chunk(position)?);
        chunk.data = (!data.is_empty()).then(|| data.into());
        self.put(chunk);
        Ok(())
    }

    fn chunk_to_edit(&mut self, position: BlockPos, block: BlockId) -> Result<Arc<Chunk>, ProviderError> {
        self.check(position, block)?;
        self.chunk(position.chunk())
    }

    fn check(&self, position: BlockPos, block: BlockId) -> Result<(), RangeError> {
        let rules = &self.world().rules;
        position.column().check()?;
        RangeError::check("height of an edited block", position.y, rules.min_y.into()..=rules.max_y.into())?;
        RangeError::check("id of a block of this world", block.0, 0..=rules.blocks.count() as i64 - 1)
    }

    fn with_blocks(&self, old: &Chunk, blocks: &[(BlockPos, BlockId)]) -> Chunk {
        old.with_blocks(blocks, |old, new| self.world().block(old).base_name() == self.world().block(new).base_name())
    }

    fn changed(&self) -> impl Iterator<Item = &Draft> {
        self.drafts.values().filter(|draft| draft.new != draft.old)
    }

    /// Has the CPU check the chunks that it changes. If a GPU has made one of them wrongly, it is then no longer current.
    pub(super) fn check_land(&self) {
        self.loader.check_before_edit(self.changed().map(|draft| &draft.old));
    }

    /// Whether no chunk that it has looked at has changed since.
    pub(super) fn is_current(&mut self) -> bool {
        let tracker = self.loader.shared.lock();
        let is_current =
            self.checked_at == Some(tracker.edits) || self.drafts.values().all(|it| tracker.is_latest(&it.old));
        self.checked_at = is_current.then_some(tracker.edits);
        is_current
    }

    /// Replaces all its chunks at one instant, unless it is no longer current.
    pub(super) fn commit(&self) -> Option<Commit> {
        let changed = Vec::from_iter(self.changed());
        let mut tracker = self.loader.shared.lock();
        self.drafts.values().all(|draft| tracker.is_latest(&draft.old)).then_some(())?;
        changed.iter().for_each(|draft| tracker.replace_chunk(draft.new.position(), Ok(draft.new.clone()), true));
        tracker.ledger.last.0 += u64::from(!changed.is_empty());
        let commit = tracker.ledger.last;
        drop(tracker);
        self.loader.shared.edited.notify_one();
        self.loader.commons.trim();
        Some(commit)
    }
}

impl fmt::Debug for Transaction<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Transaction").field("chunks", &self.drafts.keys()).finish_non_exhaustive()
    }
}

fn with_entity(mut chunk: Chunk, position: BlockPos, entity: Option<BlockEntity>) -> Result<Chunk, ProviderError> {
    let refusal = |why: &str| ProviderError::Invalid(format!("the block at {position} cannot have this entity: {why}"));
    let entity = entity.filter(|entity| *entity != BlockEntity::default());
    if let Some(entity) = &entity {
        entity.check().map_err(|why| refusal(&why))?;
        chunk.block(position).filter(|&block| block != BlockId::AIR).ok_or_else(|| refusal("it is air"))?;
    }
    chunk.set_entity(position, entity.map(Arc::new));
    if chunk.entity_bytes() > Chunk::MOST_ENTITY_BYTES {
        let most = Chunk::MOST_ENTITY_BYTES >> 20;
        return Err(refusal(&format!("those of its chunk would take more than {most} MiB")));
    }
    Ok(chunk)
}
