//! What one file of a texture shows, and how values become its bytes.

use glam::Vec3;

use crate::noise::{Lanes, Scalar};
use crate::picture::Ramp;

/// How each channel of a pixel is held.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ChannelDepth {
    /// From 0 to 255.
    U8,
    /// From 0 to 65,535.
    U16,
    /// A float. Grey is then the field's own value, and other channels are from 0 to 1.
    F32,
}

#[derive(Clone, Debug)]
enum Content {
    Gray,
    Normals,
    Colors(Ramp),
}

/// One image of a [`Texture`](super::Texture). Its field is an expression, which may be just a field's name.
#[derive(Clone, Debug)]
pub struct TextureOutput {
    pub(super) field: String,
    content: Content,
    pub(super) depth: ChannelDepth,
    pub(super) range: Option<[f32; 2]>,
}

impl TextureOutput {
    /// One channel of 16 bits, from black at the low end of the range to white at the high. NaN is black.
    pub fn gray(field: impl Into<String>) -> Self {
        Self { field: field.into(), content: Content::Gray, depth: ChannelDepth::U16, range: None }
    }

    /// Three channels of 8 bits, for the normal of a surface whose height in blocks is the field: red for east, green
    /// for north and blue for up.
    pub fn normals(field: impl Into<String>) -> Self {
        Self { content: Content::Normals, depth: ChannelDepth::U8, ..Self::gray(field) }
    }

    /// Red, green and blue of 8 bits, and opacity too if the `ramp` has any clear colour.
    pub fn colors(field: impl Into<String>, ramp: Ramp) -> Self {
        Self { content: Content::Colors(ramp), ..Self::normals(field) }
    }

    /// The same with another depth.
    #[must_use]
    pub fn with_depth(self, depth: ChannelDepth) -> Self {
        Self { depth, ..self }
    }

    /// The values of black and white, or of the ends of a ramp without places. Otherwise they are the least and
    /// greatest in the texture, which takes a pass of its own to find.
    #[must_use]
    pub fn with_range(self, range: [f32; 2]) -> Self {
        Self { range: Some(range), ..self }
    }

    /// The bytes of one pixel.
    pub fn pixel_bytes(&self) -> usize {
        self.channels() << self.depth as u32
    }

    pub(super) fn channels(&self) -> usize {
        match &self.content {
            Content::Gray => 1,
            Content::Colors(ramp) if !ramp.is_opaque() => 4,
            _ => 3,
        }
    }

    pub(super) fn needs_range(&self) -> bool {
        match &self.content {
            Content::Gray => self.depth != ChannelDepth::F32,
            Content::Normals => false,
            Content::Colors(ramp) => !ramp.has_places(),
        }
    }
}

/// Turns a field's values into an output's bytes.
pub struct Encoder {
    output: TextureOutput,
    range: [f32; 2],
    /// What the difference between the neighbours to either side along x and along z adds to a normal.
    tilt: [f32; 2],
    is_big_endian: bool,
}

impl Encoder {
    pub fn new(output: &TextureOutput, range: [f32; 2], step: u32, green_is_south: bool, is_big_endian: bool) -> Self {
        let content = match &output.content {
            Content::Colors(ramp) => Content::Colors(ramp.over(range)),
            other => other.clone(),
        };
        let tilt = [-0.5, if green_is_south { -0.5 } else { 0.5 }].map(|half| half / step as f32);
        Self { output: TextureOutput { content, ..output.clone() }, range, tilt, is_big_endian }
    }

    /// Fills `out` with rows of this `width`. `values` has one more on each of the four sides.
    pub fn encode(&self, values: &[f32], width: usize, out: &mut [u8]) {
        let (channels, mut shares) = (self.output.channels(), Vec::new());
        for (z, out) in out.chunks_mut(width * self.output.pixel_bytes()).enumerate() {
            let [north, row, south] = [0, 1, 2].map(|n| &values[(z + n) * (width + 2)..][..width + 2]);
            shares.clear();
            match &self.output.content {
                Content::Gray => {
                    self.pack(&row[1..], self.range, out);
                    continue;
                }
                Content::Normals => shares.extend((0..width).flat_map(|x| {
                    let rises = [row[x + 2] - row[x], south[x + 1] - north[x + 1]];
                    let normal = Vec3::new(rises[0] * self.tilt[0], rises[1] * self.tilt[1], 1.0).normalize_or(Vec3::Z);
                    (normal * 0.5 + 0.5).to_array()
                })),
                Content::Colors(ramp) => {
                    row[1..=width].iter().for_each(|&value| shares.extend(&ramp.at(value).to_array()[..channels]));
                }
            }
            self.pack(&shares, [0.0, 1.0], out);
        }
    }

    fn pack(&self, values: &[f32], [low, high]: [f32; 2], out: &mut [u8]) {
        // Adding 2²³ leaves the nearest whole number in the low bits, which unlike a cast is done in SIMD registers.
        let levels = |most: f32| {
            let scale = if high > low { (f64::from(most) / (f64::from(high) - f64::from(low))) as f32 } else { 0.0 };
            let level = move |value: f32| Scalar.min(Scalar.max((value - low) * scale, 0.0), most);
            values.iter().map(move |&value| (level(value) + (1 << 23) as f32).to_bits())
        };
        match self.output.depth {
            ChannelDepth::U8 => fill(out, levels(255.0).map(|level| [level as u8])),
            ChannelDepth::U16 if self.is_big_endian => {
                fill(out, levels(65_535.0).map(|level| (level as u16).to_be_bytes()))
            }
            ChannelDepth::U16 => fill(out, levels(65_535.0).map(|level| (level as u16).to_le_bytes())),
            ChannelDepth::F32 => fill(out, values.iter().map(|value| value.to_le_bytes())),
        }
    }
}

fn fill<const N: usize>(out: &mut [u8], items: impl Iterator<Item = [u8; N]>) {
    out.as_chunks_mut().0.iter_mut().zip(items).for_each(|(out, item)| *out = item);
}
