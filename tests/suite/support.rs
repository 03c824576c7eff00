//! What several tests need.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::time::{Duration, Instant};
use std::{fs, thread};

use terrane::{Area, BlockPos, Chunk, ChunkPos, ColumnPos, Generator, Grid, Seed, World};

/// Low, so that it is quick, and with rock, sea, overhangs and caves.
pub const SMALL: &str = r#"
min_y = -8
max_y = 39
sea_level = 12

[noise.hills]
wavelength = 60
octaves = 3

[fields]
height = "14 + 16 * hills(x + 9 * hills(x, 3, z), z)"
density = "height - y + 6 * interpolate(hills(x, y, z), 4)"
caves = "hills(x + 500, y, z) - 0.35"
"#;

/// A path from the project's root.
pub fn project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// The files in a folder and in all below it.
pub fn files_under(folder: &Path) -> Vec<PathBuf> {
    let paths = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { files_under(&path) } else { vec![path] }).collect()
}

pub fn copy_folder(from: &Path, to: &Path) {
    for file in files_under(from) {
        let copy = to.join(file.strip_prefix(from).unwrap());
        fs::create_dir_all(copy.parent().unwrap()).and_then(|()| fs::copy(file, copy)).unwrap();
    }
}

/// Where the last chunk of a file of edits ends, and the copy of its index starts.
pub fn spare_index(edits: &[u8]) -> usize {
    let (rest, &length) = edits.split_last_chunk().unwrap();
    rest.len() - u32::from_le_bytes(length) as usize
}

pub fn generator(text: &str, seed: u64) -> Generator {
    Generator::new(&World::parse(text).unwrap(), Seed::new(seed)).unwrap()
}

/// What is said of a world file that is wrong.
#[track_caller]
pub fn refusal(text: &str) -> String {
    World::parse(text).map(drop).unwrap_err().to_string()
}

/// A new folder with these files in it.
pub fn folder_with(files: &[(&str, impl AsRef<[u8]>)]) -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for (name, bytes) in files {
        fs::create_dir_all(folder.path().join(name).parent().unwrap()).unwrap();
        fs::write(folder.path().join(name), bytes).unwrap();
    }
    folder
}

pub fn preset(name: &str, seed: u64) -> Generator {
    Generator::new(&World::preset(name).unwrap(), Seed::new(seed)).unwrap()
}

pub fn square(x: i32, z: i32, radius: u32) -> Area {
    Area::square(ColumnPos::new(x, z), radius).unwrap()
}

pub fn sample(generator: &Generator, field: &str, [x, y, z]: [i32; 3], size: [u32; 3]) -> Vec<f32> {
    let mut values = vec![0.0; size.iter().product::<u32>() as usize];
    generator.fields(&[field]).unwrap().sample(Grid::new(BlockPos::new(x, y, z), size).unwrap(), &mut values).unwrap();
    values
}

pub fn chunks(generator: &Generator, area: Area) -> BTreeMap<ChunkPos, Chunk> {
    let chunks = Mutex::new(BTreeMap::new());
    generator
        .for_each_chunk(area, |chunk| {
            chunks.lock().unwrap().insert(chunk.position(), chunk);
            std::ops::ControlFlow::Continue(())
        })
        .unwrap();
    chunks.into_inner().unwrap()
}

/// A column's runs from the floor up, such as `stone 0..3, air 3..8`.
pub fn column(generator: &Generator, x: i32, z: i32) -> String {
    let column = ColumnPos::new(x, z);
    let chunk = generator.chunk(column.chunk()).unwrap();
    let runs = chunk.runs(column).map(|run| format!("{} {:?}", generator.world().block(run.block).name(), run.y));
    runs.collect::<Vec<_>>().join(", ")
}

/// The chunks of an area, to be asked about by blocks' names.
pub struct Blocks {
    world: World,
    chunks: BTreeMap<ChunkPos, Chunk>,
}

impl Blocks {
    pub fn new(world: &World, chunks: BTreeMap<ChunkPos, Chunk>) -> Self {
        Self { world: world.clone(), chunks }
    }

    pub fn of(generator: &Generator, area: Area) -> Self {
        Self::new(generator.world(), chunks(generator, area))
    }

    /// `None` outside the area and the world.
    pub fn name_at(&self, from: BlockPos, [dx, dy, dz]: [i32; 3]) -> Option<&str> {
        let position = BlockPos::new(from.x + dx, from.y + dy, from.z + dz);
        Some(self.world.block(self.chunks.get(&position.chunk())?.block(position)?).name())
    }

    pub fn of_name(&self, name: &str) -> impl Iterator<Item = BlockPos> + use<'_> {
        let id = self.world.block_id(name).unwrap();
        let columns = self.chunks.values().flat_map(|chunk| chunk.columns().map(move |column| (chunk, column)));
        columns.flat_map(move |(chunk, column)| {
            chunk.runs(column).filter(move |run| run.block == id).flat_map(move |run| run.y.map(move |y| column.at(y)))
        })
    }

    /// A block among `parts` that no chain of them joins to one of `supports` or to the area's edge. Only faces join.
    pub fn floating(&self, parts: &[&str], supports: &[&str]) -> Option<BlockPos> {
        let around = || [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]].into_iter();
        let mut loose: HashSet<_> = parts.iter().flat_map(|name| self.of_name(name)).collect();
        let is_held =
            |&at: &BlockPos| around().any(|side| self.name_at(at, side).is_none_or(|name| supports.contains(&name)));
        let mut held: Vec<_> = loose.extract_if(is_held).collect();
        while let Some(at) = held.pop() {
            held.extend(
                around().filter_map(|[dx, dy, dz]| loose.take(&BlockPos::new(at.x + dx, at.y + dy, at.z + dz))),
            );
        }
        loose.into_iter().next()
    }
}

/// Tries `attempt` until it holds. The limit is only there to end a test that would hang.
#[track_caller]
pub fn eventually(mut attempt: impl FnMut() -> bool) {
    let started = Instant::now();
    while !attempt() {
        assert!(started.elapsed() < Duration::from_secs(120), "it never came to pass");
        thread::sleep(Duration::from_millis(1));
    }
}
