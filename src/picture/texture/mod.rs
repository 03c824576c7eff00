//! Textures: fields as images, for other programs to read.

mod engine;
mod file;
mod output;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};

use indexmap::IndexSet;
use parking_lot::Mutex;

pub use engine::Engine;
pub use output::{ChannelDepth, TextureOutput};

use super::{STEPS, extremes};
use crate::backend::DeviceError;
use crate::chunk::{BlockPos, Grid, RangeError};
use crate::generator::{Fields, Generator};
use crate::job::{JobError, Meter, Progress};
use crate::scheduler::{in_order, in_parallel};
use crate::store::{NewFile, check_room};
use file::{ImageFile, is_png, tile_path};
use output::Encoder;

/// The most pixels along a side of one file. It is the most that libpng reads.
const MOST_PIXELS: i64 = 1_000_000;
const MOST_TILES: i64 = 256;
const MOST_OUTPUTS: i64 = 64;

/// Rows are sampled in bands of about this many values.
const BAND_VALUES: u32 = 1 << 20;

/// With the row above and the row below, the most rows fill the areas that the CPU works in.
const BAND_ROWS: std::ops::RangeInclusive<u32> = 2..=94;

/// Images of fields over a rectangle, north up, with one pixel for each position of a flat [`Grid`]. All are sampled
/// together, in bands that the generator's devices share, and their bytes are the same on any of those.
///
/// ```
/// use terrane::picture::{TextureOutput, Ramp, Texture};
/// use terrane::{BlockPos, Generator, Grid, Seed, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path();
/// let generator = Generator::new(&World::preset("overworld")?, Seed::new(42))?;
/// let grid = Grid::with_step(BlockPos::new(-512, 0, -512), [256, 1, 256], 4)?;
/// let humidity = TextureOutput::colors("humidity", Ramp::default());
/// let outputs = [TextureOutput::gray("height"), TextureOutput::normals("height"), humidity];
/// let paths = ["height.png", "normal.png", "rain.png"].map(|name| folder.join(name));
/// Texture::new(&generator, grid, outputs)?.save(&paths)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Texture {
    fields: Fields,
    /// Each output, and its field's place among those.
    outputs: Vec<(TextureOutput, usize)>,
    grid: Grid,
    engine: Option<Engine>,
    tiles: [u32; 2],
}

/// What a [`Texture`] was made with.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct TextureReport {
    /// For each output that has one, the range that all its tiles share.
    pub ranges: Vec<Option<[f32; 2]>>,
    /// The tiles that were saved, x fastest.
    pub tiles: Vec<TextureTile>,
}

/// One saved tile of a [`Texture`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TextureTile {
    /// The position of its north-west pixel.
    pub corner: BlockPos,
    /// Each output's file.
    pub paths: Vec<PathBuf>,
}

impl Texture {
    /// Prepares up to 64 `outputs` over a `grid` that is one position high, and up to 1,000,000 along a side.
    pub fn new(
        generator: &Generator,
        grid: Grid,
        outputs: impl IntoIterator<Item = TextureOutput>,
    ) -> Result<Self, JobError> {
        let ([width, layers, height], mut expressions) = (grid.size(), IndexSet::new());
        [width, height]
            .into_iter()
            .try_for_each(|side| RangeError::check("side of a texture", side, 1..=MOST_PIXELS))?;
        RangeError::check("height of a texture's grid", layers, 1..=1)?;
        RangeError::check("step", grid.step(), STEPS)?;
        let place = |output: TextureOutput| (expressions.insert_full(output.field.clone()).0, output);
        let outputs: Vec<_> = outputs.into_iter().map(place).map(|(place, output)| (output, place)).collect();
        RangeError::check("number of outputs", outputs.len() as f64, 1..=MOST_OUTPUTS)?;
        let is_sound = |[low, high]: [f32; 2]| low < high && (high - low).is_finite();
        if !outputs.iter().all(|(output, _)| output.range.is_none_or(is_sound)) {
            return Err(JobError::Refused("a range must rise from one number to another".into()));
        }
        Ok(Self { fields: generator.fields(&Vec::from_iter(expressions))?, outputs, grid, engine: None, tiles: [1, 1] })
    }

    /// The same texture as an `engine` wants it. Its size must be one of the engine's [`sides`](Engine::sides).
    pub fn for_engine(self, engine: Engine) -> Result<Self, JobError> {
        engine.check(self.size())?;
        Ok(Self { engine: Some(engine), ..self })
    }

    /// The same texture, to be saved as up to 256 tiles to the east and to the south, of which the grid is the first.
    /// If there are several, the path `a.png` stands for `a_x0_y0.png`, `a_x1_y0.png` and so on.
    #[must_use]
    pub fn with_tiles(self, tiles: [u32; 2]) -> Self {
        Self { tiles, ..self }
    }

