//! The CPU backend. It works through tiles of 16 by 16 columns, and runs each operation on a slab of a few layers at
//! a time, which keeps the values in the first-level cache and the cost of interpreting the tape small.

mod arithmetic;
mod evaluator;
mod lattice;
mod masks;
mod noise;
mod pack;
mod pruner;
mod rows;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::pool::Pool;
use super::{Backend, Device, DeviceError, DeviceKind, Pending, RecordLayout, Sampler};
use crate::field::{Axes, Program};
use evaluator::{Evaluator, Target};
use masks::Masks;

const TILE: usize = 16;

pub struct Cpu(Level);

impl Cpu {
    pub fn device(level: Level) -> Device {
        let instructions = match level {
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx512(_) => "AVX-512",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Avx2(_) => "AVX2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse4_2(_) => "SSE4.2",
            #[cfg(any(target_arch = "x86", target_arch = "x86_64"))]
            Level::Sse2(_) => "SSE2",
            #[cfg(target_arch = "aarch64")]
            Level::Neon(_) => "NEON",
            _ => "portable",
        };
        Device::new(&format!("CPU ({instructions})"), DeviceKind::Cpu, Self(level))
    }

    /// A device for each instruction set that this machine has.
    #[cfg(test)]
    pub fn every_level() -> Vec<Device> {
        let best = Level::new();
        let levels = cfg_select! {
            any(target_arch = "x86", target_arch = "x86_64") => {
                [
                    best.as_avx512().map(Level::Avx512),
                    best.as_avx2().map(Level::Avx2),
                    best.as_sse4_2().map(Level::Sse4_2),
                    best.as_sse2().map(Level::Sse2),
                ]
            }
            _ => [Some(best)],
        };
        levels.into_iter().flatten().map(Self::device).collect()
    }
}

impl Backend for Cpu {
    fn load(&self, program: Arc<Program>) -> Result<Arc<dyn Sampler>, DeviceError> {
        Ok(Arc::new(Loaded { level: self.0, program, evaluators: Pool::default(), records: Pool::default() }))
    }
}

struct Loaded {
    level: Level,
    program: Arc<Program>,
    evaluators: Pool<(Evaluator, Masks)>,
    records: Pool<Vec<u32>>,
}

impl Loaded {
    fn scratch(&self) -> (Evaluator, Masks) {
        (Evaluator::new(&self.program.tape), Masks::new(&self.program.tape))
    }
}

/// Each tile's coordinates, and the index of its first column among all of them.
fn tiles([xs, ys, zs]: Axes<'_>) -> impl Iterator<Item = (Axes<'_>, usize)> {
    zs.chunks(TILE).enumerate().flat_map(move |(row, tile_zs)| {
        xs.chunks(TILE).enumerate().map(move |(n, tile_xs)| ([tile_xs, ys, tile_zs], (row * xs.len() + n) * TILE))
    })
}

impl Sampler for Loaded {
    fn values(&self, axes @ [xs, _, zs]: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        let (evaluator, _) = &mut *self.evaluators.lend_or(|| self.scratch());
        for (tile, first) in tiles(axes) {
            let target = Target { values: &mut out[first..], row: xs.len(), layer: xs.len() * zs.len() };
            dispatch!(self.level, simd => evaluator.values(simd, &self.program, &self.program.tape, tile, target));
        }
        Ok(())
    }

    fn survey(&self, axes @ [xs, ys, zs]: Axes<'_>) -> Result<Pending, DeviceError> {
        let (evaluator, masks) = &mut *self.evaluators.lend_or(|| self.scratch());
        let layout = RecordLayout::new(&self.program, ys.len());
        let mut records = self.records.lend_or(Vec::new);
        pack::grow(&mut records, xs.len() * zs.len() * layout.words());
        for (tile, first) in tiles(axes) {
            dispatch!(self.level, simd => masks.compute(simd, &self.program, evaluator, tile));
            let values: Vec<_> =
                self.program.tape.outputs[..layout.values].iter().map(|&id| evaluator.view(id)).collect();
            for row in 0..tile[2].len() {
                let records = records[(first + row * xs.len()) * layout.words()..].chunks_exact_mut(layout.words());
                for (column, record) in (row * tile[0].len()..).zip(records.take(tile[0].len())) {
                    let (value_words, mask_words) = record.split_at_mut(layout.values);
                    value_words.iter_mut().zip(&values).for_each(|(word, view)| *word = view.at(column).to_bits());
                    masks.copy_column(column, mask_words);
                }
            }
        }
        Ok(Box::new(|| Ok(Box::new(records))))
    }
}
