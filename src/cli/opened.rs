//! A world that a command has opened.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use terrane::{Area, ChunkPos, ColumnPos, SavedWorld, Seed, World};

use crate::failure::{Failure, Outcome};

/// A world, and the folder that it came from if it is a saved one.
pub struct Opened {
    pub world: World,
    pub saved: Option<SavedWorld>,
    /// The seed to use without `--seed`.
    pub seed: Option<Seed>,
    /// The files that it read images and structures from.
    pub files: Vec<PathBuf>,
}

impl From<SavedWorld> for Opened {
    fn from(saved: SavedWorld) -> Self {
        Self { world: saved.world().clone(), seed: Some(saved.seed()), saved: Some(saved), files: Vec::new() }
    }
}

impl From<World> for Opened {
    fn from(world: World) -> Self {
        Self { world, saved: None, seed: None, files: Vec::new() }
    }
}

impl Opened {
    pub fn preset(name: &str) -> Outcome<Self> {
        Ok(World::preset(name)?.into())
    }

    /// Where to look without `--center`, if that is not the origin: at a saved world's largest area.
    pub fn far_center(&self) -> Outcome<Option<ColumnPos>> {
        let areas = self.saved.as_ref().map_or(Ok(Vec::new()), SavedWorld::areas)?;
        let holds_origin = areas.iter().any(|area| area.contains(ChunkPos::new(0, 0)));
        Ok(areas.into_iter().max_by_key(Area::chunk_count).filter(|_| !holds_origin).map(|area| area.center()))
    }

    /// The `given` center, or else the usual one.
    pub fn center(&self, given: Option<[i32; 2]>) -> Outcome<[i32; 2]> {
        given.map_or_else(|| Ok(self.far_center()?.map_or([0, 0], |center| [center.x, center.z])), Ok)
    }

    /// Refuses to write a file with one of these `endings` at `path` if that is likely a slip which would destroy
    /// something.
    pub fn check_output(&self, path: &Path, endings: &[&str]) -> Outcome {
        let is_known = |given: &OsStr| endings.iter().any(|ending| given.eq_ignore_ascii_case(ending));
        if !path.extension().map_or(!path.is_file(), is_known) {
            return Err(Failure::usage(format!("`{}` must end in .{}", path.display(), endings.join(" or ."))));
        }
        if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err(Failure::new(format!("cannot write {}: its folder does not exist", path.display())));
        }
        if path.metadata().is_ok_and(|found| found.permissions().readonly()) {
            return Err(Failure::new(format!("cannot write {}: it is read-only", path.display())));
        }
        if path.canonicalize().is_ok_and(|path| self.files.contains(&path)) {
            return Err(Failure::usage(format!(
                "{} is one of the world's own files; choose another name",
                path.display()
            )));
        }
        Ok(())
    }
}
