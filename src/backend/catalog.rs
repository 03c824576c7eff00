//! The devices that a machine has.

use super::cpu::Cpu;
use super::device::{Device, DeviceInfo, DeviceKind};
use super::error::DeviceError;
use super::reference::ReferenceBackend;

impl Device {
    /// The host's cores, with their widest SIMD instructions.
    pub fn cpu() -> Self {
        Cpu::device(fearless_simd::Level::new())
    }

    /// The plain code that defines fields and chunks. It is hundreds of times slower than [`cpu`](Self::cpu).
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
}

impl DeviceInfo {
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
