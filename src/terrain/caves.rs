//! Carves a column's caves, fills their lakes, and leaves rock wherever a liquid would otherwise run.
//!
//! Sealing only ever keeps rock, and asks only what its neighbours would hold unsealed. So each column decides alone,
//! and no decision can spoil another.

use super::bits::{Bits, WORD, below, stretches};
use super::stack::Stack;
use super::surveyed::{Record, Sheet};
use crate::chunk::BlockId;
use crate::world::{MOST_LAKES, WorldFile};

/// What a word's blocks of a column hold, as a bit for each. All the rest is rock.
#[derive(Clone, Copy, Default)]
struct Contents {
    sky: u64,
    sea: u64,
    cave_air: u64,
    lakes: [u64; MOST_LAKES],
}

impl Contents {
    /// Before sealing. Nothing is beyond the floor and the ceiling.
    #[inline(always)]
    fn of(world: &WorldFile, record: &Record<'_>, word: usize) -> Self {
        if word >= record.solid().0.len() {
            return Self::default();
        }
        let open = !record.solid().word(word) & below(world.height() as i32, word);
        let sea = below(world.reach(world.sea_level), word);
        let mut contents =
            Self { sky: open & !sea, sea: open & sea, cave_air: record.carved().word(word), ..Self::default() };
        for (bits, lake) in contents.lakes.iter_mut().zip(&world.lakes) {
            *bits = contents.cave_air & below(world.reach(record.blocks(lake.level)), word);
            contents.cave_air &= !*bits;
        }
        contents
    }

    #[inline(always)]
    fn zip(self, other: Self, merge: impl Fn(u64, u64) -> u64) -> Self {
        Self {
            sky: merge(self.sky, other.sky),
            sea: merge(self.sea, other.sea),
            cave_air: merge(self.cave_air, other.cave_air),
            lakes: std::array::from_fn(|lake| merge(self.lakes[lake], other.lakes[lake])),
        }
    }

    fn air(self) -> u64 {
        self.sky | self.cave_air
    }

    fn liquid(self) -> u64 {
        self.lakes.iter().fold(self.sea, |all, lake| all | lake)
    }
}

#[inline(always)]
pub fn carve(world: &WorldFile, sheet: &Sheet<'_>, record: &Record<'_>, stack: &mut Stack) {
    if record.carved().words().fold(0, |any, word| any | word) != 0 {
        carve_some(world, sheet, record, stack);
    }
}

#[inline(never)]
fn carve_some(world: &WorldFile, sheet: &Sheet<'_>, record: &Record<'_>, stack: &mut Stack) {
    let neighbours = if world.seal_caves { sheet.neighbours(record) } else { [*record; 4] };
    // How far the lakes reach, and whether each reaches equally far in all five columns.
    let (mut reach, mut are_level) = (0, true);
    for lake in &world.lakes {
        let level = record.blocks(lake.level);
        reach = reach.max(world.reach(level));
        if !lake.level.is_constant() {
            are_level &= neighbours.iter().fold(0, |differ, other| differ | (other.blocks(lake.level) ^ level)) == 0;
        }
    }
    let (mut cursor, solid) = (stack.cursor(), record.solid());
    for (word, carved) in record.carved().words().enumerate().filter(|&(_, carved)| carved != 0) {
        // Most caves have level lakes or none, and have rock all round wherever there could be liquid.
        let wet = carved & below(reach.max(world.reach(world.sea_level)), word);
        let enclosed = || {
            let roofed = solid.word(word) >> 1 | solid.word(word + 1) << (WORD - 1);
            let floored = solid.word(word) << 1 | solid.word(word.wrapping_sub(1)) >> (WORD - 1);
            neighbours.iter().fold(roofed & floored, |all, other| all & other.solid().word(word))
        };
        let is_plain = are_level && (wet == 0 || wet & !enclosed() == 0);
        let contents = if is_plain && carved & below(reach, word) == 0 {
            Contents { cave_air: carved, ..Contents::default() }
        } else if !world.seal_caves || (is_plain && !lakes_meet(world, record, word)) {
            Contents::of(world, record, word)
        } else {
            sealed(world, record, &neighbours, word)
        };
        for levels in stretches(carved, word).filter(|_| contents.cave_air == carved) {
            cursor.paint(levels, BlockId::AIR, |_| true);
        }
        if contents.cave_air != carved {
            let lakes = contents.lakes.into_iter().zip(world.lakes.iter().map(|lake| lake.block));
            for (bits, block) in lakes.chain([(contents.cave_air, BlockId::AIR)]).filter(|&(bits, _)| bits != 0) {
                cursor.rewind();
                stretches(bits, word).for_each(|levels| cursor.paint(levels, block, |_| true));
            }
        }
    }
}

