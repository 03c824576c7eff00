//! Maps and renders show what is there.

use terrane::picture::{Along, Camera, Map, Picture};
use terrane::{BlockPos, ChunkSource, ColumnPos};

use crate::support::generator;

/// Sea to the west. To the east, red ground in the north and green in the south, over a cave with a wall on it.
fn source() -> ChunkSource {
    let text = "min_y = 0\nmax_y = 99\nsea_level = 20
        fields.density = 'y < if(x < 0, 5, 30) or (y < 60 and x >= 60 and x < 64)'
        fields.caves = 'x > 10 and y >= 10 and y < 15'
        blocks = { red = '#f00', green = '#0f0' }
        builders = { red.layers = [{ block = 'red' }], green.layers = [{ block = 'green' }] }
        biomes.sea = { where = 'x < 0', color = '#00f' }
        biomes.north = { where = 'z < 0', builders = 'red', color = '#0f0' }
        biomes.south = { builders = 'green', color = '#f00' }";
    generator(text, 0).into()
}

fn pixel(picture: &Picture, x: u32, y: u32) -> [u8; 3] {
    picture.pixels()[(y * picture.size()[0] + x) as usize]
}

/// The strongest of red, green and blue.
fn hue(picture: &Picture, x: u32, y: u32) -> &'static str {
    ["red", "green", "blue"].into_iter().zip(pixel(picture, x, y)).max_by_key(|channel| channel.1).unwrap().0
}

#[test]
fn a_map_has_north_up_and_east_right_at_every_scale() {
    for scale in [1, 2, 3, 16, 1000] {
        let map = Map::new(ColumnPos::new(0, 0), [40, 30], scale).unwrap();
        let corners = |picture: Picture| [(2, 2), (37, 2), (37, 27)].map(|(x, y)| hue(&picture, x, y));
        assert_eq!(corners(map.relief(&source()).unwrap()), ["blue", "red", "green"], "{scale}");
        assert_eq!(corners(map.biomes(&source()).unwrap()), ["blue", "green", "red"], "{scale}");
    }
}

#[test]
fn relief_is_lit_from_the_north_west() {
    let ridge = generator("fields.density = '200 - y - abs(x) / 2'", 0).into();
    let picture = Map::new(ColumnPos::new(0, 0), [40, 3], 4).unwrap().relief(&ridge).unwrap();
    assert!(pixel(&picture, 10, 1)[0] > pixel(&picture, 30, 1)[0] + 20);
}

#[test]
fn a_slice_shows_sky_sea_soil_and_caves_at_their_heights() {
    let slice = |x, along| Map::new(ColumnPos::new(x, -5), [100, 100], 1).unwrap().slice(&source(), along).unwrap();
    let picture = slice(0, Along::X);
    assert_eq!(picture.size(), [100, 100]);
    assert_eq!([hue(&picture, 10, 99 - 20), hue(&picture, 80, 99 - 29)], ["blue", "red"]);
    assert!(pixel(&picture, 80, 99 - 12) < [40; 3] && pixel(&picture, 80, 99 - 30) == pixel(&picture, 0, 0));
    assert_eq!([hue(&slice(5, Along::Z), 54, 99 - 29), hue(&slice(5, Along::Z), 55, 99 - 29)], ["red", "green"]);
}

#[test]
fn a_render_has_sky_above_the_right_ground_below_and_shadows_away_from_the_sun() {
    let camera = Camera::at(BlockPos::new(0, 70, -40)).facing(0.0, -25.0).with_distance(200).with_size([64, 48]);
    let ahead = camera.render(&source()).unwrap();
    assert_eq!([hue(&ahead, 32, 0), hue(&ahead, 8, 40), hue(&ahead, 56, 40)], ["blue", "blue", "red"]);

    let down = Camera::at(BlockPos::new(50, 90, 40)).facing(0.0, -90.0).with_distance(200).with_size([9, 9]);
    let [lit, shaded] =
        [270.0, 90.0].map(|heading| pixel(&down.with_sun(heading, 40.0).render(&source()).unwrap(), 4, 4)[1]);
    assert!(lit > shaded + 50, "{lit} {shaded}");
}

#[test]
fn a_camera_can_be_anywhere_but_its_settings_must_be_in_range() {
    for [x, y, z] in
        [[20, 12, 0], [20, 25, 0], [-20, 10, 0], [0, -50, 0], [0, 5000, 0], [1_000_000_000, 50, -1_000_000_000]]
    {
        for pitch in [-90.0, 0.0, 90.0] {
            let camera = Camera::at(BlockPos::new(x, y, z)).facing(90.0, pitch).with_distance(40).with_size([9, 9]);
            assert_eq!(camera.render(&source()).unwrap().pixels().len(), 81);
        }
    }
    let camera = Camera::at(BlockPos::new(0, 50, 0));
    for bad in [
        camera.with_size([0, 5]),
        camera.with_distance(1 << 30),
        camera.facing(f32::NAN, 0.0),
        camera.with_field_of_view(180.0),
    ] {
        assert!(bad.render(&source()).unwrap_err().to_string().contains("must be from"));
    }
    assert!(Map::new(ColumnPos::new(999_999_990, 0), [100, 100], 1).is_err());
}
