//! The job of writing an area as a game's save.

use std::collections::BTreeSet;
use std::fmt;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::claim::{Claim, Found, Note};
use super::game::{Encoded, Game, Level};
use super::{Mapping, SaveFormat, spawn, warnings};
use crate::backend::Pool;
use crate::chunk::{Area, BlockPos, Chunk, RegionPos};
use crate::generator::Generator;
use crate::job::{ChunkSource, JobError, Meter, Progress};
use crate::profile::{self, Stage};
use crate::store::{RegionKind, StoreError, check_room};
use crate::terrain::Edition;
use crate::world::{Seed, World};

const STARTS_AFRESH: &str = "the unfinished export starts afresh, since its chunks would not fit today's";

/// Further choices for an [`Export`]. Start from the default, and set fields.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ExportOptions {
    /// It goes before the world's own mapping and the built-in one.
    pub mapping: Mapping,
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
/// ```
/// use terrane::export::{Export, SaveFormat};
/// use terrane::{Area, ColumnPos, Generator, Seed, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path().join("mine");
/// let source = Generator::new(&World::preset("overworld")?, Seed::new(42))?.into();
/// let area = Area::square(ColumnPos::new(0, 0), 32)?;
/// assert_eq!(Export::plan(&source, SaveFormat::Anvil, &folder, area)?.run()?.exported, 16);
/// assert!(Export::plan(&source, SaveFormat::Anvil, &folder, area).is_err(), "a save is never overwritten");
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Export {
    source: ChunkSource,
    format: SaveFormat,
    mapping: Mapping,
    game: Box<dyn Game>,
    folder: PathBuf,
    area: Area,
    note: Note,
    missing: u64,
    bytes_per_chunk: u64,
    spawn: BlockPos,
    is_spawn_safe: bool,
    warnings: Vec<String>,
}

impl Export {
    /// Checks that the game can hold the world and the area, and writes nothing. The folder must be new, empty, or
    /// hold this very export, unfinished.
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
        let (world, facts, folder) = (source.world(), format.facts(), folder.as_ref());
        facts.check(world, area)?;
        let mappings = [&options.mapping, world.mapping()];
        source.learn_states(|chunk| area.contains(chunk))?;
        let game = format.game(world, mappings)?;
        let note = Note {
            format: facts.table.into(),
            seed: source.seed().to_string(),
            area: format!("a {} of radius {} around {}", area.shape(), area.radius(), area.center()),
            world: blake3::Hash::from(source.fingerprint()).to_string(),
            mapping: blake3::hash(game.targets().to_string().as_bytes()).to_string(),
            edition: Edition::CURRENT.0,
            saved: source
                .saved
                .as_ref()
                .map_or(Ok(String::new()), |it| it.generated_hash(area).map(|it| it.to_string()))?,
            is_corrected_preset: world.is_corrected_preset(),
        };
        let found = note.check(folder, facts.key_file)?;
        let saved = match found {
            Found::Unfinished => finished_regions(source, &*game, folder, area)?,
            Found::Nothing | Found::Outdated => BTreeSet::new(),
        };
        // The few chunks that planning needs are not worth starting a device for.
        let on_cpu = &source.on_cpu();
        let safe = spawn::on_dry_ground(on_cpu, area)?;
        let mut warnings = source.saved.as_ref().map_or(Ok(Vec::new()), |saved| warnings::left_out(saved, area))?;
        warnings.extend(game.warnings().into_iter().chain(warnings::unused_keys(world, mappings)));
        warnings.extend((found == Found::Outdated).then(|| STARTS_AFRESH.into()));
        warnings.extend(safe.is_none().then(|| spawn::warning(source)));
        Ok(Self {
            spawn: safe.map_or_else(|| spawn::on_anything(on_cpu, area), Ok)?,
            is_spawn_safe: safe.is_some(),
            bytes_per_chunk: sample_size(on_cpu, &*game, area)?,
            warnings,
            source: source.clone(),
            folder: folder.into(),
            format,
            mapping: options.mapping.clone(),
            game,
            area,
            note,
            missing: missing(area, &saved),
        })
    }

    /// The seed of the unfinished export in `folder`, if there is one.
    pub fn unfinished_seed(folder: impl AsRef<Path>) -> Option<Seed> {
        Note::seed_in(folder.as_ref())
    }

    /// How many of the area's chunks the folder lacks.
    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// Roughly how many bytes those will take, judged from a few across the area.
    pub fn estimated_bytes(&self) -> u64 {
        self.missing().saturating_mul(self.bytes_per_chunk)
    }

    /// Refuses the job if the disk has no room for it, as running it does.
    pub fn check_room(&self) -> Result<(), StoreError> {
        check_room(&self.folder, self.estimated_bytes().into())
    }

    /// The block for a new player's feet.
    pub fn spawn(&self) -> BlockPos {
        self.spawn
    }

    /// Whether the spawn is on dry, level ground under the sky. If the area seems to have none, it is above whatever is
    /// in the middle.
    pub fn is_spawn_safe(&self) -> bool {
        self.is_spawn_safe
    }

    /// Sentences on what the user may want to change first, such as edits that the area leaves out.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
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
        let (started, key_file) = (Instant::now(), self.format.facts().key_file);
        self.check_room()?;
        let claim = self.note.claim(&self.folder, key_file, || self.game.clear(&self.folder))?;
        let meter = Meter::new(0, &progress);
        let wrong_devices = || self.source.generator.as_ref().map_or(0, Generator::wrong_devices);
        let (exported, bytes) = loop {
            let (wrong_before, written) = (wrong_devices(), self.write_regions(&claim, &meter));
            if wrong_devices() == wrong_before {
                break written?;
            }
            claim.check().and_then(|()| self.game.clear(&self.folder))?;
            if !self.source.generator.as_ref().is_some_and(Generator::has_devices) {
                written?;
            }
        };
        claim.check()?;

        let folder = self.folder.canonicalize().unwrap_or(self.folder.clone());
        let name = folder.file_name().unwrap_or_default().to_string_lossy().replace(char::is_control, " ");
        let (seed, sea_level) = (self.source.seed(), self.source.world().sea_level());
        self.game.finish(&self.folder, &Level { name: &name, seed, sea_level, spawn: self.spawn })?;
        claim.release()?;
        Ok(ExportReport { exported, bytes, elapsed: started.elapsed() })
    }

    /// Returns how many chunks and bytes it has written.
    fn write_regions(&self, claim: &Claim, meter: &Meter<'_>) -> Result<(u64, u64), JobError> {
        let finished = finished_regions(&self.source, &*self.game, &self.folder, self.area)?;
        let (write, missing) = (self.game.writer(&self.folder)?, missing(self.area, &finished));
        meter.expect(missing);
        let (encoders, bytes) = (Pool::default(), AtomicU64::new(0));
        let encode = |chunk| {
            let _stage = profile::enter(|| Stage::Converting);
            let (world, mappings) = (self.source.world(), [&self.mapping, self.source.world().mapping()]);
            let encoded: Encoded = match has_new_states(world, &*self.game, &chunk) {
                true => self.format.game(world, mappings)?.encoder()(&chunk),
                false => encoders.lend_or(|| self.game.encoder())(&chunk),
            };
            bytes.fetch_add(self.game.stored_bytes(&encoded), Relaxed);
            meter.add(1).map(|()| encoded)
        };
        self.source.for_each_region(self.area, &finished, encode, |region, mut chunks| {
            chunks.sort_by_key(|chunk| chunk.position.slot());
            claim.check()?;
            profile::during(|| Stage::Writing, || write(region, &chunks))
        })?;
        Ok((missing, bytes.into_inner()))
    }
}

