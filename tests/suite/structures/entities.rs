//! Block entities, loot, and states that come up while a game runs.

use std::collections::{BTreeSet, HashSet};

use terrane::*;

use super::files::furnished;
use super::{FLAT, entity_at, placing};
use crate::support::{chunks, generator, refusal, square};

const LOOT: &str = "[loot.cellar]\nrolls = [2, 4]\nitems = [{ item = 'bread', count = [1, 5], weight = 9 }, { item = 'gem', data.cut = 1.5 }]\n";

const AT: BlockPos = BlockPos::new(3, 20, -4);

fn chests(seed: u64, loot: &str) -> Vec<BlockEntity> {
    let template =
        format!("kind = 'template', spacing = 8, layers = ['c'], legend.c = 'chest[facing=east]', loot = '{loot}'");
    let chunks = chunks(&generator(&format!("{FLAT}features.a = {{ {template} }}\n{LOOT}"), seed), square(0, 0, 80));
    chunks.values().flat_map(|chunk| chunk.entities().map(|(_, entity)| entity.clone())).collect()
}

#[test]
fn loot_follows_its_table_and_differs_by_place_and_seed() {
    let found = chests(1, "cellar");
    assert!(found.len() == 400 && found != chests(2, "cellar"));
    assert_eq!(BTreeSet::from_iter(found.iter().map(|chest| chest.items.len())), [2, 3, 4].into());
    let items = Vec::from_iter(found.iter().flat_map(|chest| &chest.items));
    let (gems, bread): (Vec<&Item>, Vec<_>) = items.iter().partition(|item| item.name == "gem");
    assert!(gems.len().abs_diff(items.len() / 10) < 35 && gems.iter().all(|gem| gem.data["cut"] == Value::Double(1.5)));
    assert_eq!(BTreeSet::from_iter(bread.iter().map(|item| item.count)), (1..=5).collect());
    assert_eq!(BTreeSet::from_iter(items.iter().map(|item| item.slot)), (0..27).collect());

    let tables = Vec::from_iter(chests(1, "minecraft:chests/igloo_chest").into_iter().filter_map(|chest| chest.loot));
    assert!(tables.iter().all(|loot| loot.table == "minecraft:chests/igloo_chest"));
    assert_eq!(HashSet::<_>::from_iter(tables.iter().map(|loot| loot.seed)).len(), 400);
}

#[test]
fn loot_leaves_a_full_chest_as_it_is_and_an_entity_goes_with_its_block() {
    let generator = placing(
        &furnished().schem(),
        &format!(
            "at = [0, 0]\nloot = 'cellar'\nreplace.spawner = 'dirt'\n{LOOT}
        [features.later]\nkind = 'template'\nat = [1, 10, 0]\nlayers = ['a']\nlegend.a = 'stone'"
        ),
    );
    assert_eq!(entity_at(&generator, [0, 10, 0]).unwrap().items[0].name, "minecraft:bread");
    assert_eq!([1, 2].map(|x| entity_at(&generator, [x, 10, 0])), [None, None]);

    let later = "at = [0, 0]\n[features.later]\nkind = 'template'\nat = [0, 0]\nlayers = ['a']\nlegend.a = 'minecraft:chest[facing=north]'";
    assert_eq!(entity_at(&placing(&furnished().schem(), later), [0, 10, 0]), None);
}

#[test]
fn a_legend_gives_its_blocks_entities() {
    let text = |mark: &str| {
        format!(
            "{FLAT}features.a = {{ kind = 'template', at = [0, 0], layers = ['a'], legend.a = {{ block = 'a:b', {mark} }} }}"
        )
    };
    let mark = "text = '1,000 gold', mob = 'zombie', items = [{ item = 'a' }, { item = 'b', count = 2, slot = 9 }], data = { on = true, big = 5000000000, all = [1, 2] }";
    let mut expected = BlockEntity::container([Item::new(0, "a", 1), Item::new(9, "b", 2)]);
    (expected.text, expected.mob) = ("1,000 gold".into(), Some("zombie".into()));
    expected.data.extend(
        [("on", Value::Byte(1)), ("big", Value::Long(5_000_000_000)), ("all", vec![1.into(), 2.into()].into())]
            .map(|(key, it)| (key.into(), it)),
    );
    assert_eq!(entity_at(&generator(&text(mark), 1), [0, 10, 0]), Some(expected));
    for (mark, message) in [
        ("data.a = [1, 'b']", "one type"),
        ("loot = 'celar'", "unknown loot table"),
        ("mob = 'a b'", "letters, digits"),
    ] {
        assert!(refusal(&text(mark)).contains(message), "{mark}");
    }
}

