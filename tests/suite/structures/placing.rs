//! Where structures stand.

use std::collections::BTreeSet;

use terrane::{BlockPos, ColumnPos, Device, Generator, Seed, compare};

use super::files::Build;
use super::{FLAT, load, name_at, placing, try_placing};
use crate::support::{Blocks, chunks, column, generator, square};

const HILLS: &str =
    "min_y = 0\nmax_y = 95\nsea_level = 30\nnoise.n.wavelength = 60\nfields.density = '36 + 22 * n(x, z) - y'
    blocks = { grass = {}, dirt = {}, mark = {} }
    builders.soil = { everywhere = true, layers = [{ block = 'grass' }, { block = 'dirt', depth = 2 }] }\n";

#[test]
fn a_structure_512_wide_has_its_corner_where_asked_and_changes_no_other_chunk() {
    let file =
        Build::new([512, 2, 300], |[x, y, z]| if [x, y, z] == [0, 1, 0] { "gold_block" } else { "bricks" }.into())
            .schem();
    let (generator, bare) = (placing(&file, "at = [-100, 20, 7]\nturn = 270"), generator(FLAT, 1));
    let found = generator.locate_feature("it", ColumnPos::new(900_000_000, -5)).unwrap().unwrap();
    assert_eq!(found.corners, [BlockPos::new(-100, 20, 7), BlockPos::new(199, 21, 518)]);
    let names = [[-100, 21, 518], [199, 20, 7], [200, 20, 7], [199, 20, 6], [-101, 20, 518], [-100, 20, 519]]
        .map(|at| name_at(&generator, at));
    assert_eq!(names, ["gold_block", "bricks", "air", "air", "air", "air"]);
    let [with, without] = [&generator, &bare].map(|generator| chunks(generator, square(48, 256, 320)));
    assert_eq!(with.values().zip(without.values()).filter(|(a, b)| a != b).count(), 20 * 33);
    assert_eq!(
        compare(&generator, square(200, 520, 8), [&Device::cpu(), &Device::reference()]).unwrap().mismatch,
        None
    );
}

#[test]
fn a_pinned_structure_ousts_scattered_ones_and_trees_that_come_before_it() {
    let text = format!(
        "{FLAT}blocks = {{ log = {{}}, hut = {{}} }}\n[features]
        tree = {{ kind = 'tree', trunk = 'log', leaves = 'log', spacing = 5 }}
        hut = {{ kind = 'template', layers = ['aaa aaa'], legend.a = 'hut', spacing = 12 }}
        it = {{ kind = 'template', file = 'it.dat', at = [0, 0], sink = 1 }}"
    );
    let file = Build::new([60, 9, 60], |[_, y, _]| if y % 8 == 0 { "bricks" } else { "structure_void" }.into()).schem();
    let blocks = Blocks::of(&Generator::new(&load(&text, &file).unwrap(), Seed::new(1)).unwrap(), square(32, 32, 48));
    assert_eq!(blocks.of_name("minecraft:bricks").count(), 7200);
    for name in ["log", "hut"] {
        let is_inside = |at: BlockPos| (0..60).contains(&at.x) && (0..60).contains(&at.z);
        assert!(blocks.of_name(name).count() > 50 && !blocks.of_name(name).any(is_inside), "{name}");
    }
}

#[test]
fn variants_are_drawn_by_weight() {
    let variant = |name, weight| format!("{{ layers = ['a'], legend.a = 'a:{name}', weight = {weight} }}");
    let variants = [variant("common", 3), variant("rare", 1), variant("never", 0)].join(", ");
    let text = format!("{FLAT}features.a = {{ kind = 'template', spacing = 4, variants = [{variants}] }}");
    let blocks = Blocks::of(&generator(&text, 1), square(0, 0, 80));
    let counts = ["a:common", "a:rare", "a:never"].map(|name| blocks.of_name(name).count());
    assert!(counts[0] + counts[1] == 1600 && counts[1].abs_diff(400) < 60, "{counts:?}");
}