/// Whether a cave within this word lies just above the top of one lake, and within the reach of another.
fn lakes_meet(world: &WorldFile, record: &Record<'_>, word: usize) -> bool {
    let reaches = || world.lakes.iter().map(|lake| world.reach(record.blocks(lake.level)));
    let highest = reaches().max().unwrap_or(0);
    reaches()
        .any(|reach| (0..highest).contains(&reach) && (reach / WORD) as usize == word && record.carved().is_set(reach))
}

/// The contents without cave air that has liquid beside or above it, and without lake that has open air beside or
/// below it, lies on the world's floor, or touches an earlier liquid of another kind.
#[inline(never)]
fn sealed(world: &WorldFile, record: &Record<'_>, neighbours: &[Record<'_>; 4], word: usize) -> Contents {
    let mut own = Contents::of(world, record, word);
    let either = |a: Contents, b| a.zip(b, |a, b| a | b);
    let beside = neighbours.iter().map(|other| Contents::of(world, other, word)).fold(Contents::default(), either);
    let above = own.zip(Contents::of(world, record, word + 1), |own, next| own >> 1 | next << (WORD - 1));
    let below = own.zip(Contents::of(world, record, word.wrapping_sub(1)), |own, last| own << 1 | last >> (WORD - 1));
    let around = either(beside, either(above, below));
    let floor = u64::from(word == 0);
    own.cave_air &= !(beside.liquid() | above.liquid());
    for (index, lake) in world.lakes.iter().enumerate() {
        let earlier =
            world.lakes[..index].iter().map(|lake| lake.block).zip(around.lakes).chain([(BlockId::WATER, around.sea)]);
        let foreign = earlier.filter(|&(block, _)| block != lake.block).fold(0, |all, (_, bits)| all | bits);
        own.lakes[index] &= !(beside.sky | below.sky | floor | foreign);
    }
    own
}

/// Turns rock that has air on all six sides into air. Like sealing, it asks only what they would hold unsealed.
#[inline(always)]
pub fn drop_lone_blocks(world: &WorldFile, sheet: &Sheet<'_>, record: &Record<'_>, stack: &mut Stack) {
    // Few columns have rock that is one block thick, or seems so within its word.
    let thin = |rock: u64| rock & !(rock >> 1) & !(rock << 1);
    let any_thin = match record.carved() {
        Bits([]) => record.solid().words().fold(0, |any, solid| any | thin(solid)),
        carved => record.solid().words().zip(carved.words()).fold(0, |any, (solid, cave)| any | thin(solid & !cave)),
    };
    if any_thin != 0 {
        drop_some(world, sheet, record, stack);
    }
}

#[inline(never)]
fn drop_some(world: &WorldFile, sheet: &Sheet<'_>, record: &Record<'_>, stack: &mut Stack) {
    let rock = |word: usize| record.solid().word(word) & !record.carved().word(word);
    let (mut below, mut own) = (0, rock(0));
    for word in 0..record.solid().0.len() {
        let above = rock(word + 1);
        let thin = own & !(own >> 1 | above << (WORD - 1)) & !(own << 1 | below >> (WORD - 1));
        if thin != 0 {
            let lone = thin & amid_air(world, sheet, record, word);
            stretches(lone, word).for_each(|levels| stack.cursor().paint(levels, BlockId::AIR, |_| true));
        }
        (below, own) = (own, above);
    }
}

/// The blocks of a word that have air on all six sides.
#[inline(never)]
fn amid_air(world: &WorldFile, sheet: &Sheet<'_>, record: &Record<'_>, word: usize) -> u64 {
    let air = |record: &Record<'_>, word| Contents::of(world, record, word).air();
    let above = air(record, word) >> 1 | air(record, word + 1) << (WORD - 1);
    let below = air(record, word) << 1 | air(record, word.wrapping_sub(1)) >> (WORD - 1);
    sheet.neighbours(record).iter().fold(above & below, |all, other| all & air(other, word))
}
