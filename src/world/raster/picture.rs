//! A file's samples, as it holds them.

use std::io::{BufRead, Cursor, Seek};

/// A file on the disk or in memory. With one type for both, each decoder is compiled once.
pub type Stream<'a> = Box<dyn BufReadSeek + 'a>;

pub trait BufReadSeek: BufRead + Seek {}

impl<T: BufRead + Seek> BufReadSeek for T {}

pub fn stream(bytes: &[u8]) -> Stream<'_> {
    Box::new(Cursor::new(bytes))
}

pub const LONGEST_SIDE: usize = 16_384;

/// Each is kept in its file's own type, since a height map can be most of a program's memory.
pub enum Numbers {
    U8(Vec<u8>),
    U16(Vec<u16>),
    I16(Vec<i16>),
    F32(Vec<f32>),
}

/// Evaluates `$body` with the vector of whichever type `$numbers` has.
macro_rules! typed {
    ($numbers:expr, $all:ident => $body:expr) => {
        match $numbers {
            Numbers::U8($all) => $body,
            Numbers::U16($all) => $body,
            Numbers::I16($all) => $body,
            Numbers::F32($all) => $body,
        }
    };
}

pub(super) use typed;

impl Numbers {
    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        typed!(self, all => as_float(all[index]))
    }

    /// The number that stands for white.
    pub fn white(&self) -> f32 {
        match self {
            Self::U8(_) => u8::MAX.into(),
            Self::U16(_) => u16::MAX.into(),
            Self::I16(_) => i16::MAX.into(),
            Self::F32(_) => 1.0,
        }
    }
}

pub fn as_float(number: impl Into<f32>) -> f32 {
    number.into()
}

/// How an elevation file's numbers become metres.
#[derive(Clone, Copy)]
pub struct Elevation {
    pub scale: f64,
    pub offset: f64,
    /// The number of a pixel that has no height.
    pub no_data: Option<f32>,
}

impl Elevation {
    pub const METRES: Self = Self { scale: 1.0, offset: 0.0, no_data: None };
}

pub struct Picture {
    pub size: [usize; 2],
    /// Grey, grey and opacity, red green and blue, or those and opacity.
    pub channels: usize,
    /// Row by row from the north, with each pixel's channels together.
    pub numbers: Numbers,
    /// `None` if its format holds brightness.
    pub elevation: Option<Elevation>,
}

impl Picture {
    pub fn new(
        size: [usize; 2],
        channels: usize,
        numbers: Numbers,
        elevation: Option<Elevation>,
    ) -> Result<Self, String> {
        if typed!(&numbers, all => all.len()) != size[0] * size[1] * channels {
            return Err(format!("it does not have the {} by {} pixels that its header gives", size[0], size[1]));
        }
        Ok(Self { size, channels, numbers, elevation })
    }

    pub fn pixels(&self) -> usize {
        self.size[0] * self.size[1]
    }

    /// Red, green, blue and opacity.
    #[inline]
    pub fn pixel(&self, index: usize) -> [f32; 4] {
        let channel = |n: usize| self.numbers.get(index * self.channels + n);
        let [red, green, blue] = if self.channels < 3 { [channel(0); 3] } else { [0, 1, 2].map(channel) };
        [
            red,
            green,
            blue,
            if self.channels.is_multiple_of(2) { channel(self.channels - 1) } else { self.numbers.white() },
        ]
    }

    /// As it is meant to be seen, by its TIFF or Exif `orientation`. 1 changes nothing, and 4 puts the last row first.
    pub fn upright(mut self, orientation: u32) -> Self {
        if !(2..=8).contains(&orientation) {
            return self;
        }
        let ([width, height], channels) = (self.size, self.channels);
        let (flips_x, flips_z) = (matches!(orientation, 2 | 3 | 7 | 8), matches!(orientation, 3 | 4 | 6 | 7));
        typed!(&mut self.numbers, all => {
            if flips_z {
                all.reverse();
            }
            if flips_x != flips_z {
                all.chunks_mut(width * channels).for_each(<[_]>::reverse);
            }
            if flips_x {
                all.chunks_mut(channels).for_each(<[_]>::reverse);
            }
            if orientation >= 5 {
                let pixels = (0..width).flat_map(|x| (0..height).map(move |z| (z * width + x) * channels));
                *all = pixels.flat_map(|start| start..start + channels).map(|index| all[index]).collect();
                self.size = [height, width];
            }
        });
        self
    }
}
