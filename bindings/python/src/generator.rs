//! `Generator`

use std::path::{self, PathBuf};
use std::sync::{Mutex, OnceLock};

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use terrane::{BlockId, ChunkSource, DeviceSelection, Fields, Grid, Landmark, Provider, SavedWorld, Seed};

use crate::arguments::{AnySeed, Column, Position, block, position};
use crate::arrays::{self, Array, filled, shape_of};
use crate::errors::{Outcome, invalid};
use crate::far::FarTerrain;
use crate::jobs::{self, Exporting, Report};
use crate::waiting::{released, wait_for};
use crate::world::World;

/// So few values are sampled too soon for Ctrl-C to matter.
const FEW_VALUES: usize = 1 << 20;

/// The same for blocks along a side. A wider grid may need many rivers to be planned.
const FEW_BLOCKS: u64 = 4096;

/// How many lists of fields stay compiled.
const KEPT_FIELDS: usize = 16;

enum AnyWorld {
    Read(terrane::World),
    Named(PathBuf),
}

impl FromPyObject<'_, '_> for AnyWorld {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let read = given.cast::<World>().map(|world| Self::Read(world.get().0.clone()));
        let refusal = |_| PyTypeError::new_err("a world is a preset's name, a file's path, or a World");
        read.or_else(|_| given.extract().map(Self::Named)).map_err(refusal)
    }
}

#[derive(FromPyObject)]
enum Expressions {
    #[pyo3(annotation = "str")]
    One(String),
    #[pyo3(annotation = "Sequence[str]")]
    Many(Vec<String>),
}

/// Makes the land of one world and seed. It is the same on every device, and any number of threads can use it at once.
#[pyclass(frozen, module = "terrane")]
pub struct Generator {
    pub inner: terrane::Generator,
    /// The latest comes last.
    fields: Mutex<Vec<(Vec<String>, Fields)>>,
    biomes: OnceLock<Fields>,
    /// The saved world that it has come from.
    folder: Option<PathBuf>,
}

impl Generator {
    pub fn around(inner: terrane::Generator) -> Self {
        Self { inner, fields: Mutex::default(), biomes: OnceLock::new(), folder: None }
    }

    fn start(world: &terrane::World, seed: Seed, device: &str, threads: Option<usize>) -> Outcome<Self> {
        let inner = terrane::Generator::new(world, seed)?.on(DeviceSelection::open(device)?);
        Ok(Self::around(threads.map_or(inner.clone(), |threads| inner.with_threads(threads))))
    }

    fn compiled(&self, expressions: Vec<String>) -> Result<Fields, terrane::WorldError> {
        let mut kept = self.fields.lock().unwrap_or_else(|poisoned| poisoned.into_inner());
        let found = kept.iter().position(|it| it.0 == expressions).map(|place| kept.remove(place).1);
        let fields = found.map_or_else(|| self.inner.fields(&expressions), Ok)?;
        let surplus = kept.len().saturating_sub(KEPT_FIELDS - 1);
        kept.drain(..surplus);
        kept.push((expressions, fields.clone()));
        Ok(fields)
    }
}

fn values<'py>(py: Python<'py>, fields: &Fields, grid: Grid, shape: &[usize]) -> Outcome<Array<'py, f32>> {
    let is_narrow = grid.size().iter().all(|&side| u64::from(side) * u64::from(grid.step()) <= FEW_BLOCKS);
    filled(py, shape, |out| match out.len() {
        ..=FEW_VALUES if is_narrow => Ok(released(py, || fields.sample(grid, out))?),
        _ => wait_for(py, None, |listener| fields.sample_with(grid, out, listener)),
    })
}

#[pymethods]
impl Generator {
    #[new]
    #[pyo3(signature = (world = AnyWorld::Named("realm".into()), seed = AnySeed(Seed::new(0)), *, device = "auto", threads = None))]
    #[pyo3(text_signature = "(world='realm', seed=0, *, device='auto', threads=None)")]
    fn new(py: Python<'_>, world: AnyWorld, seed: AnySeed, device: &str, threads: Option<usize>) -> Outcome<Self> {
        let world = match world {
            AnyWorld::Read(world) => world,
            AnyWorld::Named(name) => World::open(py, name)?.0,
        };
        released(py, || Self::start(&world, seed.0, device, threads))
    }

    /// One with the world and seed of a saved world's folder. Its `export` has that folder's edits. Its arrays do not.
    #[staticmethod]
    #[pyo3(signature = (folder, *, device = "auto", threads = None))]
    fn from_save(py: Python<'_>, folder: PathBuf, device: &str, threads: Option<usize>) -> Outcome<Self> {
        let folder = path::absolute(folder).map_err(PyErr::from)?;
        let saved = released(py, || SavedWorld::open(&folder))?;
        Ok(Self { folder: Some(folder), ..released(py, || Self::start(saved.world(), saved.seed(), device, threads))? })
    }

    /// The world that it makes.
    #[getter]
    fn world(&self) -> World {
        World(self.inner.world().clone())
    }

    /// The seed, as a number that gives the same land.
    #[getter]
    fn seed(&self) -> u64 {
        self.inner.seed().bits()
    }

    /// The names of the devices that have been started. With "auto", a GPU joins them during a long job.
    #[getter]
    fn devices(&self) -> Vec<String> {
        self.inner.devices().iter().map(|device| device.name().into()).collect()
    }

    fn __repr__(&self) -> String {
        format!("<terrane.Generator with seed {} on {}>", self.inner.seed(), self.devices().join(" and "))
    }

    /// By block id. The first is air.
    #[getter]
    fn block_names(&self) -> Vec<String> {
        self.world().block_names()
    }

    /// By biome id.
    #[getter]
    fn biome_names(&self) -> Vec<String> {
        self.world().biome_names()
    }

