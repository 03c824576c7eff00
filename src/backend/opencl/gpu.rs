//! A started device.

use std::collections::HashMap;
use std::sync::{Arc, OnceLock};

use ocl::core;
use parking_lot::Mutex;

use super::buffers::Buffers;
use super::disk_cache::DiskCache;
use super::probation::Probation;
use super::rounding::Rounding;
use super::watchdog::{Watchdog, slow_call};
use crate::backend::DeviceError;

pub struct Gpu {
    pub name: String,
    /// Everything about the device and its driver that could change a compiled program.
    pub identity: String,
    #[cfg(target_os = "linux")]
    pub platform: ocl::Platform,
    pub device: ocl::Device,
    pub context: ocl::Context,
    /// The most work items along the first dimension of a group.
    pub widest_group: usize,
    pub rounding: Rounding,
    pub buffers: Buffers,
    /// Over its launches.
    pub watchdog: Arc<Watchdog>,
    /// Launches end about in order, so one thread at a time asks. More would take time from the host's work.
    pub polling: Mutex<()>,
    /// Whether it computes on the host's cores, all of which one launch fills.
    pub shares_host: bool,
    pub disk_cache: Option<DiskCache>,
    /// The kernels of each program, by the hash of its source, which no seed changes.
    pub kernels: Mutex<HashMap<blake3::Hash, Arc<Kernels>>>,
    pub cubes: Fixed,
    pub rays: Fixed,
    pub cubes_probation: Probation,
    pub rays_probation: Probation,
}

impl Gpu {
    /// A buffer that kernels only read.
    pub fn upload<T: ocl::OclPrm>(self: &Arc<Self>, items: Vec<T>) -> Result<ocl::Buffer<T>, DeviceError> {
        let gpu = self.clone();
        slow_call(&self.name, move || {
            let buffer = ocl::Buffer::builder().queue(gpu.buffers.queue.clone()).flags(ocl::flags::MEM_READ_ONLY);
            buffer.len(items.len()).copy_host_slice(&items).build().map_err(|error| failed(&gpu.name, error))
        })
    }
}

pub struct Kernel {
    pub handle: core::Kernel,
    /// The work items in a group.
    pub group: usize,
}

/// A program's kernels in the order of its source. A kernel holds its arguments, so only one thread at a time may
/// launch them.
pub type Kernels = Mutex<Vec<Kernel>>;

/// Kernels that are the same for every world, and are built when they are first needed.
pub type Fixed = OnceLock<Result<Arc<Kernels>, DeviceError>>;

/// `ocl` describes a failed call over a dozen lines, with banners and a link. This keeps the call and its code.
pub fn failed(device: &str, error: impl ToString) -> DeviceError {
    let text = error.to_string();
    let line = |label| text.lines().find_map(|line| line.strip_prefix(label)).map(str::trim);
    let reason = match (line("Error executing function: "), line("Status error code: ")) {
        (Some(call), Some(status)) => format!("{call} returned {status}"),
        _ => text.trim().into(),
    };
    DeviceError::Failed { device: device.into(), reason }
}
