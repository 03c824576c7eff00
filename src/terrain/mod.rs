//! From a backend's survey to chunks: biomes, column builders, caves and features.

mod bits;
mod canvas;
mod caves;
mod column;
mod features;
mod ground;
mod nearby;
mod plugins;
mod rulebook;
mod stack;
mod surface;
mod surveyed;

use std::sync::Arc;

pub use column::{Column, ColumnBuilder};
pub use features::{Dice, Feature, Site};
pub use plugins::{PluginError, Plugins};
pub(crate) use stack::Stack;
pub use surface::Surface;
pub(crate) use surveyed::{PendingSurvey, Record, Surveyed};

use crate::backend::{DeviceError, RecordLayout, Sampler};
use crate::chunk::{CHUNK_SIDE, Chunk, ChunkPos, ColumnPos, Grid};
use crate::field::{Graph, Id, Program};
use crate::profile::{self, Stage};
use crate::world::{Seed, World};
use canvas::Canvas;
use features::Scatter;
use ground::{Bench, Ground};
use plugins::Resolved;

/// Margins are multiples of this, so that a survey's tiles stay in step with common lattices.
const MARGIN_STEP: u32 = 8;

/// Everything that decides chunks.
pub(crate) struct Terrain {
    pub world: World,
    pub seed: Seed,
    pub plugins: Resolved,
    pub program: Arc<Program>,
    features: Vec<Scatter>,
    /// How many columns beyond its own a chunk depends on.
    margin: i32,
    /// Whether only each column's top block is wanted.
    is_overview: bool,
}

impl Terrain {
    pub fn new(world: &World, seed: Seed, plugins: &Plugins) -> Result<Self, PluginError> {
        let (file, survey) = (&*world.file, &world.file.survey);
        let plugins = Resolved::new(file, plugins)?;
        let fields = Program::compile(&file.scope.graph, &survey.values, &survey.masks, seed.bits(), &plugins.inputs);
        let program = Arc::new(Program { rulebook: rulebook::write(file), ..fields });
        let features = Scatter::all(file, seed, &plugins);
        let margin = features.iter().map(Scatter::margin).max().unwrap_or(0) + i32::from(file.seal_caves);
        let margin = (margin as u32).next_multiple_of(MARGIN_STEP) as i32;
        Ok(Self { world: world.clone(), seed, plugins, program, features, margin, is_overview: false })
    }

    /// The terrain without caves or features, for looking at columns that are `step` apart.
    pub fn overview(&self, step: u32) -> Self {
        let (world, plugins, seed) = (self.world.seen_at(step), self.plugins.clone(), self.seed);
        let (graph, survey) = (&world.file.scope.graph, &world.file.survey);
        let program =
            Arc::new(Program::compile(graph, &survey.values, &survey.masks[..1], seed.bits(), &plugins.inputs));
        Self { world, seed, plugins, program, features: Vec::new(), margin: 0, is_overview: true }
    }

    /// A program for the values of some nodes of the world's graph, or of one that has grown from it.
    pub fn program_of(&self, graph: &Graph, outputs: &[Id]) -> Arc<Program> {
        Arc::new(Program::compile(graph, outputs, &[], self.seed.bits(), &self.plugins.inputs))
    }

    /// For the survey of a square of chunks: the bytes of its records, and those that a device needs beside them.
    pub fn survey_bytes(&self, side: i32) -> [usize; 2] {
        let layout = RecordLayout::with_runs(&self.program, self.world.file.height());
        let side = side as usize * CHUNK_SIDE + 2 * self.margin as usize;
        [side * side * layout.words(), self.program.tape.working_values(side, self.world.file.height())]
            .map(|words| 4 * words)
    }

    fn survey_at(&self, sampler: &dyn Sampler, xs: &[i32], zs: &[i32]) -> Result<PendingSurvey, DeviceError> {
        let pending = sampler.survey([xs, &Vec::from_iter(self.world.heights()), zs])?;
        let (layout, corner, size) =
            (sampler.layout(self.world.file.height()), ColumnPos::new(xs[0], zs[0]), [xs.len(), zs.len()]);
        Ok(PendingSurvey { pending, layout, corner, size })
    }

