//! Devices: the hardware that a backend runs on.

use std::fmt;
use std::sync::Arc;

use super::cpu::Cpu;
use super::reference::ReferenceBackend;
use super::{Backend, DeviceError};

/// What sort of thing a [`Device`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// The host's cores, with their widest SIMD instructions.
    Cpu,
    /// The host's cores, one block at a time and with no shortcut. It is slow, and defines the truth.
    Reference,
    /// A GPU, through OpenCL.
    Gpu,
    /// An OpenCL device that is not a GPU, such as PoCL.
    OtherOpenCl,
}

/// Something that can compute a world's fields. Every device gives the same bits. Clones are cheap.
#[derive(Clone)]
pub struct Device {
    name: Arc<str>,
    kind: DeviceKind,
    pub(crate) backend: Arc<dyn Backend>,
}

impl Device {
    pub(crate) fn new(name: &str, kind: DeviceKind, backend: impl Backend + 'static) -> Self {
        Self { name: name.into(), kind, backend: Arc::new(backend) }
    }

    /// The host's cores, with their widest SIMD instructions.
    pub fn cpu() -> Self {
        Cpu::device(fearless_simd::Level::new())
    }

    /// The plain scalar evaluator that defines the truth. It is hundreds of times slower than [`cpu`](Self::cpu).
    pub fn reference() -> Self {
        Self::new("reference", DeviceKind::Reference, ReferenceBackend)
    }

    /// The strongest GPU that passes its self-test.
    pub fn gpu() -> Result<Self, DeviceError> {
        let gpus = opencl_devices()?.into_iter().filter(|info| info.kind == DeviceKind::Gpu);
        strongest(gpus.collect()).unwrap_or(Err(DeviceError::NoGpu))
    }

    /// The strongest OpenCL device of any kind that passes its self-test.
    pub fn opencl() -> Result<Self, DeviceError> {
        strongest(opencl_devices()?).unwrap_or(Err(DeviceError::NoDevice))
    }

    /// The CPU and then every OpenCL device, without starting any. If there are none of those,
    /// [`opencl`](Self::opencl) says why.
    pub fn list() -> Vec<DeviceInfo> {
        let cpu = DeviceInfo {
            index: 0,
            name: Self::cpu().name().into(),
            kind: DeviceKind::Cpu,
            driver: "built in".into(),
            strength: 0,
        };
        [cpu].into_iter().chain(opencl_devices().unwrap_or_default()).collect()
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What sort of device it is.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// Whether its work is done by the thread that asks for it.
    pub(crate) fn is_host(&self) -> bool {
        matches!(self.kind, DeviceKind::Cpu | DeviceKind::Reference)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Device").field(&self.name).finish()
    }
}

/// A device that has been found but not started.
#[derive(Clone, Debug)]
pub struct DeviceInfo {
    pub(super) index: usize,
    pub(super) name: String,
    pub(super) kind: DeviceKind,
    pub(super) driver: String,
    /// A guess at its speed, to rank devices of one kind.
    pub(super) strength: u64,
}

impl DeviceInfo {
    /// Its place in [`Device::list`].
    pub fn index(&self) -> usize {
        self.index
    }

    /// The device's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// What sort of device it is.
    pub fn kind(&self) -> DeviceKind {
        self.kind
    }

    /// The platform and version of its driver.
    pub fn driver(&self) -> &str {
        &self.driver
    }

    /// Starts the device and runs its self-test. That happens once in a process; later calls share the outcome.
    pub fn open(&self) -> Result<Device, DeviceError> {
        match self.kind {
            #[cfg(feature = "opencl")]
            DeviceKind::Gpu | DeviceKind::OtherOpenCl => super::opencl::open(self.index),
            _ => Ok(Device::cpu()),
        }
    }
}

/// Whether there can be OpenCL devices at all.
pub(super) fn check_opencl() -> Result<(), DeviceError> {
    cfg_select! {
        feature = "opencl" => super::opencl::check_library(),
        _ => Err(DeviceError::NotBuilt),
    }
}

pub(super) fn opencl_devices() -> Result<Vec<DeviceInfo>, DeviceError> {
    cfg_select! {
        feature = "opencl" => super::opencl::list(),
        _ => Err(DeviceError::NotBuilt),
    }
}

/// The strongest of `candidates` that opens, or else why the strongest of all did not.
fn strongest(mut candidates: Vec<DeviceInfo>) -> Option<Result<Device, DeviceError>> {
    candidates.sort_by_key(|info| std::cmp::Reverse((info.kind == DeviceKind::Gpu, info.strength)));
    let (first, rest) = candidates.split_first()?;
    Some(first.open().or_else(|error| rest.iter().find_map(|info| info.open().ok()).ok_or(error)))
}
