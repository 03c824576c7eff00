//! States and entities in exports, and boxes as structure files.

use std::collections::BTreeMap;
use std::fs;

use serde_json::{Value, json};
use terrane::export::{Export, SaveFormat};
use terrane::{BlockEntity, BlockPos, ChunkSource, Item, Provider, SavedWorld};

use super::files::{Build, furnished};
use super::{FLAT, entity_at, name_at, placing};
use crate::shell::Shell;
use crate::support::{Blocks, SMALL, generator, project, square};

const SIGN: &str = "\"},{\"clickEvent\":1}]\n\u{1b}(c@red)button[0,0;1,1;a;b]";

/// A saved world in `w`, with a `build` that is pinned at 0, 10, 0 and has these further `keys`.
fn saved(build: &Build, keys: &str) -> (Shell, Provider) {
    let shell = Shell::new();
    let provider =
        Provider::open(&placing(&build.schem(), &format!("at = [0, 10, 0]\n{keys}")), shell.path("w")).unwrap();
    (shell, provider)
}

/// The chest, sign and spawner of a file, and beside them what a player has built.
fn village() -> Shell {
    let (shell, provider) = saved(&furnished(), "");
    let built = [
        ("oak_wall_sign[facing=south]", Some(BlockEntity::sign(SIGN))),
        ("chest[facing=east]", None),
        ("furnace[facing=west]", Some(BlockEntity::container([Item::new(1, "coal", 9)]))),
        ("default:torch_wall[wallmounted=2]", None),
        ("oak_sign[rotation=0]", Some(BlockEntity::sign("${formspec}"))),
    ];
    for ((name, entity), x) in built.into_iter().zip(0..) {
        provider.set_block_with(BlockPos::new(x, 10, 2), provider.block_id(name).unwrap(), entity).unwrap();
    }
    shell
}

#[test]
#[ignore = "needs prismarine-schematic and prismarine-provider-anvil from tests/readers"]
fn prismarine_finds_the_states_and_entities_in_a_save_and_in_a_schematic() {
    let shell = village();
    shell.json("export w --format anvil --radius 16 --out save");
    shell.json("export w --format schem --from 0,10,0 --size 5,1,3 --out box.schem");
    let found = shell.reader("read_structures.js");
    for found in [&found["save"], &found["schematic"]] {
        assert_eq!([&found["3,0"]["name"], &found["3,0"]["properties"]["half"]], ["oak_stairs", "top"]);
        assert_eq!([&found["3,2"]["name"], &found["3,2"]["properties"]["facing"]], ["wall_torch", "west"]);
        let bread =
            json!([{ "Slot": 4, "id": "minecraft:bread", "count": 3, "components": { "minecraft:damage": 2 } }]);
        assert_eq!(found["0,0"]["entity"], json!({ "id": "minecraft:chest", "Items": bread, "Lock": "key" }));
        assert_eq!(found["2,0"]["entity"]["SpawnData"]["entity"]["id"], "minecraft:zombie");
        assert_eq!(found["1,2"]["entity"], json!({ "id": "minecraft:chest" }));
        let line = |line: &Value| serde_json::from_str::<Value>(line.as_str().unwrap()).unwrap();
        let lines = found["0,2"]["entity"]["front_text"]["messages"].as_array().unwrap().iter().map(line);
        assert!(lines.eq(SIGN.lines().chain(["", ""]).map(|text| json!({ "text": text }))));
    }
}

#[test]
#[ignore = "needs Luanti's server"]
fn in_luanti_chests_have_their_slots_and_items_and_signs_their_text() {
    let shell = village();
    shell.json("export w --format luanti --radius 16 --out save");
    fs::write(shell.path("expected.json"), json!({ "places": [[0, 0], [0, 2], [1, 2], [2, 2], [4, 2]] }).to_string())
        .unwrap();
    let [chest, sign, empty, furnace, trick] =
        serde_json::from_value::<[Value; 5]>(shell.reader("inspect_luanti.py")["nodes"].take()).unwrap();
    assert_eq!(
        [&chest["lists"]["main"][4], &furnace["lists"]["fuel"][0]],
        ["farming:bread 3 minecraft:damage=2", "default:coal_lump 9"]
    );
    assert_eq!([&chest, &empty].map(|node| node["lists"]["main"].as_array().unwrap().len()), [32; 2]);
    assert_eq!([&chest, &empty, &furnace].map(|node| &node["front"]), ["north", "east", "west"]);
    assert_eq!([&sign["text"], &trick["text"]], [&SIGN.replace('\u{1b}', ""), "${formspec} "]);
}

