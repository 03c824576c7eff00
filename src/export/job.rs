//! The job of writing an area as a game's save.

use std::fmt;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::claim::Note;
use super::destination::{Destination, parts_of};
use super::draft::Surroundings;
use super::game::Game;
use super::record::Record;
use super::task::{Survey, Task, Written};
use super::writing::has_new_states;
use super::{Edge, Mapping, SaveFormat, creation, growth, spawn, warnings};
use crate::chunk::{Area, BlockPos};
use crate::job::{ChunkSource, JobError, Meter, Progress};
use crate::store::{StoreError, check_room};
use crate::terrain::Edition;
use crate::world::Seed;

/// Further choices for an [`Export`]. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// It goes before the world's own mapping and the built-in one.
    pub mapping: Mapping,
    /// By default it is a save's own, or else the game's land if that suits the world, or else a border.
    pub edge: Option<Edge>,
}

/// What an [`Export`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct ExportReport {
    /// The chunks that this run wrote.
    pub exported: u64,
    /// About how many bytes they take.
    pub bytes: u64,
    /// How long it ran.
    pub elapsed: Duration,
}

/// The job of writing an area as a whole save that a game opens, planned but not started. It runs on all of its
/// source's threads and devices, in bounded memory. One that was stopped or killed can be planned and run again.
///
/// A save that an export has finished grows by the chunks that it lacks, and keeps all that has been played.
///
/// ```
/// use terrane::export::{Export, SaveFormat};
/// use terrane::{Area, ColumnPos, Generator, Seed, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path().join("mine");
/// let source = Generator::new(&World::preset("overworld")?, Seed::new(42))?.into();
/// let area = Area::square(ColumnPos::new(0, 0), 32)?;
/// assert_eq!(Export::plan(&source, SaveFormat::Anvil, &folder, area)?.run()?.exported, 16);
///
/// let larger = Area::square(ColumnPos::new(0, 0), 48)?;
/// assert_eq!(Export::plan(&source, SaveFormat::Anvil, &folder, larger)?.run()?.exported, 20);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Export {
    task: Task,
    kind: Kind,
    survey: Survey,
    spawn: BlockPos,
    bytes_per_chunk: u64,
}

#[derive(Clone, Copy)]
enum Kind {
    Creation,
    Growth,
}

impl Export {
    /// Checks that the game can hold the world and the area, and writes nothing. The folder must be new or empty, or
    /// hold this very export, unfinished, or a whole one of the same world that no server has open. For
    /// [`SaveFormat::Bedrock`], it is the path of a new `.mcworld` file.
    pub fn plan(
        source: &ChunkSource,
        format: SaveFormat,
        folder: impl AsRef<Path>,
        area: Area,
    ) -> Result<Self, JobError> {
        Self::plan_with_options(source, format, folder, area, &ExportOptions::default())
    }

    /// Like [`plan`](Self::plan), with further choices.
    pub fn plan_with_options(
        source: &ChunkSource,
        format: SaveFormat,
        folder: impl AsRef<Path>,
        area: Area,
        options: &ExportOptions,
    ) -> Result<Self, JobError> {
        let (world, facts) = (source.world(), format.facts());
        let (to, mappings) = (Destination::new(facts.shell, folder.as_ref())?, [&options.mapping, world.mapping()]);
        facts.check(world, area)?;
        source.learn_states(|chunk| area.contains(chunk))?;
        let record = Record::read(&to.folder)?.filter(|_| SaveFormat::has_key_file(&to.folder));
        let wished = options.edge.or_else(|| Note::read(&to.folder).filter(|begun| begun.format == facts.name)?.edge);
        let edge = record.as_ref().map_or_else(|| facts.edge(world, wished), |record| Ok(record.edge))?;
        let game = format.game(world, mappings, edge)?;
        let note = Note {
            format: facts.name.into(),
            seed: source.seed().to_string(),
            area: format!("a {} of radius {} around {}", area.shape(), area.radius(), area.center()),
            edge: Some(edge),
            world: blake3::Hash::from(source.fingerprint()).to_string(),
            mapping: blake3::hash(game.targets().to_string().as_bytes()).to_string(),
            edition: Edition::CURRENT.0,
            saved: source
                .saved
                .as_ref()
                .map_or(Ok(String::new()), |it| it.generated_hash(area).map(|it| it.to_string()))?,
            has_own_mapping: options.mapping.is_given(),
            is_corrected_preset: world.is_corrected_preset(),
        };
        record.iter().try_for_each(|record| record.check(&to.folder, &note, options.edge))?;
        let new_from = source.saved.as_ref().filter(|_| record.is_none());
        let mut warnings = new_from.map_or(Ok(Vec::new()), |saved| warnings::left_out(saved, area))?;
        warnings.extend(game.warnings().into_iter().chain(warnings::unused_keys(world, mappings)));
        let task =
            Task { source: source.clone(), format, mapping: options.mapping.clone(), game, to, area, edge, note };
        let (kind, mut survey) = match record {
            Some(_) => (Kind::Growth, growth::survey(&task)?),
            None => (Kind::Creation, creation::survey(&task)?),
        };
        survey.warnings.splice(..0, warnings);
        // The few chunks that planning needs are not worth starting a device for.
        let on_cpu = &source.on_cpu();
        let spawn = survey.spawn.map_or_else(|| spawn::on_anything(on_cpu, area), Ok)?;
        Ok(Self { bytes_per_chunk: sample_size(on_cpu, &*task.game, area)?, task, kind, survey, spawn })
    }

