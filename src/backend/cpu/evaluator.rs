//! Runs a tape over an area, tile by tile. Its lattices are sampled for the whole area, so that tiles share their rims.

use std::ops::Range;
use std::sync::Arc;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::arithmetic;
use super::lattice::SampledLattice;
use super::noise::{NoiseScratch, Operands};
use super::pack::{LANES, Plane, Slab, Target, Tile, tiles};
use super::registers::Registers;
use crate::field::{Axes, Choice, Id, Op, Program, Tape};
use crate::noise::Basis;
use crate::profile::{self, Stage};

/// The packs in a slab. A few values of this size fit the first-level cache together.
const SLAB_PACKS: usize = 128;

/// The same for a tape with 3D simplex noise, which gains more by sharing work between layers than the cache loses.
const TALL_SLAB_PACKS: usize = 1024;
const MOST_LAYERS: usize = 64;

/// The columns in a tile of a tape with per-block operations, and of one without.
const SOLID_TILE: usize = 300;
const FLAT_TILE: usize = 1100;

/// An operation to run, and how.
pub type Step = (usize, Choice);

/// The working memory for one tape. Every call must be given that tape.
pub struct Evaluator {
    pub registers: Registers,
    pub plane: Plane,
    /// The per-column values of the latest tall tile.
    tall: Registers,
    /// Those that its parts need.
    kept: Vec<Id>,
    pub lattices: Vec<SampledLattice>,
    /// For each lattice's tape.
    inner: Vec<Evaluator>,
    pub noise: NoiseScratch,
    /// A step for each operation of the tape.
    unpruned: Arc<[Step]>,
    slab_packs: usize,
}

impl Evaluator {
    pub fn new(program: &Program, tape: &Tape) -> Self {
        let is_plain_simplex = |op: &Op<_>| match *op {
            Op::Noise { call, warp: [None, None, None], .. } => program.fractals[call].basis == Basis::Simplex3d,
            _ => false,
        };
        let is_tall = tape.ops[tape.per_block.clone()].iter().any(is_plain_simplex);
        Self {
            registers: Registers::new(tape),
            plane: Plane::default(),
            tall: Registers::new(tape),
            kept: tape.kept_per_column(),
            lattices: tape.lattices.iter().map(SampledLattice::new).collect(),
            inner: tape.lattices.iter().map(|lattice| Self::new(program, &lattice.tape)).collect(),
            noise: NoiseScratch::default(),
            unpruned: (0..tape.ops.len()).map(|index| (index, Choice::Compute)).collect(),
            slab_packs: if is_tall { TALL_SLAB_PACKS } else { SLAB_PACKS },
        }
    }

    /// Moves to a new area, and samples the flat lattices there.
    pub fn cover<S: Simd>(&mut self, simd: S, program: &Program, tape: &Tape, area: Axes<'_>) {
        for (index, lattice) in tape.lattices.iter().enumerate() {
            self.lattices[index].cover(lattice, area);
            if !lattice.solid {
                self.sample_lattice(simd, program, tape, index, 0..1);
            }
        }
    }

