//! Generating to disk, and exporting.

use std::path::{Path, PathBuf};

use pyo3::prelude::*;
use terrane::export::{Edge, Export, ExportOptions, Mapping, SaveFormat};
use terrane::{Area, ChunkSource, Generator, Pregen};

use crate::arguments::choice;
use crate::errors::{Outcome, warn};
use crate::waiting::{released, wait_for};

/// What one run of a job has written.
#[pyclass(frozen, get_all, module = "terrane")]
pub struct Report {
    chunks: u64,
    bytes: u64,
    seconds: f64,
}

#[pymethods]
impl Report {
    #[new]
    fn new(chunks: u64, bytes: u64, seconds: f64) -> Self {
        Self { chunks, bytes, seconds }
    }

    fn __getnewargs__(&self) -> (u64, u64, f64) {
        (self.chunks, self.bytes, self.seconds)
    }

    fn __repr__(&self) -> String {
        format!("Report(chunks={}, bytes={}, seconds={:.3})", self.chunks, self.bytes, self.seconds)
    }
}

pub fn generate(
    py: Python<'_>,
    generator: &Generator,
    folder: &Path,
    area: Area,
    progress: Option<&Bound<'_, PyAny>>,
) -> Outcome<Report> {
    let done = wait_for(py, progress, |listener| Pregen::plan(generator, folder, area)?.run_with(listener))?;
    Ok(Report { chunks: done.generated, bytes: done.bytes, seconds: done.elapsed.as_secs_f64() })
}

/// The arguments of an export.
pub struct Exporting<'a> {
    pub out: PathBuf,
    pub format: &'a str,
    pub area: Area,
    pub edge: Option<&'a str>,
    pub mapping: Option<PathBuf>,
}

impl Exporting<'_> {
    pub fn run(self, py: Python<'_>, source: &ChunkSource, progress: Option<&Bound<'_, PyAny>>) -> Outcome<Report> {
        let (format, mut options) = (self.format.parse::<SaveFormat>()?, ExportOptions::default());
        options.edge =
            self.edge.map(|it| choice("edge", it, &[("land", Edge::Land), ("border", Edge::Border)])).transpose()?;
        options.mapping = self.mapping.map_or(Ok(Mapping::default()), Mapping::load)?;
        let plan = released(py, || Export::plan_with_options(source, format, self.out, self.area, &options))?;
        warn(py, plan.warnings())?;
        let done = wait_for(py, progress, |listener| plan.run_with(listener))?;
        Ok(Report { chunks: done.exported, bytes: done.bytes, seconds: done.elapsed.as_secs_f64() })
    }
}
