//! The data of items, banners and heads from before 1.20.5, which gave them all new forms.

use super::renames::modern_name;
use crate::chunk::{Value, ValueMap};

const DYES: &str =
    "white orange magenta light_blue yellow lime pink gray light_gray cyan purple blue brown green red black";

/// Each pattern of a banner, after its old code.
const PATTERNS: &str = "b:base bl:square_bottom_left br:square_bottom_right tl:square_top_left tr:square_top_right \
    bs:stripe_bottom ts:stripe_top ls:stripe_left rs:stripe_right cs:stripe_center ms:stripe_middle \
    drs:stripe_downright dls:stripe_downleft ss:small_stripes cr:cross sc:straight_cross bt:triangle_bottom \
    tt:triangle_top bts:triangles_bottom tts:triangles_top ld:diagonal_left rd:diagonal_up_right \
    lud:diagonal_up_left rud:diagonal_right mc:circle mr:rhombus vh:half_vertical hh:half_horizontal \
    vhr:half_vertical_right hhb:half_horizontal_bottom bo:border cbo:curly_border gra:gradient gru:gradient_up \
    bri:bricks glb:globe cre:creeper sku:skull flo:flower moj:mojang pig:piglin";

/// A stack of items as the game has it now. `version` is the data version of its file.
pub fn modern_stack(mut stack: ValueMap, version: i32) -> ValueMap {
    let name = stack.get("id").and_then(Value::as_text).map(|name| modern_name(name, version).into());
    let count = stack.remove("Count").and_then(|count| Some(Value::Int(count.as_integer()? as i32)));
    let components = stack.remove("tag").map(|tag| components(tag.into_map(), version).into());
    stack.extend(
        [("id", name), ("count", count), ("components", components)]
            .into_iter()
            .filter_map(|(key, it)| Some((key.into(), it?))),
    );
    stack
}

/// An item's components, from its `tag`. What has no component here stays whole, as custom data.
fn components(mut tag: ValueMap, version: i32) -> ValueMap {
    let book = if tag.contains_key("title") { "written_book_content" } else { "writable_book_content" };
    let pages = tag.remove("pages").map(|pages| {
        let rest =
            ["title", "author", "generation", "resolved"].into_iter().filter_map(|key| Some((key, tag.remove(key)?)));
        Value::map(rest.chain([("pages", pages)]))
    });
    let mut block = tag.remove("BlockEntityTag").map_or(ValueMap::new(), Value::into_map);
    modernize(&mut block, version);
    let slot = |stack: Value| {
        let mut stack = modern_stack(stack.into_map(), version);
        Some(Value::map([("slot", Value::Int(stack.remove("Slot")?.as_integer()? as i32)), ("item", stack.into())]))
    };
    let contents = block.remove("Items").map(|all| Value::List(all.into_list().into_iter().filter_map(slot).collect()));
    let mut display = tag.remove("display").map_or(ValueMap::new(), Value::into_map);
    let components = [
        (book, pages),
        ("container", contents),
        ("banner_patterns", block.remove("patterns")),
        ("block_entity_data", block.contains_key("id").then(|| block.into())),
        ("map_id", tag.remove("map")),
        ("damage", tag.remove("Damage")),
        ("repair_cost", tag.remove("RepairCost")),
        ("enchantments", tag.remove("Enchantments").map(enchantments)),
        ("stored_enchantments", tag.remove("StoredEnchantments").map(enchantments)),
        ("potion_contents", tag.remove("Potion").map(|potion| Value::map([("potion", potion)]))),
        ("profile", tag.remove("SkullOwner").map(profile)),
        ("custom_name", display.remove("Name")),
        ("lore", display.remove("Lore")),
        ("dyed_color", display.remove("color")),
        ("custom_data", (!tag.is_empty()).then(|| tag.into())),
    ];
    components.into_iter().filter_map(|(key, value)| Some((format!("minecraft:{key}"), value?))).collect()
}

fn enchantments(list: Value) -> Value {
    let level =
        |mut it: ValueMap| Some((it.remove("id")?.into_text()?, Value::Int(it.get("lvl")?.as_integer()? as i32)));
    Value::map([("levels", Value::Map(list.into_list().into_iter().map(Value::into_map).filter_map(level).collect()))])
}

/// Brings the data of a banner, a head, or a block that holds a single item up to date.
pub fn modernize(data: &mut ValueMap, version: i32) {
    for key in ["Book", "RecordItem", "item"] {
        if let Some(Value::Map(stack)) =
            data.get_mut(key).filter(|it| matches!(it, Value::Map(it) if it.contains_key("Count")))
        {
            *stack = modern_stack(std::mem::take(stack), version);
        }
    }
    let pattern = |old: ValueMap| {
        let (code, color) = (old.get("Pattern")?.as_text()?, old.get("Color")?.as_integer()?.try_into().ok()?);
        let (_, name) = PATTERNS.split(' ').filter_map(|pair| pair.split_once(':')).find(|pair| pair.0 == code)?;
        Some(Value::map([
            ("pattern", format!("minecraft:{name}").into()),
            ("color", DYES.split(' ').nth(color)?.into()),
        ]))
    };
    if let Some(old) = data.remove("Patterns") {
        let patterns = old.into_list().into_iter().map(Value::into_map).filter_map(pattern);
        data.insert("patterns".into(), Value::List(patterns.collect()));
    }
    if let Some(owner) = data.remove("SkullOwner") {
        data.insert("profile".into(), profile(owner));
    }
}

/// Whose head it is, and its skin.
fn profile(owner: Value) -> Value {
    let Value::Map(mut owner) = owner else { return owner };
    let textures = owner.remove("Properties").and_then(|all| all.into_map().remove("textures"));
    let skin = |it: Value| Some(Value::map([("name", "textures".into()), ("value", it.into_map().remove("Value")?)]));
    let parts = [
        ("name", owner.remove("Name")),
        ("id", owner.remove("Id").filter(|id| matches!(id, Value::Ints(_)))),
        ("properties", textures.map(|all| Value::List(all.into_list().into_iter().filter_map(skin).collect()))),
    ];
    Value::map(parts.into_iter().filter_map(|(key, value)| Some((key, value?))))
}
