//! Elevation files and pictures, in the formats in which people have them.

use std::fs;
use std::io::Cursor;

use png::{BitDepth, ColorType};
use terrane::{Generator, SavedWorld, Seed, World};
use tiff::encoder::{Compression, DeflateLevel, TiffEncoder, TiffValue, colortype};
use tiff::tags::Tag;

use crate::saving::fill;
use crate::support::{folder_with, sample, square};

/// Two rows of two, from the north.
const METRES: [f32; 4] = [-420.0, 0.0, 1234.0, 8848.0];

pub fn load(name: &str, bytes: &[u8], keys: &str) -> Result<Generator, String> {
    let text = format!("fields.density = 'input - y'\n[inputs.input]\nfile = '{name}'\n{keys}");
    let folder = folder_with(&[(name, bytes), ("world.toml", text.as_bytes())]);
    let world = World::load(folder.path().join("world.toml")).map_err(|error| error.message().to_owned())?;
    Ok(Generator::new(&world, Seed::new(0)).unwrap())
}

fn pixels(generator: &Generator) -> Vec<f32> {
    let [width, height] = generator.world().image_inputs()[0].size;
    sample(generator, "input", [-(width as i32 / 2), 0, -(height as i32 / 2)], [width, 1, height])
}

#[track_caller]
pub fn values(name: &str, bytes: &[u8], keys: &str) -> Vec<f32> {
    pixels(&load(name, bytes, keys).unwrap())
}

pub fn png(size: [u32; 2], color: ColorType, depth: BitDepth, bytes: &[u8]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    crate::inputs::write_png(file.path(), size, color, depth, bytes);
    fs::read(file).unwrap()
}

fn tiff<C: colortype::ColorType>(numbers: &[C::Inner], compression: Compression, tags: &[(u16, &str)]) -> Vec<u8>
where
    [C::Inner]: TiffValue,
{
    let (mut bytes, side) = (Cursor::new(Vec::new()), numbers.len().isqrt() as u32);
    let mut encoder = TiffEncoder::new(&mut bytes).unwrap().with_compression(compression);
    let mut image = encoder.new_image::<C>(side, side).unwrap();
    tags.iter().for_each(|&(tag, text)| image.encoder().write_tag(Tag::Unknown(tag), text).unwrap());
    image.write_data(numbers).unwrap();
    bytes.into_inner()
}

/// Big-endian, with the four heights in the corner of one tile of 16 by 16, which claims this `length`.
fn tiled_tiff(length: u16) -> Vec<u8> {
    let tags =
        [(256, 2), (257, 2), (258, 16), (259, 1), (262, 1), (322, 16), (323, 16), (324, 8), (325, length), (339, 2)];
    let mut tile = [0i16; 256];
    [0, 1, 16, 17].into_iter().zip(METRES).for_each(|(place, height)| tile[place] = height as i16);
    let entries = tags.into_iter().flat_map(|(tag, value): (u16, u16)| [tag, 3, 0, 1, value, 0]);
    let words =
        [0x4d4d, 42, 0, 520].into_iter().chain(tile.map(|it| it as u16)).chain([10]).chain(entries).chain([0, 0]);
    words.flat_map(u16::to_be_bytes).collect()
}

fn exr(names: &[&str]) -> Vec<u8> {
    use exr::prelude::*;
    let channels = names.iter().map(|&name| AnyChannel::new(name, FlatSamples::F32(METRES.into())));
    let mut bytes = Cursor::new(Vec::new());
    Image::from_channels((2, 2), AnyChannels::sort(channels.collect())).write().to_buffered(&mut bytes).unwrap();
    bytes.into_inner()
}

/// 24 bits, with its last row first.
fn bmp([a, b, c, d]: [u8; 4]) -> Vec<u8> {
    let header = [70, 0, 54, 40, 2, 2, 1 | 24 << 16, 0, 16, 0, 0, 0, 0].map(u32::to_le_bytes);
    [b"BM", header.as_flattened(), &[c, c, c, d, d, d, 0, 0, a, a, a, b, b, b, 0, 0]].concat()
}

/// 16 by 8 pixels, dark on the left. `orientation` is Exif's.
fn jpeg(orientation: u8) -> Vec<u8> {
    let (mut bytes, pixels) =
        (Vec::new(), Vec::from_iter((0..128).flat_map(|n| [if n % 16 < 8 { 51 } else { 204 }; 3])));
    let mut encoder = jpeg_encoder::Encoder::new(&mut bytes, 100);
    let exif = [&b"Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0"[..], &[orientation], &[0; 6]].concat();
    encoder.add_app_segment(1, &exif).unwrap();
    encoder.encode(&pixels, 16, 8, jpeg_encoder::ColorType::Rgb).unwrap();
    bytes
}

