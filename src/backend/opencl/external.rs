//! Vulkan's memory and semaphores in OpenCL, by `cl_khr_external_memory` and `cl_khr_external_semaphore`, which `ocl`
//! does not know.

use std::ffi::{CStr, c_void};
use std::ops::Range;
use std::os::fd::{AsRawFd, BorrowedFd, OwnedFd};
use std::ptr::{null, null_mut};
use std::{io, mem};

use cl_sys::{CL_FLOAT, CL_MEM_READ_WRITE, CL_R, CL_SUCCESS, cl_image_desc, cl_image_format};
use ocl::core::{self, ImageDescriptor, Mem, MemObjectType};
use ocl::enums::DeviceInfo;
use ocl::{Buffer, Event, Queue};

use super::gpu::Gpu;
use super::loader;
use crate::backend::vulkan::{Layout, VulkanMemory};

const CL_DEVICE_UUID_KHR: u32 = 0x106a;
const CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR: u32 = 0x2052;
const CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR: u32 = 0x2060;
const CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR: u64 = 0x2055;
const CL_SEMAPHORE_TYPE_KHR: u64 = 0x203d;
const CL_SEMAPHORE_TYPE_BINARY_KHR: u64 = 1;

type Ptr = *mut c_void;
type CreateBuffer = unsafe extern "system" fn(Ptr, *const u64, u64, usize, Ptr, *mut i32) -> Ptr;
type CreateImage =
    unsafe extern "system" fn(Ptr, *const u64, u64, *const cl_image_format, *const cl_image_desc, Ptr, *mut i32) -> Ptr;
type CreateSemaphore = unsafe extern "system" fn(Ptr, *const u64, *mut i32) -> Ptr;
type HandOver = unsafe extern "system" fn(Ptr, u32, *const Ptr, u32, *const Ptr, *mut Ptr) -> i32;
type UseSemaphores = unsafe extern "system" fn(Ptr, u32, *const Ptr, *const u64, u32, *const Ptr, *mut Ptr) -> i32;

/// Duplicates of a program's file descriptors.
pub struct Files {
    memory: OwnedFd,
    semaphores: Option<[OwnedFd; 2]>,
}

impl Files {
    /// # Safety
    /// The files of `memory` are open.
    pub unsafe fn of(memory: &VulkanMemory) -> io::Result<Self> {
        let own = |file| match file {
            // SAFETY: the caller's.
            0.. => unsafe { BorrowedFd::borrow_raw(file) }.try_clone_to_owned(),
            _ => Err(io::Error::other(format!("{file} is not a file descriptor"))),
        };
        let semaphores = memory.semaphores.map(|[free, filled]| io::Result::Ok([own(free)?, own(filled)?]));
        Ok(Self { memory: own(memory.file)?, semaphores: semaphores.transpose()? })
    }
}

pub struct Imported {
    memory: Mem,
    layout: Layout,
    acquire: HandOver,
    release: HandOver,
    /// The first is waited for, and the second signalled.
    semaphores: Option<[Semaphore; 2]>,
}

impl Imported {
    /// # Safety
    /// `files` are those of `memory`, which is what it says.
    pub unsafe fn new(gpu: &Gpu, memory: &VulkanMemory, files: Files) -> ocl::Result<Self> {
        require(gpu, "cl_khr_external_memory_opaque_fd")?;
        if gpu.device.info_raw(CL_DEVICE_UUID_KHR)? != memory.device {
            return Err("the memory is another device's".into());
        }
        if matches!(memory.layout, Layout::Image { .. }) && takes_images_for_linear(gpu) {
            return Err("the driver cannot import an image with optimal tiling, though it can a buffer".into());
        }
        let semaphores = files.semaphores.map(|[free, filled]| {
            require(gpu, "cl_khr_external_semaphore_opaque_fd")?;
            let wait = Semaphore::new(gpu, free, c"clEnqueueWaitSemaphoresKHR")?;
            ocl::Result::Ok([wait, Semaphore::new(gpu, filled, c"clEnqueueSignalSemaphoresKHR")?])
        });
        // SAFETY: the signatures are the extension's, and the caller answers for the memory.
        unsafe {
            Ok(Self {
                semaphores: semaphores.transpose()?,
                acquire: function(gpu, c"clEnqueueAcquireExternalMemObjectsKHR")?,
                release: function(gpu, c"clEnqueueReleaseExternalMemObjectsKHR")?,
                memory: import(gpu, files.memory, memory.layout)?,
                layout: memory.layout,
            })
        }
    }

    /// Queues taking the memory over from Vulkan.
    pub fn acquire(&self, queue: &Queue) -> ocl::Result<()> {
        self.semaphores.iter().try_for_each(|[free, _]| free.enqueue(queue))?;
        self.hand_over(queue, self.acquire)
    }

    /// Queues giving it back.
    pub fn release(&self, queue: &Queue) -> ocl::Result<()> {
        self.hand_over(queue, self.release)?;
        self.semaphores.iter().try_for_each(|[_, filled]| filled.enqueue(queue))
    }

    fn hand_over(&self, queue: &Queue, call: HandOver) -> ocl::Result<()> {
        // SAFETY: the list has one object, and there are no events.
        check("handing memory over", unsafe { call(queue.as_ptr(), 1, &self.memory.as_ptr(), 0, null(), null_mut()) })
    }

