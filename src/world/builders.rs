//! `[builders.NAME]` and `[lakes.NAME]`: what columns are made of.

use indexmap::IndexMap;

use super::blocks::Blocks;
use super::expressions::Settings;
use super::table::{Name, Table};
use crate::chunk::BlockId;
use crate::field::{Expression, Mistake, Spanned, is_name};
use crate::rules::{Builder, Lake, Layer, MOST_LAKES, PluginFields, Work};

const MOST_BUILDERS: usize = 1024;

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
    settings: &mut Settings,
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
                    layers: layers(&table, "layers", blocks, settings)?,
                }
            }
            Kind::Bands => {
                allow(&["bands", "from", "to"])?;
                let from = settings.read(&table, "from", Some(min_y))?;
                let to = settings.read(&table, "to", Some(max_y + 1))?;
                let bands = layers(&table, "bands", blocks, settings)?;
                if bands.is_empty() {
                    return Err(table.mistake("bands", "`bands` must hold at least one band"));
                }
                Work::Bands { from, to, layers: bands }
            }
            Kind::Ice => {
                allow(&["block"])?;
                Work::Ice(blocks.required(&table, "block")?)
            }
            Kind::Plugin => {
                allow(&["fields"])?;
                Work::Plugin(plugin_fields(&table, settings)?)
            }
        };
        let (condition, everywhere) = (settings.condition(&table)?, table.or("everywhere", false)?);
        builders.insert(name.value, Builder { condition, everywhere, work });
    }
    Ok(builders)
}

fn layers(table: &Table<'_>, key: &str, blocks: &Blocks, settings: &mut Settings) -> Result<Vec<Layer>, Mistake> {
    let layer = |table: Table<'_>| {
        table.allow(&["block", "depth"])?;
        let block = blocks.required(&table, "block")?;
        Ok(Layer { block, depth: settings.depth(&table)? })
    };
    table.list(key, "block = \"dirt\", depth = 3")?.into_iter().map(layer).collect()
}

/// The 2D fields that a plug-in asks to read.
pub fn plugin_fields(table: &Table<'_>, settings: &mut Settings) -> Result<PluginFields, Mistake> {
    let field = |Name { value: name, span }| {
        if !is_name(&name) {
            return Err(
                Mistake::new(&span, "this must be a field's name").help("define the expression under `[fields]`")
            );
        }
        let expression = Expression::parse(&name, |_| span.clone())?;
        Ok((name, settings.lower(table, &Spanned { value: expression, span })?))
    };
    table.or("fields", Vec::new())?.into_iter().map(field).collect()
}

pub fn read_lakes(root: &Table<'_>, blocks: &Blocks, settings: &mut Settings) -> Result<Vec<Lake>, Mistake> {
    let lake = |(_, table): (Name, Table<'_>)| {
        table.allow(&["block", "level"])?;
        Ok(Lake { block: blocks.required(&table, "block")?, level: settings.read(&table, "level", None)? })
    };
    root.ordered_sections("lakes", "lake", MOST_LAKES)?.into_iter().map(lake).collect()
}
