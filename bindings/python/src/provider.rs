//! `Provider`

use std::collections::HashMap;
use std::path::{self, Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, Weak};
use std::time::Duration;
use std::{mem, process, thread};

use numpy::PyReadonlyArray3;
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use terrane::{AxisOrder, Block, BlockId, BlockPos, ChunkSource, Grid, SavedWorld};

use crate::arguments::{Column, block};
use crate::arrays::{self, Array, filled, in_strips, shape_of};
use crate::errors::{Outcome, Raised, StoreError, invalid};
use crate::generator::Generator;
use crate::jobs::{Exporting, Report};
use crate::viewer::Viewer;
use crate::waiting::released;
use crate::world::World;

enum AnyBlock {
    Name(String),
    Id(i64),
}

impl FromPyObject<'_, '_> for AnyBlock {
    type Error = PyErr;

    fn extract(given: Borrowed<'_, '_, PyAny>) -> PyResult<Self> {
        let found = given.extract().map(Self::Name).or_else(|_| given.extract().map(Self::Id));
        found.map_err(|_| PyTypeError::new_err("a block is a name or an id"))
    }
}

/// A world that can be edited. With a `folder`, its edits are saved there in the background.
#[pyclass(frozen, module = "terrane")]
pub struct Provider {
    /// Until it is closed. Each call that is under way shares it.
    open: Mutex<Option<Arc<terrane::Provider>>>,
    /// That of its threads. A process that has been forked has none of them.
    process: u32,
    folder: Option<PathBuf>,
}

/// Those with a folder, each with its process.
static SAVING: Mutex<Vec<(Weak<terrane::Provider>, u32)>> = Mutex::new(Vec::new());

/// For `atexit`. Python does not always free what is left when it ends.
#[pyfunction]
pub fn save_all(py: Python<'_>) -> Outcome<()> {
    let all = mem::take(&mut *lock(&SAVING)).into_iter().filter(|it| it.1 == process::id());
    released(py, || all.filter_map(|it| it.0.upgrade()).map(|it| it.flush()).fold(Ok(()), Result::and))
        .map_err(Into::into)
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().expect("nothing panics with it")
}

fn no_such_block(id: impl std::fmt::Display) -> Raised {
    invalid(format!("no block has the id {id}"))
}

/// It reads the edited chunks, so that `block_names` has all their states from the start.
fn open(generator: &terrane::Generator, folder: &Path) -> Outcome<terrane::Provider> {
    let provider = terrane::Provider::open(generator, folder).map_err(|error| match error {
        terrane::StoreError::InUse(_) => Raised(StoreError::new_err(format!("{error}, or close its Provider"))),
        error => error.into(),
    })?;
    // Damage is reported to whoever asks for a chunk that it concerns.
    for chunk in SavedWorld::open(folder)?.edited_chunks().unwrap_or_default() {
        drop(provider.get(chunk));
    }
    Ok(provider)
}

impl Provider {
    fn check_process(&self) -> Outcome<()> {
        if self.process == process::id() {
            Ok(())
        } else {
            Err(invalid("a provider works only in the process that made it"))
        }
    }

    fn inner(&self) -> Outcome<Arc<terrane::Provider>> {
        self.check_process()?;
        lock(&self.open).clone().ok_or_else(|| invalid("the provider is closed"))
    }
}

impl Drop for Provider {
    fn drop(&mut self) {
        if self.check_process().is_err() {
            mem::forget(self.open.get_mut().map(Option::take));
        }
    }
}

#[pymethods]
impl Provider {
    #[new]
    #[pyo3(signature = (generator, folder = None))]
    fn new(py: Python<'_>, generator: &Generator, folder: Option<PathBuf>) -> Outcome<Self> {
        // A script may change its directory while the provider is open.
        let folder = folder.map(path::absolute).transpose().map_err(PyErr::from)?;
        let inner = released(py, || match &folder {
            Some(folder) => open(&generator.inner, folder),
            None => Ok(terrane::Provider::new(&generator.inner)),
        })?;
        let (inner, process, mut saving) = (Arc::new(inner), process::id(), lock(&SAVING));
        saving.retain(|it| it.0.strong_count() > 0);
        saving.extend(folder.is_some().then(|| (Arc::downgrade(&inner), process)));
        Ok(Self { open: Some(inner).into(), process, folder })
    }

    /// Its world, which also has the states that edits have used.
    #[getter]
    fn world(&self) -> Outcome<World> {
        Ok(World(self.inner()?.world().clone()))
    }

    /// By block id. The list grows as new states are used. Their ids may differ in another provider.
    #[getter]
    fn block_names(&self) -> Outcome<Vec<String>> {
        Ok(self.world()?.block_names())
    }

    /// The id of a block, or of a state such as "oak_stairs[facing=east]". A name that the world lacks is added to it.
    fn block_id(&self, py: Python<'_>, name: &str) -> Outcome<usize> {
        let inner = self.inner()?;
        Ok(released(py, || inner.block_id(name))?.index())
    }

    /// The name of one block.
    fn block(&self, py: Python<'_>, position: [i32; 3]) -> Outcome<String> {
        let inner = self.inner()?;
        Ok(inner.world().block(released(py, || inner.block(block(position)))?).name().into())
    }

