//! `[features.NAME]`: what is scattered over the terrain.

use std::ops::RangeInclusive;

use indexmap::IndexMap;

use super::biomes::{BiomeSet, Biomes, place};
use super::blocks::Blocks;
use super::builders::{PluginFields, plugin_fields};
use super::setting::Each;
use super::survey::{Amount, Condition, Surveyor};
use super::table::{Name, Table};
use super::template::Template;
use crate::chunk::BlockId;
use crate::field::Mistake;

const MOST_FEATURES: usize = 1024;

/// Where a feature is tried: once, at a random column, in each square cell of the world.
#[derive(Debug)]
pub struct Placement {
    pub spacing: i32,
    pub biomes: BiomeSet,
    pub condition: Condition,
    pub chance: Amount,
    pub form: Form,
}

#[derive(Debug)]
pub enum Form {
    Tree(Tree),
    Plant(Plant),
    Ore(Ore),
    Boulder(Boulder),
    Template(Template),
    Plugin(PluginFields),
}

impl Form {
    /// Every block that it may place, or `None` for a plug-in, which may place any.
    pub fn blocks(&self) -> Option<Vec<BlockId>> {
        Some(match self {
            Self::Tree(tree) => vec![tree.trunk, tree.leaves],
            Self::Plant(plant) => plant.blocks.clone(),
            Self::Ore(Ore { block, .. }) | Self::Boulder(Boulder { block, .. }) => vec![*block],
            Self::Template(it) => it.pieces.iter().map(|piece| piece.block).chain(it.foundation).collect(),
            Self::Plugin(_) => return None,
        })
    }
}

/// Blocks that a feature accepts. An empty list accepts all.
#[derive(Clone, Debug)]
pub struct BlockList(Vec<BlockId>);

impl BlockList {
    pub fn accepts_all(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn accepts(&self, block: BlockId) -> bool {
        self.0.is_empty() || self.0.contains(&block)
    }
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub shape: TreeShape,
    pub trunk: BlockId,
    pub leaves: BlockId,
    pub height: RangeInclusive<i32>,
    pub radius: RangeInclusive<i32>,
    pub on: BlockList,
}

#[derive(Clone, Copy, Debug)]
pub enum TreeShape {
    Round,
    Slender,
    Branching,
    Conifer,
    Flat,
    Palm,
    Weeping,
    Giant,
}

#[derive(Clone, Debug)]
pub struct Plant {
    /// One of these is drawn for each plant.
    pub blocks: Vec<BlockId>,
    pub height: RangeInclusive<i32>,
    pub habitat: Habitat,
    pub on: BlockList,
    /// One of the four blocks around the one that it grows from must be among these.
    pub beside: BlockList,
    /// All the blocks around the plant itself must be among these.
    pub only_beside: BlockList,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Habitat {
    Land,
    Water,
    CaveFloor,
    CaveRoof,
}

#[derive(Clone, Debug)]
pub struct Ore {
    pub block: BlockId,
    /// Blocks in a blob, on average.
    pub size: i32,
    pub y: RangeInclusive<i32>,
    pub replaces: BlockList,
}

#[derive(Clone, Debug)]
pub struct Boulder {
    pub block: BlockId,
    pub radius: RangeInclusive<i32>,
    pub on: BlockList,
}

/// One feature's table.
pub struct Reader<'a> {
    pub table: &'a Table<'a>,
    pub blocks: &'a Blocks,
}

pub fn read(
    root: &Table<'_>,
    blocks: &Blocks,
    biomes: &Biomes,
    surveyor: &mut Surveyor,
) -> Result<IndexMap<String, Placement>, Mistake> {
    let mut features = IndexMap::new();
    for (name, table) in root.ordered_sections("features", "feature", MOST_FEATURES)? {
        let form = Reader { table: &table, blocks }.form(surveyor)?;
        let listed = table.some_names("biomes", &[])?;
        let mut occurs = if listed.is_empty() { BiomeSet::ALL } else { BiomeSet::default() };
        for biome in &listed {
            occurs.add(place(biome, "biome", &biomes.all)? as u8);
        }
        let placement = Placement {
            spacing: table.number("spacing", 1..=1_000_000, None)?,
            biomes: occurs,
            condition: surveyor.condition(&table)?,
            chance: surveyor.setting(&table, "chance", Some(1)).map(|chance| surveyor.amount(chance))?,
            form,
        };
        if let Amount::Constant(chance) = placement.chance {
            table.check("chance", &chance, &(0.0..=1.0))?;
        }
        features.insert(name.value, placement);
    }
    Ok(features)
}

impl Reader<'_> {
    fn form(&self, surveyor: &mut Surveyor) -> Result<Form, Mistake> {
        type Read = fn(&Reader<'_>, &mut Surveyor) -> Result<Form, Mistake>;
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
                    Template::read(from).map(Form::Template)
                }),
            ),
            ("plugin", (&["fields"], |from, surveyor| plugin_fields(from.table, surveyor).map(Form::Plugin))),
        ];
        if self.table.value("kind").is_none() {
            return Err(self
                .table
                .missing("kind")
                .help(format!("the choices are `{}`", kinds.map(|kind| kind.0).join("`, `"))));
        }
        let (own, read) = self.table.choice("kind", &kinds)?;
        self.table.allow(&[&["kind", "spacing", "biomes", "where", "chance"], own].concat())?;
        read(self, surveyor)
    }

    fn block(&self, key: &str) -> Result<BlockId, Mistake> {
        self.blocks.find(&self.table.required(key)?)
    }

    fn find_all(&self, names: &[Name]) -> Result<Vec<BlockId>, Mistake> {
        names.iter().map(|name| self.blocks.find(name)).collect()
    }

    /// The blocks that `key` lists, or else all.
    pub fn list(&self, key: &str) -> Result<BlockList, Mistake> {
        self.find_all(&self.table.some_names(key, &[])?).map(BlockList)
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
        let blocks = self.find_all(&self.table.some_names("block", &[])?)?;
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
            size: self.table.number("size", 1..=10_000, None)?,
            y: self.range("y", -1_000_000..=1_000_000, None)?,
            replaces: BlockList(self.find_all(&self.table.some_names("replaces", &["stone"])?)?),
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
