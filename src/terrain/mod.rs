//! From a backend's survey to chunks: biomes, column builders and caves.

mod caves;
mod column;
mod ground;
mod plugins;
mod surveyed;

use std::sync::Arc;

pub use column::{Column, ColumnBuilder};
pub use plugins::{MissingPlugin, Plugins};
pub(crate) use surveyed::Surveyed;

use crate::backend::{DeviceError, RecordLayout, Sampler};
use crate::chunk::{CHUNK_SIDE, COLUMNS, Chunk, ChunkPos, ColumnPos};
use crate::field::{Id, Program};
use crate::world::{Seed, World};
use column::Stack;
use ground::Ground;
use plugins::Resolved;

/// Margins are multiples of this, so that a survey's tiles stay in step with common lattices.
const MARGIN_STEP: i32 = 8;

/// Everything that decides chunks.
pub(crate) struct Terrain {
    pub world: World,
    pub seed: Seed,
    pub plugins: Resolved,
    pub program: Arc<Program>,
    /// How many columns beyond its own a chunk depends on.
    margin: i32,
}

/// Waits for a survey.
pub(crate) type PendingSurvey = Box<dyn FnOnce() -> Result<Surveyed, DeviceError> + Send>;

impl Terrain {
    pub fn new(world: &World, seed: Seed, plugins: &Plugins) -> Result<Self, MissingPlugin> {
        let file = &*world.0;
        let plugins = Resolved::new(file, plugins)?;
        let program =
            Program::compile(&file.graph, &file.survey.values, &file.survey.masks, seed.bits(), &plugins.inputs);
        let margin = if file.seal_caves { MARGIN_STEP } else { 0 };
        Ok(Self { world: world.clone(), seed, plugins, program: Arc::new(program), margin })
    }

    /// A program for the values of some of the world's fields.
    pub fn program_of(&self, fields: &[Id]) -> Arc<Program> {
        Arc::new(Program::compile(&self.world.0.graph, fields, &[], self.seed.bits(), &self.plugins.inputs))
    }

    fn layout(&self) -> RecordLayout {
        RecordLayout::new(&self.program, self.world.0.height())
    }

    /// The size of the survey of a square of chunks.
    pub fn survey_bytes(&self, side: i32) -> usize {
        (side as usize * CHUNK_SIDE + 2 * self.margin as usize).pow(2) * self.layout().words() * 4
    }

    /// Starts the survey that `chunks` need. They should be close together, since it covers a rectangle.
    pub fn survey(&self, sampler: &dyn Sampler, chunks: &[ChunkPos]) -> Result<PendingSurvey, DeviceError> {
        let span = |axis: fn(ColumnPos) -> i32| -> Vec<i32> {
            let origins = chunks.iter().map(|chunk| axis(chunk.origin()));
            let (first, last) = origins.fold((i32::MAX, i32::MIN), |(first, last), at| (first.min(at), last.max(at)));
            (first - self.margin..last + CHUNK_SIDE as i32 + self.margin).collect()
        };
        let (xs, ys, zs) = (span(|column| column.x), Vec::from_iter(self.world.heights()), span(|column| column.z));
        let pending = sampler.survey([&xs, &ys, &zs])?;
        let (layout, amounts, corner, width) =
            (self.layout(), self.world.0.survey.amounts, ColumnPos::new(xs[0], zs[0]), xs.len());
        Ok(Box::new(move || Ok(Surveyed { records: pending()?, layout, amounts, corner, width })))
    }

    /// Builds the `chunks` that `surveyed` was made for, one at a time.
    pub fn build<'a>(&'a self, surveyed: &'a Surveyed, chunks: &'a [ChunkPos]) -> impl Iterator<Item = Chunk> {
        let mut ground = Ground::new(self, surveyed.sheet());
        let mut stacks = vec![Stack::default(); COLUMNS];
        chunks.iter().map(move |&position| {
            let biomes: Vec<_> =
                position.columns().zip(&mut stacks).map(|(column, stack)| ground.build(column, stack)).collect();
            let runs = stacks.iter().map(|stack| stack.packed.len()).sum();
            let mut chunk = Chunk::without_columns(position, self.world.0.min_y, runs);
            biomes.into_iter().zip(&stacks).for_each(|(biome, stack)| chunk.push_column(biome, &stack.packed));
            chunk
        })
    }
}
