//! The CPU backend. It works through tiles of 16 by 16 columns, and runs each operation on a slab of a few layers at
//! a time, which keeps the values in the first-level cache and the cost of interpreting the tape small.

mod arithmetic;
mod bumps;
mod evaluator;
mod extremes;
mod faces;
mod lattice;
mod masks;
mod noise;
mod pack;
mod picker;
mod pruner;
mod registers;
mod rows;

use std::sync::Arc;

use fearless_simd::{Level, dispatch};

use super::pool::Pool;
use super::{Backend, Device, DeviceError, DeviceKind, Done, Pending, RecordLayout, Sampler};
use crate::field::{Axes, Program};
use crate::profile::{self, Stage};
use evaluator::{Evaluator, Target};
use masks::Masks;
use pack::{Tile, tiles};

/// The side of a tile whose masks are decided together.
const TILE: usize = 16;

/// The side of an area. Wider ones waste less on their lattices' rims, until those outgrow the second-level cache.
const AREA: usize = 64;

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
        (Evaluator::new(&self.program, &self.program.tape), Masks::new(&self.program))
    }
}

impl Sampler for Loaded {
    fn values(&self, axes @ [xs, _, zs]: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        let ((evaluator, _), program) = (&mut *self.evaluators.lend_or(|| self.scratch()), &*self.program);
        for area in tiles(axes, [AREA; 2]) {
            let values = &mut out[area.zs.start * xs.len() + area.xs.start..];
            let target = Target { values, row: xs.len(), layer: xs.len() * zs.len() };
            dispatch!(self.level, simd => evaluator.values(simd, program, &program.tape, area.of(axes), target));
        }
        Ok(())
    }

    fn layout(&self, layers: usize) -> RecordLayout {
        RecordLayout::new(&self.program, layers)
    }

    fn survey(&self, axes @ [xs, ys, zs]: Axes<'_>) -> Result<Box<dyn Pending>, DeviceError> {
        let ((evaluator, masks), program) = (&mut *self.evaluators.lend_or(|| self.scratch()), &*self.program);
        let words = self.layout(ys.len()).words();
        let mut records = self.records.lend_or(Vec::new);
        pack::grow(&mut records, xs.len() * zs.len() * words);
        for area in tiles(axes, [AREA; 2]) {
            dispatch!(self.level, simd => evaluator.cover(simd, program, &program.tape, area.of(axes)));
            for tile in tiles(area.of(axes), [TILE; 2]) {
                let first = (area.zs.start + tile.zs.start) * xs.len() + area.xs.start + tile.xs.start;
                dispatch!(self.level, simd => {
                    evaluator.start(simd, program, &program.tape, area.of(axes), tile);
                    masks.compute(simd, program, evaluator, ys);
                });
                write_records(program, evaluator, masks, &mut records[first * words..], xs.len() * words);
            }
        }
        Ok(Box::new(Done(Box::new(records))))
    }
}

/// Writes the records of the tile that has just been computed, with `stride` words from one row to the next.
fn write_records(program: &Program, evaluator: &Evaluator, masks: &Masks, out: &mut [u32], stride: usize) {
    let _stage = profile::enter(|| Stage::Records);
    let (plane, values) = (&evaluator.plane, program.values());
    let (Tile { xs, zs }, words) = (&plane.tile, values + masks.certain.len());
    for row in 0..zs.len() {
        let (records, first) = (&mut out[row * stride..][..xs.len() * words], row * xs.len());
        records.chunks_exact_mut(words).for_each(|record| record[values..].copy_from_slice(&masks.certain));
        for (word, &id) in program.tape.outputs[..values].iter().enumerate() {
            match evaluator.registers.view(plane, id).columns(first, xs.len()) {
                &[all] => (0..xs.len()).for_each(|column| records[column * words + word] = all.to_bits()),
                each => {
                    each.iter().enumerate().for_each(|(column, own)| records[column * words + word] = own.to_bits())
                }
            }
        }
        for (word, bits) in &masks.sampled {
            let each = &bits.as_flattened()[first..][..xs.len()];
            each.iter().enumerate().for_each(|(column, own)| records[column * words + values + word] |= own);
        }
    }
}
