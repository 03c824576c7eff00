//! A structure's file, and the reader that it needs.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::draft::Structure;
use super::unpack::{MOST_BYTES, inflate};
use super::{block_list, litematic, mts, sponge, vox};
use crate::nbt::{self, Compound};
use crate::world::disk::read_at_most;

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
        _ => Err("whatever its name, what is in it is no `.schem`, `.litematic`, `.nbt`, `.mts` or `.vox`".into()),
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
