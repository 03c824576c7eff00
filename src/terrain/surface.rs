//! The top of a column's ground.

use crate::chunk::BlockId;
use crate::rules::BlockList;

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
}
