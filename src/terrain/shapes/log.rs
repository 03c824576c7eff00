//! Fallen trunks.

use super::bounds::Bounds;
use super::scatter::Try;
use crate::chunk::{BlockId, ColumnPos};
use crate::rules::{BlockSet, Log, Stroke};
use crate::terrain::plugins::Land;
use crate::terrain::surface::Surface;

impl Log {
    pub(super) fn reach(&self) -> i32 {
        self.length.end() / 2
    }

    /// It lies along x or z as far as the ground is level, and is left out if that is less than its least length.
    pub(super) fn roll(
        &self,
        Try { root, dice }: &mut Try,
        ground: Surface,
        land: &mut impl Land,
        strokes: &mut Vec<Stroke<'_>>,
    ) -> Option<Bounds> {
        let length = ground.bears(&self.on).then(|| dice.between(self.length.clone()))?;
        let [x, z] = if dice.chance(0.5) { [1, 0] } else { [0, 1] };
        let mut is_level = |step: i32| {
            let surface = land.surface(ColumnPos::new(root.x + x * step, root.z + z * step));
            surface.is_some_and(|surface| surface.y == ground.y && surface.cover == BlockId::AIR)
        };
        let back = (1..=length / 2).take_while(|&step| is_level(-step)).count() as i32;
        let ahead = (1..=(length - 1) / 2).take_while(|&step| is_level(step)).count() as i32;
        let (y, block) = (ground.y + 1..ground.y + 2, self.block.along([x, z]));
        (back + 1 + ahead >= *self.length.start()).then(|| {
            let span = |step| Stroke::Span { offset: [x * step, z * step], y: y.clone(), block, over: BlockSet::Soft };
            strokes.extend((-back..=ahead).map(span));
            Bounds::around(*root, length / 2, y)
        })
    }
}
