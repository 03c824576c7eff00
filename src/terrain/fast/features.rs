//! Adds features to a canvas. It replays every try that can reach it, and keeps the part inside.

use std::ops::Range;

use super::canvas::Canvas;
use super::ground::Ground;
use super::painter::Painter;
use super::plots::Plots;
use super::runs::RunList;
use super::settings::Amount;
use crate::chunk::{BiomeId, BlockPos, ColumnPos, Run, SIDES};
use crate::profile::{self, Stage};
use crate::rules::{Rules, Sprout, Stroke};
use crate::terrain::plugins::{Column, ColumnBlocks, Land, Site};
use crate::terrain::shapes::{Bounds, Neighbours, Scatter, Try, roll, wall_claim};
use crate::terrain::surface::Surface;

/// A canvas, and what can be kept from one chunk of a batch to the next.
pub struct Decorator<'a> {
    pub canvas: Canvas,
    neighbours: Neighbours,
    plots: Plots,
    strokes: Vec<Stroke<'a>>,
}

impl<'a> Decorator<'a> {
    pub fn new(rules: &Rules, side: usize, neighbours: Neighbours) -> Self {
        let canvas = Canvas::new(rules, side, neighbours == Neighbours::Heeded && rules.has_clinging_plants());
        Self { canvas, neighbours, plots: Plots::default(), strokes: Vec::new() }
    }

    /// Makes the columns from `corner` on, with their features.
    pub fn make(&mut self, ground: &Ground<'a>, corner: ColumnPos) {
        self.canvas.build(ground, corner);
        let scatters = &ground.compiled.terrain.scatters;
        let Some(reach) = scatters.iter().map(|scatter| scatter.reach).max() else { return };
        // A claim reaches as far from its root as that can be from the canvas.
        self.plots.look_around(scatters, self.canvas.around(2 * reach));
        let [here, near] = [0, reach].map(|distance| ground.nearby.within(self.canvas.around(distance)));
        let mut is_unsettled = false;
        for (scatter, placement) in scatters.iter().zip(&ground.compiled.placements) {
            if !scatter.clings && placement.biomes.overlaps(if scatter.reach == 0 { &here } else { &near }) {
                let _stage = profile::enter(|| Stage::Feature(scatter.name.clone()));
                is_unsettled |= self.replay(ground, scatter) && placement.unsettles;
            }
        }
        if is_unsettled {
            self.settle(ground.rules);
        }
        if self.canvas.rim > 0 {
            self.cling(ground);
        }
    }

    fn settle(&mut self, rules: &Rules) {
        self.canvas.columns.iter_mut().for_each(|column| column.settle(&rules.blocks));
    }

    /// Adds the plants on walls. All are rolled before any is painted, so that none sees another.
    fn cling(&mut self, ground: &Ground<'a>) {
        let (rules, mut rolled) = (ground.rules, Vec::new());
        for scatter in ground.compiled.terrain.scatters.iter().filter(|scatter| scatter.clings) {
            let _stage = profile::enter(|| Stage::Feature(scatter.name.clone()));
            scatter.for_each_try(self.canvas.around(-1), 0, |mut it| {
                if ground.admits(scatter.index, &mut it) {
                    let land = &mut CanvasLand { ground, canvas: &mut self.canvas, fields: &[] };
                    self.strokes.clear();
                    let form = &rules.features[scatter.index].form;
                    roll(rules, form, &mut it, land, &mut self.strokes);
                    let mut trespasses = |claim| self.plots.refuse(ground, scatter, it.root, &claim);
                    self.strokes.retain(|stroke| !wall_claim(form, it.root, stroke).is_some_and(&mut trespasses));
                    rolled.extend(self.strokes.drain(..).map(|stroke| (it.root, stroke)));
                }
            });
        }
        for (root, stroke) in rolled {
            Painter { canvas: &mut self.canvas, table: &rules.blocks, root, reach: 0 }.paint(&stroke, |_, _, _| true);
        }
        self.settle(rules);
    }

    /// Returns whether any try went ahead.
    fn replay(&mut self, ground: &Ground<'a>, scatter: &Scatter) -> bool {
        let (terrain, fields) = (&*ground.compiled.terrain, &*ground.compiled.placements[scatter.index].fields);
        let (form, plugin) = (&ground.rules.features[scatter.index].form, terrain.plugins.features.get(&scatter.index));
        let mut is_placed = false;
        scatter.for_each_try(self.canvas.around(0), scatter.reach, |mut it| {
            if !ground.admits(scatter.index, &mut it) {
                return;
            }
            is_placed = true;
            let land = &mut CanvasLand { ground, canvas: &mut self.canvas, fields };
            if let Some(feature) = plugin {
                let Try { root, dice } = it;
                return feature.place(&mut Site { world: &terrain.world, feature: &**feature, land, root, dice });
            }
            self.strokes.clear();
            let claim = roll(ground.rules, form, &mut it, land, &mut self.strokes);
            self.paint(ground, scatter, it.root, claim);
        });
        is_placed
    }

