//! Checks that two devices make the same world.

use std::collections::{BTreeMap, HashMap};
use std::fmt;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use crate::backend::{Device, DeviceError};
use crate::chunk::{Area, BlockPos, Chunk, ChunkPos, Grid};
use crate::generator::{Fields, GenerateError, Generator};
use crate::scheduler::in_parallel;

/// Chunks that are held at once for each thread.
const GROUP_PER_THREAD: usize = 1024;

/// Fields are compared in one chunk of this many. At every block they cost as much as a hundred chunks.
const FIELDS_EVERY: usize = 256;

/// The values of so many layers stay in the cache.
const LAYERS_AT_ONCE: u32 = 32;

/// What [`compare`] found.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Comparison {
    /// The number of chunks that both devices made. It is less than the area's only after a mismatch.
    pub chunks: u64,
    /// How long each device took to make them, not counting the building of its kernels.
    pub elapsed: [Duration; 2],
    /// The first difference, if there is one.
    pub mismatch: Option<Mismatch>,
}

/// A place where two devices disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Mismatch {
    /// Where.
    pub position: BlockPos,
    /// What they disagree about.
    pub subject: MismatchSubject,
    /// The two devices' names.
    pub devices: [String; 2],
    /// What each gave: a number with its bits, or a name.
    pub values: [String; 2],
}

/// The stage at which two devices disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum MismatchSubject {
    /// The field with this name.
    Field(String),
    /// A column's biome, although the fields agree.
    Biome,
    /// A block, although the fields agree.
    Block,
    /// A block's entity, although the blocks agree.
    Entity,
}

/// Makes `area` on each of two devices and compares every block, entity and biome. In one chunk of every 256, and in any that
/// differs, it also compares every field at every block, bit for bit. Neither device falls back on another.
///
/// ```
/// use terrane::{Area, ColumnPos, Device, Generator, Seed, World, compare};
///
/// let generator = Generator::new(&World::preset("overworld")?, Seed::new(42))?;
/// let area = Area::square(ColumnPos::new(8, 8), 8)?;
/// // In a test of your own, use `Device::gpu()?`.
/// let comparison = compare(&generator, area, [&Device::cpu(), &Device::reference()])?;
/// assert_eq!(comparison.mismatch, None);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub fn compare(generator: &Generator, area: Area, devices: [&Device; 2]) -> Result<Comparison, GenerateError> {
    let sides = Sides::new(generator, devices);
    let mut comparison = Comparison { chunks: 0, elapsed: [Duration::ZERO; 2], mismatch: None };
    for generator in &sides.generators {
        generator.load()?;
    }
    let mut remaining = area.chunks().peekable();
    while comparison.mismatch.is_none() && remaining.peek().is_some() {
        let group: Vec<_> = remaining.by_ref().take(GROUP_PER_THREAD * generator.threads.min(16)).collect();
        let made = [(); 2].map(|()| Mutex::new(HashMap::new()));
        for ((generator, made), elapsed) in sides.generators.iter().zip(&made).zip(&mut comparison.elapsed) {
            let started = Instant::now();
            generator.for_each_of(&group, |chunk| drop(made.lock().insert(chunk.position(), chunk)))?;
            *elapsed += started.elapsed();
        }
        comparison.chunks += group.len() as u64;
        comparison.mismatch = sides.first_mismatch(&group, &made.map(Mutex::into_inner))?;
    }
    Ok(comparison)
}

struct Sides<'a> {
    devices: [&'a Device; 2],
    generators: [Generator; 2],
    /// Each comes after those that it uses, so the first that differs is the cause.
    names: Vec<&'a str>,
    fields: [Fields; 2],
}

