//! Reads a world's text and images from the disk, within their limits.

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::path::Path;

use unicode_normalization::UnicodeNormalization;

use super::{WorldError, image};

const MOST_TEXT_BYTES: u64 = 1 << 20;
const MOST_IMAGE_BYTES: u64 = 1 << 30;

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

/// Anything that is not a PNG file of a size within the limit is refused before it is read whole.
pub fn read_image(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    image::open(BufReader::new(File::open(path)?)).map_err(io::Error::other)?;
    read_at_most(path, MOST_IMAGE_BYTES)
}

pub fn no_images(_: &str) -> io::Result<Vec<u8>> {
    Err(io::Error::other("this world was not loaded from a file"))
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20))
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length to check beforehand.
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}
