//! A square of columns while they are being made: a chunk, or one column.

use std::ops::Range;

use super::ground::{Ground, Scratch};
use super::runs::{COPY, RunList};
use crate::chunk::{BiomeId, Chunk, ColumnPos};
use crate::rules::Rules;
use crate::terrain::surface::Surface;

pub struct Canvas {
    corner: ColumnPos,
    side: i32,
    /// The columns on each side that are made only for plants on walls to see: 0 or 1. `corner` and `side` include them.
    pub rim: i32,
    /// These have an entry for each column, x fastest.
    pub columns: Vec<RunList>,
    pub biomes: Vec<BiomeId>,
    /// As they were before features.
    pub surfaces: Vec<Option<Surface>>,
    /// For looking at other columns.
    spare: RunList,
    scratch: Scratch,
}

impl Canvas {
    pub fn new(rules: &Rules, side: usize, has_rim: bool) -> Self {
        let side = side + 2 * usize::from(has_rim);
        Self {
            corner: ColumnPos::new(0, 0),
            side: side as i32,
            rim: has_rim.into(),
            columns: vec![RunList::new(rules); side * side],
            biomes: Vec::new(),
            surfaces: Vec::new(),
            spare: RunList::new(rules),
            scratch: Scratch::new(rules),
        }
    }

    /// Builds the columns from `corner` on, without features.
    pub fn build(&mut self, ground: &Ground<'_>, corner: ColumnPos) {
        let corner = ColumnPos::new(corner.x - self.rim, corner.z - self.rim);
        self.corner = corner;
        self.biomes.clear();
        self.surfaces.clear();
        for z in corner.z..corner.z + self.side {
            ground.records.fetch(ColumnPos::new(corner.x, z), self.side as usize);
        }
        for (row, z) in self.columns.chunks_exact_mut(self.side as usize).zip(corner.z..) {
            for (runs, x) in row.iter_mut().zip(corner.x..) {
                self.biomes.push(ground.build(&ground.records.record(ColumnPos::new(x, z)), &mut self.scratch, runs));
                self.surfaces.push(runs.surface(&ground.rules.blocks));
            }
        }
    }

    /// Any column of the `ground`, before features.
    pub fn bare(&mut self, ground: &Ground<'_>, column: ColumnPos) -> &RunList {
        ground.build(&ground.records.record(column), &mut self.scratch, &mut self.spare);
        &self.spare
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

    pub fn to_chunk(&self, ground: &Ground<'_>) -> Chunk {
        let (rim, side) = (self.rim as usize, self.side as usize);
        let position = ColumnPos::new(self.corner.x + self.rim, self.corner.z + self.rim).chunk();
        let runs: usize = self.columns.iter().map(|column| column.packed().len()).sum();
        let mut chunk = Chunk::without_columns(position, ground.rules.min_y, runs + COPY);
        for row in (rim..side - rim).map(|z| z * side + rim..(z + 1) * side - rim) {
            for (&biome, column) in self.biomes[row.clone()].iter().zip(&self.columns[row]) {
                chunk.push_column(biome, |runs| column.append_to(runs));
            }
        }
        if !ground.compiled.zones.is_empty() {
            for column in position.columns() {
                for (rule, y) in ground.compiled.underground().spans(&ground.records.record(column)) {
                    chunk.push_cave_biome(column, rule.biome, y);
                }
            }
        }
        chunk
    }
}
