//! Why a device cannot be used.

/// A device that cannot be found, trusted or run.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DeviceError {
    /// The crate was built without its `opencl` feature.
    #[error("this build has no OpenCL backend; turn on the `opencl` feature")]
    NotBuilt,
    /// The OpenCL library could not be loaded, for this reason.
    #[error("no OpenCL library ({0}); install your GPU's driver and an OpenCL loader such as `ocl-icd-libopencl1`")]
    NoLibrary(String),
    /// The library found no driver.
    #[error("OpenCL has no platform; install your GPU maker's OpenCL driver")]
    NoPlatform,
    /// The drivers found no device.
    #[error("OpenCL has no device; check that your GPU's driver is loaded and that you may use it")]
    NoDevice,
    /// There are OpenCL devices, but none is a GPU.
    #[error("no OpenCL device is a GPU; install your GPU maker's OpenCL driver")]
    NoGpu,
    /// No one device goes by the name that was given.
    #[error("`{name}` does not name exactly one device; use {choices}")]
    #[non_exhaustive]
    Unknown {
        /// The name that was given.
        name: String,
        /// What there is to choose from.
        choices: String,
    },
    /// The device would not give the same chunks as the others.
    #[error("{device} cannot be trusted to make identical chunks: {reason}")]
    #[non_exhaustive]
    Untrusted {
        /// The device's name.
        device: String,
        /// What it lacks, or what it got wrong.
        reason: String,
    },
    /// The device has had work for too long without finishing any.
    #[error("{device} has not answered for {seconds} s; if it is only slow, raise TERRANE_DEVICE_TIMEOUT")]
    #[non_exhaustive]
    Unresponsive {
        /// The device's name.
        device: String,
        /// How long it was given.
        seconds: u64,
    },
    /// The device's compiler refused a kernel.
    #[error("{device} could not build the kernels; try a newer driver. Its log:\n{log}")]
    #[non_exhaustive]
    Build {
        /// The device's name.
        device: String,
        /// The compiler's output.
        log: String,
    },
    /// No device can write to a renderer's memory, for this reason.
    #[error("Vulkan's memory cannot be shared, so sample into a mapped buffer instead: {0}")]
    CannotShare(String),
    /// A call to the device's driver failed.
    #[error("{device} failed: {reason}")]
    #[non_exhaustive]
    Failed {
        /// The device's name.
        device: String,
        /// The call and its error code.
        reason: String,
    },
}

impl DeviceError {
    /// Whether the device may still run other programs. A build can fail, or memory run out, for one alone.
    pub(crate) fn spares_other_programs(&self) -> bool {
        matches!(self, Self::Build { .. } | Self::Failed { .. })
    }

    /// Whether the device has given a wrong result, so that nothing which it has made can be kept.
    pub(crate) fn is_wrong_result(&self) -> bool {
        matches!(self, Self::Untrusted { .. })
    }
}
