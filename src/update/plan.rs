//! The job of updating a saved world.

use std::ops::ControlFlow;

use super::carry::Carry;
use super::report::UpdateReport;
use super::translation::Translation;
use crate::chunk::{Area, Areas, RangeError};
use crate::generator::Generator;
use crate::job::{JobError, Meter, Progress};
use crate::pregen::Pregen;
use crate::store::{SavedWorld, StoreError, Successor};
use crate::terrain::Plugins;

/// The chunks that the areas to keep can have in all.
const MOST_KEPT: i64 = 1 << 24;

/// The job of moving a saved world to a changed world file, or to other versions of its plug-ins.
///
/// Edited chunks keep their blocks, block entities and data. All others are made anew, and where their land is higher or lower
/// than before, it is blended into the kept chunks. If it is killed, the folder has the old world or the new.
///
/// ```
/// use terrane::{BlockId, BlockPos, Generator, Provider, SavedWorld, Seed, Update, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path();
/// let land = |height: i32| World::parse(&format!("fields.density = '{height} - y'"));
/// let (old, new) = (Generator::new(&land(70)?, Seed::new(1))?, Generator::new(&land(80)?, Seed::new(1))?);
/// Provider::open(&old, folder)?.set_block(BlockPos::new(3, 70, 3), BlockId::WATER)?;
///
/// let report = Update::new(&SavedWorld::open(folder)?, &new).run()?;
/// assert_eq!((report.kept, report.highest_step), (1, 10));
/// assert_eq!(Provider::open(&new, folder)?.block(BlockPos::new(3, 70, 3))?, BlockId::WATER);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Update {
    saved: SavedWorld,
    generator: Generator,
    old_plugins: Plugins,
    kept: Vec<Area>,
    renames: Vec<(String, String)>,
}

impl Update {
    /// An update of `saved` to the world of `generator`, which must have the same seed. Nothing is changed until it is run.
    pub fn new(saved: &SavedWorld, generator: &Generator) -> Self {
        let (old_plugins, kept, renames) = Default::default();
        Self { saved: saved.clone(), generator: generator.clone(), old_plugins, kept, renames }
    }

    /// The same, which also keeps every chunk of `area` as it is, such as land that players have seen. Those count as edited
    /// from then on. All such areas together can have 16,777,216 chunks.
    #[must_use]
    pub fn keeping(mut self, area: Area) -> Self {
        self.kept.push(area);
        self
    }

    /// The same, which gives a block another name in the chunks that are kept. Its states keep their properties, unless `to`
    /// has some. If `from` has properties, only the states with those are renamed.
    #[must_use]
    pub fn renaming(mut self, from: &str, to: &str) -> Self {
        self.renames.push((from.into(), to.into()));
        self
    }

    /// The same for a saved world that names plug-ins. They are needed for the height of its land.
    #[must_use]
    pub fn with_old_plugins(self, plugins: &Plugins) -> Self {
        Self { old_plugins: plugins.clone(), ..self }
    }

    /// What [`run`](Self::run) would do. It writes nothing, and a game may have the world open.
    pub fn preview(&self) -> Result<UpdateReport, JobError> {
        self.carry(&self.saved, None, &Meter::silent())
    }

    /// Replaces the world, and then generates anew the areas that had been generated. It is refused while a game or a
    /// [`Pregen`] is writing to the folder.
    pub fn run(&self) -> Result<UpdateReport, JobError> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), but calls `progress` from its threads, and stops if that breaks. The progress starts again
    /// when the world has been replaced. After a stop, the same update goes on where it ended.
    pub fn run_with(&self, progress: impl Fn(Progress) -> ControlFlow<()> + Sync) -> Result<UpdateReport, JobError> {
        let (root, hash, identity) = (self.saved.root(), self.hash(), self.generator.identity());
        let successor = Successor::begin(root, &identity)?;
        let report = if successor.old.check_identity(&identity).is_ok() && successor.old.is_amid_update(&hash)? {
            // Its blocks must not be renamed twice.
            let report = Self { renames: Vec::new(), ..self.clone() }.carry(&successor.old, None, &Meter::silent());
            drop(successor);
            report?
        } else {
            let report = self.carry(&successor.old, Some(&successor.new), &Meter::new(0, &progress))?;
            successor.new.note_update(&hash)?;
            successor.take_over().map(|()| report)?
        };
        if !Pregen::resume(&self.generator, root)?.run_with(progress)?.finished {
            return Err(JobError::Stopped);
        }
        Ok(SavedWorld::open(root)?.end_update(&hash).map(|()| report)?)
    }

    /// Of what it does beyond changing the world file.
    fn hash(&self) -> String {
        format!("{:.16}", blake3::hash(format!("{:?} {:?}", self.kept, self.renames).as_bytes()).to_hex())
    }

    fn carry(
        &self,
        old: &SavedWorld,
        successor: Option<&SavedWorld>,
        meter: &Meter<'_>,
    ) -> Result<UpdateReport, JobError> {
        let generator = &self.generator;
        if generator.seed() != old.seed() {
            let differences = vec![format!("the seed was {} and is now {}", old.seed(), generator.seed())];
            return Err(StoreError::OtherWorld { folder: old.root().into(), differences, has_other_seed: true }.into());
        }
        let asked: f64 = self.kept.iter().map(|area| area.chunk_count() as f64).sum();
        RangeError::check("number of chunks in the areas to keep", asked, 0..=MOST_KEPT)?;
        if !self.kept.is_empty() {
            old.check_not_suspect()?;
        }
        let old_generator = &Generator::with_plugins(old.world(), old.seed(), &self.old_plugins).map_err(|error| {
            JobError::Refused(format!("only a program with the old world's plug-ins can update it: {error}"))
        })?;
        let translation = Translation::new(old.world(), generator, &self.renames)?;
        Carry { old, old_generator, generator, translation, areas: Areas::new(self.kept.clone()), successor, meter }
            .run()
    }
}
