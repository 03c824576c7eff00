//! Builds one column from its record: rock, sea and air, then its biome's builders, then caves.

use std::cell::Cell;
use std::ops::Range;

use super::column::Column;
use super::nearby::NearbyBiomes;
use super::stack::Stack;
use super::surveyed::{Record, Sheet, each_stretch};
use super::{Terrain, caves};
use crate::chunk::{BiomeId, BlockId, PackedRun};
use crate::world::{BlockKind, Layer, Work, WorldFile};

/// The highest ground of a column: its top block that is neither air nor liquid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surface {
    /// The height of that block.
    pub y: i32,
    /// What it is.
    pub block: BlockId,
    /// What lies on it: air, or a liquid.
    pub cover: BlockId,
}

impl Surface {
    /// Whether a player can stand here: on rock or soil rather than sea ice, out of the water, and under the ceiling.
    pub(crate) fn is_dry_land(self, world: &WorldFile, record: &Record<'_>) -> bool {
        let level = (self.y - world.min_y) as usize;
        let is_rock = record.solid()[level / 32] >> (level % 32) & 1 == 1;
        is_rock
            && self.cover == BlockId::AIR
            && self.y + 2 <= world.max_y
            && world.blocks.kind(self.block) == BlockKind::Solid
    }
}

impl Stack {
    #[inline]
    pub fn surface(&self, world: &WorldFile) -> Option<Surface> {
        let mut cover = BlockId::AIR;
        for &PackedRun { block, end } in self.packed().iter().rev() {
            if block != BlockId::AIR && world.blocks.kind(block) != BlockKind::Liquid {
                return Some(Surface { y: self.min_y() + i32::from(end) - 1, block, cover });
            }
            cover = block;
        }
        None
    }
}

/// A body of rock, whose top is a piece of ground.
struct Rock {
    y: Range<i32>,
    covered: bool,
}

/// Builds columns, one after another.
pub struct Ground<'a> {
    pub terrain: &'a Terrain,
    pub sheet: Sheet<'a>,
    pub nearby: NearbyBiomes<'a>,
    /// Working memory.
    rocks: Cell<Vec<Rock>>,
}

impl<'a> Ground<'a> {
    pub fn new(terrain: &'a Terrain, sheet: Sheet<'a>) -> Self {
        Self {
            terrain,
            sheet,
            nearby: NearbyBiomes::new(sheet, terrain.world.0.biomes.surveyed),
            rocks: Cell::default(),
        }
    }

    /// Replaces `stack` with the column of `record`, as it is before features.
    pub fn build(&self, record: &Record<'_>, stack: &mut Stack) -> BiomeId {
        let (world, mut rocks) = (&*self.terrain.world.0, self.rocks.take());
        let biome = record.biome(world);
        let builders = world.biomes.all[biome.index()].builders.iter().map(|&index| (index, &world.builders[index]));
        let builders = builders.filter(|(_, builder)| record.holds(builder.condition));
        lay_rock(world, record, &mut rocks, stack);
        for (_, builder) in builders.clone() {
            match &builder.work {
                Work::Layers { under, layers } => {
                    for rock in rocks.iter_mut().filter(|rock| !rock.covered) {
                        let above = if rock.y.end <= world.sea_level { BlockId::WATER } else { BlockId::AIR };
                        if under.is_none_or(|wanted| wanted == above) {
                            rock.covered = true;
                            lay_layers(rock.y.clone(), layers, record, stack);
                        }
                    }
                }
                Work::Bands { from, to, bands } => {
                    let top = rocks.last().map_or(world.min_y, |rock| rock.y.end);
                    let floor = if self.terrain.is_overview { top - 1 } else { world.min_y };
                    lay_bands(record.blocks(*from)..record.blocks(*to).min(top), floor, bands, record, stack);
                }
                Work::Ice(ice) => stack.paint(world.sea_level..world.sea_level + 1, *ice, |old| old == BlockId::WATER),
                Work::Plugin(_) => {}
            }
        }
        self.rocks.set(rocks);
        caves::carve(world, &self.sheet, record, stack);
        if !self.terrain.plugins.builders.is_empty() {
            for (index, builder) in builders {
                if let Work::Plugin(fields) = &builder.work {
                    let mut column = Column { world: &self.terrain.world, stack, record: *record, biome, fields };
                    self.terrain.plugins.builders[&index].build(&mut column);
                }
            }
        }
        biome
    }
}

fn lay_rock(world: &WorldFile, record: &Record<'_>, rocks: &mut Vec<Rock>, stack: &mut Stack) {
    let sea = world.sea_level + 1 - world.min_y;
    let lay_open = |stack: &mut Stack, levels: Range<i32>| {
        let surface = sea.max(levels.start).min(levels.end);
        if levels.start < surface {
            stack.push(BlockId::WATER, surface);
        }
        if surface < levels.end {
            stack.push(BlockId::AIR, levels.end);
        }
    };
    stack.clear(world.min_y, world.height());
    rocks.clear();
    let mut reached = 0;
    each_stretch(record.solid(), |levels| {
        lay_open(stack, reached..levels.start);
        stack.push(BlockId::STONE, levels.end);
        rocks.push(Rock { y: world.min_y + levels.start..world.min_y + levels.end, covered: false });
        reached = levels.end;
    });
    lay_open(stack, reached..world.height() as i32);
}

fn lay_layers(rock: Range<i32>, layers: &[Layer], record: &Record<'_>, stack: &mut Stack) {
    let mut top = rock.end;
    for layer in layers {
        let bottom = (top - record.blocks(layer.depth).max(0)).max(rock.start);
        stack.paint(bottom..top, layer.block, |_| true);
        top = bottom;
    }
}

/// What lies below `floor` does not matter.
fn lay_bands(y: Range<i32>, floor: i32, bands: &[Layer], record: &Record<'_>, stack: &mut Stack) {
    let is_stone = |old| old == BlockId::STONE;
    if y.end <= floor {
        return;
    }
    if let [only] = bands {
        return stack.paint(y, only.block, is_stone);
    }
    let depth = |band: &Layer| record.blocks(band.depth).max(0);
    let period = bands.iter().map(depth).fold(0, i32::saturating_add);
    if period == 0 {
        return;
    }
    let (mut bottom, mut place) = (y.start + (floor - y.start).max(0) / period * period, 1);
    for band in bands.iter().cycle() {
        if bottom >= y.end {
            break;
        }
        let top = bottom + depth(band);
        place = stack.paint_from(place, bottom.max(floor)..y.end.min(top), band.block, is_stone);
        bottom = top;
    }
}
