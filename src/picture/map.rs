//! Maps from above, and slices from the side.

use parking_lot::Mutex;

use super::color::{encode, linear, speckle};
use super::relief::{Spot, shades};
use super::{Picture, SIDES, STEPS, check};
use crate::chunk::{BlockId, BlockPos, Chunk, ColumnPos, Grid, RangeError};
use crate::pregen::{ChunkSource, JobError};
use crate::scheduler::in_parallel;
use crate::world::{BlockKind, World};

/// Up to this many blocks a pixel, a map is drawn from whole chunks, with their trees, caves and structures.
const MOST_DETAILED_SCALE: u32 = 2;

const CAVE: [u8; 3] = [0x16, 0x14, 0x1c];

/// The direction in which a slice runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Along {
    /// From west to east.
    X,
    /// From north to south.
    Z,
}

/// A rectangle of the world, north up.
///
/// ```
/// use terrane::picture::Map;
/// use terrane::{ColumnPos, Generator, Seed, World};
///
/// let generator = Generator::new(&World::preset("overworld")?, Seed::new(42))?;
/// let picture = Map::new(ColumnPos::new(0, 0), [160, 90], 16)?.relief(&generator.into())?;
/// assert_eq!(picture.pixels().len(), 160 * 90);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Map {
    center: ColumnPos,
    grid: Grid,
}

impl Map {
    /// A map of `size` pixels around `center`, with `scale` blocks to a pixel.
    pub fn new(center: ColumnPos, size: [u32; 2], scale: u32) -> Result<Self, RangeError> {
        size.into_iter().try_for_each(|side| check("side of a picture", side, SIDES))?;
        check("number of blocks a pixel", scale, STEPS)?;
        center.check()?;
        let start = |middle: i32, pixels: u32| {
            let start = i64::from(middle) - i64::from(pixels / 2) * i64::from(scale);
            i32::try_from(start).map_err(|_| RangeError::PastLimit(start))
        };
        let corner = BlockPos::new(start(center.x, size[0])?, 0, start(center.z, size[1])?);
        Ok(Self { center, grid: Grid::with_step(corner, [size[0], 1, size[1]], scale)? })
    }

    /// The column that the top left pixel shows.
    pub fn corner(&self) -> ColumnPos {
        self.grid.from().column()
    }

    /// The colours of the ground, shaded by its relief.
    pub fn relief(&self, source: &ChunkSource) -> Result<Picture, JobError> {
        self.draw(source, |spot, shade| encode(linear(spot.color) * shade))
    }

    /// Each biome's colour, lightly shaded.
    pub fn biomes(&self, source: &ChunkSource) -> Result<Picture, JobError> {
        self.draw(source, |spot, shade| encode(linear(source.world().biome(spot.biome).color()) * (0.6 + 0.4 * shade)))
    }

    /// A cut through the center from floor to ceiling, with a row for each block of height.
    pub fn slice(&self, source: &ChunkSource, along: Along) -> Result<Picture, JobError> {
        let (world, from, [width, _, depth]) = (source.world(), self.grid.from(), self.grid.size());
        let line = match along {
            Along::X => Grid::with_step(BlockPos { z: self.center.z, ..from }, [width, 1, 1], self.grid.step())?,
            Along::Z => Grid::with_step(BlockPos { x: self.center.x, ..from }, [1, 1, depth], self.grid.step())?,
        };
        let columns = gather(source, line, Vec::new(), |chunk, column| cut(world, chunk, column))?;
        let pixels = (0..world.0.height()).flat_map(|row| columns.iter().map(move |column| column[row]));
        Ok(Picture { size: [columns.len() as u32, world.0.height() as u32], pixels: pixels.collect() })
    }

    fn spots(&self, source: &ChunkSource) -> Result<Vec<Spot>, JobError> {
        let Some(generator) = source.generator.as_ref().filter(|_| self.grid.step() > MOST_DETAILED_SCALE) else {
            return gather(source, self.grid, Spot::UNSEEN, |chunk, column| {
                Spot::of_runs(
                    source.world(),
                    chunk.biome(column).expect("the column is the chunk's"),
                    chunk.runs(column).rev(),
                )
            });
        };
        let spots = Mutex::new(vec![Spot::UNSEEN; self.grid.count() as usize]);
        let overview = generator.overview(self.grid.step());
        in_parallel(source.threads(), overview.parts(self.grid), |part| {
            let found = overview.describe(self.grid, part, Spot::of_record);
            found.map(|found| self.grid.paste(&part, &found, &mut spots.lock()))
        })?;
        Ok(spots.into_inner())
    }

    fn draw(&self, source: &ChunkSource, paint: impl Fn(&Spot, f32) -> [u8; 3] + Sync) -> Result<Picture, JobError> {
        let (spots, [width, _, height]) = (self.spots(source)?, self.grid.size());
        let (rows, mut pixels) = (Vec::from_iter(spots.chunks(width as usize)), vec![[0; 3]; spots.len()]);
        in_parallel(source.threads(), pixels.chunks_mut(width as usize).enumerate(), |(z, pixels)| {
            let around = [z.saturating_sub(1), z, (z + 1).min(rows.len() - 1)].map(|z| rows[z]);
            for ((pixel, spot), shade) in pixels.iter_mut().zip(rows[z]).zip(shades(around, self.grid.step())) {
                *pixel = paint(spot, shade);
            }
            Ok::<_, JobError>(())
        })?;
        Ok(Picture { size: [width, height], pixels })
    }
}

/// Describes each column of a flat `grid` from its chunk, x fastest.
fn gather<T: Clone + Send>(
    source: &ChunkSource,
    grid: Grid,
    blank: T,
    describe: impl Fn(&Chunk, ColumnPos) -> T + Sync,
) -> Result<Vec<T>, JobError> {
    let ([xs, _, zs], all) = (grid.coordinates(), Mutex::new(vec![blank; grid.count() as usize]));
    source.for_each(grid.chunks(), |chunk| {
        let index =
            |column: ColumnPos| Some(zs.binary_search(&column.z).ok()? * xs.len() + xs.binary_search(&column.x).ok()?);
        let found: Vec<_> =
            chunk.columns().filter_map(|column| Some((index(column)?, describe(&chunk, column)))).collect();
        let mut all = all.lock();
        found.into_iter().for_each(|(index, description)| all[index] = description);
    })?;
    Ok(all.into_inner())
}

/// A column's pixels, from the ceiling down. Air between two bodies of rock is dark.
fn cut(world: &World, chunk: &Chunk, column: ColumnPos) -> Vec<[u8; 3]> {
    let (mut pixels, mut rock_above) = (Vec::new(), 0);
    for run in chunk.runs(column).rev() {
        let block = world.block(run.block);
        // A bough or a roof is too thin to make a cave.
        let is_cave = run.block == BlockId::AIR && rock_above > 2 && run.y.start > world.0.min_y;
        pixels.extend(run.y.clone().rev().map(|y| match block.kind() {
            BlockKind::Air if is_cave => CAVE,
            BlockKind::Air | BlockKind::Liquid => block.color(),
            _ => encode(linear(block.color()) * (0.94 + 0.12 * speckle([column.x, y, column.z]))),
        }));
        rock_above += if block.kind() == BlockKind::Solid { run.y.len() } else { 0 };
    }
    pixels
}
