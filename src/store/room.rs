//! Room on the disk.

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
