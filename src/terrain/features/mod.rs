//! Features: ores, trees, plants, boulders and structures.
//!
//! A chunk replays every try that can reach it, in one fixed order (feature by feature, then cell by cell), and keeps
//! the part inside. What a try does never depends on which chunk is asking: it sees the terrain without features, the
//! `plots` of structures, and for a plant the columns beside it.

mod blob;
mod dice;
mod plant;
mod plots;
mod rock;
mod site;
mod structure;
mod tree;

use std::ops::Range;
use std::sync::Arc;

pub use dice::Dice;
pub use plots::{Plots, StructureTry};
pub use site::{Feature, Site};

use super::canvas::Canvas;
use super::ground::Ground;
use super::plugins::Resolved;
use super::settle::settle;
use super::surveyed::Record;
use crate::chunk::ColumnPos;
use crate::noise::seeded;
use crate::profile::{self, Stage};
use crate::world::{Form, Placement, PluginFields, Seed, WorldFile};

/// The most that a feature's reach and sight may add up to.
pub const FURTHEST: u32 = 47;

/// What becomes of the plants that ask for neighbours or refuse them.
#[derive(Clone, Copy, PartialEq)]
pub enum Neighbours {
    /// They grow only where their neighbours suit them.
    Heeded,
    /// They all grow. A plant sees the columns beside it in this way, so no plant waits for another's decision.
    Ignored,
}

/// A feature of one world and seed.
#[derive(Clone)]
pub struct Scatter {
    name: Arc<str>,
    /// Its place among the world's features.
    index: usize,
    feature: Arc<dyn Feature>,
    /// What its dice are seeded with, beside the cell.
    key: u64,
    spacing: i32,
    reach: u32,
    sight: u32,
    /// Whether it is a structure that others stay out of.
    keeps_clear: bool,
    /// Whether it could leave a block that falls over a gap.
    unsettles: bool,
}

/// The one place in a cell where a feature may go.
#[derive(Clone)]
pub struct Try {
    root: ColumnPos,
    dice: Dice,
}

impl Try {
    /// `record` is the root's.
    #[inline(always)]
    fn goes_ahead(&mut self, placement: &Placement, world: &WorldFile, record: &Record<'_>) -> bool {
        placement.biomes.contains(record.biome(world))
            && record.holds(placement.condition)
            && self.dice.chance(record.amount(placement.chance))
    }
}

impl Scatter {
    /// One for each of the world's features.
    pub fn all(world: &WorldFile, seed: Seed, plugins: &Resolved) -> Vec<Self> {
        let scatter = |(index, (name, placement)): (usize, (&String, &Placement))| {
            let feature: Arc<dyn Feature> = match &placement.form {
                Form::Tree(tree) => Arc::new(tree.clone()),
                Form::Plant(plant) => Arc::new(plant.clone()),
                Form::Ore(ore) => Arc::new(rock::Vein::new(ore)),
                Form::Boulder(boulder) => Arc::new(boulder.clone()),
                Form::Template(template) => Arc::new(template.clone()),
                Form::Plugin(_) => plugins.features[&index].clone(),
            };
            // A plant takes the place of air or water, so it makes no gap.
            let makes_gap = |block| world.blocks.is_gap(block) && !matches!(placement.form, Form::Plant(_));
            let unsettles = |block| world.blocks.falls(block) || makes_gap(block);
            Self {
                name: name.as_str().into(),
                index,
                key: seeded("features", name, seed.bits())(),
                spacing: placement.spacing,
                reach: feature.reach(),
                sight: feature.sight(),
                keeps_clear: matches!(&placement.form, Form::Template(template) if template.keeps_clear),
                unsettles: placement.form.blocks().is_none_or(|blocks| blocks.into_iter().any(unsettles)),
                feature,
            }
        };
        world.features.iter().enumerate().map(scatter).collect()
    }

    /// How many columns beyond a chunk the terrain can matter to it.
    pub fn margin(&self) -> i32 {
        (self.reach + self.sight) as i32
    }

    /// Whether it is tried anywhere from which it could reach `canvas`.
    pub fn may_reach(&self, canvas: &Canvas) -> bool {
        let mut is_tried = false;
        self.for_each_try(canvas.around(self.reach as i32), |_| is_tried = true);
        is_tried
    }

    /// Visits the tries whose roots have these x and z, cell by cell.
    #[inline(always)]
    fn for_each_try(&self, [xs, zs]: [Range<i32>; 2], mut visit: impl FnMut(Try)) {
        let spacing = self.spacing;
        for cell_z in zs.start.div_euclid(spacing)..(zs.end - 1).div_euclid(spacing) + 1 {
            for cell_x in xs.start.div_euclid(spacing)..(xs.end - 1).div_euclid(spacing) + 1 {
                let mut dice = Dice::new(self.key, [cell_x, cell_z]);
                let [x, z] = [cell_x, cell_z].map(|cell| cell * spacing + dice.between(0..=spacing - 1));
                if xs.contains(&x) && zs.contains(&z) {
                    visit(Try { root: ColumnPos::new(x, z), dice });
                }
            }
        }
    }

    fn replay(&self, placement: &Placement, ground: &Ground<'_>, canvas: &mut Canvas, neighbours: Neighbours) {
        static NO_FIELDS: PluginFields = Vec::new();
        let fields = if let Form::Plugin(fields) = &placement.form { fields } else { &NO_FIELDS };
        self.for_each_try(canvas.around(self.reach as i32), |mut it| {
            if it.goes_ahead(placement, ground.world, &ground.sheet.record(it.root)) {
                canvas.is_unsettled |= self.unsettles;
                let Try { root, dice } = it;
                self.feature.place(&mut Site { ground, canvas, scatter: self, fields, root, dice, neighbours });
            }
        });
    }
}

/// Adds every feature's share to the columns of `canvas`.
pub fn decorate(ground: &Ground<'_>, canvas: &mut Canvas, neighbours: Neighbours) {
    let (scatters, world) = (&ground.terrain.features, ground.world);
    let Some(reach) = scatters.iter().map(|scatter| scatter.reach as i32).max() else { return };
    plots::list_structures(scatters, reach, canvas);
    let [here, near] = [0, reach].map(|distance| ground.nearby.within(canvas.around(distance)));
    for (scatter, placement) in scatters.iter().zip(world.features.values()) {
        if placement.biomes.overlaps(if scatter.reach == 0 { &here } else { &near }) {
            let _stage = profile::enter(|| Stage::Feature(scatter.name.clone()));
            scatter.replay(placement, ground, canvas, neighbours);
        }
    }
    if std::mem::take(&mut canvas.is_unsettled) {
        canvas.stacks.iter_mut().for_each(|stack| settle(world, stack));
    }
}
