//! What is made from records: chunks, and the answers to questions about single columns.

use super::canvas::Canvas;
use super::compiled::CompiledTerrain;
use super::far::FarColumn;
use super::features::Decorator;
use super::ground::{Ground, Scratch};
use super::record::Records;
use super::runs::RunList;
use crate::chunk::{CHUNK_SIDE, Chunk, ChunkPos, ColumnPos, PackedRun};
use crate::profile::{self, Stage};
use crate::terrain::shapes::Neighbours;
use crate::terrain::surface::Surface;

impl CompiledTerrain {
    /// Makes the `chunks` that `records` were computed for, one at a time. If a plug-in panics for one, the rest can
    /// still be made.
    pub fn chunks<'a>(&'a self, records: &'a Records, chunks: &'a [ChunkPos]) -> impl Iterator<Item = Chunk> {
        let (ground, mut spare) = (Ground::new(self, records.grid()), None);
        chunks.iter().map(move |position| {
            let _stage = profile::enter(|| Stage::Columns);
            let new = || Decorator::new(&self.rules, CHUNK_SIDE, Neighbours::Heeded);
            let mut decorator = spare.take().unwrap_or_else(new);
            decorator.make(&ground, position.origin());
            spare.insert(decorator).canvas.to_chunk()
        })
    }

    /// One chunk from the host, without its features and with them.
    pub fn bare_and_finished(&self, position: ChunkPos) -> [Chunk; 2] {
        let [xs, _, zs] = self.axes_for(&[position]);
        let (records, mut bare) = (self.records_on_host(&xs, &zs), Canvas::new(&self.rules, CHUNK_SIDE));
        bare.build(&Ground::new(self, records.grid()), position.origin());
        [bare.to_chunk(), self.chunks(&records, &[position]).next().expect("one was asked for")]
    }

    /// One column's surface, before features.
    pub fn surface(&self, column: ColumnPos) -> Option<Surface> {
        let records = self.records_around(column, self.rules.column_sight());
        Ground::new(self, records.grid()).column(column).surface(&self.rules.blocks)
    }

    /// The heights at which the `caves` field carves a column's rock.
    pub fn carved_heights(&self, column: ColumnPos) -> Vec<i32> {
        let records = self.records_around(column, 0);
        let carved = records.grid().record(column).carved();
        self.terrain.world.heights().filter(|y| carved.is_set(y - self.rules.min_y)).collect()
    }

    /// One column's surface, if it is dry land and features leave nothing but air above it.
    pub fn open_ground(&self, column: ColumnPos) -> Option<Surface> {
        let records = self.records_around(column, self.sight);
        let mut decorator = Decorator::new(&self.rules, 1, Neighbours::Heeded);
        decorator.make(&Ground::new(self, records.grid()), column);
        let Canvas { columns, surfaces, .. } = &decorator.canvas;
        let finished = FarColumn { compiled: self, record: records.grid().record(column), runs: &columns[0] };
        finished.dry_land().filter(|&surface| surfaces[0] == Some(surface))
    }

    /// The first column of `expected` whose fields or blocks differ in `found`. That has the same x, and has the rows
    /// of `expected` from its `first_row` on. Features are made on the host, so equal columns give equal chunks.
    pub fn first_difference(&self, found: &Records, expected: &Records, first_row: usize) -> Option<ColumnPos> {
        let (ground, found) = (Ground::new(self, expected.grid()), found.grid());
        let (grid, mut scratch, mut runs) = (ground.records, Scratch::new(&self.rules), RunList::new(&self.rules));
        let [width, depth] = grid.size;
        let differs = |&index: &usize| {
            // Columns that are really far apart count as neighbours here, as they do on the device.
            let place = ColumnPos::new(grid.corner.x + (index % width) as i32, grid.corner.z + (index / width) as i32);
            let (own, other) = (grid.nth(index, place), found.nth(first_row * width + index, place));
            let built = other.runs().filter(|_| grid.covers(place, self.rules.column_sight()));
            own.fields() != other.fields()
                || built.is_some_and(|[count, built @ ..]| {
                    ground.build_on_host(&own, &mut scratch, &mut runs);
                    let built = built.get(..*count as usize).unwrap_or_default();
                    !built.iter().map(|&word| PackedRun::from_word(word)).eq(runs.packed().iter().copied())
                })
        };
        (0..width * depth)
            .find(differs)
            .map(|index| ColumnPos::new(expected.xs[index % width], expected.zs[index / width]))
    }
}