impl<'a> Sides<'a> {
    fn new(generator: &'a Generator, devices: [&'a Device; 2]) -> Self {
        let mut named: Vec<_> = generator.world().rules.fields.iter().map(|(name, &id)| (id, name.as_str())).collect();
        named.sort_by_key(|&(id, _)| id);
        let (ids, names): (Vec<_>, _) = named.into_iter().unzip();
        let generators = devices.map(|device| generator.unchecked_on(device));
        Self {
            devices,
            fields: generators.each_ref().map(|generator| generator.nodes(&generator.world().rules.graph, &ids)),
            generators,
            names,
        }
    }

    fn mismatch(&self, position: BlockPos, subject: MismatchSubject, values: [String; 2]) -> Mismatch {
        Mismatch { position, subject, devices: self.devices.map(|device| device.name().into()), values }
    }

    fn first_mismatch(
        &self,
        group: &[ChunkPos],
        made: &[HashMap<ChunkPos, Chunk>; 2],
    ) -> Result<Option<Mismatch>, GenerateError> {
        let found = Mutex::new(BTreeMap::new());
        in_parallel(self.generators[0].threads, group.chunks(FIELDS_EVERY).enumerate(), |(place, share)| {
            for (index, position) in share.iter().enumerate() {
                let chunks = [&made[0][position], &made[1][position]];
                if (index == 0 || chunks[0] != chunks[1])
                    && let Some(mismatch) = self.in_fields(*position)?.or_else(|| self.in_chunks(chunks))
                {
                    found.lock().insert(place, mismatch);
                    break;
                }
            }
            Ok::<_, DeviceError>(())
        })?;
        Ok(found.into_inner().into_values().next())
    }

    /// The lowest difference in the first field that has any.
    fn in_fields(&self, chunk: ChunkPos) -> Result<Option<Mismatch>, DeviceError> {
        let world = &self.generators[0].world().rules;
        let (grid, mut differences) = (Grid::of_chunk(chunk, world.min_y, world.height()), Vec::new());
        for part in grid.boxes([u32::MAX, LAYERS_AT_ONCE, u32::MAX]) {
            let (per_field, [a, b]) =
                (part.count() as usize, [self.fields[0].lend(grid, part)?, self.fields[1].lend(grid, part)?]);
            let first = (0..per_field * self.names.len()).zip(a.iter().zip(b.iter())).find(|(_, (a, b))| a != b);
            differences.extend(first.map(|(n, (&a, &b))| (n / per_field, part.position_of(n % per_field), [a, b])));
        }
        Ok(differences.into_iter().min_by_key(|it| it.0).map(|(field, position, bits)| {
            let shown = bits.map(|bits| format!("{:?} ({bits:#010x})", f32::from_bits(bits)));
            self.mismatch(position, MismatchSubject::Field(self.names[field].into()), shown)
        }))
    }

    fn in_chunks(&self, chunks: [&Chunk; 2]) -> Option<Mismatch> {
        let world = self.generators[0].world();
        let biome_differs = |position: BlockPos| {
            let [a, b] = [chunks[0].biome_at(position)?, chunks[1].biome_at(position)?];
            let names = || [a, b].map(|id| world.biome(id).name().into());
            (a != b).then(|| self.mismatch(position, MismatchSubject::Biome, names()))
        };
        if chunks[0].packed().0 != chunks[1].packed().0 || chunks[0].cave_spans != chunks[1].cave_spans {
            let heights = || [world.sea_level()].into_iter().chain(world.heights());
            return chunks[0].columns().find_map(|column| heights().find_map(|y| biome_differs(column.at(y))));
        }
        let Some(column) = chunks[0].columns().find(|&at| chunks[0].runs(at).ne(chunks[1].runs(at))) else {
            let (position, _) = chunks[0].entity_changes_since(chunks[1]).next()?;
            let entities = chunks.map(|chunk| format!("{:?}", chunk.entity(position)));
            return Some(self.mismatch(position, MismatchSubject::Entity, entities));
        };
        world.heights().map(|y| column.at(y)).find_map(|position| {
            let [a, b] = [chunks[0].block(position)?, chunks[1].block(position)?];
            (a != b).then(|| {
                self.mismatch(position, MismatchSubject::Block, [a, b].map(|id| world.block(id).name().into()))
            })
        })
    }
}

impl fmt::Display for MismatchSubject {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Field(name) => write!(f, "field `{name}`"),
            Self::Biome => f.write_str("the biome"),
            Self::Block => f.write_str("the block"),
            Self::Entity => f.write_str("the block's entity"),
        }
    }
}

impl fmt::Display for Mismatch {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { position, subject, devices: [first, second], values: [a, b] } = self;
        write!(f, "at {position}, {subject} is {a} on {first} but {b} on {second}")
    }
}
