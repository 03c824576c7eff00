//! With the fault `imports`, the extensions for external memory and semaphores. The memory is a file, and a semaphore is a
//! socket that carries a byte for each signal.

use std::ffi::{CStr, c_char};
use std::fs::File;
use std::io::{Read, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::sync::atomic::{AtomicBool, Ordering};

use super::{Ptr, real};

const INVALID_OPERATION: i32 = -59;

static IS_ACQUIRED: AtomicBool = AtomicBool::new(false);

unsafe extern "C" {
    fn mmap(address: Ptr, bytes: usize, protection: i32, flags: i32, file: i32, offset: i64) -> Ptr;
    fn clFinish(queue: Ptr) -> i32;
}

/// What a device says differently.
pub fn answer(query: u32) -> Option<&'static [u8]> {
    match query {
        0x1030 => Some(b"cl_khr_external_memory_opaque_fd cl_khr_external_semaphore_opaque_fd\0"),
        0x106a => Some(&[7; 16]),
        0x2052 if super::fault("linear") => Some(const { &0x2060_u32.to_ne_bytes() }),
        _ => None,
    }
}

/// The file is the last property's value.
unsafe fn file_in(properties: *const u64, count: usize) -> File {
    unsafe { File::from_raw_fd(*properties.add(2 * count - 1) as i32) }
}

unsafe fn mapped(properties: *const u64) -> Ptr {
    unsafe {
        let file = file_in(properties, 1);
        mmap(Ptr::default(), file.metadata().unwrap().len() as usize, 3, 1, file.as_raw_fd(), 0)
    }
}

const USE_HOST_MEMORY: u64 = 1 << 3;

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateBufferWithProperties(
    a: Ptr,
    list: *const u64,
    flags: u64,
    size: usize,
    _: Ptr,
    f: Ptr,
) -> Ptr {
    unsafe {
        let create = real::<extern "C" fn(Ptr, u64, usize, Ptr, Ptr) -> Ptr>(c"clCreateBuffer");
        create(a, flags | USE_HOST_MEMORY, size, mapped(list), f)
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateImageWithProperties(
    a: Ptr,
    list: *const u64,
    flags: u64,
    d: Ptr,
    e: Ptr,
    _: Ptr,
    g: Ptr,
) -> Ptr {
    unsafe {
        let create = real::<extern "C" fn(Ptr, u64, Ptr, Ptr, Ptr, Ptr) -> Ptr>(c"clCreateImage");
        create(a, flags | USE_HOST_MEMORY, d, e, mapped(list), g)
    }
}

fn status(is_right: bool) -> i32 {
    if is_right { 0 } else { INVALID_OPERATION }
}

extern "C" fn acquire() -> i32 {
    status(!IS_ACQUIRED.swap(true, Ordering::Relaxed))
}

unsafe extern "C" fn release(queue: Ptr) -> i32 {
    status(unsafe { clFinish(queue) } == 0 && IS_ACQUIRED.swap(false, Ordering::Relaxed))
}

unsafe extern "C" fn create_semaphore(_: Ptr, properties: *const u64) -> Box<File> {
    Box::new(unsafe { file_in(properties, 2) })
}

extern "C" fn wait(_: Ptr, _: u32, &(mut semaphore): &&File) -> i32 {
    status(!IS_ACQUIRED.load(Ordering::Relaxed) && semaphore.read_exact(&mut [0]).is_ok())
}

extern "C" fn signal(_: Ptr, _: u32, &(mut semaphore): &&File) -> i32 {
    status(!IS_ACQUIRED.load(Ordering::Relaxed) && semaphore.write_all(&[1]).is_ok())
}

extern "C" fn release_semaphore(_: Box<File>) -> i32 {
    0
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetExtensionFunctionAddressForPlatform(_: Ptr, name: *const c_char) -> Ptr {
    match unsafe { CStr::from_ptr(name) }.to_bytes() {
        b"clEnqueueAcquireExternalMemObjectsKHR" => acquire as Ptr,
        b"clEnqueueReleaseExternalMemObjectsKHR" => release as Ptr,
        b"clCreateSemaphoreWithPropertiesKHR" => create_semaphore as Ptr,
        b"clEnqueueWaitSemaphoresKHR" => wait as Ptr,
        b"clEnqueueSignalSemaphoresKHR" => signal as Ptr,
        b"clReleaseSemaphoreKHR" => release_semaphore as Ptr,
        _ => Ptr::default(),
    }
}
