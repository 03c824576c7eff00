//! Holds the kernels for triangles and light to the host, on the first bricks that a device is given.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use crate::backend::DeviceError;

/// How many bricks with anything in them must have been right.
const BRICKS: u32 = 4;

#[derive(Default)]
pub struct Probation {
    passed: AtomicU32,
}

impl Probation {
    pub fn is_over(&self) -> bool {
        self.passed.load(Relaxed) >= BRICKS
    }

    /// Compares `what` a device has found in a brick with the host's result.
    pub fn judge(&self, device: &str, what: &str, found: &[u32], expected: &[u32]) -> Result<(), DeviceError> {
        if found != expected {
            let reason = format!("its {what} differ from the CPU's");
            return Err(DeviceError::Untrusted { device: device.into(), reason });
        }
        self.passed.fetch_add(expected.iter().any(|&word| word != expected[0]).into(), Relaxed);
        Ok(())
    }
}
