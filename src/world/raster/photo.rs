//! JPEG and BMP files.

use image::ImageDecoder;
use image::codecs::bmp::BmpDecoder;
use image::metadata::Orientation;
use jpeg_decoder::PixelFormat;

use super::picture::{Numbers, Picture, Stream, stream};

fn not_jpeg(error: jpeg_decoder::Error) -> String {
    format!("it is not a whole JPEG file ({error})")
}

pub fn jpeg_size(file: Stream<'_>) -> Result<[usize; 2], String> {
    let mut decoder = jpeg_decoder::Decoder::new(file);
    decoder.read_info().map_err(not_jpeg)?;
    Ok(decoder.info().map_or([0, 0], |info| [info.width.into(), info.height.into()]))
}

/// Decoders may round differently. This one is built to give the same pixels on every machine.
pub fn jpeg(bytes: &[u8]) -> Result<Picture, String> {
    let mut decoder = jpeg_decoder::Decoder::new(stream(bytes));
    let numbers = Numbers::U8(decoder.decode().map_err(not_jpeg)?);
    let channels = match decoder.info().map(|info| info.pixel_format) {
        Some(PixelFormat::L8) => 1,
        Some(PixelFormat::RGB24) => 3,
        _ => return Err("it is in CMYK, or has more than 8 bits; save it as a PNG".into()),
    };
    let orientation = decoder.exif_data().and_then(Orientation::from_exif_chunk).map_or(1, Orientation::to_exif);
    Ok(Picture::new(jpeg_size(stream(bytes))?, channels, numbers, None)?.upright(orientation.into()))
}

fn not_bmp(error: image::ImageError) -> String {
    format!("it is not a whole BMP file ({error})")
}

pub fn bmp_size(file: Stream<'_>) -> Result<[usize; 2], String> {
    let (width, height) = BmpDecoder::new(file).map_err(not_bmp)?.dimensions();
    Ok([width as usize, height as usize])
}

pub fn bmp(bytes: &[u8], size: [usize; 2]) -> Result<Picture, String> {
    let decoder = BmpDecoder::new(stream(bytes)).map_err(not_bmp)?;
    let (mut numbers, channels) = (vec![0; decoder.total_bytes() as usize], decoder.color_type().channel_count());
    decoder.read_image(&mut numbers).map_err(not_bmp)?;
    Picture::new(size, channels.into(), Numbers::U8(numbers), None)
}
