//! Memory that a renderer lends to the GPU that computes its fields.

use std::ffi::c_int;

use super::error::DeviceError;
use crate::chunk::{Grid, RangeError};

/// A buffer or image of Vulkan's, for [`Fields::share_with`](crate::Fields::share_with).
///
/// It is bound at the start of an allocation that is not a dedicated one. That and the semaphores are exported as
/// `OPAQUE_FD`. Terrane duplicates the file descriptors, so the program closes its own.
#[derive(Clone, Copy, Debug)]
#[cfg_attr(not(all(feature = "opencl", target_os = "linux")), expect(dead_code, reason = "no device imports it"))]
pub struct VulkanMemory {
    pub(super) device: [u8; 16],
    pub(super) file: c_int,
    pub(super) layout: Layout,
    pub(super) semaphores: Option<[c_int; 2]>,
}

#[derive(Clone, Copy, Debug)]
pub(super) enum Layout {
    Buffer { floats: usize },
    Image { width: usize, height: usize },
}

impl VulkanMemory {
    /// A buffer of this many `floats`. `device` is the `deviceUUID` of its `VkPhysicalDeviceIDProperties`.
    pub fn buffer(device: [u8; 16], file: c_int, floats: usize) -> Self {
        Self { device, file, layout: Layout::Buffer { floats }, semaphores: None }
    }

    /// A 2D image of `R32_SFLOAT`, with optimal tiling, one level and one layer. It is as wide as the grids that are
    /// sampled into it, and has a row for each field, y and z.
    pub fn image(device: [u8; 16], file: c_int, [width, height]: [u32; 2]) -> Self {
        Self {
            device,
            file,
            layout: Layout::Image { width: width as usize, height: height as usize },
            semaphores: None,
        }
    }

    /// Two binary semaphores. Each sampling waits for `free` before it writes, and signals `filled` afterwards. Without
    /// them, the program itself waits until the GPU has stopped reading the memory.
    #[must_use]
    pub fn with_semaphores(self, free: c_int, filled: c_int) -> Self {
        Self { semaphores: Some([free, filled]), ..self }
    }

    /// Whether this many `fields` on `grid` fill it exactly.
    pub(crate) fn check_fit(&self, grid: Grid, fields: usize) -> Result<(), RangeError> {
        let (found, width) = match self.layout {
            Layout::Buffer { floats } => (floats, None),
            Layout::Image { width, height } => (width.saturating_mul(height), Some(width)),
        };
        match (grid.count() * fields as u128, width) {
            (needed, _) if needed != found as u128 => Err(RangeError::BufferSize { needed, found }),
            (_, Some(width)) if width != grid.size()[0] as usize => Err(RangeError::ImageWidth(width)),
            _ => Ok(()),
        }
    }
}

/// A program on a GPU that has imported a [`VulkanMemory`].
pub(crate) trait SharedSampler: Send + Sync {
    /// Fills the memory, which `grid` fits, in the order output, y, z, x.
    fn fill(&self, grid: Grid) -> Result<(), DeviceError>;
}
