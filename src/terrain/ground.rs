//! Builds one column from its record: bands of rock, the layers on each piece of ground, the sea, and then caves.
//!
//! This is where a chunk spends most of its time on the host, so a column is laid in one sweep from the floor up, and
//! only caves are cut into it afterwards. Heights here are levels, which count from the floor.
//!
//! The twin of `kernels/column.cl`, with which a GPU spares the host this work.

use std::ops::Range;

use super::bits::find_edges;
use super::column::Column;
use super::features::Plots;
use super::nearby::NearbyBiomes;
use super::settle::settle;
use super::stack::Stack;
use super::surveyed::{Record, Sheet};
use super::{Terrain, caves};
use crate::chunk::{BiomeId, BlockId, ColumnPos};
use crate::world::{Bands, Layer, Recipe, Work, WorldFile};

/// What columns are built from.
pub struct Ground<'a> {
    pub terrain: &'a Terrain,
    pub world: &'a WorldFile,
    pub sheet: Sheet<'a>,
    pub nearby: NearbyBiomes<'a>,
    pub plots: Plots,
}

/// Working memory for building columns.
pub struct Bench {
    /// Where each body of rock starts and ends.
    edges: Vec<i32>,
    /// The column as it would be if it were all rock, without layers.
    strata: Stack,
}

impl Bench {
    pub fn new(world: &WorldFile) -> Self {
        Self { edges: Vec::new(), strata: Stack::new(world) }
    }
}

impl<'a> Ground<'a> {
    pub fn new(terrain: &'a Terrain, sheet: Sheet<'a>) -> Self {
        Self {
            terrain,
            world: &terrain.world.file,
            sheet,
            nearby: NearbyBiomes::new(sheet, terrain.world.file.biomes.surveyed),
            plots: Plots::default(),
        }
    }

