//! The saved world: a folder with a manifest, generated and edited chunks, and the areas asked for. `docs/format.md`
//! specifies it.

mod areas;
mod codec;
mod durable;
mod edits;
mod error;
mod game_blocks;
mod inventory;
mod locks;
mod manifest;
mod mend;
mod reader;
mod region;
mod room;
mod source;
mod versions;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

pub(crate) use codec::{Decoder, Encoded, Encoder};
pub(crate) use durable::{NewFile, create_folder, remove, sweep};
pub(crate) use edits::EditWriter;
pub use error::StoreError;
pub(crate) use locks::{Lock, LockFile};
pub(crate) use manifest::Identity;
use manifest::{Fingerprint, IMAGES, MANIFEST};
use region::Index;
pub(crate) use room::{Bytes, check_room};

pub(crate) use reader::Reader;
pub(crate) use region::{Chunks, RegionFile, stored_bytes};

use crate::chunk::{Area, Chunk, ChunkPos, RegionPos};
use crate::terrain::Edition;
use crate::world::{Seed, World};

/// A set of region files.
#[derive(Clone, Copy)]
pub(crate) enum Layer {
    /// Chunks that a game has changed. They cannot be made again.
    Edits,
    /// Chunks as they were generated.
    Generated,
}

impl Layer {
    /// In the order in which a reader looks.
    pub const ALL: [Self; 2] = [Self::Edits, Self::Generated];

    /// Whether its files end in a copy of their index, so that one bad byte cannot cost a whole region.
    fn has_spare_index(self) -> bool {
        matches!(self, Self::Edits)
    }

    fn folder(self) -> &'static str {
        match self {
            Self::Edits => "edits",
            Self::Generated => "regions",
        }
    }

    fn file_name(self, RegionPos { x, z }: RegionPos) -> String {
        match self {
            Self::Edits => format!("{x}.{z}.edits"),
            Self::Generated => format!("{x}.{z}.region"),
        }
    }

    /// The region whose file has this name.
    fn region_of(self, name: &str) -> Option<RegionPos> {
        let mut numbers = name.split('.').map(|part| part.parse().ok());
        Some(RegionPos::new(numbers.next()??, numbers.next()??)).filter(|&it| it.exists() && self.file_name(it) == name)
    }
}

/// A world in a folder. Any number of threads and processes can read it, also while it is being generated or
/// played.
#[derive(Clone, Debug)]
pub struct SavedWorld {
    folder: PathBuf,
    identity: Identity,
    fingerprint: Fingerprint,
    /// The regions that are known to have edits. Taking one that has gone for unedited would undo them.
    known_edits: Arc<Mutex<BTreeSet<RegionPos>>>,
}

