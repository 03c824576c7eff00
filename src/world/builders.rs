//! `[builders.NAME]` and `[lakes.NAME]`: what columns are made of.

use std::sync::Arc;

use indexmap::IndexMap;

use super::blocks::Blocks;
use super::survey::{Amount, Condition, Surveyor, Whole};
use super::table::{Name, Table};
use crate::chunk::BlockId;
use crate::field::{Expression, Mistake, Spanned, is_name};

const MOST_BUILDERS: usize = 1024;
pub const MOST_LAKES: usize = 4;

#[derive(Debug)]
pub struct Builder {
    pub condition: Condition,
    /// Whether it runs in every biome, after the biome's own.
    pub everywhere: bool,
    pub work: Work,
}

#[derive(Debug)]
pub enum Work {
    /// Covers ground that no earlier builder has covered. `under` is what must lie on that ground.
    Layers {
        under: Option<BlockId>,
        layers: Arc<[Layer]>,
    },
    Bands(Bands),
    /// Turns the top block of the sea into this one.
    Ice(BlockId),
    /// A game's own, which can read these fields.
    Plugin(PluginFields),
}

/// Turns the stone from `from` up to but excluding `to` into `layers`, which repeat from the bottom up.
#[derive(Clone, Debug)]
pub struct Bands {
    pub from: Whole,
    pub to: Whole,
    pub layers: Arc<[Layer]>,
}

pub type PluginFields = Vec<(String, Amount)>;

#[derive(Debug)]
pub struct Layer {
    pub block: BlockId,
    pub depth: Whole,
    /// Whether the block falls in a game.
    pub falls: bool,
}

/// Fills caves up to and including `level`.
#[derive(Debug)]
pub struct Lake {
    pub block: BlockId,
    pub level: Whole,
}

#[derive(Clone, Copy)]
enum Kind {
    Layers,
    Bands,
    Ice,
    Plugin,
}

pub fn read(
    root: &Table<'_>,
    blocks: &Blocks,
    surveyor: &mut Surveyor,
    [min_y, max_y]: [i32; 2],
) -> Result<IndexMap<String, Builder>, Mistake> {
    let mut builders = IndexMap::new();
    for (name, table) in root.ordered_sections("builders", "builder", MOST_BUILDERS)? {
        let kinds = [("layers", Kind::Layers), ("bands", Kind::Bands), ("ice", Kind::Ice), ("plugin", Kind::Plugin)];
        let allow = |own: &[&str]| table.allow(&[&["kind", "where", "everywhere"], own].concat());
        let work = match table.choice("kind", &kinds)? {
            Kind::Layers => {
                allow(&["layers", "under"])?;
                let under = [("any", None), ("air", Some(BlockId::AIR)), ("water", Some(BlockId::WATER))];
                Work::Layers {
                    under: table.choice("under", &under)?,
                    layers: layers(&table, "layers", blocks, surveyor)?,
                }
            }
            Kind::Bands => {
                allow(&["bands", "from", "to"])?;
                let from = surveyor.blocks(&table, "from", Some(min_y))?;
                let to = surveyor.blocks(&table, "to", Some(max_y + 1))?;
                let bands = layers(&table, "bands", blocks, surveyor)?;
                if bands.is_empty() {
                    return Err(table.mistake("bands", "`bands` must hold at least one band"));
                }
                Work::Bands(Bands { from, to, layers: bands })
            }
            Kind::Ice => {
                allow(&["block"])?;
                Work::Ice(blocks.find(&table.required("block")?)?)
            }
            Kind::Plugin => {
                allow(&["fields"])?;
                Work::Plugin(plugin_fields(&table, surveyor)?)
            }
        };
        let (condition, everywhere) = (surveyor.condition(&table)?, table.or("everywhere", false)?);
        builders.insert(name.value, Builder { condition, everywhere, work });
    }
    Ok(builders)
}

fn layers(table: &Table<'_>, key: &str, blocks: &Blocks, surveyor: &mut Surveyor) -> Result<Arc<[Layer]>, Mistake> {
    let layer = |table: Table<'_>| {
        table.allow(&["block", "depth"])?;
        let block = blocks.find(&table.required("block")?)?;
        Ok(Layer { block, depth: surveyor.blocks(&table, "depth", Some(1))?, falls: blocks.falls(block) })
    };
    table.list(key)?.into_iter().map(layer).collect()
}

/// The 2D fields that a plug-in asks to read.
pub fn plugin_fields(table: &Table<'_>, surveyor: &mut Surveyor) -> Result<PluginFields, Mistake> {
    let field = |Name { value: name, span }| {
        if !is_name(&name) {
            return Err(
                Mistake::new(&span, "this must be a field's name").help("define the expression under `[fields]`")
            );
        }
        let expression = Expression::parse(&name, |_| span.clone())?;
        let id = surveyor.per_column(&Spanned { value: expression, span })?;
        Ok((name, surveyor.amount(id)))
    };
    table.or("fields", Vec::new())?.into_iter().map(field).collect()
}

pub fn read_lakes(root: &Table<'_>, blocks: &Blocks, surveyor: &mut Surveyor) -> Result<Vec<Lake>, Mistake> {
    let lake = |(_, table): (Name, Table<'_>)| {
        table.allow(&["block", "level"])?;
        Ok(Lake { block: blocks.find(&table.required("block")?)?, level: surveyor.blocks(&table, "level", None)? })
    };
    root.ordered_sections("lakes", "lake", MOST_LAKES)?.into_iter().map(lake).collect()
}
