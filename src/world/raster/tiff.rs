//! TIFF and GeoTIFF files. Of the geography, only what decides heights and which way is north is read.

use std::num::NonZero;
use std::{panic, thread};

use bytemuck::Pod;
use exr::prelude::f16;
use parking_lot::Mutex;
use tiff::decoder::{Decoder, DecodingSampleType, Limits};
use tiff::tags::Tag;
use tiff::{ColorType, TiffError};

use super::picture::{Elevation, Numbers, Picture, Stream, stream};

const GDAL_METADATA: Tag = Tag::Unknown(42_112);

/// The GeoTIFF keys for the unit of heights, and for their system, which can imply it.
const VERTICAL_UNITS: u16 = 4099;
const VERTICAL_SYSTEM: u16 = 4096;
const FOOT: f64 = 0.3048;
const SURVEY_FOOT: f64 = 1200.0 / 3937.0;

/// The EPSG codes of the two feet, and of the common systems that measure in them: NAVD88, NGVD29 and mean sea level.
const FEET: [(u16, f64); 7] = [
    (9002, FOOT),
    (9003, SURVEY_FOOT),
    (8228, FOOT),
    (6360, SURVEY_FOOT),
    (5702, SURVEY_FOOT),
    (8050, FOOT),
    (8052, SURVEY_FOOT),
];

const SAMPLES_PER_THREAD: usize = 1 << 22;
const MOST_DECODED_BYTES: usize = 2 << 30;
const CONVERT: &str = "save it as a PNG, or for heights run `gdal_translate -b 1 -ot Float32 IN.tif OUT.tif`";

fn not_tiff(error: TiffError) -> String {
    match error {
        TiffError::UnsupportedError(what) => format!("this kind of TIFF file is not supported ({what}); {CONVERT}"),
        TiffError::IoError(error) if error.kind() == std::io::ErrorKind::UnexpectedEof => "it is cut short".into(),
        error => format!("it is not a whole TIFF file ({error})"),
    }
}

pub fn size(file: Stream<'_>) -> Result<[usize; 2], String> {
    let (width, height) = Decoder::new(file).and_then(|mut decoder| decoder.dimensions()).map_err(not_tiff)?;
    Ok([width as usize, height as usize])
}

fn open(bytes: &[u8]) -> Result<Decoder<Stream<'_>>, String> {
    let mut limits = Limits::default();
    (limits.decoding_buffer_size, limits.intermediate_buffer_size) = (MOST_DECODED_BYTES, MOST_DECODED_BYTES);
    Ok(Decoder::new(stream(bytes)).map_err(not_tiff)?.with_limits(limits))
}

pub fn decode(bytes: &[u8]) -> Result<Picture, String> {
    let mut decoder = open(bytes)?;
    let (size, channels) = (size(stream(bytes))?, channels(&mut decoder)?);
    for [starts, lengths] in [[Tag::StripOffsets, Tag::StripByteCounts], [Tag::TileOffsets, Tag::TileByteCounts]] {
        let [starts, lengths] = [starts, lengths].map(|tag| decoder.get_tag_u64_vec(tag).unwrap_or_default());
        let end = starts.iter().zip(lengths).map(|(start, length)| start.saturating_add(length)).max();
        if let Some(end) = end.filter(|&end| end > bytes.len() as u64) {
            return Err(format!("it is cut short, at {} bytes of {end}", bytes.len()));
        }
    }
    let (elevation, orientation) = (elevation(&mut decoder), orientation(&mut decoder));
    let blank = elevation.no_data.unwrap_or(0.0);
    let layout = decoder.image_buffer_layout().map_err(not_tiff)?;
    macro_rules! read {
        ($($stored:ident: $type:ty => $kept:ident),*) => {
            match layout.sample_type {
                $(Some(DecodingSampleType::$stored) => {
                    Numbers::$kept(samples(bytes, size, channels, blank as _, |number: $type| number as _)?)
                })*
                Some(DecodingSampleType::F16) => {
                    // The no-data value has been rounded to a half float, in either direction.
                    let exact = |number: f32| if (number - blank).abs() < blank.abs() / 1024.0 { blank } else { number };
                    Numbers::F32(samples(bytes, size, channels, blank, |bits| exact(f16::from_bits(bits).to_f32()))?)
                }
                _ => return Err(format!("its kind of number is not supported; {CONVERT}")),
            }
        };
    }
    let numbers = read!(U8: u8 => U8, U16: u16 => U16, I8: i8 => I16, I16: i16 => I16, U32: u32 => F32, I32: i32 => F32, F32: f32 => F32, F64: f64 => F32);
    check_unmasked(decoder)?;
    Ok(Picture::new(size, channels, numbers, Some(elevation))?.upright(orientation))
}

