//! Runs a program's kernels: one upload, the stages in order, and one download, all queued at once.

use std::sync::Arc;
use std::thread;
use std::time::Duration;

use ocl::core::ArgVal;
use ocl::{Buffer, Event};
use parking_lot::Mutex;

use super::buffers::Pinned;
use super::flight::{Flight, POLL};
use super::plan::Plan;
use super::watch::Call;
use super::{Gpu, Kernels, failed, timing};
use crate::backend::pool::Lease;
use crate::backend::{DeviceError, Headway, Pending, RecordLayout, Records, Sampler, Triangles, on_host};
use crate::brick::{Cubes, Rays};
use crate::field::{Axes, Program};
use crate::profile;

pub struct Loaded {
    pub(super) launcher: Arc<Launcher>,
}

/// What the threads of launches share.
pub(super) struct Launcher {
    pub gpu: Arc<Gpu>,
    pub program: Arc<Program>,
    kernels: Arc<Kernels>,
    /// Every fractal's octaves, one after another.
    octaves: Buffer<u64>,
    /// The last event of the latest launch that was timed.
    last_timed: Mutex<Option<Event>>,
}

struct Launch {
    program: Arc<Program>,
    call: Call<Finished>,
}

struct Finished {
    download: Lease<Pinned>,
    /// How long each command took, if that was asked for.
    times: Option<Vec<Duration>>,
}

impl Loaded {
    pub fn new(gpu: Arc<Gpu>, program: Arc<Program>, kernels: Arc<Kernels>) -> ocl::Result<Self> {
        let words = program.fractals.iter().flat_map(|fractal| bytemuck::cast_slice(&fractal.octaves)).copied();
        // OpenCL has no empty buffers.
        let words: Vec<u64> = words.chain([0]).collect();
        let buffer =
            Buffer::builder().queue(gpu.buffers.queue.clone()).flags(ocl::flags::MEM_READ_ONLY).len(words.len());
        let octaves = buffer.copy_host_slice(&words).build()?;
        Ok(Self { launcher: Arc::new(Launcher { octaves, last_timed: Mutex::default(), gpu, program, kernels }) })
    }

    /// Has `work` done on a thread that can be left behind.
    pub(super) fn call<T: Send + 'static>(
        &self,
        work: impl FnOnce(&Launcher) -> ocl::Result<T> + Send + 'static,
    ) -> Result<Call<T>, DeviceError> {
        let launcher = self.launcher.clone();
        self.launcher.gpu.watch.call(move || work(&launcher).map_err(|error| failed(&launcher.gpu.name, error)))
    }

    fn launch(&self, plan: Plan) -> Result<Box<Launch>, DeviceError> {
        let is_timed = profile::is_on();
        let call = self.call(move |launcher| launcher.run(&plan, is_timed))?;
        Ok(Box::new(Launch { program: self.launcher.program.clone(), call }))
    }

    pub(super) fn has_room_for(&self, plan: &Plan) -> bool {
        plan.words.len().max(plan.scratch_words) <= self.launcher.gpu.buffers.room
    }

    /// Samples the two halves of the longest axis, one after the other.
    fn in_halves(&self, axes @ [xs, _, zs]: Axes<'_>) -> Result<Records, DeviceError> {
        let longest = (0..3).max_by_key(|&axis| axes[axis].len()).unwrap_or(0);
        let stride = [1, xs.len() * zs.len(), xs.len()][longest];
        let (low, high) = axes[longest].split_at(axes[longest].len() / 2);
        let mut whole = vec![0; self.launcher.program.values() * axes.iter().map(|axis| axis.len()).product::<usize>()];
        for (before, half) in [(0, low), (low.len(), high)] {
            let values =
                self.lend_values(std::array::from_fn(|axis| if axis == longest { half } else { axes[axis] }))?;
            let runs = values.chunks(half.len() * stride);
            for (both, run) in whole.chunks_mut(axes[longest].len() * stride).zip(runs) {
                both[before * stride..][..run.len()].copy_from_slice(run);
            }
        }
        Ok(Records::new(whole))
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
        Ok(Finished { download, times: is_timed.then(|| flight.events.iter().map(timing::duration).collect()) })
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
        while Arc::strong_count(&self.launcher) > 1 && self.launcher.gpu.watch.check().is_ok() {
            thread::sleep(POLL);
        }
    }
}

impl Pending for Launch {
    fn advance(&mut self) -> Headway {
        if self.call.has_ended() { Headway::Ended } else { Headway::Partly(0.0) }
    }

    fn wait(self: Box<Self>) -> Result<Records, DeviceError> {
        let Finished { download, times } = self.call.wait()?;
        if let Some(times) = times {
            timing::record(&self.program, times);
        }
        Ok(Records::new(download))
    }
}

impl Sampler for Loaded {
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        out.copy_from_slice(bytemuck::cast_slice(&self.lend_values(axes)?[..out.len()]));
        Ok(())
    }

    fn lend_values(&self, axes: Axes<'_>) -> Result<Records, DeviceError> {
        let plan = Plan::new(&self.launcher.program, axes);
        if self.has_room_for(&plan) || axes.iter().all(|axis| axis.len() == 1) {
            self.launch(plan)?.wait()
        } else {
            self.in_halves(axes)
        }
    }

    fn layout(&self, layers: usize) -> RecordLayout {
        RecordLayout::with_runs(&self.launcher.program, layers)
    }

    fn survey(&self, axes: Axes<'_>) -> Result<Box<dyn Pending>, DeviceError> {
        Ok(self.launch(Plan::new(&self.launcher.program, axes))?)
    }

    fn triangles(&self, axes: Axes<'_>, cubes: &Cubes) -> Result<Triangles, DeviceError> {
        let (Gpu { name, cubes_probation: probation, .. }, found) =
            (&*self.launcher.gpu, super::cubes::march(self, axes, cubes)?);
        if !probation.is_over() {
            probation.judge(name, "triangles", found.words(), on_host::triangles(self, axes, cubes)?.words())?;
        }
        Ok(found)
    }

    fn light(&self, axes: Axes<'_>, rays: &Rays) -> Result<Records, DeviceError> {
        let (Gpu { name, rays_probation: probation, .. }, found) =
            (&*self.launcher.gpu, super::rays::march(self, axes, rays)?);
        if !probation.is_over() {
            let expected = on_host::light(self, axes, rays)?;
            probation.judge(name, "pixels", &found[..expected.len()], &expected)?;
        }
        Ok(found)
    }
}
