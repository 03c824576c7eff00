//! Reading structure files.

use fastnbt::nbt;
use terrane::{BlockEntity, BlockKind, BlockPos, Item, Pregen, SavedWorld, Value, World};

use super::files::*;
use super::{FLAT, entity_at, name_at, placing, try_placing};
use crate::support::{Blocks, folder_with, square};

fn formats(build: &Build) -> [Vec<u8>; 6] {
    let [forwards, backwards] =
        [false, true].map(|backwards| packed(&litematic(&[build.region([-7, 3, 90], backwards)])));
    [build.schem(), packed(&build.sponge(3)), plain(&build.sponge(3)), packed(&build.listed()), forwards, backwards]
}

#[test]
fn every_block_of_each_minecraft_format_lands_in_its_place() {
    // Over 128 states need two bytes in a schematic, and nine bits run across Litematica's longs.
    let state = |[x, y, z]: [i32; 3]| format!("a_mod:block[n={}]", (x + 7 * y + 31 * z) % 300);
    let build = Build::new([19, 5, 11], state);
    for file in formats(&build) {
        let blocks = Blocks::of(&placing(&file, "at = [-3, 20, 12]"), square(0, 16, 16));
        assert!(build.positions().all(|at| blocks.name_at(BlockPos::new(-3, 20, 12), at) == Some(&state(at))));
    }
}

#[test]
fn air_carves_void_does_not_and_chests_signs_and_spawners_come_along() {
    let mut bread = Item::new(4, "minecraft:bread", 3);
    bread.data.insert("minecraft:damage".into(), Value::Int(2));
    let mut chest = BlockEntity::container([bread]);
    chest.data.insert("Lock".into(), "key".into());
    let expected = [chest, BlockEntity::sign("Keep out\n!"), BlockEntity::spawner("minecraft:zombie")].map(Some);
    for file in formats(&furnished()) {
        let generator = placing(&file, "at = [0, 5, 0]");
        assert_eq!([3, 4, 5].map(|x| name_at(&generator, [x, 5, 0])), ["oak_stairs[half=top]", "air", "stone"]);
        assert_eq!([0, 1, 2].map(|x| entity_at(&generator, [x, 5, 0])), expected);
    }
}

#[test]
fn between_a_litematics_regions_is_void() {
    let file =
        litematic(&[Build::row(&["dirt", "air"]).region([-2, 0, 0], true), furnished().region([1, 1, 0], false)]);
    let generator = placing(&packed(&file), "at = [0, 5, 0]");
    assert_eq!([0, 1, 2, 3].map(|x| name_at(&generator, [x, 5, 0])), ["dirt", "air", "stone", "stone"]);
    assert_eq!(entity_at(&generator, [4, 6, 0]).unwrap().text, "Keep out\n!");

    // The order of regions means nothing, so either block may be there, but only the chest has an entity.
    let file = litematic(&[furnished().region([0; 3], false), Build::row(&["dirt"]).region([0; 3], false)]);
    let generator = placing(&packed(&file), "at = [0, 5, 0]");
    assert_eq!(entity_at(&generator, [0, 5, 0]).is_some(), name_at(&generator, [0, 5, 0]) != "dirt");
}

