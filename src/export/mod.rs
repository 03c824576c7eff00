//! Fields and blocks in other programs' formats.

mod npy;

pub use npy::{write_blocks_npy, write_fields_npy};