fn elevation_files() -> Vec<(&'static str, Vec<u8>, &'static str)> {
    let packed = |number: fn(f32) -> f32| {
        let bytes = METRES.map(|height| (number(height) as u32).to_be_bytes()[1..].to_vec());
        png([2, 2], ColorType::Rgb, BitDepth::Eight, &bytes.concat())
    };
    let scaled = r#"<GDALMetadata><Item name="OFFSET" sample="0" role="offset">-500</Item>
        <Item name="SCALE" sample="0" role="scale">0.5</Item></GDALMetadata>"#;
    let doubled = METRES.map(|height| 2 * (height + 500.0) as u16);
    let european = "\u{feff}NCOLS 2\r\nNROWS\t2\r\nXLLCORNER 5,5\r\nYLLCORNER 0\r\nCELLSIZE 0,5\r\n -420,0 0,0\r\n1,234e3 8848 \r\n";
    vec![
        ("a.tif", tiff::<colortype::GrayI16>(&METRES.map(|it| it as i16), Compression::Lzw, &[]), ""),
        ("a.TIFF", tiff::<colortype::GrayI32>(&METRES.map(|it| it as i32), Compression::Packbits, &[]), ""),
        ("a.tif", tiff::<colortype::Gray32Float>(&METRES, Compression::Deflate(DeflateLevel::Fast), &[]), ""),
        ("misnamed.png", tiff::<colortype::Gray64Float>(&METRES.map(f64::from), Compression::Uncompressed, &[]), ""),
        ("a.tif", tiff::<colortype::Gray16>(&doubled, Compression::Lzw, &[(42_112, scaled)]), ""),
        ("a.tif", tiled_tiff(512), ""),
        ("N47E011.hgt", METRES.map(|it| (it as i16).to_be_bytes()).concat(), ""),
        (
            "a.asc",
            "ncols 2\nnrows 2\nxllcorner 0\nyllcorner 0\ncellsize 30\nNODATA_value -9999\n-420 0\n1234 8848\n".into(),
            "",
        ),
        ("a.txt", european.into(), ""),
        ("a.r32", METRES.map(f32::to_le_bytes).concat(), ""),
        ("a.f32", [2, 3, 0, 1].map(|n| METRES[n].to_le_bytes()).concat(), "first_row = 'south'"),
        ("a.exr", exr(&["Y"]), ""),
        ("a.exr", exr(&["R", "G", "B", "A"]), ""),
        ("a.png", packed(|height| (height + 32_768.0) * 256.0), "encoding = 'terrarium'"),
        ("a.pngraw", packed(|height| (height + 10_000.0) * 10.0), "encoding = 'mapbox'"),
    ]
}

#[test]
fn every_elevation_format_gives_the_same_metres_also_from_a_save() {
    for (name, bytes, keys) in elevation_files() {
        let (generator, folder) = (load(name, &bytes, keys).expect(name), tempfile::tempdir().unwrap());
        assert_eq!(generator.world().image_inputs()[0].range, -420.0..=8848.0, "{name}");
        fill(&generator, folder.path(), square(0, 0, 1));
        drop(generator);
        let saved = Generator::new(SavedWorld::open(&folder).unwrap().world(), Seed::new(0)).unwrap();
        assert_eq!(pixels(&saved), METRES, "{name}");
    }
}

#[test]
fn a_large_tiff_has_each_strip_in_its_place() {
    let numbers = Vec::from_iter((0..2100 * 2100).map(|n: u32| (n % 65_521) as u16));
    let found = values("a.tif", &tiff::<colortype::Gray16>(&numbers, Compression::Packbits, &[]), "");
    assert!(found.into_iter().eq(numbers.into_iter().map(f32::from)));
}

#[test]
fn a_tile_that_a_sparse_tiff_leaves_out_is_blank() {
    assert_eq!(values("a.tif", &tiled_tiff(0), ""), [0.0; 4]);
}

#[test]
fn the_rows_of_a_bmp_of_one_bit_are_padded() {
    let header = [70, 0, 62, 40, 2, 2, 1 | 1 << 16, 0, 8, 0, 0, 2, 0, 0, 0xff_ffff, 0x40, 0x80].map(u32::to_le_bytes);
    assert_eq!(values("a.bmp", &[b"BM", header.as_flattened()].concat(), ""), [1.0, 0.0, 0.0, 1.0]);
}

#[test]
fn pictures_and_raw_files_give_brightness() {
    let (greys, expected) = ([0, 51, 255, 102], [0.0, 0.2, 1.0, 0.4]);
    let wide = greys.map(|grey| [grey; 2]).concat();
    for (name, bytes) in [("a.bmp", bmp(greys)), ("a.raw", wide.clone()), ("a.r16", wide.clone())] {
        assert_eq!(values(name, &bytes, ""), expected, "{name}");
    }
    assert_eq!(values("a.raw", &greys, "size = 2"), expected);
    assert_eq!(values("a.r16", &wide[..6], "size = [3, 1]\nencoding = 'metres'"), [0.0, 13_107.0, 65_535.0]);
    assert_eq!(
        values("a.tif", &tiff::<colortype::Gray8>(&greys, Compression::Lzw, &[]), "encoding = 'brightness'"),
        expected
    );
}