    /// Runs `look` on ground that has every column within `distance` of `column`. That is this ground if its margin is
    /// wide enough, and otherwise a small survey on the host. So what is rare need not widen every batch's margin.
    pub fn around<T>(&self, column: ColumnPos, distance: i32, look: impl FnOnce(&Ground<'_>) -> T) -> T {
        if self.sheet.covers(column, distance) {
            return look(self);
        }
        look(&Ground::new(self.terrain, self.terrain.survey_around(column, distance).sheet()))
    }

    /// One column, as it is before features.
    pub fn column(&self, column: ColumnPos) -> Stack {
        let mut stack = Stack::new(self.world);
        self.build(&self.sheet.record(column), &mut Bench::new(self.world), &mut stack);
        stack
    }

    /// Replaces `stack` with the column of `record`, as it is before features.
    #[inline(always)]
    pub fn build(&self, record: &Record<'_>, bench: &mut Bench, stack: &mut Stack) -> BiomeId {
        let biome = record.biome(self.world);
        match record.built() {
            Some(runs) => stack.set(runs),
            None => self.lay(&self.world.biomes.recipes[biome.index()], record, bench, stack),
        }
        if !self.terrain.plugins.builders.is_empty() {
            self.run_plugins(record, biome, stack);
        }
        biome
    }

    /// Builds a column on the host, without plug-ins.
    #[inline(never)]
    pub fn lay(&self, recipe: &Recipe, record: &Record<'_>, Bench { edges, strata }: &mut Bench, stack: &mut Stack) {
        let (world, sea) = (self.world, self.world.reach(self.world.sea_level));
        find_edges(record.solid(), edges);
        let top = edges.last().copied().unwrap_or(0);
        let floor = if self.terrain.is_overview { top - 1 } else { 0 };
        lay_strata(recipe, record, floor.max(0)..top, strata);

        // Beside its strata and layers, a body of rock can add a run that it splits, and sea, ice and air below it.
        let most_runs = strata.packed().len() + (edges.len() / 2 + 1) * (recipe.most_layers + 4);
        let (mut pile, mut strata) = (stack.pile(most_runs), strata.packed());
        let mut ice = recipe.ices.iter().filter(|(condition, _)| record.holds(*condition)).map(|ice| ice.1);
        let mut may_fall = recipe.has_falling_bands;
        // Each gap lies below a body of rock, except the last.
        for next in edges.chunks_exact(2).map(Some).chain([None]) {
            let gap_end = next.map_or(world.height() as i32, |rock| rock[0]);
            if pile.level() < sea {
                if sea <= gap_end
                    && let Some(ice) = ice.next()
                {
                    pile.raise(BlockId::WATER, sea - 1);
                    pile.raise(ice, sea);
                    may_fall |= world.blocks.falls(ice);
                }
                pile.raise(BlockId::WATER, sea.min(gap_end));
            }
            pile.raise(BlockId::AIR, gap_end);
            let Some(&[_, end]) = next else { break };

            let mut covers = recipe.covers[usize::from(end < sea)].iter();
            let layers = covers.find(|(condition, _)| record.holds(*condition)).map_or(&[][..], |cover| &cover.1);
            let depth = |layer: &Layer| record.blocks(layer.depth).max(0).min(end);
            let mut level = layers.iter().fold(end, |level, layer| level - depth(layer));
            while let [run, above @ ..] = strata {
                pile.raise(run.block, level.min(run.end.into()));
                if level <= run.end.into() {
                    break;
                }
                strata = above;
            }
            for layer in layers.iter().rev() {
                level += depth(layer);
                pile.raise(layer.block, level);
                may_fall |= layer.falls;
            }
        }
        drop(pile);

        caves::carve(world, &self.sheet, record, stack);
        if world.drop_lone_blocks && !self.terrain.is_overview {
            caves::drop_lone_blocks(world, &self.sheet, record, stack);
        }
        if may_fall || world.lakes.iter().any(|lake| world.blocks.falls(lake.block)) {
            settle(world, stack);
        }
    }

    #[inline(never)]
    fn run_plugins(&self, record: &Record<'_>, biome: BiomeId, stack: &mut Stack) {
        let (world, recipe) = (&self.terrain.world, &self.world.biomes.recipes[biome.index()]);
        for &(_, index) in recipe.plugins.iter().filter(|(condition, _)| record.holds(*condition)) {
            if let Work::Plugin(fields) = &world.file.builders[index].work {
                self.terrain.plugins.builders[&index].build(&mut Column {
                    world,
                    stack,
                    record: *record,
                    biome,
                    fields,
                });
            }
        }
        settle(self.world, stack);
    }
}

/// Fills `strata` with stone and bands. Only the levels of `rock` matter.
#[inline(always)]
fn lay_strata(recipe: &Recipe, record: &Record<'_>, rock: Range<i32>, strata: &mut Stack) {
    let min_y = strata.min_y();
    // No stone that a later builder could turn lies at or above this level, until the top of the pile.
    let (mut pile, mut stone_end) = (strata.pile(usize::MAX), 0);
    for (_, bands) in recipe.bands.iter().filter(|(condition, _)| record.holds(*condition)) {
        let levels = record.blocks(bands.from) - min_y..rock.end.min(record.blocks(bands.to) - min_y);
        if levels.start.max(0) >= stone_end {
            if levels.start > pile.level() {
                stone_end = levels.start.min(rock.end);
                pile.raise(BlockId::STONE, stone_end);
            }
            each_band(bands, record, levels, rock.start, |block, levels| {
                stone_end = if block == BlockId::STONE { levels.end.max(stone_end) } else { stone_end };
                pile.raise(block, levels.end);
            });
        } else {
            pile.raise(BlockId::STONE, rock.end);
            drop(pile);
            paint_bands(bands, record, levels, rock.start, strata);
            (pile, stone_end) = (strata.pile_on(), rock.end);
        }
    }
    pile.raise(BlockId::STONE, rock.end);
}

/// For bands that reach down among those of an earlier builder.
#[inline(never)]
fn paint_bands(bands: &Bands, record: &Record<'_>, levels: Range<i32>, floor: i32, strata: &mut Stack) {
    let mut cursor = strata.cursor();
    each_band(bands, record, levels, floor, |block, levels| cursor.paint(levels, block, |old| old == BlockId::STONE));
}

/// Visits the bands that fill `levels`, from the bottom up. What lies below `floor` does not matter.
#[inline(always)]
fn each_band(
    bands: &Bands,
    record: &Record<'_>,
    levels: Range<i32>,
    floor: i32,
    mut visit: impl FnMut(BlockId, Range<i32>),
) {
    let Range { start: mut bottom, end } = levels;
    if let [only] = &bands.layers[..] {
        return visit(only.block, bottom.max(0)..end);
    }
    let depth = |band: &Layer| record.blocks(band.depth).max(0);
    if bottom < floor {
        let period = bands.layers.iter().map(depth).fold(0, i32::saturating_add);
        bottom += (floor - bottom).checked_div(period).unwrap_or(0) * period;
    }
    let mut last_round = i32::MIN;
    while bottom > last_round {
        last_round = bottom;
        for band in bands.layers.iter() {
            if bottom >= end {
                return;
            }
            visit(band.block, bottom.max(0)..end.min(bottom + depth(band)));
            bottom += depth(band);
        }
    }
}
