//! A game's own parts of a world, written in Rust.

mod column;
mod registry;
mod site;

pub use column::{Column, ColumnBlocks, ColumnBuilder};
pub use registry::{PluginError, Plugins, Resolved};
pub use site::{Feature, Land, Site};
