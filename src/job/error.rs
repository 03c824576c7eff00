//! Why a job failed.

use crate::backend::DeviceError;
use crate::chunk::{ChunkPos, RangeError};
use crate::generator::GenerateError;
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
    /// A world file or an expression is wrong.
    #[error(transparent)]
    World(#[from] WorldError),
    /// What was asked for cannot be made, such as more than a format holds. The text says why, and what to change.
    #[error("{0}")]
    Refused(String),
    /// The job's progress callback broke.
    #[error("the job was stopped")]
    Stopped,
    /// A chunk is not saved, and there is no generator to make it.
    #[error("chunk {0} is not saved, and cannot be made without the world's plug-ins")]
    NotSaved(ChunkPos),
}

impl JobError {
    /// Whether a device was found wrong, so that what the job has written cannot be kept.
    pub(crate) fn is_wrong_result(&self) -> bool {
        matches!(self, Self::Device(error) if error.is_wrong_result())
    }
}

impl From<GenerateError> for JobError {
    fn from(error: GenerateError) -> Self {
        match error {
            GenerateError::Range(error) => error.into(),
            GenerateError::Device(error) => error.into(),
        }
    }
}
