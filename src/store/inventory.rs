//! What a folder has had that cannot be made again, so that its loss is noticed. Each entry is the name of an empty
//! file, and is written after the thing that it stands for.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use super::areas::AREAS;
use super::locks::Lock;
use super::manifest::MANIFEST;
use super::{RegionKind, SavedWorld, StoreError, durable, file_names};
use crate::chunk::RegionPos;

const INVENTORY: &str = "inventory";

/// The regions that have had edits.
pub fn edited_regions(folder: &Path) -> Result<BTreeSet<RegionPos>, StoreError> {
    Ok(file_names(&folder.join(INVENTORY))?.iter().filter_map(|name| RegionKind::Edits.region_of(name)).collect())
}

impl SavedWorld {
    pub(super) fn take_stock(&self, names: impl IntoIterator<Item = String>) -> Result<(), StoreError> {
        durable::mark(&self.folder.join(INVENTORY), names)
    }

    /// Starts the inventory, or adds the files of edits that a crash, an earlier release or a backup has left out of it.
    pub(super) fn update_inventory(&self) -> Result<(), StoreError> {
        let edited = self.regions(RegionKind::Edits)?;
        self.known_edits.lock().extend(&edited);
        self.take_stock(edited.into_iter().map(|region| RegionKind::Edits.file_name(region)).chain([MANIFEST.into()]))
    }

    /// Fails if the folder of edits has gone from a world that has no inventory, as those of format 1 have not, and
    /// that a game has had open. With an inventory, each region that has lost its edits says so itself.
    pub(crate) fn check_edits_folder(&self) -> Result<(), StoreError> {
        let path = self.folder.join(RegionKind::Edits.folder());
        if is_gone(&path) && is_gone(&self.folder.join(INVENTORY)) && Lock::has_had_game(&self.folder) {
            return Err(StoreError::Lost { path });
        }
        Ok(())
    }

    /// Fails if chunks were generated here, and the record of their areas has gone. Nobody can then tell what is missing.
    pub(crate) fn check_areas_folder(&self) -> Result<(), StoreError> {
        let path = self.folder.join(AREAS);
        let has_had_areas = || {
            Ok::<_, StoreError>(
                self.folder.join(INVENTORY).join(AREAS).exists()
                    || Lock::has_had_generation(&self.folder)?
                    || !self.regions(RegionKind::Generated)?.is_empty(),
            )
        };
        if is_gone(&path) && has_had_areas()? { Err(StoreError::Lost { path }) } else { Ok(()) }
    }

    /// Goes on without the folders that have gone, and returns them.
    pub(crate) fn give_up_lost_folders(&self) -> Result<Vec<PathBuf>, StoreError> {
        let give_up = |error| match error {
            StoreError::Lost { path } => durable::create_folder(&path).map(|()| path),
            other => Err(other),
        };
        [self.check_edits_folder(), self.check_areas_folder()]
            .into_iter()
            .filter_map(Result::err)
            .map(give_up)
            .collect()
    }
}

fn is_gone(path: &Path) -> bool {
    path.symlink_metadata().is_err_and(|error| error.kind() == std::io::ErrorKind::NotFound)
}
