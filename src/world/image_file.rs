//! An image's file and its pixels. Each is held once in a process, however many worlds use it: a world file, its save,
//! and every version of it that the live map reads.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, BufReader, Seek};
use std::path::Path;
use std::sync::{Arc, LazyLock, OnceLock, Weak};

use parking_lot::Mutex;

use super::disk::{read_at_most, too_large};
use super::image::{self, Pixels};

const MOST_BYTES: u64 = 1 << 30;

static IN_USE: LazyLock<Mutex<HashMap<blake3::Hash, Weak<ImageFile>>>> = LazyLock::new(Mutex::default);

pub struct ImageFile {
    pub bytes: Vec<u8>,
    pub hash: blake3::Hash,
    /// With their summary.
    pixels: OnceLock<Result<(Arc<Pixels>, String), String>>,
}

impl ImageFile {
    /// Anything that is not a PNG file of a size within the limit is refused before it is read whole.
    pub fn read(path: &Path) -> io::Result<Arc<Self>> {
        match path.metadata()? {
            found if !found.is_file() => {
                return Err(io::Error::new(io::ErrorKind::InvalidData, "it is not a plain file"));
            }
            found if found.len() > MOST_BYTES => return Err(too_large(MOST_BYTES)),
            _ => {}
        }
        let mut file = File::open(path)?;
        image::open(BufReader::new(&file)).map_err(|why| io::Error::new(io::ErrorKind::InvalidData, why))?;
        file.rewind()?;
        let hash = blake3::Hasher::new().update_reader(file)?.finalize();
        let known = IN_USE.lock().get(&hash).and_then(Weak::upgrade);
        known.map_or_else(|| read_at_most(path, MOST_BYTES).map(Self::new), Ok)
    }

    fn new(bytes: Vec<u8>) -> Arc<Self> {
        let file = Arc::new(Self { hash: blake3::hash(&bytes), bytes, pixels: OnceLock::new() });
        let mut in_use = IN_USE.lock();
        in_use.retain(|_, file| file.strong_count() > 0);
        in_use.insert(file.hash, Arc::downgrade(&file));
        file
    }

    /// The pixels, and a short text that differs for different pictures.
    pub fn decode(&self) -> Result<(Arc<Pixels>, String), String> {
        let decode = || Pixels::decode(&self.bytes).map(|pixels| (pixels.summary(), pixels));
        self.pixels.get_or_init(|| decode().map(|(summary, pixels)| (pixels.into(), summary))).clone()
    }
}
