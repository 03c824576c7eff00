//! Reads parts of a file. Chunks are mostly wanted in the order in which they lie, and then cost no system call each.

use std::fs::File;
use std::io::{self, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

/// Room for a row of chunks.
const READ_AHEAD: usize = 64 << 10;

pub struct Source {
    file: BufReader<File>,
    length: u64,
    /// Where the last part ended. It is unknown after a failure.
    cursor: Option<u64>,
}

impl Source {
    pub fn open(path: &Path) -> io::Result<Self> {
        let file = File::open(path)?;
        Ok(Self { length: file.metadata()?.len(), file: BufReader::with_capacity(READ_AHEAD, file), cursor: Some(0) })
    }

    pub fn length(&self) -> u64 {
        self.length
    }

    /// As many of these bytes as the file has.
    pub fn part(&mut self, start: u64, length: u64) -> io::Result<Vec<u8>> {
        let length = length.min(self.length.saturating_sub(start));
        match self.cursor.take().and_then(|cursor| start.checked_signed_diff(cursor)) {
            Some(distance) => self.file.seek_relative(distance)?,
            None => drop(self.file.seek(SeekFrom::Start(start))?),
        }
        let mut bytes = vec![0; length as usize];
        self.file.read_exact(&mut bytes)?;
        self.cursor = Some(start + length);
        Ok(bytes)
    }
}
