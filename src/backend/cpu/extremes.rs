//! The least and greatest of many values.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};

use super::pack::{LANES, Pack};
use crate::field::Interval;

const PLACES: Pack = Pack([0., 1., 2., 3., 4., 5., 6., 7., 8., 9., 10., 11., 12., 13., 14., 15.]);

/// What each lane has seen.
pub struct Extremes<S: Simd> {
    low: f32x16<S>,
    high: f32x16<S>,
    nan: mask32x16<S>,
}

impl<S: Simd> Extremes<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        let endless = f32x16::splat(simd, f32::INFINITY);
        Self { low: endless, high: -endless, nan: endless.is_nan() }
    }

    #[inline(always)]
    pub fn add(&mut self, values: f32x16<S>) {
        *self = Self { low: self.low.min(values), high: self.high.max(values), nan: self.nan | values.is_nan() };
    }

    /// The tightest bounds on what the first `lanes` have seen.
    #[inline(always)]
    pub fn of_first(self, lanes: usize) -> Interval {
        let (counts, none) = (PLACES.load(self.low.simd).simd_lt(lanes as f32), Self::new(self.low.simd));
        if (self.nan & counts).any_true() {
            return Interval::ANY;
        }
        Interval::new(counts.select(self.low, none.low).reduce_min(), counts.select(self.high, none.high).reduce_max())
    }
}

/// The tightest bounds on `values`.
#[inline(never)]
pub fn bounds<S: Simd>(simd: S, values: &[f32]) -> Interval {
    let Some(tail) = values.last_chunk::<LANES>() else {
        return values.iter().map(|&value| Interval::point(value)).fold(Interval::point(values[0]), Interval::union);
    };
    simd.vectorize(
        #[inline(always)]
        || {
            let mut extremes = Extremes::new(simd);
            extremes.add(f32x16::load_array_ref(simd, tail));
            for pack in values.as_chunks::<LANES>().0 {
                extremes.add(f32x16::load_array_ref(simd, pack));
            }
            extremes.of_first(LANES)
        },
    )
}
