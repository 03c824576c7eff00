//! Bad world files get an error at their place, and files saved in other ways read as the clean one does.

use terrane::{ChunkPos, World};

use crate::support::{SMALL, generator};

/// `text` has a `▸` where the error must point.
#[track_caller]
pub fn refused(text: &str, message: &str) {
    let before = &text[..text.find('▸').unwrap()];
    let place = (before.matches('\n').count() + 1, before.rsplit('\n').next().unwrap().chars().count() + 1);
    let error = World::parse(&text.replace('▸', "")).expect_err(text);
    assert!(error.to_string().contains(message), "{error}");
    assert_eq!(error.place(), Some(place), "{error}");
}

#[track_caller]
fn expression(text: &str, message: &str) {
    refused(&format!("[noise.hills]\nwavelength = 9\n[fields]\n'höhe' = 3\nheight = 4\ndensity = \"{text}\""), message);
}

#[track_caller]
fn noise(settings: &str, message: &str) {
    refused(&format!("[fields]\ndensity = 0\n[noise.hills]\n{settings}"), message);
}

#[test]
fn a_near_name_is_suggested() {
    expression("höhe + ▸hieght", "did you mean `height`?");
    expression("▸hils(x, z)", "did you mean `hills`?");
    expression("▸smothstep(0, 1, x)", "did you mean `smoothstep`?");
    expression("▸Y", "did you mean `y`?");
    noise("▸wavelenght = 5", "did you mean `wavelength`?");
    noise("wavelength = 5\nfractal = ▸'riged'", "did you mean `ridged`?");
    refused("[fields]\ndensity = 1\n▸cave = 1", "did you mean `caves`?");
    refused("[fields]\ndensity = 1 # a cave\n▸cave = 1", "did you mean `caves`?");
    World::parse("[fields]\ndensity = '1 - cave'\ncave = 1").unwrap();
    refused("fields.density = 1\nseed = ▸5", "`--seed`");
    refused("fields.density = 1\nnoise.▸spline.wavelength = 9", "cannot name a noise");
    refused("fields.density = 1\nbuilders.b = { kind = 'plugin', fields = [▸'x * 2'] }", "a field's name");
    refused("[▸feilds]\ndensity = 0", "did you mean `fields`?");
    assert!(World::preset("overwrld").unwrap_err().to_string().contains("did you mean `overworld`?"));
}

#[test]
fn bad_syntax_is_shown_where_it_is() {
    expression("1 +▸", "the expression ends");
    expression("-▸", "the expression ends");
    expression("(1 + 2▸", "`)`");
    expression("1 ▸2", "expected an operator");
    expression("min(1, ▸, 2)", "found `,`");
    expression("▸2x", "needs its `*`");
    expression("▸1e99", "too large");
    expression("x ▸^ 2", "pow(a, b)");
    expression("x ▸** 2", "pow(a, b)");
    expression("1 ▸− y", "keyboard's minus");
    expression("0 < x ▸< 1", "chained");
    expression("spline(x, 0▸, 1)", "expected `:`");
    expression(&format!("{}▸{}1", "(".repeat(101), "(".repeat(50_000)), "nested more than 100");
    refused("[fields]\ndensity = '''\n  1 +\n  ▸* 2'''", "found `*`");
    refused("[fields]\ndensity = ▸\"1 +\\t* 2\"", "found `*`");
    refused("[fields]\nh▸öhe = 1", "put it in quotes");
    refused("[fields]\ndensity = 1\n▸density = 2", "duplicate key");
}

