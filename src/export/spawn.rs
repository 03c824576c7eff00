//! Where a player starts. It is looked for in the very chunks that are exported, with their edits.

use parking_lot::Mutex;

use crate::chunk::{Area, BlockId, BlockPos, Chunk, ChunkPos, ColumnPos};
use crate::job::{ChunkSource, JobError};
use crate::rules::BlockKind;
use crate::world::World;

/// Each round looks at a square of chunks that reaches this many from the center, twice as far apart as the last's.
const REACH: i32 = 3;

/// The block for a player's feet near the middle of `area`, if one is found.
pub fn on_dry_ground(source: &ChunkSource, area: Area) -> Result<Option<BlockPos>, JobError> {
    let (center, world) = (area.center(), source.world());
    let own = source.generator.as_ref().and_then(|generator| generator.spawn()).map(BlockPos::column);
    let first = own.filter(|own| area.contains(own.chunk())).map(|own| (own, vec![own.chunk()]));
    let rounds = (0..).map(|power| 1 << power).take_while(|&apart| apart <= (area.radius() as i32 / 16).max(1));
    let square = |apart: i32| {
        let (steps, ChunkPos { x, z }) = (|| (-REACH..=REACH).map(move |n| n * apart), center.chunk());
        let chunks = steps().flat_map(|dz| steps().map(move |dx| ChunkPos::new(x + dx, z + dz)));
        (center, chunks.filter(|&chunk| area.contains(chunk)).collect())
    };
    for (near, chunks) in first.into_iter().chain(rounds.map(square)) {
        let found = Mutex::new(Vec::new());
        source
            .for_each(chunks, |chunk| found.lock().extend(chunk.columns().filter_map(|at| feet(world, &chunk, at))))?;
        let rank = |at: &BlockPos| (i64::from(at.x - near.x).pow(2) + i64::from(at.z - near.z).pow(2), at.x, at.z);
        if let Some(nearest) = found.into_inner().into_iter().min_by_key(rank) {
            return Ok(Some(nearest));
        }
    }
    Ok(None)
}

pub fn warning(source: &ChunkSource) -> String {
    let own = source.generator.as_ref().and_then(|generator| generator.spawn());
    let advice = own.map_or(String::new(), |feet| format!("; there is some around {}", feet.column()));
    format!("the area seems to have no dry ground to start on{advice}")
}

/// The block above all others in the middle of `area`.
pub fn on_anything(source: &ChunkSource, area: Area) -> Result<BlockPos, JobError> {
    let (center, y) = (area.center(), Mutex::new(None));
    source.for_each([center.chunk()], |chunk| {
        *y.lock() = chunk.runs(center).rfind(|run| run.block != BlockId::AIR).map(|run| run.y.end);
    })?;
    let (min_y, max_y) = source.world().heights().into_inner();
    Ok(center.at(y.into_inner().unwrap_or(min_y.midpoint(max_y))))
}

/// A column is safe if it has only air over solid ground, and the eight around it are dry and about as high, with
/// three no lower. That rules out the top of a cactus or a trunk, and the edge of a cliff. Ice on the sea is not dry.
fn feet(world: &World, chunk: &Chunk, column: ColumnPos) -> Option<BlockPos> {
    let ground = |column: ColumnPos, skipped: &[BlockKind]| {
        let runs = chunk.runs(column).rev().map(|run| (world.block(run.block).kind(), run.y.end));
        let mut runs = runs.skip_while(|(kind, _)| skipped.contains(kind));
        let ((top, y), under) = (runs.next()?, runs.next());
        (top == BlockKind::Solid && under.is_none_or(|(kind, _)| kind != BlockKind::Liquid)).then_some(y)
    };
    let y = ground(column, &[BlockKind::Air])?;
    let around = (0..9).map(|n| ColumnPos::new(column.x + n % 3 - 1, column.z + n / 3 - 1));
    let rises: Vec<_> =
        around.map(|other| Some(ground(other, &[BlockKind::Air, BlockKind::Plant])? - y)).collect::<Option<_>>()?;
    let is_level = rises.iter().all(|rise| rise.abs() <= 1) && rises.iter().filter(|&&rise| rise >= 0).count() > 3;
    is_level.then_some(column.at(y))
}