    /// Queues a copy of some `words` of a buffer to the float at `start`. In an image they are whole rows.
    pub fn copy(&self, queue: &Queue, from: &Buffer<u32>, words: Range<usize>, start: usize) -> ocl::Result<()> {
        let (from, to, after, event) = (from.as_core(), &self.memory, None::<Event>, None::<&mut Event>);
        Ok(match self.layout {
            Layout::Buffer { .. } => core::enqueue_copy_buffer::<u32, _, _, _>(
                queue,
                from,
                to,
                words.start,
                start,
                words.len(),
                after,
                event,
            ),
            Layout::Image { width, .. } => {
                let (corner, size) = ([0, start / width, 0], [width, words.len() / width, 1]);
                core::enqueue_copy_buffer_to_image::<u32, _, _, _>(
                    queue,
                    from,
                    to,
                    words.start,
                    corner,
                    size,
                    after,
                    event,
                )
            }
        }?)
    }
}

/// # Safety
/// `file` is exported memory that has this `layout`.
unsafe fn import(gpu: &Gpu, file: OwnedFd, layout: Layout) -> ocl::Result<Mem> {
    const OLD: &str = "the OpenCL library is older than version 3.0";
    let (context, properties) =
        (gpu.context.as_ptr(), [CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR.into(), file.as_raw_fd() as u64, 0]);
    let (properties, mut status) = (properties.as_ptr(), CL_SUCCESS);
    // SAFETY: the signatures are the specification's, and the caller answers for the size.
    unsafe {
        let memory = match layout {
            Layout::Buffer { floats } => {
                let create: CreateBuffer = loader::function("clCreateBufferWithProperties").ok_or(OLD)?;
                create(context, properties, CL_MEM_READ_WRITE, floats.saturating_mul(4), null_mut(), &mut status)
            }
            Layout::Image { width, height } => {
                let create: CreateImage = loader::function("clCreateImageWithProperties").ok_or(OLD)?;
                let format = cl_image_format { image_channel_order: CL_R, image_channel_data_type: CL_FLOAT };
                let shape = ImageDescriptor::new(MemObjectType::Image2d, width, height, 0, 0, 0, 0, None).to_raw();
                create(context, properties, CL_MEM_READ_WRITE, &format, &shape, null_mut(), &mut status)
            }
        };
        imported("the memory", file, status).map(|()| Mem::from_raw_create_ptr(memory))
    }
}

/// One that is only ever waited for, or only ever signalled.
struct Semaphore {
    handle: Ptr,
    enqueue: UseSemaphores,
    release: unsafe extern "system" fn(Ptr) -> i32,
}

// SAFETY: any thread may use OpenCL's objects.
unsafe impl Send for Semaphore {}
// SAFETY: and several may at once.
unsafe impl Sync for Semaphore {}

impl Semaphore {
    /// `enqueue` names the function that waits, or the one that signals.
    fn new(gpu: &Gpu, file: OwnedFd, enqueue: &CStr) -> ocl::Result<Self> {
        // SAFETY: the signatures are the extension's, and the list of properties ends in 0.
        unsafe {
            let create: CreateSemaphore = function(gpu, c"clCreateSemaphoreWithPropertiesKHR")?;
            let (enqueue, release) = (function(gpu, enqueue)?, function(gpu, c"clReleaseSemaphoreKHR")?);
            let properties = [
                CL_SEMAPHORE_TYPE_KHR,
                CL_SEMAPHORE_TYPE_BINARY_KHR,
                CL_SEMAPHORE_HANDLE_OPAQUE_FD_KHR,
                file.as_raw_fd() as u64,
                0,
            ];
            let mut status = CL_SUCCESS;
            let handle = create(gpu.context.as_ptr(), properties.as_ptr(), &mut status);
            imported("a semaphore", file, status).map(|()| Self { handle, enqueue, release })
        }
    }

    fn enqueue(&self, queue: &Queue) -> ocl::Result<()> {
        // SAFETY: the list has one semaphore, a binary one has no payload, and there are no events.
        check("using a semaphore", unsafe {
            (self.enqueue)(queue.as_ptr(), 1, &self.handle, null(), 0, null(), null_mut())
        })
    }
}

impl Drop for Semaphore {
    fn drop(&mut self) {
        // SAFETY: this is the only reference, and the driver keeps it for any command that is under way.
        unsafe { (self.release)(self.handle) };
    }
}

/// A driver that does not know the query finds out the tiling.
fn takes_images_for_linear(gpu: &Gpu) -> bool {
    let kinds = gpu.device.info_raw(CL_DEVICE_EXTERNAL_MEMORY_IMPORT_ASSUME_LINEAR_IMAGES_HANDLE_TYPES_KHR);
    kinds.is_ok_and(|kinds| kinds.as_chunks().0.contains(&CL_EXTERNAL_MEMORY_HANDLE_OPAQUE_FD_KHR.to_ne_bytes()))
}

fn require(gpu: &Gpu, extension: &str) -> ocl::Result<()> {
    let has_it = gpu.device.info(DeviceInfo::Extensions)?.to_string().split(' ').any(|it| it == extension);
    if has_it { Ok(()) } else { Err(format!("the driver lacks {extension}").into()) }
}

/// # Safety
/// `F` must be the type of a pointer to the extension's function called `name`.
unsafe fn function<F>(gpu: &Gpu, name: &CStr) -> ocl::Result<F> {
    // SAFETY: the name ends in a zero, and the caller gives the type.
    unsafe {
        let address = cl_sys::clGetExtensionFunctionAddressForPlatform(gpu.platform.as_ptr(), name.as_ptr());
        if address.is_null() {
            Err(format!("the driver lacks {name:?}").into())
        } else {
            Ok(mem::transmute_copy(&address))
        }
    }
}

/// The driver owns a `file` once it has imported it.
fn imported(what: &str, file: OwnedFd, status: i32) -> ocl::Result<()> {
    check(&format!("importing {what}"), status).map(|()| mem::forget(file))
}

fn check(call: &str, status: i32) -> ocl::Result<()> {
    if status == CL_SUCCESS { Ok(()) } else { Err(format!("{call} returned {status}").into()) }
}
