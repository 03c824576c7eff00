//! Unwarped 3D simplex noise, lattice point by lattice point.
//!
//! Each point is hashed once, and adds its bump to the samples that it reaches. The bits are those of
//! [`simplex_3d`](crate::noise::simplex::simplex_3d): every offset is exact either way, a point that is not one of a
//! sample's corners adds 0, and corners arrive in the same order, that of their diagonals `i + j + k`.

use std::f32::consts::PI;
use std::mem;
use std::ops::Range;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::pack::{LANES, Pack, Plane, QUAD, Slab, grow, load_quads};
use crate::noise::lattice::{mirror_bits, stride};
use crate::noise::simplex::{REACH_3D, SCALE_3D};
use crate::noise::{Basis, Fractal, Lanes, Octave, Scalar, Vector, Word};

/// A little more than a bump's radius, in steps.
const RADIUS: f32 = 4.21;

/// A place is exact as a float while it is within this many whole periods of the origin.
const EXACT_PERIODS: u32 = 3;

/// A place that no bump reaches.
const NOWHERE: f32 = 1e6;

/// The lattice has one point in this many cubic steps.
const VOLUME_PER_POINT: f32 = 108.0;

/// The instructions for a pack, sample by sample.
const ALONE: f32 = 310.0;

/// The instructions for a bump: in each pack that it touches, in each stack of packs, and for starting on it at all.
const PER_PACK: f32 = 20.0;
const PER_STACK: f32 = 70.0;
const PER_BUMP: f32 = 150.0;

/// The instructions for setting an octave up.
const PER_OCTAVE: f32 = 600.0;

#[derive(Default)]
pub struct Bumps {
    /// The columns of each pack, as the first of each four. Where the plane allows, a pack is a square, since fewer
    /// bumps touch that than a row.
    quads: Vec<[usize; 4]>,
    /// The samples' places along each axis, in steps from the lattice point with the number `origin`.
    places: [Vec<f32>; 3],
    origin: u32,
    /// The plane's places along x and z, by column and by pack.
    by_column: [Vec<f32>; 2],
    by_pack: Vec<[Pack; 2]>,
    /// For each sixteen packs, their least and greatest places along x and along z.
    boxes: Vec<[[Pack; 2]; 2]>,
    /// The layers that the current bump reaches, in sixteens: `dy * dy`, and `dy` along its gradient.
    windows: Vec<[Pack; 2]>,
    /// For each pack, a stack of its sums in each layer. All are 0 between octaves.
    sums: Vec<Pack>,
    /// In the same order, the sum of the octaves so far.
    totals: Vec<Pack>,
}

impl Bumps {
    /// Writes the sum of the first octaves to `out`, and returns how many those are. The rest are less work sample by
    /// sample.
    #[inline(never)]
    pub fn sum<S: Simd>(&mut self, simd: S, fractal: &Fractal, plane: &Plane, ys: &[i32], out: &mut Slab<'_>) -> usize {
        let is_square = plane.xs.len().is_multiple_of(QUAD) && plane.zs.len().is_multiple_of(QUAD);
        let (layers, mut done) = (out.layers, 0);
        self.share_out(plane, is_square, layers);
        simd.vectorize(
            #[inline(always)]
            || {
                while let Some(octave) = fractal.octaves.get(done)
                    && self.place(octave, [&plane.xs, &ys[..layers], &plane.zs])
                    && self.pays(is_square)
                {
                    self.arrange(simd);
                    let spans = self.places.each_ref().map(|places| [places[0], places[places.len() - 1]]);
                    self.places[1].extend([NOWHERE; LANES]);
                    each_point(
                        spans,
                        #[inline(always)]
                        |number, place| self.add_bump(simd, self.origin.wrapping_add(number), place, layers),
                    );
                    let count = self.quads.len() * stack_length(layers);
                    for (total, sum) in self.totals[..count].iter_mut().zip(&mut self.sums) {
                        let value = fractal.fold.apply(Vector(simd), mem::take(sum).load(simd) * SCALE_3D);
                        total.store(total.load(simd) + value * octave.amplitude);
                    }
                    done += 1;
                }
                self.drain(out);
            },
        );
        done
    }

