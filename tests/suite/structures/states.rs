//! States: how they are written, turned, replaced and grown.

use terrane::{BlockKind, BlockPos, World};

use super::files::Build;
use super::{FLAT, name_at, placing, try_placing};
use crate::support::{Blocks, column, generator, refusal, square};

#[test]
fn a_state_is_the_same_however_it_is_typed_and_has_its_blocks_traits() {
    let world = |state: &str, legend: &str| {
        let builder = format!("builders.top = {{ everywhere = true, layers = [{{ block = '{state}' }}] }}");
        let template =
            format!("features.a = {{ kind = 'template', spacing = 9, layers = ['ab'], legend = {{ {legend} }} }}");
        generator(&format!("{FLAT}blocks.vine = {{ kind = 'plant', color = '#010203' }}\n{builder}\n{template}"), 1)
    };
    let first = world("oak_stairs[facing=east,half=top]", "a = 'vine[east=true]', b = 'minecraft:glass'");
    let second = world("oak_stairs [ HALF = top, facing=east, ]", "b = 'minecraft:glass', a = 'vine[ east=true ]'");
    assert!(first.world().blocks().eq(second.world().blocks()));
    let folder = tempfile::tempdir().unwrap();
    [&first, &second].into_iter().for_each(|it| drop(terrane::Provider::open(it, &folder).unwrap()));

    let block = |name| first.world().block(first.world().block_id(name).unwrap());
    let stairs = block("oak_stairs[half=top,facing=east]");
    assert_eq!(
        (stairs.name(), stairs.base_name(), stairs.property("half")),
        ("oak_stairs[facing=east,half=top]", "oak_stairs", Some("top"))
    );
    assert_eq!((block("vine[south=true]").kind(), block("vine[west=true]").color()), (BlockKind::Plant, [1, 2, 3]));
}

#[test]
fn a_misspelt_state_is_refused_with_the_nearest() {
    for (state, message) in [
        ("oak_stairs[facing=eats]", "did you mean `east`?"),
        ("oak_stairs[faceing=east]", "did you mean `facing`?"),
        ("oak_stair[facing=east]", "did you mean `oak_stairs`?"),
        ("minecraft:glas", "did you mean `glass`?"),
        ("cobblston", "did you mean `cobblestone`?"),
        ("stone[facing=sideways]", "`facing` is one of"),
        ("oak_stairs[facing=east", "must end with `]`"),
        ("oak_stairs[half=top,half=bottom]", "twice"),
    ] {
        let found = refusal(&format!("{FLAT}lakes.a = {{ block = '{state}', level = 1 }}"));
        assert!(found.contains(message), "{found}");
    }
}

#[test]
fn turning_and_mirroring_a_structure_turns_its_states() {
    // As it is, turned by 90 degrees, with east and west swapped, and with north and south swapped.
    let cases = [
        (
            "oak_stairs",
            [
                "facing=north,shape=inner_left",
                "facing=east,shape=inner_left",
                "facing=north,shape=inner_right",
                "facing=south,shape=inner_right",
            ],
        ),
        ("oak_log", ["axis=x", "axis=z", "axis=x", "axis=x"]),
        ("oak_sign", ["rotation=3", "rotation=7", "rotation=13", "rotation=5"]),
        ("rail", ["shape=south_east", "shape=south_west", "shape=south_west", "shape=north_east"]),
        ("rail", ["shape=north_south", "shape=east_west", "shape=north_south", "shape=north_south"]),
        ("rail", ["shape=ascending_west", "shape=ascending_north", "shape=ascending_east", "shape=ascending_west"]),
        (
            "oak_door",
            ["facing=east,hinge=left", "facing=south,hinge=left", "facing=west,hinge=right", "facing=east,hinge=right"],
        ),
        (
            "cobblestone_wall",
            ["east=tall,north=low", "east=low,south=tall", "north=low,west=tall", "east=tall,south=low"],
        ),
        ("redstone_wire", ["west=up", "north=up", "east=up", "west=up"]),
        (
            "chest",
            ["facing=north,type=left", "facing=east,type=left", "facing=north,type=right", "facing=south,type=right"],
        ),
        ("hopper", ["facing=down"; 4]),
    ];
    let state = |case: usize, way: usize| format!("{}[{}]", cases[case].0, cases[case].1[way]);
    let (count, last) = (cases.len() as i32, cases.len() as i32 - 1);
    let file = Build::new([count, 1, 2], |[x, _, z]| if z == 0 { state(x as usize, 0) } else { "dirt".into() }).schem();
    for (way, keys) in ["", "turn = 90", "mirror = 'x'", "mirror = 'z'"].into_iter().enumerate() {
        let generator = placing(&file, &format!("at = [0, 0]\n{keys}"));
        for n in 0..count {
            let [x, z] = [[n, 0], [1, n], [last - n, 0], [n, 1]][way];
            assert_eq!(name_at(&generator, [x, 10, z]), state(n as usize, way), "{keys}");
        }
    }
}

