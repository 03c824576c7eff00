//! The plan of a launch: each stage's positions, and where its data is. `kernels/stage.cl` reads it.

use std::ops::Range;

use crate::field::{Axes, Program, Stencil, Tape};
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
        /// Where the planes of the tape's inputs are in the plan, in their order.
        inputs: i32,
        /// Where the values for each column, and the outputs, are in the scratch buffer.
        kept: i32,
        outputs: i32,
        /// For a stage that writes records: the words in a mask, from one record to the next, and from one of a record's
        /// words to the next.
        mask_words: i32,
        record_strides: [i32; 2],
    }

    pub struct Tap { low: u32, high: u32, t: f32 }
}

const HEADER_WORDS: usize = size_of::<Header>() / 4;

/// The layers of a column that a work item takes together. It divides the 32 of a mask's word.
pub const SECTION: usize = 8;

/// How records lie in memory.
#[derive(Clone, Copy)]
pub enum Order {
    /// One after another, as the host reads them.
    ByColumn,
    /// The same word of all together, as kernels read them best.
    ByWord,
}

/// The kernels of a stage. Each costs time to start, so a stage has only those with work to do.
#[derive(Clone, Copy, PartialEq)]
pub enum Kernel {
    /// Computes what is the same all the way up each column, and keeps that.
    Columns,
    /// Reads that, and computes the rest.
    Blocks,
    /// Does all, for a tape that is flat.
    Flat,
}

impl Kernel {
    pub fn all(tape: &Tape, has_masks: bool) -> &'static [Self] {
        match (tape.per_column.is_empty(), tape.per_block.is_empty() && !has_masks) {
            (_, true) => &[Self::Flat],
            (true, _) => &[Self::Blocks],
            _ => &[Self::Columns, Self::Blocks],
        }
    }
}

/// Stages are numbered in the order in which they run: a tape's lattices, then the tape.
#[derive(Default)]
pub struct Plan {
    pub words: Vec<u32>,
    /// For each kernel, its work items along columns and along y.
    pub launches: Vec<[usize; 2]>,
    stages: usize,
    pub scratch_words: usize,
    /// What to download from the scratch buffer: at first, the program's outputs.
    pub result: Range<usize>,
}

impl Plan {
    pub fn new(program: &Program, axes: Axes<'_>) -> Self {
        Self::in_order(program, axes, Order::ByColumn)
    }

    pub fn in_order(program: &Program, axes: Axes<'_>, order: Order) -> Self {
        let mut plan = Self { words: vec![0; (1 + program.tape.all_lattices()) * HEADER_WORDS], ..Self::default() };
        let records = (program.masks > 0).then(|| (RecordLayout::new(program, axes[1].len()), order));
        plan.stage(program, &program.tape, axes, [0; 3], records);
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
        records: Option<(RecordLayout, Order)>,
    ) {
        let layout = records.map(|(layout, _)| layout);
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
        let first_plane = self.words.len();
        for input in tape.inputs() {
            let start = self.words.len();
            self.words.resize(start + columns, 0);
            program.inputs[input].fill(xs, zs, bytemuck::cast_slice_mut(&mut self.words[start..]));
        }
        let kernels = Kernel::all(tape, layout.is_some());
        let kept = if kernels.contains(&Kernel::Columns) { tape.kept_per_column().len() } else { 0 };
        let kept = self.reserve(kept * columns);
        self.result = self.reserve(columns * layout.map_or(tape.outputs.len() * ys.len(), |layout| layout.words()));
        let header = Header {
            size: axes.map(|axis| axis.len() as i32),
            coordinates: axes.map(|axis| self.append(axis.iter().map(|&block| block as u32))),
            taps,
            inputs: first_plane as i32,
            kept: kept.start as i32,
            outputs: self.result.start as i32,
            mask_words: layout.map_or(0, |layout| layout.mask_words as i32),
            record_strides: match records {
                Some((layout, Order::ByColumn)) => [layout.words() as i32, 1],
                _ => [1, columns as i32],
            },
        };
        self.words[self.stages * HEADER_WORDS..][..HEADER_WORDS].copy_from_slice(bytemuck::cast_slice(&[header]));
        self.stages += 1;
        let up = layout.map_or(ys.len().div_ceil(SECTION), |layout| layout.mask_words);
        self.launches.extend(kernels.iter().map(|&kernel| [columns, if kernel == Kernel::Blocks { up } else { 1 }]));
    }
}
