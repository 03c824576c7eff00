//! Terrane for Python. `terrane.pyi` has the same names with their types, and `docs/python.md` is the manual.

mod arguments;
mod arrays;
mod errors;
mod far;
mod generator;
mod jobs;
mod provider;
mod viewer;
mod waiting;
mod world;

/// A voxel world generator whose chunks are the same on every GPU and CPU.
///
/// Positions and sizes are (x, y, z). Arrays are indexed [y, z, x].
#[pyo3::pymodule(name = "terrane")]
mod module {
    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::errors::{DeviceError, Error, StoreError, WorldError};
    #[pymodule_export]
    use crate::far::FarTerrain;
    #[pymodule_export]
    use crate::generator::Generator;
    #[pymodule_export]
    use crate::jobs::Report;
    #[pymodule_export]
    use crate::provider::Provider;
    #[pymodule_export]
    use crate::viewer::Viewer;
    #[pymodule_export]
    use crate::world::{World, presets};

    #[pymodule_init]
    fn init(module: &Bound<'_, PyModule>) -> PyResult<()> {
        module.add("__version__", env!("CARGO_PKG_VERSION"))?;
        let save_all = wrap_pyfunction!(crate::provider::save_all, module)?;
        module.py().import("atexit")?.call_method1("register", (save_all,)).map(drop)
    }
}
