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

#[test]
fn water_that_a_builder_lays_looks_like_water_at_any_height_and_scale() {
    let text = "fields.density = '100 + x / 8 - y'
        builders.pool = { everywhere = true, layers = [{ block = 'water', depth = 3 }] }";
    let source = generator(text, 0).into();
    for scale in [1, 3, 40] {
        let picture = Map::new(ColumnPos::new(0, 0), [64, 3], scale).unwrap().relief(&source).unwrap();
        assert!(picture.pixels().iter().all(|&[red, _, blue]| blue > red.max(40)), "{scale}: {:?}", picture.pixels());
    }
}

#[test]
fn a_slice_has_sky_under_an_overhang_and_darkness_where_air_is_shut_in_or_carved() {
    // From the west: a long ledge, a hollow, an arch across the slice, and a cave with a shaft.
    let text = "min_y = 0\nmax_y = 59\nsea_level = -1\n[fields]
        gap = 'y >= 20 and y < 30 and (x < 40 or (x > 50 and x < 60) or (x > 70 and x < 75))'
        density = 'y < if(x < 5 or (x > 64 and x < 80 and z > 9), 20, 40) and not gap'
        caves = '(y >= 20 and y < 30 and x > 85 and x < 95) or (y < 10 and x > 20 and x < 30) or (x == 86 and y >= 20)'";
    let map = Map::new(ColumnPos::new(50, 8), [100, 1], 1).unwrap();
    let picture = map.slice(&generator(text, 0).into(), Along::X).unwrap();
    assert_eq!(
        [38, 55, 72, 92].map(|x| pixel(&picture, x, 59 - 25) == pixel(&picture, 0, 0)),
        [true, false, true, false]
    );
    assert_ne!(pixel(&picture, 25, 55), pixel(&picture, 0, 0), "a cave that reaches the floor");
}

#[test]
fn a_cave_fades_into_darkness_and_not_into_sky() {
    let source = generator("sea_level = -99\nfields = { density = '90 - y', caves = 'y > 20 and y < 40' }", 0).into();
    let camera = Camera::at(BlockPos::new(0, 30, 0)).facing(0.0, 0.0).with_distance(100).with_size([33, 33]);
    let picture = camera.render(&source).unwrap();
    assert!((15..18).all(|y| pixel(&picture, 16, y) < [20; 3]), "{:?}", pixel(&picture, 16, 16));
    assert!(pixel(&picture, 16, 32) > [40; 3]);
}

#[test]
fn a_render_shows_the_bands_of_a_cliff_on_a_chunks_border() {
    let text = "fields.density = 'y < if(z < 0, 200, 70)'\nblocks = { red = '#f00', green = '#0f0' }
        builders.a = { kind = 'bands', everywhere = true, bands = [{ block = 'red' }, { block = 'green' }] }";
    let camera = Camera::at(BlockPos::new(0, 100, 6)).facing(0.0, 0.0).with_distance(50).with_size([40, 40]);
    let picture = camera.render(&generator(text, 0).into()).unwrap();
    let hues = Vec::from_iter((0..40).map(|y| hue(&picture, 20, y)));
    assert!(hues.windows(2).filter(|pair| pair[0] != pair[1]).count() >= 8 && !hues.contains(&"blue"), "{hues:?}");
}
