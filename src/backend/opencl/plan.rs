//! The plan of a launch: each stage's positions, and where its data is. `kernels/stage.cl` reads it.

use std::ops::Range;

use super::table::Workload;
use crate::field::{Axes, Op, Program, Stencil, Tape};
use crate::terrain::fast::RecordLayout;
use crate::twin::twin;

twin! {
    /// The plan starts with one for each stage.
    pub struct Header {
        /// The number of positions along x, y and z, and where their lists are in the plan.
        size: [i32; 3],
        coordinates: [i32; 3],
        /// For a lattice: where its reader's taps are in the plan.
        taps: [i32; 3],
        /// Where the inputs' planes are in the plan.
        inputs: i32,
        /// Where the values for each column, and the outputs, are in the scratch buffer.
        kept: i32,
        outputs: i32,
        /// For a stage that writes records: the words in a mask, and where any column table is in the plan.
        mask_words: i32,
        table: i32,
    }

    pub struct Tap { low: u32, high: u32, t: f32 }
}

const HEADER_WORDS: usize = size_of::<Header>() / 4;

/// Stages are numbered in the order in which they run: a tape's lattices, then the tape.
#[derive(Default)]
pub struct Plan {
    pub words: Vec<u32>,
    /// For each kernel, its work items along columns and along y.
    pub launches: Vec<[usize; 2]>,
    pub scratch_words: usize,
    /// What to download from the scratch buffer: at first, the program's outputs.
    pub result: Range<usize>,
}

impl Plan {
    pub fn new(workload @ Workload { program, columns }: &Workload, axes: Axes<'_>) -> Self {
        let mut plan = Self { words: vec![0; (1 + program.tape.all_lattices()) * HEADER_WORDS], ..Self::default() };
        let table = plan.append(columns.iter().flatten().copied());
        let records = (program.masks > 0).then(|| (workload.layout(axes[1].len()), table));
        plan.stage(program, &program.tape, axes, [0; 3], records);
        plan.launches.extend(columns.is_some().then_some([axes[0].len() * axes[2].len(), 1]));
        plan
    }

    /// Returns where the words are in the plan.
    pub fn append(&mut self, words: impl Iterator<Item = u32>) -> i32 {
        let start = self.words.len();
        self.words.extend(words);
        start as i32
    }

    /// Returns where the words are in the scratch buffer.
    pub fn reserve(&mut self, words: usize) -> Range<usize> {
        self.scratch_words += words;
        self.scratch_words - words..self.scratch_words
    }

    fn stage(
        &mut self,
        program: &Program,
        tape: &Tape,
        axes @ [xs, ys, zs]: Axes<'_>,
        taps: [i32; 3],
        records: Option<(RecordLayout, i32)>,
    ) {
        let (layout, table) = records.unzip();
        for lattice in &tape.lattices {
            let mut stencils: [Stencil; 3] = Default::default();
            stencils[0].plan(xs, &lattice.offsets[0], lattice.cell.across);
            stencils[1].plan(if lattice.solid { ys } else { &[0] }, &[0], lattice.cell.up);
            stencils[2].plan(zs, &lattice.offsets[1], lattice.cell.across);
            let words = |tap: &crate::field::Tap<u32>| {
                bytemuck::cast::<_, [u32; 3]>(Tap { low: tap.low, high: tap.high, t: tap.t })
            };
            let taps = stencils.each_ref().map(|stencil| self.append(stencil.taps.iter().flat_map(words)));
            self.stage(program, &lattice.tape, stencils.each_ref().map(|stencil| &stencil.points[..]), taps, None);
        }
        let columns = xs.len() * zs.len();
        let planes = inputs(tape).flat_map(|input| {
            zs.iter().flat_map(move |&z| xs.iter().map(move |&x| program.inputs[input].at(x, z).to_bits()))
        });
        let (inputs, kept) = (self.append(planes), self.reserve(tape.kept_per_column().len() * columns));
        self.result = self.reserve(columns * layout.map_or(tape.outputs.len() * ys.len(), |layout| layout.words()));
        let header = Header {
            size: axes.map(|axis| axis.len() as i32),
            coordinates: axes.map(|axis| self.append(axis.iter().map(|&block| block as u32))),
            taps,
            inputs,
            kept: kept.start as i32,
            outputs: self.result.start as i32,
            mask_words: layout.map_or(0, |layout| layout.mask_words as i32),
            table: table.unwrap_or(0),
        };
        let stage = self.launches.len() / 2;
        self.words[stage * HEADER_WORDS..][..HEADER_WORDS].copy_from_slice(bytemuck::cast_slice(&[header]));
        self.launches.extend([[columns, 1], [columns, layout.map_or(ys.len(), |layout| layout.mask_words)]]);
    }
}

/// The inputs that a tape reads, in the order of their planes in the plan.
pub fn inputs(tape: &Tape) -> impl Iterator<Item = usize> {
    tape.ops.iter().filter_map(|op| if let Op::Input(input) = op { Some(*input) } else { None })
}
