//! Which devices a job runs on.

use std::fmt;
use std::sync::Arc;

use super::catalog::{check_opencl, opencl_devices};
use super::{Device, DeviceError, DeviceInfo, DeviceKind};

/// Starts a device.
pub(crate) type Opener = Arc<dyn Fn() -> Result<Device, DeviceError> + Send + Sync>;

/// The devices that a [`Generator`](crate::Generator) works on. They share each job by their measured speeds, and one
/// that fails hands its work back. A single [`Device`] converts to a selection of itself alone.
#[derive(Clone)]
pub struct DeviceSelection {
    devices: Vec<Device>,
    on_demand: Option<Opener>,
    passed_over: Vec<DeviceError>,
}

impl DeviceSelection {
    /// The CPU, and the strongest GPU that passes its self-test once a job is long enough to gain from it. That starts
    /// in the background, so nothing waits for it. If it cannot,
    /// [`Generator::failures`](crate::Generator::failures) says why.
    pub fn auto() -> Self {
        match check_opencl() {
            Ok(()) => Self::from(Device::cpu()).and_on_demand(Arc::new(Device::gpu)),
            Err(reason) => Self { passed_over: vec![reason], ..Device::cpu().into() },
        }
    }

    /// The CPU and every GPU that passes its self-test.
    pub fn all() -> Self {
        let mut all = Self { passed_over: Vec::from_iter(opencl_devices().err()), ..Device::cpu().into() };
        for info in Device::list().iter().filter(|info| info.kind == DeviceKind::Gpu) {
            match info.open() {
                Ok(gpu) => all.devices.push(gpu),
                Err(reason) => all.passed_over.push(reason),
            }
        }
        if all.devices.len() == 1 && all.passed_over.is_empty() {
            all.passed_over.push(DeviceError::NoGpu);
        }
        all
    }

    /// Opens the devices in a comma-separated list of `auto`, `all`, `cpu`, `gpu`, `opencl`, `reference`, indexes
    /// into [`Device::list`], and parts of devices' names.
    pub fn open(list: &str) -> Result<Self, DeviceError> {
        let mut selection = Self { devices: Vec::new(), on_demand: None, passed_over: Vec::new() };
        for name in list.split(',') {
            let Self { devices, on_demand, passed_over } = match name.trim().to_lowercase().as_str() {
                "auto" => Self::auto(),
                "all" => Self::all(),
                "cpu" => Device::cpu().into(),
                "gpu" => Device::gpu()?.into(),
                "opencl" => Device::opencl()?.into(),
                "reference" => Device::reference().into(),
                name => named(name, &Device::list())?.open()?.into(),
            };
            selection.on_demand = selection.on_demand.or(on_demand);
            selection.passed_over.extend(passed_over);
            selection = devices.into_iter().fold(selection, Self::and);
        }
        Ok(selection)
    }

    /// Adds a device, unless it is here already.
    #[must_use]
    pub fn and(mut self, device: Device) -> Self {
        let same = |other: &Device| {
            Arc::ptr_eq(&other.backend, &device.backend) || (device.is_host() && other.name() == device.name())
        };
        if !self.devices.iter().any(same) {
            self.devices.push(device);
        }
        self
    }

    /// The devices, of which there is at least one. A GPU that [`auto`](Self::auto) may add is not among them.
    pub fn devices(&self) -> &[Device] {
        &self.devices
    }

    /// Why [`auto`](Self::auto) or [`all`](Self::all) went without a GPU.
    pub fn passed_over(&self) -> &[DeviceError] {
        &self.passed_over
    }

    /// Whether a GPU is started for a job that is long enough.
    pub fn adds_gpu(&self) -> bool {
        self.on_demand().is_some()
    }

    pub(crate) fn and_on_demand(self, opener: Opener) -> Self {
        Self { on_demand: Some(opener), ..self }
    }

    /// The GPU to add for a long job, unless one is here already.
    pub(crate) fn on_demand(&self) -> Option<Opener> {
        self.on_demand.clone().filter(|_| self.devices.iter().all(|device| device.kind() != DeviceKind::Gpu))
    }
}

impl fmt::Debug for DeviceSelection {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("DeviceSelection");
        fields.field("devices", &self.devices).field("passed_over", &self.passed_over).finish_non_exhaustive()
    }
}

impl From<Device> for DeviceSelection {
    fn from(device: Device) -> Self {
        Self { devices: vec![device], on_demand: None, passed_over: Vec::new() }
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
