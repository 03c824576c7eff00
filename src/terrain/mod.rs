//! What a world's rules mean: from the values of fields to chunks.
//!
//! [`plain`] makes a chunk block by block, and defines it. Read that first. [`fast`] makes the same chunk from a
//! device's records, in runs. All that the two share is `shapes`, which turns a feature's dice into strokes.

mod corrections;
mod dice;
pub(crate) mod fast;
pub(crate) mod plain;
mod plugins;
mod seeded;
mod shapes;
mod surface;

pub(crate) use corrections::{Correction, Edition};
pub use dice::Dice;
pub(crate) use fast::FarColumn;
pub use plugins::{Column, ColumnBuilder, Feature, PluginError, Plugins, Site};
pub(crate) use seeded::Terrain;
pub use surface::Surface;
