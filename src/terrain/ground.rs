//! Builds one column from its record: rock, sea and air, then its biome's builders, then caves.

use std::ops::Range;

use super::column::{Column, Stack};
use super::surveyed::{Record, Sheet, each_stretch};
use super::{Terrain, caves};
use crate::chunk::{BiomeId, BlockId, ColumnPos, PackedRun};
use crate::world::{Layer, Work, WorldFile};

/// A body of rock, whose top is a piece of ground.
struct Rock {
    y: Range<i32>,
    covered: bool,
}

/// Builds columns, one after another.
pub struct Ground<'a> {
    pub terrain: &'a Terrain,
    pub sheet: Sheet<'a>,
    rocks: Vec<Rock>,
}

impl<'a> Ground<'a> {
    pub fn new(terrain: &'a Terrain, sheet: Sheet<'a>) -> Self {
        Self { terrain, sheet, rocks: Vec::new() }
    }

    pub fn biome(&self, record: &Record<'_>) -> BiomeId {
        BiomeId(record.amount(self.terrain.world.0.biomes.surveyed) as u8)
    }

    /// Replaces `stack` with the column at `position`, as it is before features.
    pub fn build(&mut self, position: ColumnPos, stack: &mut Stack) -> BiomeId {
        let (world, record) = (&*self.terrain.world.0, self.sheet.record(position));
        let biome = self.biome(&record);
        let builders = world.biomes.all[biome.index()].builders.iter().map(|&index| (index, &world.builders[index]));
        let builders = builders.filter(|(_, builder)| record.holds(builder.condition));
        self.lay_rock(world, &record, stack);
        for (_, builder) in builders.clone() {
            match &builder.work {
                Work::Layers { under, layers } => self.cover(world, *under, layers, &record, stack),
                Work::Bands { from, to, bands } => {
                    let top = self.rocks.last().map_or(world.min_y, |rock| rock.y.end);
                    lay_bands(record.blocks(*from)..record.blocks(*to).min(top), bands, &record, stack);
                }
                Work::Ice(ice) => stack.paint(world.sea_level..world.sea_level + 1, *ice, |old| old == BlockId::WATER),
                Work::Plugin(_) => {}
            }
        }
        caves::carve(world, self.sheet, &record, stack);
        if !self.terrain.plugins.builders.is_empty() {
            for (index, builder) in builders {
                if let Work::Plugin(fields) = &builder.work {
                    let mut column = Column { stack, record, biome, fields, block_count: world.blocks.0.len() };
                    self.terrain.plugins.builders[&index].build(&mut column);
                }
            }
        }
        biome
    }

    fn lay_rock(&mut self, world: &WorldFile, record: &Record<'_>, stack: &mut Stack) {
        let (runs, sea) = (&mut stack.packed, world.sea_level + 1 - world.min_y);
        let lay_open = |runs: &mut Vec<PackedRun>, levels: Range<i32>| {
            let surface = sea.clamp(levels.start, levels.end);
            if levels.start < surface {
                runs.push(PackedRun { block: BlockId::WATER, end: surface as u16 });
            }
            if surface < levels.end {
                runs.push(PackedRun { block: BlockId::AIR, end: levels.end as u16 });
            }
        };
        stack.min_y = world.min_y;
        runs.clear();
        self.rocks.clear();
        let mut reached = 0;
        each_stretch(record.solid, |levels| {
            lay_open(runs, reached..levels.start);
            runs.push(PackedRun { block: BlockId::STONE, end: levels.end as u16 });
            self.rocks.push(Rock { y: world.min_y + levels.start..world.min_y + levels.end, covered: false });
            reached = levels.end;
        });
        lay_open(runs, reached..world.height() as i32);
    }

    fn cover(
        &mut self,
        world: &WorldFile,
        under: Option<BlockId>,
        layers: &[Layer],
        record: &Record<'_>,
        stack: &mut Stack,
    ) {
        for rock in self.rocks.iter_mut().filter(|rock| !rock.covered) {
            let above = if rock.y.end <= world.sea_level { BlockId::WATER } else { BlockId::AIR };
            if under.is_none_or(|wanted| wanted == above) {
                rock.covered = true;
                let mut top = rock.y.end;
                for layer in layers {
                    let bottom = (top - record.blocks(layer.depth).max(0)).max(rock.y.start);
                    stack.paint(bottom..top, layer.block, |_| true);
                    top = bottom;
                }
            }
        }
    }
}

fn lay_bands(y: Range<i32>, bands: &[Layer], record: &Record<'_>, stack: &mut Stack) {
    let is_stone = |old| old == BlockId::STONE;
    if let [only] = bands {
        return stack.paint(y, only.block, is_stone);
    }
    let depth = |band: &Layer| record.blocks(band.depth).max(0);
    let period = bands.iter().map(depth).fold(0, i32::saturating_add);
    if period == 0 {
        return;
    }
    // Whole periods below the floor are skipped.
    let mut bottom = y.start + (stack.min_y - y.start).max(0) / period * period;
    for band in bands.iter().cycle() {
        if bottom >= y.end {
            break;
        }
        stack.paint(bottom..y.end.min(bottom + depth(band)), band.block, is_stone);
        bottom += depth(band);
    }
}
