//! An open saved world, and its region files.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::durable::{self, file_names};
use super::error::StoreError;
use super::journal::{Follower, Journal};
use super::kind::RegionKind;
use super::locks::Lock;
use super::manifest::{Fingerprint, Identity};
use super::region::{self, Chunks, Index, RegionFile};
use crate::chunk::{Area, BlockId, ChunkPos, RegionPos};
use crate::codec::Decoder;
use crate::terrain::Edition;
use crate::world::{Seed, World};

/// A world in a folder. Any number of threads and processes can read it, also while it is being generated or
/// played.
#[derive(Clone, Debug)]
pub struct SavedWorld {
    pub(super) root: PathBuf,
    /// Where its files are. That is its own folder, the `root`, except at the end of an update.
    pub(super) folder: PathBuf,
    pub(super) identity: Identity,
    pub(super) fingerprint: Fingerprint,
    /// The regions that are known to have edits. Taking one that has gone for unedited would undo them.
    pub(super) known_edits: Arc<Mutex<BTreeSet<RegionPos>>>,
    pub(super) follower: Arc<Mutex<Follower>>,
    /// The world's ids for the blocks of `blocks.json`, in their order there.
    pub(super) listed: Arc<[BlockId]>,
}

impl SavedWorld {
    pub(crate) fn check_identity(&self, identity: &Identity) -> Result<(), StoreError> {
        if identity.fingerprint() == self.fingerprint {
            return Ok(());
        }
        Err(StoreError::OtherWorld {
            folder: self.root.clone(),
            differences: self.identity.first_differences(identity),
            has_other_seed: identity.seed != self.seed(),
        })
    }

    pub(crate) fn identity(&self) -> &Identity {
        &self.identity
    }

    pub(crate) fn decoder(&self) -> Decoder<'_> {
        Decoder::new(self.world(), &self.listed)
    }

    /// The journal as it is now. A reader must ask for it before opening a file of edits, to which its chunks may move.
    pub(crate) fn journal(&self) -> Result<Arc<Journal>, StoreError> {
        let is_outdated = || Identity::read(&self.root).is_ok_and(|now| now.fingerprint() != self.fingerprint);
        self.follower.lock().catch_up(&self.fingerprint).map_err(|error| match error.is_damage() && is_outdated() {
            true => StoreError::Updated { folder: self.root.clone() },
            false => error,
        })
    }

    /// The world file that the folder keeps, with any blocks that a game has [added](World::with_blocks).
    pub fn world(&self) -> &World {
        &self.identity.world
    }

    /// The world's seed.
    pub fn seed(&self) -> Seed {
        self.identity.seed
    }

    pub(crate) fn root(&self) -> &Path {
        &self.root
    }

    pub(crate) fn fingerprint(&self) -> Fingerprint {
        self.fingerprint
    }

    /// The regions that have a file, or should have one.
    pub(crate) fn regions(&self, kind: RegionKind) -> Result<Vec<RegionPos>, StoreError> {
        let names = file_names(&self.folder.join(kind.folder()))?;
        let mut regions = BTreeSet::from_iter(names.iter().filter_map(|name| kind.region_of(name)));
        if let RegionKind::Edits = kind {
            regions.extend(self.known_edits.lock().iter());
        }
        Ok(regions.into_iter().collect())
    }

    pub(super) fn region_path(&self, kind: RegionKind, position: RegionPos) -> PathBuf {
        self.folder.join(kind.folder()).join(kind.file_name(position))
    }

    pub(crate) fn region(&self, kind: RegionKind, position: RegionPos) -> Result<Option<RegionFile>, StoreError> {
        let must_exist = matches!(kind, RegionKind::Edits) && self.known_edits.lock().contains(&position);
        match RegionFile::open(self.region_path(kind, position), position, &self.fingerprint, Index::First)? {
            None if must_exist => Err(StoreError::Lost { path: self.region_path(kind, position) }),
            file => Ok(file),
        }
    }

    /// Adds generated `chunks` to those that the region has, even if another process is adding some too.
    pub(crate) fn add_chunks(&self, position: RegionPos, chunks: Chunks) -> Result<(), StoreError> {
        let _lock = Lock::region(&self.folder, position)?;
        self.merge(position, chunks)
    }

    /// Replaces generated chunks, whose lock the caller holds, by `chunks` and the file's others. A damaged one among those
    /// stays as it is, so that it neither goes unnoticed nor keeps its neighbours from being saved.
    pub(super) fn merge(&self, position: RegionPos, mut chunks: Chunks) -> Result<(), StoreError> {
        let (kind, mut edition) = (RegionKind::Generated, Edition::CURRENT);
        if let Some(mut old) = self.region(kind, position)? {
            let kept = old.carried_over(|chunk| !chunks.contains_key(&chunk.slot()))?;
            edition = if kept.is_empty() { edition } else { old.edition };
            chunks.extend(kept);
        }
        self.replace(kind, position, &chunks, edition)
    }

    /// Changes whenever a generated chunk in one of the regions of `area` does.
    pub(crate) fn generated_hash(&self, area: Area) -> Result<blake3::Hash, StoreError> {
        let mut hasher = blake3::Hasher::new();
        for region in self.regions(RegionKind::Generated)?.into_iter().filter(|&region| area.chunk_count_in(region) > 0)
        {
            hasher.update(&self.region(RegionKind::Generated, region)?.map_or(Vec::new(), |file| file.header));
        }
        Ok(hasher.finalize())
    }

    /// Takes the generated chunks that `is_suspect` picks out of a region.
    pub(crate) fn retract(&self, position: RegionPos, is_suspect: impl Fn(ChunkPos) -> bool) -> Result<(), StoreError> {
        let _lock = Lock::region(&self.folder, position)?;
        let Some(mut old) = self.region(RegionKind::Generated, position)? else { return Ok(()) };
        let (kept, edition, path) = (old.carried_over(|chunk| !is_suspect(chunk))?, old.edition, old.path.clone());
        drop(old);
        if kept.is_empty() {
            durable::remove(&path)
        } else {
            self.replace(RegionKind::Generated, position, &kept, edition)
        }
    }

    /// The caller holds the file's lock.
    pub(super) fn replace(
        &self,
        kind: RegionKind,
        position: RegionPos,
        chunks: &Chunks,
        edition: Edition,
    ) -> Result<(), StoreError> {
        let path = self.region_path(kind, position);
        region::write(&path, position, &self.fingerprint, chunks, edition, kind.has_spare_index())
    }
}
