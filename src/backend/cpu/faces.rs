//! Unwarped 3D Perlin noise, face by face.
//!
//! All samples between two level faces of the lattice blend the same two planes of values, so those are found once for
//! each storey of cells, and themselves row by row. That leaves eight operations for each sample, and the same bits.

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::pack::{LANES, Pack, Plane, Slab, grow};
use crate::noise::lattice::STRIDES;
use crate::noise::perlin::{Edge, Ramp, Span, Strip, ease};
use crate::noise::{Basis, Fold, Fractal, Lanes, Octave, Scalar, Vector};

/// Packs whose sums stay in registers while all octaves are added to them.
const ABREAST: usize = 4;

/// A lattice point's number along one axis, a sample's offset from it, and that offset eased.
type Place = (u32, f32, f32);

/// What one octave has worked out for a plane.
#[derive(Default)]
struct Storey {
    /// For each strip along x, the parts of a [`Place`].
    along_x: Vec<[Pack; 3]>,
    along_z: Vec<Place>,
    /// The y part of the lower face's numbers.
    floor: Option<u32>,
    /// The [`Ramp`]s of the lower and the upper face: values, and slopes.
    faces: [[Vec<Pack>; 2]; 2],
    /// The lower face's ramp, and the change to the upper one: the parts of each pack's [`Span`].
    spans: Vec<[[Pack; 4]; ABREAST]>,
    /// The current layer's offset, plain and eased, and the octave's amplitude.
    factors: [f32; 3],
}

/// The state of one call of a noise. It lasts from one slab to the next.
#[derive(Default)]
pub struct Faces {
    /// The x and z that the storeys are for.
    columns: [Vec<i32>; 2],
    storeys: Vec<Storey>,
}

fn place(octave: &Octave, axis: usize, block: i32) -> Place {
    let (number, offset) = octave.place(axis, Basis::Perlin3d.periods()[axis], block);
    (number, offset, ease::<Scalar>(offset))
}

impl Faces {
    /// Writes the whole fractal to `out`.
    #[inline(never)]
    pub fn sample<S: Simd>(&mut self, simd: S, fractal: &Fractal, plane: &Plane, ys: &[i32], mut out: Slab<'_>) {
        if self.columns[0] != plane.xs || self.columns[1] != plane.zs {
            plane.xs.clone_into(&mut self.columns[0]);
            plane.zs.clone_into(&mut self.columns[1]);
            self.storeys.resize_with(fractal.octaves.len(), Storey::default);
            self.storeys.iter_mut().zip(&fractal.octaves).for_each(|(storey, octave)| storey.move_to(octave, plane));
        }
        simd.vectorize(
            #[inline(always)]
            || {
                for (layer, &y) in ys[..out.layers].iter().enumerate() {
                    for (storey, octave) in self.storeys.iter_mut().zip(&fractal.octaves) {
                        let (floor, offset, eased) = place(octave, 1, y);
                        storey.factors = [offset, eased, octave.amplitude];
                        if storey.floor != Some(floor) {
                            storey.climb(simd, plane, floor);
                        }
                    }
                    // The commonest case gets a loop with nothing else in it.
                    match fractal.fold {
                        Fold::None => self.sum(simd, Fold::None, out.layer(layer)),
                        fold => self.sum(simd, fold, out.layer(layer)),
                    }
                }
            },
        );
    }

    #[inline(always)]
    fn sum<S: Simd>(&self, simd: S, fold: Fold, out: &mut [Pack]) {
        let lanes = Vector(simd);
        for (group, out) in out.chunks_mut(ABREAST).enumerate() {
            let mut sums = [lanes.float(0.0); ABREAST];
            for storey in &self.storeys {
                let [offset, eased, amplitude] = storey.factors;
                for (sum, [a, b, c, d]) in sums.iter_mut().zip(&storey.spans[group]) {
                    let span = Span::<Vector<S>> {
                        start: Ramp([a.load(simd), b.load(simd)]),
                        change: Ramp([c.load(simd), d.load(simd)]),
                    };
                    *sum += fold.apply(lanes, span.at(lanes.float(offset), lanes.float(eased))) * amplitude;
                }
            }
            // A loop of fixed length keeps the sums in registers.
            for (n, &sum) in sums.iter().enumerate() {
                if let Some(out) = out.get_mut(n) {
                    out.store(Fractal::finish(lanes, sum));
                }
            }
        }
    }
}

