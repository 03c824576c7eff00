//! Plants, and whatever else is one column wide: reeds, kelp, cactus, stalactites.

use super::scatter::Try;
use crate::chunk::BlockId;
use crate::rules::{Habitat, Plant, Sprout};
use crate::terrain::plugins::Land;

impl Plant {
    pub fn minds_neighbours(&self) -> bool {
        !self.beside.accepts_all() || !self.only_beside.accepts_all()
    }

    #[inline(always)]
    pub(super) fn roll(&self, Try { root, dice }: &mut Try, land: &mut impl Land) -> Option<Sprout<'_>> {
        let mut anchor = land.surface(*root)?.y;
        if let Habitat::CaveFloor | Habitat::CaveRoof = self.habitat {
            let mut caves = land.runs(*root);
            caves.retain(|run| run.block == BlockId::AIR && run.y.end <= anchor);
            let cave = caves.get(dice.between(0..=caves.len() as i32 - 1) as usize)?;
            anchor = if self.habitat == Habitat::CaveRoof { cave.y.end } else { cave.y.start - 1 };
        }
        let block = self.blocks[dice.between(0..=self.blocks.len() as i32 - 1) as usize];
        Some(Sprout { plant: self, anchor, block, height: dice.between(self.height.clone()) })
    }
}