    /// The ids of a box of blocks, indexed [y, z, x]. `origin` is its lowest corner, and `size` counts along x, y and z.
    #[pyo3(signature = (origin, size, step = 1))]
    fn blocks<'py>(&self, py: Python<'py>, origin: [i32; 3], size: [u32; 3], step: u32) -> Outcome<Array<'py, u16>> {
        let (grid, source) = (Grid::with_step(block(origin), size, step)?, ChunkSource::from(self.inner.clone()));
        let id = |block: BlockId| block.index() as u16;
        filled(py, &shape_of(grid), |out| wait_for(py, None, |listener| source.fill_with(grid, out, id, listener)))
    }

    /// A field or an expression over a box, indexed [y, z, x]. A list of them adds a first axis.
    #[pyo3(signature = (field, origin, size, step = 1))]
    fn sample<'py>(
        &self,
        py: Python<'py>,
        field: Expressions,
        origin: [i32; 3],
        size: [u32; 3],
        step: u32,
    ) -> Outcome<Array<'py, f32>> {
        let grid = Grid::with_step(block(origin), size, step)?;
        let (outer, expressions) = match field {
            Expressions::One(one) => (vec![], vec![one]),
            Expressions::Many(all) => (vec![all.len()], all),
        };
        let fields = released(py, || self.compiled(expressions))?;
        values(py, &fields, grid, &[outer, shape_of(grid)].concat())
    }

    /// The ids of the biomes of some columns, indexed [z, x]. `origin` is (x, z), and `size` counts along those.
    #[pyo3(signature = (origin, size, step = 1))]
    fn biomes<'py>(&self, py: Python<'py>, origin: Column, size: [u32; 2], step: u32) -> Outcome<Array<'py, u8>> {
        let (grid, field) =
            (origin.sheet(size, step)?, released(py, || self.biomes.get_or_init(|| self.inner.biome_field())));
        let ids = values(py, field, grid, &shape_of(grid)[1..])?.call_method1("astype", ("uint8",))?;
        Ok(ids.cast_into().map_err(PyErr::from)?)
    }

    /// The light in a box, from 0 to 15, indexed [y, z, x, channel]. Channel 0 is from the sky, and 1 from blocks.
    #[pyo3(signature = (origin, size, step = 1))]
    fn light<'py>(&self, py: Python<'py>, origin: [i32; 3], size: [u32; 3], step: u32) -> Outcome<Array<'py, u8>> {
        arrays::light(py, &released(py, || Provider::new(&self.inner)), Grid::with_step(block(origin), size, step)?)
    }

    /// The land of some columns without making chunks, so `step` can be thousands of blocks.
    #[pyo3(signature = (origin, size, step = 1))]
    fn far_terrain(&self, py: Python<'_>, origin: Column, size: [u32; 2], step: u32) -> Outcome<FarTerrain> {
        let grid = origin.sheet(size, step)?;
        let tile = wait_for(py, None, |listener| self.inner.horizon_with(grid, listener))?;
        Ok(FarTerrain::new(py, grid, tile.samples())?)
    }

    /// The height of a column's highest ground, without features, or None over a void.
    fn height(&self, py: Python<'_>, column: Column) -> Outcome<Option<i32>> {
        Ok(released(py, || self.inner.height(column.0))?)
    }

    /// The block for a new player's feet, or None if there is no dry ground.
    fn spawn(&self, py: Python<'_>) -> Option<Position> {
        released(py, || self.inner.spawn()).map(position)
    }

    /// Where a biome, a structure or other feature, or a "river" is, or None if none is found near enough.
    #[pyo3(signature = (name, center = Column::ORIGIN), text_signature = "($self, name, center=(0, 0))")]
    fn locate(&self, py: Python<'_>, name: &str, center: Column) -> Outcome<Option<Position>> {
        let landmark = Landmark::named(self.inner.world(), name).map_err(invalid)?;
        Ok(released(py, || self.inner.find(&landmark, center.0))?.map(position))
    }

    /// Saves the chunks of an area that `folder` lacks. `progress` gets the chunks that are done, and their total.
    #[pyo3(signature = (folder, *, radius, center = Column::ORIGIN, shape = "square", progress = None))]
    #[pyo3(text_signature = "($self, folder, *, radius, center=(0, 0), shape='square', progress=None)")]
    fn generate(
        &self,
        py: Python<'_>,
        folder: PathBuf,
        radius: u32,
        center: Column,
        shape: &str,
        progress: Option<&Bound<'_, PyAny>>,
    ) -> Outcome<Report> {
        jobs::generate(py, &self.inner, &folder, center.area(radius, shape)?, progress)
    }

    /// Writes an area as a game's save, or adds it to one.
    #[pyo3(signature = (out, format, *, radius, center = Column::ORIGIN, shape = "square", edge = None, mapping = None, progress = None))]
    #[pyo3(
        text_signature = "($self, out, format, *, radius, center=(0, 0), shape='square', edge=None, mapping=None, progress=None)"
    )]
    #[allow(clippy::too_many_arguments, reason = "Python names them")]
    fn export(
        &self,
        py: Python<'_>,
        out: PathBuf,
        format: &str,
        radius: u32,
        center: Column,
        shape: &str,
        edge: Option<&str>,
        mapping: Option<PathBuf>,
        progress: Option<&Bound<'_, PyAny>>,
    ) -> Outcome<Report> {
        let source = match &self.folder {
            Some(folder) => released(py, || ChunkSource::both(SavedWorld::open(folder)?, self.inner.clone()))?,
            None => self.inner.clone().into(),
        };
        Exporting { out, format, area: center.area(radius, shape)?, edge, mapping }.run(py, &source, progress)
    }
}