impl SavedWorld {
    /// Opens the world in `folder`, and changes nothing there.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let mut identity = Identity::read(folder.as_ref())?;
        identity.world = game_blocks::read(folder.as_ref(), identity.world)?;
        Ok(Self {
            folder: folder.as_ref().into(),
            fingerprint: identity.fingerprint(),
            identity,
            known_edits: Arc::new(inventory::edited_regions(folder.as_ref())?.into()),
        })
    }

    /// Like [`open`](Self::open), but gives `None` where a new world can be made: in an empty folder or in none.
    pub fn open_if_present(folder: impl AsRef<Path>) -> Result<Option<Self>, StoreError> {
        let folder = folder.as_ref();
        // What a crash leaves before the manifest is written does not count, nor what a new disk comes with.
        let is_ours = |name: &String| {
            [IMAGES, versions::VERSIONS, "lost+found"].contains(&name.as_str()) || name.ends_with(".partial")
        };
        let occupied = folder.as_os_str().is_empty() || folder.is_file() || !file_names(folder)?.iter().all(is_ours);
        match folder.join(MANIFEST).exists() {
            true => Self::open(folder).map(Some),
            false if occupied => Err(StoreError::Occupied(folder.into())),
            false => Ok(None),
        }
    }

    /// Opens the world in `folder` after making it if need be, and checks that it is this one.
    pub(crate) fn create(folder: &Path, identity: &Identity) -> Result<Self, StoreError> {
        if Self::open_if_present(folder)?.is_none() {
            identity.write(folder)?;
        }
        let saved = Self::open(folder)?;
        saved.check_identity(identity)?;
        saved.check_edits_folder()?;
        Layer::ALL.into_iter().try_for_each(|layer| durable::create_folder(&folder.join(layer.folder())))?;
        saved.update_inventory()?;
        saved.sweep();
        Ok(saved)
    }

    fn sweep(&self) {
        let folders = ["", IMAGES, mend::DAMAGED].into_iter().chain(Layer::ALL.map(Layer::folder));
        folders.for_each(|name| durable::sweep(&self.folder.join(name)));
    }

    /// Records any of a game's blocks that `identity` has and the folder lacks.
    pub(crate) fn with_blocks_of(self, identity: &Identity) -> Result<Self, StoreError> {
        if identity.world.blocks().len() <= self.world().blocks().len() {
            return Ok(self);
        }
        game_blocks::extend(&self.folder, &identity.world)?;
        let extended = Self::open(&self.folder)?;
        extended.check_identity(identity).map(|()| extended)
    }

    /// Either may have more of a game's blocks than the other.
    pub(crate) fn check_identity(&self, identity: &Identity) -> Result<(), StoreError> {
        if identity.fingerprint() != self.fingerprint {
            return Err(self.refusal(self.identity.differences(identity)));
        }
        game_blocks::difference(self.world(), &identity.world).map_or(Ok(()), |one| Err(self.refusal(vec![one])))
    }

    fn refusal(&self, differences: Vec<String>) -> StoreError {
        StoreError::OtherWorld { folder: self.folder.clone(), differences }
    }

    /// The world file that the folder keeps, with any blocks that a game has [added](World::with_blocks).
    pub fn world(&self) -> &World {
        &self.identity.world
    }

    /// The world's seed.
    pub fn seed(&self) -> Seed {
        self.identity.seed
    }

    /// The saved chunk at `position` with its edits, or `None` if it is not saved. Each call opens its files afresh.
    pub fn chunk(&self, position: ChunkPos) -> Result<Option<Chunk>, StoreError> {
        Reader::new(self).chunk(position)
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The regions that have a file, or should have one.
    pub(crate) fn regions(&self, layer: Layer) -> Result<Vec<RegionPos>, StoreError> {
        let names = file_names(&self.folder.join(layer.folder()))?;
        let mut regions = BTreeSet::from_iter(names.iter().filter_map(|name| layer.region_of(name)));
        if let Layer::Edits = layer {
            regions.extend(self.known_edits.lock().iter());
        }
        Ok(regions.into_iter().collect())
    }

    fn region_path(&self, layer: Layer, position: RegionPos) -> PathBuf {
        self.folder.join(layer.folder()).join(layer.file_name(position))
    }

    pub(crate) fn region(&self, layer: Layer, position: RegionPos) -> Result<Option<RegionFile>, StoreError> {
        let must_exist = matches!(layer, Layer::Edits) && self.known_edits.lock().contains(&position);
        match RegionFile::open(self.region_path(layer, position), position, &self.fingerprint, Index::First)? {
            None if must_exist => Err(StoreError::Lost { path: self.region_path(layer, position) }),
            file => Ok(file),
        }
    }

    /// Adds generated `chunks` to those that the region has, even if another process is adding some too.
    pub(crate) fn add_chunks(&self, position: RegionPos, chunks: Chunks) -> Result<(), StoreError> {
        let _lock = Lock::region(&self.folder, position)?;
        self.merge(Layer::Generated, position, chunks)
    }

    /// Replaces a file, whose lock the caller holds, by one with `chunks` and its others. A damaged one among those
    /// stays as it is, so that it neither goes unnoticed nor keeps its neighbours from being saved.
    fn merge(&self, layer: Layer, position: RegionPos, mut chunks: Chunks) -> Result<(), StoreError> {
        let mut edition = Edition::CURRENT;
        if let Some(mut old) = self.region(layer, position)? {
            let kept = old.carried_over(|chunk| !chunks.contains_key(&chunk.slot()))?;
            edition = if kept.is_empty() { edition } else { old.edition };
            chunks.extend(kept);
        }
        self.replace(layer, position, &chunks, edition)
    }

    /// Changes whenever a generated chunk in one of the regions of `area` does.
    pub(crate) fn generated_hash(&self, area: Area) -> Result<blake3::Hash, StoreError> {
        let mut hasher = blake3::Hasher::new();
        for region in self.regions(Layer::Generated)?.into_iter().filter(|&region| area.chunk_count_in(region) > 0) {
            hasher.update(&self.region(Layer::Generated, region)?.map_or(Vec::new(), |file| file.header));
        }
        Ok(hasher.finalize())
    }

    /// Takes the generated chunks that `is_suspect` picks out of a region.
    pub(crate) fn retract(&self, position: RegionPos, is_suspect: impl Fn(ChunkPos) -> bool) -> Result<(), StoreError> {
        let _lock = Lock::region(&self.folder, position)?;
        let Some(mut old) = self.region(Layer::Generated, position)? else { return Ok(()) };
        match old.carried_over(|chunk| !is_suspect(chunk))? {
            kept if kept.is_empty() => durable::remove(&old.path),
            kept => self.replace(Layer::Generated, position, &kept, old.edition),
        }
    }

    /// The caller holds the file's lock.
    fn replace(&self, layer: Layer, position: RegionPos, chunks: &Chunks, edition: Edition) -> Result<(), StoreError> {
        let path = self.region_path(layer, position);
        region::write(&path, position, &self.fingerprint, chunks, edition, layer.has_spare_index())
    }
}

/// The names in `folder`, sorted. One that does not exist has none.
pub(crate) fn file_names(folder: &Path) -> Result<Vec<String>, StoreError> {
    let list = || {
        let entries = durable::if_present(folder, fs::read_dir(folder))?.into_iter().flatten();
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    };
    let listed: std::io::Result<Vec<String>> = list();
    let mut names = listed.map_err(StoreError::io("list", folder))?;
    names.sort();
    Ok(names)
}
