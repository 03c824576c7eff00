//! Chunks with nothing but stone where no ray can reach, so that a render's memory follows the surfaces that it could
//! show, and not the bands and ores that are buried.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use parking_lot::Mutex;

use crate::chunk::{BlockId, CHUNK_SIDE, Chunk, ChunkPos, ColumnPos, PackedRun, unpack};
use crate::job::{ChunkSource, JobError};
use crate::rules::{BlockKind, BlockShape, Traits};
use crate::world::World;

const SIDES: [[i32; 2]; 4] = [[-1, 0], [1, 0], [0, -1], [0, 1]];

/// A chunk with no more runs than this stays whole, since its shell would take time and save little.
const FEW_RUNS: usize = 32 * CHUNK_SIDE * CHUNK_SIDE;

/// A chunk of many runs is kept whole only until its four neighbours have come. A shell serves its neighbours as well as the whole
/// chunk, since it has the same gaps.
#[derive(Default)]
struct Loading {
    chunks: HashMap<ChunkPos, Arc<Chunk>>,
    heavy: HashSet<ChunkPos>,
}

pub fn load(
    source: &ChunkSource,
    wanted: impl Iterator<Item = ChunkPos>,
) -> Result<HashMap<ChunkPos, Chunk>, JobError> {
    let (wanted, loading) = (HashSet::<_>::from_iter(wanted), Mutex::new(Loading::default()));
    let beside = |at: ChunkPos| {
        SIDES.map(|[x, z]| ChunkPos::new(at.x + x, at.z + z)).into_iter().filter(|it| wanted.contains(it))
    };
    source.for_each(wanted.iter().copied(), |chunk| {
        let arrived = chunk.position();
        loading.lock().add(chunk);
        for position in beside(arrived).chain([arrived]) {
            let ready = loading.lock().take_if_surrounded(position, beside(position));
            if let Some((chunk, neighbours)) = ready {
                let shell = Arc::new(shell(source.world(), &chunk, &neighbours));
                loading.lock().chunks.insert(position, shell);
            }
        }
    })?;
    Ok(loading
        .into_inner()
        .chunks
        .into_iter()
        .map(|(position, chunk)| (position, Arc::unwrap_or_clone(chunk)))
        .collect())
}

impl Loading {
    fn add(&mut self, chunk: Chunk) {
        if chunk.packed().1.len() > FEW_RUNS {
            self.heavy.insert(chunk.position());
        }
        self.chunks.insert(chunk.position(), chunk.into());
    }

    /// A heavy chunk and its `neighbours`, for the one caller that is to make its shell.
    fn take_if_surrounded(
        &mut self,
        position: ChunkPos,
        neighbours: impl Iterator<Item = ChunkPos>,
    ) -> Option<(Arc<Chunk>, Vec<Arc<Chunk>>)> {
        self.heavy.get(&position)?;
        let neighbours = neighbours.map(|other| self.chunks.get(&other).cloned()).collect::<Option<_>>()?;
        self.heavy.remove(&position);
        Some((self.chunks[&position].clone(), neighbours))
    }
}

fn shell(world: &World, chunk: &Chunk, neighbours: &[Arc<Chunk>]) -> Chunk {
    let is_solid =
        |block| matches!(world.block(block).traits, Traits { kind: BlockKind::Solid, shape: BlockShape::Cube, .. });
    let (mut shell, mut gaps) = (Chunk::without_columns(chunk.position(), world.rules.min_y, 0), Vec::new());
    for (column, (biome, runs)) in chunk.columns().zip(chunk.packed_columns()) {
        // Rays come through these levels, of this column or one beside it, and from beyond the floor and the ceiling.
        gaps.clear();
        gaps.extend([0..1, world.rules.height() as i32 - 1..i32::MAX]);
        gaps.extend(unpack(runs, 0).filter(|run| !is_solid(run.block)).map(|run| run.y.start - 1..run.y.end + 1));
        for beside in SIDES.map(|[x, z]| ColumnPos::new(column.x + x, column.z + z)) {
            let owner = [chunk]
                .into_iter()
                .chain(neighbours.iter().map(Arc::as_ref))
                .find(|it| it.position() == beside.chunk());
            let runs = owner.map_or(&[][..], |owner| owner.packed_column(beside.index()));
            gaps.extend(unpack(runs, 0).filter(|run| !is_solid(run.block)).map(|run| run.y));
        }
        shell.push_column(biome, |kept| {
            let first = kept.len();
            for run in unpack(runs, 0) {
                let shows = gaps.iter().any(|gap| gap.start < run.y.end && run.y.start < gap.end);
                let run = PackedRun { block: if shows { run.block } else { BlockId::STONE }, end: run.y.end as u16 };
                match kept[first..].last_mut() {
                    Some(below) if below.block == run.block => *below = run,
                    _ => kept.push(run),
                }
            }
        });
    }
    // A clone has no spare capacity.
    shell.clone()
}
