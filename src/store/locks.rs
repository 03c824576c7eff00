//! The file locks by which writers share a folder. Readers need none.

use std::fs::{File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};

use same_file::Handle;

use super::{StoreError, durable, file_names};
use crate::chunk::RegionPos;

const LOCKS: &str = "locks";
const EDITS: &str = "edits";

/// Regions this far apart share a lock. That bounds the number of lock files, and neighbours never wait for each other.
const PERIOD: i32 = 8;

/// Held until it is dropped, or its process ends.
#[derive(Debug)]
pub struct Lock(LockFile, PathBuf);

impl Lock {
    /// Waits for the right to replace a region's generated chunks.
    pub fn region(folder: &Path, position: RegionPos) -> Result<Self, StoreError> {
        let [x, z] = [position.x, position.z].map(|region| region.rem_euclid(PERIOD));
        Self::wait_for(&folder.join(LOCKS).join(format!("{x}.{z}")))
    }

    /// Waits for the right to replace the list of a game's blocks.
    pub fn game_blocks(folder: &Path) -> Result<Self, StoreError> {
        Self::wait_for(&folder.join(LOCKS).join("blocks"))
    }

    fn wait_for(path: &Path) -> Result<Self, StoreError> {
        let file = open(path)?;
        file.0.lock().map_err(StoreError::io("lock", path))?;
        Ok(Self(file, path.into()))
    }

    /// The right to write a world's edits. Two games would undo each other's changes, so the second is refused.
    pub fn edits(folder: &Path) -> Result<Self, StoreError> {
        let path = folder.join(LOCKS).join(EDITS);
        let file = open(&path)?;
        match file.0.try_lock() {
            Ok(()) => Ok(Self(file, path)),
            Err(TryLockError::WouldBlock) => Err(StoreError::InUse(folder.into())),
            Err(TryLockError::Error(error)) => Err(StoreError::io("lock", &path)(error)),
        }
    }

    /// Whether the right to write edits has ever been taken.
    pub fn has_had_game(folder: &Path) -> bool {
        folder.join(LOCKS).join(EDITS).exists()
    }

    /// Whether the right to write a region has.
    pub fn has_had_generation(folder: &Path) -> Result<bool, StoreError> {
        Ok(file_names(&folder.join(LOCKS))?.iter().any(|name| name.starts_with(|first: char| first.is_ascii_digit())))
    }

    /// Fails if the folder has been moved or replaced, since the lock then guards nothing.
    pub fn check_in_place(&self) -> Result<(), StoreError> {
        let Self(LockFile(file), path) = self;
        let check = || match Handle::from_file(file.try_clone()?)? == Handle::from_path(path)? {
            true => Ok(()),
            false => Err(io::Error::other("it has been replaced since the world was opened")),
        };
        check().map_err(StoreError::io("keep the lock on", path))
    }
}

fn open(path: &Path) -> Result<LockFile, StoreError> {
    path.parent().filter(|folder| !folder.is_dir()).map_or(Ok(()), durable::create_folder)?;
    File::options().create(true).append(true).open(path).map(LockFile).map_err(StoreError::io("lock", path))
}

/// A file that gives up its lock when it is dropped.
#[derive(Debug)]
pub struct LockFile(pub File);

impl Drop for LockFile {
    /// Closing is not enough: a process that another thread is just starting shares the file for a moment.
    fn drop(&mut self) {
        drop(self.0.unlock());
    }
}
