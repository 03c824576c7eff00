//! Strata: a column as it would be if it were all rock, with its bands but without the layers that cover it.

use std::ops::Range;

use super::recipe::{Layer, Recipe, Step};
use super::record::Record;
use super::runs::RunList;
use crate::chunk::BlockId;

/// Replaces `strata`. Only the levels of `rock` matter.
#[inline(always)]
pub fn lay_strata(recipe: &Recipe, record: &Record<'_>, rock: Range<i32>, strata: &mut RunList) {
    let min_y = strata.min_y();
    let levels_of = |step: &Step| record.whole(step.from) - min_y..rock.end.min(record.whole(step.to) - min_y);
    let mut steps = recipe.bands.iter().filter(|step| record.holds(step.condition));

    // Bands replace only stone. So while each builder starts above all the stone that is written so far, it can only
    // add to the top, which is far quicker than painting. Most worlds never get beyond this.
    let (mut writer, mut stone_top) = (strata.writer(usize::MAX), 0);
    let reaches_down = loop {
        let Some(step) = steps.next() else { break None };
        let levels = levels_of(step);
        if levels.start.max(0) < stone_top {
            break Some(step);
        }
        if levels.start > writer.level() {
            stone_top = levels.start.min(rock.end);
            writer.raise(BlockId::STONE, stone_top);
        }
        each_band(step, record, levels, rock.start, |block, levels| {
            stone_top = if block == BlockId::STONE { levels.end.max(stone_top) } else { stone_top };
            writer.raise(block, levels.end);
        });
    };
    writer.raise(BlockId::STONE, rock.end);
    drop(writer);

    // The first builder that reaches down into stone, and all after it, are painted over what is there.
    for step in reaches_down.into_iter().chain(steps) {
        paint_bands(step, record, levels_of(step), rock.start, strata);
    }
}

#[inline(never)]
fn paint_bands(bands: &Step, record: &Record<'_>, levels: Range<i32>, floor: i32, strata: &mut RunList) {
    let mut cursor = strata.cursor();
    each_band(bands, record, levels, floor, |block, levels| cursor.paint(levels, block, |old| old == BlockId::STONE));
}

/// Visits the bands that fill `levels`, from the bottom up. What lies below `floor` does not matter.
#[inline(always)]
fn each_band(
    bands: &Step,
    record: &Record<'_>,
    levels: Range<i32>,
    floor: i32,
    mut visit: impl FnMut(BlockId, Range<i32>),
) {
    let Range { start: mut bottom, end } = levels;
    if let [only] = &bands.layers[..] {
        return visit(only.block(), bottom.max(0)..end);
    }
    let depth = |band: &Layer| record.whole(band.depth).max(0);
    if bottom < floor {
        let period = bands.layers.iter().map(depth).fold(0, i32::saturating_add);
        bottom += (floor - bottom).checked_div(period).unwrap_or(0) * period;
    }
    // If no band has any depth, a round leaves `bottom` where it was.
    let mut last_round = i32::MIN;
    while bottom > last_round {
        last_round = bottom;
        for band in bands.layers.iter() {
            if bottom >= end {
                return;
            }
            visit(band.block(), bottom.max(0)..end.min(bottom + depth(band)));
            bottom += depth(band);
        }
    }
}