    /// Paints the strokes of the try at `root`, unless it must give way.
    #[inline(always)]
    fn paint(&mut self, ground: &Ground<'_>, scatter: &Scatter, root: ColumnPos, claim: Option<Bounds>) {
        let mut painter = Painter { canvas: &mut self.canvas, table: &ground.rules.blocks, root, reach: scatter.reach };
        let mut trespasses = |claim: Bounds| self.plots.refuse(ground, scatter, root, &claim);
        if claim.is_some_and(&mut trespasses) {
            return;
        }
        for stroke in &self.strokes {
            painter.paint(stroke, |canvas, sprout, stem| {
                let is_choosy = sprout.plant.minds_neighbours() && self.neighbours == Neighbours::Heeded;
                (sprout.is_perched || !trespasses(Bounds::around(root, 0, stem.clone())))
                    && (!is_choosy || likes_neighbours(ground, canvas, root, sprout, stem))
            });
        }
    }
}

/// Whether the four columns around a plant suit it, with the features that grow in them, and no later feature cuts
/// into it or takes its soil.
#[inline(never)]
fn likes_neighbours(
    ground: &Ground<'_>,
    canvas: &mut Canvas,
    root: ColumnPos,
    sprout: Sprout<'_>,
    stem: Range<i32>,
) -> bool {
    let (Sprout { plant, anchor, .. }, ColumnPos { x, z }) = (sprout, root);
    let finished = |column| {
        ground.around(column, ground.compiled.sight, |ground| {
            let mut decorator = Decorator::new(ground.rules, 1, Neighbours::Ignored);
            decorator.make(ground, column);
            decorator.canvas.columns.swap_remove(0)
        })
    };
    let level_with_stem = |column: RunList| stem.clone().filter_map(move |y| column.block(y));
    let is_whole = |own: RunList| {
        own.block(anchor).is_some_and(|soil| plant.on.accepts(soil))
            && level_with_stem(own).all(|block| plant.blocks.contains(&block))
    };
    let sides = SIDES.map(|[dx, dz]| ColumnPos::new(x + dx, z + dz));
    let is_wanted = |column: &RunList| column.block(anchor).is_some_and(|block| plant.beside.accepts(block));
    // The bare ground is far quicker to ask, and rules out most sides.
    let has_wanted = |side| is_wanted(canvas.bare(ground, side)) && is_wanted(&finished(side));
    let is_allowed = |side| level_with_stem(finished(side)).all(|block| plant.only_beside.accepts(block));
    (plant.beside.accepts_all() || sides.into_iter().any(has_wanted))
        && (plant.only_beside.accepts_all() || sides.into_iter().all(is_allowed))
        && is_whole(finished(root))
}

/// What one feature sees while a canvas is made.
struct CanvasLand<'a> {
    ground: &'a Ground<'a>,
    canvas: &'a mut Canvas,
    fields: &'a [(String, Amount)],
}

impl Land for CanvasLand<'_> {
    fn biome(&self, column: ColumnPos) -> BiomeId {
        self.ground.compiled.biome_of(&self.ground.records.record(column))
    }

    fn biome_at(&self, block: BlockPos) -> BiomeId {
        let (compiled, record) = (self.ground.compiled, self.ground.records.record(block.column()));
        compiled.underground().biome_at(&record, block.y).unwrap_or(compiled.biome_of(&record))
    }

    fn is_carved(&self, block: BlockPos) -> bool {
        self.ground.records.record(block.column()).carved().is_set(block.y - self.ground.rules.min_y)
    }

    fn field(&self, column: ColumnPos, name: &str) -> Option<f32> {
        self.ground.records.record(column).field(self.fields, name)
    }

    #[inline(always)]
    fn surface(&mut self, column: ColumnPos) -> Option<Surface> {
        match self.canvas.index_of(column) {
            Some(index) => self.canvas.surfaces[index],
            None => self.canvas.bare(self.ground, column).surface(&self.ground.rules.blocks),
        }
    }

    fn runs(&mut self, column: ColumnPos) -> Vec<Run> {
        self.canvas.bare(self.ground, column).runs()
    }

    fn grown_runs(&mut self, column: ColumnPos) -> Vec<Run> {
        self.canvas.columns[self.canvas.index_of(column).expect("plants ask only of the canvas")].runs()
    }

    fn change(&mut self, position: ColumnPos, change: &dyn Fn(&mut Column<'_>)) {
        if let Some(index) = self.canvas.index_of(position) {
            let (world, biome) = (&self.ground.compiled.terrain.world, self.canvas.biomes[index]);
            let field = &|name: &str| self.ground.records.record(position).field(self.fields, name);
            change(&mut Column { world, position, biome, field, blocks: &mut self.canvas.columns[index] });
        }
    }
}
