//! Ores and boulders.

use super::bounds::Bounds;
use super::scatter::Try;
use crate::rules::{Blob, BlockSet, Boulder, Ore, Stroke};
use crate::terrain::dice::Dice;
use crate::terrain::surface::Surface;

/// The most that a blob of ore is stretched along one axis.
const STRETCH: f32 = 1.35;

impl Ore {
    pub(super) fn reach(&self) -> i32 {
        (self.radius * STRETCH + 0.5) as i32
    }

    #[inline(always)]
    pub(super) fn roll(&self, dice: &mut Dice) -> Stroke<'_> {
        // The mean of two throws is likeliest in the middle of the range.
        let y = (dice.between(self.y.clone()) + dice.between(self.y.clone())) as f32 / 2.0;
        let middle = [dice.real(-0.5, 0.5), dice.real(-0.5, 0.5)];
        let stretch = [dice.real(1.0 / STRETCH, STRETCH), dice.real(1.0 / STRETCH, STRETCH)];
        let half_height = self.radius / (stretch[0] * stretch[1]);
        let radius = stretch.map(|stretch| self.radius * stretch);
        let blob =
            Blob { middle, y: y + dice.real(-0.25, 0.25), radius, up: half_height, down: half_height, roughness: 0.0 };
        Stroke::Blob { blob, skin: dice.bits(), block: self.block, over: BlockSet::Listed(&self.replaces) }
    }
}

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
