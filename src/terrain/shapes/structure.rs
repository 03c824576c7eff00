//! Structures from templates, each turned a random way.

use super::bounds::Bounds;
use super::scatter::Try;
use crate::rules::{DEEPEST_UNDERPINNING, Stroke, Template, Turn};
use crate::terrain::surface::Surface;

impl Template {
    pub(super) fn reach(&self) -> i32 {
        self.stamp.pieces.iter().flat_map(|piece| piece.offset).map(i32::abs).max().unwrap_or(0)
    }

    /// Returns its plot: the box around its blocks and any foundation.
    pub fn roll<'a>(&'a self, it: &mut Try, ground: Surface, strokes: &mut Vec<Stroke<'a>>) -> Option<Bounds> {
        let turn = ground.bears(&self.on).then(|| Turn(it.dice.between(0..=3)))?;
        let (pieces, base) = (&self.stamp.pieces, ground.y + 1 - self.sink);
        strokes.push(Stroke::Stamp { stamp: &self.stamp, base, turn });
        if let Some(block) = self.foundation {
            let lowest = pieces.iter().filter(|piece| piece.layers.start == 0);
            strokes.extend(lowest.map(|piece| Stroke::Underpin { offset: turn.apply(piece.offset), y: base, block }));
        }
        let span = |axis: usize, middle: i32| {
            let offsets = pieces.iter().map(|piece| turn.apply(piece.offset)[axis]);
            Some(middle + offsets.clone().min()?..middle + offsets.max()? + 1)
        };
        let foundation = self.foundation.map_or(0, |_| DEEPEST_UNDERPINNING);
        let layers = pieces.iter().map(|piece| piece.layers.end).max()?;
        Some(Bounds { x: span(0, it.root.x)?, y: base - foundation..base + layers, z: span(1, it.root.z)? })
    }
}
