//! A square of columns while they are being built: a chunk, or one column.

use std::ops::Range;

use super::features::{self, Neighbours, StructureTry};
use super::ground::{Bench, Ground};
use super::stack::{COPY, Stack};
use super::surface::Surface;
use crate::chunk::{BiomeId, Chunk, ColumnPos};
use crate::world::WorldFile;

pub struct Canvas {
    corner: ColumnPos,
    side: i32,
    /// These have an entry for each column, x fastest.
    pub stacks: Vec<Stack>,
    pub biomes: Vec<BiomeId>,
    /// As they were before features.
    pub surfaces: Vec<Option<Surface>>,
    /// For looking at other columns.
    pub spare: Stack,
    pub bench: Bench,
    /// The tries of structures that could be in the way of a feature which reaches these columns.
    pub structures: Vec<StructureTry>,
    /// Whether a feature may have left a block that falls over a gap.
    pub is_unsettled: bool,
}

impl Canvas {
    pub fn new(world: &WorldFile, side: usize) -> Self {
        Self {
            corner: ColumnPos::new(0, 0),
            side: side as i32,
            stacks: vec![Stack::new(world); side * side],
            biomes: Vec::new(),
            surfaces: Vec::new(),
            spare: Stack::new(world),
            bench: Bench::new(world),
            structures: Vec::new(),
            is_unsettled: false,
        }
    }

    /// Builds the columns from `corner` on, with their features.
    pub fn paint(&mut self, ground: &Ground<'_>, corner: ColumnPos, neighbours: Neighbours) {
        self.build(ground, corner);
        features::decorate(ground, self, neighbours);
    }

    /// The same without features.
    pub fn build(&mut self, ground: &Ground<'_>, corner: ColumnPos) {
        self.corner = corner;
        self.biomes.clear();
        self.surfaces.clear();
        for (row, z) in self.stacks.chunks_exact_mut(self.side as usize).zip(corner.z..) {
            for (stack, x) in row.iter_mut().zip(corner.x..) {
                self.biomes.push(ground.build(&ground.sheet.record(ColumnPos::new(x, z)), &mut self.bench, stack));
                self.surfaces.push(stack.surface(ground.world));
            }
        }
    }

    #[inline]
    pub fn index_of(&self, column: ColumnPos) -> Option<usize> {
        let (x, z) = (column.x - self.corner.x, column.z - self.corner.z);
        ((0..self.side).contains(&x) && (0..self.side).contains(&z)).then(|| (z * self.side + x) as usize)
    }

    /// The x and z of the columns within `distance` of the canvas.
    pub fn around(&self, distance: i32) -> [Range<i32>; 2] {
        [self.corner.x, self.corner.z].map(|start| start - distance..start + self.side + distance)
    }

    pub fn to_chunk(&self) -> Chunk {
        let runs: usize = self.stacks.iter().map(|stack| stack.packed().len()).sum();
        let mut chunk = Chunk::without_columns(self.corner.chunk(), self.stacks[0].min_y(), runs + COPY);
        self.biomes
            .iter()
            .zip(&self.stacks)
            .for_each(|(&biome, stack)| chunk.push_column(biome, |runs| stack.append_to(runs)));
        chunk
    }
}
