//! Whole jobs over the scheduler and the store: generate an area, verify or repair a world, compare two devices.

mod compare;
mod digest;
mod error;
mod gather;
mod generate;
#[cfg(any(feature = "export", feature = "picture"))]
mod meter;
#[cfg(feature = "export")]
mod regions;
mod repair;
#[cfg(any(feature = "export", feature = "picture"))]
mod source;
mod verify;

pub use compare::{Comparison, Mismatch, Subject, compare};
pub use digest::Digest;
pub use error::JobError;
#[cfg(feature = "view")]
pub(crate) use generate::sample_size;
pub use generate::{Pregen, PregenReport};
#[cfg(any(feature = "export", feature = "picture"))]
pub(crate) use meter::Meter;
pub use repair::{Rebuilt, Repair, SetAside};
#[cfg(any(feature = "export", feature = "picture"))]
pub use source::ChunkSource;
pub use verify::{Verification, Verifier};
