//! Pooled memory for launches. A launch's own thread holds its buffers until the device is done with them, so nobody
//! waits to give one up.

use ocl::flags::{MEM_ALLOC_HOST_PTR, MEM_READ_ONLY, MEM_READ_WRITE, QUEUE_PROFILING_ENABLE};
use ocl::{Buffer, Context, Device, MemMap, Queue};

use crate::backend::pool::{Lease, Pool};

/// Sizes are rounded up to this many words, so that batches of nearly the same size share buffers.
const GRAIN: usize = 1 << 16;

/// The device's side of a launch. With a queue each, one launch's copying overlaps another's kernels.
pub struct OnDevice {
    pub queue: Queue,
    pub plan: Buffer<u32>,
    pub scratch: Buffer<u32>,
}

/// Host memory that the device can reach directly, which makes copies five times as fast.
pub struct Pinned(pub MemMap<u32>);

pub struct Buffers {
    context: Context,
    device: Device,
    pub queue: Queue,
    most_words: usize,
    on_device: Pool<OnDevice>,
    pinned: Pool<Pinned>,
}

impl AsRef<[u32]> for Pinned {
    fn as_ref(&self) -> &[u32] {
        &self.0
    }
}

impl Buffers {
    pub fn new(context: &Context, device: Device, most_bytes: u64) -> ocl::Result<Self> {
        Ok(Self {
            context: context.clone(),
            device,
            queue: Queue::new(context, device, None)?,
            // Kernels index with `int`.
            most_words: (most_bytes / 4).min(i32::MAX as u64) as usize,
            on_device: Pool::default(),
            pinned: Pool::default(),
        })
    }

    fn create(&self, words: usize, flags: ocl::MemFlags) -> ocl::Result<Buffer<u32>> {
        if words > self.most_words {
            return Err(
                format!("a batch needs a buffer of {} MiB, which is past the device's limit", words >> 18).into()
            );
        }
        Buffer::builder()
            .queue(self.queue.clone())
            .flags(flags)
            .len(words.next_multiple_of(GRAIN).min(self.most_words))
            .build()
    }

    pub fn on_device(&self, plan: usize, scratch: usize) -> ocl::Result<Lease<OnDevice>> {
        lend(
            &self.on_device,
            |memory| memory.plan.len() >= plan && memory.scratch.len() >= scratch,
            || {
                let queue = Queue::new(&self.context, self.device, Some(QUEUE_PROFILING_ENABLE))?;
                Ok(OnDevice {
                    queue,
                    plan: self.create(plan, MEM_READ_ONLY)?,
                    scratch: self.create(scratch, MEM_READ_WRITE)?,
                })
            },
        )
    }

    pub fn pinned(&self, words: usize) -> ocl::Result<Lease<Pinned>> {
        lend(
            &self.pinned,
            |memory| memory.0.len() >= words,
            || {
                let buffer = self.create(words, MEM_READ_WRITE | MEM_ALLOC_HOST_PTR)?;
                // SAFETY: this is the buffer's only mapping, and no kernel is ever given the buffer.
                Ok(Pinned(unsafe { buffer.map().flags(ocl::flags::MAP_READ | ocl::flags::MAP_WRITE).enq()? }))
            },
        )
    }
}

fn lend<T>(pool: &Pool<T>, fits: impl Fn(&T) -> bool, make: impl FnOnce() -> ocl::Result<T>) -> ocl::Result<Lease<T>> {
    if let Some(memory) = pool.take(fits) {
        return Ok(pool.lend(memory));
    }
    // The new one replaces one that is too small, so the pool holds no more than were ever in use at once.
    drop(pool.take(|_| true));
    Ok(pool.lend(make()?))
}
