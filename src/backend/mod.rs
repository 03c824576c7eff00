//! Backends run a [`Program`] over many positions. All give the same bits, and `conformance` holds them to it.

#[cfg(test)]
mod conformance;
mod cpu;
mod device;
mod error;
mod on_host;
#[cfg(feature = "opencl")]
mod opencl;
mod pool;
mod records;
mod reference;
mod selection;

use std::sync::Arc;

pub use device::{Device, DeviceInfo, DeviceKind};
pub use error::DeviceError;
pub(crate) use pool::Pool;
pub(crate) use records::{RecordLayout, Records, Triangles};
pub use selection::DeviceSelection;
pub(crate) use selection::Opener;

use crate::brick::{Cubes, Rays};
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
    fn lend_values(&self, axes @ [xs, ys, zs]: Axes<'_>) -> Result<Records, DeviceError> {
        let mut words = vec![0; self.layout(0).values * xs.len() * ys.len() * zs.len()];
        self.values(axes, bytemuck::cast_slice_mut(&mut words))?;
        Ok(Records::new(words))
    }

    /// The shape of its records, for columns of this height.
    fn layout(&self, layers: usize) -> RecordLayout;

    /// Starts making a record for each column, x fastest, for a program with masks.
    fn survey(&self, axes: Axes<'_>) -> Result<Box<dyn Pending>, DeviceError>;

    /// The surface in a brick of a program's only output.
    fn triangles(&self, axes: Axes<'_>, cubes: &Cubes) -> Result<Triangles, DeviceError> {
        on_host::triangles(self, axes, cubes)
    }

    /// The bits of the pixels that [`Rays::march`] finds in such a brick.
    fn light(&self, axes: Axes<'_>, rays: &Rays) -> Result<Records, DeviceError> {
        on_host::light(self, axes, rays)
    }
}

/// A survey that has been started. It may be dropped at any time.
pub(crate) trait Pending: Send {
    /// The CPU does a little more of the work. An OpenCL device works by itself, and is only asked.
    fn advance(&mut self) -> Headway;

    fn wait(self: Box<Self>) -> Result<Records, DeviceError>;
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Headway {
    /// The share that is known to be done.
    Partly(f64),
    /// Well or badly.
    Ended,
}

impl Headway {
    pub fn of(done: usize, all: usize) -> Self {
        if done < all { Self::Partly(done as f64 / all as f64) } else { Self::Ended }
    }
}
