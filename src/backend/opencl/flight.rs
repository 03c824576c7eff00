//! One launch's commands on its own queue, and the buffers that they use until they have ended.

use std::ops::Range;
use std::time::{Duration, Instant};
use std::{ptr, thread};

use cl_sys::{CL_COMPLETE, CL_EVENT_COMMAND_EXECUTION_STATUS, CL_SUCCESS, clGetEventInfo};
use ocl::core::{self, ArgVal};
use ocl::{Buffer, Event};
use parking_lot::{Mutex, MutexGuard};

use super::buffers::{OnDevice, Pinned};
use super::gpu::{Gpu, Kernel};
use super::plan::Plan;
use crate::backend::pool::Lease;

/// How often a launch's thread asks whether it has ended. A driver's own wait may keep a core spinning.
pub const POLL: Duration = Duration::from_micros(100);

/// It asks less often as time goes on, and so is late by at most this share of the time that a launch takes.
const LATENESS: u32 = 32;
const SLOWEST_POLL: Duration = Duration::from_millis(100);

const IN_FLIGHT: &str = "host memory is held from an upload or download until the landing";

/// Devices that share the host's cores run one launch at a time. They gain nothing from more, and PoCL 3.1 aborts if a
/// small and a large launch of one kernel overlap, even in different contexts.
static HOST_CORES: Mutex<()> = Mutex::new(());

pub struct Flight<'a> {
    gpu: &'a Gpu,
    pub buffers: Lease<OnDevice>,
    /// The plan goes up from here, and the result comes down over it.
    host: Option<Lease<Pinned>>,
    is_timed: bool,
    /// One for each command if they are timed, and otherwise for each download.
    pub events: Vec<Event>,
    /// Whether any command may be under way.
    is_busy: bool,
    _turn: Option<MutexGuard<'static, ()>>,
}

impl<'a> Flight<'a> {
    /// Uploads the plan, `after` an event.
    pub fn start(gpu: &'a Gpu, plan: &Plan, is_timed: bool, after: Option<Event>) -> ocl::Result<Self> {
        let _turn = gpu.shares_host.then(|| HOST_CORES.lock());
        let buffers = gpu.buffers.on_device(plan.words.len(), plan.scratch_words, is_timed)?;
        let host = Some(gpu.buffers.pinned(plan.words.len().max(plan.result.len()))?);
        let mut flight = Self { gpu, buffers, host, is_timed, events: Vec::new(), is_busy: true, _turn };
        let upload = &mut flight.host.as_mut().expect(IN_FLIGHT).0[..plan.words.len()];
        upload.copy_from_slice(&plan.words);
        let (OnDevice { queue, plan, .. }, mut event) = (&*flight.buffers, is_timed.then(Event::empty));
        // SAFETY: the host leaves this memory alone until the flight has landed, or its queue has finished.
        unsafe { core::enqueue_write_buffer(queue, plan, false, 0, upload, after.as_ref(), event.as_mut())? };
        flight.events.extend(event);
        Ok(flight)
    }

    /// Queues a kernel with at least this many work items along its two dimensions.
    ///
    /// # Safety
    /// The kernel must stay within the buffers among its `arguments`.
    pub unsafe fn run(&mut self, kernel: &Kernel, arguments: &[ArgVal], [across, up]: [usize; 2]) -> ocl::Result<()> {
        for (index, argument) in (0..).zip(arguments) {
            core::set_kernel_arg(&kernel.handle, index, argument.clone())?;
        }
        let (items, group) = ([across.next_multiple_of(kernel.group), up, 1], Some([kernel.group, 1, 1]));
        let (queue, mut event) = (&self.buffers.queue, self.is_timed.then(Event::empty));
        self.is_busy = true;
        // SAFETY: the caller answers for the kernel.
        unsafe { core::enqueue_kernel(queue, &kernel.handle, 2, None, &items, group, None::<Event>, event.as_mut())? };
        self.events.extend(event);
        Ok(())
    }

    /// Queues the last command before a landing.
    pub fn download(&mut self, buffer: &Buffer<u32>, words: Range<usize>) -> ocl::Result<()> {
        let host =
            self.host.take().map_or_else(|| self.gpu.buffers.pinned(self.gpu.buffers.roughly(words.len())), Ok)?;
        let (host, mut event) = (&mut self.host.insert(host).0[..words.len()], Event::empty());
        self.is_busy = true;
        // SAFETY: the memory is read, lent again or freed only after this event has completed.
        unsafe {
            buffer.read(host).queue(&self.buffers.queue).offset(words.start).block(false).enew(&mut event).enq()?
        };
        self.events.push(event);
        self.buffers.queue.flush()
    }

    /// Waits for the download. More commands can follow.
    pub fn land(&mut self) -> ocl::Result<Lease<Pinned>> {
        let _turn = self.gpu.polling.lock();
        self.land_out_of_turn()
    }

    /// The same for a launch that waits for another program, and so must hold no other launch up.
    pub fn land_out_of_turn(&mut self) -> ocl::Result<Lease<Pinned>> {
        let started = Instant::now();
        while !self.has_landed()? {
            thread::sleep((started.elapsed() / LATENESS).clamp(POLL, SLOWEST_POLL));
            // Its job may have given the launch up, and the silence still has to be counted.
            drop(self.gpu.watchdog.check());
        }
        self.events.iter().try_for_each(|event| event.wait_for())?;
        self.is_busy = false;
        Ok(self.host.take().expect(IN_FLIGHT))
    }

    /// A command that has failed is an error at once.
    fn has_landed(&self) -> ocl::Result<bool> {
        let mut status = CL_COMPLETE;
        for event in &self.events {
            status = execution_status(event)?;
            if status < CL_COMPLETE {
                return Err(format!("a command ended with {} ({status})", name_of(status)).into());
            }
        }
        Ok(status == CL_COMPLETE)
    }
}

/// The failures that drivers give as a command's status.
fn name_of(status: i32) -> &'static str {
    match status {
        cl_sys::CL_DEVICE_NOT_AVAILABLE => "CL_DEVICE_NOT_AVAILABLE",
        cl_sys::CL_MEM_OBJECT_ALLOCATION_FAILURE => "CL_MEM_OBJECT_ALLOCATION_FAILURE",
        cl_sys::CL_OUT_OF_RESOURCES => "CL_OUT_OF_RESOURCES",
        cl_sys::CL_OUT_OF_HOST_MEMORY => "CL_OUT_OF_HOST_MEMORY",
        cl_sys::CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST => "CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST",
        cl_sys::CL_INVALID_COMMAND_QUEUE => "CL_INVALID_COMMAND_QUEUE",
        _ => "an error",
    }
}

/// Below 0 it is the code of a failure, which `ocl` would lose.
fn execution_status(event: &Event) -> ocl::Result<i32> {
    let (mut status, query) = (0, CL_EVENT_COMMAND_EXECUTION_STATUS);
    // SAFETY: the answer to this query is one `cl_int`.
    let refusal = unsafe {
        clGetEventInfo(*event.as_ptr_ref(), query, size_of::<i32>(), (&raw mut status).cast(), ptr::null_mut())
    };
    if refusal == CL_SUCCESS { Ok(status) } else { Err(format!("clGetEventInfo returned {refusal}").into()) }
}

/// After a failure, some commands may still be using the buffers.
impl Drop for Flight<'_> {
    fn drop(&mut self) {
        if self.is_busy {
            drop(self.buffers.queue.finish());
        }
    }
}
