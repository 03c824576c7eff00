//! An OpenCL library for tests. It passes everything on to the system's, except that it calls every device a GPU and
//! commits the faults that `FAULT` lists. The tests build it with `rustc`.

#![allow(non_snake_case)]

use std::ffi::{CStr, c_char, c_void};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};

type Ptr = *mut c_void;

#[link(name = "libOpenCL.so.1", modifiers = "+verbatim")]
unsafe extern "C" {
    fn clUnloadCompiler() -> i32;
    fn dlopen(name: *const c_char, flags: i32) -> Ptr;
    fn dlsym(library: Ptr, name: *const c_char) -> Ptr;
}

/// Keeps the system's library among this one's dependencies, where all other functions are found.
#[used]
static DEPENDENCY: unsafe extern "C" fn() -> i32 = clUnloadCompiler;

unsafe fn real<F>(name: &CStr) -> F {
    unsafe { std::mem::transmute_copy(&dlsym(dlopen(c"libOpenCL.so.1".as_ptr(), 1), name.as_ptr())) }
}

static IS_STALLED: AtomicBool = AtomicBool::new(false);

fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

fn fault(name: &str) -> bool {
    std::env::var("FAULT").is_ok_and(|faults| faults.split(", ").any(|fault| fault == name))
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetDeviceInfo(device: Ptr, query: u32, size: usize, value: *mut u64, length: Ptr) -> i32 {
    const TYPE: u32 = 0x1000;
    const FLOATS: u32 = 0x101b;
    unsafe {
        let status = real::<extern "C" fn(Ptr, u32, usize, *mut u64, Ptr) -> i32>(c"clGetDeviceInfo")(
            device, query, size, value, length,
        );
        match query {
            TYPE if !value.is_null() => value.write_unaligned(1 << 2),
            FLOATS if !value.is_null() && fault("flushes") => value.write_unaligned(value.read_unaligned() & !1),
            FLOATS if !value.is_null() && fault("boasts") => value.write_unaligned(value.read_unaligned() | 1 << 7),
            _ => {}
        }
        status
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clBuildProgram(
    program: Ptr,
    count: u32,
    devices: Ptr,
    options: *const c_char,
    a: Ptr,
    b: Ptr,
) -> i32 {
    static HAS_BUILT: AtomicBool = AtomicBool::new(false);
    let options = match () {
        () if fault("build hangs") => hang(),
        () if fault("build") => c"-Dlerp=".as_ptr(),
        () if fault("sloppy") || (fault("sloppy after its test") && HAS_BUILT.swap(true, Ordering::Relaxed)) => {
            c"-cl-fast-relaxed-math".as_ptr()
        }
        () => options,
    };
    unsafe {
        real::<extern "C" fn(Ptr, u32, Ptr, *const c_char, Ptr, Ptr) -> i32>(c"clBuildProgram")(
            program, count, devices, options, a, b,
        )
    }
}

/// A self-test makes one download, and each batch another. One of the first batches fails.
#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueReadBuffer(
    a: Ptr,
    b: Ptr,
    c: u32,
    d: usize,
    e: usize,
    f: Ptr,
    g: u32,
    h: Ptr,
    i: Ptr,
) -> i32 {
    const OUT_OF_RESOURCES: i32 = -5;
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    if fault("dies") && call == 7 {
        return OUT_OF_RESOURCES;
    }
    IS_STALLED.fetch_or(fault("stalls") && call >= 2, Ordering::Relaxed);
    if fault("hangs") && call >= 2 {
        hang();
    }
    unsafe {
        real::<extern "C" fn(Ptr, Ptr, u32, usize, usize, Ptr, u32, Ptr, Ptr) -> i32>(c"clEnqueueReadBuffer")(
            a, b, c, d, e, f, g, h, i,
        )
    }
}

/// Once it has stalled, every command is running for ever.
#[unsafe(no_mangle)]
unsafe extern "C" fn clGetEventInfo(event: Ptr, query: u32, size: usize, value: *mut i32, length: Ptr) -> i32 {
    const STATUS: u32 = 0x11d3;
    const RUNNING: i32 = 1;
    unsafe {
        let real = real::<extern "C" fn(Ptr, u32, usize, *mut i32, Ptr) -> i32>(c"clGetEventInfo");
        let status = real(event, query, size, value, length);
        if query == STATUS && !value.is_null() && IS_STALLED.load(Ordering::Relaxed) {
            value.write_unaligned(RUNNING);
        }
        status
    }
}

/// The self-test's buffers are smaller than a batch's.
#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateBuffer(context: Ptr, flags: u64, size: usize, host: Ptr, status: *mut i32) -> Ptr {
    const ALLOCATION_FAILURE: i32 = -4;
    unsafe {
        if fault("no memory") && size > 1 << 20 {
            status.write(ALLOCATION_FAILURE);
            return Ptr::default();
        }
        real::<extern "C" fn(Ptr, u64, usize, Ptr, *mut i32) -> Ptr>(c"clCreateBuffer")(
            context, flags, size, host, status,
        )
    }
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetSupportedImageFormats(a: Ptr, b: u64, c: u32, d: u32, e: Ptr, count: *mut u32) -> i32 {
    unsafe {
        if fault("no images") {
            count.write(0);
            return 0;
        }
        real::<extern "C" fn(Ptr, u64, u32, u32, Ptr, *mut u32) -> i32>(c"clGetSupportedImageFormats")(
            a, b, c, d, e, count,
        )
    }
}
