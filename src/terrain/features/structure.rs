//! Structures from templates, each turned a random way.

use super::{Feature, Site};
use crate::world::{BlockKind, Template};

/// The furthest that a foundation goes down to find ground.
const FOUNDATION_DEPTH: i32 = 12;

impl Feature for Template {
    fn reach(&self) -> u32 {
        self.pieces.iter().flat_map(|piece| piece.offset).map(i32::unsigned_abs).max().unwrap_or(0)
    }

    fn place(&self, site: &mut Site<'_>) {
        let Some(ground) = site.footing(&self.on) else { return };
        let (base, turns) = (ground.y + 1 - self.sink, site.dice().between(0..=3));
        for piece in &self.pieces {
            let offset = (0..turns).fold(piece.offset, |[x, z], _| [-z, x]);
            site.fill(offset, base + piece.layers.start..base + piece.layers.end, piece.block);
            if let (Some(foundation), 0) = (self.foundation, piece.layers.start) {
                site.change(offset, |column| {
                    let is_gap = |block| column.world().block(block).kind() != BlockKind::Solid;
                    let gap =
                        (1..=FOUNDATION_DEPTH).take_while(|down| column.block(base - down).is_some_and(is_gap)).count();
                    column.fill(base - gap as i32..base, foundation);
                });
            }
        }
    }
}
