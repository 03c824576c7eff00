//! Features cross chunk borders, and no order of generation changes them.

use std::collections::{BTreeMap, HashSet};

use terrane::{BlockId, BlockPos, ChunkPos, Feature, Generator, PluginError, Plugins, Seed, Site, World};

use crate::mistakes::refused;
use crate::support::{Blocks, chunks, generator, preset, square};

const START: &str = "min_y = 0\nmax_y = 79\nsea_level = -1
blocks = { log = {}, ore = {}, mark = {}, sand = {}, leaves.kind = 'leaves', herb.kind = 'plant' }\n";

fn on_flat_ground(features: &str, radius: u32) -> Blocks {
    Blocks::of(
        &generator(&format!("{START}fields.density = '30 - y'\n[features]\n{features}"), 1),
        square(0, 0, radius),
    )
}

#[test]
fn a_forest_is_the_same_in_any_order_and_on_any_number_of_threads() {
    let generator = preset("overworld", 4);
    let middle = generator
        .locate(generator.world().biome_id("jungle").unwrap(), terrane::ColumnPos::new(0, 0))
        .unwrap()
        .unwrap()
        .chunk()
        .origin();
    let area = square(middle.x + 8, middle.z + 8, 104);
    let expected = chunks(&generator.with_threads(1), area);
    assert_eq!(expected.len(), 13 * 13);
    assert!(Blocks::new(generator.world(), expected.clone()).of_name("jungle_leaves").count() > 5000);
    assert!(chunks(&generator.with_threads(8), area) == expected);

    let forward: Vec<ChunkPos> = area.chunks().collect();
    let shuffled = (0..forward.len()).map(|n| forward[n * 71 % forward.len()]).collect();
    for order in [forward.iter().rev().copied().collect(), shuffled, forward] {
        let singly: BTreeMap<_, _> =
            order.into_iter().map(|position| (position, generator.chunk(position).unwrap())).collect();
        assert!(singly == expected);
    }
}

#[test]
fn every_shape_of_tree_is_whole_and_rooted_wherever_borders_cut_it() {
    let mut sizes = HashSet::new();
    for shape in ["round", "slender", "branching", "conifer", "flat", "palm", "weeping", "giant"] {
        for (height, radius) in [(2, 1), (12, 5), (30, 9)] {
            let tree = format!(
                "t = {{ kind = 'tree', shape = '{shape}', trunk = 'log', leaves = 'leaves', spacing = 30, height = {height}, radius = {radius} }}"
            );
            let blocks = on_flat_ground(&tree, 64);
            assert_eq!(blocks.floating(&["log"], &["stone"]), None, "{tree}");
            assert_eq!(blocks.floating(&["log", "leaves"], &["stone"]), None, "{tree}");
            sizes.insert(blocks.of_name("leaves").count());
        }
    }
    assert!(sizes.len() > 20 && !sizes.contains(&0), "{sizes:?}");
}

#[test]
fn ore_comes_in_its_amount_and_is_densest_in_the_middle_of_its_heights() {
    for size in [1, 4, 17, 130] {
        let blocks = on_flat_ground(
            &format!("o = {{ kind = 'ore', block = 'ore', spacing = 16, size = {size}, y = [5, 24] }}"),
            256,
        );
        let heights: Vec<_> = blocks.of_name("ore").map(|position| position.y).collect();
        assert!((heights.len() as f64 / 1024.0 / f64::from(size) - 1.0).abs() < 0.08, "{size}: {}", heights.len());
        assert!(heights.iter().filter(|y| (10..20).contains(*y)).count() > heights.len() * 2 / 3);
    }
}

#[test]
fn where_chance_and_on_decide_which_tries_go_ahead() {
    let herbs = |more: &str| {
        on_flat_ground(&format!("h = {{ kind = 'plant', block = 'herb', spacing = 2, {more} }}"), 64)
            .of_name("herb")
            .collect::<Vec<_>>()
    };
    assert_eq!(herbs("on = 'stone', height = 2").len(), 2 * 4096);
    assert_eq!(herbs("on = 'ore'"), []);
    assert_eq!(herbs("habitat = 'water'"), []);
    assert!((900..1150).contains(&herbs("chance = 0.25").len()));
    let east = herbs("where = 'x >= 0'");
    assert!(east.len() == 2048 && east.iter().all(|herb| herb.x >= 0 && herb.y == 30));
}

#[test]
fn plants_grow_from_the_floors_and_roofs_of_caves() {
    let text = "fields = { density = '30 - y', caves = 'y >= 10 and y < 15' }
        features.up = { kind = 'plant', block = 'herb', habitat = 'cave_floor', spacing = 1, where = 'x == 0', height = 9 }
        features.down = { kind = 'plant', block = 'ore', habitat = 'cave_roof', spacing = 1, where = 'x == 1', height = 2 }";
    let generator = generator(&format!("{START}{text}"), 0);
    assert_eq!(
        crate::support::column(&generator, 0, 0),
        "stone 0..10, herb 10..14, air 14..15, stone 15..30, air 30..80"
    );
    assert_eq!(
        crate::support::column(&generator, 1, 0),
        "stone 0..10, air 10..13, ore 13..15, stone 15..30, air 30..80"
    );
}

