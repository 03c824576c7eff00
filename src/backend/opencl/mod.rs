//! The OpenCL backend: finds devices, checks them, and runs programs on them as generated kernels.

#![allow(unsafe_code, reason = "this module is the boundary to a C library")]

mod buffers;
mod cubes;
mod discovery;
mod disk_cache;
mod flight;
#[cfg(not(target_os = "macos"))]
mod forwarders;
mod kernels;
mod launch;
mod loader;
mod plan;
mod probation;
mod rays;
mod self_test;
mod source;
mod timing;
mod watch;

use std::collections::HashMap;
use std::sync::Arc;

use parking_lot::Mutex;

use super::{Backend, DeviceError, Sampler};
use crate::field::Program;
use buffers::Buffers;
#[cfg(test)]
pub use discovery::open_lesser;
pub use discovery::{list, open};
use disk_cache::DiskCache;
use kernels::Kernels;
pub use loader::check_library;
use probation::Probation;
use watch::Watch;

/// A started device.
struct Gpu {
    name: String,
    /// Everything about the device and its driver that could change a compiled program.
    identity: String,
    device: ocl::Device,
    context: ocl::Context,
    /// The most work items along the first dimension of a group.
    widest_group: usize,
    buffers: Buffers,
    /// Over its launches.
    watch: Arc<Watch>,
    /// Launches end about in order, so one thread at a time asks. More would take time from the host's work.
    polling: Mutex<()>,
    disk_cache: Option<DiskCache>,
    /// The kernels of each program, by the hash of its source, which no seed changes.
    kernels: Mutex<HashMap<blake3::Hash, Arc<Kernels>>>,
    cubes: kernels::Fixed,
    rays: kernels::Fixed,
    cubes_probation: Probation,
    rays_probation: Probation,
}

impl Backend for Arc<Gpu> {
    fn load(&self, program: Arc<Program>) -> Result<Arc<dyn Sampler>, DeviceError> {
        let gpu = self.clone();
        watch::slow_call(&self.name, move || {
            let kernels = gpu.kernels(&source::generate(&program))?;
            let loaded =
                launch::Loaded::new(gpu.clone(), program, kernels).map_err(|error| failed(&gpu.name, error))?;
            Ok(Arc::new(loaded) as _)
        })
    }
}

/// `ocl` describes a failed call over a dozen lines, with banners and a link. This keeps the call and its code.
fn failed(device: &str, error: impl ToString) -> DeviceError {
    let text = error.to_string();
    let line = |label| text.lines().find_map(|line| line.strip_prefix(label)).map(str::trim);
    let reason = match (line("Error executing function: "), line("Status error code: ")) {
        (Some(call), Some(status)) => format!("{call} returned {status}"),
        _ => text.trim().into(),
    };
    DeviceError::Failed { device: device.into(), reason }
}
