//! Carves a column's caves, fills their lakes, and leaves rock wherever a liquid would otherwise run.
//!
//! Sealing only ever keeps rock, and asks only what its neighbours would hold unsealed. So each column decides alone,
//! and no decision can spoil another.

use super::column::Stack;
use super::surveyed::{Record, Sheet, each_stretch};
use crate::chunk::{BlockId, ColumnPos};
use crate::world::{MOST_LAKES, WorldFile};

/// What 32 blocks of a column hold, as a bit for each. All the rest is rock.
#[derive(Clone, Copy, Default)]
struct Contents {
    sky: u32,
    sea: u32,
    cave_air: u32,
    lakes: [u32; MOST_LAKES],
}

impl Contents {
    fn zip(self, other: Self, merge: impl Fn(u32, u32) -> u32) -> Self {
        Self {
            sky: merge(self.sky, other.sky),
            sea: merge(self.sea, other.sea),
            cave_air: merge(self.cave_air, other.cave_air),
            lakes: std::array::from_fn(|lake| merge(self.lakes[lake], other.lakes[lake])),
        }
    }

    fn liquid(self) -> u32 {
        self.lakes.iter().fold(self.sea, |all, lake| all | lake)
    }
}

/// A column with the number of blocks from the floor up that each liquid reaches.
#[derive(Clone, Copy)]
struct Shaft<'a> {
    solid: &'a [u32],
    carved: &'a [u32],
    sea: i32,
    lakes: [i32; MOST_LAKES],
}

impl<'a> Shaft<'a> {
    #[inline]
    fn new(world: &WorldFile, record: &Record<'a>) -> Self {
        let mut lakes = [0; MOST_LAKES];
        for (reach, lake) in lakes.iter_mut().zip(&world.lakes) {
            *reach = record.blocks(lake.level) + 1 - world.min_y;
        }
        Self { solid: record.solid, carved: record.carved, sea: world.sea_level + 1 - world.min_y, lakes }
    }

    /// Nothing is beyond the floor and the ceiling.
    #[inline]
    fn contents(&self, word: usize) -> Contents {
        let (Some(&solid), Some(&carved)) = (self.solid.get(word), self.carved.get(word)) else {
            return Contents::default();
        };
        let below = |reach: i32| ((1u64 << (reach - 32 * word as i32).clamp(0, 32)) - 1) as u32;
        let mut contents = Contents {
            sky: !solid & !below(self.sea),
            sea: !solid & below(self.sea),
            cave_air: carved,
            ..Default::default()
        };
        for (lake, &reach) in contents.lakes.iter_mut().zip(&self.lakes) {
            *lake = contents.cave_air & below(reach);
            contents.cave_air &= !*lake;
        }
        contents
    }
}

pub fn carve(world: &WorldFile, sheet: Sheet<'_>, record: &Record<'_>, stack: &mut Stack) {
    if record.carved.iter().all(|&word| word == 0) {
        return;
    }
    let (shaft, ColumnPos { x, z }) = (Shaft::new(world, record), record.position);
    let beside = |x, z| Shaft::new(world, &sheet.record(ColumnPos::new(x, z)));
    let neighbours = world.seal_caves.then(|| [beside(x - 1, z), beside(x + 1, z), beside(x, z - 1), beside(x, z + 1)]);
    for word in (0..record.carved.len()).filter(|&word| record.carved[word] != 0) {
        let contents =
            neighbours.as_ref().map_or_else(|| shaft.contents(word), |others| sealed(world, &shaft, others, word));
        let base = world.min_y + 32 * word as i32;
        let mut fill =
            |bits: u32, block| each_stretch(&[bits], |y| stack.paint(base + y.start..base + y.end, block, |_| true));
        fill(contents.cave_air, BlockId::AIR);
        contents.lakes.iter().zip(&world.lakes).for_each(|(&bits, lake)| fill(bits, lake.block));
    }
}

/// The contents without cave air that has liquid beside or above it, and without lake that has open air beside or
/// below it or touches an earlier liquid of another kind.
fn sealed(world: &WorldFile, shaft: &Shaft<'_>, neighbours: &[Shaft<'_>; 4], word: usize) -> Contents {
    // Most caves are deep in dry rock, with nothing to seal against.
    let is_dry_rock =
        |shaft: &Shaft<'_>| shaft.solid[word] == u32::MAX && shaft.lakes.iter().all(|&reach| reach <= 32 * word as i32);
    if is_dry_rock(shaft)
        && neighbours.iter().all(is_dry_rock)
        && shaft.solid.get(word + 1).is_none_or(|above| above & 1 == 1)
    {
        return Contents { cave_air: shaft.carved[word], ..Contents::default() };
    }
    let mut own = shaft.contents(word);
    let either = |a: Contents, b| a.zip(b, |a, b| a | b);
    let beside = neighbours.iter().map(|other| other.contents(word)).fold(Contents::default(), either);
    let above = own.zip(shaft.contents(word + 1), |own, next| own >> 1 | next << 31);
    let below = own.zip(shaft.contents(word.wrapping_sub(1)), |own, last| own << 1 | last >> 31);
    let around = either(beside, either(above, below));
    own.cave_air &= !(beside.liquid() | above.liquid());
    for (index, lake) in world.lakes.iter().enumerate() {
        let earlier =
            world.lakes[..index].iter().map(|lake| lake.block).zip(around.lakes).chain([(BlockId::WATER, around.sea)]);
        let foreign = earlier.filter(|&(block, _)| block != lake.block).fold(0, |all, (_, bits)| all | bits);
        own.lakes[index] &= !(beside.sky | below.sky | foreign);
    }
    own
}