    /// Shares the plane's columns out among packs.
    fn share_out(&mut self, plane: &Plane, is_square: bool, layers: usize) {
        let width = plane.xs.len();
        self.quads.clear();
        if is_square {
            for row in (0..plane.columns()).step_by(QUAD * width) {
                self.quads
                    .extend((row..row + width).step_by(QUAD).map(|first| [0, 1, 2, 3].map(|z| first + z * width)));
            }
        } else {
            self.quads.extend((0..plane.packs()).map(|pack| [0, 1, 2, 3].map(|quad| pack * LANES + quad * QUAD)));
        }
        grow(&mut self.windows, layers.div_ceil(LANES));
        grow(&mut self.sums, self.quads.len() * stack_length(layers));
        self.totals.clear();
        self.totals.resize(self.quads.len() * stack_length(layers), Pack::default());
    }

    /// Finds the places, if they can be exact.
    fn place(&mut self, octave: &Octave, axes: [&[i32]; 3]) -> bool {
        self.origin = 0;
        for (axis, (blocks, period)) in axes.into_iter().zip(Basis::Simplex3d.periods()).enumerate() {
            let span = u128::from(blocks[blocks.len() - 1].abs_diff(blocks[0])) * u128::from(octave.frequency[axis]);
            // The first sample may lie at the very end of its period.
            if span >= u128::from(2 * EXACT_PERIODS - 1) << 32 {
                return false;
            }
            let middle = octave.phase(axis, period, blocks[0]).0.wrapping_add(EXACT_PERIODS);
            self.origin = self.origin.wrapping_add(middle.wrapping_mul(period.stride));
            self.places[axis].clear();
            self.places[axis].extend(blocks.iter().map(|&block| {
                let (periods, offset) = octave.phase(axis, period, block);
                periods.wrapping_sub(middle) as i32 as f32 * period.length + offset
            }));
        }
        true
    }

    /// Whether this octave takes fewer instructions bump by bump than sample by sample.
    fn pays(&self, is_square: bool) -> bool {
        let [columns, layers, rows] = self.places.each_ref().map(|places| places.len() as f32);
        let whole @ [width, height, depth] = self.places.each_ref().map(|places| places[places.len() - 1] - places[0]);
        let pack_columns = if is_square { QUAD as f32 } else { columns.min(LANES as f32) };
        let pack_width = width * (pack_columns / columns).min(1.0);
        let pack_depth = depth * (LANES as f32 / pack_columns / rows).min(1.0);
        let stacks = (columns * rows / LANES as f32).ceil();
        let per_stack = bumps_touching([pack_width, 0.0, pack_depth]) * layers * PER_PACK
            + bumps_touching([pack_width, height, pack_depth]) * PER_STACK;
        stacks * per_stack + bumps_touching(whole) * PER_BUMP + PER_OCTAVE < stacks * layers * ALONE
    }

    /// Finds each pack's places, and the box around them.
    #[inline(always)]
    fn arrange<S: Simd>(&mut self, simd: S) {
        let [xs, _, zs] = &self.places;
        self.by_column.iter_mut().for_each(Vec::clear);
        for &z in zs {
            self.by_column[0].extend_from_slice(xs);
            self.by_column[1].resize(self.by_column[0].len(), z);
        }
        self.by_column[0].extend([xs[xs.len() - 1]; LANES]);
        self.by_column[1].extend([zs[zs.len() - 1]; LANES]);

        self.by_pack.resize(self.quads.len(), Default::default());
        self.boxes.clear();
        self.boxes.resize(self.quads.len().div_ceil(LANES), [[Pack([NOWHERE; LANES]); 2]; 2]);
        for (pack, &quads) in self.quads.iter().enumerate() {
            for axis in 0..2 {
                let places = load_quads(simd, &self.by_column[axis], quads);
                self.by_pack[pack][axis].store(places);
                let [least, greatest] = &mut self.boxes[pack / LANES][axis];
                (least.0[pack % LANES], greatest.0[pack % LANES]) = (places.reduce_min(), places.reduce_max());
            }
        }
    }

