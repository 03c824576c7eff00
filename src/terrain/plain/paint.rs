//! What each stroke does to one column.

use std::ops::Range;

use super::blocks::Blocks;
use crate::noise::lattice::{jitter, stride};
use crate::noise::{Scalar, Word};
use crate::rules::{Blob, BlockKind, BlockTable, DEEPEST_UNDERPINNING, Sprout, Stroke};
use crate::terrain::plugins::ColumnBlocks;

/// `blocks` are those of the column that is `here` from the feature's root.
pub fn paint(stroke: &Stroke<'_>, here: [i32; 2], blocks: &mut Blocks, table: &BlockTable) {
    match *stroke {
        Stroke::Span { offset, ref y, block, over } if offset == here => {
            blocks.replace(y.clone(), block, &|old| over.contains(old, table));
        }
        Stroke::Blob { blob, skin, block, over } => {
            if let Some(y) = heights(blob, skin, here) {
                blocks.replace(y, block, &|old| over.contains(old, table));
            }
        }
        Stroke::Underpin { offset, y: top, block } if offset == here => {
            for y in (top - DEEPEST_UNDERPINNING..top).rev() {
                if blocks.block(y).is_none_or(|old| table.kind(old) == BlockKind::Solid) {
                    break;
                }
                blocks.fill(y..y + 1, block);
            }
        }
        Stroke::Sprout(sprout) if here == [0, 0] => {
            let stem = stem(sprout, blocks, table);
            blocks.fill(stem.clone(), sprout.block);
            sprout.tip(stem).for_each(|(y, block)| blocks.fill(y..y + 1, block));
        }
        Stroke::Span { .. } | Stroke::Underpin { .. } | Stroke::Sprout(_) => {}
    }
}

/// The heights that a blob fills in the column at `[x, z]`.
fn heights(blob: Blob, skin: u32, [x, z]: [i32; 2]) -> Option<Range<i32>> {
    let per_radius = blob.radius.map(|radius| 1.0 / radius);
    let (u, v) = ((x as f32 - blob.middle[0]) * per_radius[0], (z as f32 - blob.middle[1]) * per_radius[1]);
    // From 0 in the middle to 1 at the rim.
    let outward = (u * u + v * v).sqrt();
    let [bump, ..] = jitter(Scalar, Word(skin.wrapping_add(stride([x, 0, z]))));
    let roughness = (bump + 0.5) * blob.roughness;
    let rim = 1.0 - (roughness * 2.0).min(Blob::FRAY) * per_radius[0];
    let thickness = (1.0 - outward * outward).max(0.0).sqrt() * (1.0 - roughness * outward);
    let [bottom, top] = [-blob.down, blob.up].map(|reach| (thickness * reach + blob.y).floor() as i32 + 1);
    (outward < rim && blob.extent(0).contains(&x) && blob.extent(1).contains(&z)).then_some(bottom..top)
}

/// The heights that a plant has room for, which may be none.
pub fn stem(
    Sprout { plant, anchor, height, least, .. }: Sprout<'_>,
    blocks: &Blocks,
    table: &BlockTable,
) -> Range<i32> {
    let is_rooted = blocks.block(anchor).is_some_and(|soil| plant.takes_root_in(soil, table));
    let (habitat, hangs, medium) =
        (plant.footing.habitat, plant.footing.habitat.hangs(), plant.footing.habitat.medium());
    let is_free =
        |distance: i32| blocks.block(if hangs { anchor - distance } else { anchor + distance }) == Some(medium);
    let fits = |distance: &i32| is_rooted && is_free(*distance) && (!habitat.leaves_room() || is_free(distance + 1));
    let length = (1..=height).take_while(fits).count() as i32;
    let length = if length < least { 0 } else { length };
    if hangs { anchor - length..anchor } else { anchor + 1..anchor + 1 + length }
}
