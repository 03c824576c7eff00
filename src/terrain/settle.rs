//! Leaves no block that falls in a game, such as sand, over a gap. Otherwise a cave's roof would come down at a touch.

use super::stack::Stack;
use crate::chunk::BlockId;
use crate::world::WorldFile;

/// Turns each falling block that lies on a gap, or on the world's floor, into stone. That holds up the rest of its run.
#[inline]
pub fn settle(world: &WorldFile, stack: &mut Stack) {
    while let Some(level) = first_unsupported(world, stack) {
        stack.cursor().paint(level..level + 1, BlockId::STONE, |_| true);
    }
}

/// The lowest level at which a block would fall.
#[inline]
fn first_unsupported(world: &WorldFile, stack: &Stack) -> Option<i32> {
    let (mut level, mut below) = (0, BlockId::AIR);
    for run in stack.packed() {
        if world.blocks.falls(run.block) && world.blocks.is_gap(below) {
            return Some(level);
        }
        (level, below) = (run.end.into(), run.block);
    }
    None
}
