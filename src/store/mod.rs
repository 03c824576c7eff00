//! The saved world: a folder with a manifest, region files, and the areas asked for. `docs/format.md` specifies it.

mod codec;
mod durable;
mod error;
mod manifest;
mod region;

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

pub(crate) use codec::{Decoder, Encoded, Encoder};
#[cfg(any(feature = "export", feature = "picture"))]
pub(crate) use durable::NewFile;
pub(crate) use durable::check_room;
pub use error::StoreError;
pub(crate) use manifest::Identity;
use manifest::{Fingerprint, IMAGES, MANIFEST};
pub(crate) use region::{Chunks, RegionFile, stored_bytes};

use crate::chunk::{Area, Chunk, ChunkPos, ColumnPos, RegionPos, Shape};
use crate::world::{Seed, World};

const REGIONS: &str = "regions";
const AREAS: &str = "areas";
const LOCKS: &str = "locks";

/// Regions this far apart share a lock. That bounds the number of lock files, and neighbours never wait for each other.
const LOCK_PERIOD: i32 = 8;

/// A world in a folder. Any number of threads and processes can read it, also while it is being generated.
#[derive(Clone, Debug)]
pub struct SavedWorld {
    folder: PathBuf,
    identity: Identity,
    fingerprint: Fingerprint,
}

impl SavedWorld {
    /// Opens the world in `folder`, and changes nothing there.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let identity = Identity::read(folder.as_ref())?;
        Ok(Self { folder: folder.as_ref().into(), fingerprint: identity.fingerprint(), identity })
    }

    /// Like [`open`](Self::open), but gives `None` where a new world can be made: in an empty folder or in none.
    pub fn open_if_present(folder: impl AsRef<Path>) -> Result<Option<Self>, StoreError> {
        let folder = folder.as_ref();
        // What a crash leaves before the manifest is written does not count.
        let is_ours =
            |name: &String| name == IMAGES || (name.starts_with(MANIFEST) && name.ends_with(durable::UNFINISHED));
        let occupied = folder.is_file() || !file_names(folder)?.iter().all(is_ours);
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
        [REGIONS, LOCKS].into_iter().try_for_each(|name| durable::create_folder(&folder.join(name)))?;
        Ok(saved)
    }

    pub(crate) fn check_identity(&self, identity: &Identity) -> Result<(), StoreError> {
        if identity.fingerprint() == self.fingerprint {
            return Ok(());
        }
        Err(StoreError::OtherWorld { folder: self.folder.clone(), differences: self.identity.differences(identity) })
    }

    /// The world file that the folder keeps.
    pub fn world(&self) -> &World {
        &self.identity.world
    }

    /// The world's seed.
    pub fn seed(&self) -> Seed {
        self.identity.seed
    }

    /// The saved chunk at `position`, or `None` if it has not been generated. Each call opens its region afresh.
    pub fn chunk(&self, position: ChunkPos) -> Result<Option<Chunk>, StoreError> {
        let Some(region) = self.region(position.region())? else { return Ok(None) };
        region.chunk(position, &mut Decoder::new(self.world()))
    }

    /// Every area that has been asked for, whether or not it was finished.
    pub fn areas(&self) -> Result<Vec<Area>, StoreError> {
        let parse = |name: &String| {
            let [shape, x, z, radius] = name.split('.').collect::<Vec<_>>()[..] else { return None };
            let shape = [Shape::Square, Shape::Circle].into_iter().find(|known| known.to_string() == shape)?;
            Area::new(shape, ColumnPos::new(x.parse().ok()?, z.parse().ok()?), radius.parse().ok()?).ok()
        };
        Ok(file_names(&self.folder.join(AREAS))?.iter().filter_map(parse).collect())
    }

    /// An area is the name of an empty file. So processes never have to merge a list, and there is nothing to damage.
    pub(crate) fn add_area(&self, area: Area) -> Result<(), StoreError> {
        let name = format!("{}.{}.{}.{}", area.shape(), area.center().x, area.center().z, area.radius());
        durable::write_once(&self.folder.join(AREAS).join(name), &[])
    }

    /// The regions that have a file.
    pub(crate) fn regions(&self) -> Result<Vec<RegionPos>, StoreError> {
        let parse = |name: &String| {
            let (x, z) = name.strip_suffix(".region")?.split_once('.')?;
            Some(RegionPos::new(x.parse().ok()?, z.parse().ok()?))
                .filter(|&region| region.exists() && region_name(region) == *name)
        };
        Ok(file_names(&self.folder.join(REGIONS))?.iter().filter_map(parse).collect())
    }

    fn region_path(&self, position: RegionPos) -> PathBuf {
        self.folder.join(REGIONS).join(region_name(position))
    }

    pub(crate) fn region(&self, position: RegionPos) -> Result<Option<RegionFile>, StoreError> {
        RegionFile::open(self.region_path(position), position, &self.fingerprint)
    }

    /// Adds `chunks` to those that the region has, even if another process is adding some too.
    pub(crate) fn add_chunks(&self, position: RegionPos, mut chunks: Chunks) -> Result<(), StoreError> {
        let [x, z] = [position.x, position.z].map(|region| region.rem_euclid(LOCK_PERIOD));
        let lock_path = self.folder.join(LOCKS).join(format!("{x}.{z}"));
        let lock =
            File::options().create(true).append(true).open(&lock_path).and_then(|file| file.lock().map(|()| file));
        let _lock = lock.map_err(StoreError::io("lock", &lock_path))?;
        if let Some(old) = self.region(position)? {
            for chunk in old.chunks() {
                if !chunks.contains_key(&chunk.slot()) {
                    chunks.extend(old.read(chunk)?.map(|encoded| (chunk.slot(), encoded)));
                }
            }
        }
        region::write(&self.region_path(position), position, &self.fingerprint, &chunks)
    }
}

fn region_name(RegionPos { x, z }: RegionPos) -> String {
    format!("{x}.{z}.region")
}

/// The names in `folder`, sorted. One that does not exist has none.
fn file_names(folder: &Path) -> Result<Vec<String>, StoreError> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries,
    };
    let names =
        entries.and_then(|entries| entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect());
    let mut names: Vec<String> = names.map_err(StoreError::io("list", folder))?;
    names.sort();
    Ok(names)
}