    /// Starts the survey that `chunks` need. They should be close together, since it covers a rectangle.
    pub fn survey(&self, sampler: &dyn Sampler, chunks: &[ChunkPos]) -> Result<PendingSurvey, DeviceError> {
        let span = |axis: fn(ColumnPos) -> i32| -> Vec<i32> {
            let origins = chunks.iter().map(|chunk| axis(chunk.origin()));
            let (first, last) = origins.fold((i32::MAX, i32::MIN), |(first, last), at| (first.min(at), last.max(at)));
            (first - self.margin..last + CHUNK_SIDE as i32 + self.margin).collect()
        };
        self.survey_at(sampler, &span(|column| column.x), &span(|column| column.z))
    }

    /// Builds the `chunks` that `surveyed` was made for, one at a time. If a plug-in panics for one, the rest can
    /// still be built.
    pub fn build<'a>(&'a self, surveyed: &'a Surveyed, chunks: &'a [ChunkPos]) -> impl Iterator<Item = Chunk> {
        let (ground, mut spare) = (Ground::new(self, surveyed.sheet()), None);
        chunks.iter().map(move |position| {
            let _stage = profile::enter(|| Stage::Columns);
            let mut canvas = spare.take().unwrap_or_else(|| Canvas::new(&self.world.file, CHUNK_SIDE));
            canvas.paint(&ground, position.origin());
            spare.insert(canvas).to_chunk()
        })
    }

    fn survey_around(&self, sampler: &dyn Sampler, column: ColumnPos, margin: i32) -> Result<Surveyed, DeviceError> {
        let [xs, zs] = [column.x, column.z].map(|middle| Vec::from_iter(middle - margin..=middle + margin));
        self.survey_at(sampler, &xs, &zs)?.wait()
    }

    /// One column's surface, before features.
    pub fn surface(&self, sampler: &dyn Sampler, column: ColumnPos) -> Result<Option<Surface>, DeviceError> {
        let (surveyed, mut stack) =
            (self.survey_around(sampler, column, self.world.file.seal_caves.into())?, Stack::new(&self.world.file));
        Ground::new(self, surveyed.sheet()).build(
            &surveyed.sheet().record(column),
            &mut Bench::new(&self.world.file),
            &mut stack,
        );
        Ok(stack.surface(&self.world.file))
    }

    /// One column's surface, if it is on rock and features leave nothing but air above it.
    pub fn open_ground(&self, sampler: &dyn Sampler, column: ColumnPos) -> Result<Option<Surface>, DeviceError> {
        let (surveyed, mut canvas) =
            (self.survey_around(sampler, column, self.margin)?, Canvas::new(&self.world.file, 1));
        canvas.paint(&Ground::new(self, surveyed.sheet()), column);
        let (world, record) = (&self.world.file, surveyed.sheet().record(column));
        Ok(canvas.surfaces[0]
            .filter(|&surface| canvas.stacks[0].surface(world) == Some(surface) && surface.is_dry_land(world, &record)))
    }

    /// Calls `visit` with the record and runs of each column of a flat `grid`, x fastest. For an overview only.
    pub fn columns(
        &self,
        sampler: &dyn Sampler,
        grid: Grid,
        mut visit: impl FnMut(&Record<'_>, &Stack),
    ) -> Result<(), DeviceError> {
        let [xs, _, zs] = grid.coordinates();
        let (surveyed, mut stack) = (self.survey_at(sampler, &xs, &zs)?.wait()?, Stack::new(&self.world.file));
        let (ground, mut bench) = (Ground::new(self, surveyed.sheet()), Bench::new(&self.world.file));
        for (index, position) in zs.iter().flat_map(|&z| xs.iter().map(move |&x| ColumnPos::new(x, z))).enumerate() {
            let record = ground.sheet.nth(index, position);
            ground.build(&record, &mut bench, &mut stack);
            visit(&record, &stack);
        }
        Ok(())
    }
}
