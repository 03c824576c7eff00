//! Where the chunks of an export or a picture come from.

use std::cmp;

use parking_lot::Mutex;

use super::JobError;
use crate::chunk::{Chunk, ChunkPos};
use crate::scheduler::{Generator, all_cores, in_parallel};
use crate::store::{Identity, Reader, SavedWorld, StoreError};
use crate::world::{Seed, World};
#[cfg(feature = "export")]
use crate::{chunk::RegionPos, store::Layer};

/// A [`Generator`], a [`SavedWorld`], or both: saved chunks with their edits, and generated ones elsewhere.
#[derive(Clone, Debug)]
pub struct ChunkSource {
    world: World,
    seed: Seed,
    saved: Option<SavedWorld>,
    pub(crate) generator: Option<Generator>,
}

impl From<Generator> for ChunkSource {
    fn from(generator: Generator) -> Self {
        Self { world: generator.world().clone(), seed: generator.seed(), saved: None, generator: Some(generator) }
    }
}

impl From<SavedWorld> for ChunkSource {
    fn from(saved: SavedWorld) -> Self {
        Self { world: saved.world().clone(), seed: saved.seed(), saved: Some(saved), generator: None }
    }
}

impl ChunkSource {
    /// Chunks from `saved`, and from `generator` where it has none. Both must be of the same world and seed.
    pub fn both(saved: SavedWorld, generator: Generator) -> Result<Self, StoreError> {
        saved.check_identity(&Identity::of(&generator))?;
        // One of them may have more of a game's blocks.
        let world = cmp::max_by_key(saved.world(), generator.world(), |world| world.blocks().len()).clone();
        Ok(Self { world, saved: Some(saved), ..generator.into() })
    }

    /// The world that the chunks belong to.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The world's seed.
    pub fn seed(&self) -> Seed {
        self.seed
    }

    pub(crate) fn threads(&self) -> usize {
        self.generator.as_ref().map_or_else(all_cores, |generator| generator.threads)
    }

    /// Hands each of `chunks` to `take`, on a worker thread and in no set order.
    pub(crate) fn for_each(
        &self,
        chunks: impl IntoIterator<Item = ChunkPos>,
        take: impl Fn(Chunk) + Sync,
    ) -> Result<(), JobError> {
        let mut chunks = Vec::from_iter(chunks);
        chunks.iter().try_for_each(|chunk| chunk.check())?;
        if let Some(saved) = &self.saved {
            chunks.sort_by_key(|chunk| chunk.region());
            let unsaved = Mutex::new(Vec::new());
            in_parallel(self.threads(), chunks.chunk_by(|a, b| a.region() == b.region()), |wanted| {
                let mut reader = Reader::new(saved);
                for &position in wanted {
                    match reader.chunk(position)? {
                        Some(chunk) => take(chunk),
                        None => unsaved.lock().push(position),
                    }
                }
                Ok::<_, StoreError>(())
            })?;
            chunks = unsaved.into_inner();
        }
        match (&self.generator, chunks.first()) {
            (_, None) => Ok(()),
            (Some(generator), _) => Ok(generator.for_each_of(&chunks, take)?),
            (None, Some(&chunk)) => Err(JobError::NotSaved(chunk)),
        }
    }
}

#[cfg(feature = "export")]
impl ChunkSource {
    pub(crate) fn fingerprint(&self) -> [u8; 32] {
        match (&self.saved, &self.generator) {
            (Some(saved), _) => saved.fingerprint(),
            (None, generator) => Identity::of(generator.as_ref().expect("a source has one or both")).fingerprint(),
        }
    }

    pub(crate) fn edits_outside(&self, area: crate::Area) -> Result<u64, StoreError> {
        let (Some(saved), mut count) = (&self.saved, 0) else { return Ok(0) };
        for region in saved.regions(Layer::Edits)? {
            let outside =
                Vec::from_iter((0..RegionPos::SLOTS).map(|slot| region.chunk(slot)).filter(|&it| !area.contains(it)));
            if let Some(file) = saved.region(Layer::Edits, region)? {
                count += outside.into_iter().filter(|&chunk| file.contains(chunk)).count() as u64;
            }
        }
        Ok(count)
    }

    /// Converts each chunk of `area` in some `regions`, which hold this many `chunks`, and hands each region to `take`
    /// once it is whole. All that happens on worker threads.
    pub(crate) fn for_each_region<T: Send, R: Iterator<Item = RegionPos> + Send>(
        &self,
        area: crate::Area,
        regions: impl Fn() -> R,
        chunks: u64,
        convert: impl Fn(Chunk) -> Result<T, JobError> + Sync,
        take: impl Fn(RegionPos, Vec<T>) -> Result<(), JobError> + Sync,
    ) -> Result<(), JobError> {
        let mut stored = std::collections::BTreeSet::new();
        for (saved, layer) in self.saved.iter().flat_map(|saved| Layer::ALL.map(|layer| (saved, layer))) {
            stored.extend(saved.regions(layer)?);
        }
        // Each thread reads a region of its own, and makes whatever that lacks.
        let alone = Self { generator: self.generator.as_ref().map(|it| it.with_threads(1)), ..self.clone() };
        let is_read = |region: &RegionPos| self.generator.is_none() || stored.contains(region);
        in_parallel(self.threads(), regions().filter(is_read), |region| {
            let converted = Mutex::new(Vec::new());
            alone.for_each(area.chunks_in(region), |chunk| {
                let result = convert(chunk);
                converted.lock().push(result);
            })?;
            take(region, converted.into_inner().into_iter().collect::<Result<_, _>>()?)
        })?;
        let Some(generator) = &self.generator else { return Ok(()) };
        let (open, read) = (super::gather::Gathering::default(), regions().filter(is_read).take(stored.len()));
        let chunks = chunks - read.map(|region| area.chunk_count_in(region)).sum::<u64>();
        let batches = regions().filter(|region| !is_read(region)).flat_map(|region| {
            let batches = generator.batches(area.chunks_in(region), chunks);
            open.begin(region, batches.len());
            batches
        });
        let shares = generator.run(batches.map(Ok), chunks, None, &|batch, made| {
            let (region, converted) = (batch[0].region(), made.map(&convert).collect::<Result<_, _>>()?);
            open.add(region, converted).map_or(Ok(()), |whole| take(region, whole))
        });
        shares.map(drop)
    }
}
