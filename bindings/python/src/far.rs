//! `FarTerrain`

use numpy::{Element, PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PyTuple;
use terrane::{Grid, HorizonSample};

/// The land from afar, without caves or structures. Each array is indexed [z, x].
#[pyclass(frozen, get_all, module = "terrane")]
pub struct FarTerrain {
    /// The height of the top solid block, or NaN over a void.
    height: Py<PyAny>,
    /// The id of that block.
    block: Py<PyAny>,
    /// The height of the top of any liquid above it, or NaN.
    water: Py<PyAny>,
    /// The id of the biome.
    biome: Py<PyAny>,
    /// Red, green and blue from above, along one more axis.
    color: Py<PyAny>,
}

fn array<T: Element>(py: Python<'_>, shape: &[usize], values: impl Iterator<Item = T>) -> PyResult<Py<PyAny>> {
    Ok(PyArray1::from_iter(py, values).reshape(shape)?.into_any().unbind())
}

#[pymethods]
impl FarTerrain {
    #[new]
    fn of_arrays(height: Py<PyAny>, block: Py<PyAny>, water: Py<PyAny>, biome: Py<PyAny>, color: Py<PyAny>) -> Self {
        Self { height, block, water, biome, color }
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        PyTuple::new(py, [&self.height, &self.block, &self.water, &self.biome, &self.color])
    }
}

impl FarTerrain {
    pub fn new(py: Python<'_>, grid: Grid, samples: &[HorizonSample]) -> PyResult<Self> {
        let ([width, _, depth], all) = (grid.size().map(|side| side as usize), || samples.iter());
        let (flat, level) = ([depth, width], |height: Option<i32>| height.map_or(f32::NAN, |y| y as f32));
        Ok(Self {
            height: array(py, &flat, all().map(|it| level(it.height)))?,
            block: array(py, &flat, all().map(|it| it.block.index() as u16))?,
            water: array(py, &flat, all().map(|it| level(it.water)))?,
            biome: array(py, &flat, all().map(|it| it.biome.index() as u8))?,
            color: array(py, &[depth, width, 3], all().flat_map(|it| it.color))?,
        })
    }
}
