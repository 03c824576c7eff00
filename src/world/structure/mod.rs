//! Structure files: the buildings that people have saved with WorldEdit, Litematica, structure blocks, Luanti and
//! MagicaVoxel. A file's contents say which format it is in. Each reader fills a [`Draft`](draft::Draft).

mod block_list;
mod draft;
mod file;
mod litematic;
mod minecraft;
mod mts;
mod sponge;
mod summary;
mod unpack;
mod vox;

pub use draft::{Entry, Structure, VOID_NAMES};
pub use file::StructureFile;
pub use summary::StructureSummary;
