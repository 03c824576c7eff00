//! Noise over slabs, octave by octave. The x and z parts of each octave's sites are found once for all layers.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::arithmetic;
use super::pack::{LANES, Pack, Plane, Slab, View, grow};
use crate::noise::lattice::Site;
use crate::noise::{Basis, Fractal, Lanes, Octave, Period, Vector};

/// What a noise operation reads.
#[derive(Clone, Copy)]
pub struct Operands<'a> {
    pub plane: &'a Plane,
    pub ys: &'a [i32],
    pub warp: [Option<View<'a>>; 3],
    pub slope: Option<[View<'a>; 2]>,
}

#[derive(Default)]
pub struct NoiseScratch {
    /// Along x: the bits of lattice points' numbers, and offsets.
    row: [Vec<Pack>; 2],
    /// Along z: the same.
    column: Vec<(u32, f32)>,
    /// For each column: the bits of its point's number, and its offsets along x and z. A plane whose rows are one
    /// pack each needs none of these, since `row` and `column` serve as they are.
    sites: [Vec<Pack>; 3],
    slope: [Vec<Pack>; 2],
}

impl NoiseScratch {
    #[inline(never)]
    pub fn sample<S: Simd>(&mut self, simd: S, fractal: &Fractal, operands: Operands<'_>, mut out: Slab<'_>) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (basis, periods) = (fractal.basis, fractal.basis.periods());
                if basis.tracks_slope() {
                    self.start_slope(simd, operands.slope, &out);
                }
                out.fill(0.0);
                for octave in &fractal.octaves {
                    self.place(simd, octave, periods, operands.plane);
                    match basis {
                        Basis::Simplex2d | Basis::Simplex3d if operands.warp.iter().all(Option::is_none) => {
                            // The commonest cases get loops with nothing else in them.
                            let (operands, solid) =
                                (Operands { warp: [None; 3], ..operands }, basis == Basis::Simplex3d);
                            if solid {
                                self.add_octave(simd, fractal, Basis::Simplex3d, octave, operands, &mut out);
                            } else {
                                self.add_octave(simd, fractal, Basis::Simplex2d, octave, operands, &mut out);
                            }
                        }
                        _ => self.add_octave(simd, fractal, basis, octave, operands, &mut out),
                    }
                }
                for pack in &mut out.packs[..out.layers * out.per_layer] {
                    pack.store(Fractal::finish(Vector(simd), pack.load(simd)));
                }
            },
        );
    }

    #[inline(always)]
    fn start_slope<S: Simd>(&mut self, simd: S, given: Option<[View<'_>; 2]>, like: &Slab<'_>) {
        for (axis, packs) in self.slope.iter_mut().enumerate() {
            grow(packs, like.layers * like.per_layer);
            let mut slope = Slab { packs, ..*like };
            match given {
                Some(given) => arithmetic::copy(simd, given[axis], slope),
                None => slope.fill(0.0),
            }
        }
    }

    /// Finds each column's site in `octave`.
    #[inline(always)]
    fn place<S: Simd>(&mut self, simd: S, octave: &Octave, periods: [Period; 3], plane: &Plane) {
        let ([numbers, offsets], [points, xs, zs]) = (&mut self.row, &mut self.sites);
        for packs in [&mut *numbers, offsets] {
            grow(packs, plane.xs.len().div_ceil(LANES));
        }
        for packs in [&mut *points, xs, zs] {
            grow(packs, plane.packs() + 1);
        }
        let places =
            bytemuck::cast_slice_mut::<_, u32>(numbers).iter_mut().zip(bytemuck::cast_slice_mut::<_, f32>(offsets));
        for ((number, offset), &x) in places.zip(&plane.xs) {
            (*number, *offset) = octave.place(0, periods[0], x);
        }
        grow(&mut self.column, plane.zs.len());
        for (place, &z) in self.column.iter_mut().zip(&plane.zs) {
            *place = octave.place(2, periods[2], z);
        }
        if plane.xs.len() == LANES {
            return;
        }
        let (numbers, offsets, column) = (&numbers[..], &offsets[..], &self.column[..]);
        plane.fill(
            points,
            #[inline(always)]
            |z, n| f32x16::from_bits(numbers[n].load(simd).to_bits() + column[z].0),
        );
        plane.fill(
            xs,
            #[inline(always)]
            |_, n| offsets[n].load(simd),
        );
        plane.fill(
            zs,
            #[inline(always)]
            |z, _| f32x16::splat(simd, column[z].1),
        );
    }

    #[inline(always)]
    fn add_octave<S: Simd>(
        &mut self,
        simd: S,
        fractal: &Fractal,
        basis: Basis,
        octave: &Octave,
        operands: Operands<'_>,
        out: &mut Slab<'_>,
    ) {
        let (lanes, packs, period) = (Vector(simd), out.per_layer, basis.periods()[1]);
        let [points, xs, zs] = [&self.sites[0][..packs], &self.sites[1][..packs], &self.sites[2][..packs]];
        let (rows_are_packs, [row_points, row_xs]) =
            (operands.plane.xs.len() == LANES, [&self.row[0][0], &self.row[1][0]]);
        for layer in 0..out.layers {
            let (point, y) = octave.place(1, period, operands.ys[layer]);
            for (n, sum) in out.layer(layer).iter_mut().enumerate() {
                let (point, x, z) = if rows_are_packs {
                    let (row_point, z) = self.column[n];
                    (row_points.load(simd).to_bits() + point.wrapping_add(row_point), row_xs.load(simd), lanes.float(z))
                } else {
                    (points[n].load(simd).to_bits() + point, xs[n].load(simd), zs[n].load(simd))
                };
                let mut offset = [x, lanes.float(y), z];
                for (axis, offset) in offset.iter_mut().enumerate() {
                    if let Some(warp) = operands.warp[axis] {
                        *offset += warp.layer(layer).load(simd, n) * octave.warp_scale[axis];
                    }
                }
                let site = Site { point, offset };
                let (mut slope, at) = ([lanes.float(0.0); 2], layer * packs + n);
                if basis.tracks_slope() {
                    slope = [self.slope[0][at].load(simd), self.slope[1][at].load(simd)];
                }
                let value = fractal.octave(lanes, basis, site, &mut slope);
                if basis.tracks_slope() {
                    self.slope[0][at].store(slope[0]);
                    self.slope[1][at].store(slope[1]);
                }
                sum.store(sum.load(simd) + value * octave.amplitude);
            }
        }
    }
}
