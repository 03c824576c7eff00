//! `World`

use std::path::PathBuf;

use numpy::PyArray1;
use pyo3::prelude::*;

use crate::errors::{Outcome, invalid, warn};
use crate::waiting::released;

/// The names of the presets. The first is the default.
#[pyfunction]
pub fn presets() -> Vec<&'static str> {
    terrane::World::presets().collect()
}

/// A preset by its name, or a world file by its path.
#[pyclass(frozen, module = "terrane")]
pub struct World(pub terrane::World);

impl World {
    fn warning(py: Python<'_>, world: terrane::World) -> Outcome<Self> {
        warn(py, world.warnings())?;
        Ok(Self(world))
    }
}

#[pymethods]
impl World {
    #[new]
    pub fn open(py: Python<'_>, name: PathBuf) -> Outcome<Self> {
        if name.join("world.json").is_file() && !presets().iter().any(|preset| name.as_os_str() == *preset) {
            return Err(invalid(format!("{} is a saved world; open it with `Generator.from_save`", name.display())));
        }
        Self::warning(py, released(py, || terrane::World::open(name))?)
    }

    /// Reads the text of a world file. It can extend presets, but cannot name other files.
    #[staticmethod]
    fn parse(py: Python<'_>, text: &str) -> Outcome<Self> {
        Self::warning(py, released(py, || terrane::World::parse(text))?)
    }

    /// The text of its file.
    #[getter]
    fn text(&self) -> &str {
        self.0.text()
    }

    /// The height of its lowest blocks.
    #[getter]
    fn min_y(&self) -> i32 {
        *self.0.heights().start()
    }

    /// The height of its highest blocks.
    #[getter]
    fn max_y(&self) -> i32 {
        *self.0.heights().end()
    }

    /// The height of the sea's highest blocks.
    #[getter]
    fn sea_level(&self) -> i32 {
        self.0.sea_level()
    }

    /// By block id. The first is air.
    #[getter]
    pub fn block_names(&self) -> Vec<String> {
        self.0.blocks().map(|block| block.name().into()).collect()
    }

    /// Red, green and blue by block id, so that `block_colors[blocks]` is a picture.
    #[getter]
    fn block_colors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        PyArray1::from_iter(py, self.0.blocks().flat_map(terrane::Block::color)).call_method1("reshape", (-1, 3))
    }

    /// By biome id.
    #[getter]
    pub fn biome_names(&self) -> Vec<String> {
        self.0.biomes().map(|biome| biome.name().into()).collect()
    }

    /// The same for biomes.
    #[getter]
    fn biome_colors<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        PyArray1::from_iter(py, self.0.biomes().flat_map(terrane::Biome::color)).call_method1("reshape", (-1, 3))
    }

    /// The fields that `Generator.sample` can name.
    #[getter]
    fn field_names(&self) -> Vec<&str> {
        self.0.fields().collect()
    }

    /// The structures and other features that `Generator.locate` can find.
    #[getter]
    fn feature_names(&self) -> Vec<&str> {
        self.0.features().collect()
    }
}
