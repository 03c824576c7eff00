//! Fields and blocks in other programs' formats.

mod npy;
mod source;

pub use npy::{write_blocks_npy, write_fields_npy};
pub use source::ChunkSource;

use crate::backend::DeviceError;
use crate::store::StoreError;

/// An export that could not be made. It leaves no file behind.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ExportError {
    /// The output cannot be written, or the saved world cannot be read.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Every device has failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// A chunk is not saved, and there is no generator to make it.
    #[error("chunk {0} is not saved, and cannot be made without the world's plug-ins")]
    NotSaved(crate::ChunkPos),
}
