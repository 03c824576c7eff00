//! Backends run a [`Program`] over many positions. All give the same bits, and `conformance` holds them to it.

#[cfg(test)]
mod conformance;
mod cpu;
mod device;
mod error;
#[cfg(feature = "picture")]
mod on_host;
#[cfg(feature = "opencl")]
mod opencl;
mod pool;
mod reference;
mod selection;

use std::sync::Arc;

pub use device::{Device, DeviceInfo, DeviceKind};
pub use error::DeviceError;
#[cfg(feature = "export")]
pub(crate) use pool::Pool;
pub(crate) use selection::Opener;
pub use selection::Selection;

use crate::field::{Axes, Program};

pub(crate) trait Backend: Send + Sync {
    /// Makes ready to run `program`, which may mean compiling it.
    fn load(&self, program: Arc<Program>) -> Result<Arc<dyn Sampler>, DeviceError>;
}

/// A program on a device. Any number of threads may use it at once.
pub(crate) trait Sampler: Send + Sync {
    /// Writes the outputs of a program without masks, in the order output, y, z, x.
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError>;

    /// The bits of the same values, in memory of the device's choosing, which saves a GPU a copy.
    #[cfg(any(feature = "opencl", feature = "picture"))]
    fn lend_values(&self, axes @ [xs, ys, zs]: Axes<'_>) -> Result<Records, DeviceError> {
        let mut words = vec![0; self.layout(0).values * xs.len() * ys.len() * zs.len()];
        self.values(axes, bytemuck::cast_slice_mut(&mut words))?;
        Ok(Box::new(words))
    }

    /// The shape of its records, for columns of this height.
    fn layout(&self, layers: usize) -> RecordLayout;

    /// Starts making a record for each column, x fastest, for a program with masks.
    fn survey(&self, axes: Axes<'_>) -> Result<Box<dyn Pending>, DeviceError>;

    /// The surface in a brick of a program's only output.
    #[cfg(feature = "mesh")]
    fn triangles(&self, axes: Axes<'_>, cubes: &crate::brick::Cubes) -> Result<Triangles, DeviceError> {
        on_host::triangles(self, axes, cubes)
    }

    /// The bits of the pixels that [`Rays::march`](crate::brick::Rays::march) finds in such a brick.
    #[cfg(feature = "picture")]
    fn light(&self, axes: Axes<'_>, rays: &crate::brick::Rays) -> Result<Records, DeviceError> {
        on_host::light(self, axes, rays)
    }
}

/// The surface in a brick.
#[cfg(feature = "mesh")]
pub(crate) struct Triangles {
    words: Records,
    vertices: usize,
    triangles: usize,
}

#[cfg(feature = "mesh")]
impl Triangles {
    fn new(words: Records, vertices: usize, triangles: usize) -> Self {
        Self { words, vertices, triangles }
    }

    /// Each vertex's position and normal, and each triangle's vertices.
    pub fn parts(&self) -> (&[[[f32; 3]; 2]], &[[u32; 3]]) {
        let (vertices, rest) = (*self.words).as_ref().split_at(self.vertices * crate::brick::VERTEX_WORDS);
        (bytemuck::cast_slice(vertices), &rest.as_chunks().0[..self.triangles])
    }
}

/// A survey that has been started. It may be dropped at any time.
pub(crate) trait Pending: Send {
    /// The CPU does a little more of the work. An OpenCL device works by itself, and is only asked.
    fn advance(&mut self) -> Progress;

    fn wait(self: Box<Self>) -> Result<Records, DeviceError>;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Progress {
    /// The share that is known to be done.
    Partly(f64),
    /// Well or badly.
    Ended,
}

impl Progress {
    pub fn of(done: usize, all: usize) -> Self {
        if done < all { Self::Partly(done as f64 / all as f64) } else { Self::Ended }
    }
}

/// A launch's result, in memory that goes back to its backend when this is dropped. It may be longer than needed.
pub(crate) type Records = Box<dyn AsRef<[u32]> + Send>;

/// The shape of a column's record: the bits of each value, then each mask, whose bit `n` is the truth at the `n`th
/// height. Floats per block would be 32 times as much to move. A GPU may add the number of the column's
/// runs, and those runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordLayout {
    pub values: usize,
    pub masks: usize,
    /// It is even, so that the host can read two at a time.
    pub mask_words: usize,
    /// 0, or [`Self::RUN_WORDS`].
    pub run_words: usize,
}

impl RecordLayout {
    /// Room for nearly any column. The host builds those that have more runs.
    pub const RUN_WORDS: usize = 32;

    pub fn new(program: &Program, layers: usize) -> Self {
        Self { values: program.values(), masks: program.masks, mask_words: 2 * layers.div_ceil(64), run_words: 0 }
    }

    /// The layout on a device that builds columns where it can.
    pub fn with_runs(program: &Program, layers: usize) -> Self {
        Self { run_words: if program.rulebook.is_some() { Self::RUN_WORDS } else { 0 }, ..Self::new(program, layers) }
    }

    pub fn words(&self) -> usize {
        self.values + self.masks * self.mask_words + self.run_words
    }
}
