//! Which chunks are made, in which order, and on which device.
//!
//! [`Generator`] is the way in. A job's batches come from a `backlog`, and `pipeline` moves them through the devices
//! of a `crew` by the rules of `board`. An OpenCL device is held to the host by a `trial` before and after its work,
//! and by a `spot_check` now and then.

mod assignment;
mod backlog;
pub(crate) mod batch;
mod board;
mod crew;
#[cfg(test)]
pub(crate) mod fake;
mod field_noise;
mod fields;
mod generator;
mod overview;
mod pace;
mod parallel;
mod pipeline;
mod queries;
mod spot_check;
#[cfg(test)]
mod tests;
mod trial;

pub(crate) use backlog::{Backlog, Client, Listed};
pub(crate) use batch::Batch;
pub use field_noise::FieldNoise;
pub use fields::Fields;
pub(crate) use generator::MOST_THREADS;
pub use generator::{DeviceShare, GenerateError, Generator};
pub(crate) use overview::Overview;
pub(crate) use parallel::{all_cores, in_order, in_parallel, try_spawn};
