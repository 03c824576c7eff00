//! Backends run a [`Program`] over many positions. All give the same bits, and `conformance` holds them to it.

#[cfg(test)]
mod conformance;
mod cpu;
mod device;
mod error;
#[cfg(feature = "opencl")]
mod opencl;
mod pool;
mod reference;
mod selection;

use std::sync::Arc;

pub use device::{Device, DeviceInfo, DeviceKind};
pub use error::DeviceError;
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

    /// Starts making a record for each column, x fastest, for a program with masks. A device with memory of its own
    /// returns at once and works in the background.
    fn survey(&self, axes: Axes<'_>) -> Result<Pending, DeviceError>;
}

/// Waits for a survey.
pub(crate) type Pending = Box<dyn FnOnce() -> Result<Records, DeviceError> + Send>;

/// A survey's result, in memory that goes back to its backend when this is dropped. It may be longer than needed.
pub(crate) type Records = Box<dyn AsRef<[u32]> + Send>;

/// The shape of a column's record: the bits of each value, then each mask, whose bit `n` is the truth at the `n`th
/// height. Floats per block would be 32 times as much to move.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordLayout {
    pub values: usize,
    pub masks: usize,
    pub mask_words: usize,
}

impl RecordLayout {
    pub fn new(program: &Program, layers: usize) -> Self {
        Self { values: program.values(), masks: program.masks, mask_words: layers.div_ceil(32) }
    }

    pub fn words(&self) -> usize {
        self.values + self.masks * self.mask_words
    }
}
