//! Features: ores, trees, plants, boulders and structures.
//!
//! A chunk replays every try that can reach it, in one fixed order (feature by feature, then cell by cell), and keeps
//! the part inside. A try sees only terrain without features, so what it does never depends on which chunk is asking.

mod blob;
mod dice;
mod plant;
mod rock;
mod site;
mod structure;
mod tree;

use std::sync::Arc;

pub use dice::Dice;
pub use site::{Feature, Site};

use super::canvas::Canvas;
use super::ground::Ground;
use super::plugins::Resolved;
use crate::chunk::ColumnPos;
use crate::noise::seeded;
use crate::profile::{self, Stage};
use crate::world::{Form, Placement, PluginFields, Seed, WorldFile};

/// The most that a feature's reach and sight may add up to.
pub const FURTHEST: u32 = 47;

/// A feature of one world and seed.
#[derive(Clone)]
pub struct Scatter {
    name: Arc<str>,
    feature: Arc<dyn Feature>,
    /// What its dice are seeded with, beside the cell.
    key: u64,
    reach: u32,
    sight: u32,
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
            Self {
                name: name.as_str().into(),
                key: seeded("features", name, seed.bits())(),
                reach: feature.reach(),
                sight: feature.sight(),
                feature,
            }
        };
        world.features.iter().enumerate().map(scatter).collect()
    }

    /// How many columns beyond a chunk the terrain can matter to it.
    pub fn margin(&self) -> i32 {
        (self.reach + self.sight) as i32
    }

    fn replay(&self, placement: &Placement, ground: &Ground<'_>, canvas: &mut Canvas) {
        static NO_FIELDS: PluginFields = Vec::new();
        let fields = if let Form::Plugin(fields) = &placement.form { fields } else { &NO_FIELDS };
        let (spacing, [xs, zs]) = (placement.spacing, canvas.around(self.reach as i32));
        for cell_z in zs.start.div_euclid(spacing)..(zs.end - 1).div_euclid(spacing) + 1 {
            for cell_x in xs.start.div_euclid(spacing)..(xs.end - 1).div_euclid(spacing) + 1 {
                let mut dice = Dice::new(self.key, [cell_x, cell_z]);
                let [x, z] = [cell_x, cell_z].map(|cell| cell * spacing + dice.between(0..=spacing - 1));
                if !xs.contains(&x) || !zs.contains(&z) {
                    continue;
                }
                let (root, reach, sight) = (ColumnPos::new(x, z), self.reach, self.sight);
                let record = ground.sheet.record(root);
                if placement.biomes.contains(record.biome(ground.world))
                    && record.holds(placement.condition)
                    && dice.chance(record.amount(placement.chance))
                {
                    self.feature.place(&mut Site { ground, canvas, fields, root, dice, reach, sight });
                }
            }
        }
    }
}

/// Adds every feature's share to the columns of `canvas`.
pub fn decorate(ground: &Ground<'_>, canvas: &mut Canvas) {
    let (scatters, world) = (&ground.terrain.features, ground.world);
    let Some(reach) = scatters.iter().map(|scatter| scatter.reach).max() else { return };
    let [here, near] = [0, reach as i32].map(|distance| ground.nearby.within(canvas.around(distance)));
    for (scatter, placement) in scatters.iter().zip(world.features.values()) {
        if placement.biomes.overlaps(if scatter.reach == 0 { &here } else { &near }) {
            let _stage = profile::enter(|| Stage::Feature(scatter.name.clone()));
            scatter.replay(placement, ground, canvas);
        }
    }
}