/// The states of stairs, doors, trapdoors and ladders, each with the parts of its block that it fills. Those are the
/// quarters of its lower and of its upper half, or else the side that a panel is on.
fn shapes() -> Vec<(String, Vec<String>)> {
    let (sides, mut all) = (["north", "east", "south", "west"], Vec::new());
    for (n, facing) in sides.into_iter().enumerate() {
        let [right, back, left] = [1, 2, 3].map(|quarters| sides[(n + quarters) % 4]);
        let quarter = |half: &str, [a, b]: [&str; 2]| {
            if n % 2 == 0 { format!("{half} {a} {b}") } else { format!("{half} {b} {a}") }
        };
        let [ahead_left, ahead_right, back_left, back_right] =
            [[facing, left], [facing, right], [back, left], [back, right]];
        let steps = [
            ("straight", vec![ahead_left, ahead_right]),
            ("outer_left", vec![ahead_left]),
            ("outer_right", vec![ahead_right]),
            ("inner_left", vec![ahead_left, ahead_right, back_left]),
            ("inner_right", vec![ahead_left, ahead_right, back_right]),
        ];
        for ((shape, step), [half, other]) in
            steps.iter().flat_map(|it| [(it, ["bottom", "top"]), (it, ["top", "bottom"])])
        {
            let slab = [ahead_left, ahead_right, back_left, back_right].map(|it| quarter(half, it));
            all.push((
                format!("oak_stairs[facing={facing},half={half},shape={shape}]"),
                slab.into_iter().chain(step.iter().map(|&it| quarter(other, it))).collect(),
            ));
        }
        let panels = [
            ("oak_door[hinge=left,open=false", back),
            ("oak_door[hinge=right,open=false", back),
            ("oak_door[hinge=left,open=true", left),
            ("oak_door[hinge=right,open=true", right),
            ("oak_trapdoor[half=bottom,open=true", back),
            ("oak_trapdoor[half=top,open=true", back),
            ("ladder[waterlogged=false", back),
        ];
        all.extend(panels.map(|(state, side)| (format!("{state},facing={facing}]"), vec![side.into()])));
    }
    all
}

fn spread_out(shapes: &[(String, Vec<String>)]) -> Build {
    Build::new([10, 1, 7], |[x, _, z]| shapes.get((10 * z + x) as usize).map_or("air".into(), |shape| shape.0.clone()))
}

#[test]
#[ignore = "needs Luanti's server"]
fn in_luanti_stairs_doors_and_ladders_fill_the_parts_that_they_do_in_minecraft() {
    let (shapes, (shell, _)) = (shapes(), saved(&spread_out(&shapes()), ""));
    shell.json("export w --format luanti --radius 16 --out save");
    let places = Vec::from_iter((0..shapes.len()).map(|n| [n % 10, n / 10]));
    fs::write(shell.path("expected.json"), json!({ "places": places }).to_string()).unwrap();
    for ((state, mut expected), node) in
        shapes.into_iter().zip(shell.reader("inspect_luanti.py")["nodes"].as_array().unwrap())
    {
        expected.sort();
        assert_eq!(node["fills"], json!(expected), "{state}");
    }
}

#[test]
#[ignore = "needs Luanti's server"]
fn luanti_places_and_turns_an_exported_schematic_as_terrane_does() {
    let (shell, _) = saved(&spread_out(&shapes()), "");
    shell.json("export w --format mts --from 0,9,0 --size 10,2,7 --out box.mts");
    fs::write(
        shell.path("turned.toml"),
        format!("{FLAT}features.a = {{ kind = 'template', file = 'box.mts', at = [0, 9, 0], turn = 90 }}"),
    )
    .unwrap();
    shell.json("export turned.toml --format luanti --radius 16 --out save");
    fs::rename(shell.path("box.mts"), shell.path("save/box.mts")).unwrap();
    fs::write(shell.path("expected.json"), json!({ "turned": [7, 2, 10] }).to_string()).unwrap();
    let found = shell.reader("inspect_luanti.py");
    assert!(found["same"] == 140.0 && found["kinds"].as_f64() > Some(50.0), "{found}");
}