#[test]
fn bad_calls_say_how_to_write_them() {
    expression("hills(▸2 * x, z)", "must be `x`, `x` plus an offset, or a constant");
    expression("hills(x, ▸y)", "must be `z`");
    expression("hills(▸5 - x, z)", "must be `x`");
    expression("▸hills(x)", "hills(x, z)");
    expression("▸hills + 1", "is a noise");
    expression("▸clamp(x, 1)", "clamp(a, low, high)");
    expression("terrace(x, ▸0, 0.5)", "above 0");
    expression("terrace(x, 4, ▸2)", "from 0 to 1");
    expression("interpolate(x, ▸3)", "power of two");
    expression("spline(x, 1: 0, ▸1: 1)", "after the one before");
    expression("spline(x, 0: 0, ▸z: 1)", "must be a constant");
    expression("▸slope(slope(slope(slope(slope(x)))))", "nest more than 4");
}

#[test]
fn bad_settings_name_their_range() {
    noise("wavelength = ▸0", "from 0.5 to 10000000");
    noise("wavelength = ▸nan", "must be a number");
    noise("wavelength = ▸'200'", "without quotes");
    noise("wavelength = ▸[1, 2]", "a list of 3");
    noise("wavelength = 8\noctaves = ▸6", "fewer octaves");
    noise("wavelength = 8\noctaves = ▸1.5", "whole number");
    noise("wavelength = 8\noctaves = ▸1000000000", "from 1 to 32");
    noise("wavelength = 8\noctaves = 3\nweights = ▸[1, 2]", "2 weights for 3 octaves");
    noise("wavelength = 8\nweights = ▸[0, 0]", "above 0");
    noise("wavelength = 8\nmeasure = ▸'border'", "cellular");
    refused("[fields]\ndensity = 0\n▸[noise.hills]\noctaves = 2", "needs `wavelength`");
    refused("min_y = 10\nmax_y = ▸5", "1 to 4096 blocks high");
    refused("▸[fields]\nheight = 1", "needs a field called `density`");
    refused("▸", "needs a field called `density`");
    refused("[fields]\ndensity = 0\n▸sea_level = 5", "at the top of the file");
    refused("[fields]\n▸'a b' = 5", "cannot name a field");
    assert!(World::parse(&"#".repeat(2 << 20)).unwrap_err().message().contains("limit of 1 MiB"));
}

#[test]
fn a_cycle_is_spelt_out() {
    refused("[fields]\ndensity = 'a'\na = 'b'\nb = '1 + ▸a'", "a → b → a");
    refused(
        "[fields]\ndensity = 'g(x, z)'\n[noise.g]\nwavelength = 9\nkind = 'gullies'\nfollows = ▸'density'",
        "density → density",
    );
}

#[test]
fn a_file_saved_in_other_ways_gives_the_same_chunks() {
    let chunk = |text: &str| generator(text, 1).chunk(ChunkPos::new(0, 0)).unwrap();
    for text in [
        format!("\u{feff}{SMALL}"),
        SMALL.replace('\n', "\r\n"),
        SMALL.replace(' ', "\t"),
        SMALL.replace("= 60", "= 60.0").replace("octaves = 3", "octaves = 3.0"),
        SMALL.replace("height = ", "\"ऊँचाई\" = ").replace("height", "ऊँचाई"),
    ] {
        assert!(chunk(&text) == chunk(SMALL), "{text}");
    }
}

#[test]
fn a_name_means_the_same_however_its_accents_are_composed() {
    let chunk = |name: &str| {
        let text = SMALL.replace("noise.hills", "noise.'hügel'").replace("hills", name).replacen("hügel", name, 1);
        generator(&text, 1).chunk(ChunkPos::new(0, 0)).unwrap()
    };
    assert!(chunk("hu\u{308}gel") == chunk("h\u{fc}gel"));
}

#[test]
fn no_small_change_to_a_world_file_causes_a_panic() {
    let mut refusals = 0;
    for (at, _) in SMALL.char_indices() {
        for replacement in ["", "\"", "(", "é", "-", "9e9", "\n", "[", ","] {
            let error = World::parse(&format!("{}{replacement}{}", &SMALL[..at], &SMALL[at + 1..])).err();
            refusals += usize::from(error.inspect(|error| assert!(error.place().is_some())).is_some());
        }
    }
    assert!(refusals > 1000);
}
