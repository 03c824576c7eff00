//! Biomes, column builders and lakes.

use terrane::{BlockId, Column, ColumnPos, Generator, PluginError, Plugins, Pregen, SavedWorld, Seed, World};

use crate::mistakes::refused;
use crate::support::{column, generator, square};

const START: &str = "min_y = 0\nmax_y = 39\nsea_level = 9
blocks = { grass = {}, dirt = {}, sand = {}, ice = {}, lava.kind = 'liquid' }\n";

fn world(rest: &str) -> Generator {
    generator(&format!("{START}{rest}"), 0)
}

#[test]
fn the_first_biome_that_holds_is_the_columns_and_is_stored_with_it() {
    let generator = world("fields.density = 1\n[biomes]\nfar.where = 'x > 9'\nnear.where = 'x > 2'\nrest = {}");
    let chunk = generator.chunk(ColumnPos::new(0, 0).chunk()).unwrap();
    for (x, name) in [(2, "rest"), (3, "near"), (9, "near"), (10, "far")] {
        assert_eq!(chunk.biome(ColumnPos::new(x, 5)), generator.world().biome_id(name));
        assert_eq!(generator.biome(ColumnPos::new(x, 5)).ok(), generator.world().biome_id(name));
    }
    assert_eq!(chunk.biome(ColumnPos::new(16, 5)), None);
}

#[test]
fn the_first_layers_that_apply_cover_each_piece_of_ground() {
    let generator = world(
        "fields.density = 'y < 5 + x or (y >= 30 and y < 32)'
        [builders]
        bed = { under = 'water', layers = [{ block = 'sand', depth = 2 }] }
        bare = { where = 'z > 0', layers = [] }
        turf = { layers = [{ block = 'grass' }, { block = 'dirt', depth = 'x / 2 + 2' }] }
        [biomes.only]
        builders = ['bed', 'bare', 'turf']",
    );
    assert_eq!(
        column(&generator, 4, 0),
        "stone 0..7, sand 7..9, water 9..10, air 10..30, dirt 30..31, grass 31..32, air 32..40"
    );
    assert_eq!(
        column(&generator, 5, 0),
        "stone 0..4, dirt 4..9, grass 9..10, air 10..30, dirt 30..31, grass 31..32, air 32..40"
    );
    assert_eq!(column(&generator, 5, 1), "stone 0..10, air 10..30, stone 30..32, air 32..40");
}

#[test]
fn bands_repeat_through_the_stone_that_is_left_and_ice_caps_the_sea() {
    let generator = world(
        "fields.density = '8 - y'
        [builders]
        turf = { everywhere = true, layers = [{ block = 'grass' }] }
        floe = { everywhere = true, kind = 'ice', block = 'ice' }
        strata = { everywhere = true, kind = 'bands', from = '-1000000 * x - 2', bands = [{ block = 'sand', depth = 3 }, { block = 'dirt' }] }",
    );
    let expected =
        "stone 0..1, dirt 1..2, sand 2..5, dirt 5..6, sand 6..7, grass 7..8, water 8..9, ice 9..10, air 10..40";
    assert_eq!([column(&generator, 0, 0), column(&generator, 3, 0)], [expected; 2]);
}

#[test]
fn more_conditions_than_fit_one_value_are_told_apart() {
    let builder = |n| {
        format!(
            "b{n} = {{ everywhere = true, where = 'x == {n}', layers = [{{ block = 'dirt', depth = {} }}] }}\n",
            n % 7 + 1
        )
    };
    let generator =
        world(&format!("fields.density = '20 - y'\n[builders]\n{}", (0..60).map(builder).collect::<String>()));
    for x in 0..60 {
        assert_eq!(column(&generator, x, 0), format!("stone 0..{0}, dirt {0}..20, air 20..40", 19 - x % 7));
    }
}

#[test]
fn lakes_fill_caves_and_sealing_keeps_rock_only_where_they_would_run() {
    let text = "fields = { density = 1, caves = 'y >= 2 and y < 36' }
        lakes.hot = { block = 'lava', level = 3 }
        lakes.cold = { block = 'water', level = 'if(x < 0, 32, 0)' }";
    assert_eq!(column(&world(text), 0, 0), "stone 0..2, lava 2..4, air 4..36, stone 36..40");
    let sealed = world(&format!("seal_caves = true\n{text}"));
    assert_eq!(column(&sealed, -1, 0), "stone 0..2, lava 2..4, stone 4..5, water 5..33, air 33..36, stone 36..40");
    assert_eq!(column(&sealed, 0, 0), "stone 0..2, lava 2..4, stone 4..33, air 33..36, stone 36..40");
    assert_eq!(column(&sealed, 1, 0), "stone 0..2, lava 2..4, air 4..36, stone 36..40");
}

#[test]
fn a_games_builder_sees_the_carved_column_and_a_saved_world_holds_it_to_its_version() {
    let text = "fields = { density = '30 - y', caves = 'y == 20', thickness = 'x' }
        builders.moss = { kind = 'plugin', everywhere = true, fields = 'thickness' }";
    let world = World::parse(&format!("{START}{text}")).unwrap();
    let grass = world.block_id("grass").unwrap();
    let with_version = |version| {
        let moss = move |column: &mut Column<'_>| {
            let floor = column.runs().find(|run| run.block == BlockId::AIR).unwrap().y.start;
            column.fill(floor - column.field("thickness").unwrap() as i32..floor, grass);
        };
        Generator::with_plugins(&world, Seed::new(0), &Plugins::new().builder("moss", version, moss)).unwrap()
    };
    assert_eq!(column(&with_version("1"), 3, 0), "stone 0..17, grass 17..20, air 20..21, stone 21..30, air 30..40");

    let folder = tempfile::tempdir().unwrap();
    crate::saving::fill(&with_version("1"), folder.path(), square(0, 0, 8));
    let refusal = Pregen::plan(&with_version("2"), &folder, square(0, 0, 8)).unwrap_err().to_string();
    assert!(refusal.contains("`builders.moss` was version 1 and is now 2"), "{refusal}");
    let saved = SavedWorld::open(&folder).unwrap();
    assert!(saved.chunk(ColumnPos::new(0, 0).chunk()).unwrap().is_some());
    assert_eq!(Generator::new(saved.world(), saved.seed()).unwrap_err(), PluginError::Missing("builders.moss".into()));
}

