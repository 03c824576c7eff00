//! What programs hold on to: a [`Generator`] for chunks and questions, [`Fields`] for values, and far terrain.

mod far;
mod field_noise;
mod fields;
mod handle;
mod horizon;
mod landmark;
mod lit;
mod queries;
mod search;
mod shared_fields;
#[cfg(test)]
mod tests;

pub(crate) use far::FarTerrain;
pub use field_noise::FieldNoise;
pub use fields::Fields;
pub use handle::{DeviceShare, GenerateError, Generator};
pub use horizon::{Canopy, HorizonSample, HorizonTile};
pub use landmark::Landmark;
pub use search::FoundFeature;
pub use shared_fields::SharedFields;
