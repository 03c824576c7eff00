//! Which format a file has.

use std::panic;
use std::path::Path;

use super::picture::{LONGEST_SIDE, Picture, Stream, stream};
use super::{ascii, bare, exr, photo, png, tiff};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    Png,
    Tiff,
    Exr,
    Jpeg,
    Bmp,
    Ascii,
    /// Numbers without a header, which only the file's name describes.
    Bare(bare::Kind),
}

/// How files start that people take for pictures.
const IMPOSTORS: [(&[u8], &str); 10] = [
    (b"PK\x03\x04", "it is a zip archive; unpack it first"),
    (b"\x1f\x8b\x08", "it is compressed with gzip; unpack it first"),
    (b"RIFF", "it is a WebP picture; save it as a PNG"),
    (b"GIF8", "it is a GIF picture; save it as a PNG"),
    (b"8BPS", "it is a Photoshop document; export it as a PNG"),
    (b"<!DOCTYPE", "it is a web page; download the file itself"),
    (b"<html", "it is a web page; download the file itself"),
    (b"<?xml", "it is XML, such as an SVG drawing or a server's error; it needs to be pixels"),
    (b"{\"", "it is JSON, such as a server's error; it needs to be pixels"),
    (b"version https://git-lfs", "it is a Git LFS pointer; run `git lfs pull`"),
];

impl Format {
    /// What a file holds goes before what its `name` says.
    pub fn of(name: &Path, start: &[u8]) -> Result<Self, String> {
        let ending = name.extension().unwrap_or_default().to_string_lossy().to_lowercase();
        let bare = bare::Kind::ALL.into_iter().find(|known| known.0 == ending).map(|known| Self::Bare(known.1));
        let starts_with = |mark: &[u8]| start.get(..mark.len()).is_some_and(|start| start.eq_ignore_ascii_case(mark));
        // Bare numbers can start with any two bytes.
        let impostor = IMPOSTORS.iter().find(|it| starts_with(it.0) && (bare.is_none() || it.0.len() > 2));
        match (start, impostor, bare) {
            ([], ..) => Err("it is empty".into()),
            ([0x89, b'P', b'N', b'G', ..], ..) => Ok(Self::Png),
            ([b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..], ..) => Ok(Self::Tiff),
            ([0x76, 0x2f, 0x31, 1, ..], ..) => Ok(Self::Exr),
            ([0xff, 0xd8, 0xff, 0xdb..=0xee | 0xfe, ..], ..) => Ok(Self::Jpeg),
            (_, Some((_, what)), _) => Err((*what).into()),
            _ if ascii::is_grid(start) => Ok(Self::Ascii),
            (.., Some(bare)) => Ok(bare),
            ([b'B', b'M', ..], ..) => Ok(Self::Bmp),
            _ => Err("it is not a PNG, TIFF, EXR, JPEG, BMP or ASCII grid, and its name does not end in \
                      .hgt, .raw, .r16, .r32 or .f32"
                .into()),
        }
    }

    /// An ending with which [`of`](Self::of) gives this format again.
    pub fn ending(self) -> &'static str {
        match self {
            Self::Png => "png",
            Self::Tiff => "tif",
            Self::Exr => "exr",
            Self::Jpeg => "jpg",
            Self::Bmp => "bmp",
            Self::Ascii => "asc",
            Self::Bare(kind) => bare::Kind::ALL.iter().find(|known| known.1 == kind).expect("all are listed").0,
        }
    }

    /// Reads no further than the header. It is `None` for a format that has none.
    pub fn size(self, file: Stream<'_>) -> Result<Option<[usize; 2]>, String> {
        let size = guarded(|| match self {
            Self::Png => png::size(file).map(Some),
            Self::Tiff => tiff::size(file).map(Some),
            Self::Exr => exr::size(file).map(Some),
            Self::Jpeg => photo::jpeg_size(file).map(Some),
            Self::Bmp => photo::bmp_size(file).map(Some),
            Self::Ascii => ascii::size(file).map(Some),
            Self::Bare(_) => Ok(None),
        })?;
        size.map(within_limit).transpose()
    }

    /// `given` is the size that the world file gives a bare file.
    pub fn size_of(self, bytes: &[u8], given: Option<[usize; 2]>) -> Result<[usize; 2], String> {
        match self {
            Self::Bare(kind) => within_limit(kind.size(bytes.len(), given)?),
            _ => Ok(self.size(stream(bytes))?.expect("it has a header")),
        }
    }

    /// `size` is what [`size_of`](Self::size_of) has returned.
    pub(super) fn decode(self, bytes: &[u8], size: [usize; 2]) -> Result<Picture, String> {
        guarded(|| match self {
            Self::Png => png::decode(bytes),
            Self::Tiff => tiff::decode(bytes),
            Self::Exr => exr::decode(bytes),
            Self::Jpeg => photo::jpeg(bytes),
            Self::Bmp => photo::bmp(bytes, size),
            Self::Ascii => ascii::decode(bytes),
            Self::Bare(kind) => kind.decode(bytes, size),
        })
    }
}

fn within_limit([width, height]: [usize; 2]) -> Result<[usize; 2], String> {
    if width.max(height) > LONGEST_SIDE {
        return Err(format!("it is {width} by {height} pixels, and the longest side allowed is {LONGEST_SIDE}"));
    }
    if width.min(height) == 0 { Err("it has no pixels".into()) } else { Ok([width, height]) }
}

/// Some decoders panic on a damaged file.
fn guarded<T>(read: impl FnOnce() -> Result<T, String>) -> Result<T, String> {
    panic::catch_unwind(panic::AssertUnwindSafe(read)).unwrap_or_else(|_| Err("it is damaged".into()))
}
