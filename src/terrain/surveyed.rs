//! Reads what a backend found out about a rectangle of columns.

use super::bits::Bits;
use crate::backend::{DeviceError, Headway, Pending, RecordLayout, Records};
use crate::chunk::{BiomeId, ColumnPos};
use crate::world::{Amount, Condition, PluginFields, Whole, WorldFile};

/// A survey that has been started.
pub struct PendingSurvey {
    pub pending: Box<dyn Pending>,
    pub layout: RecordLayout,
    /// The x and the z of its columns.
    pub places: [Vec<i32>; 2],
}

pub struct Surveyed {
    records: Records,
    layout: RecordLayout,
    pub places: [Vec<i32>; 2],
}

/// A [`Surveyed`] that is ready to be read quickly.
#[derive(Clone, Copy)]
pub struct Sheet<'a> {
    all: &'a [u32],
    /// The words in a record, and where its two masks and its runs start.
    record_words: usize,
    starts: [usize; 3],
    pub corner: ColumnPos,
    pub size: [usize; 2],
}

/// One column's record.
#[derive(Clone, Copy)]
pub struct Record<'a> {
    pub position: ColumnPos,
    words: &'a [u32],
    starts: [usize; 3],
}

impl PendingSurvey {
    pub fn advance(&mut self) -> Headway {
        self.pending.advance()
    }

    pub fn wait(self) -> Result<Surveyed, DeviceError> {
        let Self { pending, layout, places } = self;
        Ok(Surveyed { records: pending.wait()?, layout, places })
    }
}

impl Surveyed {
    pub fn sheet(&self) -> Sheet<'_> {
        let (layout, [xs, zs]) = (self.layout, &self.places);
        let (corner, size) = (ColumnPos::new(xs[0], zs[0]), [xs.len(), zs.len()]);
        let starts = [layout.values, layout.values + layout.mask_words, layout.words() - layout.run_words];
        Sheet { all: &self.records, record_words: layout.words(), starts, corner, size }
    }
}

impl<'a> Sheet<'a> {
    /// Whether it has every column within `distance` of `column`.
    pub fn covers(&self, column: ColumnPos, distance: i32) -> bool {
        let places = [column.x - self.corner.x, column.z - self.corner.z];
        places.into_iter().zip(self.size).all(|(place, size)| (distance..size as i32 - distance).contains(&place))
    }

    #[inline(always)]
    pub fn record(&self, position: ColumnPos) -> Record<'a> {
        let (x, z) = ((position.x - self.corner.x) as usize, (position.z - self.corner.z) as usize);
        debug_assert!(x < self.size[0], "{position} was not surveyed");
        self.nth(z * self.size[0] + x, position)
    }

    /// The records on the four sides of one.
    #[inline(always)]
    pub fn neighbours(&self, record: &Record<'_>) -> [Record<'a>; 4] {
        let ColumnPos { x, z } = record.position;
        let at = |x, z| self.record(ColumnPos::new(x, z));
        [at(x - 1, z), at(x + 1, z), at(x, z - 1), at(x, z + 1)]
    }

    /// A record by its place in the survey, for one whose columns are not side by side.
    #[inline(always)]
    pub fn nth(&self, index: usize, position: ColumnPos) -> Record<'a> {
        Record { position, words: self.words(index), starts: self.starts }
    }

    #[inline(always)]
    pub fn words(&self, index: usize) -> &'a [u32] {
        &self.all[index * self.record_words..][..self.record_words]
    }
}

impl<'a> Record<'a> {
    /// The bits of its values and masks.
    pub fn fields(&self) -> &'a [u32] {
        &self.words[..self.starts[2]]
    }

    /// Where there is rock, before caves are carved.
    #[inline(always)]
    pub fn solid(&self) -> Bits<'a> {
        Bits(self.words[self.starts[0]..self.starts[1]].as_chunks().0)
    }

    /// Where caves are carved. It is empty in a world without them.
    #[inline(always)]
    pub fn carved(&self) -> Bits<'a> {
        Bits(self.words[self.starts[1]..self.starts[2]].as_chunks().0)
    }

    /// The column as the device has built it, if it has: the number of its runs, and then those.
    #[inline(always)]
    pub fn built(&self) -> Option<&'a [u32; RecordLayout::RUN_WORDS]> {
        self.words[self.starts[2]..].first_chunk().filter(|runs| runs[0] != 0)
    }

    #[inline(always)]
    pub fn amount(&self, amount: Amount) -> f32 {
        amount.of(self.words)
    }

    #[inline(always)]
    pub fn blocks(&self, whole: Whole) -> i32 {
        whole.of(self.words)
    }

    #[inline(always)]
    pub fn holds(&self, condition: Condition) -> bool {
        condition.holds(self.words)
    }

    #[inline(always)]
    pub fn biome(&self, world: &WorldFile) -> BiomeId {
        BiomeId(world.biomes.surveyed.of(self.words) as u8)
    }

    pub fn field(&self, fields: &PluginFields, name: &str) -> Option<f32> {
        fields.iter().find(|field| field.0 == name).map(|field| self.amount(field.1))
    }
}
