//! The definition of a chunk. It goes one column at a time and one block at a time, and skips nothing.
//!
//! 1. `fields` says where there is rock, cave, sea and sky, and gives each column its biome.
//! 2. `ground` turns that into blocks: builders cover the rock, and caves are sealed against liquids.
//! 3. `features` finds each try that reaches a column, and `paint` applies its strokes.
//!
//! The conformance suite holds every device to this.

mod blocks;
mod features;
mod fields;
mod ground;
mod paint;

use std::sync::Arc;

use super::seeded::Terrain;
use super::shapes::Neighbours;
use crate::chunk::{Chunk, ChunkPos, PackedRun};
use crate::field::Program;
use crate::terrain::plugins::ColumnBlocks;
use fields::Fields;
use ground::Ground;

pub struct PlainTerrain {
    terrain: Arc<Terrain>,
    program: Arc<Program>,
}

impl PlainTerrain {
    pub fn new(terrain: Arc<Terrain>) -> Self {
        Self { program: Fields::program(&terrain), terrain }
    }

    pub fn chunk(&self, position: ChunkPos) -> Chunk {
        let rules = &self.terrain.world.rules;
        let ground = Ground::new(&self.terrain, Fields::new(rules, &self.program));
        let mut chunk = Chunk::without_columns(position, rules.min_y, 0);
        for column in position.columns() {
            let runs = features::decorated(&ground, column, Neighbours::Heeded).runs().into_iter();
            let runs = runs.map(|run| PackedRun { block: run.block, end: (run.y.end - rules.min_y) as u16 });
            chunk.push_column(ground.fields.settings(column).biome(), |all| all.extend(runs));
        }
        chunk
    }
}
