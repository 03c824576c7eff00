//! A chunk's block entities, as a short list in the order of its columns and then of height.

use std::sync::Arc;

use super::entity::BlockEntity;
use super::value::Value;
use super::{BlockId, BlockPos, Chunk};

/// The order of the list.
fn place(BlockPos { x, y, z }: BlockPos) -> [i32; 3] {
    [z, x, y]
}

impl Chunk {
    /// The memory that the entities of one chunk may take.
    pub(crate) const MOST_ENTITY_BYTES: usize = 32 << 20;

    fn entity_index(&self, position: BlockPos) -> Result<usize, usize> {
        self.entities.binary_search_by_key(&place(position), |entry| place(entry.0))
    }

    /// The entity of the block at a position in the world, if it has one.
    pub fn entity(&self, position: BlockPos) -> Option<&BlockEntity> {
        self.entity_index(position).ok().map(|index| &*self.entities[index].1)
    }

    /// Each block that has an entity, with that.
    pub fn entities(&self) -> impl ExactSizeIterator<Item = (BlockPos, &BlockEntity)> {
        self.entities.iter().map(|(position, entity)| (*position, &**entity))
    }

    /// The entities in which it differs from an `earlier` version of itself. `None` stands for one that has gone.
    pub fn entity_changes_since(&self, earlier: &Self) -> impl Iterator<Item = (BlockPos, Option<&BlockEntity>)> {
        let gone = earlier.entities().filter(|&(at, _)| self.entity(at).is_none()).map(|(at, _)| (at, None));
        let new = self.entities().filter(|&(at, entity)| earlier.entity(at) != Some(entity));
        gone.chain(new.map(|(at, entity)| (at, Some(entity))))
    }

    pub(crate) fn entity_bytes(&self) -> usize {
        self.entities.iter().map(|entry| Self::bytes_with(&entry.1)).sum()
    }

    /// The memory that an entity adds to a chunk.
    pub(crate) fn bytes_with(entity: &BlockEntity) -> usize {
        size_of::<(BlockPos, Arc<BlockEntity>)>() + entity.bytes()
    }

    /// `position` must lie within the chunk.
    pub(crate) fn set_entity(&mut self, position: BlockPos, entity: Option<Arc<BlockEntity>>) {
        match (self.entity_index(position), entity) {
            (Ok(index), Some(entity)) => self.entities[index].1 = entity,
            (Ok(index), None) => drop(self.entities.remove(index)),
            (Err(index), Some(entity)) => self.entities.insert(index, (position, entity)),
            (Err(_), None) => {}
        }
    }

    /// As `docs/codec.md` has them.
    pub(crate) fn entity_values(&self) -> Value {
        let value = |(at, entity): (BlockPos, &BlockEntity)| {
            let mut entries = entity.to_map();
            entries.insert("at".into(), Value::Ints(vec![at.column().index() as i32, at.y - self.min_y]));
            Value::Map(entries)
        };
        Value::List(self.entities().map(value).collect())
    }

    /// Takes what [`Self::entity_values`] gives, and nothing else.
    pub(crate) fn with_entity_values(mut self, values: impl Iterator<Item = Value>) -> Option<Self> {
        let mut bytes = 0;
        for mut entries in values.map(Value::into_map) {
            let Value::Ints(at) = entries.remove("at")? else { return None };
            let [column, level] = at.try_into().ok()?;
            let position = self.columns().nth(column.try_into().ok()?)?.at(self.min_y.checked_add(level)?);
            self.block(position).filter(|&block| block != BlockId::AIR)?;
            self.entity_index(position).err().filter(|&index| index == self.entities.len())?;
            let entity = BlockEntity::from_map(entries)?;
            bytes = Some(bytes + Self::bytes_with(&entity)).filter(|&bytes| bytes <= Self::MOST_ENTITY_BYTES)?;
            self.entities.push((position, entity.into()));
        }
        Some(self)
    }
}
