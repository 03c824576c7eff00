//! The pictures and answers for one world and seed, with the programs that they need.

use std::collections::HashMap;
use std::sync::OnceLock;

use parking_lot::Mutex;
use serde_json::{Value, json};

use crate::backend::Device;
use crate::chunk::{BlockPos, ColumnPos, Grid, RangeError, within_limit};
use crate::generator::{FarTerrain, Fields, Generator};
use crate::job::{ChunkSource, JobError};
use crate::picture::{self, Camera, Map, Picture, Ramp, Tint};
use crate::world::Seed;

/// The pixels along a side of a tile. Small ones waste little beyond the window's edges.
pub const TILE: u32 = 128;

/// The most tiles that the page asks for at once.
pub const TILES_AT_ONCE: usize = 4;

/// At level `n`, a pixel is 2 to the power `n` blocks wide.
pub const LAST_LEVEL: u32 = 11;

const MOST_SLICE_PIXELS: u32 = 1024;

/// The samples along each side of a square in which a field's range is looked for.
const RANGE_SAMPLES: u32 = 64;

const RENDER_SIZE: [u32; 2] = [960, 480];
const RENDER_DISTANCE: u32 = 600;

/// A tile's place, in tiles of its level.
#[derive(Clone, Copy)]
pub struct TilePos {
    pub level: u32,
    pub x: i32,
    pub z: i32,
}

impl TilePos {
    fn grid(self, y: i32) -> Result<Grid, RangeError> {
        RangeError::check("level", self.level, 0..=LAST_LEVEL.into())?;
        let [x, z] = [self.x, self.z].map(|tiles| within_limit((i64::from(tiles) * i64::from(TILE)) << self.level));
        Grid::with_step(BlockPos::new(x?, y, z?), [TILE, 1, TILE], 1 << self.level)
    }
}

pub struct Atlas {
    /// What commands call the world.
    pub name: String,
    pub generator: Generator,
    pub source: ChunkSource,
    /// By level.
    far_terrains: [OnceLock<FarTerrain>; LAST_LEVEL as usize + 1],
    /// Each field by itself, and all together.
    fields: Mutex<HashMap<String, Fields>>,
    all_fields: OnceLock<Fields>,
}

impl Atlas {
    pub fn new(name: String, generator: Generator, source: ChunkSource) -> Self {
        Self {
            name,
            generator,
            source,
            far_terrains: Default::default(),
            fields: Mutex::default(),
            all_fields: OnceLock::new(),
        }
    }

    pub fn seed(&self) -> Seed {
        self.generator.seed()
    }

    /// Level 0 shows the real chunks.
    pub fn map_tile(&self, tile: TilePos, tint: Tint) -> Result<Picture, JobError> {
        let (grid, source) = (tile.grid(0)?, self.source.with_threads(self.generator.threads.div_ceil(TILES_AT_ONCE)));
        let far = || self.far_terrains[tile.level as usize].get_or_init(|| self.generator.far_terrain(grid.step()));
        let far = (tile.level > 0).then(far);
        // A rim gives the pixels at the edge the neighbours that their shading needs. Of chunks, it costs too much.
        match grid.padded(1) {
            Ok(padded) if tile.level > 0 => Ok(Map::over(padded.sheet()).draw(&source, far, tint)?.without_rim()),
            _ => Map::over(grid).draw(&source, far, tint),
        }
    }

    pub fn field_tile(&self, tile: TilePos, field: &str, y: i32, range: [f32; 2]) -> Result<Picture, JobError> {
        let values = self.sample(field, tile.grid(y)?)?;
        Ok(Picture::of_values([TILE; 2], &values, &Ramp::default().over(range)))
    }

    /// The least and greatest values that a field seems to have in a square.
    pub fn range(&self, field: &str, center: BlockPos, radius: u32) -> Result<[f32; 2], JobError> {
        let [x, z] = [center.x, center.z].map(|middle| within_limit(i64::from(middle) - i64::from(radius)));
        let step = radius.div_ceil(RANGE_SAMPLES / 2);
        let grid = Grid::with_step(BlockPos::new(x?, center.y, z?), [RANGE_SAMPLES, 1, RANGE_SAMPLES], step)?;
        Ok(picture::extremes(&self.sample(field, grid)?).unwrap_or_default())
    }

    fn sample(&self, name: &str, grid: Grid) -> Result<Vec<f32>, JobError> {
        if !self.generator.world().rules.fields.contains_key(name) {
            return Err(JobError::Refused("the world has no such field".into()));
        }
        let prepare = || self.generator.fields(&[name]).expect("it is the world's own");
        let field = self.fields.lock().entry(name.into()).or_insert_with(prepare).clone();
        let mut values = vec![0.0; grid.count() as usize];
        field.sample(grid, &mut values)?;
        Ok(values)
    }

    /// A column's ground and biome, and each field's value at this block of it.
    pub fn probe(&self, at: BlockPos) -> Result<Value, JobError> {
        let (world, surface) = (self.generator.world(), self.generator.surface(at.column())?);
        let prepare =
            || self.generator.on(Device::cpu()).fields(&Vec::from_iter(world.fields())).expect("they are its own");
        let (fields, mut values) = (self.all_fields.get_or_init(prepare), vec![0.0; world.fields().len()]);
        fields.sample(Grid::new(at, [1; 3])?, &mut values)?;
        Ok(json!({
            "height": surface.map(|surface| surface.y),
            "block": surface.map(|surface| world.block(surface.block).name()),
            "biome": world.biome(self.generator.biome(at.column())?).name(),
            // JSON has no NaN or infinity.
            "values": Vec::from_iter(values.iter().map(f32::to_string)),
        }))
    }

    /// A cut from floor to ceiling along any line. The page rounds in the same way to find a pixel's column.
    pub fn slice(&self, from: ColumnPos, to: ColumnPos) -> Result<Picture, JobError> {
        [from, to].into_iter().try_for_each(ColumnPos::check)?;
        let [across, along] = [to.x - from.x, to.z - from.z].map(f64::from);
        let steps = (across.hypot(along).round() as u32).clamp(1, MOST_SLICE_PIXELS - 1);
        let column = |n: u32| {
            let [dx, dz] =
                [across, along].map(|blocks| (blocks * f64::from(n) / f64::from(steps) + 0.5).floor() as i32);
            ColumnPos::new(from.x + dx, from.z + dz)
        };
        picture::slice(&self.source, &Vec::from_iter((0..=steps).map(column)))
    }

    pub fn render(&self, from: ColumnPos, heading: f32) -> Result<Picture, JobError> {
        let camera = Camera::above(&self.generator, from)?.facing(heading, -12.0);
        camera.with_size(RENDER_SIZE).with_distance(RENDER_DISTANCE).with_samples(2).render(&self.source)
    }

    /// The spawn, or a biome near a column.
    pub fn locate(&self, biome: Option<&str>, near: ColumnPos) -> Result<Option<ColumnPos>, JobError> {
        let Some(name) = biome else { return Ok(self.generator.spawn().map(BlockPos::column)) };
        let biome = self.generator.world().biome_id(name);
        Ok(self.generator.locate(biome.ok_or(JobError::Refused("the world has no such biome".into()))?, near)?)
    }
}
