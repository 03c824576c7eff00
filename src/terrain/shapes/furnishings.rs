//! The block entities that structures bring.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::chunk::{BlockEntity, BlockId, BlockPos, Chunk, ColumnPos};

/// Each entity with its block, by z, x and y, which is a chunk's order.
#[derive(Default)]
pub struct Furnishings(BTreeMap<[i32; 3], (BlockId, Arc<BlockEntity>)>);

impl Furnishings {
    pub fn add(&mut self, BlockPos { x, y, z }: BlockPos, block: BlockId, entity: Arc<BlockEntity>) {
        self.0.insert([z, x, y], (block, entity));
    }

    /// For blocks that a later structure has painted over.
    #[inline]
    pub fn clear_out(&mut self, ColumnPos { x, z }: ColumnPos, y: Range<i32>) {
        if !self.0.is_empty() {
            self.0.extract_if([z, x, y.start]..[z, x, y.end], |_, _| true).for_each(drop);
        }
    }

    /// Gives a finished chunk the entities whose blocks it still has. A file is refused if its own could be too many for
    /// a chunk, but those of several structures can add up, and then the last are left out.
    pub fn furnish(self, chunk: &mut Chunk) {
        let mut bytes = 0;
        for ([z, x, y], (block, entity)) in self.0 {
            let at = BlockPos::new(x, y, z);
            if block != BlockId::AIR && chunk.block(at) == Some(block) {
                bytes += Chunk::bytes_with(&entity);
                chunk.set_entity(at, (bytes <= Chunk::MOST_ENTITY_BYTES).then_some(entity));
            }
        }
    }
}
