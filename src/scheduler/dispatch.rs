//! One program on all of a generator's devices: which of them have it, and how fast they are.

use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::devices::{Devices, Slot};
use super::policy::{self, Candidate, Demand};
use super::pool::all_cores;
use super::speed::Speed;
use crate::backend::{Device, DeviceError, DeviceKind};

/// About how long a GPU takes to start. One that is on demand is left alone unless it could save more than this.
const GPU_START: Duration = Duration::from_millis(500);

/// A job that would take the host this many times as long is very long.
const VERY_LONG: f64 = 10.0;

/// The longest that a start takes with no cache, with time to spare. One that takes longer may never end.
const LONGEST_START: Duration = Duration::from_secs(10);

/// Puts the program on a device, which may take long.
type Load<P> = dyn Fn(&Device) -> Result<Arc<P>, DeviceError> + Send + Sync;

#[derive(PartialEq)]
enum State {
    /// Nothing has needed the device yet.
    Idle,
    Starting {
        since: Instant,
    },
    Ready,
    Failed(DeviceError),
}

/// The program on one device.
struct Installation<P: ?Sized> {
    slot: Arc<Slot>,
    load: Arc<Load<P>>,
    starting_since: OnceLock<Instant>,
    loaded: OnceLock<Result<Arc<P>, DeviceError>>,
    /// Why this program has been taken off the device.
    failure: OnceLock<DeviceError>,
}

impl<P: ?Sized> Installation<P> {
    fn state(&self) -> State {
        match (self.slot.failure().or_else(|| self.failure.get().cloned()), self.starting_since.get()) {
            (Some(error), _) => State::Failed(error),
            _ if self.slot.is_host() || self.loaded.get().is_some() => State::Ready,
            (None, Some(&since)) => State::Starting { since },
            (None, None) => State::Idle,
        }
    }

    fn program(&self) -> Result<&Arc<P>, DeviceError> {
        let load = || {
            // A panic on a background thread would reach nobody, and leave jobs waiting for the device.
            let loaded = panic::catch_unwind(AssertUnwindSafe(|| (self.load)(self.slot.open()?)));
            loaded.unwrap_or_else(|_| Err(self.failed("starting it caused a panic".into())))
        };
        self.loaded.get_or_init(|| load().inspect_err(|error| self.fail(error.clone()))).as_ref().map_err(Clone::clone)
    }

    fn failed(&self, reason: String) -> DeviceError {
        DeviceError::Failed { device: self.slot.device().map_or("OpenCL", Device::name).into(), reason }
    }

    /// Takes the program off the device, or the device out of service.
    fn fail(&self, error: DeviceError) {
        if !error.spares_other_programs() {
            self.slot.retire(error);
        } else if self.slot.failure().is_none() && self.failure.set(error.clone()).is_ok() {
            self.slot.note_program_failure(error);
        }
    }
}

/// `P` is what the program is on a device: a sampler or a maker. Devices are known by their places among `devices`.
pub struct Scheduler<P: ?Sized> {
    pub devices: Arc<Devices>,
    installations: Vec<Arc<Installation<P>>>,
    speeds: Mutex<Vec<Speed>>,
    /// How many [`attempt`](Self::attempt)s each device has under way.
    attempts: Mutex<Vec<usize>>,
}

