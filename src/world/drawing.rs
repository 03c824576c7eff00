//! Small structures, drawn in the world file layer by layer.

use std::collections::BTreeMap;
use std::sync::Arc;

use indexmap::IndexSet;

use super::cells::Cells;
use super::contents;
use super::joinery::joined;
use super::structure::Entry;
use super::table::Table;
use crate::chunk::BlockEntity;
use crate::field::{Mistake, Spanned};
use crate::rules::{Cell, Layout, Loot, State};

const LONGEST_SIDE: usize = 47;
const MOST_LAYERS: usize = 128;
const MOST_MARKS: usize = 4096;

/// The mark for a block that the template leaves as it is.
const UNTOUCHED: char = '.';

/// What a mark stands for.
struct Meaning {
    state: Spanned<State>,
    entity: Option<Arc<BlockEntity>>,
    loot: Option<Loot>,
}

/// Gives the structure's layout and its palette.
pub fn read(table: &Table<'_>, cells: &mut Cells<'_>) -> Result<(Arc<Layout>, Vec<Cell>), Mistake> {
    let drawings: Option<Vec<Spanned<String>>> = table.unnoted("layers")?;
    let drawings = drawings.ok_or_else(|| table.missing("layers").help("draw the structure, or give its `file`"))?;
    let legend = legend(table, cells)?;
    // Spaces and line breaks only separate rows, so a layer can be drawn on one line or many.
    let layers: Vec<Vec<Vec<char>>> = drawings
        .iter()
        .map(|layer| layer.value.split_whitespace().map(|row| row.chars().collect()).collect())
        .collect();
    let rows = drawings.iter().map(|layer| Vec::from_iter(layer.value.split_whitespace()).join(" "));
    table.note("layers", Vec::from_iter(rows).join("  "));
    let (depth, width) = layers.first().map_or((0, 0), |rows| (rows.len(), rows.first().map_or(0, Vec::len)));
    if width == 0 || width.max(depth) > LONGEST_SIDE || layers.len() > MOST_LAYERS {
        let message = format!("a template must be 1 to {LONGEST_SIDE} blocks each way, and at most {MOST_LAYERS} high");
        return Err(table.mistake("layers", message));
    }
    for (rows, drawing) in layers.iter().zip(&drawings) {
        if rows.len() != depth || rows.iter().any(|row| row.len() != width) {
            return Err(Mistake::new(&drawing.span, format!("every layer must have {depth} rows of {width} marks"))
                .help("spaces separate rows; write `.` for a block that is left as it is"));
        }
        if let Some(mark) = rows.iter().flatten().find(|&&mark| mark != UNTOUCHED && !legend.contains_key(&mark)) {
            return Err(Mistake::new(&drawing.span, format!("the legend does not say what `{mark}` is")));
        }
    }
    let drawn = |[x, y, z]: [i32; 3]| {
        let [x, y, z] = [x, y, z].map(|at| at as usize);
        legend.get_key_value(layers.get(y)?.get(z)?.get(x)?)
    };
    let (size, mut entries) = ([width, layers.len(), depth].map(|side| side as i32), IndexSet::new());
    let positions = (0..size[2]).flat_map(|z| (0..size[0]).flat_map(move |x| (0..size[1]).map(move |y| [x, y, z])));
    let marks = Vec::from_iter(positions.map(|at| {
        let state = joined(cells.blocks, |offset| Some(&drawn([0, 1, 2].map(|n| at[n] + offset[n]))?.1.state.value));
        state.map_or(Layout::VOID, |state| {
            entries.insert_full((drawn(at).map(|it| *it.0), state)).0.min(MOST_MARKS) as u16 + 1
        })
    }));
    if entries.len() > MOST_MARKS {
        return Err(table.mistake("legend", format!("a drawing can have at most {MOST_MARKS} kinds of block")));
    }
    let cell = |(mark, state): (Option<char>, State)| {
        let (cell, own) = (cells.cell(&Entry::of(state))?, mark.map(|mark| &legend[&mark]));
        let (entity, loot) = own.map_or((None, None), |own| (own.entity.clone(), own.loot.clone()));
        Ok(Cell { entity, loot: loot.or(cell.loot), needs_foundation: true, ..cell })
    };
    let palette = entries.into_iter().map(cell).collect::<Result<_, Mistake>>()?;
    Ok((Layout::new(size, &marks).expect("a drawing is small").into(), palette))
}

/// A mark stands for a block, or for a table with a `block` and what that holds.
fn legend(table: &Table<'_>, cells: &Cells<'_>) -> Result<BTreeMap<char, Meaning>, Mistake> {
    let legend = table.table("legend")?.ok_or_else(|| table.missing("legend"))?;
    let entry = |key: Spanned<String>| {
        let mark = key.value.parse().ok().filter(|&mark| mark != UNTOUCHED);
        let mark =
            mark.ok_or_else(|| Mistake::new(&key.span, "a mark in a legend is one character, other than `.`"))?;
        let meaning = match legend.table(&key.value) {
            Ok(Some(own)) => {
                own.allow(&["block", "loot", "items", "text", "mob", "data"])?;
                if own.value("loot").is_some() {
                    own.forbid("items", "cannot be given together with `loot`")?;
                }
                let (entity, loot) = (contents::entity(&own)?.map(Arc::new), contents::loot(&own, cells.tables)?);
                Meaning { state: own.required("block")?, entity, loot }
            }
            _ => Meaning { state: legend.required(&key.value)?, entity: None, loot: None },
        };
        cells.blocks.check(&meaning.state).map(|()| (mark, meaning))
    };
    legend.keys().into_iter().map(entry).collect()
}
