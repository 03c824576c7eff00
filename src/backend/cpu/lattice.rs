//! Fields sampled on a lattice over an area, and interpolated from it to that area's tiles.

use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::extremes::Extremes;
use super::pack::{LANES, Pack, Plane, Slab, Target, Tile, grow};
use super::picker::Picker;
use crate::field::{Axes, Interval, Lattice, Lookup, Stencil, Tap};
use crate::noise::{Lanes, Vector};

pub struct SampledLattice {
    stencils: [Stencil; 3],
    /// The area's columns along x and z.
    area: [usize; 2],
    /// The layers of the lattice that `values` holds so far.
    sampled: Range<usize>,
    /// In the order output, y, z, x, with a pack to spare.
    values: Vec<f32>,
    /// For each offset along x, and each strip of the part of the area that they were made for.
    pickers: (Range<usize>, Vec<Picker>),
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
            stencils: Default::default(),
            area: [0; 2],
            sampled: 0..0,
            values: Vec::new(),
            pickers: Default::default(),
            spread: vec![Default::default(); lattice.offsets[0].len() * lattice.offsets[1].len()],
        }
    }

    pub fn cover(&mut self, lattice: &Lattice, [xs, ys, zs]: Axes<'_>) {
        self.stencils[0].plan(xs, &lattice.offsets[0], lattice.cell.across);
        self.stencils[1].plan(if lattice.solid { ys } else { &[0] }, &[0], lattice.cell.up);
        self.stencils[2].plan(zs, &lattice.offsets[1], lattice.cell.across);
        let points: usize = self.size().iter().product();
        grow(&mut self.values, lattice.tape.outputs.len() * points + LANES);
        (self.area, self.sampled, self.pickers.0) = ([xs.len(), zs.len()], 0..0, 0..0);
    }

    pub fn move_to(&mut self, tile: &Tile) {
        self.spread.iter_mut().flatten().for_each(|spread| spread.layer = None);
        if self.pickers.0 != tile.xs {
            let strips =
                self.stencils[0].taps.chunks(self.area[0]).flat_map(|taps| taps[tile.xs.clone()].chunks(LANES));
            self.pickers.0 = tile.xs.clone();
            self.pickers.1.clear();
            self.pickers.1.extend(strips.map(Picker::new));
        }
    }

    fn size(&self) -> [usize; 3] {
        [0, 1, 2].map(|axis| self.stencils[axis].points.len())
    }

    /// The lattice points along an axis that these positions of the area, at its first offset, are interpolated from.
    fn around(&self, axis: usize, positions: &Range<usize>) -> Range<usize> {
        let taps = &self.stencils[axis].taps;
        taps[positions.start].low as usize..taps[positions.end - 1].high as usize + 1
    }

    /// Has `compute` find the lattice points around the area's `layers`, as far as no earlier tile has asked for them.
    pub fn sample(&mut self, layers: Range<usize>, mut compute: impl FnMut(Axes<'_>, Target<'_>)) {
        let wanted = self.around(1, &layers);
        let held = if self.sampled.is_empty() { wanted.start..wanted.start } else { self.sampled.clone() };
        self.sampled = wanted.start.min(held.start)..wanted.end.max(held.end);
        let [xs, ys, zs] = self.stencils.each_ref().map(|stencil| &stencil.points[..]);
        // A lattice with several layers has one output, so any of them can be written alone.
        for new in [wanted.start..held.start, held.end..wanted.end].into_iter().filter(|new| !new.is_empty()) {
            let (row, layer) = (xs.len(), xs.len() * zs.len());
            let target = Target { values: &mut self.values[new.start * layer..], row, layer };
            compute([xs, &ys[new], zs], target);
        }
    }

    /// Bounds on the points of a solid lattice that `lookup` reads for these `layers` of a tile.
    #[inline(never)]
    pub fn bounds<S: Simd>(&self, simd: S, lookup: Lookup, tile: &Tile, layers: &Range<usize>) -> Interval {
        let moved = |span: &Range<usize>, axis: usize| {
            let by = lookup.offset[axis] * self.area[axis];
            span.start + by..span.end + by
        };
        let (xs, zs) = (self.around(0, &moved(&tile.xs, 0)), self.around(2, &moved(&tile.zs, 1)));
        let ([width, _, depth], ys) = (self.size(), self.around(1, layers));
        simd.vectorize(
            #[inline(always)]
            || {
                let mut bounds = Interval::point(self.values[(ys.start * depth + zs.start) * width + xs.start]);
                for x in xs.clone().step_by(LANES) {
                    let mut extremes = Extremes::new(simd);
                    for y in ys.clone() {
                        let rows = &self.values[(y * depth + zs.start) * width + x..];
                        for z in 0..zs.len() {
                            extremes.add(f32x16::from_slice(simd, &rows[z * width..][..LANES]));
                        }
                    }
                    bounds = bounds.union(extremes.of_first(xs.end - x));
                }
                bounds
            },
        )
    }

    /// Interpolates along x, then z, then y, for the area's layers from `first_layer` up.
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
            let Tap { low, high, t } = self.stencils[1].taps[first_layer + layer];
            for needed in [low, high] {
                let slot = needed as usize % 2;
                if self.spread[cache][slot].layer != Some(needed) {
                    let mut packs = std::mem::take(&mut self.spread[cache][slot].packs);
                    grow(&mut packs, out.per_layer + 1);
                    self.spread_layer(simd, lattice, lookup, plane, needed as usize, &mut packs);
                    self.spread[cache][slot] = Spread { layer: Some(needed), packs };
                }
            }
            let (below, above) = (&self.spread[cache][low as usize % 2], &self.spread[cache][high as usize % 2]);
            if lattice.cell.up == 1 {
                let packs = out.layer(layer);
                packs.copy_from_slice(&below.packs[..packs.len()]);
                continue;
            }
            for ((pack, below), above) in out.layer(layer).iter_mut().zip(&below.packs).zip(&above.packs) {
                pack.store(Vector(simd).lerp(below.load(simd), above.load(simd), Vector(simd).float(t)));
            }
        }
    }

    /// Interpolates one layer of the lattice to every column of `plane`.
    #[inline(never)]
    fn spread_layer<S: Simd>(
        &self,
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
                let ([width, height, depth], spacing) = (self.size(), lattice.cell.across);
                let values = &self.values[(lookup.output * height + layer) * width * depth..];
                let z_taps = &self.stencils[2].taps[lookup.offset[1] * self.area[1]..][plane.tile.zs.clone()];
                for n in plane.strips() {
                    let picker = &self.pickers.1[lookup.offset[0] * plane.xs.len().div_ceil(LANES) + n];
                    if spacing == 1 {
                        for (z, tap) in z_taps.iter().enumerate() {
                            plane.store(out, z, n, picker.copy(simd, &values[tap.low as usize * width..]));
                        }
                        continue;
                    }
                    // The latest two rows of the lattice, interpolated along x.
                    let (mut held, mut north, mut south) =
                        ([u32::MAX; 2], Vector(simd).float(0.0), Vector(simd).float(0.0));
                    for (z, &Tap { low, high, t }) in z_taps.iter().enumerate() {
                        if held[0] != low {
                            north = if held[1] == low {
                                south
                            } else {
                                picker.blend(simd, &values[low as usize * width..])
                            };
                        }
                        if held[1] != high {
                            south =
                                if high == low { north } else { picker.blend(simd, &values[high as usize * width..]) };
                        }
                        held = [low, high];
                        plane.store(out, z, n, Vector(simd).lerp(north, south, Vector(simd).float(t)));
                    }
                }
            },
        );
    }
}
