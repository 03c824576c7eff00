//! The versions of builders and features that a world's chunks have. They are outside its fingerprint, so that a
//! correction refuses no save. Each is the name of an empty file, such as `template.2`; without one a kind is at 1.

use std::path::Path;

use super::{SavedWorld, StoreError, durable, file_names};
use crate::terrain::{Correction, Edition};
use crate::world::World;

pub const VERSIONS: &str = "versions";

fn name_of(correction: &Correction) -> String {
    format!("{}.{}", correction.kind, correction.version)
}

/// Records that no chunk in `regions/` lacks a correction.
pub fn record_current(folder: &Path, world: &World) -> Result<(), StoreError> {
    let names = Vec::from_iter(Edition::FIRST.lacks(&world.rules).map(name_of));
    if names.is_empty() { Ok(()) } else { durable::mark(&folder.join(VERSIONS), names) }
}

impl SavedWorld {
    /// What has been corrected since an earlier release made this world, as a short sentence for each correction. New
    /// chunks have them all, and [`Pregen::refreshing`](crate::Pregen::refreshing) makes the old ones again.
    pub fn newer_corrections(&self) -> Result<Vec<&'static str>, StoreError> {
        let recorded = file_names(&self.folder.join(VERSIONS))?;
        let newer =
            Edition::FIRST.lacks(&self.world().rules).filter(|correction| !recorded.contains(&name_of(correction)));
        Ok(newer.map(|correction| correction.summary).collect())
    }

    pub(crate) fn record_current_versions(&self) -> Result<(), StoreError> {
        record_current(&self.folder, self.world())
    }
}
