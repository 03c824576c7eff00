//! Pictures in colour.

use png::{BitDepth, ColorType};

use crate::height_maps::{load, png, values};

fn row(pixels: &[[u8; 4]]) -> Vec<u8> {
    png([pixels.len() as u32, 1], ColorType::Rgba, BitDepth::Eight, pixels.as_flattened())
}

const RED: [u8; 4] = [255, 0, 0, 255];
const BLUE: [u8; 4] = [0, 0, 255, 255];
const COLORS: &str = "colors = { '#ff0000' = 1, '#800080' = 2, '#00f' = 3 }";

#[test]
fn a_picture_in_colour_is_refused_with_the_choices_until_it_has_one() {
    let error = load("a.png", &row(&[RED, BLUE]), "").map(drop).unwrap_err();
    assert!(["terrarium", "mapbox", "brightness", "colors"].iter().all(|choice| error.contains(choice)), "{error}");
    assert!((values("a.png", &row(&[RED]), "encoding = 'brightness'")[0] - 0.2126).abs() < 1e-4);
    assert!(load("a.png", &row(&[[100, 102, 99, 255], [255, 0, 0, 0]]), "").is_ok());
}

#[test]
fn no_value_lies_between_two_colours_at_any_scale() {
    for scale in [0.7, 1.0, 13.0] {
        let generator = load("a.png", &row(&[RED, RED, BLUE, BLUE]), &format!("{COLORS}\nscale = {scale}")).unwrap();
        let mut found = crate::support::sample(&generator, "input", [-40, 0, 0], [80, 1, 1]);
        found.dedup();
        assert_eq!(found, [1.0, 3.0]);
    }
}

#[test]
fn an_antialiased_edge_takes_the_nearer_of_its_two_sides() {
    let edge =
        [RED, [170, 0, 85, 255], [100, 0, 155, 255], BLUE, [128, 0, 128, 255], [250, 9, 4, 200], [255, 0, 0, 20]];
    assert_eq!(values("a.png", &row(&edge), COLORS), [1.0, 1.0, 3.0, 3.0, 2.0, 1.0, 0.0]);
}
