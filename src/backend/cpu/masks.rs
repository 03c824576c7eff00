//! Computes a tile's masks, sampling only where bounds leave them open.
//!
//! The first pass halves the tile's height until bounds decide a part, which settles most of sky and deep rock, and
//! finds the heights at which each lattice matters. The second knows those lattices' true values, which decides more,
//! and runs what is left.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::evaluator::{Evaluator, Step};
use super::lattice::bounds;
use super::pruner::Pruner;
use crate::field::{Axes, Id, Op, Program, Tape};

/// The layers that are decided together. It divides 32, so a section lies within one word of a mask.
const SECTION: usize = 8;

/// One word of a mask, for every column of a tile.
type Words = [[u32; 16]; super::TILE];

pub struct Masks {
    pruner: Pruner,
    /// The per-column values that masks rest on.
    kept: Vec<Id>,
    /// The sections that the first pass left open.
    open: Vec<Range<usize>>,
    /// For each lattice, the layers from the first to the last that needs it.
    wanted: Vec<Option<Range<usize>>>,
    steps: Vec<Step>,
    /// For each word of each mask: the bits that bounds set in all columns, and those that sampling set in each.
    certain: Vec<u32>,
    sampled: Vec<Words>,
}

impl Masks {
    pub fn new(tape: &Tape) -> Self {
        Self {
            pruner: Pruner::new(tape),
            kept: tape.kept_per_column(),
            open: Vec::new(),
            wanted: vec![None; tape.lattices.len()],
            steps: Vec::new(),
            certain: Vec::new(),
            sampled: Vec::new(),
        }
    }

    #[inline(never)]
    pub fn compute<S: Simd>(&mut self, simd: S, program: &Program, evaluator: &mut Evaluator, [xs, ys, zs]: Axes<'_>) {
        let (tape, words) = (&program.tape, ys.len().div_ceil(32));
        let masks = &tape.outputs[program.values()..];
        evaluator.start(simd, program, tape, xs, zs);
        for &id in &self.kept {
            self.pruner.bounds[id.index()] = bounds(simd, evaluator.view(id).columns(0, xs.len() * zs.len()));
        }
        self.certain.clear();
        self.certain.resize(masks.len() * words, 0);
        self.sampled.clear();
        self.sampled.resize(masks.len() * words, Words::default());
        self.open.clear();
        self.wanted.fill(None);

        self.settle(tape, masks, ys, 0..ys.len());
        for (index, wanted) in self.wanted.iter().enumerate() {
            if let Some(layers) = wanted {
                evaluator.lattices[index].sample(simd, program, &tape.lattices[index], ys, layers.clone());
            }
        }
        for index in 0..self.open.len() {
            self.sample(simd, program, evaluator, ys, self.open[index].clone());
        }
    }

    /// Writes a column's masks, one after the other.
    pub fn copy_column(&self, column: usize, out: &mut [u32]) {
        for ((word, certain), sampled) in out.iter_mut().zip(&self.certain).zip(&self.sampled) {
            *word = certain | sampled.as_flattened()[column];
        }
    }

    fn settle(&mut self, tape: &Tape, masks: &[Id], ys: &[i32], layers: Range<usize>) {
        self.pruner.narrow(tape, [ys[layers.start], ys[layers.end - 1]], |index, _| tape.bounds[index]);
        if self.record_certain(masks, &layers) {
            return;
        }
        if layers.len() > SECTION {
            let middle = layers.start + layers.len().div_ceil(2).next_multiple_of(SECTION);
            self.settle(tape, masks, ys, layers.start..middle);
            return self.settle(tape, masks, ys, middle..layers.end);
        }
        self.pruner.steps(tape, masks, &mut self.steps);
        for &(index, _) in &self.steps {
            if let Op::Lookup(lookup) = tape.ops[index] {
                self.wanted[lookup.lattice].get_or_insert(layers.clone()).end = layers.end;
            }
        }
        self.open.push(layers);
    }

    /// Records the masks that the latest bounds decide, and says whether that is all of them.
    fn record_certain(&mut self, masks: &[Id], layers: &Range<usize>) -> bool {
        let words = self.certain.len() / masks.len();
        for (&mask, certain) in masks.iter().zip(self.certain.chunks_exact_mut(words)) {
            if self.pruner.truth(mask) == Some(true) {
                for start in layers.clone().step_by(SECTION) {
                    certain[start / 32] |= ((1 << SECTION.min(layers.end - start)) - 1) << (start % 32);
                }
            }
        }
        masks.iter().all(|&mask| self.pruner.truth(mask).is_some())
    }

    fn sample<S: Simd>(
        &mut self,
        simd: S,
        program: &Program,
        evaluator: &mut Evaluator,
        ys: &[i32],
        section: Range<usize>,
    ) {
        let (tape, words) = (&program.tape, ys.len().div_ceil(32));
        let masks = &tape.outputs[program.values()..];
        // These bounds are within the first pass's, so they need no lattice that it did not ask for.
        self.pruner.narrow(tape, [ys[section.start], ys[section.end - 1]], |index, lookup| {
            match &self.wanted[lookup.lattice] {
                Some(layers) if layers.contains(&section.start) => {
                    bounds(simd, evaluator.lattices[lookup.lattice].around(&section)).blended()
                }
                _ => tape.bounds[index],
            }
        });
        if self.record_certain(masks, &section) {
            return;
        }
        self.pruner.steps(tape, masks, &mut self.steps);
        for slab in evaluator.slabs(section) {
            evaluator.run(simd, program, tape, &mut self.steps.iter().copied(), ys, slab.clone());
            for (index, &mask) in masks.iter().enumerate().filter(|&(_, &mask)| self.pruner.truth(mask).is_none()) {
                let (view, packs) = (evaluator.view(mask), evaluator.plane.packs());
                let sampled = &mut self.sampled[index * words + slab.start / 32][..packs];
                simd.vectorize(
                    #[inline(always)]
                    || {
                        for layer in slab.clone() {
                            let (view, bit) = (view.layer(layer - slab.start), 1 << (layer % 32));
                            for (pack, words) in sampled.iter_mut().enumerate() {
                                let set =
                                    view.load(simd, pack).simd_gt(f32x16::splat(simd, 0.0)).to_vector().cast_unsigned();
                                (u32x16::load_array_ref(simd, words) | (set & bit)).store_array(words);
                            }
                        }
                    },
                );
            }
        }
    }
}
