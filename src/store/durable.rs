//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::StoreError;

/// How the name of a file that is still being written ends.
pub const UNFINISHED: &str = ".partial";

/// A file that is written beside its place, and removed unless it is committed.
pub struct NewFile {
    temporary: NamedTempFile,
    path: PathBuf,
}

impl NewFile {
    pub fn create(path: &Path) -> Result<Self, StoreError> {
        Self::with_random_name(path, 6, |temporary| File::create_new(temporary))
    }

    /// For a caller that holds a lock on `path`. The temporary name is always the same, so crashes leave no pile.
    pub fn create_locked(path: &Path) -> Result<Self, StoreError> {
        Self::with_random_name(path, 0, |temporary| File::create(temporary))
    }

    fn with_random_name(path: &Path, letters: usize, open: fn(&Path) -> io::Result<File>) -> Result<Self, StoreError> {
        let create = || {
            let name = path.file_name().filter(|_| !path.metadata().is_ok_and(|found| !found.is_file()));
            let name = name.ok_or_else(|| io::Error::other("it is not a plain file"))?;
            tempfile::Builder::new().prefix(name).rand_bytes(letters).suffix(UNFINISHED).make_in(folder_of(path), open)
        };
        Ok(Self { temporary: create().map_err(StoreError::io("write", path))?, path: path.into() })
    }

    /// Writes a whole file, for a caller that holds a lock on `path`.
    pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
        let mut file = Self::create_locked(path)?;
        file.write(|file| file.write_all(bytes))?;
        file.commit()
    }

    /// Tries whether a file could be made at `path`, and returns the one spelling of that path.
    pub fn check(path: &Path) -> Result<PathBuf, StoreError> {
        drop(Self::create(path)?);
        let folder = folder_of(path).canonicalize().map_err(StoreError::io("write", path))?;
        Ok(folder.join(path.file_name().unwrap_or_default()))
    }

    /// A file without a name, on the same disk.
    pub fn scratch(&self) -> Result<File, StoreError> {
        tempfile::tempfile_in(folder_of(&self.path)).map_err(StoreError::io("write", &self.path))
    }

    /// Runs `write` on the file.
    pub fn write<T>(&mut self, write: impl FnOnce(&mut File) -> io::Result<T>) -> Result<T, StoreError> {
        write(self.temporary.as_file_mut()).map_err(StoreError::io("write", &self.path))
    }

    /// Puts the file in its place, over any that is there. Once this returns, it survives a power cut.
    pub fn commit(self) -> Result<(), StoreError> {
        self.finish(|temporary, path| Ok(temporary.persist(path).map(drop)?))
    }

    /// [`Self::commit`], except that a file which is there already stays.
    pub fn commit_if_absent(self) -> Result<(), StoreError> {
        self.finish(|temporary, path| match temporary.persist_noclobber(path) {
            Err(refusal) if refusal.error.kind() != io::ErrorKind::AlreadyExists => Err(refusal.error),
            _ => Ok(()),
        })
    }

    fn finish(self, rename: fn(NamedTempFile, &Path) -> io::Result<()>) -> Result<(), StoreError> {
        let Self { temporary, path } = self;
        let renamed = temporary.as_file().sync_all().and_then(|()| rename(temporary, &path));
        renamed.and_then(|()| sync_folder(folder_of(&path))).map_err(StoreError::io("write", &path))
    }
}

/// Writes a file, and its folder, unless it exists. Either way it then survives a power cut.
pub fn write_once(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
    if path.exists() {
        return sync_folder(folder_of(path)).map_err(StoreError::io("sync", path));
    }
    if !folder_of(path).is_dir() {
        create_folder(folder_of(path))?;
    }
    let mut file = NewFile::create(path)?;
    file.write(|file| file.write_all(bytes))?;
    file.commit_if_absent()
}

/// One that is there is synced too, since whoever made it may not have come so far.
pub fn create_folder(folder: &Path) -> Result<(), StoreError> {
    if folder.is_dir() {
        return sync_folder(folder_of(folder)).map_err(StoreError::io("sync", folder));
    }
    if !folder_of(folder).is_dir() {
        create_folder(folder_of(folder))?;
    }
    fs::create_dir_all(folder).and_then(|()| sync_folder(folder_of(folder))).map_err(StoreError::io("create", folder))
}

fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Windows cannot open a folder as a file.
fn sync_folder(folder: &Path) -> io::Result<()> {
    if cfg!(unix) { File::open(folder)?.sync_all() } else { Ok(()) }
}
