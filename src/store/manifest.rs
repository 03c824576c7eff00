//! `world.json`: all that decides a saved world's chunks.

use std::collections::BTreeMap;
use std::path::Path;
use std::{fs, io};

use serde::{Deserialize, Serialize};

use super::assets::Listing;
use super::{StoreError, durable, versions};
use crate::world::{Origin, Seed, World};

pub const MANIFEST: &str = "world.json";

/// The version of the folder's layout and of its files. Every earlier one is read too.
pub const FORMAT: u16 = 2;

/// Part of every fingerprint, so it never changes. Corrections are counted in `versions/` instead.
const REVISION: u32 = 1;

/// The most differences that a refusal lists.
const MOST_DIFFERENCES: usize = 8;

/// A hash of an [`Identity`], by which a region file says what world it belongs to.
pub type Fingerprint = [u8; 32];

#[derive(Clone, Debug)]
pub struct Identity {
    pub world: World,
    pub seed: Seed,
    /// Each plug-in's version, by its section of the world file.
    pub plugins: BTreeMap<String, String>,
}

#[derive(Serialize, Deserialize)]
struct Versions {
    format: u32,
    revision: u32,
}

#[derive(Serialize, Deserialize)]
struct Manifest {
    #[serde(flatten)]
    versions: Versions,
    /// Text, since many JSON readers round large numbers.
    seed: String,
    fingerprint: String,
    plugins: BTreeMap<String, String>,
    #[serde(flatten)]
    files: Listing,
    /// The name of each block, in the order of the ids. Format 1 lacks it.
    #[serde(default)]
    blocks: Option<Vec<String>>,
    world: String,
    /// The CRC-32 of that text, whose colours and comments the fingerprint does not cover.
    checksum: u32,
}

impl Identity {
    pub fn fingerprint(&self) -> Fingerprint {
        let mut hasher = blake3::Hasher::new();
        hasher.update(&REVISION.to_le_bytes()).update(&self.seed.bits().to_le_bytes());
        for text in self.world.definition().settings().chain(&self.plugins).flat_map(|(key, value)| [key, value]) {
            hasher.update(&(text.len() as u64).to_le_bytes()).update(text.as_bytes());
        }
        hasher.finalize().into()
    }

    pub fn read(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join(MANIFEST);
        let bytes = fs::read(&path).map_err(|error| match error.kind() {
            io::ErrorKind::NotFound | io::ErrorKind::NotADirectory if folder.exists() => {
                StoreError::NotAWorld(folder.into())
            }
            io::ErrorKind::NotFound => StoreError::io("open", folder)(error),
            _ => StoreError::io("read", &path)(error),
        })?;
        let damaged = |reason: &dyn ToString| StoreError::damaged(&path, reason.to_string());
        // A later format may have other keys, so its version is read alone first.
        match serde_json::from_slice(&bytes).map_err(|error| damaged(&error))? {
            Versions { format: format @ 1.., revision: REVISION } if format <= FORMAT.into() => {}
            Versions { format: 0, .. } | Versions { revision: 0, .. } => return Err(damaged(&"versions start at 1")),
            Versions { .. } => return Err(StoreError::TooNew { path }),
        }
        let manifest: Manifest = serde_json::from_slice(&bytes).map_err(|error| damaged(&error))?;
        let copies = manifest.files.read(folder, &path)?;
        let changed = || damaged(&"its seed, world or plug-ins have been changed since it was written");
        if manifest.checksum != crc32fast::hash(manifest.world.as_bytes()) {
            return Err(changed());
        }
        // The text is as its writer could read it.
        let world = World::read("its world file", None, &manifest.world, Origin::Saved, &copies).map_err(|error| {
            if copies.has_lacked_one.get() { damaged(&error) } else { StoreError::TooNew { path: path.clone() } }
        })?;
        let seed = manifest.seed.parse().map_err(|error| damaged(&error))?;
        let identity = Self { world, seed, plugins: manifest.plugins };
        if manifest.fingerprint != blake3::Hash::from(identity.fingerprint()).to_string()
            || manifest.blocks.is_some_and(|listed| listed != identity.block_names())
        {
            return Err(changed());
        }
        Ok(identity)
    }

    /// Without a game's.
    fn block_names(&self) -> Vec<String> {
        self.world.without_game_blocks().rules.blocks.fixed.keys().cloned().collect()
    }

    /// Writes the world's files and versions and then the manifest, unless another process has just done so.
    pub fn write(&self, folder: &Path) -> Result<(), StoreError> {
        let files = Listing::write(folder, &self.world)?;
        versions::record_current(folder, &self.world)?;
        let manifest = Manifest {
            versions: Versions { format: FORMAT.into(), revision: REVISION },
            seed: self.seed.to_string(),
            fingerprint: blake3::Hash::from(self.fingerprint()).to_string(),
            plugins: self.plugins.clone(),
            files,
            blocks: Some(self.block_names()),
            world: self.world.merged_text().into(),
            checksum: crc32fast::hash(self.world.merged_text().as_bytes()),
        };
        durable::write_once(&folder.join(MANIFEST), &serde_json::to_vec_pretty(&manifest).expect("the keys are text"))
    }

    /// A sentence for each way in which `new` would make other chunks.
    pub fn differences(&self, new: &Self) -> Vec<String> {
        let mut differences = Vec::new();
        if self.seed != new.seed {
            differences.push(format!("the seed was {} and is now {}", self.seed, new.seed));
        }
        differences.extend(self.world.definition().differences(new.world.definition()));
        for (section, old) in &self.plugins {
            let changed = new.plugins.get(section).filter(|&version| version != old);
            differences.extend(changed.map(|new| format!("plug-in `{section}` was version {old} and is now {new}")));
        }
        differences
    }

    /// As many of those as a refusal lists.
    pub fn first_differences(&self, new: &Self) -> Vec<String> {
        let mut differences = self.differences(new);
        if differences.len() > MOST_DIFFERENCES + 1 {
            let more = differences.split_off(MOST_DIFFERENCES).len();
            differences.push(format!("and {more} more"));
        }
        differences
    }
}
