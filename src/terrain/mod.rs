//! From a backend's survey to chunks: biomes, column builders, caves and features.

mod audit;
mod bits;
mod canvas;
mod caves;
mod column;
mod corrections;
mod features;
mod ground;
mod nearby;
mod plugins;
mod rulebook;
mod settle;
mod stack;
mod surface;
mod surveyed;

use std::sync::{Arc, OnceLock};

pub use column::{Column, ColumnBuilder};
pub(crate) use corrections::{Correction, Edition};
pub use features::{Dice, Feature, Site};
pub use plugins::{PluginError, Plugins};
pub(crate) use stack::Stack;
pub use surface::Surface;
pub(crate) use surveyed::{PendingSurvey, Record, Surveyed};

use crate::backend::{Device, DeviceError, RecordLayout, Sampler};
use crate::chunk::{CHUNK_SIDE, Chunk, ChunkPos, ColumnPos, Grid};
use crate::field::{Graph, Id, Program};
use crate::profile::{self, Stage};
use crate::world::{Seed, World};
use canvas::Canvas;
use features::{Neighbours, Scatter};
use ground::{Bench, Ground};
use plugins::Resolved;

/// Margins are multiples of this, so that a survey's tiles stay in step with common lattices.
const MARGIN_STEP: u32 = 8;

pub(crate) const NEVER_FAILS: &str = "the CPU does not fail";

/// A program on the host's own cores, which are always there and start at once.
pub(crate) fn on_cpu(program: Arc<Program>) -> Arc<dyn Sampler> {
    Device::cpu().backend.load(program).expect(NEVER_FAILS)
}

/// Everything that decides chunks.
pub(crate) struct Terrain {
    pub world: World,
    pub seed: Seed,
    pub plugins: Resolved,
    pub program: Arc<Program>,
    features: Vec<Scatter>,
    /// How many columns to each side a column's features are rooted in or look at.
    sight: i32,
    /// The program on the CPU, for small surveys that cannot wait for a device.
    host: OnceLock<Arc<dyn Sampler>>,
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
        let sight = features.iter().map(Scatter::margin).max().unwrap_or(0) + file.column_sight();
        let (world, host) = (world.clone(), OnceLock::new());
        Ok(Self { world, seed, plugins, program, features, sight, host, is_overview: false })
    }

    /// The terrain without caves or features, for looking at columns that are `step` apart.
    pub fn overview(&self, step: u32) -> Self {
        let (world, plugins, seed) = (self.world.seen_at(step), self.plugins.clone(), self.seed);
        let (graph, survey) = (&world.file.scope.graph, &world.file.survey);
        let program =
            Arc::new(Program::compile(graph, &survey.values, &survey.masks[..1], seed.bits(), &plugins.inputs));
        Self { world, seed, plugins, program, features: Vec::new(), sight: 0, host: OnceLock::new(), is_overview: true }
    }

    /// How many columns around its chunks a batch surveys.
    fn margin(&self) -> i32 {
        (self.sight as u32).next_multiple_of(MARGIN_STEP) as i32
    }

    fn host(&self) -> &dyn Sampler {
        &**self.host.get_or_init(|| on_cpu(self.program.clone()))
    }

    /// A program for the values of some nodes of the world's graph, or of one that has grown from it.
    pub fn program_of(&self, graph: &Graph, outputs: &[Id]) -> Arc<Program> {
        Arc::new(Program::compile(graph, outputs, &[], self.seed.bits(), &self.plugins.inputs))
    }

    /// For the survey of a square of chunks: the bytes of its records, and those that a device needs beside them.
    pub fn survey_bytes(&self, side: i32) -> [usize; 2] {
        let layout = RecordLayout::with_runs(&self.program, self.world.file.height());
        let side = side as usize * CHUNK_SIDE + 2 * self.margin() as usize;
        [side * side * layout.words(), self.program.tape.working_values(side, self.world.file.height())]
            .map(|words| 4 * words)
    }

    /// Starts the survey of every column with one of these x and one of these z.
    pub fn survey_at(&self, sampler: &dyn Sampler, xs: &[i32], zs: &[i32]) -> Result<PendingSurvey, DeviceError> {
        let pending = sampler.survey([xs, &Vec::from_iter(self.world.heights()), zs])?;
        Ok(PendingSurvey { pending, layout: sampler.layout(self.world.file.height()), places: [xs.into(), zs.into()] })
    }

    /// Starts the survey that `chunks` need. They should be close together, since it covers a rectangle.
    pub fn survey(&self, sampler: &dyn Sampler, chunks: &[ChunkPos]) -> Result<PendingSurvey, DeviceError> {
        let span = |axis: fn(ColumnPos) -> i32| -> Vec<i32> {
            let origins = chunks.iter().map(|chunk| axis(chunk.origin()));
            let (first, last) = origins.fold((i32::MAX, i32::MIN), |(first, last), at| (first.min(at), last.max(at)));
            (first - self.margin()..last + CHUNK_SIDE as i32 + self.margin()).collect()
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
            canvas.paint(&ground, position.origin(), Neighbours::Heeded);
            spare.insert(canvas).to_chunk()
        })
    }

    /// Surveys the columns within `distance` of one, on the host.
    fn survey_around(&self, column: ColumnPos, distance: i32) -> Surveyed {
        let [xs, zs] = [column.x, column.z].map(|middle| Vec::from_iter(middle - distance..=middle + distance));
        self.survey_on_host(&xs, &zs)
    }

    pub fn survey_on_host(&self, xs: &[i32], zs: &[i32]) -> Surveyed {
        self.survey_at(self.host(), xs, zs).and_then(PendingSurvey::wait).expect(NEVER_FAILS)
    }

    fn survey_chunk(&self, position: ChunkPos) -> Surveyed {
        self.survey(self.host(), &[position]).and_then(PendingSurvey::wait).expect(NEVER_FAILS)
    }

    /// One column's surface, before features.
    pub fn surface(&self, column: ColumnPos) -> Option<Surface> {
        let surveyed = self.survey_around(column, self.world.file.column_sight());
        Ground::new(self, surveyed.sheet()).column(column).surface(&self.world.file)
    }

    /// The heights at which the `caves` field carves a column's rock.
    pub fn carved_heights(&self, column: ColumnPos) -> Vec<i32> {
        let (surveyed, min_y) = (self.survey_around(column, 0), self.world.file.min_y);
        self.world.heights().filter(|y| surveyed.sheet().record(column).carved().is_set(y - min_y)).collect()
    }

    /// One column's surface, if it is on rock and features leave nothing but air above it.
    pub fn open_ground(&self, column: ColumnPos) -> Option<Surface> {
        let (surveyed, mut canvas) = (self.survey_around(column, self.sight), Canvas::new(&self.world.file, 1));
        canvas.paint(&Ground::new(self, surveyed.sheet()), column, Neighbours::Heeded);
        let (world, record) = (&self.world.file, surveyed.sheet().record(column));
        canvas.surfaces[0]
            .filter(|&surface| canvas.stacks[0].surface(world) == Some(surface) && surface.is_dry_land(world, &record))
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