impl<P: ?Sized + Send + Sync + 'static> Scheduler<P> {
    pub fn new(
        devices: Arc<Devices>,
        load: impl Fn(&Device) -> Result<Arc<P>, DeviceError> + Send + Sync + 'static,
    ) -> Self {
        let (load, count): (Arc<Load<P>>, _) = (Arc::new(load), devices.slots.len());
        let install = |slot: &Arc<Slot>| {
            let (starting_since, loaded, failure) = Default::default();
            Arc::new(Installation { slot: slot.clone(), load: load.clone(), starting_since, loaded, failure })
        };
        let installations = devices.slots.iter().map(install).collect();
        Self { devices, installations, speeds: vec![Speed::Unknown; count].into(), attempts: vec![0; count].into() }
    }

    /// Whether the program can be given to a device.
    pub fn serves(&self, device: usize) -> bool {
        self.check_service(device).is_ok()
    }

    /// Fails with the reason if the program cannot be given to a device.
    pub fn check_service(&self, device: usize) -> Result<(), DeviceError> {
        if let State::Failed(error) = self.installations[device].state() { Err(error) } else { Ok(()) }
    }

    pub fn in_service(&self) -> impl Iterator<Item = usize> {
        (0..self.installations.len()).filter(|&device| self.serves(device))
    }

    /// The device that the host's threads compute on. Beside the CPU, the reference is never used.
    pub fn host(&self) -> Option<usize> {
        let slots = &self.devices.slots;
        let hosts = self.in_service().filter(|&device| slots[device].is_host());
        hosts.min_by_key(|&device| slots[device].device().map(Device::kind) != Some(DeviceKind::Cpu))
    }

    /// The first device in service, or else why the last one failed.
    pub fn first(&self) -> Result<usize, DeviceError> {
        let last = self.installations.len() - 1;
        self.in_service().next().map_or_else(|| self.check_service(last).map(|()| last), Ok)
    }

    /// Waits for as long as it takes to start the device, build the program and try it out.
    pub fn program(&self, device: usize) -> Result<&P, DeviceError> {
        self.installations[device].program().map(|program| &**program)
    }

    /// The same for a caller that keeps it, unless the device is out of service.
    pub fn own_program(&self, device: usize) -> Result<Arc<P>, DeviceError> {
        self.check_service(device)?;
        self.installations[device].program().cloned()
    }

    pub fn fail(&self, device: usize, error: DeviceError) {
        self.installations[device].fail(error);
    }

    /// Fails if the device has given a wrong result, in this program or another.
    pub fn check_trust(&self, device: usize) -> Result<(), DeviceError> {
        self.devices.slots[device].failure().filter(DeviceError::is_wrong_result).map_or(Ok(()), Err)
    }

    /// Notes that a device's chunks are about to be handed out. They must not be if this fails.
    pub fn rely_on(&self, device: usize) -> Result<(), DeviceError> {
        self.devices.slots[device].is_relied_on.store(true, Relaxed);
        self.check_trust(device)
    }

    pub(super) fn update_speed(&self, device: usize, update: impl FnOnce(Speed) -> Speed) {
        let speed = &mut self.speeds.lock()[device];
        *speed = update(*speed);
    }

    /// How many times a GPU could start while each of the host's threads did this much `work`.
    fn starts_within(&self, work: f64) -> f64 {
        let host_time = |host: usize| self.speeds.lock()[host].seconds().map_or(0.0, |seconds| seconds * work);
        self.host().map_or(f64::INFINITY, host_time) / GPU_START.as_secs_f64()
    }

    /// Starts idle devices in the background. One that is on demand starts only if the host would otherwise be busy for
    /// longer than that takes, with this much `work` for each of its threads.
    pub(super) fn start_devices(&self, work: f64) {
        for idle in self.installations.iter().filter(|it| it.state() == State::Idle) {
            if (!idle.slot.is_on_demand() || self.starts_within(work) > 1.0)
                && idle.starting_since.set(Instant::now()).is_ok()
            {
                let own = idle.clone();
                if let Err(error) = self.devices.in_background(move || drop(own.program())) {
                    idle.fail(idle.failed(format!("no thread could be started for it: {error}")));
                }
            }
        }
    }

    /// How many of a job's `threads` should compute for now. While a device is starting, one core is left to its driver,
    /// which otherwise takes twice as long. If the host's share of the `work` will be slight, half of them are, which
    /// also spares their memory.
    pub(super) fn computing_threads(&self, threads: usize, work: f64) -> usize {
        let is_starting = |it: &Arc<Installation<P>>| matches!(it.state(), State::Starting { since } if since.elapsed() < LONGEST_START);
        if !self.installations.iter().any(is_starting) {
            return threads;
        }
        (if self.starts_within(work) > VERY_LONG { all_cores() / 2 } else { all_cores() - 1 }).min(threads).max(1)
    }

    /// The devices that are ready, each with its `pieces` under way.
    pub(super) fn candidates(&self, pieces: impl Fn(usize) -> usize) -> Vec<Candidate> {
        let (host, speeds) = (self.host(), self.speeds.lock());
        let ready = self.installations.iter().enumerate().filter(|(_, it)| it.state() == State::Ready);
        let usable = ready.filter(|(device, it)| !it.slot.is_host() || Some(*device) == host);
        usable
            .map(|(device, it)| Candidate {
                device,
                is_host: it.slot.is_host(),
                speed: speeds[device],
                pieces: pieces(device),
            })
            .collect()
    }

    /// Does one piece of `work` on the calling thread and the device that the policy picks, and again on another device
    /// for as long as devices fail.
    pub fn attempt<T>(
        &self,
        demand: Demand,
        mut work: impl FnMut(usize, &P) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        loop {
            self.start_devices(demand.left / demand.threads as f64);
            let mut attempts = self.attempts.lock();
            // The caller is waiting anyway, so every device has room and one must be taken.
            let soonest = policy::soonest(self.candidates(|device| attempts[device]).iter(), demand);
            let device = soonest.map_or_else(|| self.first(), Ok)?;
            attempts[device] += 1;
            let turns = if self.devices.slots[device].is_host() { 1 } else { attempts[device] };
            drop(attempts);

            let timed = panic::catch_unwind(AssertUnwindSafe(|| {
                let (program, started) = (self.program(device)?, Instant::now());
                work(device, program).map(|result| (result, started.elapsed().as_secs_f64()))
            }));
            self.attempts.lock()[device] -= 1;
            match timed.unwrap_or_else(|panic| panic::resume_unwind(panic)) {
                Ok((result, seconds)) => {
                    self.update_speed(device, |speed| speed.finished(seconds / turns as f64 / demand.size));
                    return Ok(result);
                }
                Err(error) => self.fail(device, error),
            }
        }
    }
}
