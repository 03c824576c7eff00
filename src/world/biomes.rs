//! `[biomes.NAME]`

use indexmap::IndexMap;

use super::expressions::Settings;
use super::table::{Name, Table};
use crate::chunk::BiomeId;
use crate::field::Mistake;
use crate::rules::{Biome, BiomeRule, Builder, Color, MOST_BIOMES};

/// The one biome of a world that defines none.
const DEFAULT_NAME: &str = "default";

pub fn read(
    root: &Table<'_>,
    builders: &IndexMap<String, Builder>,
    settings: &mut Settings,
) -> Result<(IndexMap<String, Biome>, Vec<BiomeRule>), Mistake> {
    let sections = root.ordered_sections("biomes", "biome", MOST_BIOMES)?;
    let everywhere = || (0..builders.len()).filter(|&builder| builders[builder].everywhere);
    let (mut all, mut rules) = (IndexMap::new(), Vec::new());
    let mut add = |name: &str, color: Option<Color>, condition, own: Vec<usize>| {
        let color =
            color.unwrap_or_else(|| std::array::from_fn(|n| 64 + blake3::hash(name.as_bytes()).as_bytes()[n] / 2));
        let builders = own.iter().copied().chain(everywhere().filter(|builder| !own.contains(builder))).collect();
        rules.push(BiomeRule { condition, builders });
        all.insert(name.into(), Biome { id: BiomeId(all.len() as u8), name: name.into(), color });
    };
    for (index, (name, table)) in sections.iter().enumerate() {
        table.allow(&["where", "builders", "color"])?;
        if name.value == "spawn" {
            let message = "`spawn` cannot name a biome, since `terrane locate` has another use for it";
            return Err(Mistake::new(&name.span, message));
        }
        if index + 1 == sections.len() {
            table.forbid("where", "cannot be set on the last biome, which takes every column that the others leave")?;
        } else if table.value("where").is_none() {
            return Err(table.missing("where").help("only the last biome goes without, and takes the rest"));
        }
        let (condition, own) = (settings.condition(table)?, table.or("builders", Vec::new())?);
        let own = own.iter().map(|name| place(name, "builder", builders)).collect::<Result<_, _>>()?;
        add(&name.value, table.unnoted("color")?, condition, own);
    }
    if sections.is_empty() {
        add(DEFAULT_NAME, None, settings.always(), Vec::new());
    }
    Ok((all, rules))
}

/// The place of `name` among the `known` things of its `kind`.
pub fn place<T>(name: &Name, kind: &str, known: &IndexMap<String, T>) -> Result<usize, Mistake> {
    known
        .get_index_of(&name.value)
        .ok_or_else(|| Mistake::unknown(&name.span, kind, &name.value, known.keys().map(String::as_str)))
}
