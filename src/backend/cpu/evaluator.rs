//! Runs a tape over a plane of columns.

use std::mem;
use std::ops::Range;

use fearless_simd::prelude::*;

use super::arithmetic;
use super::lattice::SampledLattice;
use super::noise::{NoiseScratch, Operands};
use super::pack::{LANES, Pack, Plane, Slab, View, grow};
use crate::field::{Axes, Choice, Id, Op, Program, Tape, Varies};

/// The most packs in a slab. A few values of this size fit the first-level cache together.
const SLAB_PACKS: usize = 64;

/// An operation to run, and how.
pub type Step = (usize, Choice);

/// Where values go, in the order output, y, z, x, with these distances between rows and between layers.
pub struct Target<'a> {
    pub values: &'a mut [f32],
    pub row: usize,
    pub layer: usize,
}

/// The working memory for one tape. Every call must be given that tape.
pub struct Evaluator {
    /// Each operation's register, and the shape that its value has there.
    homes: Vec<(usize, Varies)>,
    registers: Vec<Vec<Pack>>,
    pub plane: Plane,
    pub lattices: Vec<SampledLattice>,
    noise: NoiseScratch,
}

impl Evaluator {
    pub fn new(tape: &Tape) -> Self {
        let homes = allocate(tape);
        let mut registers = vec![Vec::new(); homes.iter().max().map_or(0, |last| last + 1)];
        for (op, &home) in tape.ops.iter().zip(&homes) {
            if let Op::Constant(bits) = *op {
                registers[home].push(Pack([f32::from_bits(bits); LANES]));
            }
        }
        Self {
            homes: homes.into_iter().zip(tape.varies.iter().copied()).collect(),
            registers,
            plane: Plane::default(),
            lattices: tape.lattices.iter().map(SampledLattice::new).collect(),
            noise: NoiseScratch::default(),
        }
    }

    /// An operation's latest value. Only outputs and per-column values that are kept last beyond their users.
    pub fn view(&self, id: Id) -> View<'_> {
        view(&self.homes, &self.registers, self.plane.packs(), id)
    }

    /// Moves to new columns, and computes all that is the same up each of them.
    pub fn start<S: Simd>(&mut self, simd: S, program: &Program, tape: &Tape, xs: &[i32], zs: &[i32]) {
        xs.clone_into(&mut self.plane.xs);
        zs.clone_into(&mut self.plane.zs);
        for (sampled, lattice) in self.lattices.iter_mut().zip(&tape.lattices) {
            sampled.move_to(lattice, &self.plane);
            if !lattice.solid {
                sampled.sample(simd, program, lattice, &[0], 0..1);
            }
        }
        self.run(simd, program, tape, &mut computing(tape.per_column.clone()), &[0], 0..1);
    }

    /// Cuts `layers` into the slabs to run them in.
    pub fn slabs(&self, layers: Range<usize>) -> impl Iterator<Item = Range<usize>> + use<> {
        let thickness = (SLAB_PACKS / self.plane.packs()).max(1);
        layers.clone().step_by(thickness).map(move |start| start..layers.end.min(start + thickness))
    }

    /// Computes every output at every position.
    #[inline(never)]
    pub fn values<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        tape: &Tape,
        [xs, ys, zs]: Axes<'_>,
        target: Target<'_>,
    ) {
        self.start(simd, program, tape, xs, zs);
        for (sampled, lattice) in self.lattices.iter_mut().zip(&tape.lattices).filter(|(_, lattice)| lattice.solid) {
            sampled.sample(simd, program, lattice, ys, 0..ys.len());
        }
        // Rows that follow each other in the target are copied as one.
        let (rows, width) = if target.row == xs.len() { (1, self.plane.columns()) } else { (zs.len(), xs.len()) };
        for slab in self.slabs(0..ys.len()) {
            self.run(simd, program, tape, &mut computing(tape.per_block.clone()), ys, slab.clone());
            for (output, &id) in tape.outputs.iter().enumerate() {
                for layer in slab.clone() {
                    let source = self.view(id).layer(layer - slab.start);
                    let plane = &mut target.values[(output * ys.len() + layer) * target.layer..];
                    for row in 0..rows {
                        match (source.columns(row * width, width), &mut plane[row * target.row..][..width]) {
                            (&[everywhere], out) => out.fill(everywhere),
                            (values, out) => out.copy_from_slice(values),
                        }
                    }
                }
            }
        }
    }

    /// Runs `steps` at the heights `ys[slab]`. Any lattice that they read must have been sampled there.
    #[inline(never)]
    pub fn run<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        tape: &Tape,
        steps: &mut dyn Iterator<Item = Step>,
        ys: &[i32],
        slab: Range<usize>,
    ) {
        simd.vectorize(
            #[inline(always)]
            || {
                let (plane, plane_packs, ys) = (&self.plane, self.plane.packs(), &ys[slab.clone()]);
                for (index, choice) in steps {
                    let (home, varies) = self.homes[index];
                    let per_layer = if varies.across { plane_packs } else { 1 };
                    let layers = if varies.up { ys.len() } else { 1 };
                    let mut packs = mem::take(&mut self.registers[home]);
                    grow(&mut packs, layers * per_layer + 1);
                    let mut out = Slab { packs: &mut packs, per_layer, layers };
                    let view = |id| view(&self.homes, &self.registers, plane_packs, id);
                    match (choice, tape.ops[index]) {
                        (Choice::Fill(value), _) => out.fill(value),
                        (Choice::Copy(a), _) => arithmetic::copy(simd, view(a), out),
                        (_, Op::Constant(bits)) => out.fill(f32::from_bits(bits)),
                        (_, Op::Axis(1)) => out.packs.iter_mut().zip(ys).for_each(|(pack, &y)| pack.0.fill(y as f32)),
                        (_, Op::Axis(axis)) => per_column(plane, out, |x, z| (if axis == 0 { x } else { z }) as f32),
                        (_, Op::Input(input)) => per_column(plane, out, |x, z| program.inputs[input].at(x, z)),
                        (_, Op::Unary(op, a)) => arithmetic::unary(simd, op, view(a), out),
                        (_, Op::Binary(op, a, b)) => arithmetic::binary(simd, op, [view(a), view(b)], out),
                        (_, Op::If(a, b, c)) => arithmetic::choose(simd, [view(a), view(b), view(c)], out),
                        (_, Op::Noise { call, warp, slope }) => {
                            let (warp, slope) = (warp.map(|id| id.map(view)), slope.map(|pair| pair.map(view)));
                            self.noise.sample(simd, &program.fractals[call], Operands { plane, ys, warp, slope }, out);
                        }
                        (_, Op::Lookup(lookup)) => {
                            let lattice = &tape.lattices[lookup.lattice];
                            self.lattices[lookup.lattice].look_up(simd, lattice, lookup, plane, slab.start, out);
                        }
                    }
                    self.registers[home] = packs;
                }
            },
        );
    }
}

