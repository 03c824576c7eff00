use terrane::picture::{Volume, VolumePicture};

use super::{generator, grid};

/// Four bricks each way.
fn draw(field: &str, ramp: &str, [heading, pitch]: [f32; 2]) -> VolumePicture {
    let volume = Volume::new(&generator(), field, grid([-100, -50, -100], [200, 100, 200], 1)).unwrap();
    volume.with_ramp(ramp.parse().unwrap()).facing(heading, pitch).with_size([41, 41]).render().unwrap()
}

fn hue(drawn: &VolumePicture, x: usize, y: usize) -> &'static str {
    let channels = ["red", "green", "blue"].into_iter().zip(drawn.picture.pixels()[y * 41 + x]);
    channels.max_by_key(|channel| channel.1).filter(|channel| channel.1 > 60).map_or("dark", |channel| channel.0)
}

#[test]
fn what_is_nearer_hides_what_is_further_from_every_side() {
    let seen = |facing| hue(&draw("x + y + z", "-1: #f00, 1: #00f", facing), 20, 20);
    let facings = [[90.0, 0.0], [-90.0, 0.0], [0.0, 0.0], [180.0, 0.0], [0.0, -90.0], [0.0, 90.0], [-40.0, -30.0]];
    assert_eq!(facings.map(seen), ["red", "blue", "blue", "red", "blue", "red", "blue"]);
}

#[test]
fn looking_north_east_is_right_and_up_is_up() {
    let drawn =
        draw("if(y > 0, if(x > 0, 2, 1), 0)", "0: #0000, 0.5: #0000, 0.6: #f00, 1.4: #f00, 2: #0f0", [0.0, 0.0]);
    assert_eq!([hue(&drawn, 10, 15), hue(&drawn, 30, 15), hue(&drawn, 20, 27)], ["red", "green", "dark"]);
}

#[test]
fn even_mist_shows_no_seams_between_bricks_and_is_as_thick_at_any_step() {
    let row = |step: u32| {
        let volume = Volume::new(&generator(), "1", grid([0; 3], [400 / step, 400 / step, 40 / step], step)).unwrap();
        let drawn =
            volume.with_ramp("#ffffff08, #ffffff08".parse().unwrap()).facing(0.0, 0.0).with_size([99, 99]).render();
        Vec::from_iter(drawn.unwrap().picture.pixels()[49 * 99..][20..80].iter().map(|pixel| pixel[0]))
    };
    let (fine, coarse) = (row(1), row(2));
    assert!(fine[0] > 80 && fine.windows(2).all(|pair| pair[0].abs_diff(pair[1]) <= 3), "{fine:?}");
    assert!(fine.iter().zip(&coarse).all(|(a, b)| a.abs_diff(*b) <= 4), "{fine:?} {coarse:?}");
}

#[test]
fn a_field_that_the_ramp_leaves_clear_is_reported_empty() {
    let is_empty = |field| draw(field, "#fff0, #ffff", [30.0, -20.0]).is_empty;
    assert_eq!(["0", "-1 / 0", "0 / 0", "n(x, y, z)", "1 / 0"].map(is_empty), [true, true, true, false, false]);
}
