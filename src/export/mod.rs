//! Fields and blocks in other programs' formats: whole saves for games through [`Export`], and NumPy's arrays.

mod anvil;
mod claim;
mod game;
mod job;
mod luanti;
mod npy;
mod palette;
mod sections;
mod spawn;

pub use game::Format;
pub use job::{Export, ExportReport};
pub use npy::{write_blocks_npy, write_fields_npy};

pub use crate::world::Mapping;
