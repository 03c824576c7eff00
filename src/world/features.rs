//! `[features.NAME]`: what is scattered over the terrain.

use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::biomes::place;
use super::builders::plugin_fields;
use super::expressions::Settings;
use super::setting::Each;
use super::table::Table;
use crate::chunk::BlockId;
use crate::field::Mistake;
use crate::rules::{
    Biome, BiomeSet, BlockList, BlockTable, Boulder, FeatureRule, Form, Habitat, Ore, Plant, Template, Tree, TreeShape,
};

const MOST_FEATURES: usize = 1024;

/// One feature's table.
struct Reader<'a> {
    table: &'a Table<'a>,
    blocks: &'a BlockTable,
}

pub fn read(
    root: &Table<'_>,
    blocks: &BlockTable,
    biomes: &IndexMap<String, Biome>,
    settings: &mut Settings,
) -> Result<IndexMap<String, FeatureRule>, Mistake> {
    let mut features = IndexMap::new();
    for (name, table) in root.ordered_sections("features", "feature", MOST_FEATURES)? {
        let form = Reader { table: &table, blocks }.form(settings)?;
        let listed = table.some_names("biomes", &[])?;
        let mut occurs = if listed.is_empty() { BiomeSet::ALL } else { BiomeSet::default() };
        for biome in &listed {
            occurs.add(place(biome, "biome", biomes)? as u8);
        }
        let rule = FeatureRule {
            spacing: table.number("spacing", 1..=1_000_000, None)?,
            biomes: occurs,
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

impl Reader<'_> {
    fn form(&self, settings: &mut Settings) -> Result<Form, Mistake> {
        type Read = fn(&Reader<'_>, &mut Settings) -> Result<Form, Mistake>;
        let kinds: [(&str, (&[&str], Read)); 6] = [
            ("tree", (&["shape", "trunk", "leaves", "height", "radius", "on"], |from, _| from.tree().map(Form::Tree))),
            (
                "plant",
                (&["block", "height", "habitat", "on", "beside", "only_beside"], |from, _| {
                    from.plant().map(Form::Plant)
                }),
            ),
            ("ore", (&["block", "size", "y", "replaces"], |from, _| from.ore().map(Form::Ore))),
            ("boulder", (&["block", "radius", "on"], |from, _| from.boulder().map(Form::Boulder))),
            (
                "template",
                (&["layers", "legend", "sink", "foundation", "on", "keep_clear"], |from, _| {
                    Template::read(from.table, from.blocks).map(Form::Template)
                }),
            ),
            ("plugin", (&["fields"], |from, settings| plugin_fields(from.table, settings).map(Form::Plugin))),
        ];
        if self.table.value("kind").is_none() {
            return Err(self
                .table
                .missing("kind")
                .help(format!("the choices are `{}`", kinds.map(|kind| kind.0).join("`, `"))));
        }
        let (own, read) = self.table.choice("kind", &kinds)?;
        self.table.allow(&[&["kind", "spacing", "biomes", "where", "chance"], own].concat())?;
        read(self, settings)
    }

    fn block(&self, key: &str) -> Result<BlockId, Mistake> {
        self.blocks.find(&self.table.required(key)?)
    }

    /// The blocks that `key` lists, or else all.
    fn list(&self, key: &str) -> Result<BlockList, Mistake> {
        self.blocks.list(self.table, key, &[])
    }

    /// One number or `[least, most]`, within `limits`. It is required if there is no `default`.
    fn range(
        &self,
        key: &str,
        limits: RangeInclusive<i32>,
        default: Option<[i32; 2]>,
    ) -> Result<RangeInclusive<i32>, Mistake> {
        let Each([least, most]) =
            default.map_or_else(|| self.table.required(key), |ends| self.table.or(key, Each(ends)))?;
        self.table.check(key, &least, &limits)?;
        self.table.check(key, &most, &limits)?;
        if least > most {
            return Err(self.table.mistake(key, format!("`{key}` must give the lower number first")));
        }
        Ok(least..=most)
    }

    fn tree(&self) -> Result<Tree, Mistake> {
        use TreeShape::*;
        let shapes = [
            ("round", Round),
            ("slender", Slender),
            ("branching", Branching),
            ("conifer", Conifer),
            ("flat", Flat),
            ("palm", Palm),
            ("weeping", Weeping),
            ("giant", Giant),
        ];
        Ok(Tree {
            shape: self.table.choice("shape", &shapes)?,
            trunk: self.block("trunk")?,
            leaves: self.block("leaves")?,
            height: self.range("height", 2..=128, Some([5, 7]))?,
            radius: self.range("radius", 1..=21, Some([2, 3]))?,
            on: self.list("on")?,
        })
    }

    fn plant(&self) -> Result<Plant, Mistake> {
        use Habitat::*;
        let BlockList(blocks) = self.list("block")?;
        if blocks.is_empty() {
            return Err(self.table.missing("block"));
        }
        let habitats = [("land", Land), ("water", Water), ("cave_floor", CaveFloor), ("cave_roof", CaveRoof)];
        let habitat = self.table.choice("habitat", &habitats)?;
        Ok(Plant {
            blocks,
            height: self.range("height", 1..=128, Some([1, 1]))?,
            habitat,
            on: self.list("on")?,
            beside: self.list("beside")?,
            only_beside: self.list("only_beside")?,
        })
    }

    fn ore(&self) -> Result<Ore, Mistake> {
        Ok(Ore {
            block: self.block("block")?,
            radius: ball_radius(self.table.number("size", 1..=10_000, None)?),
            y: self.range("y", -1_000_000..=1_000_000, None)?,
            replaces: self.blocks.list(self.table, "replaces", &["stone"])?,
        })
    }

    fn boulder(&self) -> Result<Boulder, Mistake> {
        Ok(Boulder {
            block: self.block("block")?,
            radius: self.range("radius", 1..=16, Some([1, 2]))?,
            on: self.list("on")?,
        })
    }
}

/// By Newton's method, since the standard library's cube root differs between platforms.
fn ball_radius(blocks: i32) -> f32 {
    let cube = blocks as f32 * (0.75 / std::f32::consts::PI);
    (0..24).fold(16.0, |root: f32, _| (2.0 * root + cube / (root * root)) / 3.0)
}
