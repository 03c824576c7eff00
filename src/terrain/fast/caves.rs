//! Carves a column's caves, fills their lakes, and leaves rock wherever a liquid would otherwise run.
//!
//! Sealing only ever keeps rock, and asks only what its neighbours would hold unsealed. So each column decides alone,
//! and no decision can spoil another. All of it goes by words of 64 blocks.

use super::bits::{Bits, WORD, below, stretches};
use super::recipe::Layer;
use super::record::{Record, RecordGrid};
use super::runs::{Cursor, RunList};
use super::settings::Whole;
use crate::chunk::BlockId;
use crate::rules::{MOST_LAKES, Rules};

/// What a word's blocks of a column hold, as a bit for each. All the rest is rock.
#[derive(Clone, Copy, Default)]
struct Contents {
    sky: u64,
    sea: u64,
    cave_air: u64,
    lakes: [u64; MOST_LAKES],
}

impl Contents {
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

/// What the caves within one word of a column need. Nearly all are of the first two kinds, which are far less work.
enum Cave {
    /// They hold only air, and no liquid is near.
    Dry,
    /// They have lakes, but nothing could run anywhere.
    Still,
    /// Only sealing them can tell.
    MayLeak,
}

/// The lakes of one column.
struct Lakes {
    /// The level above the highest.
    top: i32,
    /// Whether each has the same top in the four neighbours.
    are_level: bool,
    /// The level above the highest open water in it or in a neighbour.
    sea: i32,
}

pub struct Caves<'a> {
    pub rules: &'a Rules,
    pub lakes: &'a [Layer],
    pub water_level: Whole,
    pub records: &'a RecordGrid<'a>,
}

