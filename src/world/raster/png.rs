//! PNG files.

use png::{BitDepth, InterlaceInfo, Reader, Transformations};

use super::picture::{Numbers, Picture, Stream, stream};

fn not_png(error: png::DecodingError) -> String {
    format!("it is not a whole PNG file ({error})")
}

pub fn size(file: Stream<'_>) -> Result<[usize; 2], String> {
    let (width, height) = png::Decoder::new(file).read_header_info().map_err(not_png)?.size();
    Ok([width as usize, height as usize])
}

pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let mut decoder = png::Decoder::new(stream(bytes));
    decoder.set_transformations(Transformations::EXPAND);
    let mut reader = decoder.read_info().map_err(not_png)?;
    // The decoder would panic on it.
    if reader.info().palette.as_ref().is_some_and(|palette| !palette.len().is_multiple_of(3)) {
        return Err("its palette is damaged".into());
    }
    let ((width, height), (color, depth)) = (reader.info().size(), reader.output_color_type());
    let (size, channels) = ([width as usize, height as usize], color.samples());
    let numbers = match depth {
        BitDepth::Sixteen => Numbers::U16(samples(&mut reader, size, channels, u16::from_be_bytes)?),
        _ => Numbers::U8(samples(&mut reader, size, channels, u8::from_be_bytes)?),
    };
    Picture::new(size, channels, numbers, None).map_err(|_| "its first frame is smaller than the image".into())
}

/// Going row by row, a file that only claims to be large touches no memory.
fn samples<T: bytemuck::Pod, const N: usize>(
    reader: &mut Reader<Stream<'_>>,
    [width, height]: [usize; 2],
    channels: usize,
    number: impl Fn([u8; N]) -> T,
) -> Result<Vec<T>, String> {
    let mut all = Vec::new();
    while let Some(read) = reader.next_interlaced_row().map_err(not_png)? {
        let row = read.data().as_chunks().0.iter().map(|&bytes| number(bytes));
        if let InterlaceInfo::Adam7(pass) = read.interlace() {
            if all.is_empty() {
                all = bytemuck::zeroed_vec(width * height * channels);
            }
            let (row, pixel_bytes) = (Vec::from_iter(row), N * channels);
            let (all, row) = (bytemuck::cast_slice_mut(&mut all), bytemuck::cast_slice(&row));
            png::expand_interlaced_row(all, pixel_bytes * width, row, pass, 8 * pixel_bytes as u8);
        } else {
            all.extend(row);
        }
    }
    all.shrink_to_fit();
    Ok(all)
}