/// GDAL can mark missing data in a further image of one bit, which the decoder cannot read.
fn check_unmasked(mut decoder: Decoder<Stream<'_>>) -> Result<(), String> {
    const IS_MASK: u32 = 4;
    if decoder.more_images()
        && decoder.next_image().is_ok()
        && decoder.get_tag_u32(Tag::NewSubfileType).is_ok_and(|it| it & IS_MASK != 0)
    {
        return Err(
            "it marks missing data with a mask; run `gdalwarp -ot Float32 -dstnodata -9999 IN.tif OUT.tif`".into()
        );
    }
    Ok(())
}

/// Decompressing is most of the time, so threads share out the strips, or the rows of tiles. A sparse file leaves out
/// those that are all `blank`.
fn samples<S: Pod, T: Pod + Send + Sync>(
    bytes: &[u8],
    [width, height]: [usize; 2],
    channels: usize,
    blank: T,
    keep: impl Fn(S) -> T + Sync,
) -> Result<Vec<T>, String> {
    let mut decoder = open(bytes)?;
    let lengths =
        decoder.get_tag_u64_vec(Tag::TileByteCounts).or_else(|_| decoder.get_tag_u64_vec(Tag::StripByteCounts));
    let (lengths, (tile_width, tile_height)) = (lengths.map_err(not_tiff)?, decoder.chunk_dimensions());
    let is_left_out = |index: usize| lengths.get(index) == Some(&0);
    let (row, tile_row) = (width * channels, tile_width as usize * channels);
    if tile_row == 0 || tile_height == 0 {
        return Err("its tiles have no size".into());
    }
    let (mut all, across) = (bytemuck::zeroed_vec(row * height), row.div_ceil(tile_row));
    let bands = Mutex::new(all.chunks_mut(row * tile_height as usize).enumerate());
    let work = || {
        let (mut decoder, mut tile) = (open(bytes)?, Vec::<S>::new());
        for (number, band) in std::iter::from_fn(|| bands.lock().next()) {
            // One strip can be the whole image, and is then not worth a second buffer.
            if across == 1 && !is_left_out(number) && size_of::<S>() == size_of::<T>() {
                decoder.read_chunk_bytes(number as u32, bytemuck::cast_slice_mut(band)).map_err(not_tiff)?;
                band.iter_mut().for_each(|sample: &mut T| *sample = keep(bytemuck::cast(*sample)));
                continue;
            }
            for (index, start) in (number * across..).zip((0..row).step_by(tile_row)) {
                let length = tile_row.min(row - start);
                if is_left_out(index) {
                    band.chunks_mut(row).for_each(|to| to[start..start + length].fill(blank));
                    continue;
                }
                tile.resize(band.len() / row * length, S::zeroed());
                decoder.read_chunk_bytes(index as u32, bytemuck::cast_slice_mut(&mut tile)).map_err(not_tiff)?;
                for (to, from) in band.chunks_mut(row).zip(tile.chunks(length)) {
                    to[start..].iter_mut().zip(from).for_each(|(to, &from)| *to = keep(from));
                }
            }
        }
        Ok::<_, String>(())
    };
    let threads = thread::available_parallelism().map_or(1, NonZero::get).min(1 + row * height / SAMPLES_PER_THREAD);
    thread::scope(|scope| {
        let others = Vec::from_iter((1..threads).filter_map(|_| thread::Builder::new().spawn_scoped(scope, work).ok()));
        work().and(others.into_iter().try_for_each(|it| it.join().unwrap_or_else(|panic| panic::resume_unwind(panic))))
    })?;
    Ok(all)
}

