//! What blocks hold: `[loot.NAME]`, and the entities of a legend.

use indexmap::IndexMap;

use super::biomes::place;
use super::setting::{Setting, Value};
use super::spec::Data;
use super::table::{Name, Table};
use crate::chunk::{self, BlockEntity, Item, ValueMap, check_name};
use crate::field::Mistake;
use crate::rules::{CHEST_SLOTS, Loot, LootItem, LootTable, Weighted};

const MOST_TABLES: usize = 1024;
const ITEM: &str = "item = \"bread\", count = 3";

pub fn loot_tables(root: &Table<'_>) -> Result<IndexMap<String, LootTable>, Mistake> {
    let item = |table: Table<'_>| {
        table.allow(&["item", "count", "weight", "data"])?;
        let count = table.range("count", [1, u16::MAX.into()], Some([1, 1]))?;
        Ok((table.weight()?, LootItem { name: name(&table, "item")?, count, data: data(&table)? }))
    };
    let read = |(name, table): (Name, Table<'_>)| {
        table.allow(&["rolls", "items"])?;
        let items = Weighted::new(table.list("items", ITEM)?.into_iter().map(item).collect::<Result<_, Mistake>>()?);
        let items = items.ok_or_else(|| table.mistake("items", "`items` needs an item with a weight above 0"))?;
        Ok((name.value, LootTable { rolls: table.range("rolls", [0, CHEST_SLOTS], Some([3, 6]))?, items }))
    };
    root.sections("loot", "loot table", MOST_TABLES)?.into_iter().map(read).collect()
}

/// A `loot` names one of the world's `tables`, or with a namespace one of the game's.
pub fn loot(table: &Table<'_>, tables: &IndexMap<String, LootTable>) -> Result<Option<Loot>, Mistake> {
    let Some(written) = table.optional::<Name>("loot")? else { return Ok(None) };
    if written.value.contains(':') {
        return Ok(Some(Loot::Game(name(table, "loot")?)));
    }
    let own = place(&written, "loot table", tables).map_err(|mistake| match mistake.help {
        Some(_) => mistake,
        None => {
            mistake.help("define it as `[loot.NAME]`, or name the game's, such as `minecraft:chests/simple_dungeon`")
        }
    });
    Ok(Some(Loot::Own(own?)))
}

/// What a mark of a legend says that its block holds, if anything.
pub fn entity(table: &Table<'_>) -> Result<Option<BlockEntity>, Mistake> {
    let stacks = table.value("items").map_or(Ok(Vec::new()), |_| table.list("items", ITEM))?;
    let item = |(stack, place): (Table<'_>, i32)| {
        stack.allow(&["item", "count", "slot", "data"])?;
        let slot = stack.number("slot", 0..=u8::MAX.into(), Some(place))? as u8;
        let count = stack.number("count", 1..=u16::MAX.into(), Some(1))? as u16;
        Ok(Item { data: data(&stack)?, ..Item::new(slot, name(&stack, "item")?, count) })
    };
    let entity = BlockEntity {
        items: stacks.into_iter().zip(0..).map(item).collect::<Result<_, Mistake>>()?,
        text: table.or("text", String::new())?.trim_end_matches('\n').into(),
        mob: table.value("mob").map(|_| name(table, "mob")).transpose()?,
        data: data(table)?,
        ..BlockEntity::default()
    };
    entity.check().map_err(|why| Mistake::new(&table.span, format!("a block cannot hold this: {why}")))?;
    Ok(Some(entity).filter(|entity| *entity != BlockEntity::default()))
}

/// The name of an item, a mob or a game's loot table.
pub fn name(table: &Table<'_>, key: &str) -> Result<String, Mistake> {
    let name: String = table.required(key)?;
    check_name(&name).map(|()| name).map_err(|why| table.mistake(key, why))
}

fn data(table: &Table<'_>) -> Result<ValueMap, Mistake> {
    table.table("data")?;
    let entity = BlockEntity {
        data: table.optional("data")?.map_or(ValueMap::new(), chunk::Value::into_map),
        ..BlockEntity::default()
    };
    entity.check().map(|()| entity.data).map_err(|why| table.mistake("data", format!("`data` cannot be saved: {why}")))
}

/// A whole number is an `Int` if it fits, one with a point or an exponent is a `Double`, and a truth is a `Byte`.
impl Setting for chunk::Value {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let inner = |node| Self::read(&Value { node, ..*value });
        let written = &value.text[value.node.span.clone()];
        Ok(match &value.node.value {
            Data::Table(entries) => Self::Map(
                entries.iter().map(|(key, it)| Ok((key.clone(), inner(&it.node)?))).collect::<Result<_, _>>()?,
            ),
            Data::List(items) => Self::List(items.iter().map(inner).collect::<Result<_, _>>()?),
            Data::Text(text) => text.as_str().into(),
            Data::Bool(truth) => (*truth).into(),
            Data::Number(_) if written.contains(['.', 'e', 'E']) && !written.starts_with("0x") => {
                f64::read(value)?.into()
            }
            Data::Number(number) if number.abs() < EXACT => i32::read(value).map_or((*number as i64).into(), Self::Int),
            Data::Number(_) => return Err(value.expected("made of text, truths and numbers of up to 15 digits")),
        })
    }

    fn canonical(&self) -> String {
        let joined = |parts: Vec<String>| parts.join(", ");
        let quoted = |text: &str| serde_json::Value::from(text).to_string();
        match self {
            Self::Map(entries) => {
                format!(
                    "{{{}}}",
                    joined(entries.iter().map(|(key, it)| format!("{}: {}", quoted(key), it.canonical())).collect())
                )
            }
            Self::List(items) => items.canonical(),
            Self::Text(text) => quoted(text),
            Self::Byte(truth) => (*truth != 0).to_string(),
            Self::Double(number) => format!("{number:e}"),
            whole => whole.as_integer().expect("a world file has no other types").to_string(),
        }
    }
}
