//! Fields in Vulkan's memory.

use std::ffi::c_int;
use std::mem::MaybeUninit;

use terrane::VulkanMemory;

use crate::boundary::{Outcome, Status, answer, free, given, guard};
use crate::fields::Field;
use crate::space::Grid;

/// A field that a GPU writes to a buffer or image of Vulkan's, without the host. It takes one call at a time.
pub struct SharedField(terrane::SharedFields);

/// What Vulkan has exported as `OPAQUE_FD`. Terrane duplicates the file descriptors, so close your own.
#[repr(C)]
pub struct VulkanFiles {
    /// The `deviceUUID` of `VkPhysicalDeviceIDProperties`.
    device: [u8; 16],
    /// An allocation that is not a dedicated one, with the buffer or image at its start.
    memory: c_int,
    /// Binary semaphores, or -1 for both. Each sampling waits for `free` before it writes, and signals `filled` afterwards.
    free: c_int,
    filled: c_int,
}

/// # Safety
/// `memory` is what it says.
unsafe fn share(field: Option<&Field>, files: &VulkanFiles, memory: VulkanMemory) -> Outcome<Box<SharedField>> {
    let has_semaphores = files.free != -1 || files.filled != -1;
    let memory = if has_semaphores { memory.with_semaphores(files.free, files.filled) } else { memory };
    // SAFETY: the caller's.
    Ok(SharedField(unsafe { given(field)?.0.share_with(memory) }?).into())
}

/// Imports a buffer of this many `floats`. It needs Linux, and the same GPU among the generator's devices, with
/// `cl_khr_external_memory_opaque_fd`. Otherwise it gives `TERRANE_STATUS_DEVICE`: then sample into a mapped buffer.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn terrane_field_share_buffer(
    field: Option<&Field>,
    files: VulkanFiles,
    floats: usize,
    out: Option<&mut MaybeUninit<Box<SharedField>>>,
) -> Status {
    // SAFETY: the header's rules.
    answer(out, || unsafe { share(field, &files, VulkanMemory::buffer(files.device, files.memory, floats)) })
}

/// The same for a 2D image of `R32_SFLOAT`, with optimal tiling, one level and one layer. It is as wide as the grids that
/// are sampled into it, and has a row for each y and z.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn terrane_field_share_image(
    field: Option<&Field>,
    files: VulkanFiles,
    width: u32,
    height: u32,
    out: Option<&mut MaybeUninit<Box<SharedField>>>,
) -> Status {
    // SAFETY: the header's rules.
    answer(out, || unsafe { share(field, &files, VulkanMemory::image(files.device, files.memory, [width, height])) })
}

/// Call this before Vulkan frees the memory.
#[unsafe(no_mangle)]
pub extern "C" fn terrane_shared_field_free(field: Option<Box<SharedField>>) {
    free(field);
}

/// Writes what `terrane_field_sample` would, and returns when the GPU has done so. `grid` must fill the memory exactly.
/// Vulkan must have released that to `VK_QUEUE_FAMILY_EXTERNAL`, with an image in the `GENERAL` layout, and the batch that
/// signals `free` must have been submitted. After an error, `filled` may never be signalled.
#[unsafe(no_mangle)]
pub extern "C" fn terrane_shared_field_sample(field: Option<&mut SharedField>, grid: Grid) -> Status {
    guard(|| Ok(given(field)?.0.sample(grid.checked()?)?))
}
