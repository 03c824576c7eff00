//! Interpolates a row of a lattice to sixteen columns.
//!
//! Four neighbouring columns nearly always need only four neighbouring points, and then one load and one shuffle
//! fetch them, on every instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u8x64};

use super::pack::{LANES, Pack, QUAD, load_quads};
use crate::field::Tap;
use crate::noise::{Lanes, Vector};

pub struct Picker {
    /// The points to the west and to the east of each column.
    points: [[u32; LANES]; 2],
    t: Pack,
    /// The same as shuffles of the bytes from each quad's first point on, if they all reach.
    shuffles: Option<[[u32; LANES]; 2]>,
    /// Whether each column's western point is the one after the last column's.
    is_run: bool,
}

impl Picker {
    pub fn new(taps: &[Tap<u32>]) -> Self {
        let padded: [_; LANES] = std::array::from_fn(|lane| taps[lane.min(taps.len() - 1)]);
        let points = [padded.map(|tap| tap.low), padded.map(|tap| tap.high)];
        let places = points.map(|side| std::array::from_fn(|lane| side[lane] - points[0][lane / QUAD * QUAD]));
        let shuffle = |places: [u32; LANES]| places.map(|place| (place * 0x0404_0404 + 0x0302_0100).to_le());
        Self {
            points,
            t: Pack(padded.map(|tap| tap.t)),
            shuffles: places[1].iter().all(|&place| place < QUAD as u32).then(|| places.map(shuffle)),
            is_run: taps.iter().zip(taps[0].low..).all(|(tap, next)| tap.low == next),
        }
    }

    /// For a lattice with a point in every column. `row` must have a pack to spare.
    #[inline(always)]
    pub fn copy<S: Simd>(&self, simd: S, row: &[f32]) -> f32x16<S> {
        if self.is_run {
            f32x16::from_slice(simd, &row[self.points[0][0] as usize..][..LANES])
        } else {
            self.gather(row, 0).load(simd)
        }
    }

    /// For any other lattice. `row` must have a pack to spare.
    #[inline(always)]
    pub fn blend<S: Simd>(&self, simd: S, row: &[f32]) -> f32x16<S> {
        let [west, east] = match &self.shuffles {
            Some([west, east]) => {
                let first = |quad: usize| self.points[0][quad * QUAD] as usize;
                let near = load_quads(simd, row, [first(0), first(1), first(2), first(3)]);
                [
                    near.swizzle_dyn_within_blocks(u8x64::load_array(simd, bytemuck::cast(*west))),
                    near.swizzle_dyn_within_blocks(u8x64::load_array(simd, bytemuck::cast(*east))),
                ]
            }
            None => [self.gather(row, 0).load(simd), self.gather(row, 1).load(simd)],
        };
        Vector(simd).lerp(west, east, self.t.load(simd))
    }

    #[inline(never)]
    fn gather(&self, row: &[f32], side: usize) -> Pack {
        Pack(self.points[side].map(|point| row[point as usize]))
    }
}
