//! The last part of a chunk's bytes, which most chunks lack: its block entities, and the names of those of its states
//! that have no lasting id.

use std::borrow::Cow;
use std::io::Read;

use indexmap::IndexSet;

use crate::chunk::{BlockId, Chunk, PackedRun, Value};
use crate::nbt::{self, Compound, Tag};
use crate::world::World;

/// Before they are compressed: more than a chunk's entities and states can take.
const MOST_BYTES: u64 = 80 << 20;

const ZSTD_LEVEL: i32 = 1;

/// The number that stands for the first state that a chunk names. The others count down from it.
const FIRST_NAMED: u16 = u16::MAX - 1;

/// A chunk's runs with the numbers that are saved for their blocks, and its extras, which may be no bytes.
pub fn write<'a>(chunk: &'a Chunk, world: &World) -> (Cow<'a, [PackedRun]>, Vec<u8>) {
    let (blocks, mut runs, mut named) = (&world.rules.blocks, Cow::from(chunk.packed().1), IndexSet::new());
    if blocks.count() > blocks.fixed.len() {
        for run in runs.to_mut().iter_mut().filter(|run| run.block.index() >= blocks.fixed.len()) {
            run.block = BlockId(FIRST_NAMED - named.insert_full(run.block).0 as u16);
        }
    }
    if named.is_empty() && chunk.entities().len() == 0 {
        return (runs, Vec::new());
    }
    let (states, mut plain) =
        (Value::List(named.into_iter().map(|block| blocks.get(block).name().into()).collect()), Vec::new());
    nbt::write(&Value::map([("states", states), ("entities", chunk.entity_values())]), &mut plain);
    (runs, zstd::bulk::compress(&plain, ZSTD_LEVEL).expect("the output has room for the worst case"))
}

/// The chunk that `assemble` makes of the `runs` once they have the world's ids, with the entities in `bytes`. The world
/// gains any states that it lacks.
pub fn read(
    bytes: &[u8],
    world: &World,
    mut runs: Vec<PackedRun>,
    assemble: impl FnOnce(Vec<PackedRun>) -> Chunk,
) -> Option<Chunk> {
    let lasting = world.rules.blocks.fixed.len();
    if bytes.is_empty() {
        return (runs.iter().map(|run| run.block).max()?.index() < lasting).then(|| assemble(runs));
    }
    let mut plain = Vec::new();
    zstd::Decoder::with_buffer(bytes).ok()?.take(MOST_BYTES).read_to_end(&mut plain).ok()?;
    let (root, _) = Compound::root(&plain).ok().filter(|(_, rest)| rest.is_empty())?;
    let states = root.get("states")?.items().take(FIRST_NAMED.into()).map(|name| world.intern(&name.text()?).ok());
    let (states, entities) = (states.collect::<Option<Vec<_>>>()?, root.get("entities")?);
    for run in &mut runs {
        let named = states.get(usize::from(FIRST_NAMED.wrapping_sub(run.block.0))).copied();
        run.block = named.or(Some(run.block).filter(|block| block.index() < lasting))?;
    }
    let (chunk, all_fit) = (assemble(runs), entities.items().all(Tag::may_be_entity));
    let is_packed =
        |(_, runs): (_, &[PackedRun])| runs.array_windows().all(|[below, above]| below.block != above.block);
    (all_fit && chunk.packed_columns().all(is_packed))
        .then(|| chunk.with_entity_values(entities.items().map(Tag::value)))?
}
