//! Finds the OpenCL library at run time, so that one binary starts on machines with and without it.

use std::error::Error;
use std::sync::LazyLock;
use std::{env, ptr};

use libloading::Library;

use crate::backend::DeviceError;

/// Names a library to load instead of the system's.
const OVERRIDE: &str = "TERRANE_OPENCL_LIBRARY";

const NAME: &str = cfg_select! {
    windows => "OpenCL.dll",
    target_os = "macos" => "/System/Library/Frameworks/OpenCL.framework/OpenCL",
    _ => "libOpenCL.so.1",
};

static LIBRARY: LazyLock<Result<Library, String>> = LazyLock::new(|| {
    // SAFETY: loading runs the library's initialisers, which is the same trust that linking to it would be.
    let library = unsafe { Library::new(env::var_os(OVERRIDE).unwrap_or(NAME.into())) };
    library.map_err(|error| error.source().unwrap_or(&error).to_string())
});

/// # Safety
/// `F` must be the type of a pointer to the function called `name`.
#[cfg(not(target_os = "macos"))]
pub unsafe fn function<F: Copy>(name: &str) -> Option<F> {
    // SAFETY: the caller gives the type, and the library is never unloaded.
    unsafe { LIBRARY.as_ref().ok()?.get(name).ok().map(|symbol| *symbol) }
}

/// This wakes no driver, so it is quick.
pub fn check_library() -> Result<(), DeviceError> {
    LIBRARY.as_ref().map(drop).map_err(|reason| DeviceError::NoLibrary(reason.clone()))
}

/// Checks that there is a library and a platform. Asked with none, `ocl` would sleep for ten seconds first.
pub fn check() -> Result<(), DeviceError> {
    check_library()?;
    let mut count = 0;
    // SAFETY: a null list of length 0 asks for the count alone.
    let status = unsafe { cl_sys::clGetPlatformIDs(0, ptr::null_mut(), &mut count) };
    if status == cl_sys::CL_SUCCESS && count > 0 { Ok(()) } else { Err(DeviceError::NoPlatform) }
}
