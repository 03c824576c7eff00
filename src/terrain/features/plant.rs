//! Plants, and whatever else is one column wide: reeds, kelp, cactus, stalactites.

use super::{Feature, Site};
use crate::chunk::BlockId;
use crate::world::{BlockKind, Habitat, Plant};

impl Plant {
    /// The height of the block that the plant grows from.
    fn anchor(&self, site: &mut Site<'_>) -> Option<i32> {
        let surface = site.surface()?;
        if let Habitat::Land | Habitat::Water = self.habitat {
            return Some(surface.y);
        }
        let caves: Vec<_> = site
            .terrain([0, 0])
            .into_iter()
            .filter(|run| run.block == BlockId::AIR && run.y.end <= surface.y)
            .collect();
        let cave = caves.get(site.dice().between(0..=caves.len() as i32 - 1) as usize)?;
        Some(if self.habitat == Habitat::CaveRoof { cave.y.end } else { cave.y.start - 1 })
    }
}

impl Feature for Plant {
    fn reach(&self) -> u32 {
        0
    }

    fn place(&self, site: &mut Site<'_>) {
        let Some(anchor) = self.anchor(site) else { return };
        let block = self.blocks[site.dice().between(0..=self.blocks.len() as i32 - 1) as usize];
        let height = site.dice().between(self.height.clone());
        let medium = if self.habitat == Habitat::Water { BlockId::WATER } else { BlockId::AIR };
        let direction = if self.habitat == Habitat::CaveRoof { -1 } else { 1 };
        // An earlier feature may have changed the anchor or taken the room, so both are checked as they now are.
        site.change([0, 0], |column| {
            let holds = |block| self.on.accepts(block) && column.world().block(block).kind() == BlockKind::Solid;
            if !column.block(anchor).is_some_and(holds) {
                return;
            }
            // Under water and in caves, a plant leaves a block free beyond its tip.
            let spare = i32::from(self.habitat != Habitat::Land);
            let room = (1..=height + spare).take_while(|n| column.block(anchor + direction * n) == Some(medium)).count()
                as i32;
            let height = room - spare;
            column.fill(if direction == 1 { anchor + 1..anchor + 1 + height } else { anchor - height..anchor }, block);
        });
    }
}
