//! The painter: applies a stroke to the columns of a canvas that it touches.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::canvas::Canvas;
use super::runs::RunList;
use crate::chunk::{BlockId, ColumnPos};
use crate::noise::lattice::{jitter, step};
use crate::noise::{Lanes, Vector};
use crate::rules::{Blob, BlockKind, BlockTable, DEEPEST_UNDERPINNING, Sprout, Stroke};
use crate::terrain::plugins::ColumnBlocks;

/// A blob's columns are worked out in square patches of this side, one in each SIMD lane.
const PATCH: i32 = 4;

/// For the strokes of one try.
pub struct Painter<'a> {
    pub canvas: &'a mut Canvas,
    pub table: &'a BlockTable,
    pub root: ColumnPos,
    pub reach: i32,
}

impl Painter<'_> {
    /// `may_grow` is asked about a plant, with the heights that it has room for.
    #[inline(always)]
    pub fn paint(&mut self, stroke: &Stroke<'_>, may_grow: impl FnOnce(&mut Canvas, Sprout<'_>, Range<i32>) -> bool) {
        let table = self.table;
        match *stroke {
            Stroke::Span { offset, ref y, block, over } => {
                self.span(offset, y.clone(), block, |old| over.contains(old, table));
            }
            Stroke::Blob { ref blob, skin, block, over } => {
                self.blob(blob, skin, block, |old| over.contains(old, table));
            }
            Stroke::Underpin { offset, y, block } => {
                let Some(column) = self.column(offset) else { return };
                let is_gap = |down: &i32| column.block(y - down).is_some_and(|it| table.kind(it) != BlockKind::Solid);
                let gap = (1..=DEEPEST_UNDERPINNING).take_while(is_gap).count() as i32;
                column.paint(y - gap..y, block, |_| true);
            }
            Stroke::Sprout(sprout) => {
                if let Some(stem) = self.stem(sprout).filter(|stem| may_grow(self.canvas, sprout, stem.clone())) {
                    self.span([0, 0], stem.clone(), sprout.block, |_| true);
                    if !sprout.plant.tips.is_empty() {
                        self.tip(sprout, stem);
                    }
                }
            }
        }
    }

    #[inline(always)]
    fn column(&mut self, [dx, dz]: [i32; 2]) -> Option<&mut RunList> {
        let index = self.canvas.index_of(ColumnPos::new(self.root.x + dx, self.root.z + dz))?;
        (dx.abs().max(dz.abs()) <= self.reach).then(|| &mut self.canvas.columns[index])
    }

    #[inline(always)]
    fn span(&mut self, offset: [i32; 2], y: Range<i32>, block: BlockId, replaces: impl Fn(BlockId) -> bool) {
        if let Some(column) = self.column(offset) {
            column.paint(y, block, replaces);
        }
    }

    #[inline(never)]
    fn blob(&mut self, blob: &Blob, skin: u32, block: BlockId, replaces: impl Fn(BlockId) -> bool + Copy) {
        let (canvas, root) = (self.canvas.around(0), [self.root.x, self.root.z]);
        let visible = |axis: usize| {
            let (own, canvas) = (blob.extent(axis), &canvas[axis]);
            own.start.max(canvas.start - root[axis])..own.end.min(canvas.end - root[axis])
        };
        let (xs, zs) = (visible(0), visible(1));
        for z in zs.clone().step_by(PATCH as usize) {
            for x in xs.clone().step_by(PATCH as usize) {
                let ([bottoms, tops], mut filled) =
                    dispatch!(Level::new(), simd => patch(simd, blob, [x..xs.end, z..zs.end], skin));
                while filled != 0 {
                    let lane = filled.trailing_zeros() as usize % bottoms.len();
                    let offset = [x + lane as i32 % PATCH, z + lane as i32 / PATCH];
                    self.span(offset, bottoms[lane]..tops[lane], block, replaces);
                    filled &= filled - 1;
                }
            }
        }
    }

    #[inline(never)]
    fn tip(&mut self, sprout: Sprout<'_>, stem: Range<i32>) {
        sprout.tip(stem).for_each(|(y, block)| self.span([0, 0], y..y + 1, block, |_| true));
    }

    /// The heights that a plant has room for, if any. An earlier feature may have changed its soil or taken the room.
    #[inline(always)]
    fn stem(&mut self, Sprout { plant, anchor, height, least, .. }: Sprout<'_>) -> Option<Range<i32>> {
        let (table, column) = (self.table, self.column([0, 0])?);
        column.block(anchor).filter(|&soil| plant.takes_root_in(soil, table))?;
        let (habitat, medium) = (plant.footing.habitat, plant.footing.habitat.medium());
        let (direction, spare) = (if habitat.hangs() { -1 } else { 1 }, i32::from(habitat.leaves_room()));
        let is_free = |n: &i32| column.block(anchor + direction * n) == Some(medium);
        let height = (1..=height + spare).take_while(is_free).count() as i32 - spare;
        (height >= least)
            .then(|| if direction == 1 { anchor + 1..anchor + 1 + height } else { anchor - height..anchor })
    }
}

/// Where a blob starts and ends in the first columns of `xs` and `zs`, and a bit for each that it is in at all.
/// `skin` seeds its bumps.
#[inline(always)]
fn patch<S: Simd>(simd: S, blob: &Blob, [xs, zs]: [Range<i32>; 2], skin: u32) -> ([[i32; 16]; 2], u64) {
    let (lanes, one, per_radius) = (Vector(simd), f32x16::splat(simd, 1.0), blob.radius.map(|radius| 1.0 / radius));
    let dx = f32x16::from_fn(simd, |lane| (lane as i32 % PATCH) as f32) + xs.start as f32;
    let dz = f32x16::from_fn(simd, |lane| (lane as i32 / PATCH) as f32) + zs.start as f32;
    let (u, v) = ((dx - blob.middle[0]) * per_radius[0], (dz - blob.middle[1]) * per_radius[1]);
    let [bump, ..] = jitter(lanes, step(lanes, lanes.word(skin), [dx, lanes.float(0.0), dz]));
    let (outward, roughness) = ((u * u + v * v).sqrt(), (bump + 0.5) * blob.roughness);
    let rim = one - lanes.min(lanes.float(Blob::FRAY), roughness * 2.0) * per_radius[0];
    let thickness = lanes.positive_part(one - outward * outward).sqrt() * (one - roughness * outward);
    let (bottom, top) = ((thickness * -blob.down + blob.y).floor() + 1.0, (thickness * blob.up + blob.y).floor() + 1.0);
    let filled = outward.simd_lt(rim) & bottom.simd_lt(top) & dx.simd_lt(xs.end as f32) & dz.simd_lt(zs.end as f32);
    ([simd.cvt_i32_f32x16(bottom).into(), simd.cvt_i32_f32x16(top).into()], filled.to_bitmask())
}
