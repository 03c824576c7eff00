//! Fields from images and from Rust, and fields given to the `noise` crate.

use std::fs;
use std::path::Path;

use noise::NoiseFn;
use png::{BitDepth, ColorType};
use terrane::{Device, Generator, Plugins, Pregen, SavedWorld, Seed, World, WorldError, compare};

use crate::saving::fill;
use crate::support::{SMALL, generator, sample, square};

pub fn write_png(path: &Path, [width, height]: [u32; 2], color: ColorType, depth: BitDepth, bytes: &[u8]) {
    let mut encoder = png::Encoder::new(fs::File::create(path).unwrap(), width, height);
    encoder.set_color(color);
    encoder.set_depth(depth);
    encoder.write_header().unwrap().write_image_data(bytes).unwrap();
}

fn load(folder: &Path, settings: &str) -> Result<Generator, WorldError> {
    let text = format!("fields.density = '60 * drawn - y'\n[inputs.drawn]\nfile = 'map.png'\n{settings}");
    fs::write(folder.join("world.toml"), text).unwrap();
    Ok(Generator::new(&World::load(folder.join("world.toml"))?, Seed::new(0)).unwrap())
}

const GREYS: [u8; 4] = [0, 51, 255, 102];

fn folder_with_greys() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("map.png"), [2, 2], ColorType::Grayscale, BitDepth::Eight, &GREYS);
    folder
}

#[test]
fn the_same_picture_gives_the_same_values_in_every_kind_of_png() {
    let folder = tempfile::tempdir().unwrap();
    for (color, depth, bytes) in [
        (ColorType::Grayscale, BitDepth::Eight, GREYS.to_vec()),
        (ColorType::Grayscale, BitDepth::Sixteen, GREYS.map(|grey| [grey; 2]).concat()),
        (ColorType::Rgb, BitDepth::Eight, GREYS.map(|grey| [grey; 3]).concat()),
        (ColorType::Rgba, BitDepth::Eight, GREYS.map(|grey| [grey, grey, grey, 255]).concat()),
        (ColorType::GrayscaleAlpha, BitDepth::Eight, GREYS.map(|grey| [255, grey]).concat()),
    ] {
        write_png(&folder.path().join("map.png"), [2, 2], color, depth, &bytes);
        assert_eq!(
            sample(&load(folder.path(), "").unwrap(), "drawn", [-1, 0, -1], [2, 1, 2]),
            [0.0, 0.2, 1.0, 0.4],
            "{color:?}"
        );
    }
    write_png(&folder.path().join("map.png"), [1, 1], ColorType::Grayscale, BitDepth::Sixteen, &[1, 2]);
    assert_eq!(sample(&load(folder.path(), "").unwrap(), "drawn", [0; 3], [1; 3]), [258.0 / 65_535.0]);
}

#[test]
fn the_middle_pixel_of_an_odd_image_is_at_its_center_at_any_scale() {
    let folder = tempfile::tempdir().unwrap();
    write_png(&folder.path().join("map.png"), [3, 1], ColorType::Grayscale, BitDepth::Eight, &[0, 255, 0]);
    for scale in [1, 3, 101] {
        let generator = load(folder.path(), &format!("scale = {scale}\ncenter = [70, 0]")).unwrap();
        let row = sample(&generator, "drawn", [69, 0, 0], [3, 1, 1]);
        assert!(row[1] == 1.0 && row[0] == row[2] && row[0] < 1.0, "{scale}: {row:?}");
    }
}

#[test]
fn an_image_is_placed_scaled_and_continued_as_asked() {
    let folder = folder_with_greys();
    let row = |settings, x, z| sample(&load(folder.path(), settings).unwrap(), "drawn", [x, 0, z], [6, 1, 1]);
    assert_eq!(row("", -3, 0), [1.0, 1.0, 1.0, 0.4, 0.4, 0.4]);
    assert_eq!(row("outside = 'black'\ncenter = [1000, -50]", 997, -50), [0.0, 0.0, 1.0, 0.4, 0.0, 0.0]);
    assert_eq!(row("outside = 'repeat'", -3, 1), [0.0, 0.2, 0.0, 0.2, 0.0, 0.2]);
    assert!(
        row("scale = 9\noutside = 'black'", -9, 4).iter().all(|&value| value <= 1.0)
            && row("scale = 9\noutside = 'black'", 4, 4).iter().all(|&value| value <= 0.4)
    );
    let stretched = row("scale = 5", -3, 2);
    assert!(
        stretched[0] == 1.0 && stretched[5] == 0.4 && stretched.windows(2).all(|pair| pair[0] > pair[1]),
        "{stretched:?}"
    );
}

