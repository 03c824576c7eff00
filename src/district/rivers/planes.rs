//! What the stretches near a column make of it. Each plane is their least, their greatest or their sum of something.

use std::iter;
use std::ops::Range;
use std::sync::Arc;

use super::planner::{PATCH, PATCHES, Planner};
use super::stretch::{BANK, List, SHOULDER, Stretch, Stretches};
use crate::field::Input;
use crate::rules::{FURTHEST_WATER, NOTHING, Plane};

const DISTRICT: i32 = PATCH * PATCHES;

/// A channel's level goes on so far into its banks.
const SEEPAGE: f32 = 2.5;

/// A map with more blocks in a pixel shows rivers a pixel wide. With more than the second it shows none, since it would
/// plan a province for every few pixels.
const WIDEST_TRUE_STEP: u32 = 2;
const WIDEST_STEP: u32 = 64;

/// Such a map leaves out the streams that drain fewer pixels.
const LEAST_PIXELS: f32 = 200.0;

#[derive(Clone)]
pub struct PlaneInput {
    planner: Arc<Planner>,
    plane: Plane,
    /// The blocks from one column that is looked at to the next.
    step: u32,
}

/// Columns for which the stretches of a list are folded into a value each.
trait Columns {
    /// `fold` gets the value so far, a stretch, and the share of its length at which it is nearest and the distance there.
    /// It is asked for columns that are within the stretch's reach, and no further than `beyond` from its edge.
    fn fold(
        &mut self,
        stretches: impl Iterator<Item = Stretch>,
        beyond: f32,
        fold: impl Fn(f32, &Stretch, f32, f32) -> f32,
    );
}

impl PlaneInput {
    pub fn new(planner: Arc<Planner>, plane: Plane) -> Self {
        Self { planner, plane, step: 1 }
    }

    fn where_nothing_is_near(&self) -> f32 {
        match self.plane {
            Plane::Edge | Plane::Inner | Plane::Most => NOTHING,
            Plane::Outer | Plane::Least | Plane::LakeLevel => -NOTHING,
            Plane::Flow | Plane::Pull | Plane::Weight | Plane::Weighted => 0.0,
            Plane::Course => FURTHEST_WATER,
            Plane::LakeDistance => 2.0 * FURTHEST_WATER,
        }
    }

    fn compute(&self, patch: &Stretches, columns: &mut impl Columns) {
        let all = |list: List| patch[list as usize].iter().copied();
        let (step, is_true, sea_level) = (self.step as f32, self.step <= WIDEST_TRUE_STEP, self.planner.land.sea_level);
        let shown = all(if is_true { List::Channels } else { List::Courses });
        let channels = shown
            .filter(|it| is_true || it.strength >= LEAST_PIXELS * step * step)
            .map(|it| if is_true { it } else { Stretch { half: it.half.max(0.6 * step), ..it } });
        match self.plane {
            Plane::Edge => columns.fold(channels, BANK, |old, it, _, away| least(old, away - it.half)),
            Plane::Inner => columns.fold(channels, 0.0, |old, it, _, _| least(old, it.level)),
            Plane::Outer => columns.fold(channels, SEEPAGE, |old, it, _, _| most(old, it.level)),
            Plane::Least => columns.fold(channels.filter(|it| it.has_banks), BANK, |old, it, _, away| {
                most(old, it.level + 0.5 - 0.4 * steepening(away - it.half - SHOULDER, BANK - SHOULDER))
            }),
            Plane::Most => columns.fold(channels, BANK, |old, it, _, away| {
                least(old, it.level + 0.5 + 0.6 * steepening(away - it.half, BANK))
            }),
            Plane::Flow => columns.fold(channels, BANK, |old, it, _, _| most(old, it.strength)),
            Plane::Pull => columns.fold(all(List::Valleys), NOTHING, |old, it, _, away| most(old, pull(it, away))),
            Plane::Weight => columns.fold(all(List::Valleys), NOTHING, |old, it, _, away| old + weight(it, away)),
            Plane::Weighted => columns.fold(all(List::Valleys), NOTHING, |old, it, share, away| {
                old + weight(it, away) * (it.level - share * it.fall - sea_level)
            }),
            Plane::Course => columns.fold(all(List::Courses), NOTHING, |old, it, _, away| least(old, away - it.half)),
            Plane::LakeDistance => columns.fold(all(List::Lakes), NOTHING, |old, _, _, away| least(old, away)),
            Plane::LakeLevel => columns.fold(all(List::Lakes), NOTHING, |old, it, _, _| most(old, it.level)),
        }
    }
}

/// `f32::min` and `f32::max` may give either zero.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if b < a { b } else { a }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if b > a { b } else { a }
}

/// Rises like `distance` from 0, and then without bound towards its `end`. So a slope that ends there leaves no step.
#[inline(always)]
fn steepening(distance: f32, end: f32) -> f32 {
    most(0.0, distance) * end / most(0.001, end - distance)
}

#[inline(always)]
fn pull(valley: &Stretch, away: f32) -> f32 {
    let inward = least(1.0, (valley.reach - away) / (valley.reach - valley.half));
    valley.strength * inward * inward * (3.0 - 2.0 * inward)
}

