//! `water_level` and `waterfalls`.

use crate::support::{Blocks, column, generator, square};

const SIDES: [[i32; 3]; 5] = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, -1, 0]];

/// Flat ground up to y = 3, under water that is higher in the east.
const STEP: &str =
    "min_y = 0\nmax_y = 15\nsea_level = 5\nwater_level = 'if(x > 0, 9, sea_level)'\nfields.density = '4 - y'";

#[test]
fn a_step_in_the_level_is_a_bank_unless_it_is_a_waterfall() {
    let across = |more: &str| [-1, 0, 1, 2].map(|x| column(&generator(&format!("{STEP}\n{more}"), 0), x, 0));
    let (low, high) = ("stone 0..4, water 4..6, air 6..16", "stone 0..4, water 4..10, air 10..16");
    assert_eq!(across(""), [low, low, "stone 0..10, air 10..16", high]);
    assert_eq!(across("waterfalls = 'z == 0'"), [low, high, "stone 0..9, water 9..10, air 10..16", high]);
}

#[test]
fn builders_ice_and_plants_follow_the_level() {
    let text = "min_y = 0\nmax_y = 15\nsea_level = -1\nwater_level = 'if(x > 0, 9, -1)'\nfields.density = '4 - y'
        blocks = { mud = {}, turf = {}, ice = {}, weed.kind = 'plant', pad.kind = 'plant' }
        [builders]
        mud = { everywhere = true, under = 'water', layers = [{ block = 'mud' }] }
        turf = { everywhere = true, layers = [{ block = 'turf' }] }
        ice = { everywhere = true, kind = 'ice', block = 'ice', where = 'z > 0 and water_level == 9' }
        [features]
        weed = { kind = 'plant', block = 'weed', habitat = 'water', spacing = 1 }
        pad = { kind = 'plant', block = 'pad', habitat = 'water_surface', spacing = 1 }";
    let at = |x, z| column(&generator(text, 0), x, z);
    assert_eq!(at(0, 0), "stone 0..3, turf 3..4, air 4..16");
    assert_eq!(at(1, 0), "stone 0..9, turf 9..10, air 10..16");
    assert_eq!(at(5, 0), "stone 0..3, mud 3..4, weed 4..5, water 5..10, pad 10..11, air 11..16");
    assert_eq!(at(5, 1), "stone 0..3, mud 3..4, water 4..9, ice 9..10, air 10..16");
}

#[test]
fn no_water_stands_against_air_whatever_the_level_and_the_land() {
    for level in
        ["40 + 20 * n(x + 99, z)", "if(n(x, z) > 0, 60, min_y - 1)", "30 * sqrt(n(x, z)) + 30", "1e30 * n(x, z)"]
    {
        let text = format!(
            "min_y = 0\nmax_y = 79\nseal_caves = true\ndrop_lone_blocks = true\nwater_level = '{level}'
            noise.n.wavelength = 25
            fields = {{ density = '35 + 40 * n(x, y, z) - y', caves = 'n(x + 500, y, z) - 0.2' }}"
        );
        let blocks = Blocks::of(&generator(&text, 7), square(0, 0, 48));
        assert!(blocks.of_name("water").count() > 1000);
        let leak =
            blocks.of_name("water").find(|&at| SIDES.iter().any(|&side| blocks.name_at(at, side) == Some("air")));
        assert_eq!(leak, None, "{level}");
    }
}
