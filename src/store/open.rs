//! Opens a saved world, or makes a new one.

use std::path::Path;
use std::sync::Arc;

use super::assets::{IMAGES, STRUCTURES};
use super::durable::{self, file_names};
use super::error::StoreError;
use super::kind::RegionKind;
use super::manifest::{Identity, MANIFEST};
use super::saved::SavedWorld;
use super::{game_blocks, inventory, mend, versions};
use crate::world::World;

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
            [IMAGES, STRUCTURES, versions::VERSIONS, "lost+found"].contains(&name.as_str())
                || name.ends_with(".partial")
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
        RegionKind::ALL.into_iter().try_for_each(|kind| durable::create_folder(&folder.join(kind.folder())))?;
        saved.update_inventory()?;
        saved.sweep();
        Ok(saved)
    }

    pub(super) fn sweep(&self) {
        let folders =
            ["", IMAGES, STRUCTURES, mend::DAMAGED].into_iter().chain(RegionKind::ALL.map(RegionKind::folder));
        folders.for_each(|name| durable::sweep(&self.folder.join(name)));
    }

    /// The same folder, whose chunks are read as those of `world` if that has more of a game's blocks.
    pub(crate) fn read_as(mut self, world: &World) -> Self {
        if world.game_blocks().len() > self.world().game_blocks().len() {
            self.identity.world = world.reopened();
        }
        self
    }

    /// Records any of a game's blocks that `identity` has and the folder lacks.
    pub(crate) fn with_blocks_of(self, identity: &Identity) -> Result<Self, StoreError> {
        if identity.world.game_blocks().len() <= self.world().game_blocks().len() {
            return Ok(self);
        }
        game_blocks::extend(&self.folder, &identity.world)?;
        let extended = Self::open(&self.folder)?;
        extended.check_identity(identity).map(|()| extended)
    }
}
