//! Structures from templates, each turned a random way.

use super::plots::Bounds;
use super::site::DEEPEST_UNDERPINNING;
use super::{Dice, Feature, Site};
use crate::chunk::ColumnPos;
use crate::terrain::surface::Surface;
use crate::world::Template;

/// How one structure stands.
#[derive(Clone, Copy)]
pub struct Stance {
    /// The height of its lowest layer.
    base: i32,
    quarter_turns: i32,
}

impl Stance {
    fn turn(self, offset: [i32; 2]) -> [i32; 2] {
        (0..self.quarter_turns).fold(offset, |[x, z], _| [-z, x])
    }
}

impl Template {
    /// `None` if it cannot stand on this `ground`.
    pub(super) fn stance(&self, ground: Surface, dice: &mut Dice) -> Option<Stance> {
        ground.bears(&self.on).then(|| Stance { base: ground.y + 1 - self.sink, quarter_turns: dice.between(0..=3) })
    }

    /// The box around its blocks and any foundation, or `None` if it has no blocks.
    pub(super) fn bounds(&self, root: ColumnPos, stance: Stance) -> Option<Bounds> {
        let span = |axis: usize, middle: i32| {
            let offsets = self.pieces.iter().map(|piece| stance.turn(piece.offset)[axis]);
            Some(middle + offsets.clone().min()?..middle + offsets.max()? + 1)
        };
        let foundation = self.foundation.map_or(0, |_| DEEPEST_UNDERPINNING);
        let layers = self.pieces.iter().map(|piece| piece.layers.end).max()?;
        Some(Bounds { x: span(0, root.x)?, y: stance.base - foundation..stance.base + layers, z: span(1, root.z)? })
    }
}

impl Feature for Template {
    fn reach(&self) -> u32 {
        self.pieces.iter().flat_map(|piece| piece.offset).map(i32::unsigned_abs).max().unwrap_or(0)
    }

    fn place(&self, site: &mut Site<'_>) {
        let Some(stance) = site.surface().and_then(|ground| self.stance(ground, site.dice())) else { return };
        if self.bounds(site.root(), stance).is_none_or(|bounds| site.trespasses(&bounds)) {
            return;
        }
        for piece in &self.pieces {
            let (offset, base) = (stance.turn(piece.offset), stance.base);
            site.fill(offset, base + piece.layers.start..base + piece.layers.end, piece.block);
            if let (Some(foundation), 0) = (self.foundation, piece.layers.start) {
                site.underpin(offset, base, foundation);
            }
        }
    }
}
