//! Runs a program's kernels: one upload, the stages in order, and one download, all queued at once.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use ocl::core::ArgVal;
use ocl::{Buffer, Event};
use parking_lot::Mutex;

use super::buffers::Pinned;
use super::flight::{Flight, POLL};
use super::gpu::{Gpu, Kernels, failed};
use super::plan::Plan;
use super::table::Workload;
use super::timing;
use super::watchdog::Call;
use crate::backend::DeviceError;
use crate::backend::pool::Lease;
use crate::profile;

pub struct Loaded {
    pub(super) launcher: Arc<Launcher>,
}

/// What the threads of launches share.
pub(super) struct Launcher {
    pub gpu: Arc<Gpu>,
    pub workload: Workload,
    kernels: Arc<Kernels>,
    /// Every fractal's octaves, one after another.
    octaves: Buffer<u64>,
    /// The last event of the latest launch that was timed.
    last_timed: Mutex<Option<Event>>,
}

pub struct Finished {
    pub at: Instant,
    pub download: Lease<Pinned>,
    /// How long each command took, if that was asked for.
    pub times: Option<Vec<Duration>>,
}

impl Loaded {
    pub fn new(gpu: Arc<Gpu>, workload: Workload, kernels: Arc<Kernels>) -> ocl::Result<Self> {
        let words =
            workload.program.fractals.iter().flat_map(|fractal| bytemuck::cast_slice(&fractal.octaves)).copied();
        // OpenCL has no empty buffers.
        let words: Vec<u64> = words.chain([0]).collect();
        let buffer =
            Buffer::builder().queue(gpu.buffers.queue.clone()).flags(ocl::flags::MEM_READ_ONLY).len(words.len());
        let octaves = buffer.copy_host_slice(&words).build()?;
        Ok(Self { launcher: Arc::new(Launcher { octaves, last_timed: Mutex::default(), gpu, workload, kernels }) })
    }

    /// Has `work` done on a thread that can be left behind.
    pub(super) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Launcher) -> ocl::Result<T> + Send + 'static,
    ) -> Result<Call<T>, DeviceError> {
        let launcher = self.launcher.clone();
        self.launcher.gpu.watchdog.call(move || work(&launcher).map_err(|error| failed(&launcher.gpu.name, error)))
    }

    pub(super) fn launch(&self, plan: Plan) -> Result<Call<Finished>, DeviceError> {
        let is_timed = profile::is_on();
        self.call(move |launcher| launcher.run(&plan, is_timed))
    }

    pub(super) fn has_room_for(&self, plan: &Plan) -> bool {
        plan.words.len().max(plan.scratch_words) <= self.launcher.gpu.buffers.room
    }
}

impl Launcher {
    fn run(&self, plan: &Plan, is_timed: bool) -> ocl::Result<Finished> {
        // Launches that overlap would each be timed with a share of the other's work.
        let mut last_timed = is_timed.then(|| self.last_timed.lock());
        let mut flight = Flight::start(&self.gpu, plan, is_timed, last_timed.as_mut().and_then(|last| last.take()))?;
        self.compute(&mut flight, plan)?;
        flight.download(&flight.buffers.scratch.clone(), plan.result.clone())?;
        if let Some(mut last) = last_timed {
            *last = flight.events.last().cloned();
        }
        let download = flight.land()?;
        let times = is_timed.then(|| flight.events.iter().map(timing::duration).collect());
        Ok(Finished { at: Instant::now(), download, times })
    }

    /// Queues the program's kernels on a flight that was started with `plan`.
    pub fn compute(&self, flight: &mut Flight<'_>, plan: &Plan) -> ocl::Result<()> {
        let buffers = [&flight.buffers.plan, &flight.buffers.scratch].map(|buffer| buffer.as_core().clone());
        let arguments = [self.octaves.as_core(), &buffers[0], &buffers[1]].map(ArgVal::mem);
        let kernels = self.kernels.lock();
        assert_eq!(kernels.len(), plan.launches.len());
        // SAFETY: the kernels index only what the plan lays out, and the buffers are as large as it asks.
        kernels
            .iter()
            .zip(&plan.launches)
            .try_for_each(|(kernel, &items)| unsafe { flight.run(kernel, &arguments, items) })
    }
}

/// No job waits for a launch that it has given up, but a driver that is at work when the program ends can crash it.
impl Drop for Loaded {
    fn drop(&mut self) {
        while Arc::strong_count(&self.launcher) > 1 && self.launcher.gpu.watchdog.check().is_ok() {
            thread::sleep(POLL);
        }
    }
}
