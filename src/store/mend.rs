//! Takes damage out of a folder. Whatever could be lost by that is first copied to `damaged/`.

use std::fs;
use std::path::PathBuf;

use super::locks::Lock;
use super::{Chunks, Layer, MANIFEST, SavedWorld, StoreError, durable, region};
use crate::chunk::{ChunkPos, RegionPos};

const DAMAGED: &str = "damaged";

impl SavedWorld {
    /// For when most files disagree with the manifest.
    pub(crate) fn doubt_manifest(&self) -> StoreError {
        let reason = "most files of chunks belong to another world than it does; restore it, or else delete those";
        StoreError::damaged(&self.folder.join(MANIFEST), reason)
    }

    /// The right to [`drop_edits`](Self::drop_edits), which a running game refuses.
    pub(crate) fn lock_edits(&self) -> Result<Lock, StoreError> {
        Lock::edits(&self.folder)
    }

    /// Takes these chunks out of a region's edits, or all if its index is damaged. Returns where the file is kept.
    pub(crate) fn drop_edits(&self, _: &Lock, position: RegionPos, lost: &[ChunkPos]) -> Result<PathBuf, StoreError> {
        let kept_at = self.copy_aside(Layer::Edits, position)?;
        let sound = match self.region(Layer::Edits, position) {
            Ok(Some(file)) => file.carried_over(|chunk| !lost.contains(&chunk))?,
            Err(error) if !error.is_damage() => return Err(error),
            _ => Chunks::new(),
        };
        region::write(&self.region_path(Layer::Edits, position), position, &self.fingerprint, &sound).map(|()| kept_at)
    }

    /// Puts generated `chunks` in a region. A file whose index is damaged may be another world's, so it is kept, and
    /// this returns where.
    pub(crate) fn mend_region(&self, position: RegionPos, chunks: Chunks) -> Result<Option<PathBuf>, StoreError> {
        let _lock = Lock::region(&self.folder, position)?;
        if !self.region(Layer::Generated, position).is_err_and(|error| error.is_damage()) {
            return self.merge(Layer::Generated, position, chunks).map(|()| None);
        }
        let (kept_at, path) =
            (self.copy_aside(Layer::Generated, position)?, self.region_path(Layer::Generated, position));
        region::write(&path, position, &self.fingerprint, &chunks).map(|()| Some(kept_at))
    }

    /// The copy is named by its contents, so no earlier one is replaced, and doing this again adds none.
    fn copy_aside(&self, layer: Layer, position: RegionPos) -> Result<PathBuf, StoreError> {
        let path = self.region_path(layer, position);
        let bytes = fs::read(&path).map_err(StoreError::io("read", &path))?;
        let name = format!("{:.16}.{}", blake3::hash(&bytes).to_hex(), layer.file_name(position));
        let copy = self.folder.join(DAMAGED).join(name);
        durable::create_folder(&self.folder.join(DAMAGED))?;
        durable::write_once(&copy, &bytes).map(|()| copy)
    }
}