#[test]
fn a_template_stands_on_its_foundation_and_is_turned_every_way() {
    let text = "fields.density = '30 - y - 3 * (x - 2 * floor(x / 2))'
        [features.hut]
        kind = 'template'
        spacing = 24
        foundation = 'ore'
        legend = { L = 'log', h = 'leaves' }
        layers = ['..L. .LL. ....', '..h. .... ....']";
    let blocks = Blocks::of(&generator(&format!("{START}{text}"), 1), square(0, 0, 96));
    assert!(blocks.of_name("log").all(|log| blocks.name_at(log, [0, -1, 0]) != Some("air")));
    assert!(blocks.of_name("ore").count() > 20);
    let sides = blocks.of_name("leaves").flat_map(|top| {
        [[1, -1, 0], [-1, -1, 0], [0, -1, 1], [0, -1, -1]]
            .map(|side| (blocks.name_at(top, side) == Some("log")).then_some(side))
    });
    assert_eq!(sides.flatten().collect::<HashSet<_>>().len(), 4);
}

/// The chunks of a square around the origin, which must be the same when each is made by itself, with its own margin.
fn in_any_order(text: &str, radius: u32) -> Blocks {
    let generator = generator(&format!("{START}{text}"), 5);
    let together = chunks(&generator, square(0, 0, radius));
    assert!(together.iter().all(|(&position, chunk)| generator.chunk(position).unwrap() == *chunk));
    Blocks::new(generator.world(), together)
}

/// Rolling ground with huts of 7 by 7 columns, whose walls are `ore` and whose middle is a `mark`.
fn huts(keys: &str) -> String {
    let (walls, floor) = ("OOOOOOO O.....O O.....O O.....O O.....O O.....O OOOOOOO", "....... ".repeat(3));
    format!(
        "noise.n.wavelength = 60\nfields.density = '30 + 3 * n(x, z) - y'
        features.hut = {{ kind = 'template', {keys}, legend = {{ O = 'ore', M = 'mark' }}, layers = ['{walls}', '{floor}...M... {floor}', '{walls}'] }}\n"
    )
}

/// Each block of the box around a hut, by its offset from the hut's middle.
fn in_hut() -> impl Iterator<Item = [i32; 3]> {
    (0..7 * 7 * 3).map(|n| [n % 7 - 3, n / 49 - 1, n / 7 % 7 - 3])
}

#[test]
fn nothing_grows_in_a_structure_whichever_comes_first_unless_it_allows_that() {
    let growth = "features.tree = { kind = 'tree', shape = 'branching', trunk = 'log', leaves = 'leaves', height = 3, radius = 5, spacing = 9 }
        features.rock = { kind = 'boulder', block = 'log', spacing = 11 }
        features.herb = { kind = 'plant', block = 'herb', spacing = 1 }\n";
    let overgrown = |text: String| {
        let blocks = in_any_order(&text, 96);
        let grows = |hut| in_hut().any(|at| matches!(blocks.name_at(hut, at), Some("log" | "leaves" | "herb")));
        assert!(blocks.of_name("mark").count() > 20 && blocks.of_name("leaves").count() > 5000);
        assert_eq!(blocks.floating(&["log", "leaves"], &["stone", "ore"]), None);
        blocks.of_name("mark").filter(|&hut| grows(hut)).count()
    };
    assert_eq!(overgrown(huts("spacing = 30") + growth), 0);
    assert_eq!(overgrown(growth.to_owned() + &huts("spacing = 30")), 0);
    assert!(overgrown(huts("spacing = 30, keep_clear = false") + growth) > 20);
}

#[test]
fn structures_never_overlap_however_dense_they_are() {
    let sheds = huts("spacing = 14").lines().last().unwrap().replace("features.hut", "features.shed");
    let blocks = in_any_order(&(huts("spacing = 9") + &sheds), 64);
    let middles = Vec::from_iter(blocks.of_name("mark"));
    let meet =
        |a: &BlockPos, b: &BlockPos| a != b && (a.x - b.x).abs().max((a.z - b.z).abs()) < 7 && (a.y - b.y).abs() < 3;
    assert!(middles.len() > 80 && !middles.iter().any(|a| middles.iter().any(|b| meet(a, b))), "{}", middles.len());
}

#[test]
fn a_plant_has_the_neighbours_that_it_asks_for_whichever_feature_puts_them_there() {
    const SIDES: [[i32; 2]; 4] = [[1, 0], [-1, 0], [0, 1], [0, -1]];
    let blocks = in_any_order(
        "noise.n.wavelength = 30\nfields.density = '30 + 4 * n(x, z) - y'
        [features]
        spine = { kind = 'plant', block = 'mark', height = [1, 4], spacing = 3, on = 'stone', only_beside = 'air' }
        herb = { kind = 'plant', block = 'herb', spacing = 4, beside = 'stone' }
        tree = { kind = 'tree', trunk = 'log', leaves = 'leaves', height = 3, radius = 7, spacing = 23 }
        vein = { kind = 'ore', block = 'ore', size = 9, y = [26, 34], spacing = 3 }",
        64,
    );
    let beside = |at: BlockPos, up| SIDES.map(|[x, z]| blocks.name_at(at, [x, up, z]));
    assert!(blocks.of_name("mark").count() > 200 && blocks.of_name("herb").count() > 200);
    assert!(blocks.of_name("mark").all(|at| beside(at, 0).iter().flatten().all(|&name| name == "air")));
    assert!(blocks.of_name("herb").all(|at| beside(at, -1).iter().any(|name| name.is_none_or(|name| name == "stone"))));
}

