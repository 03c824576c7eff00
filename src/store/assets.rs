//! The copies that a saved world keeps of its images and structure files. Each is named by its hash.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{StoreError, durable};
use crate::world::{Assets, ImageFile, StructureFile, World};

pub const IMAGES: &str = "images";
pub const STRUCTURES: &str = "structures";

/// The hash of each file, by its name in the world file. Any ending but `.png` follows the hash.
#[derive(Serialize, Deserialize)]
pub struct Listing {
    images: BTreeMap<String, String>,
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    structures: BTreeMap<String, String>,
}

pub struct Copies {
    images: BTreeMap<String, Arc<ImageFile>>,
    structures: BTreeMap<String, Arc<StructureFile>>,
    /// Whether a file has been asked for that is not listed.
    pub has_lacked_one: Cell<bool>,
}

fn path_of(folder: &Path, entry: &str) -> PathBuf {
    folder.join(if entry.contains('.') { entry.into() } else { format!("{entry}.png") })
}

impl Listing {
    /// Writes the files that the folder lacks.
    pub fn write(folder: &Path, world: &World) -> Result<Self, StoreError> {
        let write = |kind: &str, name: &String, hash: blake3::Hash, ending: &str, bytes: &[u8]| {
            let entry = if ending == "png" { hash.to_string() } else { format!("{hash}.{ending}") };
            durable::write_once(&path_of(&folder.join(kind), &entry), bytes).map(|()| (name.clone(), entry))
        };
        let images = world.inputs().files.iter().map(|(name, image)| {
            write(IMAGES, name, image.hash, image.format(name).expect("it has been read").ending(), &image.bytes)
        });
        let structures =
            world.structure_files().map(|(name, it)| write(STRUCTURES, name, it.hash, it.ending, &it.bytes));
        Ok(Self { images: images.collect::<Result<_, _>>()?, structures: structures.collect::<Result<_, _>>()? })
    }

    /// `manifest` is the file that has the listing.
    pub fn read(&self, folder: &Path, manifest: &Path) -> Result<Copies, StoreError> {
        Ok(Copies {
            has_lacked_one: Cell::new(false),
            images: read_all(&self.images, &folder.join(IMAGES), manifest, ImageFile::read, |it| it.hash)?,
            structures: read_all(&self.structures, &folder.join(STRUCTURES), manifest, StructureFile::read, |it| {
                it.hash
            })?,
        })
    }
}

fn read_all<T>(
    entries: &BTreeMap<String, String>,
    folder: &Path,
    manifest: &Path,
    read: fn(&Path) -> io::Result<Arc<T>>,
    hash_of: fn(&T) -> blake3::Hash,
) -> Result<BTreeMap<String, Arc<T>>, StoreError> {
    let read = |(name, entry): (&String, &String)| {
        let (hash, ending) = entry.split_once('.').unwrap_or((entry, ""));
        let hash: blake3::Hash = hash.parse().map_err(|error| StoreError::damaged(manifest, error))?;
        if !ending.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            return Err(StoreError::damaged(manifest, "the ending of a file is not letters and digits"));
        }
        let path = path_of(folder, entry);
        let lost =
            |why: &dyn Display| StoreError::damaged(&path, format!("{why}; put a copy of the original `{name}` there"));
        let file = read(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::InvalidData => lost(&error),
            _ => StoreError::io("read", &path)(error),
        })?;
        if hash_of(&file) == hash { Ok((name.clone(), file)) } else { Err(lost(&"its hash does not match")) }
    };
    entries.iter().map(read).collect()
}

impl Copies {
    fn get<T>(&self, files: &BTreeMap<String, Arc<T>>, name: &str) -> io::Result<Arc<T>> {
        self.has_lacked_one.set(!files.contains_key(name));
        files.get(name).cloned().ok_or(io::ErrorKind::NotFound.into())
    }
}

impl Assets for Copies {
    fn image(&self, name: &str) -> io::Result<Arc<ImageFile>> {
        self.get(&self.images, name)
    }

    fn structure(&self, name: &str) -> io::Result<Arc<StructureFile>> {
        self.get(&self.structures, name)
    }
}
