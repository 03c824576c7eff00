//! Where plants grow, and the shapes of logs, bushes, bamboo, mushrooms, roots and veins.

use crate::support::{Blocks, column, generator, refusal, square};

/// A cave at y = 3 to 7, an overhang at 10 to 14 and a cave at 17 to 21, under ground that ends at 24.
const STOREYS: &str = "min_y = 0\nmax_y = 31\nsea_level = -1\nblocks.p.kind = 'plant'
fields = { density = 'y < 25 and (y < 10 or y > 14)', caves = 'y >= 3 and y < 8 or y >= 17 and y < 22' }\n";

const MEADOW: &str = "min_y = 0\nmax_y = 47\nsea_level = -1\nfields.density = '10 - y'
blocks = { wood = {}, root = {}, slate = {}, ore = {}, deep_ore = {}, leaves.kind = 'leaves', p.kind = 'plant' }\n[features]\n";

const TREE: &str = "tree = { kind = 'tree', trunk = 'wood', leaves = 'leaves', spacing = 12, height = 8 }\n";

const SIDES: [[i32; 3]; 4] = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]];

fn heights(more: &str, keys: &str) -> Vec<i32> {
    let text = format!("{STOREYS}{more}\nfeatures.p = {{ kind = 'plant', block = 'p', spacing = 1, {keys} }}");
    let mut heights = Vec::from_iter(Blocks::of(&generator(&text, 0), square(8, 8, 8)).of_name("p").map(|at| at.y));
    heights.sort();
    heights.dedup();
    heights
}

fn meadow(features: &str) -> Blocks {
    Blocks::of(&generator(&format!("{MEADOW}{features}"), 3), square(0, 0, 48))
}

#[test]
fn a_plant_keeps_to_its_heights_and_its_kind_of_hollow() {
    assert_eq!(heights("", "habitat = 'cave_floor'"), [3, 10, 17]);
    assert_eq!(heights("", "habitat = 'cave_floor', y = [4, 17]"), [10, 17]);
    assert_eq!(heights("", "habitat = 'cave_roof', within = 'cave'"), [7, 21]);
    assert_eq!(heights("", "habitat = 'cave_roof', within = 'overhang'"), [14]);
    assert_eq!([heights("", "y = [0, 24]"), heights("", "y = [25, 25]")], [vec![], vec![25]]);
    assert_eq!(heights("lakes.a = { block = 'water', level = 6 }", "habitat = 'flooded_cave', height = 9"), [3, 4, 5]);
}

#[test]
fn with_every_a_plant_takes_each_floor_of_its_column() {
    let text = format!(
        "{STOREYS}features.p = {{ kind = 'plant', block = 'p', spacing = 1, habitat = 'cave_floor', every = true }}"
    );
    assert_eq!(column(&generator(&text, 0), 3, 3).matches("p ").count(), 3);
    assert_eq!(column(&generator(&text.replace("true", "false"), 0), 3, 3).matches("p ").count(), 1);
}

#[test]
fn a_plant_hangs_from_leaves_or_clings_to_trunks_also_across_chunks() {
    let hanging = meadow(&format!(
        "{TREE}p = {{ kind = 'plant', block = 'p', habitat = 'hanging', height = [1, 3], spacing = 1 }}"
    ));
    assert!(hanging.of_name("p").count() > 1000);
    assert!(hanging.of_name("p").all(|at| matches!(hanging.name_at(at, [0, 1, 0]), Some("p" | "leaves"))));

    // It comes after the tree, wherever the file has it.
    let clinging = meadow(&format!(
        "p = {{ kind = 'plant', block = 'p', habitat = 'wall', on = 'wood', height = 20, spacing = 1 }}\n{TREE}"
    ));
    assert_eq!(clinging.of_name("p").count(), 0);
    let clinging = meadow(&format!(
        "p = {{ kind = 'plant', block = 'p', habitat = 'wall', on = 'wood', height = [1, 20], spacing = 1 }}\n{TREE}"
    ));
    assert!(clinging.of_name("p").count() > 500);
    assert!(
        clinging
            .of_name("p")
            .all(|at| SIDES.iter().any(|&side| clinging.name_at(at, side).is_none_or(|it| it == "wood")))
    );
    let is_covered = |foot, [x, _, z]: [i32; 3]| {
        (0..8).any(|up| clinging.name_at(foot, [x, up, z]).is_none_or(|it| it == "p" || it == "wood" && up == 0))
    };
    assert!(
        clinging.of_name("wood").filter(|at| at.y == 10).all(|foot| SIDES.iter().all(|&side| is_covered(foot, side)))
    );
}

