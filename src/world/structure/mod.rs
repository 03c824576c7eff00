//! Structure files: the buildings that people have saved with WorldEdit, Litematica, structure blocks, Luanti and
//! MagicaVoxel. A file's contents say which format it is in. Each reader fills a [`Draft`](draft::Draft).

mod block_list;
mod draft;
mod litematic;
mod minecraft;
mod mts;
mod sponge;
mod unpack;
mod vox;

use std::io;
use std::path::Path;
use std::sync::Arc;

pub use draft::{Entry, Structure, VOID_NAMES};

use super::disk::read_at_most;
use crate::nbt::{self, Compound};
use unpack::{MOST_BYTES, inflate};

const CONVERT: &str = "load it with WorldEdit or Amulet, and save it as a Sponge `.schem`";

pub struct StructureFile {
    pub bytes: Vec<u8>,
    pub hash: blake3::Hash,
    /// That of its format's files.
    pub ending: &'static str,
    pub structure: Structure,
}

impl StructureFile {
    pub fn read(path: &Path) -> io::Result<Arc<Self>> {
        let invalid = |why: String| io::Error::new(io::ErrorKind::InvalidData, why);
        if !path.metadata()?.is_file() {
            return Err(invalid("it is not a plain file".into()));
        }
        let bytes = read_at_most(path, MOST_BYTES)?;
        let (ending, structure) = decode(&bytes).map_err(invalid)?;
        Ok(Arc::new(Self { hash: blake3::hash(&bytes), bytes, ending, structure }))
    }
}

fn decode(bytes: &[u8]) -> Result<(&'static str, Structure), String> {
    match bytes {
        [b'M', b'T', b'S', b'M', rest @ ..] => Ok(("mts", mts::read(rest)?)),
        [b'V', b'O', b'X', b' ', rest @ ..] => Ok(("vox", vox::read(rest)?)),
        [0x1f, 0x8b, ..] => decode_nbt(&inflate(|| flate2::read::GzDecoder::new(bytes))?),
        [nbt::COMPOUND, 0, 0, _, 1..=u8::MAX, 0, ..] => {
            Err(format!("it is a structure of Minecraft Bedrock; {CONVERT}"))
        }
        [nbt::COMPOUND, ..] => decode_nbt(bytes),
        [b'P', b'K', ..] => Err("it is a zip archive; unpack it first".into()),
        [] => Err("it is empty".into()),
        _ => Err("it is not a `.schem`, `.litematic`, `.nbt`, `.mts` or `.vox` file".into()),
    }
}

fn decode_nbt(bytes: &[u8]) -> Result<(&'static str, Structure), String> {
    let (root, _) = Compound::root(bytes)?;
    let root = root.get("Schematic").map_or(root, nbt::Tag::compound);
    let has = |key| root.get(key).is_some();
    match () {
        () if has("Regions") => Ok(("litematic", litematic::read(&root)?)),
        () if has("Materials") => Err(format!("it is an old `.schematic`, whose blocks are only numbers; {CONVERT}")),
        () if has("Width") => Ok(("schem", sponge::read(&root)?)),
        () if has("blocks") => Ok(("nbt", block_list::read(&root)?)),
        () => Err("it is NBT, but holds no structure".into()),
    }
}
