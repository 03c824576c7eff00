//! Runs a program's kernels: one upload, the stages in order, and one download, all queued at once.

use std::sync::Arc;

use ocl::core::{self, ArgVal};
use ocl::{Buffer, Event};
use parking_lot::Mutex;

use super::buffers::{OnDevice, Pinned, Tracked};
use super::plan::Plan;
use super::{Gpu, Kernels, failed, timing};
use crate::backend::pool::Lease;
use crate::backend::{DeviceError, Pending, Progress, RecordLayout, Records, Sampler};
use crate::field::{Axes, Program};
use crate::profile;

pub struct Loaded {
    gpu: Arc<Gpu>,
    program: Arc<Program>,
    kernels: Arc<Kernels>,
    /// Every fractal's octaves, one after another.
    octaves: Buffer<u64>,
    /// The last event of each launch that may still be running.
    running: Mutex<Vec<Event>>,
}

struct Launch {
    gpu: Arc<Gpu>,
    program: Arc<Program>,
    /// An event for every command if this thread keeps a profile, and otherwise for the last alone.
    events: Vec<Event>,
    /// Host memory that holds the result once those have completed.
    download: Lease<Tracked<Pinned>>,
}

impl Loaded {
    pub fn new(gpu: Arc<Gpu>, program: Arc<Program>, kernels: Arc<Kernels>) -> ocl::Result<Self> {
        let words = program.fractals.iter().flat_map(|fractal| bytemuck::cast_slice(&fractal.octaves)).copied();
        // OpenCL has no empty buffers.
        let words: Vec<u64> = words.chain([0]).collect();
        let buffer =
            Buffer::builder().queue(gpu.buffers.queue.clone()).flags(ocl::flags::MEM_READ_ONLY).len(words.len());
        Ok(Self { octaves: buffer.copy_host_slice(&words).build()?, running: Mutex::default(), gpu, program, kernels })
    }

    fn launch(&self, axes: Axes<'_>) -> Result<Launch, DeviceError> {
        let plan = Plan::new(&self.program, axes);
        let launch = || {
            let mut on_device = self.gpu.buffers.on_device(plan.words.len(), plan.scratch_words)?;
            let mut download = self.gpu.buffers.pinned(plan.words.len().max(plan.scratch_words - plan.result))?;
            let queued = self.enqueue(&plan, &on_device.memory, &mut download.memory.0);
            // Commands that were queued before a failure have no event to stand for them.
            let events = queued.inspect_err(|_| drop(on_device.memory.queue.finish()))?;
            (on_device.event, download.event) = (events.last().cloned(), events.last().cloned());
            let mut running = self.running.lock();
            running.retain(|event| !has_ended(event));
            running.extend(events.last().cloned());
            ocl::Result::Ok(Launch { gpu: self.gpu.clone(), program: self.program.clone(), events, download })
        };
        launch().map_err(|error| failed(&self.gpu.name, error))
    }

    /// The plan goes up from `host`, and the result comes down over it.
    fn enqueue(&self, plan: &Plan, buffers: &OnDevice, host: &mut [u32]) -> ocl::Result<Vec<Event>> {
        let (queue, upload) = (&buffers.queue, &mut host[..plan.words.len()]);
        let earlier_commands = if profile::is_on() { 1 + plan.launches.len() } else { 0 };
        let mut events: Vec<_> = (0..earlier_commands).map(|_| Event::empty()).collect();
        let mut timed = events.iter_mut();
        upload.copy_from_slice(&plan.words);
        // Launches that overlap would each be timed with a share of the other's work.
        let after = self.running.lock().last().filter(|_| profile::is_on()).cloned();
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
        events.push(event);
        Ok(events)
    }
}

/// No job waits for a launch that it has given up, but a driver that is at work when the program ends can crash it.
impl Drop for Loaded {
    fn drop(&mut self) {
        self.running.get_mut().iter().for_each(|event| drop(event.wait_for()));
    }
}

fn has_ended(event: &Event) -> bool {
    event.is_complete().unwrap_or(true)
}

impl Pending for Launch {
    fn advance(&mut self) -> Progress {
        if self.events.last().is_none_or(has_ended) { Progress::Ended } else { Progress::Partly(0.0) }
    }

    fn wait(self: Box<Self>) -> Result<Records, DeviceError> {
        self.events.iter().try_for_each(|event| event.wait_for()).map_err(|error| failed(&self.gpu.name, error))?;
        if self.events.len() > 1 {
            timing::record(timing::commands(&self.program), &self.events);
        }
        Ok(Box::new(self.download))
    }
}

impl Sampler for Loaded {
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        let values = Box::new(self.launch(axes)?).wait()?;
        out.copy_from_slice(bytemuck::cast_slice(&(*values).as_ref()[..out.len()]));
        Ok(())
    }

    fn layout(&self, layers: usize) -> RecordLayout {
        RecordLayout::with_runs(&self.program, layers)
    }

    fn survey(&self, axes: Axes<'_>) -> Result<Box<dyn Pending>, DeviceError> {
        Ok(Box::new(self.launch(axes)?))
    }
}
