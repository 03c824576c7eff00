//! The plan of a launch: each stage's positions, and where its data is. `kernels/stage.cl` reads it.

use std::ops::Range;

use crate::backend::RecordLayout;
use crate::field::{Axes, Op, Program, Stencil, Tape};

#[derive(Clone, Copy, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C)]
struct Header {
    size: [u32; 3],
    coordinates: [u32; 3],
    taps: [u32; 3],
    inputs: u32,
    kept: u32,
    outputs: u32,
    rulebook: u32,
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
    pub fn new(program: &Program, axes: Axes<'_>) -> Self {
        let mut plan = Self { words: vec![0; (1 + program.tape.all_lattices()) * HEADER_WORDS], ..Self::default() };
        let records = (program.masks > 0).then(|| RecordLayout::with_runs(program, axes[1].len()));
        plan.stage(program, &program.tape, axes, [0; 3], records);
        plan.launches.extend(program.rulebook.is_some().then_some([axes[0].len() * axes[2].len(), 1]));
        plan
    }

    /// Returns where the words are in the plan.
    pub fn append(&mut self, words: impl Iterator<Item = u32>) -> u32 {
        let start = self.words.len();
        self.words.extend(words);
        start as u32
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
        taps: [u32; 3],
        records: Option<RecordLayout>,
    ) {
        for lattice in &tape.lattices {
            let mut stencils: [Stencil; 3] = Default::default();
            stencils[0].plan(xs, &lattice.offsets[0], lattice.cell.across);
            stencils[1].plan(if lattice.solid { ys } else { &[0] }, &[0], lattice.cell.up);
            stencils[2].plan(zs, &lattice.offsets[1], lattice.cell.across);
            let taps = stencils
                .each_ref()
                .map(|s| self.append(s.taps.iter().flat_map(|tap| [tap.low, tap.high, tap.t.to_bits()])));
            self.stage(program, &lattice.tape, stencils.each_ref().map(|stencil| &stencil.points[..]), taps, None);
        }
        let columns = xs.len() * zs.len();
        let planes = inputs(tape).flat_map(|input| {
            zs.iter().flat_map(move |&z| xs.iter().map(move |&x| program.inputs[input].at(x, z).to_bits()))
        });
        let (inputs, kept) = (self.append(planes), self.reserve(tape.kept_per_column().len() * columns));
        self.result = self.reserve(columns * records.map_or(tape.outputs.len() * ys.len(), |layout| layout.words()));
        let header = Header {
            size: axes.map(|axis| axis.len() as u32),
            coordinates: axes.map(|axis| self.append(axis.iter().map(|&block| block as u32))),
            taps,
            inputs,
            kept: kept.start as u32,
            outputs: self.result.start as u32,
            rulebook: self.append(records.and(program.rulebook.as_ref()).into_iter().flatten().copied()),
        };
        let stage = self.launches.len() / 2;
        self.words[stage * HEADER_WORDS..][..HEADER_WORDS].copy_from_slice(bytemuck::cast_slice(&[header]));
        self.launches.extend([[columns, 1], [columns, records.map_or(ys.len(), |layout| layout.mask_words)]]);
    }
}

/// The inputs that a tape reads, in the order of their planes in the plan.
pub fn inputs(tape: &Tape) -> impl Iterator<Item = usize> {
    tape.ops.iter().filter_map(|op| if let Op::Input(input) = op { Some(*input) } else { None })
}
