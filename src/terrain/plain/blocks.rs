//! A column, as a list of all its blocks.

use std::ops::Range;

use crate::chunk::{BlockId, Run};
use crate::rules::{BlockKind, BlockTable};
use crate::terrain::plugins::ColumnBlocks;
use crate::terrain::surface::Surface;

#[derive(Clone)]
pub struct Blocks {
    pub min_y: i32,
    /// From the floor up.
    pub all: Vec<BlockId>,
}

impl Blocks {
    /// Sets the blocks at these heights, whatever they are now.
    pub fn fill(&mut self, y: Range<i32>, block: BlockId) {
        self.replace(y, block, &|_| true);
    }

    /// Turns each block that would fall in a game into stone, which then holds up those above it.
    pub fn settle(&mut self, table: &BlockTable) {
        let mut below = BlockId::AIR;
        for block in &mut self.all {
            if table.falls(*block) && table.is_gap(below) {
                *block = BlockId::STONE;
            }
            below = *block;
        }
    }

    pub fn surface(&self, table: &BlockTable) -> Option<Surface> {
        let top = self.all.iter().rposition(|&it| !matches!(table.kind(it), BlockKind::Air | BlockKind::Liquid))?;
        let cover = self.all.get(top + 1).copied().unwrap_or(BlockId::AIR);
        Some(Surface { y: self.min_y + top as i32, block: self.all[top], cover })
    }
}

impl ColumnBlocks for Blocks {
    fn runs(&self) -> Vec<Run> {
        let mut runs: Vec<Run> = Vec::new();
        for (&block, y) in self.all.iter().zip(self.min_y..) {
            match runs.last_mut() {
                Some(run) if run.block == block => run.y.end = y + 1,
                _ => runs.push(Run { block, y: y..y + 1 }),
            }
        }
        runs
    }

    fn block(&self, y: i32) -> Option<BlockId> {
        self.all.get(usize::try_from(y.checked_sub(self.min_y)?).ok()?).copied()
    }

    fn replace(&mut self, heights: Range<i32>, block: BlockId, replaces: &dyn Fn(BlockId) -> bool) {
        for (old, y) in self.all.iter_mut().zip(self.min_y..) {
            if heights.contains(&y) && replaces(*old) {
                *old = block;
            }
        }
    }
}