    /// Adds the bump of the lattice point with this `number` and place.
    #[inline(always)]
    fn add_bump<S: Simd>(&mut self, simd: S, number: u32, [x, y, z]: [f32; 3], layers: usize) {
        let (lanes, heights) = (Vector(simd), &self.places[1]);
        let mut lowest = 0;
        for heights in heights.as_chunks::<LANES>().0 {
            lowest += f32x16::load_array_ref(simd, heights).simd_lt(y - RADIUS).to_bitmask().count_ones() as usize;
        }
        let [flip_x, flip_y, flip_z] = mirror_bits::<Scalar>(Word(number)).map(|bits| bits.0);
        let [flip_x, flip_y, flip_z] = [lanes.word(flip_x), lanes.word(flip_y), lanes.word(flip_z)];
        let mut windows = 0;
        while heights[lowest + windows * LANES] < y + RADIUS {
            let dy = f32x16::from_slice(simd, &heights[lowest + windows * LANES..][..LANES]) - y;
            self.windows[windows][0].store(dy * dy);
            self.windows[windows][1].store(lanes.flip(dy, flip_y));
            windows += 1;
        }
        for (group, [along_x, along_z]) in self.boxes.iter().enumerate() {
            // No column of a pack has more room left for `dy * dy` than the nearest place in its box.
            let (gap_x, gap_z) = (gap(simd, along_x, x), gap(simd, along_z, z));
            let mut most_room = Pack::default();
            most_room.store((lanes.float(REACH_3D) - gap_z * gap_z) - gap_x * gap_x);
            let mut touched = most_room.load(simd).simd_gt(0.0).to_bitmask();
            while touched != 0 {
                let lane = touched.trailing_zeros() as usize % LANES;
                touched &= touched - 1;
                let pack = group * LANES + lane;
                let (dx, dz) = (self.by_pack[pack][0].load(simd) - x, self.by_pack[pack][1].load(simd) - z);
                let room = (lanes.float(REACH_3D) - dz * dz) - dx * dx;
                let rise = lanes.flip(dx, flip_x) + lanes.flip(dz, flip_z);
                let stack = &mut self.sums[pack * stack_length(layers) + lowest..];
                for (window, [squares, rises]) in self.windows[..windows].iter().enumerate() {
                    let reached = span_of(squares.load(simd).simd_lt(most_room.0[lane]).to_bitmask() as u16);
                    let sums = &mut stack[window * LANES..][reached.clone()];
                    for ((sum, &square), &up) in sums.iter_mut().zip(&squares.0[reached.clone()]).zip(&rises.0[reached])
                    {
                        let fade = lanes.positive_part(room - square);
                        let squared = fade * fade;
                        sum.store(sum.load(simd) + (squared * squared) * (rise + up));
                    }
                }
            }
        }
    }

    /// Copies the totals to their columns.
    #[inline(always)]
    fn drain(&self, out: &mut Slab<'_>) {
        let (length, per_layer) = (stack_length(out.layers), out.per_layer * LANES / QUAD);
        let columns: &mut [[f32; QUAD]] = bytemuck::cast_slice_mut(out.packs);
        for layer in 0..out.layers {
            let columns = &mut columns[layer * per_layer..][..per_layer];
            for (pack, quads) in self.quads.iter().enumerate() {
                for (values, column) in self.totals[pack * length + layer].0.as_chunks().0.iter().zip(quads) {
                    columns[column / QUAD] = *values;
                }
            }
        }
    }
}

