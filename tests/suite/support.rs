//! What several tests need.

use std::collections::BTreeMap;
use std::sync::Mutex;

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

pub fn generator(text: &str, seed: u64) -> Generator {
    Generator::new(&World::parse(text).unwrap(), Seed::new(seed)).unwrap()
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
    generator.for_each_chunk(area, |chunk| drop(chunks.lock().unwrap().insert(chunk.position(), chunk))).unwrap();
    chunks.into_inner().unwrap()
}

/// A column's runs from the floor up, such as `stone 0..3, air 3..8`.
pub fn column(generator: &Generator, x: i32, z: i32) -> String {
    let column = ColumnPos::new(x, z);
    let chunk = generator.chunk(column.chunk()).unwrap();
    let runs = chunk.runs(column).map(|run| format!("{} {:?}", generator.world().block(run.block).name(), run.y));
    runs.collect::<Vec<_>>().join(", ")
}
