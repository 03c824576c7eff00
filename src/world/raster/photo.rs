//! JPEG and BMP files.

use std::io::{BufRead, Cursor, Read, Seek};

use jpeg_decoder::PixelFormat;
use zune_bmp::BmpDecoder;
use zune_bmp::zune_core::options::DecoderOptions;

use super::picture::{Numbers, Picture};

fn not_jpeg(error: jpeg_decoder::Error) -> String {
    format!("it is not a whole JPEG file ({error})")
}

pub fn jpeg_size(file: impl Read) -> Result<[usize; 2], String> {
    let mut decoder = jpeg_decoder::Decoder::new(file);
    decoder.read_info().map_err(not_jpeg)?;
    Ok(decoder.info().map_or([0, 0], |info| [info.width.into(), info.height.into()]))
}

/// Decoders may round differently. This one is built to give the same pixels on every machine.
pub fn jpeg(bytes: &[u8]) -> Result<Picture, String> {
    let mut decoder = jpeg_decoder::Decoder::new(bytes);
    let numbers = Numbers::U8(decoder.decode().map_err(not_jpeg)?);
    let channels = match decoder.info().map(|info| info.pixel_format) {
        Some(PixelFormat::L8) => 1,
        Some(PixelFormat::RGB24) => 3,
        _ => return Err("it is in CMYK, or has more than 8 bits; save it as a PNG".into()),
    };
    let exif = decoder.exif_data().and_then(|data| exif::Reader::new().read_raw(data.into()).ok());
    let orientation =
        exif.and_then(|exif| exif.get_field(exif::Tag::Orientation, exif::In::PRIMARY)?.value.get_uint(0));
    Ok(Picture::new(jpeg_size(bytes)?, channels, numbers, None)?.upright(orientation.unwrap_or(1)))
}

fn not_bmp(error: zune_bmp::BmpDecoderErrors) -> String {
    format!("it is not a whole BMP file ({})", format!("{error:?}").trim())
}

fn open_bmp<R: BufRead + Seek>(file: R) -> Result<(BmpDecoder<R>, [usize; 2]), String> {
    let any_size = DecoderOptions::default().set_max_width(usize::MAX).set_max_height(usize::MAX);
    let mut decoder = BmpDecoder::new_with_options(file, any_size);
    decoder.decode_headers().map_err(not_bmp)?;
    let size = decoder.dimensions().unwrap_or_default().into();
    Ok((decoder, size))
}

pub fn bmp_size(file: impl BufRead + Seek) -> Result<[usize; 2], String> {
    open_bmp(file).map(|(_, size)| size)
}

pub fn bmp(bytes: &[u8]) -> Result<Picture, String> {
    let (mut decoder, size) = open_bmp(Cursor::new(bytes))?;
    // The decoder fills in what is missing.
    let whole = u32::from_le_bytes([bytes[2], bytes[3], bytes[4], bytes[5]]) as usize;
    if bytes.len() < whole {
        return Err(format!("it is cut short, at {} bytes of {whole}", bytes.len()));
    }
    let (mut numbers, channels) =
        (decoder.decode().map_err(not_bmp)?, decoder.colorspace().map_or(1, |it| it.num_components()));
    // Many programs leave the fourth byte of a pixel at 0, and do not mean it as opacity.
    if channels == 4 && numbers.chunks(4).all(|pixel| pixel[3] == 0) {
        numbers.chunks_mut(4).for_each(|pixel| pixel[3] = u8::MAX);
    }
    Picture::new(size, channels, Numbers::U8(numbers), None)
}
