//! Small structures, drawn in the world file layer by layer.

use std::collections::HashMap;

use super::table::Table;
use crate::chunk::BlockId;
use crate::field::{Mistake, Spanned};
use crate::rules::{BlockTable, Piece, Stamp, Template};

const LONGEST_SIDE: usize = 47;
const MOST_LAYERS: usize = 128;

/// The mark for a block that the template leaves as it is.
const UNTOUCHED: char = '.';

impl Template {
    pub(super) fn read(table: &Table<'_>, blocks: &BlockTable) -> Result<Self, Mistake> {
        let legend = legend(table, blocks)?;
        let drawings: Vec<Spanned<String>> = table.unnoted("layers")?.ok_or_else(|| table.missing("layers"))?;
        // Spaces and line breaks only separate rows, so a layer can be drawn on one line or many.
        let layers: Vec<Vec<Vec<char>>> = drawings
            .iter()
            .map(|layer| layer.value.split_whitespace().map(|row| row.chars().collect()).collect())
            .collect();
        let rows = drawings.iter().map(|layer| Vec::from_iter(layer.value.split_whitespace()).join(" "));
        table.note("layers", Vec::from_iter(rows).join("  "));
        let (depth, width) = layers.first().map_or((0, 0), |rows| (rows.len(), rows.first().map_or(0, Vec::len)));
        if width == 0 || width.max(depth) > LONGEST_SIDE || layers.len() > MOST_LAYERS {
            let message =
                format!("a template must be 1 to {LONGEST_SIDE} blocks each way, and at most {MOST_LAYERS} high");
            return Err(table.mistake("layers", message));
        }
        for (rows, drawing) in layers.iter().zip(&drawings) {
            if rows.len() != depth || rows.iter().any(|row| row.len() != width) {
                return Err(Mistake::new(
                    &drawing.span,
                    format!("every layer must have {depth} rows of {width} marks"),
                )
                .help("spaces separate rows; write `.` for a block that is left as it is"));
            }
            if let Some(mark) = rows.iter().flatten().find(|&&mark| mark != UNTOUCHED && !legend.contains_key(&mark)) {
                return Err(Mistake::new(&drawing.span, format!("the legend does not say what `{mark}` is")));
            }
        }
        let mut pieces = Vec::new();
        for (x, z) in (0..depth).flat_map(|z| (0..width).map(move |x| (x, z))) {
            let (offset, mut bottom) = ([x as i32 - width as i32 / 2, z as i32 - depth as i32 / 2], 0);
            for run in layers.chunk_by(|a, b| a[z][x] == b[z][x]) {
                let layers = bottom..bottom + run.len() as i32;
                bottom = layers.end;
                pieces.extend(legend.get(&run[0][z][x]).map(|&block| Piece { offset, layers, block }));
            }
        }
        Ok(Self {
            stamp: Stamp { pieces },
            sink: table.number("sink", 0..=4096, Some(0))?,
            foundation: table.optional("foundation")?.map(|name| blocks.find(&name)).transpose()?,
            on: blocks.list(table, "on", &[])?,
            keeps_clear: table.or("keep_clear", true)?,
        })
    }
}

fn legend(table: &Table<'_>, blocks: &BlockTable) -> Result<HashMap<char, BlockId>, Mistake> {
    let legend = table.table("legend")?.ok_or_else(|| table.missing("legend"))?;
    let entry = |key: Spanned<String>| match key.value.parse() {
        Ok(mark) if mark != UNTOUCHED => Ok((mark, blocks.find(&legend.required(&key.value)?)?)),
        _ => Err(Mistake::new(&key.span, "a mark in a legend is one character, other than `.`")),
    };
    legend.keys().into_iter().map(entry).collect()
}