#[test]
fn a_structure_under_water_is_covered_and_flooded() {
    let keys =
        "habitat = 'water', layers = ['m', 'f', 'a'], legend = { m = 'mark', f = 'minecraft:oak_fence', a = 'air' }";
    let blocks = Blocks::of(
        &generator(&format!("{HILLS}features.a = {{ kind = 'template', spacing = 4, {keys} }}"), 1),
        square(0, 0, 80),
    );
    let found = BTreeSet::from_iter(
        blocks.of_name("mark").map(|at| [-1, 1, 2].map(|up| blocks.name_at(at, [0, up, 0]).unwrap())),
    );
    assert_eq!(found, [["grass", "minecraft:oak_fence[waterlogged=true]", "water"]].into());
}

#[test]
fn a_pinned_structure_in_the_sea_is_flooded_unless_it_is_buried_or_said_to_be_dry() {
    let inside = |keys: &str, y| {
        let sea = FLAT.replace("sea_level = -1", "sea_level = 30");
        name_at(
            &generator(
                &format!("{sea}features.a = {{ kind = 'template', layers = ['a'], legend.a = 'air', {keys} }}"),
                1,
            ),
            [0, y, 0],
        )
    };
    assert_eq!(
        [inside("at = [0, 0]", 10), inside("at = [0, 0], habitat = 'land'", 10), inside("at = [0, 5, 0]", 5)],
        ["water", "air", "air"]
    );
}

#[test]
fn a_scattered_file_keeps_off_cliffs_and_shores_unless_told_otherwise() {
    let file = Build::new([9, 1, 9], |[x, _, z]| if x % 8 == 0 && z % 8 == 0 { "gold_block" } else { "bricks" }.into())
        .schem();
    let drops = |keys: &str| {
        let text = format!("{HILLS}features.a = {{ kind = 'template', file = 'it.dat', spacing = 14{keys} }}");
        let generator = Generator::new(&load(&text, &file).unwrap(), Seed::new(1)).unwrap();
        let corners = Vec::from_iter(Blocks::of(&generator, square(0, 0, 128)).of_name("minecraft:gold_block"));
        corners.iter().map(|at| generator.height(at.column()).unwrap().unwrap().abs_diff(at.y - 1)).max().unwrap()
    };
    assert!(drops("") == 3 && drops(", uneven = 1") == 1 && drops(", uneven = 4096") > 4);
}

#[test]
fn a_structure_underground_is_within_its_heights_and_under_cover() {
    let keys = "habitat = 'underground', y = [15, 90], layers = ['m', 'a', 'a'], legend = { m = 'mark', a = 'air' }";
    let generator = generator(&format!("{HILLS}features.a = {{ kind = 'template', spacing = 6, {keys} }}"), 1);
    let marks = Vec::from_iter(Blocks::of(&generator, square(0, 0, 48)).of_name("mark"));
    assert!(marks.iter().all(|at| (15..=generator.height(at.column()).unwrap().unwrap() - 5).contains(&at.y)));
    assert!(BTreeSet::from_iter(marks.iter().map(|at| at.y)).len() > 15);
}

#[test]
fn a_structure_can_stand_on_the_floor_of_a_cave() {
    let cave = "fields.caves = 'y > 2 and y < 7'\nfeatures.a = { kind = 'template', spacing = 1, habitat = 'cave_floor', layers = ['m'], legend.m = 'a:m' }";
    assert_eq!(
        column(&generator(&format!("{FLAT}{cave}"), 1), 0, 0),
        "stone 0..3, a:m 3..4, air 4..7, stone 7..10, air 10..64"
    );
}

#[test]
fn levelled_ground_keeps_its_soil_and_eases_into_the_slope() {
    let slope = HILLS.replace("22 * n(x, z)", "x").replace("sea_level = 30", "sea_level = 0");
    let keys = "at = [0, 0], level = 12, layers = ['mmmmmmmmm'], legend.m = 'mark'";
    let generator = generator(&format!("{slope}features.a = {{ kind = 'template', {keys} }}"), 1);
    assert_eq!(
        [0, 8].map(|x| column(&generator, x, 0)),
        ["stone 0..37, dirt 37..39, grass 39..40, mark 40..41, air 41..96"; 2]
    );
    let blocks = Blocks::of(&generator, square(0, 0, 32));
    let tops = Vec::from_iter(blocks.of_name("grass").filter(|at| at.z == 0 && at.x.abs() < 30).map(|at| at.y));
    assert_eq!((tops.len(), tops[0], tops[58]), (59, 6, 64));
    assert!(tops.array_windows().all(|[west, east]| (0..=2).contains(&(east - west))), "{tops:?}");
}

