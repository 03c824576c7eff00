//! Computes a tile's masks, sampling only where bounds leave them open.
//!
//! The first pass halves the tile's height until bounds decide a part, which settles most of sky and deep rock, and
//! finds the heights at which each lattice matters. The second knows those lattices' true values, which decides more.
//! So do the first octaves of a 3D noise, which cost least. Then it runs what is left.

use std::collections::HashSet;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, u32x16};

use super::evaluator::Evaluator;
use super::extremes::bounds;
use super::pack::{LANES, TILE, View};
use super::pruner::{List, Pruner};
use crate::field::{Id, Interval, Lookup, Op, Program};
use crate::noise::{Basis, Fractal};
use crate::profile::{self, Stage};
use crate::terrain::fast::RecordLayout;

/// The layers that each pass decides together. They divide 32, so a section lies within one word of a mask.
const FIRST_SECTION: usize = 16;
const SECOND_SECTION: usize = 8;

/// A noise with this many octaves or more is first bounded by half of them.
const MANY_OCTAVES: usize = 4;

/// One word of a mask, for every column of a tile.
type Words = [[u32; LANES]; TILE];

/// Some layers of the tile, and what is left to do there.
#[derive(Clone)]
struct Section {
    layers: Range<usize>,
    /// A bit for each mask that is still undecided.
    open: u32,
    steps: List,
}

impl Section {
    fn part(&self, layers: Range<usize>) -> Self {
        Self { layers, ..self.clone() }
    }

    /// The place and id of each undecided mask.
    fn masks<'a>(&self, program: &'a Program) -> impl Iterator<Item = (usize, Id)> + use<'a> {
        let (open, all) = (self.open, &program.tape.outputs[program.values()..]);
        all.iter().copied().enumerate().filter(move |(index, _)| open >> index & 1 == 1)
    }
}

pub struct Masks {
    pruner: Pruner,
    /// The per-column values that masks rest on.
    kept: Vec<Id>,
    /// Each noise that is worth bounding: its operation, its call, and its first octaves.
    coarse: Vec<(usize, usize, Fractal)>,
    /// The sections that the first pass left open.
    sections: Vec<Section>,
    /// For each lattice, the layers from the first to the last that needs it.
    wanted: Vec<Option<Range<usize>>>,
    /// For each word of each mask: the bits that bounds set in all columns.
    pub certain: Vec<u32>,
    mask_words: usize,
    /// The words that needed sampling: each one's place, and the further bits that it has in each column.
    pub sampled: Vec<(usize, Words)>,
}

impl Masks {
    pub fn new(program: &Program) -> Self {
        let tape = &program.tape;
        let read = tape.ops[tape.per_block.clone()].iter().flat_map(Op::operands);
        let read: HashSet<_> = read.chain(tape.outputs[program.values()..].iter().copied()).collect();
        let coarse = tape.per_block.clone().filter_map(|index| {
            let Op::Noise { call, warp: [None, None, None], .. } = tape.ops[index] else { return None };
            let fractal @ Fractal { basis, octaves, .. } = &program.fractals[call];
            let first = || Fractal { octaves: octaves[..octaves.len() / 2].into(), ..fractal.clone() };
            (*basis == Basis::Simplex3d && octaves.len() >= MANY_OCTAVES).then(|| (index, call, first()))
        });
        Self {
            coarse: coarse.collect(),
            pruner: Pruner::new(tape),
            kept: tape.kept_per_column().into_iter().filter(|id| read.contains(id)).collect(),
            sections: Vec::new(),
            wanted: vec![None; tape.lattices.len()],
            certain: Vec::new(),
            mask_words: 0,
            sampled: Vec::new(),
        }
    }

    /// For the tile that `evaluator` has entered.
    #[inline(never)]
    pub fn compute<S: Simd>(&mut self, simd: S, program: &Program, evaluator: &mut Evaluator, ys: &[i32]) {
        let _stage = profile::enter(|| Stage::Pruning);
        let (tape, plane) = (&program.tape, &evaluator.plane);
        for &id in &self.kept {
            let values = evaluator.registers.view(plane, id).columns(0, plane.columns());
            self.pruner.bounds[id.index()] = bounds(simd, values);
        }
        self.mask_words = RecordLayout::new(program, ys.len()).mask_words;
        self.certain.clear();
        self.certain.resize(program.masks * self.mask_words, 0);
        self.sampled.clear();
        self.sections.clear();
        self.wanted.fill(None);

        let whole = Section { layers: 0..ys.len(), open: (1 << program.masks) - 1, steps: self.pruner.restart(tape) };
        self.settle(program, ys, whole);
        for (index, wanted) in self.wanted.iter().enumerate() {
            if let Some(layers) = wanted {
                evaluator.sample_lattice(simd, program, tape, index, layers.clone());
            }
        }
        for index in 0..self.sections.len() {
            let section = self.sections[index].clone();
            for start in section.layers.clone().step_by(SECOND_SECTION) {
                let layers = start..section.layers.end.min(start + SECOND_SECTION);
                self.sample(simd, program, evaluator, ys, section.part(layers));
            }
        }
    }

