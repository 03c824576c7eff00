//! Structures from templates, each turned a random way.

use super::{Feature, Site};
use crate::world::Template;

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
                site.underpin(offset, base, foundation);
            }
        }
    }
}
