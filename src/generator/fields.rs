//! Sampling a world's fields, and expressions over them.

use std::sync::Arc;

use parking_lot::Mutex;

use super::handle::{GenerateError, Generator};
use crate::backend::{DeviceError, Sampler};
use crate::chunk::{Grid, RangeError};
use crate::field::{Graph, Id, Program};
use crate::scheduler::{Demand, Scheduler, in_parallel};
use crate::terrain::fast::Words;
use crate::world::WorldError;

/// Values in one call to a device: enough for a GPU to be worth starting, and few enough to share out among cores.
const PART_VALUES: usize = 1 << 20;

/// Some of a world's fields, ready to be sampled together on a [`Generator`]'s devices. Clones are cheap.
///
/// ```
/// use terrane::{BlockPos, Generator, Grid, Seed, World};
///
/// let world = World::parse("fields = { height = 'x / 2', density = 'height - y' }")?;
/// let fields = Generator::new(&world, Seed::new(0))?.fields(&["height", "density"])?;
/// let mut values = [0.0; 4];
/// fields.sample(Grid::new(BlockPos::new(10, 1, 0), [2, 1, 1])?, &mut values)?;
/// assert_eq!(values, [5.0, 5.5, 4.0, 4.5]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct Fields {
    pub(super) scheduler: Arc<Scheduler<dyn Sampler>>,
    count: usize,
    /// The blocks along the side of the widest part that its inputs allow.
    widest: u32,
    pub(crate) threads: usize,
}

impl Generator {
    /// Prepares fields for sampling. Each is an expression such as a world file has, which may be just the name of one
    /// of the world's fields or inputs. What they have in common is computed once.
    pub fn fields(&self, expressions: &[impl AsRef<str>]) -> Result<Fields, WorldError> {
        let (graph, ids) = self.world().lower(expressions)?;
        Ok(self.nodes(&graph, &ids))
    }

    /// One field: the [index](crate::BiomeId::index) of each column's [`biome`](Self::biome).
    pub fn biome_field(&self) -> Fields {
        self.share(self.compiled.biome_program(1))
    }

    /// One field, held between two values. NaN becomes the lower.
    pub(crate) fn field_within(&self, expression: &str, [low, high]: [f32; 2]) -> Result<Fields, WorldError> {
        let (mut graph, ids) = self.world().lower(&[expression])?;
        let held = graph.clamp(ids[0], low, high);
        Ok(self.nodes(&graph, &[held]))
    }

    pub(crate) fn nodes(&self, graph: &Graph, ids: &[Id]) -> Fields {
        self.share(self.compiled.terrain.program(graph, ids, &[]))
    }

    /// A program on this generator's devices.
    pub(super) fn share(&self, program: Arc<Program>) -> Fields {
        let (count, terrain, devices) = (program.values(), self.compiled.clone(), self.scheduler.devices.clone());
        let (trust, widest) = (devices.trust, program.widest_read().unwrap_or(u32::MAX));
        let scheduler = Scheduler::new(devices, move |device| device.sampler(&terrain, &program, trust));
        Fields { scheduler: scheduler.into(), count, widest, threads: self.threads }
    }
}

impl Fields {
    /// The number of fields.
    pub fn count(&self) -> usize {
        self.count
    }

    /// Writes each field's value at each position of `grid`, in the order field, y, z, x, with x fastest.
    pub fn sample(&self, grid: Grid, out: &mut [f32]) -> Result<(), GenerateError> {
        self.sample_by_parts(grid, out, |_| Ok(()))
    }

    /// The same, and calls `done` after each part.
    pub(crate) fn sample_by_parts<E: From<RangeError> + From<DeviceError> + Send>(
        &self,
        grid: Grid,
        out: &mut [f32],
        done: impl Fn(Grid) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        RangeError::check_buffer(grid.count() * self.count as u128, out)?;
        if (1..=PART_VALUES).contains(&out.len()) && self.is_narrow(grid) {
            self.sample_part(grid, grid, out)?;
            return done(grid);
        }
        let out = Mutex::new(out);
        self.for_each_part(grid, |part, values| {
            grid.paste(&part, values, &mut out.lock());
            done(part)
        })
    }

    /// Samples a grid of any size in bounded memory, and hands each part to `take` on a worker thread.
    pub(crate) fn for_each_part<E: From<DeviceError> + Send>(
        &self,
        grid: Grid,
        take: impl Fn(Grid, &[f32]) -> Result<(), E> + Sync,
    ) -> Result<(), E> {
        let most = PART_VALUES.checked_div(self.count);
        let parts = most.into_iter().flat_map(|most| self.narrowed(grid).flat_map(move |it| it.parts(most.max(1))));
        in_parallel(self.threads, parts, |part| {
            let mut values = vec![0.0; part.count() as usize * self.count];
            self.sample_part(grid, part, &mut values)?;
            take(part, &values)
        })
    }

    fn narrowed(&self, grid: Grid) -> impl Iterator<Item = Grid> + use<> {
        let side = self.widest.div_ceil(grid.step());
        grid.boxes([side, u32::MAX, side])
    }

    fn is_narrow(&self, grid: Grid) -> bool {
        self.narrowed(grid).nth(1).is_none()
    }

    /// The bits of one part's values, on this thread. Where it can, it leaves them in the device's memory.
    pub(crate) fn lend(&self, whole: Grid, part: Grid) -> Result<Words, DeviceError> {
        let lend = |piece: Grid| {
            let [xs, ys, zs] = piece.coordinates();
            self.attempt(whole, piece, |sampler| sampler.lend_values([&xs, &ys, &zs]))
        };
        if self.is_narrow(part) {
            return lend(part);
        }
        let mut words = vec![0; part.count() as usize * self.count];
        for piece in self.narrowed(part) {
            part.paste(&piece, &lend(piece)?[..piece.count() as usize * self.count], &mut words);
        }
        Ok(Words::new(words))
    }

    fn sample_part(&self, whole: Grid, part: Grid, out: &mut [f32]) -> Result<(), DeviceError> {
        let [xs, ys, zs] = part.coordinates();
        self.attempt(whole, part, |sampler| sampler.values([&xs, &ys, &zs], out))
    }

    /// Does the `work` for one `part` of a job on the device that is likely to finish it first.
    pub(crate) fn attempt<T>(
        &self,
        whole: Grid,
        part: Grid,
        mut work: impl FnMut(&dyn Sampler) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        let (size, left) = (part.count() as f64, whole.count().saturating_sub(part.count()) as f64);
        self.scheduler.attempt(Demand { size, left, threads: self.threads }, |_, sampler| work(sampler))
    }
}

impl std::fmt::Debug for Fields {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("Fields").field("count", &self.count).finish_non_exhaustive()
    }
}
