//! The saved world: a folder with a manifest, generated and edited chunks, and the areas asked for. `docs/format.md`
//! specifies it.

mod areas;
mod assets;
mod codec;
mod durable;
mod edits;
mod error;
mod game_blocks;
mod inventory;
mod kind;
mod locks;
mod manifest;
mod mend;
mod open;
mod reader;
mod region;
mod room;
mod saved;
mod source;
mod versions;

pub(crate) use codec::{Decoder, Encoded, Encoder};
pub(crate) use durable::{NewFile, create_folder, file_names, remove, sweep};
pub(crate) use edits::EditWriter;
pub(crate) use error::Bytes;
pub use error::StoreError;
pub(crate) use kind::RegionKind;
pub(crate) use locks::{Lock, LockFile};
pub(crate) use manifest::Identity;
pub(crate) use reader::Reader;
pub(crate) use region::{Chunks, RegionFile, stored_bytes};
pub(crate) use room::check_room;
pub use saved::SavedWorld;
