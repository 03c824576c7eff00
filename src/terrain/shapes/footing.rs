//! Finds the places in a column where a feature can grow.

use std::ops::Range;

use super::scatter::Try;
use crate::chunk::{BlockId, BlockPos, Run};
use crate::rules::{BiomeSet, BlockKind, Footing, Habitat, Rules, Within};
use crate::terrain::dice::Dice;
use crate::terrain::plugins::Land;
use crate::terrain::surface::Surface;

/// A stretch of air or water, and the block that a feature in it grows from.
pub struct Room {
    pub y: Range<i32>,
    pub anchor: i32,
    pub soil: BlockId,
}

/// Whether a block or its column has one of the `biomes`, if those matter.
#[inline(always)]
pub fn has_biome(biomes: &Option<BiomeSet>, block: BlockPos, land: &impl Land) -> bool {
    biomes.as_ref().is_none_or(|set| set.contains(land.biome_at(block)) || set.contains(land.biome(block.column())))
}

impl Footing {
    /// Whether a feature's first block can be here, in a column whose ground has its `top` at that height.
    #[inline(always)]
    pub(super) fn suits(&self, block: BlockPos, top: i32, land: &impl Land) -> bool {
        let is_within = match self.within {
            Within::Any => true,
            Within::Cave => land.is_carved(block),
            Within::Overhang => block.y < top && !land.is_carved(block),
            Within::Open => block.y > top,
        };
        is_within && self.y.contains(&block.y) && has_biome(&self.biomes, block, land)
    }

    /// Every stretch of the habitat's medium among a column's `runs`. Beyond the world there is air.
    pub(super) fn rooms(&self, runs: &[Run]) -> impl Iterator<Item = Room> {
        let stretches = runs.iter().enumerate().filter(|(_, run)| run.block == self.habitat.medium());
        stretches.map(|(index, Run { y, .. })| {
            let (next, anchor) =
                if self.habitat.hangs() { (index + 1, y.end) } else { (index.wrapping_sub(1), y.start - 1) };
            Room { y: y.clone(), anchor, soil: runs.get(next).map_or(BlockId::AIR, |run| run.block) }
        })
    }

    /// Those of some `rooms` that suit, or one of them at random.
    pub(super) fn choose(
        &self,
        rooms: impl Iterator<Item = Room>,
        it: &mut Try,
        top: i32,
        land: &impl Land,
    ) -> Vec<Room> {
        let first = |room: &Room| it.root.at(if self.habitat.hangs() { room.y.end - 1 } else { room.y.start });
        let suitable = rooms.filter(|room| self.suits(first(room), top, land)).collect();
        self.draw(suitable, &mut it.dice)
    }

    pub(super) fn draw<T>(&self, mut all: Vec<T>, dice: &mut Dice) -> Vec<T> {
        if !self.takes_all && !all.is_empty() {
            let drawn = dice.between(0..=all.len() as i32 - 1) as usize;
            all.swap(0, drawn);
            all.truncate(1);
        }
        all
    }

    /// What a tree, boulder or log stands on, and the greatest height that it may reach.
    #[inline(always)]
    pub(super) fn ground(&self, it: &mut Try, land: &mut impl Land, rules: &Rules) -> Option<(Surface, i32)> {
        let surface = land.surface(it.root)?;
        if self.habitat == Habitat::Land {
            return self.suits(it.root.at(surface.y + 1), surface.y, land).then_some((surface, rules.max_y));
        }
        let runs = land.runs(it.root);
        let Room { y, anchor, soil } =
            self.choose(self.rooms(&runs).filter(|it| it.y.end <= surface.y), it, surface.y, land).pop()?;
        let is_firm = rules.blocks.kind(soil) == BlockKind::Solid;
        // A crown may be cut short by the roof.
        is_firm.then_some((Surface { y: anchor, block: soil, cover: BlockId::AIR }, rules.max_y.min(y.end + 2)))
    }
}