#[test]
fn a_plant_grows_on_an_earlier_feature_and_anything_else_says_why_it_cannot() {
    let plant = "p = { kind = 'plant', block = 'p', on = 'wood', spacing = 1 }\n";
    for feature in [
        "f = { kind = 'log', block = 'wood', spacing = 12 }\n",
        "f = { kind = 'boulder', block = 'wood', spacing = 12 }\n",
        "f = { kind = 'template', layers = ['WW WW'], legend.W = 'wood', spacing = 12 }\n",
    ] {
        let blocks = meadow(&format!("{feature}{plant}"));
        assert!(
            blocks.of_name("p").count() > 150
                && blocks.of_name("p").all(|at| blocks.name_at(at, [0, -1, 0]) == Some("wood"))
        );
        assert!(refusal(&format!("{MEADOW}{plant}{feature}")).contains("put `p` after `f`"));
        let error =
            refusal(&format!("{MEADOW}{feature}b = {{ kind = 'boulder', block = 'ore', on = 'wood', spacing = 1 }}"));
        assert!(error.contains("only the feature `f` places `wood`"), "{error}");
    }
}

#[test]
fn a_plant_finds_a_boulder_whose_block_also_lines_caves() {
    let features = "f = { kind = 'boulder', block = 'wood', spacing = 12 }
        p = { kind = 'plant', block = 'p', on = 'wood', spacing = 1 }
        [cave_biomes]\nlush.floor = 'wood'";
    assert!(meadow(features).of_name("p").count() > 150);
}

#[test]
fn a_plant_on_walls_keeps_out_of_a_structure_unless_it_names_its_blocks() {
    let inside = |on: &str| {
        let blocks = meadow(&format!(
            "f = {{ kind = 'template', layers = ['WWW W.W WWW'], legend.W = 'wood', spacing = 12 }}
            p = {{ kind = 'plant', block = 'p', habitat = 'wall', spacing = 1{on} }}"
        ));
        blocks.of_name("p").filter(|&at| SIDES.iter().all(|&side| blocks.name_at(at, side) == Some("wood"))).count()
    };
    assert!(inside("") == 0 && inside(", on = 'wood'") > 30);
}

#[test]
fn a_log_lies_on_level_ground_for_its_whole_length() {
    let text = format!("{MEADOW}f = {{ kind = 'log', block = 'wood', length = [3, 9], spacing = 14 }}");
    let blocks = Blocks::of(&generator(&text.replace("10 - y", "10 + floor(x / 6) / 2 - y"), 1), square(0, 0, 48));
    assert!(blocks.of_name("wood").count() > 100);
    assert!(blocks.of_name("wood").all(|at| blocks.name_at(at, [0, -1, 0]) == Some("stone")));
}

#[test]
fn bushes_bamboo_mushrooms_and_roots_hold_together() {
    for (keys, top) in
        [("shape = 'bush'", 11..=12), ("shape = 'bamboo'", 22..=24), ("shape = 'mushroom', radius = [2, 7]", 17..=17)]
    {
        let blocks = meadow(&format!(
            "t = {{ kind = 'tree', {keys}, trunk = 'wood', leaves = 'leaves', roots = 'root', spacing = 16 }}"
        ));
        assert_eq!(blocks.floating(&["wood", "leaves", "root"], &["stone"]), None, "{keys}");
        assert!(top.contains(&blocks.of_name("leaves").map(|at| at.y).max().unwrap()), "{keys}");
        assert!(blocks.of_name("root").any(|at| at.y < 9) && blocks.of_name("root").any(|at| at.y == 10));
    }
}

#[test]
fn a_vein_is_long_thin_and_joined() {
    let text =
        format!("{MEADOW}v = {{ kind = 'ore', shape = 'vein', block = 'ore', size = 30, y = 24, spacing = 1000 }}");
    let blocks = Blocks::of(&generator(&text.replace("10 - y", "1").replace("1000", "64"), 1), square(128, 128, 128));
    let neighbours = |at| {
        SIDES
            .iter()
            .chain(&[[0, 1, 0], [0, -1, 0]])
            .filter(|&&it| blocks.name_at(at, it).is_none_or(|it| it == "ore"))
            .count()
    };
    let counts = Vec::from_iter(blocks.of_name("ore").map(neighbours));
    assert!((14 * 26..=18 * 30).contains(&counts.len()), "{}", counts.len());
    assert!(counts.iter().all(|&count| count > 0) && counts.iter().sum::<usize>() < counts.len() * 5 / 2);
}

#[test]
fn an_ore_becomes_another_block_in_each_rock() {
    let ore = "o = { kind = 'ore', block = 'ore', size = 30, y = 5, spacing = 9, KEYS }
        [builders]\nb = { kind = 'bands', everywhere = true, to = 5, bands = [{ block = 'slate' }] }";
    let (one, two) = (
        meadow(&ore.replace("KEYS", "replaces = ['stone', 'slate']")),
        meadow(&ore.replace("KEYS", "becomes.slate = 'deep_ore'")),
    );
    assert!(
        two.of_name("deep_ore").count() > 500 && two.of_name("deep_ore").eq(one.of_name("ore").filter(|at| at.y < 5))
    );
    assert!(two.of_name("ore").eq(one.of_name("ore").filter(|at| at.y >= 5)));
}
