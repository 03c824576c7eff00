//! Programs: a tape with everything that a backend needs to run it.

use std::sync::Arc;

use super::{Binary, Graph, Id, Tape};
use crate::noise::Fractal;

/// A 2D field that the host computes for the backend.
pub trait Input: Send + Sync {
    fn at(&self, x: i32, z: i32) -> f32;

    /// The same at every combination of these coordinates, x fastest. Neither list falls.
    fn fill(&self, xs: &[i32], zs: &[i32], out: &mut [f32]) {
        for (row, &z) in out.chunks_mut(xs.len()).zip(zs) {
            row.iter_mut().zip(xs).for_each(|(out, &x)| *out = self.at(x, z));
        }
    }

    /// What to read instead for a map whose columns are so far apart, if thin things would be lost between them.
    fn coarsened(&self, _step: u32) -> Option<Arc<dyn Input>> {
        None
    }

    /// The side in blocks of the widest square that should be read at once, if it keeps only so much of what it works out.
    fn widest_read(&self) -> Option<u32> {
        None
    }
}

/// Positions to sample: every combination of these x, y and z coordinates. Each list rises and is not empty.
pub type Axes<'a> = [&'a [i32]; 3];

pub struct Program {
    pub tape: Tape,
    /// What each noise operation calls.
    pub fractals: Vec<Fractal>,
    pub inputs: Vec<Arc<dyn Input>>,
    /// How many of the last outputs are masks, of which only the truth is wanted.
    pub masks: usize,
}

impl Program {
    /// The one NaN that outputs hold. Hardware differs in which it makes.
    pub const NAN: f32 = f32::from_bits(0x7fc0_0000);

    pub fn compile(graph: &Graph, values: &[Id], masks: &[Id], seed: u64, inputs: &[Arc<dyn Input>]) -> Self {
        let mut outputs = [values, masks].concat();
        let mut tape = Tape::compile(graph, &outputs);
        let doubtful: Vec<_> = (0..values.len()).filter(|&output| tape.output_bounds(output).nan).collect();
        if !doubtful.is_empty() {
            let mut graph = graph.clone();
            for output in doubtful {
                let is_number = graph.binary(Binary::Equal, outputs[output], outputs[output]);
                outputs[output] = graph.choose(is_number, outputs[output], Self::NAN);
            }
            tape = Tape::compile(&graph, &outputs);
        }
        let fractals =
            graph.calls.iter().map(|call| graph.noises[call.noise].fractal(call.basis, call.arguments, seed));
        Self { tape, fractals: fractals.collect(), inputs: inputs.to_vec(), masks: masks.len() }
    }

    /// The least [`Input::widest_read`] of the inputs that it reads.
    pub fn widest_read(&self) -> Option<u32> {
        fn within(tape: &Tape, inputs: &[Arc<dyn Input>]) -> Option<u32> {
            let own = tape.inputs().filter_map(|input| inputs[input].widest_read());
            own.chain(tape.lattices.iter().filter_map(|lattice| within(&lattice.tape, inputs))).min()
        }
        within(&self.tape, &self.inputs)
    }

    /// The number of outputs that are not masks.
    pub fn values(&self) -> usize {
        self.tape.outputs.len() - self.masks
    }
}