fn treasure() -> BlockEntity {
    let mut entity = BlockEntity::container([Item::new(26, "a:gold", 999)]);
    (entity.text, entity.back_text) = ("\0😀\n\"".into(), "back".into());
    let values = [
        Value::Short(-2),
        Value::Float(0.5),
        Value::Bytes(vec![-1]),
        Value::Longs(vec![i64::MIN]),
        Value::List(vec![]),
        Value::map([("", 7.into())]),
    ];
    entity.data.extend(values.into_iter().enumerate().map(|(n, value)| (n.to_string(), value)));
    entity
}

#[test]
fn undeclared_states_and_entities_are_saved_by_name() {
    let (folder, generator) = (tempfile::tempdir().unwrap(), generator(FLAT, 1));
    let far = BlockPos::new(9000, 20, 0);
    let provider = Provider::open(&generator, &folder).unwrap();
    provider.set_block(far, provider.block_id("my:lamp[lit=true]").unwrap()).unwrap();
    provider.set_block_with(AT, provider.block_id("chest[type=left, facing=east]").unwrap(), Some(treasure())).unwrap();
    let digest = Digest::of(provider.world(), &provider.get(AT.chunk()).unwrap());
    drop(provider);

    // The game has gained a block of its own, and the states come up in another order.
    let grown =
        Generator::new(&generator.world().with_blocks([("new", BlockKind::Solid, [0; 3])]).unwrap(), Seed::new(1))
            .unwrap();
    let provider = Provider::open(&grown, &folder).unwrap();
    let names = [AT, far].map(|at| provider.world().block(provider.block(at).unwrap()).name());
    assert_eq!(names, ["chest[facing=east,type=left]", "my:lamp[lit=true]"]);
    assert_eq!(provider.entity(AT).unwrap(), Some(treasure()));
    assert_eq!(Digest::of(provider.world(), &provider.get(AT.chunk()).unwrap()), digest);
    assert!(Verifier::new(&SavedWorld::open(&folder).unwrap()).run().unwrap().damaged.is_empty());

    provider.update_entity(AT, |chest| chest.items[0].count += 1).unwrap();
    assert_ne!(Digest::of(provider.world(), &provider.get(AT.chunk()).unwrap()), digest);
}

#[test]
fn one_providers_states_are_not_anothers() {
    let generator = generator(FLAT, 1);
    Provider::new(&generator).block_id("lever[powered=true]").unwrap();
    assert_eq!([generator.world(), Provider::new(&generator).world()].map(|world| world.blocks().len()), [3; 2]);
}

#[test]
fn an_entity_outlasts_a_change_of_state_but_not_of_block() {
    let provider = Provider::new(&generator(FLAT, 1));
    let [cold, lit] = ["furnace[lit=false]", "furnace[lit=true]"].map(|name| provider.block_id(name).unwrap());
    provider.set_block_with(AT, cold, Some(treasure())).unwrap();
    provider.set_block(AT, lit).unwrap();
    let before = provider.get(AT.chunk()).unwrap();
    assert_eq!(before.entity(AT), Some(&treasure()));
    provider.set_blocks([(AT, BlockId::STONE)]).unwrap();
    assert_eq!(Vec::from_iter(provider.get(AT.chunk()).unwrap().entity_changes_since(&before)), [(AT, None)]);
}

#[test]
fn what_cannot_be_saved_is_refused_and_changes_nothing() {
    let provider = Provider::new(&generator(FLAT, 1));
    assert!(provider.block_id("a[b").unwrap_err().to_string().contains("must end with"));
    assert!(provider.set_entity(AT, Some(treasure())).unwrap_err().to_string().contains("it is air"));
    let changes: [(fn(&mut BlockEntity), _); 4] = [
        (|it| it.items.push(Item::new(26, "b", 1)), "two stacks"),
        (|it| it.items[0].name += "\nEndInventory", "letters, digits"),
        (|it| it.data.extend([("a".into(), f32::NAN.into())]), "NaN"),
        (|it| it.data.extend([("a".into(), Value::Bytes(vec![0; 5 << 20]))]), "4 MiB"),
    ];
    for (change, message) in changes {
        let mut entity = treasure();
        change(&mut entity);
        assert!(provider.set_block_with(AT, BlockId::STONE, Some(entity)).unwrap_err().to_string().contains(message));
    }
    assert_eq!(provider.block(AT).unwrap(), BlockId::AIR);
}

#[test]
fn of_many_players_at_one_chest_each_item_goes_to_one() {
    let provider = Provider::new(&generator(FLAT, 1));
    let full = BlockEntity::container((0..200).map(|slot| Item::new(slot, "coin", 1)));
    provider.set_block_with(AT, BlockId::STONE, Some(full)).unwrap();
    let take_all = || std::iter::from_fn(|| provider.update_entity(AT, |chest| chest.items.pop()).unwrap()).count();
    let taken =
        std::thread::scope(|scope| [(); 4].map(|()| scope.spawn(take_all)).map(|player| player.join().unwrap()));
    assert_eq!((taken.iter().sum::<usize>(), provider.entity(AT).unwrap()), (200, None));
}
