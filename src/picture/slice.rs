//! Cuts through the world, from floor to ceiling.

use std::collections::HashMap;

use parking_lot::Mutex;

use super::Picture;
use super::color::{encode, linear, speckle};
use crate::chunk::{BlockId, Chunk, ColumnPos};
use crate::job::{ChunkSource, JobError};
use crate::world::{BlockKind, World};

const CAVE: [u8; 3] = [0x16, 0x14, 0x1c];

/// These `columns` side by side, with a row for each block of height.
pub fn slice(source: &ChunkSource, columns: &[ColumnPos]) -> Result<Picture, JobError> {
    let (world, mut places) = (source.world(), HashMap::<_, Vec<_>>::new());
    columns.iter().enumerate().for_each(|(n, column)| places.entry(column.chunk()).or_default().push(n));
    let cuts = Mutex::new(vec![Vec::new(); columns.len()]);
    source.for_each(places.keys().copied(), |chunk| {
        for &n in &places[&chunk.position()] {
            let pixels = cut(world, &chunk, columns[n]);
            cuts.lock()[n] = pixels;
        }
    })?;
    let cuts = cuts.into_inner();
    let pixels = (0..world.file.height()).flat_map(|row| cuts.iter().map(move |cut| cut[row]));
    Ok(Picture { size: [columns.len() as u32, world.file.height() as u32], pixels: pixels.collect() })
}

/// A column's pixels, from the ceiling down. Air between two bodies of rock is dark.
fn cut(world: &World, chunk: &Chunk, column: ColumnPos) -> Vec<[u8; 3]> {
    let (mut pixels, mut rock_above) = (Vec::new(), 0);
    for run in chunk.runs(column).rev() {
        let block = world.block(run.block);
        // A bough or a roof is too thin to make a cave.
        let is_cave = run.block == BlockId::AIR && rock_above > 2 && run.y.start > world.file.min_y;
        pixels.extend(run.y.clone().rev().map(|y| match block.kind() {
            BlockKind::Air if is_cave => CAVE,
            BlockKind::Air | BlockKind::Liquid => block.color(),
            _ => encode(linear(block.color()) * (0.94 + 0.12 * speckle([column.x, y, column.z]))),
        }));
        rock_above += if block.kind() == BlockKind::Solid { run.y.len() } else { 0 };
    }
    pixels
}