#[test]
fn a_saved_world_keeps_its_image_and_refuses_another() {
    let (folder, out) = (folder_with_greys(), tempfile::tempdir().unwrap());
    let original = load(folder.path(), "scale = 20").unwrap();
    fill(&original, out.path(), square(0, 0, 8));
    write_png(&folder.path().join("map.png"), [2, 2], ColorType::Grayscale, BitDepth::Eight, &[9; 4]);
    let refusal = Pregen::plan(&load(folder.path(), "scale = 20").unwrap(), &out, square(0, 0, 8)).unwrap_err();
    assert!(refusal.to_string().contains("`inputs.drawn.file` was"), "{refusal}");

    drop(folder);
    let saved = SavedWorld::open(&out).unwrap();
    let position = terrane::ChunkPos::new(1, 0);
    assert!(Generator::new(saved.world(), saved.seed()).unwrap().chunk(position) == original.chunk(position));

    let copy = fs::read_dir(out.path().join("images")).unwrap().next().unwrap().unwrap().path();
    fs::write(&copy, "damaged").unwrap();
    let error = SavedWorld::open(&out).unwrap_err().to_string();
    assert!(error.contains(copy.to_str().unwrap()) && error.contains("original `map.png`"), "{error}");
}

#[test]
fn a_missing_or_unreadable_image_is_an_error_at_its_line() {
    let folder = folder_with_greys();
    let (path, whole) = (folder.path().join("map.png"), fs::read(folder.path().join("map.png")).unwrap());
    for contents in [None, Some(&b"GIF89a"[..]), Some(&whole[..45])] {
        contents.map_or_else(|| fs::remove_file(&path), |bytes| fs::write(&path, bytes)).unwrap();
        let error = load(folder.path(), "").unwrap_err();
        assert!(error.place() == Some((3, 8)) && error.message().contains("map.png"), "{error}");
    }
}

fn check_noise_fn_as_input(device: Device) {
    let world =
        World::parse("inputs.theirs.kind = 'plugin'\nfields.density = '40 * theirs + 9 * slope(theirs, 4) - y'")
            .unwrap();
    let theirs = noise::ScalePoint::new(noise::Perlin::new(5)).set_scale(0.03);
    let expected = theirs.get([-7.0, 21.0]) as f32;
    let generator =
        Generator::with_plugins(&world, Seed::new(0), &Plugins::new().input("theirs", "1", theirs)).unwrap();
    assert_eq!(sample(&generator.on(device.clone()), "theirs", [-7, 0, 21], [1; 3]), [expected]);
    assert_eq!(compare(&generator, square(0, 0, 16), [&Device::cpu(), &device]).unwrap().mismatch, None);
}

#[test]
fn any_noise_fn_can_be_an_input() {
    check_noise_fn_as_input(Device::reference());
}

#[test]
#[cfg(feature = "opencl")]
#[ignore = "needs OpenCL"]
fn inputs_are_uploaded_to_opencl() {
    check_noise_fn_as_input(Device::opencl().unwrap());
}

#[test]
fn a_field_is_a_noise_fn_that_passes_through_its_blocks() {
    let ours = generator(SMALL, 1);
    assert_eq!(
        ours.noise_fn("density").unwrap().get([-5.0, 7.0, 9.0]),
        f64::from(sample(&ours, "density", [-5, 7, 9], [1; 3])[0])
    );
    let ramp = generator("fields.density = 'x + 10 * y + 100 * z'", 0).noise_fn("density").unwrap();
    assert_eq!((ramp.get([-0.25, 1.5, 2.75]), ramp.get([0.5, -1.0])), (289.75, -99.5));
    assert_eq!(ramp.get([f64::INFINITY, 0.0]), 1e9);
}

#[test]
#[cfg(unix)]
fn a_file_that_is_no_image_is_refused_without_being_read_or_shown() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("secret.txt"), "hunter2, and more than a header of it").unwrap();
    for (file, message) in
        [("secret.txt", "not a PNG, TIFF"), ("/dev/zero", "not a plain file"), (".", "not a plain file")]
    {
        let path = folder.path().join("world.toml");
        std::fs::write(&path, format!("inputs.a.file = '{file}'\nfields.density = 'a'")).unwrap();
        let error = World::load(&path).unwrap_err().to_string();
        assert!(error.contains(message) && !error.contains("hunter2"), "{error}");
    }
}
