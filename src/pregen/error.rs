//! Why a job failed.

use crate::backend::DeviceError;
use crate::chunk::{ChunkPos, RangeError};
use crate::store::StoreError;
use crate::world::WorldError;

/// A pre-generation, export, picture or mesh that could not be finished. It leaves no half-written file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum JobError {
    /// What was asked for is out of range.
    #[error(transparent)]
    Range(#[from] RangeError),
    /// A file or saved world cannot be read or written.
    #[error(transparent)]
    Store(#[from] StoreError),
    /// Every device has failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
    /// An expression is wrong.
    #[error(transparent)]
    Expression(#[from] WorldError),
    /// The format cannot hold what was asked for. The text says why, and what to change.
    #[error("{0}")]
    Unfit(String),
    /// The job's progress callback broke.
    #[error("the job was stopped")]
    Stopped,
    /// A chunk is not saved, and there is no generator to make it.
    #[error("chunk {0} is not saved, and cannot be made without the world's plug-ins")]
    NotSaved(ChunkPos),
}
