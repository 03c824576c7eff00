//! Jobs on a saved world and its chunks: generate an area, verify or repair a world, compare two devices.

mod compare;
mod digest;
mod filling;
mod needs;
mod plan;
mod repair;
mod run;
mod share;
mod verify;

pub use compare::{Comparison, Mismatch, MismatchSubject, compare};
pub use digest::Digest;
pub(crate) use plan::sample_size;
pub use plan::{Pregen, PregenReport};
pub use repair::{RebuildReport, Repair, SetAsideEdits};
pub use verify::{Verification, Verifier};