#[test]
fn unknown_names_and_misplaced_conditions_are_errors_at_their_line() {
    let bad = |rest: &str, message| refused(&format!("{START}fields.density = 'y'\n{rest}"), message);
    bad("builders.a.layers = [{ block = ▸'gras' }]", "did you mean `grass`?");
    bad("builders.a.layers = [{ block = 'grass', ▸deep = 2 }]", "unknown key");
    bad("builders.a = { layers = [], where = '▸wet > 0' }", "unknown field `wet`");
    bad("builders.a = { layers = [], where = ▸'density > 0' }", "cannot depend on `y`");
    bad("builders.turf.layers = []\nbiomes.a.builders = [▸'turv']", "did you mean `turf`?");
    bad("biomes.a.where = ▸'x'", "last biome");
    bad("▸[biomes.a]\n[biomes.b]", "needs `where`");
    bad("lakes.a = { block = ▸'oil', level = 3 }", "unknown block `oil`");
}

#[test]
fn the_first_bands_to_turn_a_block_keep_it_and_layers_lie_over_them() {
    let generator = world(
        "fields.density = '20 - y'
        [builders]
        cap = { everywhere = true, layers = [{ block = 'grass' }, { block = 'stone' }] }
        high = { everywhere = true, kind = 'bands', from = 12, bands = [{ block = 'sand', depth = 2 }, { block = 'stone' }] }
        low = { everywhere = true, kind = 'bands', from = 3, bands = [{ block = 'dirt' }] }",
    );
    let expected = "stone 0..3, dirt 3..12, sand 12..14, dirt 14..15, sand 15..17, dirt 17..18, stone 18..19, grass 19..20, air 20..40";
    assert_eq!(column(&generator, 0, 0), expected);
}

#[test]
fn a_sea_above_the_ceiling_seals_nothing() {
    let text = "min_y = 0\nmax_y = 31\nsea_level = 200\nseal_caves = true\nfields = { density = 1, caves = 'y - 10' }";
    assert_eq!(column(&generator(text, 0), 0, 0), "stone 0..11, air 11..32");
}

#[test]
fn a_block_that_falls_never_lies_over_a_gap() {
    let text = |block: &str, more: &str| {
        format!(
            "fields = {{ density = 'y < 20 or (y >= 30 and y < 33)', caves = 'x == 1 and y >= 5 and y < 17' }}
            builders.top = {{ everywhere = true, layers = [{{ block = '{block}', depth = 5 }}] }}\n{more}"
        )
    };
    let with_blocks =
        |blocks: &str, block| generator(&format!("min_y = 0\nmax_y = 39\nsea_level = -1\n{}", text(block, blocks)), 0);
    for (blocks, block) in [
        ("blocks.sand = '#ff0'", "sand"),
        ("blocks.red_gravel = {}", "red_gravel"),
        ("blocks.dust.falls = true", "dust"),
    ] {
        let generator = with_blocks(blocks, block);
        let ledge = format!("air 20..30, stone 30..31, {block} 31..33, air 33..40");
        assert_eq!(column(&generator, 0, 0), format!("stone 0..15, {block} 15..20, {ledge}"));
        assert_eq!(column(&generator, 1, 0), format!("stone 0..5, air 5..17, stone 17..18, {block} 18..20, {ledge}"));
    }
    assert!(column(&with_blocks("blocks.sand.falls = false", "sand"), 1, 0).contains("air 5..17, sand 17..20"));
    assert!(column(&with_blocks("blocks.sandstone = {}", "sandstone"), 1, 0).contains("air 5..17, sandstone 17..20"));
}

#[test]
fn a_sealed_lake_does_not_reach_through_the_floor() {
    let text = "fields = { density = 1, caves = 'y < 9' }\nlakes.hot = { block = 'lava', level = 3 }";
    assert_eq!(
        column(&world(&format!("seal_caves = true\n{text}")), 0, 0),
        "stone 0..1, lava 1..4, air 4..9, stone 9..40"
    );
}

#[test]
fn lone_blocks_are_dropped_only_where_asked_and_only_if_they_touch_nothing() {
    // Single blocks in the sky and in a cave, a pair side by side, and one in the sea.
    let text = "[fields]
        density = 'y < 3 or (y >= 12 and y < 30) or (z == 0 and (y == 35 or y == 6) and x == 0)'
        caves = 'y >= 15 and y < 25 and not (y == 20 and z == 0 and (x == 0 or x == 15 or x == 16))'";
    let [kept, dropped] = ["", "drop_lone_blocks = true\n"].map(|key| world(&format!("{key}{text}")));
    assert!(column(&kept, 0, 0).contains("stone 20..21") && column(&kept, 0, 0).contains("stone 35..36"));
    let expected = "stone 0..3, water 3..6, stone 6..7, water 7..10, air 10..12, stone 12..15, air 15..25, stone 25..30, air 30..40";
    assert_eq!(column(&dropped, 0, 0), expected);
    assert!([15, 16].iter().all(|&x| column(&dropped, x, 0).contains("stone 20..21")));
}
