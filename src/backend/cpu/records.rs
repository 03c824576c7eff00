//! Records on the CPU. They go a few tall tiles at a time, so that their thread can feed a GPU in between, or give up.

use std::sync::Arc;
use std::time::{Duration, Instant};

use fearless_simd::{Level, dispatch};

use super::evaluator::Evaluator;
use super::masks::Masks;
use super::pack::{AREA, TILE, Tile, tiles};
use crate::backend::error::DeviceError;
use crate::backend::pool::Lease;
use crate::backend::sampler::{PendingRecords, Status};
use crate::field::{Axes, Program};
use crate::profile::{self, Stage};
use crate::terrain::fast::{RecordLayout, Records, Words};

/// How long one advance goes on taking further tiles.
const SLICE: Duration = Duration::from_millis(1);

pub struct Sampling {
    level: Level,
    program: Arc<Program>,
    axes: [Vec<i32>; 3],
    scratch: Lease<(Evaluator, Masks)>,
    records: Lease<Vec<u32>>,
    /// Each area, and each tall tile within it, which reaches from its north to its south.
    tiles: Vec<(Tile, Tile)>,
    done: usize,
}

impl Sampling {
    pub fn new(
        level: Level,
        program: Arc<Program>,
        scratch: Lease<(Evaluator, Masks)>,
        mut records: Lease<Vec<u32>>,
        axes @ [xs, ys, zs]: Axes<'_>,
    ) -> Self {
        let words = xs.len() * zs.len() * RecordLayout::new(&program, ys.len()).words();
        if records.len() < words {
            // Fresh zeros take no memory until they are written, which a batch that is handed back never does.
            *records = vec![0; words];
        }
        let within = |area: Tile| tiles(area.of(axes), [TILE, AREA]).map(move |tall| (area.clone(), tall));
        let tiles = tiles(axes, [AREA; 2]).flat_map(within).collect();
        Self { level, program, axes: axes.map(Vec::from), scratch, records, tiles, done: 0 }
    }

    fn compute_next_tile(&mut self) {
        let ((evaluator, masks), program) = (&mut *self.scratch, &*self.program);
        let ((area, tall), whole @ [xs, ys, _]) = (&self.tiles[self.done], self.axes.each_ref().map(Vec::as_slice));
        let (axes, words) = (area.of(whole), RecordLayout::new(program, ys.len()).words());
        dispatch!(self.level, simd => {
            if tall.xs.start == 0 && tall.zs.start == 0 {
                evaluator.cover(simd, program, &program.tape, axes);
            }
            evaluator.start_tall(simd, program, &program.tape, axes, tall.clone());
        });
        for z in tall.zs.clone().step_by(TILE) {
            evaluator.enter(axes, tall, Tile { xs: tall.xs.clone(), zs: z..tall.zs.end.min(z + TILE) });
            dispatch!(self.level, simd => masks.compute(simd, program, evaluator, ys));
            let first = (area.zs.start + z) * xs.len() + area.xs.start + tall.xs.start;
            write_records(program, evaluator, masks, &mut self.records[first * words..], xs.len() * words);
        }
        self.done += 1;
    }
}

impl PendingRecords for Sampling {
    fn advance(&mut self) -> Result<Status, DeviceError> {
        let (_stage, started) = (profile::enter(|| Stage::Interpolation), Instant::now());
        while self.done < self.tiles.len() && started.elapsed() < SLICE {
            self.compute_next_tile();
        }
        Ok(Status::of(self.done, self.tiles.len()))
    }

    fn wait(mut self: Box<Self>) -> Result<Records, DeviceError> {
        while let Status::Running { .. } = self.advance()? {}
        let [xs, ys, zs] = self.axes;
        Ok(Records { words: Words::new(self.records), layout: RecordLayout::new(&self.program, ys.len()), xs, zs })
    }
}

/// Writes the records of the tile that has just been computed, with `stride` words from one row to the next.
fn write_records(program: &Program, evaluator: &Evaluator, masks: &Masks, out: &mut [u32], stride: usize) {
    let _stage = profile::enter(|| Stage::Records);
    let (plane, values) = (&evaluator.plane, program.values());
    let (Tile { xs, zs }, words) = (&plane.tile, values + masks.certain.len());
    let (outputs, length) = (&program.tape.outputs[..values], xs.len() * words);
    let view = |id| evaluator.registers.view(plane, id);
    // What all columns have in common is written once, and copied.
    outputs.iter().zip(&mut *out).for_each(|(&id, word)| *word = view(id).columns(0, 1)[0].to_bits());
    out[values..words].copy_from_slice(&masks.certain);
    (1..xs.len()).for_each(|column| out.copy_within(..words, column * words));
    (1..zs.len()).for_each(|row| out.copy_within(..length, row * stride));
    for row in 0..zs.len() {
        let (records, first) = (&mut out[row * stride..][..length], row * xs.len());
        for (word, &id) in outputs.iter().enumerate() {
            let each = view(id).columns(first, xs.len());
            records.chunks_exact_mut(words).zip(each).for_each(|(record, own)| record[word] = own.to_bits());
        }
        for (word, bits) in &masks.sampled {
            let (word, each) = (values + word, &bits.as_flattened()[first..]);
            records.chunks_exact_mut(words).zip(each).for_each(|(record, own)| record[word] |= own);
        }
    }
}