#[test]
fn a_luanti_file_that_is_mirrored_reaches_minecraft_as_a_mirrored_minecraft_file_does() {
    let states = Vec::from_iter(
        shapes().into_iter().map(|it| it.0).filter(|it| it.contains("straight") || it.contains("_door")),
    );
    let block = |[x, y, z]: [i32; 3]| match states.get((10 * z + x) as usize) {
        Some(state) if y == 0 => state.clone(),
        Some(door) if door.contains("_door") => door.replace('[', "[half=upper,"),
        _ => "air".into(),
    };
    let (shell, _) = saved(&Build::new([10, 2, 7], block), "");
    let through = |format: &str| {
        shell.json(&format!("export w --format {format} --from 0,10,0 --size 10,2,7 --out a.{format}"));
        fs::write(
            shell.path("m.toml"),
            format!(
                "{FLAT}features.a = {{ kind = 'template', file = 'a.{format}', at = [0, 0], mirror = 'x', turn = 90 }}"
            ),
        )
        .unwrap();
        shell.json("export m.toml --format schem --from 0,10,0 --size 7,2,10 --out b.schem");
        let generator = placing(&fs::read(shell.path("b.schem")).unwrap(), "at = [0, 0]");
        Vec::from_iter((0..140).map(|n| name_at(&generator, [n % 7, 10 + n / 70, n / 7 % 10])))
    };
    assert_eq!(through("mts"), through("schem"));
}

#[test]
fn a_schematic_of_a_box_comes_back_whole() {
    let shell = village();
    shell.json("export w --format schem --from -1,9,-1 --size 7,2,4 --out box.schem");
    let generator = placing(&fs::read(shell.path("box.schem")).unwrap(), "at = [-1, 29, -1]");
    assert_eq!(name_at(&generator, [1, 30, 2]), "chest[facing=east,type=single,waterlogged=false]");
    assert_eq!(entity_at(&generator, [0, 30, 0]), entity_at(&placing(&furnished().schem(), "at = [0, 0]"), [0, 10, 0]));
    assert_eq!(entity_at(&generator, [0, 30, 2]).unwrap().text, SIGN);
    shell.fails("export w --format mts --from -1,9,-1 --size 7,2,4 --out box.mts", 0, "so 6 blocks lose that");
    shell.fails("export w --format vox --radius 1024 --out box.vox", 2, "up to 1024 blocks each way");
}

#[test]
fn dot_vox_finds_each_block_of_a_box_that_is_wider_than_a_model() {
    let (shell, generator) = (Shell::new(), generator(SMALL, 1));
    shell.json("export small.toml --seed 1 --format vox --from -150,0,5 --size 301,30,9 --out box.vox");
    let (file, mut found) = (dot_vox::load_bytes(&fs::read(shell.path("box.vox")).unwrap()).unwrap(), BTreeMap::new());
    for node in &file.scenes {
        let dot_vox::SceneNode::Transform { frames, child, .. } = node else { continue };
        let dot_vox::SceneNode::Shape { models, .. } = &file.scenes[*child as usize] else { continue };
        let (model, middle) = (&file.models[models[0].model_id as usize], frames[0].position().unwrap());
        for voxel in &model.voxels {
            let [x, y, z] = [
                (voxel.x, middle.x, model.size.x),
                (voxel.y, middle.y, model.size.y),
                (voxel.z, middle.z, model.size.z),
            ]
            .map(|(at, middle, size)| i32::from(at) + middle - size as i32 / 2);
            let color = file.palette[usize::from(voxel.i)];
            found.insert([x, z, 9 - y], [color.r, color.g, color.b]);
        }
    }
    let (blocks, world) = (Blocks::of(&generator, square(0, 0, 160)), generator.world());
    let solids = ["stone", "water"]
        .into_iter()
        .flat_map(|name| blocks.of_name(name).map(move |at| (at, world.block(world.block_id(name).unwrap()).color())));
    let within = solids.filter(|(at, _)| at.x.abs() <= 150 && (0..30).contains(&at.y) && (5..14).contains(&at.z));
    assert!(file.models.len() == 2 && found == within.map(|(at, color)| ([at.x, at.y, at.z], color)).collect());
}

#[test]
fn what_a_game_lacks_is_warned_of_and_a_mapping_settles_it() {
    let mut build = Build::row(&["chest", "sculk_catalyst", "future_block"]);
    build.entities =
        vec![([0; 3], fastnbt::nbt!({ "id": "chest", "Items": [{ "Slot": 0_i8, "id": "minecraft:elytra" }] }))];
    let warnings = |keys: &str, format| {
        let source = placing(&build.schem(), &format!("at = [0, 0]\n{keys}")).into();
        Export::plan(&source, format, tempfile::tempdir().unwrap(), square(0, 0, 16)).unwrap().warnings().join("\n")
    };
    assert!(
        warnings("", SaveFormat::Anvil).contains("lacks these blocks, so use a version that has them: future_block")
    );
    let found = warnings("", SaveFormat::Luanti);
    assert!(
        found.contains("default:obsidianbrick for sculk_catalyst") && found.contains("unknown items: minecraft:elytra"),
        "{found}"
    );
    let loot = "[loot.a]\nitems = [{ item = 'dimond' }, { item = 'iron_sword', count = [1, 2] }, { item = 'egg', count = 16 }]";
    let found = warnings(loot, SaveFormat::Anvil);
    assert!(found.contains("drops them: dimond\n") && found.ends_with("their `count`: iron_sword"), "{found}");
    let mapping =
        "[export.luanti]\nitems.elytra = 'a:wings'\nblocks = { sculk_catalyst = 'a:b', future_block = 'a:c' }";
    assert_eq!(warnings(mapping, SaveFormat::Luanti), "");
}

