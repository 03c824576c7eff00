//! Takes damage out of a folder. Whatever could be lost by that is first copied to `damaged/`.

use std::fs;
use std::path::PathBuf;

use super::locks::Lock;
use super::{Chunks, Index, Layer, MANIFEST, RegionFile, SavedWorld, StoreError, durable};
use crate::chunk::{ChunkPos, RegionPos};

const DAMAGED: &str = "damaged";

impl SavedWorld {
    /// For when most files disagree with the manifest.
    pub(crate) fn doubt_manifest(&self) -> StoreError {
        let reason = "most files of chunks belong to another world than it does; restore it, or else delete those";
        StoreError::damaged(&self.folder.join(MANIFEST), reason)
    }

    /// The right to [`salvage_edits`](Self::salvage_edits), which a running game refuses.
    pub(crate) fn lock_edits(&self) -> Result<Lock, StoreError> {
        Lock::edits(&self.folder)
    }

    /// Writes a region's edits again without those that are damaged. Returns where the file is kept as it was, and
    /// the chunks that are lost, or `None` if both its indexes are damaged and all are.
    pub(crate) fn salvage_edits(
        &self,
        _: &Lock,
        position: RegionPos,
    ) -> Result<(PathBuf, Option<Vec<ChunkPos>>), StoreError> {
        let kept_at = self.copy_aside(Layer::Edits, position)?;
        let open = |index| match RegionFile::open(
            self.region_path(Layer::Edits, position),
            position,
            &self.fingerprint,
            index,
        ) {
            Err(error) if error.is_damage() => Ok(None),
            opened => opened,
        };
        let Some(mut file) = open(Index::First)?.map_or_else(|| open(Index::Spare), |file| Ok(Some(file)))? else {
            return self.replace(Layer::Edits, position, &Chunks::new()).map(|()| (kept_at, None));
        };
        let lost = file.failed_checksums()?;
        self.replace(Layer::Edits, position, &file.carried_over(|chunk| !lost.contains(&chunk))?)?;
        Ok((kept_at, Some(lost)))
    }

    /// Puts generated `chunks` in a region. A file whose index is damaged may be another world's, so it is kept, and
    /// this returns where.
    pub(crate) fn mend_region(&self, position: RegionPos, chunks: Chunks) -> Result<Option<PathBuf>, StoreError> {
        let _lock = Lock::region(&self.folder, position)?;
        if !self.region(Layer::Generated, position).is_err_and(|error| error.is_damage()) {
            return self.merge(Layer::Generated, position, chunks).map(|()| None);
        }
        let kept_at = self.copy_aside(Layer::Generated, position)?;
        self.replace(Layer::Generated, position, &chunks).map(|()| Some(kept_at))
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
