//! Reads what a backend found out about a rectangle of columns.

use std::ops::Range;

use crate::backend::{RecordLayout, Records};
use crate::chunk::{BiomeId, ColumnPos};
use crate::world::{Amount, CONDITIONS_PER_VALUE, Condition, PluginFields, WorldFile};

pub struct Surveyed {
    pub records: Records,
    pub layout: RecordLayout,
    /// How many of the values are amounts. The rest hold conditions.
    pub amounts: usize,
    pub corner: ColumnPos,
    pub width: usize,
}

/// A [`Surveyed`] that is ready to be read quickly.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    words: &'a [u32],
    of: &'a Surveyed,
}

/// One column's record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub position: ColumnPos,
    values: &'a [u32],
    amounts: usize,
    /// A bit for each height from the floor up: rock, before caves are carved.
    pub solid: &'a [u32],
    /// The same for caves. It is empty in a world without them.
    pub carved: &'a [u32],
}

impl Surveyed {
    pub fn sheet(&self) -> Sheet<'_> {
        Sheet { words: (*self.records).as_ref(), of: self }
    }
}

impl<'a> Sheet<'a> {
    #[inline]
    pub fn record(self, position: ColumnPos) -> Record<'a> {
        let Surveyed { corner, width, .. } = *self.of;
        let (x, z) = ((position.x - corner.x) as usize, (position.z - corner.z) as usize);
        debug_assert!(x < width, "{position} was not surveyed");
        self.nth(z * width + x, position)
    }

    /// A record by its place in the survey, for one whose columns are not side by side.
    #[inline]
    pub fn nth(self, index: usize, position: ColumnPos) -> Record<'a> {
        let Surveyed { layout, amounts, .. } = *self.of;
        let (values, masks) = self.words[index * layout.words()..][..layout.words()].split_at(layout.values);
        let (solid, carved) = masks.split_at(layout.mask_words);
        Record { position, values, amounts, solid, carved }
    }
}

impl Record<'_> {
    #[inline]
    pub fn amount(&self, amount: Amount) -> f32 {
        match amount {
            Amount::Constant(value) => value,
            Amount::Surveyed(index) => f32::from_bits(self.values[index]),
        }
    }

    /// An amount as the nearest whole number of blocks, halves upward. NaN is 0, and sums of these cannot overflow.
    #[inline]
    pub fn blocks(&self, amount: Amount) -> i32 {
        const LIMIT: f32 = (1 << 22) as f32;
        nearest_whole(self.amount(amount).clamp(-LIMIT, LIMIT))
    }

    #[inline]
    pub fn holds(&self, condition: Condition) -> bool {
        match condition {
            Condition::Always => true,
            Condition::Surveyed(index) => {
                let bits = f32::from_bits(self.values[self.amounts + index / CONDITIONS_PER_VALUE]) as i32;
                (bits >> (index % CONDITIONS_PER_VALUE)) & 1 == 1
            }
        }
    }

    pub fn biome(&self, world: &WorldFile) -> BiomeId {
        BiomeId(self.amount(world.biomes.surveyed) as u8)
    }

    pub fn field(&self, fields: &PluginFields, name: &str) -> Option<f32> {
        fields.iter().find(|field| field.0 == name).map(|field| self.amount(field.1))
    }
}

/// `floor(value + 0.5)`, without the library call that `floor` is on the oldest instruction sets.
#[inline]
pub fn nearest_whole(value: f32) -> i32 {
    let raised = value + 0.5;
    raised as i32 - i32::from((raised as i32 as f32) > raised)
}

/// Calls `visit` with each stretch of set bits in a mask, from the bottom up.
#[inline]
pub fn each_stretch(mask: &[u32], mut visit: impl FnMut(Range<i32>)) {
    let (mut start, mut carry) = (0, 0);
    for (&word, base) in mask.iter().zip((0..).step_by(32)) {
        let mut edges = word ^ (word << 1 | carry);
        while edges != 0 {
            let bit = edges.trailing_zeros();
            if word >> bit & 1 == 1 {
                start = base + bit as i32;
            } else {
                visit(start..base + bit as i32);
            }
            edges &= edges - 1;
        }
        carry = word >> 31;
    }
    if carry == 1 {
        visit(start..32 * mask.len() as i32);
    }
}