    /// Computes the points of the lattice with this `index` around the area's `layers`.
    pub fn sample_lattice<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        tape: &Tape,
        index: usize,
        layers: Range<usize>,
    ) {
        let (inner, tape) = (&mut self.inner[index], &tape.lattices[index].tape);
        self.lattices[index].sample(layers, |points, target| inner.values(simd, program, tape, points, target));
    }

    /// Moves to a tile of the area, and computes all that is the same up each of its columns.
    fn start<S: Simd>(&mut self, simd: S, program: &Program, tape: &Tape, area: Axes<'_>, tile: Tile) {
        self.move_to(area, tile);
        self.run_all(simd, program, tape, tape.per_column.clone(), &[0], 0..1);
    }

    /// The same for a `tall` tile, whose parts are then entered from north to south. Starting an operation takes as long
    /// as running it on one part, so they share that.
    pub fn start_tall<S: Simd>(&mut self, simd: S, program: &Program, tape: &Tape, area: Axes<'_>, tall: Tile) {
        self.start(simd, program, tape, area, tall);
        std::mem::swap(&mut self.registers, &mut self.tall);
    }

    /// Moves to a `tile` within the `tall` one that has been started. It begins a multiple of sixteen rows into that.
    pub fn enter(&mut self, area: Axes<'_>, tall: &Tile, tile: Tile) {
        let first = (tile.zs.start - tall.zs.start) * tile.xs.len() / LANES;
        self.move_to(area, tile);
        self.kept.iter().for_each(|&id| self.registers.take_from(&self.tall, id, first..first + self.plane.packs()));
    }

    fn move_to(&mut self, area: Axes<'_>, tile: Tile) {
        self.plane.move_to(area, tile);
        self.lattices.iter_mut().for_each(|sampled| sampled.move_to(&self.plane.tile));
    }

    /// Cuts `layers` into the slabs to run them in.
    pub fn slabs(&self, layers: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let thickness = (self.slab_packs / self.plane.packs()).clamp(1, MOST_LAYERS);
        layers.clone().step_by(thickness).map(move |start| start..layers.end.min(start + thickness))
    }

    /// Computes every output at every position of an area.
    #[inline(never)]
    pub fn values<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        tape: &Tape,
        area @ [xs, ys, zs]: Axes<'_>,
        mut target: Target<'_>,
    ) {
        let _stage = profile::enter(|| Stage::Interpolation);
        self.cover(simd, program, tape, area);
        for index in (0..tape.lattices.len()).filter(|&index| tape.lattices[index].solid) {
            self.sample_lattice(simd, program, tape, index, 0..ys.len());
        }
        let width = if xs.len() < 3 * LANES { xs.len() } else { LANES };
        let columns = if tape.per_block.is_empty() { FLAT_TILE } else { SOLID_TILE };
        let depth = zs.len().div_ceil(zs.len().div_ceil(columns / width));
        for tile in tiles(area, [width, depth]) {
            self.start(simd, program, tape, area, tile);
            for slab in self.slabs(0..ys.len()) {
                self.run_all(simd, program, tape, tape.per_block.clone(), ys, slab.clone());
                for (output, &id) in tape.outputs.iter().enumerate() {
                    self.write(simd, id, slab.len(), &mut target, output * ys.len() + slab.start);
                }
            }
        }
    }

    /// Copies some `layers` of a value to the tile's place in `target`, from its layer `first` up.
    #[inline(never)]
    fn write<S: Simd>(&self, simd: S, id: Id, layers: usize, target: &mut Target<'_>, first: usize) {
        let Tile { xs, zs } = &self.plane.tile;
        // Rows that follow each other in the target are copied as one.
        let (rows, width) = if target.row == xs.len() { (1, self.plane.columns()) } else { (zs.len(), xs.len()) };
        simd.vectorize(
            #[inline(always)]
            || {
                for layer in 0..layers {
                    let source = self.registers.view(&self.plane, id).layer(layer).columns(0, rows * width);
                    let plane = &mut target.values[(first + layer) * target.layer + zs.start * target.row + xs.start..];
                    for row in 0..rows {
                        let out = &mut plane[row * target.row..];
                        match source {
                            &[everywhere] => out[..width].fill(everywhere),
                            // Copies of a known length need no call.
                            _ if width.is_multiple_of(LANES) => {
                                let packs = source[row * width..][..width].as_chunks::<LANES>().0;
                                for (out, pack) in out.as_chunks_mut::<LANES>().0.iter_mut().zip(packs) {
                                    f32x16::load_array_ref(simd, pack).store_array(out);
                                }
                            }
                            _ => out[..width].copy_from_slice(&source[row * width..][..width]),
                        }
                    }
                }
            },
        );
    }

    fn run_all<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        tape: &Tape,
        ops: Range<usize>,
        ys: &[i32],
        slab: Range<usize>,
    ) {
        self.run(simd, program, tape, &self.unpruned.clone()[ops], ys, slab);
    }

    /// Runs `steps` at the heights `ys[slab]`. Any lattice that they read must have been sampled there.
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        tape: &Tape,
        steps: &[Step],
        ys: &[i32],
        slab: Range<usize>,
    ) {
        if !profile::is_on() {
            return self.compute(simd, program, tape, steps, ys, slab);
        }
        for steps in steps.chunk_by(|a, b| tape.owners[a.0] == tape.owners[b.0]) {
            let _stage = profile::enter(|| Stage::Arithmetic(tape.owners[steps[0].0].clone()));
            self.compute(simd, program, tape, steps, ys, slab.clone());
        }
    }

    #[inline(never)]
    fn compute<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        tape: &Tape,
        steps: &[Step],
        ys: &[i32],
        slab: Range<usize>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (plane, ys) = (&self.plane, &ys[slab.clone()]);
                for &(index, choice) in steps {
                    if let Choice::Copy(source) = choice
                        && self.registers.hand_over(source, index)
                    {
                        continue;
                    }
                    let (mut out, others) = self.registers.open(index, plane, ys.len());
                    let view = |id| others.view(id);
                    match (choice, &tape.ops[index]) {
                        (Choice::Fill(value), _) => out.fill(value),
                        (Choice::Copy(a), _) => arithmetic::copy(simd, view(a), out),
                        (_, &Op::Constant(bits)) => out.fill(f32::from_bits(bits)),
                        (_, &Op::Axis(axis)) => along(axis, plane, ys, out, |block| block),
                        (_, &Op::Wrapped { axis, period }) => along(axis, plane, ys, out, |it| it.rem_euclid(period)),
                        (_, &Op::Input(input)) => {
                            let values = &mut bytemuck::cast_slice_mut(out.packs)[..plane.xs.len() * plane.zs.len()];
                            program.inputs[input].fill(&plane.xs, &plane.zs, values);
                        }
                        (_, &Op::Unary(op, a)) => arithmetic::unary(simd, op, view(a), out),
                        (_, &Op::Binary(op, a, b)) => arithmetic::binary(simd, op, [view(a), view(b)], out),
                        (_, &Op::If(a, b, c)) => arithmetic::choose(simd, [view(a), view(b), view(c)], out),
                        (_, &Op::Noise { call, warp, slope }) => {
                            let (warp, slope) = (warp.map(|id| id.map(view)), slope.map(|pair| pair.map(view)));
                            self.noise.sample(
                                simd,
                                &program.fractals[call],
                                call,
                                Operands { plane, ys, warp, slope },
                                out,
                            );
                        }
                        (_, &Op::Lookup(lookup)) => {
                            let _stage = profile::enter(|| Stage::Interpolation);
                            let lattice = &tape.lattices[lookup.lattice];
                            self.lattices[lookup.lattice].look_up(simd, lattice, lookup, plane, slab.start, out);
                        }
                    }
                }
            },
        );
    }
}

/// Fills `out` with a function of the position along one axis.
#[inline(always)]
fn along(axis: usize, plane: &Plane, ys: &[i32], out: Slab<'_>, value: impl Fn(i32) -> i32) {
    match axis {
        1 => out.packs.iter_mut().zip(ys).for_each(|(pack, &y)| pack.0.fill(value(y) as f32)),
        _ => per_column(plane, out, |x, z| value(if axis == 0 { x } else { z }) as f32),
    }
}

fn per_column(plane: &Plane, out: Slab<'_>, value: impl Fn(i32, i32) -> f32) {
    for (row, &z) in bytemuck::cast_slice_mut::<_, f32>(out.packs).chunks_mut(plane.xs.len()).zip(&plane.zs) {
        row.iter_mut().zip(&plane.xs).for_each(|(out, &x)| *out = value(x, z));
    }
}
