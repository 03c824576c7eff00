//! Runs a program's kernels: one upload, the stages in order, and one download, all queued at once.

use std::sync::Arc;

use ocl::core::{self, ArgVal};
use ocl::{Buffer, Event};

use super::buffers::{OnDevice, Pinned, Tracked};
use super::plan::Plan;
use super::{Gpu, Kernels, failed};
use crate::backend::pool::Lease;
use crate::backend::{DeviceError, Pending, Sampler};
use crate::field::{Axes, Program};

pub struct Loaded {
    gpu: Arc<Gpu>,
    program: Arc<Program>,
    kernels: Arc<Kernels>,
    /// Every fractal's octaves, one after another.
    octaves: Buffer<u64>,
}

/// Host memory that holds a launch's result once its event has completed.
type Download = Lease<Tracked<Pinned>>;

impl Loaded {
    pub fn new(gpu: Arc<Gpu>, program: Arc<Program>, kernels: Arc<Kernels>) -> ocl::Result<Self> {
        let words = program.fractals.iter().flat_map(|fractal| bytemuck::cast_slice(&fractal.octaves)).copied();
        // OpenCL has no empty buffers.
        let words: Vec<u64> = words.chain([0]).collect();
        let buffer =
            Buffer::builder().queue(gpu.buffers.queue.clone()).flags(ocl::flags::MEM_READ_ONLY).len(words.len());
        Ok(Self { octaves: buffer.copy_host_slice(&words).build()?, gpu, program, kernels })
    }

    fn launch(&self, axes: Axes<'_>) -> Result<Download, DeviceError> {
        let plan = Plan::new(&self.program, axes);
        let launch = || {
            let mut on_device = self.gpu.buffers.on_device(plan.words.len(), plan.scratch_words)?;
            let mut pinned = self.gpu.buffers.pinned(plan.words.len().max(plan.scratch_words - plan.result))?;
            let queued = self.enqueue(&plan, &on_device.memory, &mut pinned.memory.0);
            // Commands that were queued before a failure have no event to stand for them.
            let event = queued.inspect_err(|_| drop(on_device.memory.queue.finish()))?;
            (on_device.event, pinned.event) = (Some(event.clone()), Some(event));
            ocl::Result::Ok(pinned)
        };
        launch().map_err(|error| failed(&self.gpu.name, error))
    }

    /// The plan goes up from `host`, and the result comes down over it.
    fn enqueue(&self, plan: &Plan, buffers: &OnDevice, host: &mut [u32]) -> ocl::Result<Event> {
        let (queue, upload) = (&buffers.queue, &mut host[..plan.words.len()]);
        upload.copy_from_slice(&plan.words);
        // SAFETY: the host leaves this memory alone until the download's event, which the queue orders after this.
        unsafe { buffers.plan.write(&*upload).queue(queue).block(false).enq()? };
        for ((kernel, group), &[columns, layers]) in self.kernels.lock().iter().zip(&plan.launches) {
            for (index, buffer) in
                (0..).zip([self.octaves.as_core(), buffers.plan.as_core(), buffers.scratch.as_core()])
            {
                core::set_kernel_arg(kernel, index, ArgVal::mem(buffer))?;
            }
            let (items, group) = ([columns.next_multiple_of(*group), layers, 1], Some([*group, 1, 1]));
            // SAFETY: the kernels index only what the plan lays out, and the buffers are as large as it asks.
            unsafe { core::enqueue_kernel(queue, kernel, 2, None, &items, group, None::<Event>, None::<&mut Event>)? };
        }
        let (mut event, download) = (Event::empty(), &mut host[..plan.scratch_words - plan.result]);
        // SAFETY: the memory is read, lent again or freed only after this event has completed.
        unsafe { buffers.scratch.read(download).queue(queue).offset(plan.result).block(false).enew(&mut event).enq()? };
        queue.flush()?;
        Ok(event)
    }
}

fn wait(gpu: &Gpu, download: &Download) -> Result<(), DeviceError> {
    download.event.iter().try_for_each(|event| event.wait_for().map_err(|error| failed(&gpu.name, error)))
}

impl Sampler for Loaded {
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        let download = self.launch(axes)?;
        wait(&self.gpu, &download)?;
        out.copy_from_slice(bytemuck::cast_slice(&download.memory.0[..out.len()]));
        Ok(())
    }

    fn survey(&self, axes: Axes<'_>) -> Result<Pending, DeviceError> {
        let (gpu, download) = (self.gpu.clone(), self.launch(axes)?);
        Ok(Box::new(move || wait(&gpu, &download).map(|()| Box::new(download) as _)))
    }
}
