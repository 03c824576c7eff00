//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::StoreError;

/// How the name of a file that is still being written starts and ends. Its writer holds a lock on it.
const UNFINISHED: [&str; 2] = ["terrane-", ".partial"];

/// As many links as Linux follows.
const MOST_LINKS: usize = 40;

/// A file that is written beside its place, and removed unless it is committed.
pub struct NewFile {
    temporary: NamedTempFile,
    path: PathBuf,
}

impl NewFile {
    /// A link at `path` is replaced, so that a save which shares files with another never writes into that one.
    pub fn create(path: &Path) -> Result<Self, StoreError> {
        let create = || {
            if path.file_name().is_none() || path.metadata().is_ok_and(|found| !found.is_file()) {
                return Err(io::Error::other("it is not a plain file"));
            }
            let [prefix, suffix] = UNFINISHED;
            let temporary = tempfile::Builder::new().prefix(prefix).suffix(suffix).make_in(folder_of(path), claim)?;
            Ok(Self { temporary, path: path.into() })
        };
        create().map_err(StoreError::io("write", path))
    }

    /// For a file that the user has named. A link is followed. A file that is there passes its permissions on, unless
    /// they forbid writing.
    pub fn output(path: &Path) -> Result<Self, StoreError> {
        Self::further_output(path).inspect(|file| sweep(folder_of(&file.path)))
    }

    /// The same, without looking through the folder for litter again.
    pub fn further_output(path: &Path) -> Result<Self, StoreError> {
        let mut file = Self::create(&follow_links(path).map_err(StoreError::io("write", path))?)?;
        if let Ok(permissions) = path.metadata().map(|old| old.permissions()) {
            file.write(|file| match permissions.readonly() {
                true => Err(io::Error::new(io::ErrorKind::PermissionDenied, "it is read-only")),
                false => File::options().write(true).open(path).and_then(|_| file.set_permissions(permissions)),
            })?;
        }
        Ok(file)
    }

    /// Writes a whole file.
    pub fn replace(path: &Path, bytes: &[u8]) -> Result<(), StoreError> {
        let mut file = Self::create(path)?;
        file.write(|file| file.write_all(bytes))?;
        file.commit()
    }

    /// Tries whether an output could be made at `path`, and returns the one spelling of that path.
    pub fn check(path: &Path) -> Result<PathBuf, StoreError> {
        let path = Self::output(path)?.path;
        let folder = folder_of(&path).canonicalize().map_err(StoreError::io("write", &path))?;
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

/// Makes and locks a temporary file. If a sweep takes it in between, `tempfile` is told to try another name.
fn claim(temporary: &Path) -> io::Result<File> {
    let file = File::create_new(temporary)?;
    // On a file system without locks, nothing is ever swept.
    if file.lock().is_ok() && !temporary.try_exists()? {
        return Err(io::ErrorKind::AlreadyExists.into());
    }
    Ok(file)
}

fn is_unfinished(name: &str) -> bool {
    name.starts_with(UNFINISHED[0]) && name.ends_with(UNFINISHED[1])
}

/// Removes the unfinished files that killed processes have left in `folder`. One that stays does no harm.
pub fn sweep(folder: &Path) {
    let entries = folder.read_dir().into_iter().flatten().flatten();
    for entry in entries.filter(|entry| is_unfinished(&entry.file_name().to_string_lossy())) {
        let is_plain = entry.file_type().is_ok_and(|kind| kind.is_file());
        if let Some(Ok(file)) = is_plain.then(|| File::options().write(true).open(entry.path()))
            && file.try_lock().is_ok()
        {
            drop(fs::remove_file(entry.path()));
        }
    }
}

/// Where `path` leads, even if nothing is there yet.
fn follow_links(path: &Path) -> io::Result<PathBuf> {
    let steps = std::iter::successors(Some(path.to_owned()), |link| Some(folder_of(link).join(link.read_link().ok()?)));
    steps
        .take(MOST_LINKS)
        .find(|step| !step.is_symlink())
        .ok_or_else(|| io::Error::other("its links go round in a circle"))
}

/// Turns a file or folder that is not there into `None`. A link that leads nowhere stays an error, since what it stands
/// for may only be on a disk that is not mounted.
pub fn if_present<T>(path: &Path, opened: io::Result<T>) -> io::Result<Option<T>> {
    match opened {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            match path.ancestors().take(2).find(|step| step.is_symlink() && !step.exists()) {
                Some(link) => Err(io::Error::other(format!("{} is a link that leads nowhere", link.display()))),
                None => Ok(None),
            }
        }
        opened => opened.map(Some),
    }
}

/// Makes the `folder` and the empty files with these `names` in it, where they are not there yet. Either way they then
/// survive a power cut.
pub fn mark(folder: &Path, names: impl IntoIterator<Item = String>) -> Result<(), StoreError> {
    create_folder(folder)?;
    for path in names.into_iter().map(|name| folder.join(name)).filter(|path| !path.exists()) {
        File::create(&path).and_then(|file| file.sync_all()).map_err(StoreError::io("write", &path))?;
    }
    sync_folder(folder).map_err(StoreError::io("sync", folder))
}

/// Removes a file, so that it stays away after a power cut.
pub fn remove(path: &Path) -> Result<(), StoreError> {
    fs::remove_file(path).and_then(|()| sync_folder(folder_of(path))).map_err(StoreError::io("remove", path))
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

/// The names in `folder`, sorted. One that does not exist has none.
pub fn file_names(folder: &Path) -> Result<Vec<String>, StoreError> {
    let list = || {
        let entries = if_present(folder, fs::read_dir(folder))?.into_iter().flatten();
        entries.map(|entry| Ok(entry?.file_name().to_string_lossy().into())).collect()
    };
    let listed: io::Result<Vec<String>> = list();
    let mut names = listed.map_err(StoreError::io("list", folder))?;
    names.sort();
    Ok(names)
}
