//! Carves a column's caves, fills their lakes, and leaves rock wherever a liquid would otherwise run.
//!
//! Sealing only ever keeps rock, and asks only what its neighbours would hold unsealed. So each column decides alone,
//! and no decision can spoil another.

use super::stack::Stack;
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
        Self { solid: record.solid(), carved: record.carved(), sea: world.sea_level + 1 - world.min_y, lakes }
    }

    /// Nothing is beyond the floor and the ceiling.
    #[inline]
    fn contents(&self, word: usize) -> Contents {
        let (Some(&solid), Some(&carved)) = (self.solid.get(word), self.carved.get(word)) else {
            return Contents::default();
        };
        let below = |reach| below(reach, word);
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

/// The bits of a mask's `word` that lie within `reach` blocks of the floor.
#[inline]
fn below(reach: i32, word: usize) -> u32 {
    ((1u64 << (reach - 32 * word as i32).clamp(0, 32)) - 1) as u32
}

#[inline]
pub fn carve(world: &WorldFile, sheet: &Sheet<'_>, record: &Record<'_>, stack: &mut Stack) {
    if record.carved().iter().fold(0, |any, word| any | word) != 0 {
        carve_some(world, sheet, record, stack);
    }
}

fn carve_some(world: &WorldFile, sheet: &Sheet<'_>, record: &Record<'_>, stack: &mut Stack) {
    let ColumnPos { x, z } = record.position;
    let beside = |dx, dz| if world.seal_caves { sheet.record(ColumnPos::new(x + dx, z + dz)) } else { *record };
    let five = [*record, beside(-1, 0), beside(1, 0), beside(0, -1), beside(0, 1)];
    let levels = world.lakes.iter().map(|lake| five.iter().fold(i32::MIN, |top, at| top.max(at.blocks(lake.level))));
    let [lakes, sea] = [levels.max().unwrap_or(world.min_y - 1), world.sea_level].map(|top| top + 1 - world.min_y);
    for (word, &carved) in record.carved().iter().enumerate().filter(|(_, carved)| **carved != 0) {
        let base = world.min_y + 32 * word as i32;
        let mut fill =
            |bits: u32, block| each_stretch(&[bits], |y| stack.paint(base + y.start..base + y.end, block, |_| true));
        // Most caves are above every lake, and walled and roofed by rock or else above the sea.
        let roofed = record.solid()[word] >> 1 | record.solid().get(word + 1).map_or(0, |above| above << 31);
        let enclosed = five[1..].iter().fold(roofed, |all, other| all & other.solid()[word]);
        if carved & (below(lakes, word) | below(sea, word) & !enclosed) == 0 {
            fill(carved, BlockId::AIR);
            continue;
        }
        let [shaft, neighbours @ ..] = &five.each_ref().map(|record| Shaft::new(world, record));
        let contents = if world.seal_caves { sealed(world, shaft, neighbours, word) } else { shaft.contents(word) };
        fill(contents.cave_air, BlockId::AIR);
        contents.lakes.iter().zip(&world.lakes).for_each(|(&bits, lake)| fill(bits, lake.block));
    }
}

/// The contents without cave air that has liquid beside or above it, and without lake that has open air beside or
/// below it or touches an earlier liquid of another kind.
fn sealed(world: &WorldFile, shaft: &Shaft<'_>, neighbours: &[Shaft<'_>; 4], word: usize) -> Contents {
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
