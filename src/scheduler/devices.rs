//! A generator's devices, and which of them are in service.

use std::io;
use std::sync::atomic::AtomicBool;
use std::sync::{Arc, OnceLock};
use std::thread::{self, JoinHandle};

use parking_lot::Mutex;

use crate::backend::{Device, DeviceError, DeviceSelection, Opener, Trust};

/// One device, which may not have been started yet.
pub struct Slot {
    /// How to get the device, if that is put off until a job is long enough.
    on_demand: Option<Opener>,
    device: OnceLock<Result<Device, DeviceError>>,
    failure: Mutex<Option<DeviceError>>,
    /// Why single programs could not run on it.
    program_failures: Mutex<Vec<DeviceError>>,
    /// Whether any chunk of its making has been handed out.
    pub is_relied_on: AtomicBool,
}

impl Slot {
    /// The device, if it has been started.
    pub fn device(&self) -> Option<&Device> {
        self.device.get()?.as_ref().ok()
    }

    /// The device, which this may have to start.
    pub fn open(&self) -> Result<&Device, DeviceError> {
        let opened = self.device.get_or_init(|| self.on_demand.as_ref().expect("the others are open")());
        opened.as_ref().map_err(Clone::clone).inspect_err(|error| self.retire(error.clone()))
    }

    pub fn is_on_demand(&self) -> bool {
        self.on_demand.is_some()
    }

    /// Whether its work is done by the thread that asks for it.
    pub fn is_host(&self) -> bool {
        self.device().is_some_and(Device::is_host)
    }

    /// Why the device is out of service for every program, if it is.
    pub fn failure(&self) -> Option<DeviceError> {
        self.failure.lock().clone()
    }

    pub fn note_program_failure(&self, error: DeviceError) {
        let mut failures = self.program_failures.lock();
        if !failures.contains(&error) {
            failures.push(error);
        }
    }

    /// Takes the device out of service for good. A wrong result outweighs any other reason.
    pub fn retire(&self, error: DeviceError) {
        let mut failure = self.failure.lock();
        *failure = failure.take().filter(|old| old.is_wrong_result() || !error.is_wrong_result()).or(Some(error));
    }
}

pub struct Devices {
    pub slots: Vec<Arc<Slot>>,
    pub trust: Trust,
    /// Threads that start devices and build their kernels. No job waits for one, but a driver that is at work when the
    /// program ends can crash it, so dropping this does.
    background: Mutex<Vec<JoinHandle<()>>>,
}

impl Devices {
    pub fn new(selection: &DeviceSelection, trust: Trust) -> Self {
        let open = selection.devices().iter().map(|device| (None, OnceLock::from(Ok(device.clone()))));
        let on_demand = selection.on_demand().map(|opener| (Some(opener), OnceLock::new()));
        let slot = |(on_demand, device)| {
            Arc::new(Slot {
                on_demand,
                device,
                failure: Mutex::default(),
                program_failures: Mutex::default(),
                is_relied_on: false.into(),
            })
        };
        Self { slots: open.chain(on_demand).map(slot).collect(), trust, background: Mutex::default() }
    }

    pub fn failures(&self) -> Vec<DeviceError> {
        let of = |slot: &Arc<Slot>| slot.program_failures.lock().clone().into_iter().chain(slot.failure());
        self.slots.iter().flat_map(of).collect()
    }

    /// Fails if the system gives no thread.
    pub fn in_background(&self, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let mut threads = self.background.lock();
        threads.retain(|thread| !thread.is_finished());
        threads.push(thread::Builder::new().spawn(work)?);
        Ok(())
    }
}

impl Drop for Devices {
    fn drop(&mut self) {
        self.background.get_mut().drain(..).for_each(|thread| drop(thread.join()));
    }
}
