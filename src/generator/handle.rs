//! The handle that makes chunks.

use std::fmt;
use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};

use crate::backend::{Device, DeviceError, DeviceSelection, Made, Maker, Output, Sampler, Trust, host_sampler};
use crate::chunk::{Area, BlockPos, Chunk, ChunkPos, RangeError};
use crate::district;
use crate::field::Input;
use crate::scheduler::{
    Backlog, Batch, Client, Deliver, Demand, Devices, Job, Listed, MOST_THREADS, Scheduler, all_cores, batch,
};
use crate::terrain::fast::CompiledTerrain;
use crate::terrain::{PluginError, Plugins, Terrain};
use crate::world::{Seed, World};

/// Chunks or values that could not be made.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum GenerateError {
    /// What was asked for is out of range.
    #[error(transparent)]
    Range(#[from] RangeError),
    /// Every device has failed.
    #[error(transparent)]
    Device(#[from] DeviceError),
}

/// How much of a job one device did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct DeviceShare {
    /// The device's name.
    pub name: String,
    /// The chunks that it made, or began for the host to finish.
    pub chunks: u64,
}

/// Makes the chunks of one world and seed. They do not depend on its devices, its threads, or the order of asking.
///
/// Clones are cheap, and any number of threads can use one at once.
///
/// ```
/// use terrane::{BlockId, BlockPos, Generator, Seed, World};
///
/// let world = World::parse("fields.density = '80 - y'")?;
/// let generator = Generator::new(&world, Seed::new(7))?;
/// let position = BlockPos::new(-5, 79, 300);
/// assert_eq!(generator.chunk(position.chunk())?.block(position), Some(BlockId::STONE));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Generator {
    /// The terrain's, perhaps with more of a game's blocks.
    world: World,
    pub(crate) compiled: Arc<CompiledTerrain>,
    pub(super) scheduler: Arc<Scheduler<dyn Maker>>,
    pub(super) answers: Arc<Answers>,
    pub(crate) threads: usize,
}

/// The program that gives biomes, loaded when it is first needed, and the spawn once it is found.
#[derive(Default)]
pub(super) struct Answers {
    pub biome: OnceLock<Arc<dyn Sampler>>,
    pub spawn: OnceLock<Option<BlockPos>>,
}

impl Generator {
    /// A generator on all the CPU's cores, for a world that names no plug-ins.
    pub fn new(world: &World, seed: Seed) -> Result<Self, PluginError> {
        Self::with_plugins(world, seed, &Plugins::new())
    }

    /// A generator on all the CPU's cores, for a world that may name any of `plugins`.
    pub fn with_plugins(world: &World, seed: Seed, plugins: &Plugins) -> Result<Self, PluginError> {
        let compiled = CompiledTerrain::new(district::plan(Terrain::new(world, seed, plugins)?), host_sampler);
        Ok(Self::assemble(compiled.into(), Devices::new(&Device::cpu().into(), Trust::Audited).into(), all_cores()))
    }

    fn assemble(compiled: Arc<CompiledTerrain>, devices: Arc<Devices>, threads: usize) -> Self {
        let (terrain, trust) = (compiled.clone(), devices.trust);
        let scheduler = Scheduler::new(devices, move |device| device.maker(&terrain, trust)).into();
        Self { world: compiled.terrain.world.clone(), compiled, scheduler, answers: Arc::default(), threads }
    }

    /// The same generator on other devices: a [`Device`], or a [`DeviceSelection`] such as [`DeviceSelection::auto`].
    #[must_use]
    pub fn on(&self, devices: impl Into<DeviceSelection>) -> Self {
        let devices = Devices::new(&devices.into(), Trust::Audited).into();
        Self::assemble(self.compiled.clone(), devices, self.threads).knowing(&self.world)
    }

    /// The same generator on one device, whose results it takes as they come.
    pub(crate) fn unchecked_on(&self, device: &Device) -> Self {
        Self::assemble(self.compiled.clone(), Devices::new(&device.clone().into(), Trust::Blind).into(), self.threads)
    }

    /// A generator with the same seed, devices and threads, for another `world` that names no plug-ins.
    pub(crate) fn of_world(&self, world: &World) -> Result<Self, PluginError> {
        Ok(Self::assemble(Self::new(world, self.seed())?.compiled, self.scheduler.devices.clone(), self.threads))
    }

