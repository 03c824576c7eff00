//! The block entities that structures bring.

use std::sync::Arc;

use crate::chunk::{BlockEntity, BlockId, BlockPos, Chunk};

/// Each entity with its position and its block, in the order in which they were painted.
pub type Furnishings = Vec<(BlockPos, BlockId, Arc<BlockEntity>)>;

/// Gives a finished chunk the entities whose blocks it still has. A file is refused if its own could be too many for
/// a chunk, but those of several structures can add up, and then the last in the chunk's order are left out.
pub fn furnish(chunk: &mut Chunk, furnishings: &mut Furnishings) {
    furnishings.retain(|&(at, block, _)| block != BlockId::AIR && chunk.block(at) == Some(block));
    furnishings.sort_by_key(|(at, ..)| [at.z, at.x, at.y]);
    let mut bytes = 0;
    for (at, _, entity) in furnishings.drain(..) {
        bytes += Chunk::bytes_with(&entity);
        if bytes <= Chunk::MOST_ENTITY_BYTES {
            chunk.set_entity(at, Some(entity));
        }
    }
}