#[test]
fn an_old_file_gets_todays_names_and_its_jigsaw_blocks_become_what_they_say() {
    let mut build = Build::row(&["grass", "grass_path", "cobblestone_wall[east=true]", "jigsaw", "sign", "chest"]);
    let item = nbt!({ "Slot": 0_i8, "id": "minecraft:scute", "Count": 2_i8, "tag": { "Damage": 7 } });
    build.version = 1631;
    build.entities = vec![
        ([3, 0, 0], nbt!({ "id": "minecraft:jigsaw", "final_state": "minecraft:oak_log[axis=x]" })),
        ([4, 0, 0], nbt!({ "id": "minecraft:sign", "Text1": r#"{"text":"a"}"#, "Text2": r#"{"text":"b"}"# })),
        ([5, 0, 0], nbt!({ "id": "minecraft:chest", "Items": [item] })),
    ];
    let generator = placing(&packed(&build.listed()), "at = [0, 0]");
    let expected = ["short_grass", "dirt_path", "cobblestone_wall[east=low]", "oak_log[axis=x]", "oak_sign"];
    assert_eq!([0, 1, 2, 3, 4].map(|x| name_at(&generator, [x, 10, 0])), expected);
    assert_eq!(entity_at(&generator, [4, 10, 0]), Some(BlockEntity::sign("a\nb")));
    let item = &entity_at(&generator, [5, 10, 0]).unwrap().items[0];
    assert_eq!(
        (&*item.name, item.count, &item.data["minecraft:damage"]),
        ("minecraft:turtle_scute", 2, &Value::Int(7))
    );
}

#[test]
fn an_old_book_keeps_its_pages_also_in_a_shulker_box_or_on_a_lectern() {
    let book =
        nbt!({ "Slot": 2_i8, "id": "minecraft:written_book", "Count": 1_i8, "tag": { "title": "T", "pages": ["p"] } });
    let shulker = nbt!({ "Slot": 0_i8, "id": "minecraft:shulker_box", "Count": 1_i8, "tag": { "BlockEntityTag": { "Items": [book.clone()] } } });
    let entities = vec![
        ([0; 3], nbt!({ "id": "chest", "Items": [shulker] })),
        ([1, 0, 0], nbt!({ "id": "lectern", "Book": book })),
    ];
    let generator =
        placing(&Build { entities, version: 3465, ..Build::row(&["chest", "lectern"]) }.schem(), "at = [0, 0]");
    let content = Value::map([("title", "T".into()), ("pages", vec!["p".into()].into())]);
    let book = [
        ("id", "minecraft:written_book".into()),
        ("count", 1.into()),
        ("components", Value::map([("minecraft:written_book_content", content)])),
    ];
    let slot = Value::map([("slot", 2.into()), ("item", Value::map(book.clone()))]);
    assert_eq!(entity_at(&generator, [0, 10, 0]).unwrap().items[0].data["minecraft:container"], vec![slot].into());
    assert_eq!(
        entity_at(&generator, [1, 10, 0]).unwrap().data["Book"],
        Value::map(book.into_iter().chain([("Slot", 2_i8.into())]))
    );
}

#[test]
fn imported_blocks_get_a_kind_and_a_colour_from_their_names() {
    let names = ["minecraft:red_wool", "minecraft:oak_leaves", "minecraft:poppy", "minecraft:lava", "some_mod:gear"];
    let generator = placing(&Build::row(&names).schem(), "at = [0, 0]");
    let blocks = names.map(|name| generator.world().block(generator.world().block_id(name).unwrap()));
    use BlockKind::*;
    assert_eq!(blocks.map(|block| block.kind()), [Solid, Leaves, Plant, Liquid, Solid]);
    let [[red, less, _], [weak, green, _], ..] = blocks.map(|block| block.color());
    assert!(red > 2 * less && green > weak && blocks[3].glows());
}

#[test]
fn a_luanti_schematic_keeps_its_north_its_directions_and_its_probabilities() {
    let names = ["default:chest", "default:leaves", "air", "default:tree"];
    let node = |at: [u16; 3]| match at {
        [0, 0, 1] => (0, 127, 1),
        [1, 0, 1] => (2, 127, 0),
        [_, 0, _] => (2, 0, 0),
        [_, 1, _] => (3, 127, 0),
        _ => (1, 32, 0),
    };
    let file = joined(mts([2, 3, 2], &[127, 64, 127], &names, node));
    let pinned = placing(&file, "at = [0, 9, 0]");
    assert_eq!(
        [[0, 9, 0], [1, 9, 0], [0, 9, 1]].map(|at| name_at(&pinned, at)),
        ["default:chest[facedir=1]", "air", "stone"]
    );
    assert_eq!(name_at(&placing(&file, "at = [0, 9, 0]\nturn = 90"), [1, 9, 0]), "default:chest[facedir=2]");

    // Half of them lack the middle layer, and their leaves then lie lower.
    let blocks = Blocks::of(&placing(&file, "spacing = 8\nturn = 0\nsink = 1"), square(0, 0, 160));
    let all = blocks.of_name("default:chest[facedir=1]").count() as f64;
    let share = |name, y| blocks.of_name(name).filter(|at| at.y == y).count() as f64 / (4.0 * all);
    let shares = [share("default:tree[facedir=0]", 10), share("default:leaves", 10), share("default:leaves", 11)];
    assert!(
        shares.iter().zip([0.5, 0.125, 0.125]).all(|(found, expected)| (found - expected).abs() < 0.04),
        "{shares:?}"
    );
}

#[test]
fn where_a_luanti_schematic_forces_some_nodes_the_others_give_way_to_the_ground() {
    let file = joined(mts([2, 1, 1], &[127], &["default:dirt"], |[x, ..]| (0, [255, 127][usize::from(x)], 0)));
    let generator = placing(&file, "at = [0, 9, 0]");
    assert_eq!([0, 1].map(|x| name_at(&generator, [x, 9, 0])), ["default:dirt", "stone"]);
}

#[test]
fn a_magicavoxel_scene_is_put_together_by_its_graph() {
    let blocks = Blocks::of(&placing(&vox_scene(), "at = [0, 20, 0]"), square(0, 0, 16));
    let places = ["color:ffffff", "color:ffffcc", "color:ffff99"].map(|name| {
        let mut places = Vec::from_iter(blocks.of_name(name).map(|at| [at.x, at.y, at.z]));
        places.sort();
        places
    });
    assert_eq!(places, [[[0, 20, 1], [5, 22, 2]], [[1, 20, 1], [5, 22, 1]], [[2, 20, 1], [5, 22, 0]]]);
}

#[test]
fn without_a_palette_a_scene_has_the_colours_that_dot_vox_gives_it() {
    let voxels = Vec::from_iter((0..255).map(|x| [x, 0, 0, x + 1]));
    let blocks = Blocks::of(&placing(&vox(&[vox_model([255, 1, 1], &voxels)]), "at = [0, 0]"), square(128, 8, 128));
    for (x, color) in (0..255).zip(dot_vox::DEFAULT_PALETTE.iter()) {
        let name = format!("color:{:02x}{:02x}{:02x}", color.r, color.g, color.b);
        assert_eq!(blocks.name_at(BlockPos::new(x, 10, 0), [0; 3]), Some(name.as_str()));
    }
}

#[test]
fn what_is_no_structure_is_refused_with_what_to_do() {
    let old = packed(&nbt!({ "Width": 1_i16, "Materials": "Alpha" }));
    let ancient = packed(&Build { version: 1343, ..furnished() }.listed());
    let files: [(&[u8], _); 7] = [
        (&old, "save it as a Sponge `.schem`"),
        (&ancient, "before Minecraft 1.13"),
        (b"\x0a\0\0\x03\x0e\0format_version", "Bedrock"),
        (b"PK\x03\x04", "unpack it"),
        (b"<!DOCTYPE html>", "is no `.schem`"),
        (b"", "empty"),
        (&Build::row(&["stone\n[x"]).schem(), "it has the block"),
    ];
    for (file, message) in files {
        let error = try_placing(file, "at = [0, 0]").unwrap_err();
        assert!(error.message().contains(message) && error.place() == Some((7, 8)), "{error}");
    }
    assert!(World::parse(&format!("{FLAT}features.a = {{ kind = 'template', file = 'a.nbt', at = [0, 0] }}")).is_err());
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let schematic = joined(mts([2; 3], &[127; 2], &["a:b"], |_| (0, 127, 0)));
    for file in formats(&furnished()).into_iter().chain([schematic, vox_scene()]) {
        assert!(try_placing(&file, "at = [0, 0]").is_ok());
        let mut lengths = (0..file.len()).step_by(5).chain([file.len() - 1]);
        assert_eq!(lengths.find(|&length| try_placing(&file[..length], "at = [0, 0]").is_ok()), None);
    }
}

#[test]
fn a_save_keeps_a_copy_of_each_file_also_of_one_beside_an_extended_world() {
    let base =
        format!("{FLAT}features.it = {{ kind = 'template', at = [0, 0], variants = [{{ file = 'inn.schem' }}] }}");
    let files = [
        ("parts/base.toml", base.into_bytes()),
        ("parts/inn.schem", furnished().schem()),
        ("w.toml", b"extends = 'parts/base.toml'".into()),
    ];
    let (folder, out) = (folder_with(&files), tempfile::tempdir().unwrap());
    let generator =
        || terrane::Generator::new(&World::load(folder.path().join("w.toml")).unwrap(), terrane::Seed::new(1)).unwrap();
    Pregen::plan(&generator(), &out, square(99, 99, 1)).unwrap().run().unwrap();

    std::fs::write(folder.path().join("parts/inn.schem"), Build::row(&["dirt"]).schem()).unwrap();
    assert!(
        Pregen::plan(&generator(), &out, square(0, 0, 1))
            .unwrap_err()
            .to_string()
            .contains("features.it.variants.1.file")
    );
    let saved = terrane::Generator::new(SavedWorld::open(&out).unwrap().world(), terrane::Seed::new(1)).unwrap();
    assert_eq!(entity_at(&saved, [1, 10, 0]), Some(BlockEntity::sign("Keep out\n!")));

    std::fs::remove_dir_all(out.path().join("structures")).unwrap();
    assert!(SavedWorld::open(&out).unwrap_err().to_string().contains("a copy of the original `parts/inn.schem`"));
}
