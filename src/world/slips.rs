//! Slips of typing and pasting in a world file: what to say of those that make a mistake, and those that would not.

use std::collections::HashSet;
use std::ops::RangeInclusive;

use super::spec::{Data, Entries, Node, line_of};
use super::table::Table;
use crate::field::{Mistake, check_grouping};
use crate::rules::{Form, Rules};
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
const LENGTHS: [&str; 13] = [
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
    "water_level",
];

/// The keys whose text is no expression.
const NOT_EXPRESSIONS: [&str; 3] = ["description", "file", "layers"];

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
    table.iter().try_for_each(|(key, entry)| check_value(text, key, &entry.node))
}

fn check_value(text: &str, key: &str, node: &Node) -> Result<(), Mistake> {
    let written = &text[node.span.clone()];
    match &node.value {
        Data::Table(table) if key != "export" => check_numbers(text, table),
        Data::List(items) => items.iter().try_for_each(|item| check_value(text, key, item)),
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
pub fn idle(root: &Table<'_>, rules: &Rules, own: usize) -> Result<Vec<String>, Mistake> {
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
    Ok(fields
        .map(|name| {
            format!("`{name}` under `[fields]` is only a field. To set the water, put it at the top of the file")
        })
        .chain(builders.map(|name| format!("no biome lists the builder `{name}`, and it is not `everywhere`")))
        .chain(ores.map(|name| format!("the `y` of the ore `{name}` is outside the world")))
        .collect())
}
