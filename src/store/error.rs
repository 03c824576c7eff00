//! What can go wrong with a saved world.

use std::fmt;
use std::io;
use std::path::{Path, PathBuf};

use crate::chunk::ChunkPos;

/// What is wrong with a sound file that has another fingerprint.
pub const FOREIGN: &str = "it belongs to another world";

/// A saved world that cannot be read or written.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StoreError {
    /// The operating system refused something.
    #[error("cannot {action} {}: {error}", .path.display())]
    #[non_exhaustive]
    Io {
        /// What was being done.
        action: &'static str,
        /// The file or folder that it was being done to.
        path: PathBuf,
        /// The refusal.
        error: io::Error,
    },
    /// The folder holds no saved world.
    #[error("{} is not a saved world: it has no world.json", .0.display())]
    NotAWorld(PathBuf),
    /// The path for a new world is in use for something else.
    #[error("{} is neither a saved world nor an empty folder; choose another, or restore its world.json", .0.display())]
    Occupied(PathBuf),
    /// Another provider is writing the world's edits, or a game's own server has an exported save open.
    #[error("{} is open in a game, and only one program at a time can write to it; stop that one first", .0.display())]
    InUse(PathBuf),
    /// An update needs a world to itself.
    #[error("{} is being generated or updated, and an update needs it to itself; wait for that to end", .folder.display())]
    #[non_exhaustive]
    Busy {
        /// The saved world's folder.
        folder: PathBuf,
    },
    /// The world has been moved to another world file since it was opened.
    #[error("{} has been updated since it was opened; open it again", .folder.display())]
    #[non_exhaustive]
    Updated {
        /// The saved world's folder.
        folder: PathBuf,
    },
    /// The snapshot that was to be restored from is of another world file or seed.
    #[error("{} is not of this world; if it is from before an update, update it in the same way and open it again:\n  {}", .folder.display(), .differences.join("\n  "))]
    #[non_exhaustive]
    OtherSnapshot {
        /// The snapshot's folder.
        folder: PathBuf,
        /// A sentence for each difference.
        differences: Vec<String>,
    },
    /// A world was to be restored from itself, or a snapshot from the world that it was taken of.
    #[error("{} is a played world, and not a snapshot of {}; name the world to change first, and then the snapshot", .snapshot.display(), .world.display())]
    #[non_exhaustive]
    NoSnapshot {
        /// The folder that would have been changed.
        world: PathBuf,
        /// The folder that it would have been restored from.
        snapshot: PathBuf,
    },
    /// A file is sound, but has a format, key or codec that only a later release knows.
    #[error("{} was saved by a later release of Terrane; upgrade to open it", .path.display())]
    #[non_exhaustive]
    TooNew {
        /// The file.
        path: PathBuf,
    },
    /// The folder holds a world with another seed, definition or plug-in.
    #[error("{} holds another world; choose another folder, {}or undo this:\n  {}", .folder.display(), if *.has_other_seed { "" } else { "move it to this world with `terrane update`, " }, .differences.join("\n  "))]
    #[non_exhaustive]
    OtherWorld {
        /// The saved world's folder.
        folder: PathBuf,
        /// A sentence for each difference.
        differences: Vec<String>,
        /// Whether the seed is among them, which no update can change.
        has_other_seed: bool,
    },
    /// The path for an export or a snapshot holds something else, such as a save that may have been played.
    #[error("{} is taken, and nothing that is there may be overwritten; choose a new name", .folder.display())]
    #[non_exhaustive]
    Taken {
        /// The path.
        folder: PathBuf,
    },
    /// Another export is writing to the folder.
    #[error("another export is at work in {}", .folder.display())]
    #[non_exhaustive]
    Exporting {
        /// The folder.
        folder: PathBuf,
    },
    /// The folder holds an unfinished export with other settings.
    #[error("{} holds another export, unfinished; remove it, or undo this:\n  {}", .folder.display(), .differences.join("\n  "))]
    #[non_exhaustive]
    OtherExport {
        /// The export's folder.
        folder: PathBuf,
        /// A sentence for each difference.
        differences: Vec<String>,
    },
    /// The folder holds a whole export with another world, seed, format or edge.
    #[error("{} cannot grow by this export; choose another folder, or undo this:\n  {}", .folder.display(), .differences.join("\n  "))]
    #[non_exhaustive]
    OtherSave {
        /// The save's folder.
        folder: PathBuf,
        /// A sentence for each difference.
        differences: Vec<String>,
    },
    /// A file is not as it was written.
    #[error("{} is damaged: {reason}", .path.display())]
    #[non_exhaustive]
    DamagedFile {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A chunk is not as it was written.
    #[error("chunk {position} in {} is damaged: {reason}", .path.display())]
    #[non_exhaustive]
    DamagedChunk {
        /// The chunk.
        position: ChunkPos,
        /// Its file.
        path: PathBuf,
        /// What is wrong with it.
        reason: String,
    },
    /// A file or folder that the world has had is no longer there.
    #[error("{} has gone", .path.display())]
    #[non_exhaustive]
    Lost {
        /// Where it was.
        path: PathBuf,
    },
    /// A chunk is as it was written, but is not the one that the world file gives.
    #[error("chunk {position} in {} is not what the CPU makes of this world; a faulty GPU or driver may have made it", .path.display())]
    #[non_exhaustive]
    WrongChunk {
        /// The chunk.
        position: ChunkPos,
        /// Its file.
        path: PathBuf,
    },
    /// A repair found a wrong chunk, and was stopped before it had made all the others again.
    #[error("{} may still have wrong chunks, since its repair was stopped", .folder.display())]
    #[non_exhaustive]
    Suspect {
        /// The world's folder.
        folder: PathBuf,
    },
    /// Shards of one world would not agree, since a file or the whole world was made before a correction.
    #[error("{} was made by an earlier release, and lacks corrections that other chunks of the world have", .path.display())]
    #[non_exhaustive]
    Outdated {
        /// The file, or the world's folder.
        path: PathBuf,
    },
    /// The job would not fit on the disk.
    #[error("this needs about {}, but the disk of {} has {} free", Bytes(*.needed), .path.display(), Bytes((*.free).into()))]
    #[non_exhaustive]
    NoRoom {
        /// Where the job would write.
        path: PathBuf,
        /// An estimate of the bytes that it needs.
        needed: u128,
        /// The bytes that are free.
        free: u64,
    },
}

impl StoreError {
    /// For `map_err`.
    pub(crate) fn io(action: &'static str, path: &Path) -> impl FnOnce(io::Error) -> Self {
        move |error| Self::Io { action, path: path.into(), error }
    }

    /// Whether a file was read and found wrong, or has gone. One that the system will not read may be sound.
    pub(crate) fn is_damage(&self) -> bool {
        matches!(self, Self::DamagedFile { .. } | Self::DamagedChunk { .. } | Self::Lost { .. })
    }

    pub(crate) fn is_foreign_file(&self) -> bool {
        matches!(self, Self::DamagedFile { reason, .. } if reason == FOREIGN)
    }

    pub(crate) fn damaged(path: &Path, reason: impl ToString) -> Self {
        Self::DamagedFile { path: path.into(), reason: reason.to_string() }
    }
}

/// A size, shown in decimal units. What a job asks for can be far more than 64 bits hold.
pub struct Bytes(pub u128);

impl fmt::Display for Bytes {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let power = (self.0.max(1).ilog10() / 3).min(6);
        let unit = ["B", "kB", "MB", "GB", "TB", "PB", "EB"][power as usize];
        write!(f, "{:.1} {unit}", self.0 as f64 / 1000f64.powi(power as i32))
    }
}