#[inline(always)]
fn view<'a>(homes: &[(usize, Varies)], registers: &'a [Vec<Pack>], plane_packs: usize, id: Id) -> View<'a> {
    let (home, varies) = homes[id.index()];
    View::new(&registers[home], varies, plane_packs)
}

fn computing(ops: Range<usize>) -> impl Iterator<Item = Step> {
    ops.map(|index| (index, Choice::Compute))
}

fn per_column(plane: &Plane, out: Slab<'_>, value: impl Fn(i32, i32) -> f32) {
    for (row, &z) in bytemuck::cast_slice_mut::<_, f32>(out.packs).chunks_mut(plane.xs.len()).zip(&plane.zs) {
        row.iter_mut().zip(&plane.xs).for_each(|(out, &x)| *out = value(x, z));
    }
}

/// Gives each operation a register, reusing the one that was freed last, as it is likeliest to be in the cache.
fn allocate(tape: &Tape) -> Vec<usize> {
    const FOR_EVER: usize = usize::MAX;
    let mut last_use = vec![0; tape.ops.len()];
    for (index, op) in tape.ops.iter().enumerate() {
        op.operands().for_each(|id| last_use[id.index()] = index);
    }
    last_use[..tape.per_column.start].fill(FOR_EVER);
    tape.kept_per_column().iter().chain(&tape.outputs).for_each(|id| last_use[id.index()] = FOR_EVER);

    let (mut homes, mut free, mut fresh) = (Vec::new(), Vec::new(), 0..);
    for (index, op) in tape.ops.iter().enumerate() {
        homes.extend(free.pop().or_else(|| fresh.next()));
        for id in op.operands() {
            if last_use[id.index()] == index {
                // An operand that appears twice is freed once.
                last_use[id.index()] = FOR_EVER;
                free.push(homes[id.index()]);
            }
        }
    }
    homes
}