#[test]
fn a_plant_that_minds_its_neighbours_is_not_left_on_a_later_boulder() {
    let blocks = in_any_order(
        "fields.density = '30 - y'
        [features]
        reed = { kind = 'plant', block = 'herb', height = 4, spacing = 2, on = 'stone', beside = 'stone' }
        rock = { kind = 'boulder', block = 'ore', spacing = 10 }",
        32,
    );
    assert!(blocks.of_name("herb").count() > 200);
    assert!(blocks.of_name("herb").all(|at| blocks.name_at(at, [0, -1, 0]) != Some("ore")));
}

#[test]
fn no_feature_leaves_a_block_that_falls_over_a_gap() {
    let blocks = in_any_order(
        "fields = { density = '30 - y', caves = 'y >= 10 and y < 15' }
        builders.beach = { everywhere = true, layers = [{ block = 'sand', depth = 4 }] }
        features.pocket = { kind = 'ore', block = 'sand', size = 30, y = [14, 17], spacing = 7 }
        features.bubble = { kind = 'ore', block = 'air', size = 9, y = [24, 27], spacing = 7, replaces = ['stone', 'sand'] }",
        32,
    );
    assert!(blocks.of_name("sand").filter(|at| at.y < 20).count() > 100);
    assert!(blocks.of_name("sand").all(|at| blocks.name_at(at, [0, -1, 0]) != Some("air")));
}

/// A plank from its root to the ground 20 columns east, and a block beyond its reach.
struct Plank(u32);

impl Feature for Plank {
    fn reach(&self) -> u32 {
        self.0
    }

    fn sight(&self) -> u32 {
        20
    }

    fn place(&self, site: &mut Site<'_>) {
        let (log, far) = (site.world().block_id("log").unwrap(), site.terrain([20, 0])[0].y.end);
        assert_eq!(site.terrain([21, 0]), []);
        let y = far + site.dice().between(20..=40) + site.field("lift").unwrap() as i32;
        (0..=21).for_each(|dx| site.replace([dx, 0], y..y + 1, log, |old| old == BlockId::AIR));
    }
}

#[test]
fn a_games_feature_is_whole_across_borders_and_held_to_its_reach() {
    let text = "fields = { density = '10 - y + x / 30', lift = 'z / 50' }\nfeatures.plank = { kind = 'plugin', spacing = 40, fields = ['lift'] }";
    let world = World::parse(&format!("{START}{text}")).unwrap();
    let with_reach =
        |reach| Generator::with_plugins(&world, Seed::new(1), &Plugins::new().feature("plank", "1", Plank(reach)));
    let blocks = Blocks::of(&with_reach(20).unwrap(), square(0, 0, 128));
    let starts = blocks.of_name("log").filter(|&log| log.x < 100 && blocks.name_at(log, [-1, 0, 0]) == Some("air"));
    let lengths: Vec<_> =
        starts.map(|start| (0..).take_while(|&dx| blocks.name_at(start, [dx, 0, 0]) == Some("log")).count()).collect();
    assert!(lengths.len() > 25 && lengths.iter().all(|&length| length == 21), "{lengths:?}");
    assert_eq!(with_reach(28).unwrap_err(), PluginError::TooWide("features.plank".into()));
}

#[test]
fn mistakes_in_features_are_errors_at_their_line() {
    let bad = |feature: &str, message| {
        refused(&format!("{START}fields.density = 0\nbiomes.plains = {{}}\nfeatures.f = {feature}"), message)
    };
    bad("{ kind = 'plant', block = 'herb', spacing = 2, biomes = [▸'planes'] }", "did you mean `plains`?");
    bad("{ kind = 'tree', trunk = ▸'lgo', leaves = 'leaves', spacing = 2 }", "did you mean `log`?");
    bad("{ kind = ▸'three', spacing = 2 }", "did you mean `tree`?");
    bad("{ kind = 'plant', block = 'herb', spacing = 2, on = ▸[] }", "at least one");
    bad("{ kind = 'plant', block = 'herb', spacing = 2, chance = ▸60 }", "from 0 to 1");
    bad("▸{ block = 'herb', spacing = 2 }", "needs `kind`");
    bad("{ kind = 'ore', block = 'ore', size = 3, spacing = 2, y = ▸[9, 2] }", "lower number first");
    bad("{ kind = 'template', spacing = 9, legend.L = 'log', layers = ['LL LL', ▸'LL L'] }", "2 rows of 2");
    bad("{ kind = 'template', spacing = 9, legend.L = 'log', layers = [▸'LX'] }", "what `X` is");
}
