//! Boulders.

use super::bounds::Bounds;
use super::scatter::Try;
use crate::rules::{Blob, BlockSet, Boulder, Stroke};
use crate::terrain::surface::Surface;

impl Boulder {
    pub(super) fn roll(
        &self,
        Try { root, dice }: &mut Try,
        ground: Surface,
        strokes: &mut Vec<Stroke<'_>>,
    ) -> Option<Bounds> {
        let size = ground.bears(&self.on).then(|| dice.between(self.radius.clone()))?;
        for _ in 0..2 {
            let middle = [dice.real(-0.7, 0.7), dice.real(-0.7, 0.7)];
            let blob =
                Blob::ball(middle, ground.y as f32 + dice.real(0.0, 0.8), size as f32 + dice.real(0.1, 0.7), 0.3);
            strokes.push(Stroke::Blob { blob, skin: dice.bits(), block: self.block, over: BlockSet::Soft });
        }
        Some(Bounds::around(*root, size + 1, ground.y - size..ground.y + size + 2))
    }
}
