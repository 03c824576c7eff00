//! An image's file and its pixels. Each is held once in a process, however many worlds use it: a world file, its save,
//! and every version of it that the live map reads.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufRead, BufReader, Seek};
use std::path::Path;
use std::sync::{Arc, LazyLock, Weak};

use parking_lot::Mutex;

use super::disk::{read_at_most, too_large};
use super::raster::{Format, Raster, Reading};

const MOST_BYTES: u64 = 1 << 30;

static IN_USE: LazyLock<Mutex<HashMap<blake3::Hash, Weak<ImageFile>>>> = LazyLock::new(Mutex::default);

pub struct ImageFile {
    pub bytes: Vec<u8>,
    pub hash: blake3::Hash,
    rasters: Mutex<Vec<(Reading, Weak<Raster>)>>,
}

impl ImageFile {
    /// A file that is in no known format, or whose header gives a size past the limit, is refused before it is read whole.
    pub fn read(path: &Path) -> io::Result<Arc<Self>> {
        match path.metadata()? {
            found if !found.is_file() => {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "it is not a plain file"));
            }
            found if found.len() > MOST_BYTES => return Err(too_large(MOST_BYTES)),
            _ => {}
        }
        let mut file = BufReader::new(File::open(path)?);
        let size = Format::of(path, file.fill_buf()?).and_then(|format| format.size(Box::new(&mut file)));
        size.map_err(|why| io::Error::new(io::ErrorKind::InvalidData, why))?;
        // A file that is in memory already is not read into it a second time.
        let length = file.seek(io::SeekFrom::End(0))?;
        let may_be_known = IN_USE.lock().values().filter_map(Weak::upgrade).any(|it| it.bytes.len() as u64 == length);
        file.rewind()?;
        let hash =
            may_be_known.then(|| blake3::Hasher::new().update_reader(file).map(|it| it.finalize())).transpose()?;
        let known = hash.and_then(|hash| IN_USE.lock().get(&hash)?.upgrade());
        known.map_or_else(|| read_at_most(path, MOST_BYTES).map(Self::new), Ok)
    }

    fn new(bytes: Vec<u8>) -> Arc<Self> {
        let file = Arc::new(Self { hash: blake3::hash(&bytes), bytes, rasters: Mutex::default() });
        let mut in_use = IN_USE.lock();
        in_use.retain(|_, file| file.strong_count() > 0);
        in_use.insert(file.hash, Arc::downgrade(&file));
        file
    }

    /// The format of the file that a world calls `name`.
    pub fn format(&self, name: &str) -> Result<Format, String> {
        Format::of(name.as_ref(), &self.bytes)
    }

    pub fn raster(&self, reading: &Reading) -> Result<Arc<Raster>, String> {
        let mut rasters = self.rasters.lock();
        rasters.retain(|(_, raster)| raster.strong_count() > 0);
        if let Some(known) =
            rasters.iter().filter(|known| known.0.serves_for(reading)).find_map(|known| known.1.upgrade())
        {
            return Ok(known);
        }
        let raster = Arc::new(reading.read(&self.bytes)?);
        rasters.push((reading.clone(), Arc::downgrade(&raster)));
        Ok(raster)
    }
}