    /// The same generator, whose world is the same file with another table of a game's blocks.
    pub(crate) fn knowing(&self, world: &World) -> Self {
        Self { world: world.clone(), ..self.clone() }
    }

    /// A generator on the CPU whose land is [cut and filled](Terrain::reshaped).
    pub(crate) fn reshaped(&self, top: Arc<dyn Input>, filled_from: Arc<dyn Input>) -> Self {
        let compiled = CompiledTerrain::new(self.compiled.terrain.reshaped(top, filled_from), host_sampler);
        Self::assemble(compiled.into(), Devices::new(&Device::cpu().into(), Trust::Audited).into(), self.threads)
    }

    /// The same generator with this many worker threads for each job, from 1 to 1,024.
    #[must_use]
    pub fn with_threads(&self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, MOST_THREADS), ..self.clone() }
    }

    /// The world that it makes.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The seed that it makes the world with.
    pub fn seed(&self) -> Seed {
        self.compiled.terrain.seed
    }

    /// The devices that have been started, which include a GPU once [`DeviceSelection::auto`] has added one.
    pub fn devices(&self) -> Vec<Device> {
        self.scheduler.devices.slots.iter().filter_map(|slot| slot.device()).cloned().collect()
    }

    /// Why devices could not start, could not run one of its programs, or were taken out of service. Any that were left
    /// did their work.
    pub fn failures(&self) -> Vec<DeviceError> {
        self.scheduler.devices.failures()
    }

    /// How many of its devices have been found wrong after some of their chunks were handed out.
    pub(crate) fn wrong_devices(&self) -> usize {
        self.relied_on().filter(|&(n, _)| self.scheduler.check_trust(n).is_err()).count()
    }

    /// The devices other than the host whose chunks have been handed out.
    fn relied_on(&self) -> impl Iterator<Item = (usize, &Device)> {
        let slots = self.scheduler.devices.slots.iter().enumerate();
        slots
            .filter(|(_, slot)| slot.is_relied_on.load(Relaxed) && !slot.is_host())
            .filter_map(|(n, slot)| Some((n, slot.device()?)))
    }

    /// Whether a chunk that it has handed out may be one that no check has seen.
    pub(crate) fn has_relied_on_gpu(&self) -> bool {
        self.relied_on().next().is_some()
    }

    /// Drops every device that may have made this wrong chunk.
    pub(crate) fn blame_for(&self, chunk: ChunkPos) {
        let reason = format!("the chunk at {} differs from the CPU's", chunk.origin());
        for (n, device) in self.relied_on() {
            self.scheduler.fail(n, DeviceError::Untrusted { device: device.name().into(), reason: reason.clone() });
        }
    }

    /// Whether any device is left to make chunks.
    pub(crate) fn has_devices(&self) -> bool {
        self.scheduler.first().is_ok()
    }

    /// Makes one chunk, on the calling thread. For many, [`for_each_chunk`](Self::for_each_chunk) is much faster.
    pub fn chunk(&self, position: ChunkPos) -> Result<Chunk, GenerateError> {
        position.check()?;
        Ok(self.make(&[position])?.pop().expect("the batch has a chunk"))
    }

    /// Makes one batch on the calling thread. Someone is waiting for it, so the host does it if it can.
    pub(crate) fn make(&self, batch: &[ChunkPos]) -> Result<Vec<Chunk>, DeviceError> {
        let make = |device: usize, maker: &(dyn Maker + 'static)| {
            let (launch, mut chunks) = (maker.start(batch, Output::Chunks)?, Ok(Vec::new()));
            launch.finish(&mut |made| {
                chunks = self.scheduler.rely_on(device).map(|()| made.map(Made::into_chunk).collect())
            })?;
            chunks
        };
        match self.scheduler.host() {
            Some(host) => make(host, self.scheduler.program(host)?),
            None => self.scheduler.attempt(Demand { size: batch.len() as f64, left: 0.0, threads: 1 }, make),
        }
    }

    /// Makes every chunk of `area`, roughly from its center outward, and hands each to `take` on a worker thread. Once
    /// `take` breaks, no thread is given another.
    ///
    /// If a device is found to be wrong after some of its chunks have been taken, this ends with
    /// [`DeviceError::Untrusted`], and they should be thrown away. Another call goes on without that device.
    pub fn for_each_chunk(
        &self,
        area: Area,
        take: impl Fn(Chunk) -> ControlFlow<()> + Sync,
    ) -> Result<Vec<DeviceShare>, GenerateError> {
        let (side, stopped) = (self.batch_side(area.chunk_count()), AtomicBool::new(false));
        let batches = area.regions().flat_map(|region| batch::group(area.chunks_in(region), side));
        self.run(batches.take_while(|_| !stopped.load(Relaxed)), area.chunk_count(), &|_, chunks| {
            for chunk in chunks.take_while(|_| !stopped.load(Relaxed)) {
                stopped.fetch_or(take(chunk).is_break(), Relaxed);
            }
            Ok(())
        })
    }

    /// [`Self::for_each_chunk`] for any chunks within the coordinate limit. If a device is found to be wrong, the others
    /// start again, so `take` must let a chunk replace an earlier one of its position.
    pub(crate) fn for_each_of(&self, chunks: &[ChunkPos], take: impl Fn(Chunk) + Sync) -> Result<(), DeviceError> {
        let deliver: &Deliver<'_, DeviceError> = &|_, chunks| {
            chunks.for_each(&take);
            Ok(())
        };
        let count = chunks.len() as u64;
        let make = || self.run(self.batches(chunks.iter().copied(), count).into_iter(), count, deliver).map(drop);
        self.until_trusted(make, || Ok(()))
    }

    /// If a device is found wrong during `work`, the chunks that it gave earlier may be wrong too. Then this calls `undo`,
    /// and any other devices do the work again.
    pub(crate) fn until_trusted<T, E>(
        &self,
        mut work: impl FnMut() -> Result<T, E>,
        undo: impl Fn() -> Result<(), E>,
    ) -> Result<T, E> {
        loop {
            let (wrong_before, made) = (self.wrong_devices(), work());
            if self.wrong_devices() == wrong_before {
                return made;
            }
            undo()?;
            if !self.has_devices() {
                made?;
            }
        }
    }

    /// Builds the first device's kernels now, rather than in the first job.
    pub(crate) fn load(&self) -> Result<(), DeviceError> {
        self.scheduler.program(self.scheduler.first()?).map(drop)
    }

    /// The side of the widest batches for a `job` of this many chunks.
    pub(crate) fn batch_side(&self, job: u64) -> i32 {
        batch::side(self.compiled.widest_batch(&self.compiled.program), job, self.threads)
    }

    /// Groups some of the chunks of a `job` of this many.
    pub(crate) fn batches(&self, chunks: impl Iterator<Item = ChunkPos>, job: u64) -> Vec<Batch> {
        batch::group(chunks, self.batch_side(job))
    }

    /// Makes `batches`, which hold about this many `chunks`.
    pub(crate) fn run<E: From<DeviceError> + Send>(
        &self,
        batches: impl Iterator<Item = Batch> + Send,
        chunks: u64,
        deliver: &Deliver<'_, E>,
    ) -> Result<Vec<DeviceShare>, E> {
        self.serve(Listed::new(batches, chunks), &deliver)
    }

    /// Makes batches for `client` until none is under way and `backlog` is empty.
    pub(crate) fn serve<E: From<DeviceError> + Send>(
        &self,
        backlog: impl Backlog,
        client: &dyn Client<E>,
    ) -> Result<Vec<DeviceShare>, E> {
        let Self { scheduler, threads, .. } = self;
        let listed = Vec::from_iter(scheduler.in_service().filter(|&it| !scheduler.devices.slots[it].is_on_demand()));
        let delivered = Job { scheduler, threads: *threads, client }.run(backlog)?;
        let shares = delivered.into_iter().enumerate().filter(|&(slot, chunks)| chunks > 0 || listed.contains(&slot));
        let share = |(slot, chunks): (usize, u64)| {
            Some(DeviceShare { name: scheduler.devices.slots[slot].device()?.name().into(), chunks })
        };
        Ok(shares.filter_map(share).collect())
    }
}

impl fmt::Debug for Generator {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Generator")
            .field("seed", &self.seed())
            .field("devices", &self.devices())
            .finish_non_exhaustive()
    }
}
