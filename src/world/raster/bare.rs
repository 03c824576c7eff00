//! Files of bare numbers, row by row.

use super::picture::{Elevation, Numbers, Picture};

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    /// SRTM's tiles: metres in big-endian `i16`.
    Hgt,
    /// Brightness in 16 or 8 bits.
    Raw,
    R16,
    R32,
}

impl Kind {
    /// By the endings of their names.
    pub const ALL: [(&str, Self); 5] =
        [("hgt", Self::Hgt), ("raw", Self::Raw), ("r16", Self::R16), ("r32", Self::R32), ("f32", Self::R32)];

    /// The bytes that a pixel can have, the usual number first.
    fn pixel_bytes(self) -> &'static [usize] {
        match self {
            Self::Hgt => &[2],
            Self::Raw => &[2, 1, 3, 6, 4, 8],
            Self::R16 => &[2, 6, 8],
            Self::R32 => &[4, 12, 16],
        }
    }

    /// Without a `given` size, the file must be a square of the usual pixels. A square of single bytes could also be an
    /// oblong of pairs, unless their number is odd.
    pub fn size(self, length: usize, given: Option<[usize; 2]>) -> Result<[usize; 2], String> {
        let fit = |&bytes: &usize| {
            Some(given.unwrap_or([(length / bytes).isqrt(); 2])).filter(|size| size[0] * size[1] * bytes == length)
        };
        let is_plain =
            |&&bytes: &&usize| given.is_some() || bytes == self.pixel_bytes()[0] || (bytes == 1 && length % 2 == 1);
        self.pixel_bytes().iter().filter(is_plain).find_map(fit).ok_or_else(|| match given {
            Some([width, height]) => format!("its {length} bytes are not {width} by {height} pixels; is it cut short?"),
            None => format!("its {length} bytes make no square of {}-bit numbers, so it is cut short or needs `size = [WIDTH, HEIGHT]`", 8 * self.pixel_bytes()[0]),
        })
    }

    pub(super) fn decode(self, bytes: &[u8], size: [usize; 2]) -> Result<Picture, String> {
        fn all<T, const N: usize>(bytes: &[u8], number: impl Fn([u8; N]) -> T) -> Vec<T> {
            bytes.as_chunks().0.iter().map(|&bytes| number(bytes)).collect()
        }
        let (pixel_bytes, metres) = (bytes.len() / (size[0] * size[1]), Some(Elevation::METRES));
        match (self, pixel_bytes) {
            (Self::Hgt, _) => Picture::new(size, 1, Numbers::I16(all(bytes, i16::from_be_bytes)), metres),
            (Self::R32, _) => Picture::new(size, pixel_bytes / 4, Numbers::F32(all(bytes, f32::from_le_bytes)), metres),
            (_, 1 | 3 | 4) => Picture::new(size, pixel_bytes, Numbers::U8(bytes.into()), None),
            _ => Picture::new(size, pixel_bytes / 2, Numbers::U16(all(bytes, u16::from_le_bytes)), None),
        }
    }
}