/// The regions that an earlier run has written, except those with edits, which may have changed since.
fn finished_regions(
    source: &ChunkSource,
    game: &dyn Game,
    folder: &Path,
    area: Area,
) -> Result<BTreeSet<RegionPos>, StoreError> {
    let edited = source.saved.as_ref().map_or(Ok(Vec::new()), |saved| saved.regions(RegionKind::Edits))?;
    Ok(&game.saved_regions(folder, area)? - &BTreeSet::from_iter(edited))
}

/// Whether a running game has saved a state in a chunk since the export was planned.
fn has_new_states(world: &World, game: &dyn Game, chunk: &Chunk) -> bool {
    let known = game.known_blocks();
    world.blocks().len() > known && chunk.packed().1.iter().any(|run| run.block.index() >= known)
}

fn missing(area: Area, saved: &BTreeSet<RegionPos>) -> u64 {
    area.chunk_count() - saved.iter().map(|&region| area.chunk_count_in(region)).sum::<u64>()
}

/// The mean size of a few chunks across `area`.
fn sample_size(source: &ChunkSource, game: &dyn Game, area: Area) -> Result<u64, JobError> {
    let (samples, bytes) = (area.samples(), AtomicU64::new(0));
    source.for_each(samples.clone(), |chunk| {
        if !has_new_states(source.world(), game, &chunk) {
            bytes.fetch_add(game.stored_bytes(&game.encoder()(&chunk)), Relaxed);
        }
    })?;
    Ok(bytes.into_inner() / samples.len() as u64)
}

/// The same for an export without a mapping of its own, unless that would be refused.
pub(crate) fn bytes_per_chunk(source: &ChunkSource, format: SaveFormat, area: Area) -> Result<u64, JobError> {
    format.facts().check(source.world(), area)?;
    sample_size(&source.on_cpu(), &*format.game(source.world(), [source.world().mapping(); 2])?, area)
}

impl fmt::Debug for Export {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut fields = f.debug_struct("Export");
        fields
            .field("format", &self.format)
            .field("folder", &self.folder)
            .field("area", &self.area)
            .finish_non_exhaustive()
    }
}
