//! Takes bytes from a file that is trusted with nothing.

use std::io::{self, Read};

pub use crate::nbt::{CUT_SHORT, take};

/// Of a file, and of what it inflates to.
pub const MOST_BYTES: u64 = 256 << 20;

/// The stream is first run through without keeping it, so that one without an end takes no memory.
pub fn inflate<R: Read>(open: impl Fn() -> R) -> Result<Vec<u8>, String> {
    let reason = |error: io::Error| match error.kind() {
        io::ErrorKind::UnexpectedEof => CUT_SHORT.into(),
        _ => format!("its compressed data is damaged: {error}"),
    };
    let length = io::copy(&mut open().take(MOST_BYTES + 1), &mut io::sink()).map_err(reason)?;
    if length > MOST_BYTES {
        return Err(format!("it inflates to more than the limit of {} MiB", MOST_BYTES >> 20));
    }
    let mut bytes = vec![0; length as usize];
    open().read_exact(&mut bytes).map(|()| bytes).map_err(reason)
}

pub fn take_array<const N: usize>(bytes: &mut &[u8]) -> Result<[u8; N], &'static str> {
    take(bytes, N).map(|taken| taken.try_into().expect("it has that length"))
}