#[test]
fn a_photo_is_turned_as_its_camera_says() {
    let (level, turned) = (values("a.jpg", &jpeg(1), ""), values("a.jpg", &jpeg(6), ""));
    assert_eq!([0, 15, 112].map(|n| level[n]), [0.2, 0.8, 0.2]);
    assert_eq!([0, 7, 120].map(|n| turned[n]), [0.2, 0.2, 0.8]);
}

#[test]
fn a_hole_is_bridged_from_its_rim_and_a_gap_at_the_border_is_the_lowest_ground() {
    let heights =
        |gap: f32| [gap, gap, 5.0, 90.0, 90.0, 80.0, 90.0, 90.0, 70.0, gap, 90.0, 90.0, 90.0, 80.0, 90.0, 90.0];
    let floats = |gap: f32, tags| tiff::<colortype::Gray32Float>(&heights(gap), Compression::Lzw, tags);
    let words = heights(-1.0).map(|height| height.to_string()).join(" ");
    for (name, bytes) in [
        ("a.tif", floats(-9999.0, &[(42_113, "-9999")])),
        ("a.tif", floats(f32::MIN, &[(42_113, "-3.40282e+38")])),
        ("a.tif", floats(f32::NAN, &[(42_113, "nan")])),
        ("a.hgt", heights(-32_768.0).map(|height| (height as i16).to_be_bytes()).concat()),
        ("a.asc", format!("ncols 4 nrows 4 nodata_value -1 {words}").into()),
    ] {
        let generator = load(name, &bytes, "").unwrap();
        let (input, found) = (&generator.world().image_inputs()[0], pixels(&generator));
        assert_eq!((input.gaps, &input.range, [found[0], found[1], found[9]]), (3, &(5.0..=90.0), [5.0, 5.0, 80.0]));
        assert_eq!(values(name, &bytes, "no_data = -20"), heights(-20.0));
    }
}

#[test]
fn a_cut_huge_or_mislabelled_file_is_refused_with_the_cause() {
    let pictures = [("a.bmp", bmp([0; 4]), ""), ("a.jpg", jpeg(1), "")];
    for (name, bytes, keys) in elevation_files().into_iter().chain(pictures) {
        let error = load(name, &bytes[..bytes.len() * 4 / 5 - 1], keys).map(drop).expect_err(name);
        assert!(error.contains("cut short") || error.contains("not a whole"), "{name}: {error}");
    }
    for (name, bytes, cause) in [
        ("a.asc", &b"ncols 90000\nnrows 90000\n1 2 3"[..], "90000 by 90000 pixels"),
        ("a.asc", b"ncols 2\nnrows 1\n1 two", "in row 1, `two` is not a number"),
        ("a.hgt", b"PK\x03\x04\0\0\0\0", "zip archive"),
        ("a.png", b"<!doctype html>", "web page"),
        ("a.tif", b"version https://git-lfs.github.com/spec/v1", "Git LFS"),
        ("a.png", b"RIFF....WEBP", "WebP"),
        ("a.r16", b"", "empty"),
        ("a.r16", b"1234567890", "needs `size"),
        ("a.raw", b"two rows of four", "needs `size"),
        ("a.hgt", b"\x80\0", "none of its pixels has a height"),
    ] {
        let error = load(name, bytes, "").map(drop).unwrap_err();
        assert!(error.contains(cause), "{error}");
    }
}

#[test]
fn no_change_to_one_byte_of_a_file_causes_a_panic() {
    let mut refused = 0;
    for (name, bytes, keys) in elevation_files().into_iter().chain([("a.bmp", bmp([9; 4]), ""), ("a.jpg", jpeg(6), "")])
    {
        for place in (0..bytes.len()).step_by(3) {
            let mut changed = bytes.clone();
            changed[place] ^= 0x11 << (place % 4);
            refused += usize::from(load(name, &changed, keys).map(|it| sample(&it, "input", [0; 3], [1; 3])).is_err());
        }
    }
    assert!(refused > 300, "{refused}");
}

#[test]
#[cfg(feature = "cli")]
fn what_texture_writes_reads_back_and_check_gives_its_size_and_range() {
    let shell = crate::shell::Shell::new();
    for (flags, name, keys, top) in [
        ("", "a.png", "", 1.0),
        ("", "a.r16", "", 1.0),
        ("--bits 8", "a.raw", "", 1.0),
        ("--engine unity", "a.raw", "first_row = 'south'", 1.0),
        ("", "a.r32", "", 1088.0),
    ] {
        shell.json(&format!("texture flat --seed 1 --field x+33*z --from 0,0 --size 33 {flags} --out {name}"));
        let found = values(name, &fs::read(shell.path(name)).unwrap(), keys);
        assert!(
            found.iter().zip(0..).all(|(value, n)| (value / top - n as f32 / 1088.0).abs() < 0.003),
            "{name} {flags}"
        );
    }
    fs::write(shell.path("w.toml"), "extends = 'flat'\ninputs.a.file = 'a.r32'").unwrap();
    assert!(shell.run("check w.toml").stdout.contains("Input a: a.r32, 33 by 33 pixels, from 0 to 1088"));
    assert!(World::parse(&shell.run("check flat --merged").stdout).is_ok());
}
