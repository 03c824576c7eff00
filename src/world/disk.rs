//! Reads a world's text and images from the disk, within their limits.

use std::ffi::OsStr;
use std::fmt;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use unicode_normalization::UnicodeNormalization;

use super::error::WorldError;

pub const MOST_TEXT_BYTES: u64 = 1 << 20;

pub fn read_text(path: &Path) -> Result<String, WorldError> {
    let unreadable =
        |why: &dyn fmt::Display, help| WorldError::new(format!("cannot read {}: {why}", path.display()), help);
    let bytes = read_at_most(path, MOST_TEXT_BYTES).map_err(|error| unreadable(&error, None))?;
    String::from_utf8(bytes).map_err(|error| unreadable(&error, Some("save the file as UTF-8".into())))
}

/// A noise's pattern depends on its name, so `é` must be one thing however a keyboard composes it.
pub fn plain(file: &str, text: &str) -> Result<String, WorldError> {
    let fits = |text: &&str| text.len() as u64 <= MOST_TEXT_BYTES;
    let plain = |text: &str| text.trim_start_matches('\u{feff}').replace("\r\n", "\n").nfc().collect::<String>();
    let text = Some(text).filter(fits).map(plain).filter(|text| fits(&text.as_str()));
    text.ok_or_else(|| WorldError::new(format!("cannot read {file}: {}", too_large(MOST_TEXT_BYTES)), None))
}

/// The file that a world file in `folder` means by `name`, however the two systems write a path: with backslashes, or
/// with accents as characters of their own, as macOS stores them.
pub fn locate(folder: &Path, name: &str) -> PathBuf {
    let (literal, slashed) = (folder.join(name), name.replace('\\', "/"));
    let step = |parent: PathBuf, part: &OsStr| {
        let entries = parent.join(".").read_dir().into_iter().flatten().flatten().map(|entry| entry.file_name());
        let same = entries.filter(|own| own.to_string_lossy().nfc().eq(part.to_string_lossy().nfc())).min();
        parent.join(same.as_deref().filter(|_| !parent.join(part).exists()).unwrap_or(part))
    };
    if literal.exists() { literal } else { Path::new(&slashed).iter().fold(folder.into(), step) }
}

pub fn too_large(limit: u64) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, format!("it is larger than the limit of {} MiB", limit >> 20))
}

pub fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length to check beforehand.
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}