fn channels(decoder: &mut Decoder<Stream<'_>>) -> Result<usize, String> {
    let has_opacity = matches!(decoder.get_tag_u16_vec(Tag::ExtraSamples).as_deref(), Ok([1 | 2]));
    let is_planar = decoder.get_tag_u32(Tag::PlanarConfiguration).is_ok_and(|planar| planar == 2);
    let has_palette = decoder.find_tag(Tag::ColorMap).is_ok_and(|it| it.is_some());
    let is_white_zero = decoder.get_tag_u32(Tag::PhotometricInterpretation).is_ok_and(|it| it == 0);
    match decoder.colortype().map_err(not_tiff)? {
        _ if has_palette => Err(format!("it has a palette; {CONVERT}")),
        // Picture viewers invert such numbers, and GDAL does not.
        ColorType::Gray(16..) if is_white_zero => {
            Err(format!("it says that 0 is white, which is ambiguous; {CONVERT}"))
        }
        ColorType::Gray(8 | 16 | 32 | 64) => Ok(1),
        ColorType::Multiband { num_samples: 2, bit_depth: 8 | 16 | 32 } if has_opacity && !is_planar => Ok(2),
        ColorType::RGB(8 | 16 | 32) if !is_planar => Ok(3),
        ColorType::RGBA(8 | 16 | 32) if !is_planar => Ok(4),
        ColorType::Multiband { num_samples, .. } => Err(format!("it has {num_samples} bands, and not one; {CONVERT}")),
        other => Err(format!("its kind of pixel, {other:?}, is not supported; {CONVERT}")),
    }
}

fn elevation(decoder: &mut Decoder<Stream<'_>>) -> Elevation {
    let metadata = decoder.get_tag_ascii_string(GDAL_METADATA).unwrap_or_default();
    let item = |role: &str| Some(metadata.split_once(&format!("role=\"{role}\">"))?.1.split_once('<')?.0.trim());
    let number = |role: &str| item(role)?.parse::<f64>().ok().filter(|number| number.is_normal());
    let keys = decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).unwrap_or_default();
    let code =
        |wanted| keys.as_chunks().0.iter().skip(1).find_map(|&[key, _, _, code]| (key == wanted).then_some(code));
    let metres = match (code(VERTICAL_UNITS).or(code(VERTICAL_SYSTEM)), item("unittype")) {
        (code, _) if let Some(feet) = FEET.iter().find(|feet| Some(feet.0) == code) => feet.1,
        (_, Some("ft" | "foot" | "feet")) => FOOT,
        (_, Some("US survey foot")) => SURVEY_FOOT,
        _ => 1.0,
    };
    let no_data = decoder.get_tag_ascii_string(Tag::GdalNodata).ok();
    Elevation {
        scale: number("scale").unwrap_or(1.0) * metres,
        offset: number("offset").unwrap_or(0.0) * metres,
        no_data: no_data.and_then(|text| text.trim_matches([' ', '\0']).parse().ok()),
    }
}

fn orientation(decoder: &mut Decoder<Stream<'_>>) -> u32 {
    let mut item = |tag, index: usize| decoder.get_tag_f64_vec(tag).ok()?.get(index).copied();
    let northward = item(Tag::ModelTransformationTag, 5).or(item(Tag::ModelPixelScaleTag, 1).map(|scale| -scale));
    if northward.is_some_and(|per_row| per_row > 0.0) { 4 } else { decoder.get_tag_u32(Tag::Orientation).unwrap_or(1) }
}
