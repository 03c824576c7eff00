//! Cave biomes, and the blocks with which they line their caves.

use super::blocks::Blocks;
use super::fields::{Content, Fields};
use crate::chunk::{BlockId, BlockPos, ColumnPos, SIDES};
use crate::rules::{BlockKind, CAVE_BIOME_DEPTH, CaveBiome, Rules};
use crate::terrain::plugins::ColumnBlocks;

pub fn cave_biome<'a>(rules: &'a Rules, fields: &Fields<'_>, block: BlockPos) -> Option<&'a CaveBiome> {
    let settings = fields.settings(block.column());
    let has_it = |it: &&CaveBiome| {
        settings.holds(it.condition) && (settings.whole(it.from)..settings.whole(it.to)).contains(&block.y)
    };
    rules.cave_biomes.iter().find(has_it).filter(|_| {
        let top = fields.contents(block.column()).iter().rposition(|it| !matches!(it, Content::Sky | Content::Sea));
        top.is_some_and(|top| (0..=top as i32 - CAVE_BIOME_DEPTH).contains(&(block.y - rules.min_y)))
    })
}

/// The world's lowest layer is never lined, since that may be its bedrock.
pub fn line(rules: &Rules, fields: &Fields<'_>, column: ColumnPos, blocks: &mut Blocks) {
    for y in rules.min_y + 1..=rules.max_y {
        if let Some(lining) = lining(rules, fields, column.at(y), blocks) {
            blocks.fill(y..y + 1, lining);
        }
    }
}

/// A floor goes before a roof, and both before a wall.
fn lining(rules: &Rules, fields: &Fields<'_>, block: BlockPos, blocks: &Blocks) -> Option<BlockId> {
    let is_solid = |y: i32| blocks.block(y).is_some_and(|block| rules.blocks.kind(block) == BlockKind::Solid);
    let biome = cave_biome(rules, fields, block).filter(|_| is_solid(block.y))?;
    let layer = |layers: &[BlockId], direction: i32| {
        let depth = (1..).take_while(|distance| is_solid(block.y + direction * distance)).count();
        let opening = block.column().at(block.y + direction * (depth as i32 + 1));
        layers.get(depth).copied().filter(|_| fields.is_carved(opening))
    };
    let is_beside_cave =
        || SIDES.iter().any(|[dx, dz]| fields.is_carved(BlockPos::new(block.x + dx, block.y, block.z + dz)));
    layer(&biome.floor, 1).or(layer(&biome.roof, -1)).or(biome.wall.filter(|_| is_beside_cave()))
}
