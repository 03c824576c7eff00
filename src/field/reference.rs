//! The plain evaluator. It takes one block at a time and skips nothing, and its results define the truth.

use std::collections::HashMap;

use super::{Id, Lookup, Op, Program, Tap, Tape};
use crate::noise::{Lanes, Scalar};

pub struct Reference<'a> {
    program: &'a Program,
    tape: &'a Tape,
    values: Vec<f32>,
    /// The x and z that the per-column values belong to.
    column: Option<[i32; 2]>,
    lattices: Vec<Remembered<'a>>,
}

/// A lattice's evaluator, and its outputs at the points met so far.
struct Remembered<'a> {
    evaluator: Reference<'a>,
    points: HashMap<[i32; 3], Vec<f32>>,
}

impl<'a> Reference<'a> {
    pub fn new(program: &'a Program) -> Self {
        Self::of_tape(program, &program.tape)
    }

    fn of_tape(program: &'a Program, tape: &'a Tape) -> Self {
        let lattices = tape
            .lattices
            .iter()
            .map(|lattice| Remembered { evaluator: Self::of_tape(program, &lattice.tape), points: HashMap::new() });
        Self { program, tape, values: vec![0.0; tape.ops.len()], column: None, lattices: lattices.collect() }
    }

    /// The outputs at `block`.
    pub fn at(&mut self, block: [i32; 3]) -> impl Iterator<Item = f32> {
        let column = Some([block[0], block[2]]);
        let start = if self.column == column { self.tape.per_block.start } else { 0 };
        self.column = column;
        for index in start..self.tape.ops.len() {
            self.values[index] = self.run(self.tape.ops[index], block);
        }
        self.tape.outputs.iter().map(|id| self.values[id.index()])
    }

    fn run(&mut self, op: Op<Lookup>, block: [i32; 3]) -> f32 {
        let value = |id: Id| self.values[id.index()];
        match op {
            Op::Constant(bits) => f32::from_bits(bits),
            Op::Axis(axis) => block[axis] as f32,
            Op::Wrapped { axis, period } => block[axis].rem_euclid(period) as f32,
            Op::Unary(op, a) => op.apply(Scalar, value(a)),
            Op::Binary(op, a, b) => op.apply(Scalar, value(a), value(b)),
            Op::If(condition, yes, no) => value(if value(condition) > 0.0 { yes } else { no }),
            Op::Noise { call, warp, slope } => {
                let slope = slope.map_or([0.0; 2], |pair| pair.map(value));
                self.program.fractals[call].at(block, warp.map(|id| id.map_or(0.0, value)), slope)
            }
            Op::Input(input) => self.program.inputs[input].at(block[0], block[2]),
            Op::Lookup(lookup) => self.look_up(lookup, block),
        }
    }

    /// Interpolates along x, then z, then y.
    fn look_up(&mut self, lookup: Lookup, [x, y, z]: [i32; 3]) -> f32 {
        let lattice = &self.tape.lattices[lookup.lattice];
        let Remembered { evaluator, points } = &mut self.lattices[lookup.lattice];
        let [dx, dz] = [0, 1].map(|axis| lattice.offsets[axis][lookup.offset[axis]]);
        let mut at = |point| points.entry(point).or_insert_with(|| evaluator.at(point).collect())[lookup.output];
        blend(if lattice.solid { y } else { 0 }, lattice.cell.up, |y| {
            blend(z + dz, lattice.cell.across, |z| blend(x + dx, lattice.cell.across, |x| at([x, y, z])))
        })
    }
}

fn blend(coordinate: i32, spacing: i32, mut at: impl FnMut(i32) -> f32) -> f32 {
    let Tap { low, high, t } = Tap::new(coordinate, spacing);
    if spacing == 1 { at(low) } else { Scalar.lerp(at(low), at(high), t) }
}
