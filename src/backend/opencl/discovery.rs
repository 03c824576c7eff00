//! Lists OpenCL devices, and starts those that can be trusted.

use std::sync::{Arc, LazyLock, OnceLock};

use ocl::Platform;
use ocl::core::{self, DeviceFpConfig};
use ocl::enums::{DeviceInfo as Query, DeviceInfoResult as Answer};
use ocl::flags::DeviceType;

use super::buffers::Buffers;
use super::chunk::ChunkMaker;
use super::disk_cache::DiskCache;
use super::gpu::{Gpu, failed};
use super::launch::Loaded;
use super::rounding::Rounding;
use super::{loader, self_test, watchdog};
use crate::backend::device::Backend;
use crate::backend::maker::{Host, Maker};
use crate::backend::sampler::Sampler;
use crate::backend::{Device, DeviceError, DeviceInfo, DeviceKind};
use crate::field::Program;

/// What a device's floats must have to agree with a CPU's.
const REQUIREMENTS: [(DeviceFpConfig, &str); 3] = [
    (DeviceFpConfig::ROUND_TO_NEAREST, "it does not round to nearest"),
    (DeviceFpConfig::INF_NAN, "it has no infinities and NaN"),
    (DeviceFpConfig::DENORM, "it flushes subnormal numbers to zero"),
];

struct Found {
    info: DeviceInfo,
    platform: Platform,
    device: ocl::Device,
    opened: OnceLock<Result<Device, DeviceError>>,
}

/// Some loaders are not safe to start from two threads, so devices are looked for once.
static FOUND: LazyLock<Result<Vec<Found>, DeviceError>> = LazyLock::new(|| watchdog::slow_call("OpenCL", find));

/// The answer to a query about a device, which has the same name as the query.
macro_rules! ask {
    ($device:expr, $query:ident) => {
        match $device.info(Query::$query)? {
            Answer::$query(answer) => answer,
            other => return Err(format!("{} is {other}", stringify!($query)).into()),
        }
    };
}

pub fn list() -> Result<Vec<DeviceInfo>, DeviceError> {
    Ok(FOUND.as_ref().map_err(Clone::clone)?.iter().map(|found| found.info.clone()).collect())
}

/// `index` is that of one of the [`list`]ed devices.
pub fn open(index: usize) -> Result<Device, DeviceError> {
    let found = &FOUND.as_ref().map_err(Clone::clone)?[index - 1];
    found.opened.get_or_init(|| found.open()).clone()
}

#[cfg(test)]
fn start_best() -> (Device, Gpu) {
    let best = Device::opencl().unwrap();
    let gpu = FOUND.as_ref().unwrap().iter().find(|found| found.info.name == best.name()).unwrap().start().unwrap();
    (best, gpu)
}

/// The best device as if it had no images and no exact division, and `room` for this many words in a launch.
#[cfg(test)]
pub fn open_lesser(room: usize) -> Device {
    let (best, mut gpu) = start_best();
    assert!(gpu.buffers.has_images, "other tests count on that");
    (gpu.buffers.room, gpu.buffers.has_images, gpu.rounding) = (room, false, Rounding::Own);
    Device::new(&format!("{} with {room} words", best.name()), best.kind(), Arc::new(gpu))
}

impl Backend for Arc<Gpu> {
    fn sampler(&self, program: Arc<Program>) -> Result<Arc<dyn Sampler>, DeviceError> {
        Ok(Arc::new(Loaded::new(self, program)?))
    }

    fn maker(&self, host: Host) -> Result<Arc<dyn Maker>, DeviceError> {
        Ok(Arc::new(ChunkMaker::new(self, host)?))
    }
}

fn find() -> Result<Vec<Found>, DeviceError> {
    loader::check()?;
    let mut found = Vec::new();
    for platform in core::get_platform_ids().map_err(|error| failed("OpenCL", error))?.into_iter().map(Platform::new) {
        // A driver whose hardware is absent or broken must not hide the others.
        for device in ocl::Device::list_all(platform).unwrap_or_default() {
            if let Ok(info) = describe(found.len() + 1, platform, device) {
                found.push(Found { info, platform, device, opened: OnceLock::new() });
            }
        }
    }
    // Twins are told apart by their indexes.
    let names: Vec<_> = found.iter().map(|found| found.info.name.clone()).collect();
    for Found { info, .. } in &mut found {
        if names.iter().filter(|&name| *name == info.name).count() > 1 {
            info.name = format!("{} #{}", info.name, info.index);
        }
    }
    if found.is_empty() { Err(DeviceError::NoDevice) } else { Ok(found) }
}

fn describe(index: usize, platform: Platform, device: ocl::Device) -> ocl::Result<DeviceInfo> {
    // An integrated GPU counts more compute units than a discrete one that is far faster.
    let discrete = !ask!(device, HostUnifiedMemory);
    let cycles = u64::from(ask!(device, MaxComputeUnits)) * u64::from(ask!(device, MaxClockFrequency));
    Ok(DeviceInfo {
        index,
        name: device.name()?.trim().into(),
        kind: if ask!(device, Type).contains(DeviceType::GPU) { DeviceKind::Gpu } else { DeviceKind::OtherOpenCl },
        driver: format!("{} {}", platform.name()?.trim(), ask!(device, DriverVersion).trim()),
        strength: u64::from(discrete) << 63 | cycles,
    })
}

impl Found {
    fn open(&'static self) -> Result<Device, DeviceError> {
        let DeviceInfo { name, kind, .. } = &self.info;
        let untrusted = |reason: &str| DeviceError::Untrusted { device: name.clone(), reason: reason.into() };
        let gpu = watchdog::slow_call(name, move || match self.lack().map_err(|error| failed(name, error))? {
            Some(lack) => Err(untrusted(lack)),
            None => self.start().map_err(|error| failed(name, error)),
        })?;
        let device = Device::new(name, *kind, Arc::new(gpu));
        match self_test::first_difference(&device)? {
            Some(difference) => Err(untrusted(&difference)),
            None => Ok(device),
        }
    }

    fn lack(&self) -> ocl::Result<Option<&'static str>> {
        let floats = ask!(self.device, SingleFpConfig);
        Ok(REQUIREMENTS.iter().find(|(needed, _)| !floats.contains(*needed)).map(|(_, lack)| *lack))
    }

    fn start(&self) -> ocl::Result<Gpu> {
        let (device, DeviceInfo { name, driver, .. }) = (self.device, &self.info);
        let context = ocl::Context::builder().platform(self.platform).devices(device).build()?;
        let is_exact = ask!(device, SingleFpConfig).contains(DeviceFpConfig::CORRECTLY_ROUNDED_DIVIDE_SQRT);
        Ok(Gpu {
            name: name.clone(),
            identity: format!("{}\n{}\n{driver}\n{}", device.name()?, device.vendor()?, self.platform.version()?),
            #[cfg(target_os = "linux")]
            platform: self.platform,
            device,
            widest_group: ask!(device, MaxWorkItemSizes).first().copied().unwrap_or(1),
            rounding: if is_exact { Rounding::Driver } else { Rounding::Own },
            buffers: Buffers::new(&context, device, ask!(device, MaxMemAllocSize), ask!(device, GlobalMemSize))?,
            watchdog: watchdog::Watchdog::new(name),
            context,
            disk_cache: DiskCache::of_user(),
            polling: Default::default(),
            shares_host: self.info.kind != DeviceKind::Gpu,
            kernels: Default::default(),
            cubes: Default::default(),
            rays: Default::default(),
            cubes_probation: Default::default(),
            rays_probation: Default::default(),
        })
    }
}