impl Caves<'_> {
    #[inline(always)]
    pub fn carve(&self, record: &Record<'_>, runs: &mut RunList) {
        if record.carved().words().fold(0, |any, word| any | word) != 0 {
            self.carve_some(record, runs);
        }
    }

    #[inline(never)]
    fn carve_some(&self, record: &Record<'_>, runs: &mut RunList) {
        let neighbours = if self.rules.seal_caves { self.records.neighbours(record) } else { [*record; 4] };
        let (lakes, mut cursor) = (self.lakes_of(record, &neighbours), runs.cursor());
        for (word, carved) in record.carved().words().enumerate().filter(|&(_, carved)| carved != 0) {
            match self.classify(record, &neighbours, &lakes, word) {
                Cave::Dry => stretches(carved, word).for_each(|levels| cursor.paint(levels, BlockId::AIR, |_| true)),
                Cave::Still => self.paint(self.contents(record, word), word, &mut cursor),
                Cave::MayLeak => self.paint(self.sealed(record, &neighbours, word), word, &mut cursor),
            }
        }
    }

    /// The level above open water.
    #[inline(always)]
    fn sea(&self, record: &Record<'_>) -> i32 {
        self.rules.level_above(record.whole(self.water_level))
    }

    /// The level above a lake.
    #[inline(always)]
    fn top(&self, record: &Record<'_>, lake: &Layer) -> i32 {
        self.rules.level_above(record.whole(lake.depth))
    }

    #[inline(always)]
    fn lakes_of(&self, record: &Record<'_>, neighbours: &[Record<'_>; 4]) -> Lakes {
        let mut lakes = Lakes { top: 0, are_level: true, sea: self.sea(record) };
        if !self.water_level.is_constant() {
            lakes.sea = neighbours.iter().map(|other| self.sea(other)).fold(lakes.sea, i32::max);
        }
        for lake in self.lakes {
            let top = self.top(record, lake);
            lakes.top = lakes.top.max(top);
            lakes.are_level &= lake.depth.is_constant() || neighbours.iter().all(|other| self.top(other, lake) == top);
        }
        lakes
    }

    #[inline(always)]
    fn classify(&self, record: &Record<'_>, neighbours: &[Record<'_>; 4], lakes: &Lakes, word: usize) -> Cave {
        let (solid, carved) = (record.solid(), record.carved().word(word));
        // The blocks that have rock or cave on all six sides, and so touch neither sea nor sky.
        let buried = || {
            let roofed = solid.word(word) >> 1 | solid.word(word + 1) << (WORD - 1);
            let floored = solid.word(word) << 1 | solid.word(word.wrapping_sub(1)) >> (WORD - 1);
            neighbours.iter().fold(roofed & floored, |all, other| all & other.solid().word(word))
        };
        let below_any_liquid = carved & below(lakes.top.max(lakes.sea), word);
        let is_tight = lakes.are_level && (below_any_liquid == 0 || below_any_liquid & !buried() == 0);
        if is_tight && carved & below(lakes.top, word) == 0 {
            Cave::Dry
        } else if !self.rules.seal_caves || (is_tight && !self.lakes_meet(record, lakes, word)) {
            Cave::Still
        } else {
            Cave::MayLeak
        }
    }

    /// Whether a cave within this word lies just above one lake, and below the top of another.
    fn lakes_meet(&self, record: &Record<'_>, lakes: &Lakes, word: usize) -> bool {
        let mut tops = self.lakes.iter().map(|lake| self.top(record, lake));
        tops.any(|top| (0..lakes.top).contains(&top) && (top / WORD) as usize == word && record.carved().is_set(top))
    }

    #[inline(always)]
    fn paint(&self, contents: Contents, word: usize, cursor: &mut Cursor<'_>) {
        let lakes = contents.lakes.into_iter().zip(self.lakes.iter().map(Layer::block));
        for (bits, block) in lakes.chain([(contents.cave_air, BlockId::AIR)]).filter(|&(bits, _)| bits != 0) {
            cursor.rewind();
            stretches(bits, word).for_each(|levels| cursor.paint(levels, block, |_| true));
        }
    }

    /// Before sealing. Nothing is beyond the floor and the ceiling.
    #[inline(always)]
    fn contents(&self, record: &Record<'_>, word: usize) -> Contents {
        if word >= record.solid().0.len() {
            return Contents::default();
        }
        let open = !record.solid().word(word) & below(self.rules.height() as i32, word);
        let (sea, cave_air) = (below(self.sea(record), word), record.carved().word(word));
        let mut contents = Contents { sky: open & !sea, sea: open & sea, cave_air, ..Contents::default() };
        for (bits, lake) in contents.lakes.iter_mut().zip(self.lakes) {
            *bits = contents.cave_air & below(self.top(record, lake), word);
            contents.cave_air &= !*bits;
        }
        contents
    }

    /// The contents without cave air that has liquid beside or above it, and without lake that has open air beside or
    /// below it, lies on the world's floor, or touches an earlier liquid of another kind.
    #[inline(never)]
    fn sealed(&self, record: &Record<'_>, neighbours: &[Record<'_>; 4], word: usize) -> Contents {
        let mut own = self.contents(record, word);
        let either = |a: Contents, b| a.zip(b, |a, b| a | b);
        let beside = neighbours.iter().map(|other| self.contents(other, word)).fold(Contents::default(), either);
        let above = own.zip(self.contents(record, word + 1), |own, next| own >> 1 | next << (WORD - 1));
        let below = own.zip(self.contents(record, word.wrapping_sub(1)), |own, last| own << 1 | last >> (WORD - 1));
        let (around, floor) = (either(beside, either(above, below)), u64::from(word == 0));
        own.cave_air &= !(beside.liquid() | above.liquid());
        for (index, lake) in self.lakes.iter().enumerate() {
            let earlier =
                self.lakes[..index].iter().map(Layer::block).zip(around.lakes).chain([(BlockId::WATER, around.sea)]);
            let foreign = earlier.filter(|&(block, _)| block != lake.block()).fold(0, |all, (_, bits)| all | bits);
            own.lakes[index] &= !(beside.sky | below.sky | floor | foreign);
        }
        own
    }

    /// Turns rock that has air on all six sides into air. Like sealing, it asks only what they would hold unsealed.
    #[inline(always)]
    pub fn drop_lone_blocks(&self, record: &Record<'_>, runs: &mut RunList) {
        // Few columns have rock that is one block thick, or seems so within its word.
        let (thin, solid) = (|rock: u64| rock & !(rock >> 1) & !(rock << 1), record.solid().words());
        let any_thin = match record.carved() {
            Bits([]) => solid.fold(0, |any, solid| any | thin(solid)),
            carved => solid.zip(carved.words()).fold(0, |any, (solid, cave)| any | thin(solid & !cave)),
        };
        if any_thin != 0 {
            self.drop_some(record, runs);
        }
    }

    #[inline(never)]
    fn drop_some(&self, record: &Record<'_>, runs: &mut RunList) {
        let rock = |word: usize| record.solid().word(word) & !record.carved().word(word);
        let (mut below, mut own) = (0, rock(0));
        for word in 0..record.solid().0.len() {
            let above = rock(word + 1);
            let thin = own & !(own >> 1 | above << (WORD - 1)) & !(own << 1 | below >> (WORD - 1));
            if thin != 0 {
                let lone = thin & self.amid_air(record, word);
                stretches(lone, word).for_each(|levels| runs.cursor().paint(levels, BlockId::AIR, |_| true));
            }
            (below, own) = (own, above);
        }
    }

    /// The blocks of a word that have air on all six sides.
    #[inline(never)]
    fn amid_air(&self, record: &Record<'_>, word: usize) -> u64 {
        let air = |record: &Record<'_>, word| self.contents(record, word).air();
        let above = air(record, word) >> 1 | air(record, word + 1) << (WORD - 1);
        let below = air(record, word) << 1 | air(record, word.wrapping_sub(1)) >> (WORD - 1);
        self.records.neighbours(record).iter().fold(above & below, |all, other| all & air(other, word))
    }
}
