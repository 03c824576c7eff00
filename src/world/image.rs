//! A PNG image laid on the world as a 2D field, from 0 for black to 1 for white.

use std::io::{BufRead, Cursor, Seek};
use std::sync::Arc;

use png::{BitDepth, InterlaceInfo, Transformations};

use crate::field::Input;

const LONGEST_SIDE: u32 = 16_384;

fn not_png(error: png::DecodingError) -> String {
    format!("it is not a whole PNG file ({error})")
}

/// Reads no further than the header.
pub fn open<R: BufRead + Seek>(file: R) -> Result<png::Reader<R>, String> {
    let mut decoder = png::Decoder::new(file);
    decoder.set_transformations(Transformations::EXPAND);
    let (width, height) = decoder.read_header_info().map_err(not_png)?.size();
    if width.max(height) > LONGEST_SIDE {
        return Err(format!("it is {width} by {height} pixels, and the longest side allowed is {LONGEST_SIDE}"));
    }
    let reader = decoder.read_info().map_err(not_png)?;
    // The decoder would panic on it.
    if reader.info().palette.as_ref().is_some_and(|palette| !palette.len().is_multiple_of(3)) {
        return Err("its palette is damaged".into());
    }
    Ok(reader)
}

/// Brightness, row by row from the north.
pub struct Pixels {
    size: [i64; 2],
    brightness: Vec<u16>,
}

impl Pixels {
    /// Colour counts by its luma, and transparency as black.
    pub fn decode(bytes: &[u8]) -> Result<Self, String> {
        let mut reader = open(Cursor::new(bytes))?;
        let ((width, height), (color, depth)) = (reader.info().size(), reader.output_color_type());
        let bytes = if depth == BitDepth::Sixteen { 2 } else { 1 };
        let brightness_of = |pixel: &[u8]| {
            // One byte is repeated, which takes 255 to 65,535.
            let sample = |n: usize| u64::from(u16::from_be_bytes([pixel[n * bytes], pixel[n * bytes + bytes - 1]]));
            let channels = color.samples();
            let luma =
                if channels < 3 { sample(0) } else { (2126 * sample(0) + 7152 * sample(1) + 722 * sample(2)) / 10_000 };
            (if channels % 2 == 0 { luma * sample(channels - 1) / u64::from(u16::MAX) } else { luma }) as u16
        };
        // Going row by row, a file that only claims to be large touches no memory.
        let (mut brightness, mut row) = (Vec::new(), Vec::new());
        while let Some(read) = reader.next_interlaced_row().map_err(not_png)? {
            row.clear();
            row.extend(read.data().chunks_exact(bytes * color.samples()).map(brightness_of));
            if let InterlaceInfo::Adam7(pass) = read.interlace() {
                if brightness.is_empty() {
                    brightness = vec![0; width as usize * height as usize];
                }
                let (all, row) = (bytemuck::cast_slice_mut(&mut brightness), bytemuck::cast_slice(&row));
                png::expand_interlaced_row(all, 2 * width as usize, row, pass, 16);
            } else {
                brightness.extend_from_slice(&row);
            }
        }
        if brightness.len() != width as usize * height as usize {
            return Err("its first frame is smaller than the image".into());
        }
        Ok(Self { size: [width.into(), height.into()], brightness })
    }

    /// A short text that differs for different pictures.
    pub fn summary(&self) -> String {
        let mut hasher = blake3::Hasher::new();
        for row in self.brightness.chunks(self.size[0] as usize) {
            hasher.update(&row.iter().flat_map(|pixel| pixel.to_le_bytes()).collect::<Vec<_>>());
        }
        format!("{}x{} pixels {:.32}", self.size[0], self.size[1], hasher.finalize().to_hex())
    }
}

/// What lies beyond an image's border.
#[derive(Clone, Copy)]
pub enum Outside {
    Edge,
    Repeat,
    Black,
}

pub struct Image {
    pixels: Arc<Pixels>,
    /// The block at the image's north-west corner.
    corner: [f64; 2],
    /// Blocks per pixel.
    scale: f64,
    outside: Outside,
}

impl Image {
    pub fn new(pixels: Arc<Pixels>, center: [i32; 2], scale: f64, outside: Outside) -> Self {
        let corner = [0, 1].map(|axis| f64::from(center[axis]) - (pixels.size[axis] as f64 * scale / 2.0).floor());
        Self { pixels, corner, scale, outside }
    }

    /// The four pixels around `block` along one axis, with their Catmull-Rom weights. A cubic leaves no creases
    /// between pixels, and still passes through each one.
    fn taps(&self, axis: usize, block: i32) -> [(Option<usize>, f64); 4] {
        let place = (f64::from(block) + 0.5 - self.corner[axis]) / self.scale - 0.5;
        let (t, size) = (place - place.floor(), self.pixels.size[axis]);
        let weights = [
            t * (t * (2.0 - t) - 1.0),
            t * t * (3.0 * t - 5.0) + 2.0,
            t * (t * (4.0 - 3.0 * t) + 1.0),
            t * t * (t - 1.0),
        ];
        std::array::from_fn(|n| {
            let pixel = place.floor() as i64 - 1 + n as i64;
            let pixel = match self.outside {
                Outside::Edge => Some(pixel.clamp(0, size - 1)),
                Outside::Repeat => Some(pixel.rem_euclid(size)),
                Outside::Black => (0..size).contains(&pixel).then_some(pixel),
            };
            (pixel.map(|pixel| pixel as usize), weights[n] / 2.0)
        })
    }
}

/// The weighted sum, held between the middle two values, since a cubic would overshoot at a sharp edge.
fn blend(taps: [(f64, f64); 4]) -> f64 {
    let [_, (a, _), (b, _), _] = taps;
    taps.iter().map(|(value, weight)| value * weight).sum::<f64>().clamp(a.min(b), a.max(b))
}

impl Input for Image {
    fn at(&self, x: i32, z: i32) -> f32 {
        let (columns, width) = (self.taps(0, x), self.pixels.size[0] as usize);
        let pixel = |row: Option<usize>, column: Option<usize>| {
            row.zip(column).map_or(0, |(row, column)| self.pixels.brightness[row * width + column])
        };
        let along = |row| blend(columns.map(|(column, weight)| (pixel(row, column).into(), weight)));
        (blend(self.taps(1, z).map(|(row, weight)| (along(row), weight))) / f64::from(u16::MAX)) as f32
    }
}