impl Storey {
    fn move_to(&mut self, octave: &Octave, plane: &Plane) {
        self.along_x.resize(plane.xs.len().div_ceil(LANES), Default::default());
        for (column, &x) in plane.xs.iter().enumerate() {
            let ((number, offset, eased), strip) = (place(octave, 0, x), &mut self.along_x[column / LANES]);
            bytemuck::cast_mut::<_, [u32; LANES]>(&mut strip[0])[column % LANES] = number;
            (strip[1].0[column % LANES], strip[2].0[column % LANES]) = (offset, eased);
        }
        self.along_z.clear();
        self.along_z.extend(plane.zs.iter().map(|&z| place(octave, 2, z)));
        self.faces.iter_mut().flatten().for_each(|packs| grow(packs, plane.packs() + 1));
        grow(&mut self.spans, plane.packs().div_ceil(ABREAST));
        self.floor = None;
    }

    /// Moves to the storey above `floor`.
    #[inline(never)]
    fn climb<S: Simd>(&mut self, simd: S, plane: &Plane, floor: u32) {
        simd.vectorize(
            #[inline(always)]
            || {
                let is_next = self.floor.replace(floor) == Some(floor.wrapping_sub(STRIDES[1]));
                for face in u32::from(is_next)..2 {
                    self.faces.swap(0, 1);
                    self.find_upper_face(simd, plane, floor.wrapping_add(face * STRIDES[1]));
                }
                let [lower, upper] = self.faces.each_ref().map(|[values, slopes]| values.iter().zip(slopes));
                for (parts, ((a, b), (c, d))) in self.spans.as_flattened_mut().iter_mut().zip(lower.zip(upper)) {
                    let Span::<Vector<S>> { start, change } =
                        Span::new(Ramp([a.load(simd), b.load(simd)]), Ramp([c.load(simd), d.load(simd)]));
                    parts[0].store(start.0[0]);
                    parts[1].store(start.0[1]);
                    parts[2].store(change.0[0]);
                    parts[3].store(change.0[1]);
                }
            },
        );
    }

    #[inline(always)]
    fn find_upper_face<S: Simd>(&mut self, simd: S, plane: &Plane, level: u32) {
        let (lanes, [values, slopes]) = (Vector(simd), &mut self.faces[1]);
        for n in plane.strips() {
            let [numbers, offsets, eased] = &self.along_x[n];
            let (numbers, x): (_, [f32x16<S>; 2]) =
                (numbers.load(simd).to_bits() + level, [offsets.load(simd), eased.load(simd)]);
            let (mut z, mut last): (usize, Option<(u32, Edge<_>)>) = (0, None);
            while let Some(&(row, ..)) = self.along_z.get(z) {
                let north = match last {
                    Some((held, edge)) if held == row => edge,
                    _ => Edge::new(lanes, numbers + row, x),
                };
                let next = row.wrapping_add(STRIDES[2]);
                let south = Edge::new(lanes, numbers + next, x);
                let strip = Strip::new(north, south);
                last = Some((next, south));
                while let Some(&(_, offset, eased)) = self.along_z.get(z).filter(|place| place.0 == row) {
                    let Ramp([value, slope]) = strip.at(lanes.float(offset), lanes.float(eased));
                    plane.store(values, z, n, value);
                    plane.store(slopes, z, n, slope);
                    z += 1;
                }
            }
        }
    }
}
