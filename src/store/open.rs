//! Opens a saved world, or makes a new one.

use std::path::Path;
use std::sync::Arc;

use super::assets::{IMAGES, STRUCTURES};
use super::durable::{self, file_names};
use super::error::StoreError;
use super::journal::Follower;
use super::kind::RegionKind;
use super::locks::Lock;
use super::manifest::{Identity, MANIFEST};
use super::saved::SavedWorld;
use super::{game_blocks, inventory, repair, staging, versions};
use crate::chunk::BlockId;
use crate::rules::Block;
use crate::world::{World, WorldError};

impl SavedWorld {
    /// Opens the world in `folder`, and changes nothing there.
    pub fn open(folder: impl AsRef<Path>) -> Result<Self, StoreError> {
        let (root, folder) = (folder.as_ref().to_owned(), staging::present_folder(folder.as_ref())?);
        let mut identity = Identity::read(&folder)?;
        identity.world = game_blocks::read(&folder, identity.world)?;
        let (edited, sealed) = inventory::read(&folder)?;
        Ok(Self {
            fingerprint: identity.fingerprint(),
            listed: identity.world.game_blocks().map(Block::id).collect(),
            known_edits: Arc::new(edited.into()),
            follower: Arc::new(Follower::new(&folder, sealed).into()),
            identity,
            root,
            folder,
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

    /// Opens the world in `folder` after making it if need be, and checks that it is this one. Nobody can update it
    /// while the lock is held.
    pub(crate) fn create(folder: &Path, identity: &Identity) -> Result<(Self, Lock), StoreError> {
        match Self::open_if_present(folder)? {
            None => identity.write(folder)?,
            Some(saved) => saved.check_identity(identity)?,
        }
        let lock = Lock::world_shared(folder)?;
        if staging::present_folder(folder)? != folder {
            staging::finish(folder, &Lock::still(folder)?)?;
        }
        let saved = Self::open(folder)?;
        saved.check_identity(identity)?;
        saved.check_edits_folder()?;
        RegionKind::ALL.into_iter().try_for_each(|kind| durable::create_folder(&saved.folder.join(kind.folder())))?;
        saved.update_inventory()?;
        saved.sweep();
        Ok((saved, lock))
    }

    pub(super) fn sweep(&self) {
        let folders =
            ["", IMAGES, STRUCTURES, repair::DAMAGED].into_iter().chain(RegionKind::ALL.map(RegionKind::folder));
        folders.for_each(|name| durable::sweep(&self.folder.join(name)));
    }

    /// The same folder, whose chunks get the ids of `world`, which is of the same file. The folder's other blocks follow
    /// that world's.
    pub(crate) fn read_as(mut self, world: &World) -> Result<Self, StoreError> {
        let too_many = |error: WorldError| StoreError::OtherWorld {
            folder: self.root.clone(),
            differences: vec![error.to_string()],
            has_other_seed: false,
        };
        let world = world.with_missing(self.world().game_blocks()).map_err(too_many)?;
        let id = |&old: &BlockId| world.rules.blocks.fixed[self.world().block(old).name()].id();
        self.listed = self.listed.iter().map(id).collect();
        self.identity.world = world;
        Ok(self)
    }

    /// The same, once the folder has recorded the game's blocks of `world`.
    pub(crate) fn with_blocks_of(self, world: &World) -> Result<Self, StoreError> {
        let saved = self.read_as(world)?;
        saved.list_blocks(world.game_blocks()).map(|()| saved)
    }

    pub(crate) fn list_blocks<'a>(&self, blocks: impl Iterator<Item = &'a Block>) -> Result<(), StoreError> {
        game_blocks::extend(&self.folder, self.world(), blocks)
    }
}
