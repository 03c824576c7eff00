//! An output's file, written band by band.

use std::io::{self, Seek, SeekFrom, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use parking_lot::Mutex;

use super::{ChannelDepth, TextureOutput};
use crate::store::{NewFile, StoreError};

/// The compressed bytes in each of a PNG file's chunks.
const PNG_CHUNK: usize = 1 << 20;

pub struct ImageFile {
    file: NewFile,
    rows: Rows,
    row_bytes: usize,
}

enum Rows {
    Png(Box<png::StreamWriter<'static, Tray>>, Tray),
    NorthFirst,
    /// It holds the number of rows that are still to come.
    SouthFirst(u64),
}

/// Where a PNG encoder leaves its bytes. It writes the last ones as it is dropped, and would hide a full disk.
#[derive(Clone, Default)]
struct Tray(Arc<Mutex<Vec<u8>>>);

impl Write for Tray {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

impl Tray {
    fn empty_into(&self, file: &mut impl Write) -> io::Result<()> {
        file.write_all(self.0.lock().drain(..).as_slice())
    }
}

pub fn is_png(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("png"))
}

/// `maps/height_x1_y0.png` for `maps/height.png`.
pub fn tile_path(path: &Path, [x, y]: [u32; 2]) -> PathBuf {
    let mut name = path.file_stem().unwrap_or_default().to_owned();
    name.push(format!("_x{x}_y{y}"));
    path.with_file_name(name).with_added_extension(path.extension().unwrap_or_default())
}

impl ImageFile {
    pub fn create(
        path: &Path,
        output: &TextureOutput,
        size: [u32; 2],
        is_raw_south_first: bool,
    ) -> Result<Self, StoreError> {
        let (mut file, tray) = (NewFile::further_output(path)?, Tray::default());
        let rows = match () {
            () if is_png(path) => Rows::Png(Box::new(file.write(|_| start_png(tray.clone(), output, size))?), tray),
            () if is_raw_south_first => Rows::SouthFirst(size[1].into()),
            () => Rows::NorthFirst,
        };
        Ok(Self { file, rows, row_bytes: size[0] as usize * output.pixel_bytes() })
    }

    /// Adds whole rows, from north to south.
    pub fn write(&mut self, band: &[u8]) -> Result<(), StoreError> {
        self.file.write(|file| match &mut self.rows {
            Rows::Png(stream, tray) => stream.write_all(band).and_then(|()| tray.empty_into(file)),
            Rows::NorthFirst => file.write_all(band),
            Rows::SouthFirst(to_come) => {
                *to_come -= (band.len() / self.row_bytes) as u64;
                file.seek(SeekFrom::Start(*to_come * self.row_bytes as u64))?;
                file.write_all(&Vec::from_iter(band.rchunks(self.row_bytes)).concat())
            }
        })
    }

    /// The whole file, which is not yet in its place.
    pub fn finish(mut self) -> Result<NewFile, StoreError> {
        if let Rows::Png(stream, tray) = self.rows {
            self.file.write(|file| stream.finish().map(|()| tray.empty_into(file))?)?;
        }
        Ok(self.file)
    }
}

fn start_png(tray: Tray, output: &TextureOutput, size: [u32; 2]) -> io::Result<png::StreamWriter<'static, Tray>> {
    let mut encoder = png::Encoder::new(tray, size[0], size[1]);
    encoder.set_color(match output.channels() {
        1 => png::ColorType::Grayscale,
        3 => png::ColorType::Rgb,
        _ => png::ColorType::Rgba,
    });
    encoder.set_depth(if output.depth == ChannelDepth::U8 { png::BitDepth::Eight } else { png::BitDepth::Sixteen });
    encoder.set_compression(png::Compression::Fast);
    Ok(encoder.write_header()?.into_stream_writer_with_size(PNG_CHUNK)?)
}
