//! A node's metadata: its fields and inventory. The game fills these in when a player puts a node down, so a node that
//! comes from a save without them is a chest with no slots, or a sign that cannot be written on.

use std::collections::BTreeMap;
use std::fmt::Write;

use super::terms::Luanti;
use crate::chunk::{BlockEntity, Item, Value, ValueMap};
use crate::games::luanti::door_parts;
use crate::games::shape_of;
use crate::nbt::Nbt;
use crate::rules::{BlockShape, State};

/// The lower part of a form, with the player's own items.
const PLAYER: &str = "list[current_player;main;0,4.5;8,4;]";

/// The nodes that need metadata even when they hold nothing.
#[derive(Clone, Copy, PartialEq)]
pub enum Fitting {
    Chest,
    Furnace,
    /// With the name of its list.
    Shelf(&'static str),
    Sign,
    /// With the number by which the game knows its hinge, and whether it is open.
    Door(u8),
}

impl Fitting {
    pub fn of(name: &str) -> Option<Self> {
        let node = State::named(name);
        match (name, shape_of(&node)) {
            ("default:furnace" | "default:furnace_active", _) => Some(Self::Furnace),
            ("default:bookshelf", _) => Some(Self::Shelf("books")),
            ("vessels:shelf", _) => Some(Self::Shelf("vessels")),
            (_, BlockShape::Chest) => Some(Self::Chest),
            (_, BlockShape::Sign) => Some(Self::Sign),
            _ => Some(Self::Door([0, 2, 1, 3][usize::from(door_parts(&node)?.1.as_bytes()[0] - b'a')])),
        }
    }

    /// The name and size of each of its lists. A container's slots run through them in this order.
    fn lists(self) -> Vec<(&'static str, usize)> {
        match self {
            Self::Chest => vec![("main", 32)],
            Self::Furnace => vec![("src", 1), ("fuel", 1), ("dst", 4)],
            Self::Shelf(name) => vec![(name, 16)],
            Self::Sign | Self::Door(_) => Vec::new(),
        }
    }

    fn field(self) -> (&'static str, String) {
        let form = |lists: &str| ("formspec", format!("size[8,8.5]{lists}{PLAYER}listring[]"));
        match self {
            Self::Chest => ("infotext", "Chest".into()),
            Self::Furnace => {
                form("list[context;fuel;2,2.5;1,1;]list[context;dst;5,1;2,2;]list[context;src;2,0.5;1,1;]")
            }
            Self::Shelf(name) => form(&format!("list[context;{name};0,1;8,2;]")),
            Self::Sign => ("formspec", "field[text;;${text}]".into()),
            Self::Door(state) => ("state", state.to_string()),
        }
    }
}

/// The game takes some control characters for commands, and a whole field of the form `${name}` for another field.
fn inert(text: &str) -> String {
    let text = text.replace(|c: char| c.is_control() && c != '\n', "");
    if text.starts_with("${") && text.ends_with('}') { text + " " } else { text }
}

/// The game's fields are all text, so any other value is written as JSON.
fn fields(data: &ValueMap) -> BTreeMap<String, String> {
    let text =
        |value: &Value| value.as_text().map_or_else(|| serde_json::to_string(&Nbt(value)).unwrap_or_default(), inert);
    data.iter().map(|(key, value)| (inert(key), text(value))).collect()
}

/// Appends the metadata of one node, without its position.
pub fn write(luanti: &Luanti, fitting: Option<Fitting>, entity: &BlockEntity, bytes: &mut Vec<u8>) {
    let (mut all, text) =
        (fields(&entity.data), inert(format!("{}\n{}", entity.text, entity.back_text).trim_matches('\n')));
    let texts = (!text.is_empty()).then(|| [("infotext", format!("\"{text}\"")), ("text", text)]);
    let names = [("mob", entity.mob.clone()), ("loot_table", entity.loot.as_ref().map(|loot| loot.table.clone()))];
    let own = fitting.map(Fitting::field).into_iter().chain(texts.into_iter().flatten());
    all.extend(
        own.chain(names.into_iter().filter_map(|(key, name)| Some((key, name?)))).map(|(key, it)| (key.into(), it)),
    );
    bytes.extend((all.len() as u32).to_be_bytes());
    for (key, value) in all {
        bytes.extend((key.len() as u16).to_be_bytes().into_iter().chain(key.bytes()));
        // The last byte says that clients may see it.
        bytes.extend((value.len() as u32).to_be_bytes().into_iter().chain(value.bytes()).chain([0]));
    }
    bytes.extend(inventory(luanti, fitting.map_or(Vec::new(), Fitting::lists), &entity.items).bytes());
}

/// The last of the `lists` grows until every stack has its slot.
fn inventory(luanti: &Luanti, mut lists: Vec<(&str, usize)>, items: &[Item]) -> String {
    let slots = items.iter().map(|item| usize::from(item.slot) + 1).max().unwrap_or(0);
    let lacking = slots.saturating_sub(lists.iter().map(|list| list.1).sum());
    match lists.last_mut() {
        Some(last) => last.1 += lacking,
        None => lists.extend((lacking > 0).then_some(("main", lacking))),
    }
    let (mut text, mut slots) = (String::new(), 0..);
    for (name, size) in lists {
        let line = |slot: usize| {
            items.iter().find(|item| usize::from(item.slot) == slot).map_or("Empty\n".into(), |it| stack(luanti, it))
        };
        let lines = String::from_iter(slots.by_ref().take(size).map(line));
        write!(text, "List {name} {size}\nWidth 0\n{lines}EndInventoryList\n").expect("a string takes any text");
    }
    text + "EndInventory\n"
}

fn stack(luanti: &Luanti, Item { name, count, data, .. }: &Item) -> String {
    let (name, mut fields) = (luanti.item(name).unwrap_or(name), fields(data));
    let wear: u16 = fields.remove("wear").and_then(|wear| wear.parse().ok()).unwrap_or(0);
    let fields = String::from_iter(fields.iter().map(|(key, value)| format!("{key}\u{2}{value}\u{3}")));
    let fields =
        if fields.is_empty() { fields } else { format!(" {}", serde_json::Value::from(format!("\u{1}{fields}"))) };
    format!("Item {name} {count} {wear}{fields}\n")
}