    /// The seed of the unfinished export in `folder`, if there is one.
    pub fn unfinished_seed(folder: impl AsRef<Path>) -> Option<Seed> {
        Note::seed_in(folder.as_ref()).or_else(|| Note::seed_in(&parts_of(folder.as_ref())))
    }

    /// The seed of the whole export in `folder`, if there is one.
    pub fn finished_seed(folder: impl AsRef<Path>) -> Option<Seed> {
        Record::read(folder.as_ref()).ok()??.seed.parse().ok()
    }

    /// How many of the area's chunks the game has finished as its own land. They stay as they are.
    pub fn left(&self) -> u64 {
        self.survey.left
    }

    /// What lies beyond the export.
    pub fn edge(&self) -> Edge {
        self.task.edge
    }

    /// How many of the area's chunks the folder lacks.
    pub fn missing(&self) -> u64 {
        self.survey.missing
    }

    /// Roughly how many bytes those will take, judged from a few across the area.
    pub fn estimated_bytes(&self) -> u64 {
        self.missing().saturating_mul(self.bytes_per_chunk)
    }

    /// Refuses the job if the disk has no room for it, as running it does.
    pub fn check_room(&self) -> Result<(), StoreError> {
        check_room(&self.task.to.folder, self.task.to.copies() * u128::from(self.estimated_bytes()))
    }

    /// The block for a new player's feet.
    pub fn spawn(&self) -> BlockPos {
        self.spawn
    }

    /// Whether the spawn is on dry, level ground under the sky. If the area seems to have none, it is above whatever is
    /// in the middle.
    pub fn is_spawn_safe(&self) -> bool {
        self.survey.spawn.is_some()
    }

    /// Sentences on what the user may want to change first, such as edits that the area leaves out.
    pub fn warnings(&self) -> &[String] {
        &self.survey.warnings
    }

    /// Writes the missing chunks, region by region from the center outward, and then the rest of the save.
    pub fn run(&self) -> Result<ExportReport, JobError> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), but calls `progress` from its threads. If that breaks,
    /// the job stops, and keeps the regions that are whole.
    ///
    /// If a device is found wrong, every region is taken out again. Any other devices then start afresh.
    pub fn run_with(&self, progress: impl Fn(Progress) -> ControlFlow<()> + Sync) -> Result<ExportReport, JobError> {
        let (started, meter) = (Instant::now(), Meter::new(0, &progress));
        self.check_room()?;
        let Written { chunks: exported, bytes } = match self.kind {
            Kind::Creation => creation::run(&self.task, self.spawn, &meter),
            Kind::Growth => growth::run(&self.task, &meter),
        }?;
        Ok(ExportReport { exported, bytes, elapsed: started.elapsed() })
    }
}

/// The mean size of a few chunks across `area`.
fn sample_size(source: &ChunkSource, game: &dyn Game, area: Area) -> Result<u64, JobError> {
    let (samples, bytes) = (area.samples(), AtomicU64::new(0));
    source.for_each(samples.clone(), |chunk| {
        if !has_new_states(game, &chunk) {
            bytes.fetch_add(game.stored_bytes(&game.encoder()(&Surroundings::alone(&game.draft(chunk)))), Relaxed);
        }
    })?;
    Ok(bytes.into_inner() / samples.len() as u64)
}

/// The same for an export without a mapping of its own, unless that would be refused.
pub(crate) fn bytes_per_chunk(source: &ChunkSource, format: SaveFormat, area: Area) -> Result<u64, JobError> {
    format.facts().check(source.world(), area)?;
    sample_size(&source.on_cpu(), &*format.game(source.world(), [source.world().mapping(); 2], Edge::Border)?, area)
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Task { format, to, area, .. } = &self.task;
        f.debug_struct("Export").field("format", format).field("to", to).field("area", area).finish_non_exhaustive()
    }
}