#[test]
fn levelling_lets_no_water_out() {
    let keys = "at = [0, 20, 0], level = 20, layers = ['m'], legend.m = 'mark'";
    let generator =
        generator(&format!("{}features.a = {{ kind = 'template', {keys} }}", HILLS.replace("36 + 22", "30 + 15")), 1);
    let blocks = Blocks::of(&generator, square(0, 0, 32));
    let is_held = |at| {
        [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, -1, 0]]
            .iter()
            .all(|&side| blocks.name_at(at, side) != Some("air"))
    };
    assert!(blocks.of_name("water").count() > 1000 && blocks.of_name("water").all(is_held));
}

#[test]
fn locate_finds_the_nearest_that_really_stands() {
    let features =
        "[features]\nhut = { kind = 'template', layers = ['m'], legend.m = 'mark', spacing = 40, chance = 0.3 }
        pole = { kind = 'plant', block = 'a:pole', height = 3, spacing = 20, chance = 0.3 }
        never = { kind = 'boulder', block = 'dirt', spacing = 9, chance = 0 }";
    let generator = generator(&format!("{HILLS}{features}"), 1);
    let blocks = Blocks::of(&generator, square(0, 0, 256));
    for ((name, block), [x, z]) in [("hut", "mark"), ("pole", "a:pole")]
        .into_iter()
        .flat_map(|it| [[0, 0], [70, -50], [-33, 90]].map(|at| (it, at)))
    {
        let nearest = blocks.of_name(block).min_by_key(|at| ((at.x - x).pow(2) + (at.z - z).pow(2), at.y));
        assert_eq!(generator.locate_feature(name, ColumnPos::new(x, z)).unwrap().map(|found| found.position), nearest);
    }
    assert_eq!(
        ["never", "unknown"].map(|name| generator.locate_feature(name, ColumnPos::new(0, 0))),
        [Ok(None), Ok(None)]
    );
}

#[test]
fn a_presets_cabin_can_be_given_a_file_and_a_place() {
    let text = "extends = 'overworld'\n[features.cabin]\nfile = 'it.dat'\nat = [5, 200, 5]";
    let world = load(text, &Build::row(&["bricks"]).schem()).unwrap();
    assert_eq!(name_at(&Generator::new(&world, Seed::new(1)).unwrap(), [5, 200, 5]), "bricks");
}

#[test]
fn keys_that_cannot_take_effect_are_refused() {
    let file = Build::new([60, 1, 1], |_| "bricks".into()).schem();
    for (keys, message) in [
        ("", "needs `spacing`"),
        ("spacing = 20", "at least 30"),
        ("spacing = 40\nlevel = 20", "at least 50"),
        ("at = [0, 0]\nrotation = 90", "is called `turn`"),
        ("at = [1]", "`[x, y, z]`"),
        ("at = [0, 0]\nchance = 0.5", "placed with `at`"),
        ("at = [0, 9, 0]\nsink = 1", "height is given"),
        ("at = [0, 0]\nturn = 45", "0, 90, 180, 270"),
        ("at = [0, 0]\nlevel = 33", "from 0 to 32"),
        ("at = [0, 0]\nloot = 'a:b'", "no chest"),
        ("at = [0, 0]\nlayers = ['a']", "together with `file`"),
        ("at = [1.000, 0]", "two ways"),
    ] {
        let error = try_placing(&file, keys).map(drop).unwrap_err();
        assert!(error.message().contains(message), "{error}");
    }
    assert!(placing(&file, "at = [0, 64, 0]").world().warnings()[0].contains("cut off"));
}
