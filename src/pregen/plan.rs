//! Works out what a folder lacks of an area.

use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::filling;
use crate::backend::{Device, DeviceError};
use crate::chunk::{Area, Areas, ChunkPos, RangeError, RegionPos, Shard};
use crate::job::{JobError, Progress};
use crate::profile::StageTime;
use crate::scheduler::{DeviceShare, Generator};
use crate::store::{Encoder, Identity, Layer, SavedWorld, StoreError, check_room, stored_bytes};

/// What a [`Pregen`] did.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct PregenReport {
    /// The chunks that it made and saved.
    pub generated: u64,
    /// The bytes that they take.
    pub bytes: u64,
    /// How long it ran.
    pub elapsed: Duration,
    /// What each device did.
    pub devices: Vec<DeviceShare>,
    /// False if it was stopped before the area was whole.
    pub finished: bool,
    /// Where the time went, if the job was [`profiled`](Pregen::profiled).
    pub profile: Vec<StageTime>,
}

/// The job of filling an area of a saved world, planned but not started.
///
/// ```
/// use terrane::{Area, ColumnPos, Generator, Pregen, Seed, World};
///
/// # let scratch = tempfile::tempdir()?;
/// # let folder = scratch.path().join("my-world");
/// let generator = Generator::new(&World::preset("overworld")?, Seed::new(42))?;
/// let area = Area::square(ColumnPos::new(0, 0), 64)?;
/// assert_eq!(Pregen::plan(&generator, &folder, area)?.run()?.generated, 64);
/// assert_eq!(Pregen::plan(&generator, &folder, area)?.missing(), 0);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct Pregen {
    pub(super) generator: Generator,
    folder: PathBuf,
    pub(super) areas: Areas,
    /// The one area, if the job is only a shard of it.
    shard: Option<(Area, Shard)>,
    chunks: u64,
    missing: u64,
    bytes_per_chunk: u64,
    pub(super) is_profiled: bool,
}

impl Pregen {
    /// Works out what is left to do, and writes nothing. The folder must be new, empty, or hold this very world.
    pub fn plan(generator: &Generator, folder: impl AsRef<Path>, area: Area) -> Result<Self, JobError> {
        Self::plan_areas(generator, folder.as_ref(), Areas::new(vec![area]), None)
    }

    /// Like [`plan`](Self::plan), for one `shard` of an area whose radius is at most 2,000,000. Shards can fill one
    /// folder at the same time, or each its own, whose `regions` can then be copied together.
    pub fn plan_shard(
        generator: &Generator,
        folder: impl AsRef<Path>,
        area: Area,
        shard: Shard,
    ) -> Result<Self, JobError> {
        Self::plan_areas(generator, folder.as_ref(), Areas::new(vec![area]), Some((area, shard)))
    }

    /// Like [`plan`](Self::plan), for every area that the saved world in `folder` was ever asked for.
    pub fn resume(generator: &Generator, folder: impl AsRef<Path>) -> Result<Self, JobError> {
        Self::plan_areas(generator, folder.as_ref(), Areas::new(SavedWorld::open(&folder)?.areas()?), None)
    }

    fn plan_areas(
        generator: &Generator,
        folder: &Path,
        areas: Areas,
        shard: Option<(Area, Shard)>,
    ) -> Result<Self, JobError> {
        let saved = SavedWorld::open_if_present(folder)?;
        saved.iter().try_for_each(|saved| saved.check_identity(&Identity::of(generator)))?;
        let begun = BTreeSet::from_iter(saved.as_ref().map_or(Ok(Vec::new()), |it| it.regions(Layer::Generated))?);
        let (chunks, begun) = match shard {
            None => (areas.chunk_count(), begun),
            Some((area, shard)) => {
                let (mut chunks, mut own) = (0, BTreeSet::new());
                for region in shard.regions(area)? {
                    chunks += area.chunk_count_in(region);
                    own.extend(begun.get(&region));
                }
                (chunks, own)
            }
        };
        let mut missing = chunks;
        if let Some(saved) = &saved {
            for region in begun {
                missing -= (areas.chunks_in(region).len() - missing_in(saved, &areas, region)?.len()) as u64;
            }
        }
        let bytes_per_chunk = if missing == 0 { 0 } else { sample_size(generator, areas.all()[0])? };
        let (generator, folder) = (generator.clone(), folder.into());
        Ok(Self { generator, folder, areas, shard, chunks, missing, bytes_per_chunk, is_profiled: false })
    }

