//! Pictures of a world: a [`Map`] from above or from the side, and a [`Camera`]'s view of its blocks.
//!
//! Pictures are for people. Unlike chunks, their pixels may differ slightly between platforms and releases.

mod color;
mod map;
mod relief;
mod render;

use std::io::BufWriter;
use std::ops::RangeInclusive;
use std::path::Path;

pub use map::{Along, Map};
pub use render::Camera;

use crate::chunk::RangeError;
use crate::store::{NewFile, StoreError};

/// The pixels along a side of a picture.
const SIDES: RangeInclusive<i64> = 1..=16_384;

/// Rows of sRGB pixels, from the top left.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Picture {
    size: [u32; 2],
    pixels: Vec<[u8; 3]>,
}

impl Picture {
    /// The width and height.
    pub fn size(&self) -> [u32; 2] {
        self.size
    }

    /// Each pixel's red, green and blue, row by row.
    pub fn pixels(&self) -> &[[u8; 3]] {
        &self.pixels
    }

    /// Writes a PNG file, whole or not at all.
    pub fn save_png(&self, path: impl AsRef<Path>) -> Result<(), StoreError> {
        let mut file = NewFile::create(path.as_ref())?;
        file.write(|file| {
            let mut encoder = png::Encoder::new(BufWriter::new(file), self.size[0], self.size[1]);
            encoder.set_color(png::ColorType::Rgb);
            encoder.set_compression(png::Compression::Fast);
            let mut writer = encoder.write_header()?;
            writer.write_image_data(self.pixels.as_flattened())?;
            Ok(writer.finish()?)
        })?;
        file.commit()
    }
}

/// Refuses a setting outside `range`, or NaN.
fn check(name: &'static str, value: impl Into<f64>, range: RangeInclusive<i64>) -> Result<(), RangeError> {
    let (least, most) = range.into_inner();
    if (least as f64..=most as f64).contains(&value.into()) {
        Ok(())
    } else {
        Err(RangeError::Setting { name, least, most })
    }
}