/// How many bumps touch a box with these sides, on average. Their points lie in the box, or within [`RADIUS`] of a face,
/// an edge or a corner.
fn bumps_touching([x, y, z]: [f32; 3]) -> f32 {
    let faces = 2.0 * RADIUS * (x * y + y * z + x * z);
    let (edges, corners) = (PI * RADIUS * RADIUS * (x + y + z), 4.0 / 3.0 * PI * RADIUS * RADIUS * RADIUS);
    (x * y * z + faces + edges + corners) / VOLUME_PER_POINT
}

/// An odd length keeps neighbouring stacks out of each other's places in the cache.
fn stack_length(layers: usize) -> usize {
    layers | 1
}

/// How far `place` is outside each of sixteen spans.
#[inline(always)]
fn gap<S: Simd>(simd: S, [least, greatest]: &[Pack; 2], place: f32) -> f32x16<S> {
    Vector(simd).positive_part((least.load(simd) - place).max(-greatest.load(simd) + place))
}

/// From the lowest set bit to the highest.
#[inline(always)]
fn span_of(bits: u16) -> Range<usize> {
    let end = LANES - bits.leading_zeros() as usize;
    end.min(bits.trailing_zeros() as usize)..end
}

/// Visits the number and place of each lattice point whose bump may reach a box, by rising diagonal.
#[inline(always)]
fn each_point(spans: [[f32; 2]; 3], mut visit: impl FnMut(u32, [f32; 3])) {
    let reached = |axis: usize| [(spans[axis][0] - RADIUS).ceil() as i32, (spans[axis][1] + RADIUS).floor() as i32];
    let [xs, ys, zs] = [reached(0), reached(1), reached(2)];
    // Point (i, j, k) sits at 6 (i, j, k) − diagonal, so its coordinates add up to three times its diagonal.
    for diagonal in (xs[0] + ys[0] + zs[0]).div_euclid(3)..(xs[1] + ys[1] + zs[1]).div_euclid(3) + 1 {
        let steps = |[low, high]: [i32; 2]| (low + diagonal + 5).div_euclid(6)..(high + diagonal).div_euclid(6) + 1;
        let (along_x, along_y) = (steps(xs), steps(ys));
        for k in steps(zs) {
            let rest = diagonal - k;
            for i in along_x.start.max(rest + 1 - along_y.end)..along_x.end.min(rest + 1 - along_y.start) {
                let j = rest - i;
                let place = [(6 * i - diagonal) as f32, (6 * j - diagonal) as f32, (6 * k - diagonal) as f32];
                let gap = |axis: usize| {
                    Scalar.max(Scalar.max(spans[axis][0] - place[axis], place[axis] - spans[axis][1]), 0.0)
                };
                if gap(0) * gap(0) + gap(1) * gap(1) + gap(2) * gap(2) < RADIUS * RADIUS {
                    visit(stride([i, j, k]), place);
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use fearless_simd::{Level, dispatch};

    use super::super::pack::Tile;
    use super::*;
    use crate::field::Program;

    /// The conformance suite shows that the bits agree, and this that they really come from here.
    #[test]
    fn long_octaves_go_by_lattice_points_and_short_ones_are_left() {
        let text = "noise.n = { wavelength = 64, octaves = 7 }\nfields.density = 'n(x, y, z)'";
        let world = crate::World::parse(text).unwrap().rules;
        let fractal = &Program::compile(&world.graph, &[], &[], 1, &[]).fractals[0];
        let (blocks, mut plane) = (Vec::from_iter(0..16), Plane::default());
        plane.move_to([&blocks; 3], Tile { xs: 0..16, zs: 0..16 });
        let mut out = Slab { packs: &mut [Pack::default(); 256], per_layer: 16, layers: 16 };
        let done = dispatch!(Level::new(), simd => Bumps::default().sum(simd, fractal, &plane, &blocks, &mut out));
        assert!((4..=5).contains(&done), "{done}");
        let first = Fractal { octaves: fractal.octaves[..done].into(), ..fractal.clone() };
        assert_eq!(out.layer(5)[9].0[3].to_bits(), first.at([3, 5, 9], [0.0; 3], [0.0; 2]).to_bits());
    }
}
