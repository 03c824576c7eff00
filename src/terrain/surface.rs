//! The top of a column's ground.

use super::stack::Stack;
use super::surveyed::Record;
use crate::chunk::{BlockId, PackedRun};
use crate::world::{BlockKind, BlockList, WorldFile};

/// The highest ground of a column: its top block that is neither air nor liquid.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Surface {
    /// The height of that block.
    pub y: i32,
    /// What it is.
    pub block: BlockId,
    /// What lies on it: air, or a liquid.
    pub cover: BlockId,
}

impl Surface {
    /// Whether it is under air, and one of the blocks that a feature stands `on`.
    #[inline]
    pub(crate) fn bears(self, on: &BlockList) -> bool {
        self.cover == BlockId::AIR && on.accepts(self.block)
    }

    /// Whether a player can stand here: on rock or soil rather than sea ice, out of the water, and under the ceiling.
    pub(crate) fn is_dry_land(self, world: &WorldFile, record: &Record<'_>) -> bool {
        record.solid().is_set(self.y - world.min_y)
            && self.cover == BlockId::AIR
            && self.y + 2 <= world.max_y
            && world.blocks.kind(self.block) == BlockKind::Solid
    }
}

impl Stack {
    #[inline]
    pub fn surface(&self, world: &WorldFile) -> Option<Surface> {
        let mut cover = BlockId::AIR;
        for &PackedRun { block, end } in self.packed().iter().rev() {
            if block != BlockId::AIR && world.blocks.kind(block) != BlockKind::Liquid {
                return Some(Surface { y: self.min_y() + i32::from(end) - 1, block, cover });
            }
            cover = block;
        }
        None
    }
}