    fn size(&self) -> [u32; 2] {
        [self.grid.size()[0], self.grid.size()[2]]
    }

    /// Writes each output over the grid to its buffer, which must have [`pixel_bytes`](TextureOutput::pixel_bytes) for
    /// each pixel. Rows run from north to south, and numbers are little-endian.
    pub fn fill(&self, buffers: &mut [&mut [u8]]) -> Result<TextureReport, JobError> {
        self.check_count("number of buffers", buffers.len())?;
        let (row_count, mut bands) = (self.band_rows(self.grid) as usize, Vec::new());
        for (buffer, (output, _)) in buffers.iter_mut().zip(&self.outputs) {
            RangeError::check_buffer(self.grid.count() * output.pixel_bytes() as u128, buffer)?;
            bands.push(buffer.chunks_mut(row_count * self.size()[0] as usize * output.pixel_bytes()));
        }
        let ranges = self.ranges(self.grid, &[self.grid], &Meter::silent())?;
        let encoders = self.encoders(&ranges, |_| false);
        let with_buffers = |band| (band, Vec::from_iter(bands.iter_mut().filter_map(Iterator::next)));
        in_parallel(self.fields.threads, self.bands(self.grid).map(with_buffers), |(band, mut buffers)| {
            self.encode(self.grid, band, &encoders, &mut buffers)
        })?;
        Ok(TextureReport { ranges, tiles: Vec::new() })
    }

    /// Writes each output to its path, in bounded memory: as PNG if that ends in `.png`, and otherwise as the bare
    /// bytes that [`fill`](Self::fill) gives.
    pub fn save(&self, paths: &[impl AsRef<Path>]) -> Result<TextureReport, JobError> {
        self.save_with(paths, |_| ControlFlow::Continue(()))
    }

