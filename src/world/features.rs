//! `[features.NAME]`: what is scattered over the terrain.

use indexmap::IndexMap;

use super::biomes::place;
use super::builders::plugin_fields;
use super::expressions::Settings;
use super::forms::Reader;
use super::table::Table;
use crate::field::Mistake;
use crate::rules::{Biome, BiomeSet, BlockTable, FeatureRule, Form, Template};

const MOST_FEATURES: usize = 1024;

pub fn read(
    root: &Table<'_>,
    blocks: &BlockTable,
    biomes: &IndexMap<String, Biome>,
    settings: &mut Settings,
) -> Result<IndexMap<String, FeatureRule>, Mistake> {
    let mut features = IndexMap::new();
    for (name, table) in root.ordered_sections("features", "feature", MOST_FEATURES)? {
        let listed = table.some_names("biomes", &[])?;
        let mut occurs = if listed.is_empty() { BiomeSet::ALL } else { BiomeSet::default() };
        for biome in &listed {
            occurs.add(place(biome, "biome", biomes)? as u8);
        }
        let underground = listed.iter().any(|biome| biomes[&biome.value].is_cave()).then_some(occurs);
        let is_only_underground = underground.is_some() && listed.iter().all(|biome| biomes[&biome.value].is_cave());
        let form = form(&Reader { table: &table, blocks, underground, is_only_underground }, settings)?;
        if underground.is_some() && matches!(form, Form::Template(_) | Form::Plugin(_)) {
            return Err(table.mistake("biomes", "a template or plug-in is placed by the biome at the surface"));
        }
        let rule = FeatureRule {
            spacing: table.number("spacing", 1..=1_000_000, None)?,
            biomes: if underground.is_some() { BiomeSet::ALL } else { occurs },
            condition: settings.condition(&table)?,
            chance: settings.read(&table, "chance", Some(1))?,
            form,
        };
        if let Some(chance) = settings.scope.graph.as_constant(rule.chance) {
            table.check("chance", &chance, &(0.0..=1.0))?;
        }
        features.insert(name.value, rule);
    }
    Ok(features)
}

fn form(from: &Reader<'_>, settings: &mut Settings) -> Result<Form, Mistake> {
    type Read = fn(&Reader<'_>, &mut Settings) -> Result<Form, Mistake>;
    let kinds: [(&str, (&str, Read)); 7] = [
        ("tree", ("shape trunk leaves roots height radius on habitat y within", |from, _| from.tree())),
        ("plant", ("block height on beside only_beside habitat y within every", |from, _| from.plant())),
        ("ore", ("block size shape y replaces becomes", |from, _| from.ore())),
        ("boulder", ("block radius on habitat y within", |from, _| from.boulder())),
        ("log", ("block length on y", |from, _| from.log())),
        (
            "template",
            ("layers legend sink foundation on keep_clear", |from, _| {
                Template::read(from.table, from.blocks).map(Form::Template)
            }),
        ),
        ("plugin", ("fields", |from, settings| plugin_fields(from.table, settings).map(Form::Plugin))),
    ];
    if from.table.value("kind").is_none() {
        let choices = kinds.map(|kind| kind.0).join("`, `");
        return Err(from.table.missing("kind").help(format!("the choices are `{choices}`")));
    }
    let (own, read) = from.table.choice("kind", &kinds)?;
    from.table
        .allow(&Vec::from_iter(["kind", "spacing", "biomes", "where", "chance"].into_iter().chain(own.split(' '))))?;
    read(from, settings)
}
