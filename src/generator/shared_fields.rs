//! Fields that a GPU writes to a renderer's memory.

use super::fields::Fields;
use super::handle::GenerateError;
use crate::backend::{DeviceError, SharedSampler, VulkanMemory};
use crate::chunk::Grid;

/// [`Fields`] with a buffer or image of Vulkan's to be sampled into. The values do not pass through the host, and have
/// the bits that [`Fields::sample`] gives. Drop it before the memory is freed.
pub struct SharedFields {
    sampler: Box<dyn SharedSampler>,
    memory: VulkanMemory,
    fields: Fields,
    device: usize,
}

impl Fields {
    /// Has the GPU that `memory` is on import it. That waits for the GPU to start, even with
    /// [`auto`](crate::DeviceSelection::auto).
    ///
    /// It needs Linux, and an OpenCL driver with `cl_khr_external_memory_opaque_fd`. Anywhere else, or if that GPU is not
    /// among the generator's devices, it gives [`DeviceError::CannotShare`]. Then [`sample`](Self::sample) into a mapped
    /// buffer.
    ///
    /// ```no_run
    /// use terrane::{BlockPos, DeviceSelection, Generator, Grid, Seed, VulkanMemory, World};
    ///
    /// # let (device_uuid, memory_fd, free_fd, filled_fd) = ([0; 16], 3, 4, 5);
    /// let generator = Generator::new(&World::preset("overworld")?, Seed::new(42))?.on(DeviceSelection::auto());
    /// let image = VulkanMemory::image(device_uuid, memory_fd, [512, 512]).with_semaphores(free_fd, filled_fd);
    /// // SAFETY: the renderer has made such an image, and has just exported the files.
    /// let mut heights = unsafe { generator.fields(&["height"])?.share_with(image) }?;
    /// heights.sample(Grid::new(BlockPos::new(0, 0, 0), [512, 1, 512])?)?;
    ///
    /// # let buffer_fd = 6;
    /// let buffer = VulkanMemory::buffer(device_uuid, buffer_fd, 64 * 64 * 64);
    /// // SAFETY: likewise.
    /// let mut volume = unsafe { generator.fields(&["density"])?.share_with(buffer) }?;
    /// volume.sample(Grid::new(BlockPos::new(0, 0, 0), [64; 3])?)?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Safety
    /// The file descriptors must be open, and the memory must hold the buffer or image that `memory` describes.
    #[allow(unsafe_code, reason = "a driver believes what it is told of memory")]
    pub unsafe fn share_with(&self, memory: VulkanMemory) -> Result<SharedFields, DeviceError> {
        let (slots, mut reasons) = (&self.scheduler.devices.slots, Vec::new());
        for device in (0..slots.len()).filter(|&device| !slots[device].is_host()) {
            // SAFETY: the caller's.
            match self.scheduler.own_program(device).and_then(|sampler| unsafe { sampler.import(memory) }) {
                Ok(sampler) => return Ok(SharedFields { sampler, memory, fields: self.clone(), device }),
                Err(DeviceError::CannotShare(reason)) => reasons.push(reason),
                Err(error) => reasons.push(error.to_string()),
            }
        }
        Err(DeviceError::CannotShare(if reasons.is_empty() {
            "the generator has no GPU".into()
        } else {
            reasons.join("; ")
        }))
    }
}

impl SharedFields {
    /// Writes each field's value at each position of `grid`, in the order field, y, z, x, and returns when the GPU has
    /// done so. They must fill the memory exactly.
    ///
    /// Vulkan must have released the memory to `VK_QUEUE_FAMILY_EXTERNAL`, with an image in the `GENERAL` layout, and the
    /// batch that signals `free` must have been submitted. A GPU that waits a minute for it counts as failed. After
    /// an error, `filled` may never be signalled.
    pub fn sample(&mut self, grid: Grid) -> Result<(), GenerateError> {
        self.memory.check_fit(grid, self.fields.count())?;
        let scheduler = &self.fields.scheduler;
        scheduler.check_service(self.device)?;
        Ok(self.sampler.fill(grid).inspect_err(|error| scheduler.fail(self.device, error.clone()))?)
    }
}

impl std::fmt::Debug for SharedFields {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("SharedFields").field("fields", &self.fields).finish_non_exhaustive()
    }
}