#[test]
fn scattered_stairs_rise_towards_their_wall_however_they_lie() {
    let keys =
        "spacing = 9, mirror = 'random', layers = ['s#'], legend = { s = 'oak_stairs[facing=east]', '#' = 'stone' }";
    let blocks =
        Blocks::of(&generator(&format!("{FLAT}features.a = {{ kind = 'template', {keys} }}"), 1), square(0, 0, 48));
    for (facing, ahead) in [("east", [1, 0, 0]), ("west", [-1, 0, 0]), ("south", [0, 0, 1]), ("north", [0, 0, -1])] {
        let walls = Vec::from_iter(
            blocks.of_name(&format!("oak_stairs[facing={facing}]")).filter_map(|at| blocks.name_at(at, ahead)),
        );
        assert!(walls.len() > 10 && walls.iter().all(|&wall| wall == "stone"));
    }
}

#[test]
fn a_direction_that_only_a_mapping_has_is_warned_of() {
    let template = "features.a = { kind = 'template', spacing = 9, layers = ['s'], legend.s = 'step' }";
    let world = World::parse(&format!(
        "{FLAT}blocks.step = {{}}\nexport.anvil.blocks.step = 'oak_stairs[facing=east]'\n{template}"
    ));
    assert!(world.unwrap().warnings()[0].contains("`step[facing=east]`"));
}

#[test]
fn replacements_keep_the_properties_that_fit_and_are_drawn_by_weight() {
    let layers = ["stone_bricks", "oak_stairs[facing=west,half=top]", "oak_door[half=lower]", "oak_door[half=upper]"];
    let file = Build::new([40, 4, 40], |[_, y, _]| layers[y as usize].into()).schem();
    let keys =
        "at = [0, 9, 0]\n[features.it.replace]\nstone_bricks = { mossy_cobblestone = 2, air = 1, structure_void = 1 }
        'minecraft:oak_stairs' = 'brick_stairs'\noak_door = { oak_door = 1, air = 1 }";
    let blocks = Blocks::of(&placing(&file, keys), square(24, 24, 24));
    let layer =
        |y| Vec::from_iter((0..1600).map(|n| blocks.name_at(BlockPos::new(n % 40, y, n / 40), [0; 3]).unwrap()));
    let counts =
        ["mossy_cobblestone", "air", "stone"].map(|name| layer(9).into_iter().filter(|&it| it == name).count());
    assert!(counts.iter().zip([800, 400, 400]).all(|(count, expected)| count.abs_diff(expected) < 70), "{counts:?}");
    assert!(layer(10).iter().all(|&name| name == "brick_stairs[facing=west,half=top]"));
    assert!(
        layer(11).contains(&"air")
            && layer(11).iter().zip(layer(12)).all(|(lower, upper)| lower.replace("lower", "upper") == upper)
    );

    let error = try_placing(&file, "at = [0, 0]\nreplace.stone_brick = 'air'").unwrap_err();
    assert_eq!(error.help(), Some("did you mean `stone_bricks`?"));
}

#[test]
fn branches_and_fallen_logs_lie_along_their_axis() {
    let tree = "kind = 'tree', shape = 'branching', trunk = 'oak_log[axis=y]', leaves = 'minecraft:oak_leaves', height = 12, radius = 6";
    let text = format!(
        "{FLAT}features.a = {{ {tree}, spacing = 24 }}\nfeatures.b = {{ kind = 'log', block = 'minecraft:birch_log', spacing = 16 }}"
    );
    let blocks = Blocks::of(&generator(&text, 1), square(0, 0, 48));
    for (kind, (axis, [x, z])) in ["oak_log", "minecraft:birch_log"]
        .into_iter()
        .flat_map(|it| [("x", [1, 0]), ("z", [0, 1])].map(|way| (it, way)))
    {
        let is_joined = |at| {
            [1, -1].iter().any(|way| blocks.name_at(at, [way * x, 0, way * z]).is_none_or(|it| it.contains("_log")))
        };
        let logs = Vec::from_iter(blocks.of_name(&format!("{kind}[axis={axis}]")));
        assert!(logs.len() > 20 && logs.into_iter().all(is_joined), "{kind} {axis}");
    }
    assert!(blocks.of_name("oak_log[axis=y]").any(|at| at.y == 10));
}

