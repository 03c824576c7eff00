//! Small structures, drawn in the world file layer by layer.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::cells::Cells;
use super::contents;
use super::table::Table;
use crate::field::{Mistake, Spanned};
use crate::rules::{Cell, Layout};

const LONGEST_SIDE: usize = 47;
const MOST_LAYERS: usize = 128;
const MOST_MARKS: usize = 4096;

/// The mark for a block that the template leaves as it is.
const UNTOUCHED: char = '.';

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
    let numbers = BTreeMap::from_iter(legend.keys().zip(1..));
    let columns = (0..depth).flat_map(|z| (0..width).map(move |x| (x, z)));
    let marks = columns.flat_map(|(x, z)| layers.iter().map(move |rows| rows[z][x]));
    let marks = Vec::from_iter(marks.map(|mark| numbers.get(&mark).copied().unwrap_or(Layout::VOID)));
    let layout = Layout::new([width, layers.len(), depth].map(|side| side as i32), &marks).expect("a drawing is small");
    Ok((layout.into(), legend.into_values().collect()))
}

/// A mark stands for a block, or for a table with a `block` and what that holds.
fn legend(table: &Table<'_>, cells: &mut Cells<'_>) -> Result<BTreeMap<char, Cell>, Mistake> {
    let legend = table.table("legend")?.ok_or_else(|| table.missing("legend"))?;
    let mut keys = legend.keys();
    if let Some(key) = keys.get(MOST_MARKS) {
        return Err(Mistake::new(&key.span, format!("a legend can have at most {MOST_MARKS} marks")));
    }
    keys.sort_by(|a, b| a.value.cmp(&b.value));
    let entry = |key: Spanned<String>| {
        let mark = key.value.parse().ok().filter(|&mark| mark != UNTOUCHED);
        let mark =
            mark.ok_or_else(|| Mistake::new(&key.span, "a mark in a legend is one character, other than `.`"))?;
        let Ok(Some(own)) = legend.table(&key.value) else {
            return Ok((mark, cells.drawn(&legend.required(&key.value)?)?));
        };
        own.allow(&["block", "loot", "items", "text", "mob", "data"])?;
        if own.value("loot").is_some() {
            own.forbid("items", "cannot be given together with `loot`")?;
        }
        let cell = cells.drawn(&own.required("block")?)?;
        let loot = contents::loot(&own, cells.tables)?.or(cell.loot);
        Ok((mark, Cell { entity: contents::entity(&own)?.map(Arc::new), loot, ..cell }))
    };
    keys.into_iter().map(entry).collect()
}