    /// The first pass.
    fn settle(&mut self, program: &Program, ys: &[i32], section: Section) {
        let Some(section) = self.decide(program, ys, section, |index, _| program.tape.bounds[index]) else { return };
        let layers = section.layers.clone();
        if layers.len() > FIRST_SECTION {
            let middle = layers.start + layers.len().div_ceil(2).next_multiple_of(FIRST_SECTION);
            self.settle(program, ys, section.part(layers.start..middle));
            return self.settle(program, ys, section.part(middle..layers.end));
        }
        for &(index, _) in self.pruner.steps(&section.steps) {
            if let Op::Lookup(lookup) = program.tape.ops[index] {
                self.wanted[lookup.lattice].get_or_insert(layers.clone()).end = layers.end;
            }
        }
        self.sections.push(section);
    }

    /// Records the masks that bounds decide in `section`, and returns what that leaves of it.
    fn decide(
        &mut self,
        program: &Program,
        ys: &[i32],
        mut section: Section,
        lookup: impl Fn(usize, Lookup) -> Interval,
    ) -> Option<Section> {
        let Range { start, end } = section.layers;
        let steps = self.pruner.narrow(&program.tape, &section.steps, [ys[start], ys[end - 1]], lookup);
        for (index, mask) in section.masks(program) {
            let Some(truth) = self.pruner.truth(mask) else { continue };
            section.open &= !(1 << index);
            for word in (start / 32..end.div_ceil(32)).filter(|_| truth) {
                let below = |layer: usize| ((1u64 << layer.saturating_sub(32 * word).min(32)) - 1) as u32;
                self.certain[index * self.mask_words + word] |= below(end) & !below(start);
            }
        }
        (section.open != 0).then(|| {
            let steps = self.pruner.prune(&program.tape, steps, section.masks(program).map(|(_, mask)| mask));
            Section { steps, ..section }
        })
    }

    /// The second pass.
    fn sample<S: Simd>(&mut self, simd: S, program: &Program, evaluator: &mut Evaluator, ys: &[i32], section: Section) {
        let (layers, tile, lattices) = (section.layers.clone(), &evaluator.plane.tile, &evaluator.lattices);
        let lookup = |_, lookup: Lookup| lattices[lookup.lattice].bounds(simd, lookup, tile, &layers).blended();
        let Some(mut section) = self.decide(program, ys, section, lookup) else { return };
        for (index, call, first) in &self.coarse {
            if self.pruner.steps(&section.steps).iter().any(|step| step.0 == *index) {
                let bounds = evaluator.noise.bounds(simd, first, *call, &evaluator.plane, &ys[layers.clone()]);
                self.pruner.noises.push((*index, bounds));
            }
        }
        if !self.pruner.noises.is_empty() {
            let left = self.decide(program, ys, section, lookup);
            self.pruner.noises.clear();
            let Some(left) = left else { return };
            section = left;
        }
        for slab in evaluator.slabs(layers) {
            evaluator.run(simd, program, &program.tape, self.pruner.steps(&section.steps), ys, slab.clone());
            for (index, mask) in section.masks(program) {
                let word = index * self.mask_words + slab.start / 32;
                let place = self.sampled.iter().rposition(|sampled| sampled.0 == word).unwrap_or_else(|| {
                    self.sampled.push((word, Words::default()));
                    self.sampled.len() - 1
                });
                let words = &mut self.sampled[place].1[..evaluator.plane.packs()];
                set_bits(simd, evaluator.registers.view(&evaluator.plane, mask), slab.clone(), words);
            }
        }
    }
}

/// Sets the bit of each of these `layers` at which `mask` is true.
#[inline(never)]
fn set_bits<S: Simd>(simd: S, mask: View<'_>, layers: Range<usize>, words: &mut [[u32; LANES]]) {
    simd.vectorize(
        #[inline(always)]
        || {
            for layer in layers.clone() {
                let (view, bit) = (mask.layer(layer - layers.start), 1 << (layer % 32));
                for (pack, words) in words.iter_mut().enumerate() {
                    let set = view.load(simd, pack).simd_gt(f32x16::splat(simd, 0.0)).to_vector().cast_unsigned();
                    (u32x16::load_array_ref(simd, words) | (set & bit)).store_array(words);
                }
            }
        },
    );
}
