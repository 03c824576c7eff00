//! What a picture's samples mean.

use super::format::Format;
use super::mask;
use super::picture::{Elevation, Numbers, Picture};
use super::values::Raster;
use crate::rules::Color;

/// Channels that differ by less than this share of white are grey that has been through a lossy format.
const TINT: f32 = 1.0 / 32.0;

#[derive(Clone, PartialEq)]
pub enum Encoding {
    /// What the format usually holds, for a picture that is grey.
    Usual,
    Brightness,
    Metres,
    Terrarium,
    Mapbox,
    Colors(Vec<(Color, f64)>),
}

/// All that decides a file's values, beside its bytes.
#[derive(Clone, PartialEq)]
pub struct Reading {
    pub format: Format,
    pub size: [usize; 2],
    pub encoding: Encoding,
    pub is_south_first: bool,
}

impl Reading {
    /// Whether values that have been read in this way are also those of the `other` way.
    pub fn serves_for(&self, other: &Self) -> bool {
        let is_grey_png = self.format == Format::Png && self.encoding == Encoding::Usual;
        self == other || (is_grey_png && Self { encoding: Encoding::Brightness, ..self.clone() } == *other)
    }

    pub fn read(&self, bytes: &[u8]) -> Result<Raster, String> {
        let picture = self.format.decode(bytes, self.size)?.upright(if self.is_south_first { 4 } else { 1 });
        match (&self.encoding, picture.elevation) {
            (Encoding::Usual | Encoding::Metres, _) if is_in_colour(&picture) => Err(IN_COLOUR.into()),
            (Encoding::Brightness, _) | (Encoding::Usual, None) => Ok(brightness(picture)),
            (Encoding::Usual | Encoding::Metres, elevation) => metres(picture, elevation.unwrap_or(Elevation::METRES)),
            (Encoding::Terrarium, _) => self.packed(&picture, |number| number / 256.0 - 32_768.0),
            (Encoding::Mapbox, _) => self.packed(&picture, |number| number / 10.0 - 10_000.0),
            (Encoding::Colors(listed), _) => {
                let (colors, values): (Vec<_>, _) = listed.iter().copied().unzip();
                Ok(Raster::mask(picture.size, mask::classify(&picture, &colors), values))
            }
        }
    }

    /// Red, green and blue are the three bytes of one number.
    fn packed(&self, picture: &Picture, metres: impl Fn(f64) -> f64) -> Result<Raster, String> {
        let (Numbers::U8(bytes), 3.., false) = (&picture.numbers, picture.channels, self.format == Format::Jpeg) else {
            return Err("this encoding needs 8 bits of red, green and blue, in a format that loses none".into());
        };
        let heights = bytes.chunks_exact(picture.channels).map(|pixel| match pixel {
            [_, _, _, 0] => f32::NAN,
            _ => metres(u32::from_be_bytes([0, pixel[0], pixel[1], pixel[2]]).into()) as f32,
        });
        Raster::heights(picture.size, Numbers::F32(heights.collect()), Elevation::METRES)
    }
}

const IN_COLOUR: &str = "it is in colour, which can mean several things. For a tile of elevation, give \
    `encoding = \"terrarium\"` or `\"mapbox\"`. For a picture to read as grey, give `encoding = \"brightness\"`. \
    For a painted map, give `colors = { \"#ff0000\" = 1, … }`";

fn is_in_colour(picture: &Picture) -> bool {
    let has_colour = |[red, green, blue, opacity]: [f32; 4]| {
        opacity > 0.0 && red.max(green).max(blue) - red.min(green).min(blue) > TINT * picture.numbers.white()
    };
    picture.channels >= 3 && (0..picture.pixels()).any(|pixel| has_colour(picture.pixel(pixel)))
}

/// Colour counts by its luma, and transparency as black.
fn brightness(picture: Picture) -> Raster {
    let numbers = match picture {
        Picture { channels: 1, numbers: Numbers::U16(all), .. } => all,
        Picture { channels: 1, numbers: Numbers::U8(ref all), .. } => {
            all.iter().map(|&it| u16::from(it) * 257).collect()
        }
        _ => {
            let widening = f32::from(u16::MAX) / picture.numbers.white();
            let luma = |pixel: usize| {
                let [red, green, blue, opacity] = picture.pixel(pixel).map(|it| u64::from((it * widening) as u16));
                ((2126 * red + 7152 * green + 722 * blue) / 10_000 * opacity / u64::from(u16::MAX)) as u16
            };
            (0..picture.pixels()).map(luma).collect()
        }
    };
    Raster::brightness(picture.size, numbers)
}

fn metres(picture: Picture, elevation: Elevation) -> Result<Raster, String> {
    if picture.channels == 1 {
        return Raster::heights(picture.size, picture.numbers, elevation);
    }
    let height = |[_, green, _, opacity]: [f32; 4]| if opacity > 0.0 { green } else { f32::NAN };
    let heights = (0..picture.pixels()).map(|pixel| height(picture.pixel(pixel)));
    Raster::heights(picture.size, Numbers::F32(heights.collect()), elevation)
}
