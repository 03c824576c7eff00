//! A number for each pixel.

use super::gaps::Gaps;
use super::picture::{Elevation, Numbers, as_float, typed};

/// No height is so great. Files mark their gaps with the least float, rounded in all sorts of ways.
const TOO_GREAT: f32 = 1e30;

pub struct Raster {
    pub size: [usize; 2],
    /// Row by row from the north.
    numbers: Numbers,
    meaning: Meaning,
    /// They have been filled in.
    pub gaps: Gaps,
    /// The least and the greatest value.
    pub range: [f64; 2],
    /// A short text that differs for different values. Saved worlds are told apart by it, so it never changes.
    pub summary: String,
}

enum Meaning {
    /// A value is its number over `divisor`, plus `offset`.
    Scaled { divisor: f64, offset: f64 },
    /// A number is a place in this list, and beyond it stands for 0. Values must not be blended.
    Listed(Vec<f64>),
}

impl Raster {
    pub(super) fn brightness(size: [usize; 2], numbers: Vec<u16>) -> Self {
        let meaning = Meaning::Scaled { divisor: u16::MAX.into(), offset: 0.0 };
        Self::new(size, Numbers::U16(numbers), meaning, Gaps::default(), "")
    }

    pub(super) fn mask(size: [usize; 2], places: Vec<u8>, values: Vec<f64>) -> Self {
        let detail = format!(" of {values:?}");
        Self::new(size, Numbers::U8(places), Meaning::Listed(values), Gaps::default(), &detail)
    }

    pub(super) fn heights(size: [usize; 2], mut numbers: Numbers, elevation: Elevation) -> Result<Self, String> {
        let Elevation { scale, offset, no_data } = elevation;
        let no_data = no_data.or(matches!(numbers, Numbers::I16(_)).then_some(i16::MIN.into())).unwrap_or(f32::NAN);
        let is_gap = |number: f32| (number == no_data) | number.is_nan() | (number.abs() > TOO_GREAT);
        let gaps = typed!(&numbers, all => Gaps::find(all, |number| is_gap(as_float(number))));
        if gaps.count() == (size[0] * size[1]) as u64 {
            return Err("none of its pixels has a height".into());
        } else if gaps.count() > 0 {
            let ends =
                typed!(&numbers, all => extremes(all, |it| if is_gap(as_float(it)) { f32::NAN } else { as_float(it) }));
            let lowest = ends[usize::from(scale < 0.0)];
            match &mut numbers {
                Numbers::U8(all) => gaps.fill(all, size[0], lowest, |height| height.round() as u8),
                Numbers::U16(all) => gaps.fill(all, size[0], lowest, |height| height.round() as u16),
                Numbers::I16(all) => gaps.fill(all, size[0], lowest, |height| height.round() as i16),
                Numbers::F32(all) => gaps.fill(all, size[0], lowest, |height| height),
            }
        }
        let detail = format!(" up to {}, times {scale} plus {offset}", numbers.white());
        Ok(Self::new(size, numbers, Meaning::Scaled { divisor: scale.recip(), offset }, gaps, &detail))
    }

    fn new(size: [usize; 2], numbers: Numbers, meaning: Meaning, gaps: Gaps, detail: &str) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(typed!(&numbers, all => bytemuck::cast_slice(all))).update(bytemuck::cast_slice(&gaps.0));
        let summary = format!("{}x{} pixels {:.32}{detail}", size[0], size[1], hasher.finalize().to_hex());
        let mut raster = Self { size, numbers, meaning, gaps, range: [0.0; 2], summary };
        let numbers = match &raster.numbers {
            Numbers::U8(places) if raster.is_mask() => {
                let mut is_used = [false; 256];
                places.iter().for_each(|&place| is_used[usize::from(place)] = true);
                (0..=u8::MAX).filter(|&place| is_used[usize::from(place)]).map(f32::from).collect()
            }
            numbers => Vec::from(typed!(numbers, all => extremes(all, as_float))),
        };
        raster.range = extremes(&numbers, |number: f32| raster.value(number.into()) as f32).map(f64::from);
        raster
    }

    pub fn is_mask(&self) -> bool {
        matches!(self.meaning, Meaning::Listed(_))
    }

    #[inline]
    pub fn number(&self, pixel: usize) -> f64 {
        self.numbers.get(pixel).into()
    }

    /// What a number stands for.
    #[inline]
    pub fn value(&self, number: f64) -> f64 {
        match &self.meaning {
            Meaning::Scaled { divisor, offset } => number / divisor + offset,
            Meaning::Listed(values) => values.get(number as usize).copied().unwrap_or(0.0),
        }
    }

    /// The number that would stand for a value. A mask has one only for 0.
    pub fn number_for(&self, value: f64) -> f64 {
        match &self.meaning {
            Meaning::Scaled { divisor, offset } => (value - offset) * divisor,
            Meaning::Listed(values) => values.len() as f64,
        }
    }
}

/// The least and greatest `value` of some `numbers`. NaN does not count.
fn extremes<T: Copy>(numbers: &[T], value: impl Fn(T) -> f32) -> [f32; 2] {
    // With one of each for every lane, the compiler uses SIMD.
    const LANES: usize = 16;
    let (mut least, mut greatest) = ([f32::INFINITY; LANES], [f32::NEG_INFINITY; LANES]);
    let mut take = |numbers: &[T]| {
        for ((least, greatest), &number) in least.iter_mut().zip(&mut greatest).zip(numbers) {
            let value = value(number);
            *least = if value < *least { value } else { *least };
            *greatest = if value > *greatest { value } else { *greatest };
        }
    };
    let (whole, rest) = numbers.as_chunks::<LANES>();
    whole.iter().for_each(|lanes| take(lanes));
    take(rest);
    [least.into_iter().fold(f32::INFINITY, f32::min), greatest.into_iter().fold(f32::NEG_INFINITY, f32::max)]
}