#[test]
fn tall_plants_have_their_halves_and_tips() {
    let grown = |ground: &str, keys: &str| {
        let runs = column(
            &generator(
                &format!("min_y = 0\nmax_y = 20\n{ground}\nfeatures.a = {{ kind = 'plant', spacing = 1, {keys} }}"),
                1,
            ),
            0,
            0,
        );
        runs.replace("minecraft:", "").replace("stone 0..10, ", "")
    };
    let (land, sea) = ("sea_level = 0\nfields.density = '10 - y'", "sea_level = 19\nfields.density = '10 - y'");
    assert_eq!(
        grown(land, "block = 'lilac[half=lower]'"),
        "lilac[half=lower] 10..11, lilac[half=upper] 11..12, air 12..21"
    );
    assert_eq!(
        grown(land, "block = 'minecraft:lilac', height = 5"),
        "lilac 10..11, lilac[half=upper] 11..12, air 12..21"
    );
    assert_eq!(
        grown(sea, "block = 'minecraft:kelp_plant', habitat = 'water', height = 4"),
        "kelp_plant 10..13, kelp 13..14, water 14..20, air 20..21"
    );
    let spike = "block = 'a:stem', tip = ['a:tip', 'a:neck'], height = 4, habitat = 'cave_roof'";
    assert_eq!(
        grown("sea_level = 0\nfields.density = 'y < 10 or y > 18'", spike),
        "air 10..15, a:tip 15..16, a:neck 16..17, a:stem 17..19, stone 19..21"
    );
    assert_eq!(
        grown("sea_level = 0\nfields.density = '20 - y'", "block = 'lilac[half=lower]'"),
        "stone 0..20, air 20..21"
    );
}

#[test]
fn a_block_that_a_feature_looks_for_stands_for_all_its_states() {
    let ground = "builders.top = { everywhere = true, layers = [{ block = 'turf[wet=true]' }] }\nblocks = { turf = {}, herb.kind = 'plant' }";
    let top = |on: &str| {
        name_at(
            &generator(
                &format!("{FLAT}{ground}\nfeatures.a = {{ kind = 'plant', spacing = 1, block = 'herb', on = '{on}' }}"),
                1,
            ),
            [0, 10, 0],
        )
    };
    assert_eq!(["turf", "turf[wet=true]", "turf[wet=false]"].map(top), ["herb", "herb", "air"]);
}

#[test]
fn drawn_fences_and_panes_join_and_doors_and_beds_get_their_halves() {
    let legend =
        "f = 'oak_fence', p = 'glass_pane', S = 'stone', d = 'oak_door[facing=east]', b = 'red_bed[facing=east]'";
    let template =
        format!("kind = 'template', at = [0, 0], layers = ['ffSp.ddbb', '......d..'], legend = {{ {legend} }}");
    let generator = generator(&format!("{FLAT}features.a = {{ {template} }}"), 1);
    assert_eq!(
        [0, 1, 3].map(|x| name_at(&generator, [x, 10, 0])),
        ["oak_fence[east=true]", "oak_fence[east=true,west=true]", "glass_pane[west=true]"]
    );
    assert_eq!([5, 6].map(|x| name_at(&generator, [x, 11, 0])), ["oak_door[facing=east,half=upper]"; 2]);
    assert_eq!(
        [7, 8].map(|x| name_at(&generator, [x, 10, 0])),
        ["red_bed[facing=east]", "red_bed[facing=east,part=head]"]
    );
}

#[test]
fn a_block_that_the_world_defines_is_its_own_whatever_a_game_means_by_the_name() {
    let blocks = "blocks = { structure_void = {}, oak_fence = {}, oak_door = {} }";
    let template = "kind = 'template', at = [0, 0], layers = ['vffd', '....'], legend = { v = 'structure_void', f = 'oak_fence', d = 'oak_door' }";
    let generator = generator(&format!("{FLAT}{blocks}\nfeatures.a = {{ {template} }}"), 1);
    assert_eq!((name_at(&generator, [0, 10, 0]).as_str(), generator.world().blocks().len()), ("structure_void", 6));
}

#[test]
fn a_shape_is_part_of_what_a_saved_world_is() {
    let (folder, crates) =
        (tempfile::tempdir().unwrap(), |shape| generator(&format!("{FLAT}blocks.crate.shape = '{shape}'"), 1));
    drop(terrane::Provider::open(&crates("cube"), &folder).unwrap());
    assert!(terrane::Provider::open(&crates("chest"), &folder).unwrap_err().to_string().contains("blocks.crate.shape"));
}
