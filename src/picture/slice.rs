//! A cut through the world from floor to ceiling.

use std::collections::HashMap;
use std::ops::Range;

use parking_lot::Mutex;

use super::color::{encode, linear, speckle};
use super::{Picture, THINNEST_ROOF};
use crate::chunk::{CHUNK_SIDE, CaveSpan, Chunk, ColumnPos, Run};
use crate::job::{ChunkSource, JobError};
use crate::rules::BlockKind;
use crate::world::World;

const CAVE: [u8; 3] = [0x16, 0x14, 0x1c];

/// One column of a slice.
#[derive(Clone, Default)]
struct Cut {
    runs: Vec<Run>,
    gaps: Vec<Gap>,
    spans: Vec<CaveSpan>,
}

/// A stretch of a column that is neither solid nor liquid.
#[derive(Clone)]
struct Gap {
    y: Range<i32>,
    /// Whether it has rock above it.
    is_roofed: bool,
    /// Whether it is known to be joined to the sky, or to the void below.
    is_open: bool,
}

/// These `columns` side by side, with a row for each block of height. Air is drawn as sky where it is open to the sky,
/// through the slice or through its own chunk, and is dark where it is shut in or is a cave that has been carved.
/// A cave biome tints its air and its rock.
pub fn slice(source: &ChunkSource, columns: &[ColumnPos]) -> Result<Picture, JobError> {
    let (world, mut places) = (source.world(), HashMap::<_, Vec<_>>::new());
    columns.iter().enumerate().for_each(|(n, column)| places.entry(column.chunk()).or_default().push(n));
    let cuts = Mutex::new(vec![Cut::default(); columns.len()]);
    source.for_each(places.keys().copied(), |chunk| {
        let mut gaps = Vec::from_iter(chunk.columns().map(|column| gaps_in(world, &chunk, column)));
        flood(&mut gaps, CHUNK_SIDE);
        for &n in &places[&chunk.position()] {
            let (runs, index) = (chunk.runs(columns[n]).collect(), columns[n].index());
            let spans = chunk.cave_spans.iter().filter(|span| usize::from(span.column) == index).cloned().collect();
            cuts.lock()[n] = Cut { runs, gaps: gaps[index].clone(), spans };
        }
    })?;
    let mut cuts = cuts.into_inner();
    let mut gaps = Vec::from_iter(cuts.iter_mut().map(|cut| std::mem::take(&mut cut.gaps)));
    flood(&mut gaps, columns.len());
    let drawn = Vec::from_iter((0..columns.len()).map(|n| draw(source, columns[n], &cuts[n], &gaps[n])));
    let pixels = (0..world.rules.height()).flat_map(|row| drawn.iter().map(move |column| column[row]));
    Ok(Picture { size: [columns.len() as u32, world.rules.height() as u32], pixels: pixels.collect() })
}

/// A column's gaps, from the ceiling down.
fn gaps_in(world: &World, chunk: &Chunk, column: ColumnPos) -> Vec<Gap> {
    let (mut gaps, mut rock_above) = (Vec::<Gap>::new(), 0);
    for Run { block, y } in chunk.runs(column).rev() {
        match world.block(block).kind() {
            BlockKind::Solid => rock_above += y.len(),
            BlockKind::Liquid => {}
            _ => {
                let end = gaps.pop_if(|above| above.y.start == y.end).map_or(y.end, |above| above.y.end);
                let is_roofed = rock_above >= THINNEST_ROOF;
                gaps.push(Gap { y: y.start..end, is_roofed, is_open: !is_roofed || y.start == world.rules.min_y });
            }
        }
    }
    gaps
}

/// Opens every gap that a chain of gaps joins to an open one. `columns` are in rows of this `width`.
fn flood(columns: &mut [Vec<Gap>], width: usize) {
    let open = |(n, gaps): (usize, &Vec<Gap>)| {
        Vec::from_iter(gaps.iter().filter(|gap| gap.is_open).map(|gap| (n, gap.y.clone())))
    };
    let mut front = Vec::from_iter(columns.iter().enumerate().flat_map(open));
    while let Some((n, y)) = front.pop() {
        let along = [n.wrapping_sub(1), n + 1].into_iter().filter(|other| other / width == n / width);
        for other in along.chain([n.wrapping_sub(width), n + width]) {
            let gaps = columns.get_mut(other).into_iter().flatten();
            for gap in gaps.filter(|gap| !gap.is_open && gap.y.start < y.end && y.start < gap.y.end) {
                gap.is_open = true;
                front.push((other, gap.y.clone()));
            }
        }
    }
}

/// A column's pixels, from the ceiling down.
fn draw(source: &ChunkSource, column: ColumnPos, Cut { runs, spans, .. }: &Cut, gaps: &[Gap]) -> Vec<[u8; 3]> {
    let terrain = source.generator.as_ref().map(|generator| &generator.compiled);
    let is_doubtful = gaps.iter().any(|gap| gap.is_roofed && gap.is_open);
    let carved = terrain.filter(|_| is_doubtful).map_or(Vec::new(), |terrain| terrain.carved_heights(column));
    let is_cave =
        |y: i32| gaps.iter().any(|gap| gap.y.contains(&y) && gap.is_roofed && (!gap.is_open || carved.contains(&y)));
    let blocks = runs.iter().rev().flat_map(|run| run.y.clone().rev().map(|y| (y, source.world().block(run.block))));
    let tinted = |color: [u8; 3], y: i32, share: f32| {
        let span = spans.iter().find(|span| span.levels.contains(&((y - source.world().rules.min_y) as u16)));
        span.map_or(color, |span| encode(linear(color).lerp(linear(source.world().biome(span.biome).color()), share)))
    };
    let pixels = blocks.map(|(y, block)| match block.kind() {
        BlockKind::Air if is_cave(y) => tinted(CAVE, y, 0.12),
        BlockKind::Air | BlockKind::Liquid => block.color(),
        _ => tinted(encode(linear(block.color()) * (0.94 + 0.12 * speckle([column.x, y, column.z]))), y, 0.15),
    });
    pixels.collect()
}