/// The nearest valley counts for far the most.
#[inline(always)]
fn weight(valley: &Stretch, away: f32) -> f32 {
    let pull = pull(valley, away);
    pull * pull / (away * away + 30.0)
}

/// One column, which is held against every stretch.
struct One {
    at: [f32; 2],
    value: f32,
}

impl Columns for One {
    fn fold(
        &mut self,
        stretches: impl Iterator<Item = Stretch>,
        beyond: f32,
        fold: impl Fn(f32, &Stretch, f32, f32) -> f32,
    ) {
        for stretch in stretches {
            let (share, away) = stretch.nearest(self.at);
            if away < stretch.reach.min(stretch.half + beyond) {
                self.value = fold(self.value, &stretch, share, away);
            }
        }
    }
}

/// The part of a grid that is in one patch. Each stretch goes only to the columns around it.
struct Part<'a> {
    /// The district's corner.
    corner: [i32; 2],
    axes: [&'a [i32]; 2],
    /// From the part's first column on, with rows that are `stride` apart.
    values: &'a mut [f32],
    stride: usize,
}

impl Columns for Part<'_> {
    #[inline(always)]
    fn fold(
        &mut self,
        stretches: impl Iterator<Item = Stretch>,
        beyond: f32,
        fold: impl Fn(f32, &Stretch, f32, f32) -> f32,
    ) {
        let (corner, axes @ [xs, zs]) = (self.corner, self.axes);
        for stretch in stretches {
            let reach = stretch.reach.min(stretch.half + beyond);
            let near = |axis: usize| {
                let ([first, last], all) = (stretch.extent(axis, reach).map(|it| it + corner[axis]), axes[axis]);
                let overlaps = first <= all[all.len() - 1] && last >= all[0];
                overlaps.then(|| all.partition_point(|&it| it < first)..all.partition_point(|&it| it <= last))
            };
            let Some((columns, rows)) = near(0).and_then(|columns| Some((columns, near(1)?))) else { continue };
            for row in rows {
                let (values, z) =
                    (&mut self.values[row * self.stride..][columns.clone()], (zs[row] - corner[1]) as f32);
                for (value, x) in values.iter_mut().zip(&xs[columns.clone()]) {
                    let (share, away) = stretch.nearest([(x - corner[0]) as f32, z]);
                    let folded = fold(*value, &stretch, share, away);
                    *value = if away < reach { folded } else { *value };
                }
            }
        }
    }
}

/// The places in a rising list that lie in each span of this `side`.
fn spans(all: &[i32], within: Range<usize>, side: i32) -> impl Iterator<Item = Range<usize>> + Clone {
    let span = move |start: usize| {
        let next = (all[..within.end].get(start)?.div_euclid(side) + 1) * side;
        Some(start..start + all[start..within.end].partition_point(|&it| it < next))
    };
    iter::successors(span(within.start), move |last| span(last.end))
}

/// A column's district, that district's corner, and the column's patch in it.
fn locate(column: [i32; 2]) -> ([i32; 2], [i32; 2], usize) {
    let (place, [x, z]) = (column.map(|it| it.div_euclid(DISTRICT)), column.map(|it| it.rem_euclid(DISTRICT) / PATCH));
    (place, place.map(|it| it * DISTRICT), (z * PATCHES + x) as usize)
}

impl Input for PlaneInput {
    fn at(&self, x: i32, z: i32) -> f32 {
        let (place, corner, patch) = locate([x, z]);
        let mut one =
            One { at: [x - corner[0], z - corner[1]].map(|it| it as f32), value: self.where_nothing_is_near() };
        if self.step <= WIDEST_STEP {
            self.compute(&self.planner.district(place)[patch], &mut one);
        }
        one.value
    }

    fn fill(&self, xs: &[i32], zs: &[i32], out: &mut [f32]) {
        out.fill(self.where_nothing_is_near());
        let squares = |columns: Range<usize>, rows, side| {
            spans(zs, rows, side)
                .flat_map(move |rows| spans(xs, columns.clone(), side).map(move |it| (it, rows.clone())))
        };
        for (columns, rows) in squares(0..xs.len(), 0..zs.len(), DISTRICT).filter(|_| self.step <= WIDEST_STEP) {
            let district = self.planner.district(locate([xs[columns.start], zs[rows.start]]).0);
            for (columns, rows) in squares(columns, rows, PATCH) {
                let (_, corner, patch) = locate([xs[columns.start], zs[rows.start]]);
                let values = &mut out[rows.start * xs.len() + columns.start..];
                self.compute(
                    &district[patch],
                    &mut Part { corner, axes: [&xs[columns], &zs[rows]], values, stride: xs.len() },
                );
            }
        }
    }

    fn coarsened(&self, step: u32) -> Option<Arc<dyn Input>> {
        Some(Arc::new(Self { step, ..self.clone() }))
    }

    /// Each plane is read in turn, so the planner must still have the first one's districts for the last.
    fn widest_read(&self) -> Option<u32> {
        (self.step <= WIDEST_STEP).then_some(8 * DISTRICT as u32)
    }
}
