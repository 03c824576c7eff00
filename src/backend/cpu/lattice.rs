//! Fields sampled on a lattice, and interpolated from it.

use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::evaluator::{Evaluator, Target};
use super::pack::{LANES, Pack, Plane, Slab, grow};
use crate::field::{Interval, Lattice, Lookup, Program, Stencil, Tap};
use crate::noise::{Lanes, Scalar, Vector};

pub struct SampledLattice {
    evaluator: Evaluator,
    stencils: [Stencil; 3],
    /// The first of the reading tape's layers that the y stencil covers.
    first_layer: usize,
    /// In the order output, y, z, x.
    values: Vec<f32>,
    /// The lattice's rows, interpolated along x.
    rows: Vec<Pack>,
    /// For each offset, the latest even and odd lattice layers, interpolated along x and z. The blocks between them
    /// then cost one blend each.
    spread: Vec<[Spread; 2]>,
}

#[derive(Clone, Default)]
struct Spread {
    layer: Option<u32>,
    packs: Vec<Pack>,
}

impl SampledLattice {
    pub fn new(lattice: &Lattice) -> Self {
        Self {
            evaluator: Evaluator::new(&lattice.tape),
            stencils: Default::default(),
            first_layer: 0,
            values: Vec::new(),
            rows: Vec::new(),
            spread: vec![Default::default(); lattice.offsets[0].len() * lattice.offsets[1].len()],
        }
    }

    pub fn move_to(&mut self, lattice: &Lattice, plane: &Plane) {
        self.stencils[0].plan(&plane.xs, &lattice.offsets[0], lattice.cell.across);
        self.stencils[2].plan(&plane.zs, &lattice.offsets[1], lattice.cell.across);
    }

    /// Computes the lattice points around the heights `ys[layers]`.
    pub fn sample<S: Simd>(&mut self, simd: S, program: &Program, lattice: &Lattice, ys: &[i32], layers: Range<usize>) {
        self.first_layer = layers.start;
        self.stencils[1].plan(&ys[layers], &[0], lattice.cell.up);
        let axes @ [xs, ys, zs] = self.stencils.each_ref().map(|stencil| &stencil.points[..]);
        grow(&mut self.values, lattice.tape.outputs.len() * xs.len() * ys.len() * zs.len());
        let target = Target { values: &mut self.values, row: xs.len(), layer: xs.len() * zs.len() };
        self.evaluator.values(simd, program, &lattice.tape, axes, target);
        self.spread.iter_mut().flatten().for_each(|spread| spread.layer = None);
    }

    /// The lattice values that a solid lattice's `layers` are interpolated from.
    pub fn around(&self, layers: &Range<usize>) -> &[f32] {
        let [first, last] = [layers.start, layers.end - 1].map(|layer| self.stencils[1].taps[layer - self.first_layer]);
        let points = self.stencils[0].points.len() * self.stencils[2].points.len();
        &self.values[first.low as usize * points..(last.high as usize + 1) * points]
    }

    /// Interpolates along x, then z, then y, for the layers from `first_layer` up.
    #[inline(always)]
    pub fn look_up<S: Simd>(
        &mut self,
        simd: S,
        lattice: &Lattice,
        lookup: Lookup,
        plane: &Plane,
        first_layer: usize,
        mut out: Slab<'_>,
    ) {
        if !lattice.solid {
            return self.spread_layer(simd, lattice, lookup, plane, 0, out.packs);
        }
        let cache = lookup.offset[0] * lattice.offsets[1].len() + lookup.offset[1];
        for layer in 0..out.layers {
            let Tap { low, high, t } = self.stencils[1].taps[first_layer + layer - self.first_layer];
            for needed in [low, high] {
                let slot = needed as usize % 2;
                if self.spread[cache][slot].layer != Some(needed) {
                    let mut packs = std::mem::take(&mut self.spread[cache][slot].packs);
                    grow(&mut packs, out.per_layer + 1);
                    self.spread_layer(simd, lattice, lookup, plane, needed as usize, &mut packs);
                    self.spread[cache][slot] = Spread { layer: Some(needed), packs };
                }
            }
            let [below, above] = [low, high].map(|needed| &self.spread[cache][needed as usize % 2].packs);
            for ((pack, below), above) in out.layer(layer).iter_mut().zip(below).zip(above) {
                pack.store(blend(Vector(simd), lattice.cell.up, below.load(simd), above.load(simd), t));
            }
        }
    }

    /// Interpolates one layer of the lattice to every column of `plane`.
    #[inline(never)]
    fn spread_layer<S: Simd>(
        &mut self,
        simd: S,
        lattice: &Lattice,
        lookup: Lookup,
        plane: &Plane,
        layer: usize,
        out: &mut [Pack],
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let [width, height, depth] = self.stencils.each_ref().map(|stencil| stencil.points.len());
                let values = &self.values[(lookup.output * height + layer) * width * depth..][..width * depth];
                let x_taps = &self.stencils[0].taps[lookup.offset[0] * plane.xs.len()..][..plane.xs.len()];
                let z_taps = &self.stencils[2].taps[lookup.offset[1] * plane.zs.len()..][..plane.zs.len()];
                let (spacing, row_packs) = (lattice.cell.across, plane.xs.len().div_ceil(LANES));
                grow(&mut self.rows, depth * row_packs);
                for (row, points) in self.rows.chunks_exact_mut(row_packs).zip(values.chunks_exact(width)) {
                    for (value, tap) in bytemuck::cast_slice_mut::<_, f32>(row).iter_mut().zip(x_taps) {
                        *value = blend(Scalar, spacing, points[tap.low as usize], points[tap.high as usize], tap.t);
                    }
                }
                let rows = &self.rows[..];
                plane.fill(
                    out,
                    #[inline(always)]
                    |z, n| {
                        let Tap { low, high, t } = z_taps[z];
                        let (north, south) =
                            (&rows[low as usize * row_packs + n], &rows[high as usize * row_packs + n]);
                        blend(Vector(simd), spacing, north.load(simd), south.load(simd), t)
                    },
                );
            },
        );
    }
}

#[inline(always)]
fn blend<L: Lanes>(lanes: L, spacing: i32, low: L::Float, high: L::Float, t: f32) -> L::Float {
    if spacing == 1 { low } else { lanes.lerp(low, high, lanes.float(t)) }
}

/// The tightest bounds on `values`.
#[inline(never)]
pub fn bounds<S: Simd>(simd: S, values: &[f32]) -> Interval {
    simd.vectorize(
        #[inline(always)]
        || {
            let Some(tail) = values.last_chunk::<LANES>() else {
                return values
                    .iter()
                    .map(|&value| Interval::point(value))
                    .fold(Interval::point(values[0]), Interval::union);
            };
            let tail = f32x16::load_array_ref(simd, tail);
            let (mut low, mut high, mut nan) = (tail, tail, tail.is_nan());
            for pack in values.as_chunks::<LANES>().0 {
                let pack = f32x16::load_array_ref(simd, pack);
                (low, high, nan) = (low.min(pack), high.max(pack), nan | pack.is_nan());
            }
            if nan.any_true() { Interval::ANY } else { Interval::new(low.reduce_min(), high.reduce_max()) }
        },
    )
}