    /// Like [`save`](Self::save), but calls `progress` from its threads. If that breaks,
    /// the job stops, and only whole tiles are left.
    pub fn save_with(
        &self,
        paths: &[impl AsRef<Path>],
        progress: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<TextureReport, JobError> {
        let (paths, (whole, grids)) = (Vec::from_iter(paths.iter().map(AsRef::as_ref)), self.grids()?);
        self.check_paths(&paths, grids.len())?;
        let passes = 1 + u64::from(self.outputs.iter().any(|(output, _)| Self::is_measured(output)));
        let meter = Meter::new(passes * self.grid.count() as u64 * grids.len() as u64, &progress);
        let ranges = self.ranges(whole, &grids, &meter)?;
        let (encoders, mut saved) = (self.encoders(&ranges, |output| is_png(paths[output])), Vec::new());
        for (n, &grid) in (0..).zip(&grids) {
            let path = |&path: &&Path| {
                if grids.len() > 1 { tile_path(path, [n % self.tiles[0], n / self.tiles[0]]) } else { path.into() }
            };
            let paths = Vec::from_iter(paths.iter().map(path));
            self.save_tile(whole, grid, &paths, &encoders, &meter)?;
            saved.push(TextureTile { corner: grid.corner(), paths });
        }
        Ok(TextureReport { ranges, tiles: saved })
    }

    fn save_tile(
        &self,
        whole: Grid,
        tile: Grid,
        paths: &[PathBuf],
        encoders: &[Encoder],
        meter: &Meter<'_>,
    ) -> Result<(), JobError> {
        let outputs = || self.outputs.iter().map(|(output, _)| output);
        let create = |(path, output): (&PathBuf, _)| {
            ImageFile::create(path, output, self.size(), self.engine == Some(Engine::Unity))
        };
        let mut files: Vec<_> = paths.iter().zip(outputs()).map(create).collect::<Result<_, _>>()?;
        let encode = |band: Grid| {
            let mut bytes =
                Vec::from_iter(outputs().map(|output| vec![0; band.count() as usize * output.pixel_bytes()]));
            self.encode(whole, band, encoders, &mut bytes)?;
            meter.add(band.count() as u64).map(|()| bytes)
        };
        in_order(self.fields.threads, self.bands(tile), encode, |bytes| {
            Ok(files.iter_mut().zip(&bytes).try_for_each(|(file, band)| file.write(band))?)
        })?;
        let finished: Vec<_> = files.into_iter().map(ImageFile::finish).collect::<Result<_, _>>()?;
        Ok(finished.into_iter().try_for_each(NewFile::commit)?)
    }

    /// The grid over all tiles, and that of each.
    fn grids(&self) -> Result<(Grid, Vec<Grid>), RangeError> {
        let tiles = self.tiles;
        tiles
            .into_iter()
            .try_for_each(|count| RangeError::check("number of tiles along a side", count, 1..=MOST_TILES))?;
        let shared = self.engine.map_or(0, Engine::overlap);
        let [across, down] = self.size().map(|side| side - shared);
        let size = [across * tiles[0] + shared, 1, down * tiles[1] + shared];
        let whole = Grid::with_step(self.grid.corner(), size, self.grid.step())?;
        let offsets = (0..tiles[1]).flat_map(|z| (0..tiles[0]).map(move |x| [x * across, 0, z * down]));
        Ok((whole, offsets.map(|offset| whole.part(offset, self.grid.size())).collect()))
    }

    fn check_count(&self, name: &'static str, count: usize) -> Result<(), RangeError> {
        RangeError::check(name, count as f64, self.outputs.len() as i64..=self.outputs.len() as i64)
    }

    fn check_paths(&self, paths: &[&Path], tiles: usize) -> Result<(), JobError> {
        self.check_count("number of paths", paths.len())?;
        let (mut seen, mut bytes) = (HashSet::new(), 0);
        for (&path, (output, _)) in paths.iter().zip(&self.outputs) {
            let unfit = |why| Err(JobError::Refused(format!("{} {why}", path.display())));
            if is_png(path) && output.depth == ChannelDepth::F32 {
                return unfit("cannot hold floats; use 16 bits, or a raw file");
            } else if !seen.insert(NewFile::check(path)?) {
                return unfit("is named for two outputs");
            }
            // Compression saves about this much on terrain, and more on little else.
            bytes += self.grid.count() * (tiles * output.pixel_bytes()) as u128 / if is_png(path) { 4 } else { 1 };
            check_room(path, bytes)?;
        }
        Ok(())
    }

    fn is_measured(output: &TextureOutput) -> bool {
        output.needs_range() && output.range.is_none()
    }

    fn ranges(&self, whole: Grid, tiles: &[Grid], meter: &Meter<'_>) -> Result<Vec<Option<[f32; 2]>>, JobError> {
        let found = Mutex::new(vec![Vec::new(); self.fields.count()]);
        if self.outputs.iter().any(|(output, _)| Self::is_measured(output)) {
            in_parallel(self.fields.threads, tiles.iter().flat_map(|&tile| self.bands(tile)), |band| {
                let words = self.fields.lend(whole, band)?;
                let fields = bytemuck::cast_slice(&words).chunks(band.count() as usize);
                let own = Vec::from_iter(fields.take(self.fields.count()).map(extremes));
                found.lock().iter_mut().zip(own).for_each(|(found, own)| found.extend(own.into_iter().flatten()));
                meter.add(band.count() as u64)
            })?;
        }
        let found = found.into_inner();
        let range = |(output, field): &(TextureOutput, usize)| {
            output.needs_range().then(|| output.range.or_else(|| extremes(&found[*field])).unwrap_or_default())
        };
        Ok(self.outputs.iter().map(range).collect())
    }

    fn encoders(&self, ranges: &[Option<[f32; 2]>], is_big_endian: impl Fn(usize) -> bool) -> Vec<Encoder> {
        let (step, green_is_south) = (self.grid.step(), self.engine == Some(Engine::Unreal));
        let encoder = |(n, (output, _)): (usize, &(TextureOutput, _))| {
            Encoder::new(output, ranges[n].unwrap_or_default(), step, green_is_south, is_big_endian(n))
        };
        self.outputs.iter().enumerate().map(encoder).collect()
    }

    fn band_rows(&self, tile: Grid) -> u32 {
        (BAND_VALUES / tile.size()[0]).clamp(*BAND_ROWS.start(), *BAND_ROWS.end())
    }

    fn bands(&self, tile: Grid) -> impl Iterator<Item = Grid> + use<> {
        tile.boxes([tile.size()[0], 1, self.band_rows(tile)])
    }

    /// Samples a band, with a rim for its normals, and writes each output's rows.
    fn encode(
        &self,
        whole: Grid,
        band: Grid,
        encoders: &[Encoder],
        buffers: &mut [impl AsMut<[u8]>],
    ) -> Result<(), DeviceError> {
        let with_rim = band.with_rim().part([0, 1, 0], [u32::MAX, 1, u32::MAX]);
        let words = self.fields.lend(whole, with_rim)?;
        for ((encoder, buffer), (_, field)) in encoders.iter().zip(buffers).zip(&self.outputs) {
            let values = bytemuck::cast_slice(&words[field * with_rim.count() as usize..]);
            encoder.encode(values, band.size()[0] as usize, buffer.as_mut());
        }
        Ok(())
    }
}