    pub(super) fn regions(&self) -> Result<Box<dyn Iterator<Item = RegionPos> + Send + '_>, RangeError> {
        Ok(match self.shard {
            Some((area, shard)) => Box::new(shard.regions(area)?),
            None => Box::new(self.areas.regions()),
        })
    }

    /// The same job, with a [`PregenReport::profile`]. Keeping the times slows it a little.
    #[must_use]
    pub fn profiled(self) -> Self {
        Self { is_profiled: true, ..self }
    }

    /// The areas to fill, largest first.
    pub fn areas(&self) -> &[Area] {
        self.areas.all()
    }

    /// The number of chunks in them, or in the job's shard.
    pub fn chunks(&self) -> u64 {
        self.chunks
    }

    /// How many of them the folder lacks.
    pub fn missing(&self) -> u64 {
        self.missing
    }

    /// Roughly how many bytes the missing chunks will take, judged from a few across the area.
    pub fn estimated_bytes(&self) -> u64 {
        self.missing.saturating_mul(self.bytes_per_chunk)
    }

    /// Refuses the job if the disk has no room for it, as running it does.
    pub fn check_room(&self) -> Result<(), StoreError> {
        check_room(&self.folder, u128::from(self.missing) * u128::from(self.bytes_per_chunk))
    }

    /// Makes and saves the missing chunks, region by region from the center outward.
    pub fn run(&self) -> Result<PregenReport, JobError> {
        self.run_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`run`](Self::run), but calls `progress` from its threads as chunks are made. Once that breaks, the
    /// regions under way are finished and saved, and no more are begun.
    pub fn run_with(&self, progress: impl Fn(Progress) -> ControlFlow<()> + Sync) -> Result<PregenReport, JobError> {
        let started = Instant::now();
        self.check_room()?;
        let identity = Identity::of(&self.generator);
        let saved = SavedWorld::create(&self.folder, &identity)?.with_blocks_of(&identity)?;
        self.areas().iter().try_for_each(|&area| saved.add_area(area))?;
        if let Some((area, shard)) = self.shard {
            saved.add_sharding(area, shard.count())?;
        }
        filling::fill(self, saved, started, &progress)
    }
}

pub(super) fn missing_in(saved: &SavedWorld, areas: &Areas, region: RegionPos) -> Result<Vec<ChunkPos>, StoreError> {
    let mut wanted = areas.chunks_in(region);
    if !wanted.is_empty()
        && let Some(file) = saved.region(Layer::Generated, region)?
    {
        file.check_length()?;
        wanted.retain(|&chunk| !file.contains(chunk));
    }
    Ok(wanted)
}

/// The mean size of a few chunks across `area`. They are made on the CPU, which needs no time to start.
pub(crate) fn sample_size(generator: &Generator, area: Area) -> Result<u64, DeviceError> {
    let samples = Vec::from_iter(area.samples().into_iter().map(|chunk| Ok(vec![chunk])));
    let (count, bytes) = (samples.len() as u64, AtomicU64::new(0));
    generator.on(Device::cpu()).run::<DeviceError>(samples.into_iter(), count, None, &|_, chunks| {
        bytes.fetch_add(chunks.map(|chunk| stored_bytes(&Encoder::new().encode(&chunk))).sum(), Relaxed);
        Ok(())
    })?;
    Ok(bytes.into_inner() / count)
}
