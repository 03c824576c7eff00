//! Whole jobs over the scheduler and the store: generate an area, verify a saved world, compare two devices.

mod compare;
mod digest;
mod generate;
mod verify;

pub use compare::{Comparison, Mismatch, Subject, compare};
pub use digest::Digest;
#[cfg(feature = "export")]
pub(crate) use generate::identity;
pub use generate::{Pregen, PregenError, PregenReport};
pub use verify::{Verification, verify, verify_with_threads};
