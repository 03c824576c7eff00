//! An OpenCL library for tests. It passes everything on to the system's, except that it calls every device a GPU and
//! commits the faults that `FAULT` lists. The tests build it with `rustc`.

#![allow(non_snake_case)]

mod sharing;

use std::ffi::{CStr, CString, c_char, c_void};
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

const OUT_OF_RESOURCES: i32 = -5;

static IS_STALLED: AtomicBool = AtomicBool::new(false);
static HAS_FAILED: AtomicBool = AtomicBool::new(false);

fn hang() -> ! {
    loop {
        std::thread::park();
    }
}

fn fault(name: &str) -> bool {
    std::env::var("FAULT").is_ok_and(|faults| faults.split(", ").any(|fault| fault == name))
}

/// The bytes of each device, if `MEBIBYTES` caps them.
fn memory() -> Option<usize> {
    std::env::var("MEBIBYTES").ok().map(|number| number.parse::<usize>().unwrap() << 20)
}

#[unsafe(no_mangle)]
unsafe extern "C" fn clGetDeviceInfo(device: Ptr, query: u32, size: usize, value: *mut u64, length: Ptr) -> i32 {
    const TYPE: u32 = 0x1000;
    const LARGEST_BUFFER: u32 = 0x1010;
    const FLOATS: u32 = 0x101b;
    const MEMORY: u32 = 0x101f;
    unsafe {
        if let Some(answer) = sharing::answer(query).filter(|_| fault("imports")) {
            length.cast::<usize>().as_mut().into_iter().for_each(|length| *length = answer.len());
            value.cast::<u8>().as_mut().into_iter().for_each(|value| answer.as_ptr().copy_to(value, answer.len()));
            return 0;
        }
        let status = real::<extern "C" fn(Ptr, u32, usize, *mut u64, Ptr) -> i32>(c"clGetDeviceInfo")(
            device, query, size, value, length,
        );
        match query {
            TYPE if !value.is_null() => value.write_unaligned(1 << 2),
            FLOATS if !value.is_null() && fault("flushes") => value.write_unaligned(value.read_unaligned() & !1),
            FLOATS if !value.is_null() && fault("boasts") => value.write_unaligned(value.read_unaligned() | 1 << 7),
            MEMORY if !value.is_null() => memory().into_iter().for_each(|bytes| value.write_unaligned(bytes as u64)),
            LARGEST_BUFFER if !value.is_null() => {
                memory().into_iter().for_each(|bytes| value.write_unaligned(bytes as u64 / 4))
            }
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

/// With `TYPO` as `old => new`, every program but the self-test has that change on its way to the compiler.
#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateProgramWithSource(
    context: Ptr,
    _: u32,
    texts: *const *const c_char,
    _: Ptr,
    status: Ptr,
) -> Ptr {
    static HAS_BUILT: AtomicBool = AtomicBool::new(false);
    let mut text = unsafe { CStr::from_ptr(*texts) }.to_str().unwrap().to_owned();
    if let (Ok(typo), true) = (std::env::var("TYPO"), HAS_BUILT.swap(true, Ordering::Relaxed)) {
        let (old, new) = typo.split_once(" => ").unwrap();
        text = text.replacen(old, new, 1);
    }
    let text = CString::new(text).unwrap();
    unsafe {
        real::<extern "C" fn(Ptr, u32, *const *const c_char, Ptr, Ptr) -> Ptr>(c"clCreateProgramWithSource")(
            context,
            1,
            &text.as_ptr(),
            Ptr::default(),
            status,
        )
    }
}

/// The self-test makes one download, a world's trial five, and each batch another. One of the first batches fails.
#[unsafe(no_mangle)]
unsafe extern "C" fn clEnqueueReadBuffer(
    a: Ptr,
    b: Ptr,
    c: u32,
    d: usize,
    bytes: usize,
    host: Ptr,
    g: u32,
    h: Ptr,
    i: Ptr,
) -> i32 {
    static CALLS: AtomicUsize = AtomicUsize::new(0);
    let call = CALLS.fetch_add(1, Ordering::Relaxed);
    if fault("dies") && call == 15 {
        return OUT_OF_RESOURCES;
    }
    IS_STALLED.fetch_or(fault("stalls") && call >= 7, Ordering::Relaxed);
    HAS_FAILED.fetch_or(fault("commands fail") && call >= 7, Ordering::Relaxed);
    if fault("hangs") && call >= 7 {
        hang();
    }
    let goes_wrong = fault("goes wrong") && call >= 16;
    unsafe {
        let read =
            real::<extern "C" fn(Ptr, Ptr, u32, usize, usize, Ptr, u32, Ptr, Ptr) -> i32>(c"clEnqueueReadBuffer");
        let status = read(a, b, c | u32::from(goes_wrong), d, bytes, host, g, h, i);
        if goes_wrong {
            // The first words of a batch say where its chunks are.
            std::slice::from_raw_parts_mut(host.cast::<u32>(), bytes / 4)
                .iter_mut()
                .skip(512)
                .for_each(|word| *word ^= 4);
        }
        status
    }
}

/// Once it has stalled, every command is running for ever. Once it has failed, every command has.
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
        if query == STATUS && !value.is_null() && HAS_FAILED.load(Ordering::Relaxed) {
            value.write_unaligned(OUT_OF_RESOURCES);
        }
        status
    }
}

/// The self-test's buffers are smaller than a batch's. Under a cap, no memory is ever given back.
#[unsafe(no_mangle)]
unsafe extern "C" fn clCreateBuffer(context: Ptr, flags: u64, size: usize, host: Ptr, status: *mut i32) -> Ptr {
    const ALLOCATION_FAILURE: i32 = -4;
    const ON_HOST: u64 = 1 << 4;
    static TAKEN: AtomicUsize = AtomicUsize::new(0);
    let is_full = |most| flags & ON_HOST == 0 && TAKEN.fetch_add(size, Ordering::Relaxed) + size > most;
    unsafe {
        if (fault("no memory") && size > 1 << 20) || memory().is_some_and(is_full) {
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
