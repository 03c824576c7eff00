//! The last part of a chunk's bytes, which most chunks lack: its block entities, and the names of those of its states
//! that have no lasting id.

use indexmap::IndexSet;

use crate::chunk::{BlockId, Chunk, Value};
use crate::nbt::{Compound, Tag};
use crate::world::World;

/// Of a chunk before it is compressed: more than its runs, entities and states can take.
pub const MOST_PLAIN_BYTES: u64 = 80 << 20;

/// The number that stands for the first state that a chunk names. The others count down from it.
const FIRST_NAMED: u16 = u16::MAX - 1;

#[derive(Default)]
pub struct Extras<'a> {
    states: Vec<BlockId>,
    entities: Option<Tag<'a>>,
}

impl<'a> Extras<'a> {
    /// What a chunk has of them, if anything. It renumbers the named states among its `runs`, each of which starts
    /// with its block.
    #[inline]
    pub fn of(chunk: &Chunk, world: &World, runs: &mut [[u16; 2]]) -> Option<Value> {
        let (blocks, mut named) = (&world.rules.blocks, IndexSet::new());
        if blocks.count() > blocks.fixed.len() {
            for [block, _] in runs.iter_mut().filter(|[block, _]| usize::from(*block) >= blocks.fixed.len()) {
                *block = FIRST_NAMED - named.insert_full(BlockId(*block)).0 as u16;
            }
        }
        (!named.is_empty() || chunk.entities().len() > 0).then(|| {
            let states = Value::List(named.into_iter().map(|block| blocks.get(block).name().into()).collect());
            Value::map([("states", states), ("entities", chunk.entity_values())])
        })
    }

    /// Adds the states to the world, if it lacks them.
    pub fn read(bytes: &'a [u8], world: &World) -> Option<Self> {
        let (root, _) = Compound::root(bytes).ok().filter(|(_, rest)| rest.is_empty())?;
        let states = root.get("states")?.items().take(FIRST_NAMED.into()).map(|name| world.intern(&name.text()?).ok());
        Some(Self { states: states.collect::<Option<_>>()?, entities: Some(root.get("entities")?) })
    }

    /// The block that a `number` stands for, in a world that has this many with `lasting` ids.
    #[inline]
    pub fn block(&self, number: u16, lasting: usize) -> Option<BlockId> {
        let named = self.states.get(usize::from(FIRST_NAMED.wrapping_sub(number))).copied();
        named.or((usize::from(number) < lasting).then_some(BlockId(number)))
    }

    pub fn furnish(&self, chunk: Chunk) -> Option<Chunk> {
        let entities = || self.entities.into_iter().flat_map(Tag::items);
        let all_fit = entities().all(Tag::may_be_entity);
        all_fit.then(|| chunk.with_entity_values(entities().map(Tag::value)))?
    }
}
