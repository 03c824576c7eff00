//! Small structures, drawn in the world file layer by layer.

use std::collections::HashMap;
use std::ops::Range;

use super::features::{BlockList, Reader};
use crate::chunk::BlockId;
use crate::field::{Mistake, Spanned};

const LONGEST_SIDE: usize = 47;
const MOST_LAYERS: usize = 128;

/// The mark for a block that the template leaves as it is.
const UNTOUCHED: char = '.';

#[derive(Clone, Debug)]
pub struct Template {
    pub pieces: Vec<Piece>,
    /// How many layers are in the ground.
    pub sink: i32,
    /// What fills any gap between the lowest layer and the ground.
    pub foundation: Option<BlockId>,
    pub on: BlockList,
    /// Whether trees, plants, boulders and other structures stay out of the box around it.
    pub keeps_clear: bool,
}

/// A run of one block in a template.
#[derive(Clone, Debug)]
pub struct Piece {
    /// From the template's middle, along x and z.
    pub offset: [i32; 2],
    pub layers: Range<i32>,
    pub block: BlockId,
}

impl Template {
    pub fn read(from: &Reader<'_>) -> Result<Self, Mistake> {
        let (table, legend) = (from.table, legend(from)?);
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
            pieces,
            sink: table.number("sink", 0..=4096, Some(0))?,
            foundation: table.optional("foundation")?.map(|name| from.blocks.find(&name)).transpose()?,
            on: from.list("on")?,
            keeps_clear: table.or("keep_clear", true)?,
        })
    }
}

fn legend(from: &Reader<'_>) -> Result<HashMap<char, BlockId>, Mistake> {
    let legend = from.table.table("legend")?.ok_or_else(|| from.table.missing("legend"))?;
    let entry = |key: Spanned<String>| match key.value.parse() {
        Ok(mark) if mark != UNTOUCHED => Ok((mark, from.blocks.find(&legend.required(&key.value)?)?)),
        _ => Err(Mistake::new(&key.span, "a mark in a legend is one character, other than `.`")),
    };
    legend.keys().into_iter().map(entry).collect()
}
