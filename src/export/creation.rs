//! Makes a new save, or goes on with one that is unfinished.

use std::collections::BTreeSet;

use super::claim::Found;
use super::game::Level;
use super::record::Record;
use super::spawn;
use super::task::{Survey, Task, Wanted, Written};
use crate::chunk::{Area, BlockPos, RegionPos};
use crate::job::{JobError, Meter};
use crate::store::StoreError;

const STARTS_AFRESH: &str = "the unfinished export starts afresh, since its chunks would not fit today's";

pub fn survey(task: &Task) -> Result<Survey, JobError> {
    let (found, spawn) = (task.note.check(&task.to)?, spawn::on_dry_ground(&task.source.on_cpu(), task.area)?);
    let finished = if found == Found::Unfinished { finished_regions(task)? } else { BTreeSet::new() };
    let warnings = [
        (found == Found::Outdated).then(|| STARTS_AFRESH.into()),
        spawn.is_none().then(|| spawn::warning(&task.source)),
    ];
    Ok(Survey {
        missing: missing(task.area, &finished),
        left: 0,
        spawn,
        warnings: warnings.into_iter().flatten().collect(),
    })
}

pub fn run(task: &Task, spawn: BlockPos, meter: &Meter<'_>) -> Result<Written, JobError> {
    let Task { source, game, to, note, area, .. } = task;
    let claim = note.claim(to, || game.clear(&to.folder))?;
    let (write, undo) =
        (|| write_regions(task, meter), || Ok(to.check_unfinished().and_then(|()| game.clear(&to.folder))?));
    let written = source.generator.as_ref().map_or_else(write, |generator| generator.until_trusted(write, undo))?;
    to.check_unfinished()?;
    Record::new(note, task.edge, spawn).write_with(&to.folder, *area)?;
    let (seed, sea_level) = (source.seed(), source.world().sea_level());
    game.finish(to, &Level { name: &to.name(), seed, sea_level, spawn, area: *area })?;
    Ok(claim.release(to).map(|()| written)?)
}

fn write_regions(task: &Task, meter: &Meter<'_>) -> Result<Written, JobError> {
    let (area, write, finished) = (task.area, task.game.writer(&task.to.folder)?, finished_regions(task)?);
    let in_region = &|region| area.chunks_in(region).filter(|_| !finished.contains(&region)).collect();
    let inside = &|chunk| area.contains(chunk);
    let wanted = Wanted { in_region, total: missing(area, &finished), exists: inside, is_sure: inside };
    // A server that is started on the folder makes a save of it.
    let write = Box::new(|region, chunks: &[_]| task.to.check_unfinished().and_then(|()| write(region, chunks)));
    task.write(&task.source, wanted, write, meter)
}

/// The regions that an earlier run has written, except those with edits, which may have changed since.
fn finished_regions(task: &Task) -> Result<BTreeSet<RegionPos>, StoreError> {
    let edited = task.source.saved.as_ref().map_or(Ok(BTreeSet::new()), |saved| saved.edited_regions())?;
    Ok(&task.game.saved_regions(&task.to.folder, task.area)? - &edited)
}

fn missing(area: Area, saved: &BTreeSet<RegionPos>) -> u64 {
    area.chunk_count() - saved.iter().map(|&region| area.chunk_count_in(region)).sum::<u64>()
}
