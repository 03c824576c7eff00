//! The database that holds a world's map blocks.

use std::io;
use std::path::{self, Path, PathBuf};

use rusqlite::{Connection, ErrorCode};

use crate::store::StoreError;

pub const MAP: &str = "map.sqlite";

pub struct Map {
    connection: Connection,
    path: PathBuf,
}

impl Map {
    pub fn open(folder: &Path) -> Result<Self, StoreError> {
        // SQLite reads a relative path that starts with `file:` as an address, which may lead to another save.
        let path = path::absolute(folder.join(MAP)).map_err(StoreError::io("open", folder))?;
        let opened = Connection::open(&path).map_err(io::Error::other).map_err(StoreError::io("open", &path))?;
        let mut map = Self { connection: opened, path };
        map.run("write", |map| {
            map.execute("CREATE TABLE IF NOT EXISTS blocks (pos INTEGER PRIMARY KEY, data BLOB)", [])
        })?;
        Ok(map)
    }

    pub fn run<T>(
        &mut self,
        action: &'static str,
        work: impl FnOnce(&mut Connection) -> rusqlite::Result<T>,
    ) -> Result<T, StoreError> {
        work(&mut self.connection).map_err(|error| StoreError::io(action, &self.path)(self.reason(error)))
    }

    /// All that SQLite says of most refusals by the system is "disk I/O error".
    #[allow(unsafe_code, reason = "rusqlite does not wrap this call")]
    fn reason(&self, error: rusqlite::Error) -> io::Error {
        // SAFETY: the handle is that of an open connection, and the call only reads a number from it.
        match unsafe { rusqlite::ffi::sqlite3_system_errno(self.connection.handle()) } {
            code if code != 0 && error.sqlite_error_code() == Some(ErrorCode::SystemIoFailure) => {
                io::Error::from_raw_os_error(code)
            }
            _ => io::Error::other(error),
        }
    }
}
