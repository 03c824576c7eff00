//! Reads what a backend found out about a rectangle of columns.

use std::ops::Range;

use crate::backend::{RecordLayout, Records};
use crate::chunk::{BiomeId, ColumnPos};
use crate::world::{Amount, Condition, PluginFields, Whole, WorldFile};

pub struct Surveyed {
    pub records: Records,
    pub layout: RecordLayout,
    pub corner: ColumnPos,
    /// Columns along x and z.
    pub size: [usize; 2],
}

/// A [`Surveyed`] that is ready to be read quickly.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    all: &'a [u32],
    /// The words in a record, and where its two masks start.
    record_words: usize,
    mask_starts: [usize; 2],
    pub corner: ColumnPos,
    pub size: [usize; 2],
}

/// One column's record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub position: ColumnPos,
    words: &'a [u32],
    mask_starts: [usize; 2],
}

impl Surveyed {
    pub fn sheet(&self) -> Sheet<'_> {
        let Self { layout, corner, size, .. } = *self;
        let mask_starts = [layout.values, layout.values + layout.mask_words];
        Sheet { all: (*self.records).as_ref(), record_words: layout.words(), mask_starts, corner, size }
    }
}

impl<'a> Sheet<'a> {
    #[inline]
    pub fn record(&self, position: ColumnPos) -> Record<'a> {
        let (x, z) = ((position.x - self.corner.x) as usize, (position.z - self.corner.z) as usize);
        debug_assert!(x < self.size[0], "{position} was not surveyed");
        self.nth(z * self.size[0] + x, position)
    }

    /// A record by its place in the survey, for one whose columns are not side by side.
    #[inline]
    pub fn nth(&self, index: usize, position: ColumnPos) -> Record<'a> {
        Record { position, words: self.words(index), mask_starts: self.mask_starts }
    }

    #[inline]
    pub fn words(&self, index: usize) -> &'a [u32] {
        &self.all[index * self.record_words..][..self.record_words]
    }
}

impl<'a> Record<'a> {
    /// A bit for each height from the floor up: rock, before caves are carved.
    #[inline]
    pub fn solid(&self) -> &'a [u32] {
        &self.words[self.mask_starts[0]..self.mask_starts[1]]
    }

    /// The same for caves. It is empty in a world without them.
    #[inline]
    pub fn carved(&self) -> &'a [u32] {
        &self.words[self.mask_starts[1]..]
    }

    #[inline]
    pub fn amount(&self, amount: Amount) -> f32 {
        amount.of(self.words)
    }

    #[inline]
    pub fn blocks(&self, whole: Whole) -> i32 {
        whole.of(self.words)
    }

    #[inline]
    pub fn holds(&self, condition: Condition) -> bool {
        condition.holds(self.words)
    }

    #[inline]
    pub fn biome(&self, world: &WorldFile) -> BiomeId {
        BiomeId(world.biomes.surveyed.of(self.words) as u8)
    }

    pub fn field(&self, fields: &PluginFields, name: &str) -> Option<f32> {
        fields.iter().find(|field| field.0 == name).map(|field| self.amount(field.1))
    }
}

/// Calls `visit` with each stretch of set bits in a mask, from the bottom up.
#[inline]
pub fn each_stretch(mask: &[u32], mut visit: impl FnMut(Range<i32>)) {
    // `state` is all ones within a stretch, and most words leave it as it is.
    let (mut start, mut state) = (0, 0);
    for (index, &word) in mask.iter().enumerate() {
        let mut ahead = word ^ state;
        while ahead != 0 {
            let bit = ahead.trailing_zeros();
            let level = (32 * index as u32 + bit) as i32;
            if state != 0 {
                visit(start..level);
            }
            (start, state, ahead) = (level, !state, !ahead & (u32::MAX << bit));
        }
    }
    if state != 0 {
        visit(start..32 * mask.len() as i32);
    }
}