#[test]
fn a_state_that_is_saved_after_an_export_is_planned_is_in_it() {
    let (shell, provider) = saved(&furnished(), "");
    let source = ChunkSource::both(SavedWorld::open(shell.path("w")).unwrap(), provider.generator().clone()).unwrap();
    let plan = Export::plan(&source, SaveFormat::Anvil, shell.path("early"), square(0, 0, 16)).unwrap();
    provider.set_block(BlockPos::new(1, 20, 1), provider.block_id("lever[powered=true]").unwrap()).unwrap();
    provider.flush().unwrap();
    plan.run().unwrap();
    shell.json("export w --format anvil --radius 16 --out late");
    let [early, late] = ["early", "late"].map(|save| fs::read(shell.path(save).join("region/r.0.0.mca")).unwrap());
    assert!(early == late);
}

#[test]
fn a_chunk_over_a_mebibyte_gets_a_file_of_its_own() {
    let ((shell, provider), mut entity) = (saved(&furnished(), ""), BlockEntity::default());
    let noise = (0..200_000_u64)
        .map(|n| i64::from_le_bytes(blake3::hash(&n.to_le_bytes()).as_bytes()[..8].try_into().unwrap()));
    entity.data.insert("noise".into(), terrane::Value::Longs(noise.collect()));
    provider.set_entity(BlockPos::new(0, 10, 0), Some(entity)).unwrap();
    provider.flush().unwrap();
    shell.json("export w --format anvil --center 8,8 --radius 8 --out save");
    let [region, own] = ["r.0.0.mca", "c.0.0.mcc"].map(|name| fs::read(shell.path("save/region").join(name)).unwrap());
    assert_eq!(region[8192..8197], [0, 0, 0, 1, 130]);
    let chunk: fastnbt::Value = fastnbt::from_reader(flate2::read::ZlibDecoder::new(&own[..])).unwrap();
    assert!(own.len() > 1 << 20 && format!("{chunk:?}").contains("noise"));
}

#[test]
#[ignore = "needs minecraft-data from tests/readers"]
fn the_lists_of_minecrafts_blocks_and_items_are_the_published_ones() {
    for list in ["blocks", "items"] {
        let listed = std::process::Command::new("node").arg(project("tests/readers/list_blocks.js")).arg(list).output();
        assert!(listed.unwrap().stdout == fs::read(project(&format!("src/games/minecraft/{list}.txt"))).unwrap());
    }
}

#[test]
fn check_lists_what_a_structure_file_holds_and_other_commands_say_how_to_use_it() {
    let shell = Shell::new();
    fs::write(shell.path("a.schem"), Build::row(&["dirt", "oak_log[axis=x]", "oak_log[axis=y]"]).schem()).unwrap();
    let expected =
        json!({ "size": [3, 1, 1], "counts": { "minecraft:dirt": 1, "minecraft:oak_log": 2 }, "entities": 0 });
    assert_eq!(shell.json("check a.schem"), expected);
    shell.fails("render a.schem --out a.png", 2, "is a structure, and not a world");
}

#[test]
fn a_state_that_minecraft_cannot_read_gets_a_warning() {
    let warnings = |state: &str| {
        let text = format!(
            "fields.density = '9 - y'\nfeatures.step = {{ kind = 'template', at = [0, 0], layers = ['s'], legend.s = '{state}' }}\nblocks.oak_stairs = '#aa8855'"
        );
        let source = crate::support::generator(&text, 0).into();
        Export::plan(&source, SaveFormat::Anvil, tempfile::tempdir().unwrap(), square(0, 0, 16))
            .unwrap()
            .warnings()
            .join("\n")
    };
    assert!(warnings("oak_stairs[facing=up]").contains("minecraft:oak_stairs[facing=up]"));
    assert!(!warnings("oak_stairs[facing=east]").contains("these states"));
}
