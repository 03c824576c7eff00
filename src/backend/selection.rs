//! Which devices a job runs on.

use super::{Device, DeviceError, DeviceInfo, DeviceKind};

/// The devices that a [`Generator`](crate::Generator) works on, and whether the CPU steps in if they all fail.
///
/// A single [`Device`] converts to a selection that never falls back.
#[derive(Clone, Debug)]
pub struct Selection {
    devices: Vec<Device>,
    falls_back: bool,
    passed_over: Vec<DeviceError>,
}

impl Selection {
    /// A GPU that passes its self-test, or else the CPU. If the GPU fails later, the CPU takes over its work.
    pub fn auto() -> Self {
        match Device::gpu() {
            Ok(gpu) => Self { falls_back: true, ..gpu.into() },
            Err(reason) => Self { passed_over: vec![reason], ..Device::cpu().into() },
        }
    }

    /// The CPU and every GPU that passes its self-test.
    pub fn all() -> Self {
        let (found, reason) = Device::list();
        let mut all = Self { passed_over: Vec::from_iter(reason), ..Device::cpu().into() };
        for info in found.iter().filter(|info| info.kind == DeviceKind::Gpu) {
            match info.open() {
                Ok(gpu) => all.devices.push(gpu),
                Err(reason) => all.passed_over.push(reason),
            }
        }
        all
    }

    /// Opens the devices in a comma-separated list of `auto`, `all`, `cpu`, `gpu`, `opencl`, `reference`, indexes
    /// into [`Device::list`], and parts of devices' names.
    pub fn open(list: &str) -> Result<Self, DeviceError> {
        let mut selection = Self { devices: Vec::new(), falls_back: false, passed_over: Vec::new() };
        for name in list.split(',') {
            let Self { devices, falls_back, passed_over } = match name.trim().to_lowercase().as_str() {
                "auto" => Self::auto(),
                "all" => Self::all(),
                "cpu" => Device::cpu().into(),
                "gpu" => Device::gpu()?.into(),
                "opencl" => Device::opencl()?.into(),
                "reference" => Device::reference().into(),
                name => named(name, &Device::list().0)?.open()?.into(),
            };
            selection.falls_back |= falls_back;
            selection.passed_over.extend(passed_over);
            selection = devices.into_iter().fold(selection, Self::and);
        }
        Ok(selection)
    }

    /// Adds a device, unless it is here already. Devices share the work, and one that fails hands its part back.
    #[must_use]
    pub fn and(mut self, device: Device) -> Self {
        let same = |other: &Device| {
            std::sync::Arc::ptr_eq(&other.backend, &device.backend)
                || (device.is_host() && other.name() == device.name())
        };
        if !self.devices.iter().any(same) {
            self.devices.push(device);
        }
        self
    }

    /// The devices, of which there is at least one.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// Why [`auto`](Self::auto) or [`all`](Self::all) went without a GPU.
    pub fn passed_over(&self) -> &[DeviceError] {
        &self.passed_over
    }

    /// The device that takes over when all the others have failed.
    pub(crate) fn spare(&self) -> Option<Device> {
        (self.falls_back && !self.devices.iter().any(Device::is_host)).then(Device::cpu)
    }

    #[cfg(test)]
    pub(crate) fn falling_back(self) -> Self {
        Self { falls_back: true, ..self }
    }
}

impl From<Device> for Selection {
    fn from(device: Device) -> Self {
        Self { devices: vec![device], falls_back: false, passed_over: Vec::new() }
    }
}

/// The device with this index, or the only one with this in its name.
fn named<'a>(name: &str, found: &'a [DeviceInfo]) -> Result<&'a DeviceInfo, DeviceError> {
    let matching: Vec<_> = match name.parse::<usize>() {
        Ok(index) if index < 100 => found.get(index).into_iter().collect(),
        _ => found.iter().filter(|info| !name.is_empty() && info.name.to_lowercase().contains(name)).collect(),
    };
    if let [only] = matching[..] {
        return Ok(only);
    }
    let listed: Vec<_> = found.iter().map(|info| format!("{} for {}", info.index, info.name)).collect();
    let choices = format!("auto, cpu, gpu, opencl, all, reference, or {}", listed.join(", "));
    Err(DeviceError::Unknown { name: name.into(), choices })
}
