//! A generator's devices, and which of them are in service.

use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use crate::backend::{Device, DeviceError, DeviceKind, DeviceSelection, Opener};

pub struct Member {
    /// How to get the device, if that is put off until a job is long enough.
    on_demand: Option<Opener>,
    device: OnceLock<Result<Device, DeviceError>>,
    failure: OnceLock<DeviceError>,
}

impl Member {
    /// The device, if it has been started.
    pub fn device(&self) -> Option<&Device> {
        self.device.get()?.as_ref().ok()
    }

    /// The device, which this may have to start.
    pub fn open(&self) -> Result<&Device, DeviceError> {
        let opened = self.device.get_or_init(|| self.on_demand.as_ref().expect("the others are open")());
        opened.as_ref().map_err(Clone::clone)
    }

    pub fn is_on_demand(&self) -> bool {
        self.on_demand.is_some()
    }

    /// Whether its work is done by the thread that asks for it.
    pub fn is_host(&self) -> bool {
        self.device().is_some_and(Device::is_host)
    }

    pub fn serves(&self) -> bool {
        self.failure.get().is_none()
    }

    /// Takes the device out of service for good.
    pub fn retire(&self, error: DeviceError) {
        self.failure.get_or_init(|| error);
    }
}

pub struct Crew {
    pub members: Vec<Arc<Member>>,
    /// Threads that start devices and build their kernels. No job waits for one, but a driver that is at work when the
    /// program ends can crash it, so the crew does.
    background: Mutex<Vec<JoinHandle<()>>>,
}

impl Crew {
    pub fn new(selection: &DeviceSelection) -> Self {
        let open = selection.devices().iter().map(|device| (None, OnceLock::from(Ok(device.clone()))));
        let on_demand = selection.on_demand().map(|opener| (Some(opener), OnceLock::new()));
        let member = |(on_demand, device)| Arc::new(Member { on_demand, device, failure: OnceLock::new() });
        Self { members: open.chain(on_demand).map(member).collect(), background: Mutex::default() }
    }

    pub fn in_service(&self) -> impl Iterator<Item = usize> {
        (0..self.members.len()).filter(|&member| self.members[member].serves())
    }

    /// The device that the host's threads compute on. Beside the CPU, the reference is never used.
    pub fn host(&self) -> Option<usize> {
        let hosts = self.in_service().filter(|&member| self.members[member].is_host());
        hosts.min_by_key(|&member| self.members[member].device().map(Device::kind) != Some(DeviceKind::Cpu))
    }

    /// The first device in service, or else why the last one failed.
    pub fn first(&self) -> Result<usize, DeviceError> {
        self.in_service().next().ok_or_else(|| self.failures().last().expect("only failures empty a crew").clone())
    }

    pub fn failures(&self) -> impl Iterator<Item = &DeviceError> {
        self.members.iter().filter_map(|member| member.failure.get())
    }

    pub fn in_background(&self, work: impl FnOnce() + Send + 'static) {
        let mut threads = self.background.lock();
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread::spawn(work));
    }
}

impl Drop for Crew {
    fn drop(&mut self) {
        self.background.get_mut().drain(..).for_each(|thread| drop(thread.join()));
    }
}
