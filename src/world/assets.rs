//! The images and structure files that a world file names, and where they come from.

use std::io;
use std::path::Path;
use std::sync::Arc;

use super::disk::locate;
use super::image_file::ImageFile;
use super::structure::StructureFile;
use super::table::{Name, Table};
use crate::field::Mistake;

/// Reads files by the names that a world file gives them.
pub trait Assets {
    fn image(&self, name: &str) -> io::Result<Arc<ImageFile>>;

    fn structure(&self, name: &str) -> io::Result<Arc<StructureFile>>;
}

/// The folder of the world's own file, if it has one.
pub struct Beside<'a>(pub Option<&'a Path>);

impl Beside<'_> {
    fn folder(&self) -> io::Result<&Path> {
        self.0.ok_or_else(|| io::Error::other("this world was not loaded from a file"))
    }
}

impl Assets for Beside<'_> {
    fn image(&self, name: &str) -> io::Result<Arc<ImageFile>> {
        ImageFile::read(&locate(self.folder()?, name))
    }

    fn structure(&self, name: &str) -> io::Result<Arc<StructureFile>> {
        StructureFile::read(&locate(self.folder()?, name))
    }
}

/// A table's `file`. What decides chunks is the file's contents, so its name is not noted.
pub fn file_name(table: &Table<'_>) -> Result<Option<Name>, Mistake> {
    match table.unnoted::<Name>("file")? {
        Some(Name { value, span }) if value.contains(char::is_control) => {
            let message = format!("`{}` has a control character, which a backslash has made", value.escape_debug());
            Err(Mistake::new(&span, message).help("write a path with `/`"))
        }
        name => Ok(name),
    }
}
