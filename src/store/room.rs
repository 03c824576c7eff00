//! Room on the disk.

use std::fmt;
use std::path::Path;

use super::StoreError;

/// Refuses a job that would write more at `path` than its disk has room for.
pub fn check_room(path: &Path, needed: u128) -> Result<(), StoreError> {
    let existing = path.ancestors().find(|folder| folder.is_dir()).unwrap_or(Path::new("."));
    match fs4::available_space(existing).map_err(StoreError::io("measure the free space of", existing))? {
        free if needed > free.into() => Err(StoreError::NoRoom { path: path.into(), needed, free }),
        _ => Ok(()),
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
