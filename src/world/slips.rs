//! Slips of typing and pasting in a world file: what to say of those that make a mistake, and those that would not.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::mapping::Mapping;
use super::spec::{Data, Entries, Node, line_of};
use super::table::Table;
use crate::field::{Mistake, check_grouping};
use crate::rules::{BlockKind, Form, Loot, Rules, Template, Turn};
use crate::typed;

/// The keys that are values at the top of a file. After the first `[section]`, TOML takes them for that section's.
pub const TOP_KEYS: [&str; 10] = [
    "extends",
    "remove",
    "description",
    "min_y",
    "max_y",
    "sea_level",
    "water_level",
    "waterfalls",
    "seal_caves",
    "drop_lone_blocks",
];

/// The keys that count blocks, and can well be in the thousands.
const LENGTHS: [&str; 14] = [
    "wavelength",
    "spacing",
    "min_y",
    "max_y",
    "sea_level",
    "size",
    "y",
    "center",
    "level",
    "from",
    "to",
    "period",
    "at",
    "water_level",
];

/// The keys whose text is no expression.
const NOT_EXPRESSIONS: [&str; 3] = ["description", "file", "layers"];

/// The tables whose keys are the author's own, and which hold no lengths or expressions.
const FREE_TABLES: [&str; 4] = ["export", "legend", "replace", "loot"];

/// Helps with a key that stands below the top of the file, where it belongs.
pub fn misplaced(text: &str, mistake: Mistake) -> Mistake {
    let (line, before) = line_of(text, &mistake);
    let key = line.split('=').next().unwrap_or_default().trim();
    if TOP_KEYS.contains(&key) && before.lines().any(|line| line.trim_start().starts_with('[')) {
        return mistake.help(format!("`{key}` belongs at the top of the file, before any `[section]`"));
    }
    mistake
}

/// Refuses numbers that are valid, but may well be meant otherwise: `2.000` as a length, and `10,000` in an expression.
/// A saved world is not asked, since it has been made with the one meaning.
pub fn check_numbers(text: &str, table: &Entries) -> Result<(), Mistake> {
    check_table(text, table, 0)
}

/// At the `depth` 1, keys are the names of fields, features and the like.
fn check_table(text: &str, table: &Entries, depth: usize) -> Result<(), Mistake> {
    let mut checked = table.iter().filter(|(key, _)| depth == 1 || !FREE_TABLES.contains(&key.as_str()));
    checked.try_for_each(|(key, entry)| check_value(text, key, &entry.node, depth))
}

fn check_value(text: &str, key: &str, node: &Node, depth: usize) -> Result<(), Mistake> {
    let written = &text[node.span.clone()];
    match &node.value {
        Data::Table(table) => check_table(text, table, depth + 1),
        Data::List(items) => items.iter().try_for_each(|item| check_value(text, key, item, depth)),
        Data::Text(expression) if !NOT_EXPRESSIONS.contains(&key) => {
            check_grouping(expression).map_err(|mistake| Mistake { span: node.span.clone(), ..mistake })
        }
        // Round thousands up to 99,900 are what people write. Other decimals are surely meant as such.
        Data::Number(_) if LENGTHS.contains(&key) && written.contains('.') && written.ends_with("00") => {
            let digits = typed::ungrouped(written).filter(|digits| digits.trim_start_matches(['-', '+']).len() <= 5);
            digits.map_or(Ok(()), |digits| {
                let decimal = written.trim_end_matches('0').trim_end_matches('.');
                let message = format!("`{written}` can be read in two ways");
                Err(Mistake::new(&node.span, message).help(format!("write {digits} or {decimal}")))
            })
        }
        _ => Ok(()),
    }
}

/// What is valid but has no effect, within the first bytes of the text, which are the world's `own` file.
pub fn idle(root: &Table<'_>, rules: &Rules, mapping: &Mapping, own: usize) -> Result<Vec<String>, Mistake> {
    let names = |section| {
        let keys = root.table(section)?.map_or(Vec::new(), |table| table.keys());
        Ok::<_, Mistake>(keys.into_iter().filter(|name| name.span.start < own).map(|name| name.value))
    };
    let fields =
        names("fields")?.filter(|name| ["water_level", "waterfalls"].contains(&&**name) && root.value(name).is_none());
    let listed = HashSet::<_>::from_iter(rules.biome_rules.iter().flat_map(|biome| &biome.builders).copied());
    let builders =
        names("builders")?.filter(|name| rules.builders.get_index_of(name).is_some_and(|it| !listed.contains(&it)));
    let is_outside = |y: &RangeInclusive<i32>| *y.start() > rules.max_y || *y.end() < rules.min_y;
    let ores =
        names("features")?.filter(|name| matches!(&rules.features[name].form, Form::Ore(ore) if is_outside(&ore.y)));
    let templates = names("features")?.filter_map(|name| {
        let template = rules.features[&name].form.template()?;
        clipped(&name, template, rules).or_else(|| unturned(&name, template, rules, mapping))
    });
    let cells = rules.features.values().filter_map(|it| it.form.template()).flat_map(Template::cells);
    let used = HashSet::<_>::from_iter(
        cells.filter_map(|cell| if let Some(Loot::Own(table)) = cell.loot { Some(table) } else { None }),
    );
    let loot = names("loot")?.filter(|name| rules.loot.get_index_of(name).is_some_and(|it| !used.contains(&it)));
    Ok(fields
        .map(|name| {
            format!("`{name}` under `[fields]` is only a field. To set the water, put it at the top of the file")
        })
        .chain(builders.map(|name| format!("no biome lists the builder `{name}`, and it is not `everywhere`")))
        .chain(ores.map(|name| format!("the `y` of the ore `{name}` is outside the world")))
        .chain(templates)
        .chain(loot.map(|name| format!("no template has the `loot` `{name}`")))
        .collect())
}

fn clipped(name: &str, template: &Template, rules: &Rules) -> Option<String> {
    let (base, Rules { min_y, max_y, .. }) = (template.pin?.y?, rules);
    let mut heights = template.stamps.all().map(|stamp| [stamp.layout.filled[1].start, stamp.layout.filled[1].end - 1]);
    let [bottom, top] =
        heights.find(|[bottom, top]| base + bottom < *min_y || base + top > *max_y)?.map(|it| base + it);
    Some(format!(
        "`{name}` fills the heights from {bottom} to {top}, and is cut off by the world's, from {min_y} to {max_y}"
    ))
}

/// A block whose direction is only in its mapping faces the same way however its structure is turned.
fn unturned(name: &str, template: &Template, rules: &Rules, mapping: &Mapping) -> Option<String> {
    let turn = template.turns.all().find(|&turn| turn != Turn::default())?;
    let mut blocks = template.blocks().into_iter().map(|block| rules.blocks.get(block));
    if let Some(node) = blocks.clone().find(|it| it.kind() == BlockKind::Solid && it.property("param2").is_some()) {
        return Some(format!(
            "`{name}` is turned, but `{}` is not, since its `param2` may mean anything. If that is a direction, `replace` it with `{}[facedir=…]`",
            node.name(),
            node.base_name()
        ));
    }
    let stuck = blocks.find(|block| block.properties().len() == 0 && mapping.has_direction(block.name(), turn))?.name();
    Some(format!(
        "`{name}` is turned, but `{stuck}` has its direction only in `[export]`. Write it with properties, as in `{stuck}[facing=east]`"
    ))
}