    /// Like `Generator.blocks`, with the edits.
    #[pyo3(signature = (origin, size, step = 1))]
    fn blocks<'py>(&self, py: Python<'py>, origin: [i32; 3], size: [u32; 3], step: u32) -> Outcome<Array<'py, u16>> {
        let (grid, inner) = (Grid::with_step(block(origin), size, step)?, self.inner()?);
        let fill =
            |strip, out: &mut [_]| Ok(inner.fill(strip, AxisOrder::Xzy, out, |it| it.index() as u16).map(drop)?);
        filled(py, &shape_of(grid), |out| in_strips(py, grid, out, fill))
    }

    /// Like `Generator.light`, with the edits.
    #[pyo3(signature = (origin, size, step = 1))]
    fn light<'py>(&self, py: Python<'py>, origin: [i32; 3], size: [u32; 3], step: u32) -> Outcome<Array<'py, u8>> {
        arrays::light(py, &*self.inner()?, Grid::with_step(block(origin), size, step)?)
    }

    /// Changes one block, which is given by its name or id.
    #[pyo3(signature = (position, block))]
    fn set_block(&self, py: Python<'_>, position: [i32; 3], block: AnyBlock) -> Outcome<()> {
        let inner = self.inner()?;
        released(py, || {
            let with_id = |id: i64| inner.world().nth_block(id.try_into().ok()?).map(Block::id);
            let id = match block {
                AnyBlock::Name(name) => inner.block_id(&name)?,
                AnyBlock::Id(id) => with_id(id).ok_or_else(|| no_such_block(id))?,
            };
            Ok(inner.set_block(self::block(position), id).map(drop)?)
        })
    }

    /// Changes a box to an array of ids, indexed [y, z, x], as one edit. For an array from another provider or world,
    /// give that one's `block_names` as `names`.
    #[pyo3(signature = (origin, blocks, names = None))]
    fn set_blocks(
        &self,
        py: Python<'_>,
        origin: [i32; 3],
        blocks: &Bound<'_, PyAny>,
        names: Option<Vec<String>>,
    ) -> Outcome<()> {
        // Floats hold any array's numbers as they are, where a cast to integers would hide a wrong one.
        let blocks = py.import("numpy")?.call_method1("require", (blocks, "f8", "CAE"))?;
        let blocks =
            blocks.extract::<PyReadonlyArray3<'_, f64>>().map_err(|_| invalid("`blocks` must have three axes"))?;
        let (inner, blocks, [x, y, z]) = (self.inner()?, blocks.as_array(), origin);
        let (height, depth, width) = blocks.dim();
        Grid::new(block(origin), [width, height, depth].map(|side| side.try_into().unwrap_or(u32::MAX)))?;
        let mut found = HashMap::<usize, BlockId>::new();
        let mut known = |index: usize| match (&names, found.get(&index)) {
            (None, _) => inner.world().nth_block(index).map(Block::id).ok_or_else(|| no_such_block(index)),
            (_, Some(&id)) => Ok(id),
            (Some(names), None) => {
                let id = inner.block_id(names.get(index).ok_or_else(|| no_such_block(index))?)?;
                Ok(*found.entry(index).or_insert(id))
            }
        };
        let change = |((up, south, east), &id): ((usize, usize, usize), &f64)| {
            let index = Some(id as usize).filter(|&index| index as f64 == id).ok_or_else(|| no_such_block(id))?;
            Ok((BlockPos::new(x + east as i32, y + up as i32, z + south as i32), known(index)?))
        };
        let changes = blocks.indexed_iter().map(change).collect::<Outcome<Vec<(_, BlockId)>>>()?;
        Ok(released(py, || inner.set_blocks(changes))?)
    }

    /// Keeps the chunks up to `distance` from a column loaded, for as long as the viewer lives.
    fn viewer(&self, py: Python<'_>, center: Column, distance: u32) -> Outcome<Viewer> {
        let inner = self.inner()?;
        Ok(Viewer(released(py, || inner.viewer(center.0, distance))?))
    }

    /// Like `Generator.export`, with the edits. It needs a provider with a folder.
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
        let (generator, folder) = (self.inner()?.generator().clone(), self.folder.as_ref());
        let folder = folder.ok_or_else(|| invalid("only a provider with a folder can export its edits"))?;
        self.flush(py)?;
        let source = released(py, || ChunkSource::both(SavedWorld::open(folder)?, generator))?;
        Exporting { out, format, area: center.area(radius, shape)?, edge, mapping }.run(py, &source, progress)
    }

    /// Returns once every edit so far would survive a power cut.
    fn flush(&self, py: Python<'_>) -> Outcome<()> {
        let inner = self.inner()?;
        Ok(released(py, || inner.flush())?)
    }

    /// Waits for other threads' calls, saves the edits, and frees the folder. If saving fails, it raises and stays open.
    fn close(&self, py: Python<'_>) -> Outcome<()> {
        self.check_process()?;
        let Some(inner) = lock(&self.open).take() else { return Ok(()) };
        released(py, move || {
            while Arc::strong_count(&inner) > 1 {
                thread::sleep(Duration::from_millis(1));
            }
            Ok(inner.flush().inspect_err(|_| *lock(&self.open) = Some(inner.clone()))?)
        })
    }

    fn __enter__(this: Py<Self>) -> Py<Self> {
        this
    }

    #[pyo3(signature = (*_exception))]
    fn __exit__(&self, py: Python<'_>, _exception: &Bound<'_, PyAny>) -> Outcome<()> {
        self.close(py)
    }
}
