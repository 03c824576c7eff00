//! Block entities, from the game's NBT and back to it.

use super::renames::{modern_name, with_namespace};
use super::{old_data, text};
use crate::chunk::{BlockEntity, GameLoot, Item, Value, ValueMap};
use crate::rules::State;

/// The blocks whose entity has their own name.
const OWN_NAME: &str = "barrel beacon beehive bell blast_furnace brewing_stand calibrated_sculk_sensor chest \
    chiseled_bookshelf comparator conduit crafter daylight_detector decorated_pot dispenser dropper enchanting_table \
    end_gateway end_portal ender_chest furnace hopper jigsaw jukebox lectern sculk_catalyst sculk_sensor \
    sculk_shrieker smoker structure_block trapped_chest trial_spawner vault";

/// The others, by how their names end.
const BY_ENDING: [(&str, &str); 13] = [
    ("hanging_sign", "hanging_sign"),
    ("_sign", "sign"),
    ("_banner", "banner"),
    ("_bed", "bed"),
    ("shulker_box", "shulker_box"),
    ("_skull", "skull"),
    ("_head", "skull"),
    ("campfire", "campfire"),
    ("command_block", "command_block"),
    ("bee_nest", "beehive"),
    ("spawner", "mob_spawner"),
    ("suspicious_sand", "brushable_block"),
    ("suspicious_gravel", "brushable_block"),
];

/// The most that the game allows in a stack.
const FULLEST_STACK: u16 = 99;

const SIDES: [&str; 2] = ["front_text", "back_text"];

/// The kind of entity that one of the game's blocks must have. Without it, a chest or a bed is not drawn.
pub fn entity_id(block: &State) -> Option<String> {
    let word = block.name.strip_prefix("minecraft:").filter(|&word| word != "piston_head")?;
    let by_ending = || BY_ENDING.iter().find(|known| word.ends_with(known.0)).map(|known| known.1);
    OWN_NAME.split(' ').find(|&own| own == word).or_else(by_ending).map(|id| format!("minecraft:{id}"))
}

/// Takes something out of the map at `outer`, and takes that out too if it is then empty.
fn take_inner(data: &mut ValueMap, outer: &str, take: impl FnOnce(&mut ValueMap) -> Option<Value>) -> Option<Value> {
    let Value::Map(inner) = data.get_mut(outer)? else { return None };
    let taken = take(inner);
    if inner.is_empty() {
        data.remove(outer);
    }
    taken
}

/// The map at `key`, which replaces anything else there.
fn inner<'a>(data: &'a mut ValueMap, key: &str) -> &'a mut ValueMap {
    let old = data.remove(key).map_or(ValueMap::new(), Value::into_map);
    let Value::Map(entries) = data.entry(key.into()).or_insert(old.into()) else { unreachable!("it was just put in") };
    entries
}

/// `data` is from a file of this data `version`.
pub fn read_entity(mut data: ValueMap, version: i32) -> BlockEntity {
    let id = data.remove("Id").into_iter().chain(data.remove("id")).filter_map(Value::into_text).next_back();
    data.retain(|key, _| !["x", "y", "z", "Pos", "keepPacked"].contains(&key.as_str()));
    let mut entity = BlockEntity::default();
    // What a mod's entity holds is the mod's own affair.
    if let Some(id) = id.filter(|id| id.contains(':') && !id.starts_with("minecraft:")) {
        data.insert("id".into(), id.into());
        return BlockEntity { data, ..entity };
    }
    let stacks = data.remove("Items").map_or(Vec::new(), Value::into_list);
    for item in stacks.into_iter().filter_map(|stack| read_item(stack.into_map(), version)) {
        entity.items.retain(|earlier| earlier.slot != item.slot);
        entity.items.push(item);
    }
    let seed = data.remove("LootTableSeed").and_then(|seed| seed.as_integer()).unwrap_or(0);
    entity.loot = data.remove("LootTable").and_then(Value::into_text).map(|table| GameLoot::new(table, seed));

    if data.contains_key("Text1") {
        let lines = (1..=4).map(|n| data.remove(&format!("Text{n}")).unwrap_or("".into()));
        entity.text = text::read(lines, version);
        for (old, new) in [("Color", "color"), ("GlowingText", "has_glowing_text")] {
            data.remove(old).into_iter().for_each(|value| drop(inner(&mut data, SIDES[0]).insert(new.into(), value)));
        }
    }
    for (side, own) in SIDES.into_iter().zip([&mut entity.text, &mut entity.back_text]) {
        take_inner(&mut data, side, |side| side.remove("filtered_messages"));
        if let Some(lines) = take_inner(&mut data, side, |side| side.remove("messages")) {
            *own = text::read(lines.into_list().into_iter(), version);
        }
    }

    // Before 1.18, the mob's data stood in `SpawnData` itself.
    if let Some(old) = data.get_mut("SpawnData").filter(|it| matches!(it, Value::Map(it) if it.contains_key("id"))) {
        *old = Value::map([("entity", old.clone())]);
        data.remove("SpawnPotentials");
    }
    let mob = take_inner(&mut data, "SpawnData", |spawn| take_inner(spawn, "entity", |mob| mob.remove("id")));
    entity.mob = mob.as_ref().and_then(Value::as_text).map(|mob| modern_name(mob, version));
    old_data::modernize(&mut data, version);
    BlockEntity { data, ..entity }
}

fn read_item(stack: ValueMap, version: i32) -> Option<Item> {
    let mut stack = old_data::modern_stack(stack, version);
    Some(Item {
        slot: stack.get("Slot")?.as_integer()? as u8,
        name: stack.remove("id")?.into_text()?,
        count: stack.get("count").map_or(Some(1), Value::as_integer)?.try_into().ok().filter(|&count| count > 0)?,
        data: stack.remove("components").map_or(ValueMap::new(), Value::into_map),
    })
}

/// The data of an entity whose kind is `id`, without its position. `rename` gives the game's name for an item.
pub fn write_entity(entity: &BlockEntity, id: &str, rename: impl Fn(&str) -> String) -> ValueMap {
    let mut data = entity.data.clone();
    if id.starts_with("minecraft:") || data.get("id").and_then(Value::as_text).is_none() {
        data.insert("id".into(), id.into());
    }
    let stack = |item: &Item| {
        let count = Value::Int(item.count.min(FULLEST_STACK).into());
        let components = (!item.data.is_empty()).then(|| ("components", item.data.clone().into()));
        let keys = [("Slot", Value::Byte(item.slot as i8)), ("id", rename(&item.name).into()), ("count", count)];
        Value::map(keys.into_iter().chain(components))
    };
    if !entity.items.is_empty() {
        data.insert("Items".into(), Value::List(entity.items.iter().map(stack).collect()));
    }
    if let Some(GameLoot { table, seed }) = &entity.loot {
        data.extend([("LootTable".into(), table.as_str().into()), ("LootTableSeed".into(), (*seed).into())]);
    }
    if id.ends_with("sign") || !entity.text.is_empty() || !entity.back_text.is_empty() {
        for (side, own) in SIDES.into_iter().zip([&entity.text, &entity.back_text]) {
            let side = inner(&mut data, side);
            side.insert("messages".into(), text::write(own));
            side.entry("color".into()).or_insert("black".into());
            side.entry("has_glowing_text".into()).or_insert(false.into());
        }
    }
    if let Some(mob) = &entity.mob {
        inner(inner(&mut data, "SpawnData"), "entity").insert("id".into(), with_namespace(mob).into());
    }
    data
}
