//! Plants, and whatever else is one column wide: reeds, kelp, cactus, stalactites.

use std::ops::Range;

use super::plots::Bounds;
use super::{Feature, Neighbours, Site};
use crate::chunk::{BlockId, ColumnPos};
use crate::terrain::canvas::Canvas;
use crate::terrain::stack::Stack;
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

    /// The heights that a plant of this `height` has room for in `column`, if any. An earlier feature may have changed
    /// the anchor or taken the room, so both are checked as they now are.
    fn room(&self, site: &Site<'_>, column: &Stack, anchor: i32, height: i32) -> Option<Range<i32>> {
        let holds = |block| self.on.accepts(block) && site.ground.world.blocks.kind(block) == BlockKind::Solid;
        column.block(anchor).filter(|&block| holds(block))?;
        let medium = if self.habitat == Habitat::Water { BlockId::WATER } else { BlockId::AIR };
        let direction = if self.habitat == Habitat::CaveRoof { -1 } else { 1 };
        // Under water and in caves, a plant leaves a block free beyond its tip.
        let spare = i32::from(self.habitat != Habitat::Land);
        let is_free = |n: &i32| column.block(anchor + direction * n) == Some(medium);
        let height = (1..=height + spare).take_while(is_free).count() as i32 - spare;
        (height > 0).then(|| if direction == 1 { anchor + 1..anchor + 1 + height } else { anchor - height..anchor })
    }

    fn minds_neighbours(&self) -> bool {
        !self.beside.accepts_all() || !self.only_beside.accepts_all()
    }

    /// Whether the four columns around the plant suit it, with the features that grow in them, and no later feature
    /// cuts into it or takes its soil.
    #[inline(never)]
    fn likes_neighbours(&self, site: &mut Site<'_>, anchor: i32, stem: &Range<i32>) -> bool {
        let is_whole = |own: Stack| {
            own.block(anchor).is_some_and(|soil| self.on.accepts(soil))
                && stem.clone().filter_map(|y| own.block(y)).all(|it| self.blocks.contains(&it))
        };
        let ColumnPos { x, z } = site.root();
        let sides = [(x - 1, z), (x + 1, z), (x, z - 1), (x, z + 1)].map(|(x, z)| ColumnPos::new(x, z));
        let is_wanted = |column: &Stack| column.block(anchor).is_some_and(|block| self.beside.accepts(block));
        let is_borne =
            |column: Stack| stem.clone().filter_map(|y| column.block(y)).all(|it| self.only_beside.accepts(it));
        // The bare terrain is far quicker to ask, and rules out most sides.
        let has_wanted = |side| is_wanted(site.rebuild(side)) && is_wanted(&with_features(site, side));
        (self.beside.accepts_all() || sides.into_iter().any(has_wanted))
            && (self.only_beside.accepts_all() || sides.into_iter().all(|side| is_borne(with_features(site, side))))
            && is_whole(with_features(site, site.root()))
    }
}

/// A column with all its features, whether they come before the plant or after it.
fn with_features(site: &Site<'_>, column: ColumnPos) -> Stack {
    site.ground.around(column, site.ground.terrain.sight, |ground| {
        let mut canvas = Canvas::new(ground.world, 1);
        canvas.paint(ground, column, Neighbours::Ignored);
        canvas.stacks.swap_remove(0)
    })
}

impl Feature for Plant {
    fn reach(&self) -> u32 {
        0
    }

    fn sight(&self) -> u32 {
        self.minds_neighbours().into()
    }

    fn place(&self, site: &mut Site<'_>) {
        let Some(anchor) = self.anchor(site) else { return };
        let block = self.blocks[site.dice().between(0..=self.blocks.len() as i32 - 1) as usize];
        let height = site.dice().between(self.height.clone());
        let index = site.canvas.index_of(site.root()).expect("a plant reaches no other column than its root");
        let Some(stem) = self.room(site, &site.canvas.stacks[index], anchor, height) else { return };
        let is_choosy = self.minds_neighbours() && site.neighbours == Neighbours::Heeded;
        if site.trespasses(&Bounds::around(site.root(), 0, stem.clone()))
            || (is_choosy && !self.likes_neighbours(site, anchor, &stem))
        {
            return;
        }
        site.canvas.stacks[index].paint(stem, block, |_| true);
    }
}
