//! Runs a program's kernels: one upload, the stages in order, and one download, all queued at once.

use std::sync::Arc;
use std::thread;
use std::time::{Duration, Instant};

use ocl::core::{self, ArgVal};
use ocl::{Buffer, Event};
use parking_lot::Mutex;

use super::buffers::{OnDevice, Pinned};
use super::plan::Plan;
use super::watch::Call;
use super::{Gpu, Kernels, failed, timing};
use crate::backend::pool::Lease;
use crate::backend::{DeviceError, Pending, Progress, RecordLayout, Records, Sampler};
use crate::field::{Axes, Program};
use crate::profile;

/// How often a launch's thread asks whether it has ended. A driver's own wait may keep a core spinning.
const POLL: Duration = Duration::from_micros(100);

/// It asks less often as time goes on, and so is late by at most this share of the time that a launch takes.
const LATENESS: u32 = 32;
const SLOWEST_POLL: Duration = Duration::from_millis(100);

pub struct Loaded(Arc<Launcher>);

/// What the threads of launches share.
struct Launcher {
    gpu: Arc<Gpu>,
    program: Arc<Program>,
    kernels: Arc<Kernels>,
    /// Every fractal's octaves, one after another.
    octaves: Buffer<u64>,
    /// The last event of the latest launch that was timed.
    last_timed: Mutex<Option<Event>>,
    /// Launches end about in order, so one thread at a time asks. More would take time from the host's work.
    polling: Mutex<()>,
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
        Ok(Self(Arc::new(Launcher {
            polling: Mutex::default(),
            octaves,
            last_timed: Mutex::default(),
            gpu,
            program,
            kernels,
        })))
    }

    fn launch(&self, axes: Axes<'_>) -> Result<Launch, DeviceError> {
        let (launcher, plan, is_timed) = (self.0.clone(), Plan::new(&self.0.program, axes), profile::is_on());
        let run = move || launcher.run(&plan, is_timed).map_err(|error| failed(&launcher.gpu.name, error));
        Ok(Launch { program: self.0.program.clone(), call: self.0.gpu.watch.call(run)? })
    }
}

impl Launcher {
    fn run(&self, plan: &Plan, is_timed: bool) -> ocl::Result<Finished> {
        let on_device = self.gpu.buffers.on_device(plan.words.len(), plan.scratch_words)?;
        let mut download = self.gpu.buffers.pinned(plan.words.len().max(plan.scratch_words - plan.result))?;
        let queued = self.enqueue(plan, &on_device, &mut download.0, is_timed);
        // After a failure, some commands may still be using the buffers.
        let events =
            queued.and_then(|events| self.await_all(events)).inspect_err(|_| drop(on_device.queue.finish()))?;
        Ok(Finished { download, times: is_timed.then(|| events.iter().map(timing::duration).collect()) })
    }

    fn await_all(&self, events: Vec<Event>) -> ocl::Result<Vec<Event>> {
        let (_turn, started) = (self.polling.lock(), Instant::now());
        while events.last().is_some_and(|last| !last.is_complete().unwrap_or(true)) {
            thread::sleep((started.elapsed() / LATENESS).clamp(POLL, SLOWEST_POLL));
            // Its job may have given the launch up, and the silence still has to be counted.
            drop(self.gpu.watch.check());
        }
        events.iter().try_for_each(|event| event.wait_for())?;
        Ok(events)
    }

    /// The plan goes up from `host`, and the result comes down over it. Returns an event for every command if they
    /// are timed, and otherwise for the last alone.
    fn enqueue(&self, plan: &Plan, buffers: &OnDevice, host: &mut [u32], is_timed: bool) -> ocl::Result<Vec<Event>> {
        let (queue, upload) = (&buffers.queue, &mut host[..plan.words.len()]);
        let earlier_commands = if is_timed { 1 + plan.launches.len() } else { 0 };
        let mut events: Vec<_> = (0..earlier_commands).map(|_| Event::empty()).collect();
        let mut timed = events.iter_mut();
        upload.copy_from_slice(&plan.words);
        // Launches that overlap would each be timed with a share of the other's work.
        let mut last_timed = is_timed.then(|| self.last_timed.lock());
        let after = last_timed.as_mut().and_then(|last| last.take());
        // SAFETY: the host leaves this memory alone until the download's event, which the queue orders after this.
        unsafe { core::enqueue_write_buffer(queue, &buffers.plan, false, 0, upload, after.as_ref(), timed.next())? };
        let kernels = self.kernels.lock();
        assert_eq!(kernels.len(), plan.launches.len());
        for ((kernel, group), &[columns, layers]) in kernels.iter().zip(&plan.launches) {
            for (index, buffer) in
                (0..).zip([self.octaves.as_core(), buffers.plan.as_core(), buffers.scratch.as_core()])
            {
                core::set_kernel_arg(kernel, index, ArgVal::mem(buffer))?;
            }
            let (items, group) = ([columns.next_multiple_of(*group), layers, 1], Some([*group, 1, 1]));
            // SAFETY: the kernels index only what the plan lays out, and the buffers are as large as it asks.
            unsafe { core::enqueue_kernel(queue, kernel, 2, None, &items, group, None::<Event>, timed.next())? };
        }
        let (mut event, download) = (Event::empty(), &mut host[..plan.scratch_words - plan.result]);
        // SAFETY: the memory is read, lent again or freed only after this event has completed.
        unsafe { buffers.scratch.read(download).queue(queue).offset(plan.result).block(false).enew(&mut event).enq()? };
        queue.flush()?;
        if let Some(last) = &mut last_timed {
            **last = Some(event.clone());
        }
        events.push(event);
        Ok(events)
    }
}

/// No job waits for a launch that it has given up, but a driver that is at work when the program ends can crash it.
impl Drop for Loaded {
    fn drop(&mut self) {
        while Arc::strong_count(&self.0) > 1 && self.0.gpu.watch.check().is_ok() {
            thread::sleep(POLL);
        }
    }
}

impl Pending for Launch {
    fn advance(&mut self) -> Progress {
        if self.call.has_ended() { Progress::Ended } else { Progress::Partly(0.0) }
    }

    fn wait(self: Box<Self>) -> Result<Records, DeviceError> {
        let Finished { download, times } = self.call.wait()?;
        if let Some(times) = times {
            timing::record(&self.program, times);
        }
        Ok(Box::new(download))
    }
}

impl Sampler for Loaded {
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        let values = Box::new(self.launch(axes)?).wait()?;
        out.copy_from_slice(bytemuck::cast_slice(&(*values).as_ref()[..out.len()]));
        Ok(())
    }

    fn layout(&self, layers: usize) -> RecordLayout {
        RecordLayout::with_runs(&self.0.program, layers)
    }

    fn survey(&self, axes: Axes<'_>) -> Result<Box<dyn Pending>, DeviceError> {
        Ok(Box::new(self.launch(axes)?))
    }
}
