//! A started device as a backend.

use std::sync::Arc;

use super::gpu::{Gpu, failed};
use super::launch::{Finished, Launcher, Loaded};
use super::plan::Plan;
use super::table::Workload;
use super::watchdog::{self, Call};
use super::{source, timing};
use crate::backend::DeviceError;
use crate::backend::audit::Auditor;
use crate::backend::device::Backend;
use crate::backend::maker::{Maker, RecordMaker};
use crate::backend::sampler::{PendingRecords, Sampler, Status, Triangles, light_on_host, triangles_on_host};
use crate::field::brick::{Cubes, Rays};
use crate::field::{Axes, Program};
use crate::profile::{self, Stage};
use crate::terrain::fast::{CompiledTerrain, RecordLayout, Records, Words};

impl Backend for Arc<Gpu> {
    fn sampler(&self, program: Arc<Program>) -> Result<Arc<dyn Sampler>, DeviceError> {
        load(self.clone(), Workload { program, columns: None })
    }

    fn maker(
        &self,
        terrain: Arc<CompiledTerrain>,
        auditor: Option<Arc<Auditor>>,
    ) -> Result<Arc<dyn Maker>, DeviceError> {
        Ok(Arc::new(RecordMaker { sampler: load(self.clone(), Workload::of_terrain(&terrain))?, terrain, auditor }))
    }
}

pub fn load(gpu: Arc<Gpu>, workload: Workload) -> Result<Arc<dyn Sampler>, DeviceError> {
    watchdog::slow_call(&gpu.name.clone(), move || {
        let kernels = gpu.kernels(&source::generate(&workload))?;
        Ok(Arc::new(Loaded::new(gpu.clone(), workload, kernels).map_err(|error| failed(&gpu.name, error))?) as _)
    })
}

impl Sampler for Loaded {
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        out.copy_from_slice(bytemuck::cast_slice(&self.lend_values(axes)?[..out.len()]));
        Ok(())
    }

    fn lend_values(&self, axes: Axes<'_>) -> Result<Words, DeviceError> {
        let plan = Plan::new(&self.launcher.workload, axes);
        if self.has_room_for(&plan) || axes.iter().all(|axis| axis.len() == 1) {
            Ok(Words::new(self.launch(plan)?.wait()?.download))
        } else {
            self.in_halves(axes)
        }
    }

    fn records(&self, axes @ [xs, ys, zs]: Axes<'_>) -> Result<Box<dyn PendingRecords>, DeviceError> {
        let Launcher { gpu, workload, .. } = &*self.launcher;
        let (call, layout) = (self.launch(Plan::new(workload, axes))?, workload.layout(ys.len()));
        let stages = if profile::is_on() { timing::commands(workload) } else { Vec::new() };
        Ok(Box::new(Pending { call, layout, xs: xs.into(), zs: zs.into(), device: gpu.name.clone(), stages }))
    }

    fn triangles(&self, axes: Axes<'_>, cubes: &Cubes) -> Result<Triangles, DeviceError> {
        let (Gpu { name, cubes_probation: probation, .. }, found) =
            (&*self.launcher.gpu, super::cubes::march(self, axes, cubes)?);
        if !probation.is_over() {
            probation.judge(name, "triangles", found.words(), triangles_on_host(self, axes, cubes)?.words())?;
        }
        Ok(found)
    }

    fn light(&self, axes: Axes<'_>, rays: &Rays) -> Result<Words, DeviceError> {
        let (Gpu { name, rays_probation: probation, .. }, found) =
            (&*self.launcher.gpu, super::rays::march(self, axes, rays)?);
        if !probation.is_over() {
            let expected = light_on_host(self, axes, rays)?;
            probation.judge(name, "pixels", &found[..expected.len()], &expected)?;
        }
        Ok(found)
    }
}

impl Loaded {
    /// Samples the two halves of the longest axis, one after the other.
    fn in_halves(&self, axes @ [xs, _, zs]: Axes<'_>) -> Result<Words, DeviceError> {
        let longest = (0..3).max_by_key(|&axis| axes[axis].len()).unwrap_or(0);
        let stride = [1, xs.len() * zs.len(), xs.len()][longest];
        let (low, high) = axes[longest].split_at(axes[longest].len() / 2);
        let mut whole =
            vec![0; self.launcher.workload.program.values() * axes.iter().map(|axis| axis.len()).product::<usize>()];
        for (before, half) in [(0, low), (low.len(), high)] {
            let values =
                self.lend_values(std::array::from_fn(|axis| if axis == longest { half } else { axes[axis] }))?;
            let runs = values.chunks(half.len() * stride);
            for (both, run) in whole.chunks_mut(axes[longest].len() * stride).zip(runs) {
                both[before * stride..][..run.len()].copy_from_slice(run);
            }
        }
        Ok(Words::new(whole))
    }
}

struct Pending {
    call: Call<Finished>,
    layout: RecordLayout,
    xs: Vec<i32>,
    zs: Vec<i32>,
    /// What each command's time is listed under, if they are timed.
    device: String,
    stages: Vec<Stage>,
}

impl PendingRecords for Pending {
    fn advance(&mut self) -> Result<Status, DeviceError> {
        match self.call.outcome() {
            None => Ok(Status::Running { done: 0.0 }),
            Some(Ok(finished)) => Ok(Status::Finished { at: finished.at }),
            Some(Err(error)) => Err(error.clone()),
        }
    }

    fn wait(self: Box<Self>) -> Result<Records, DeviceError> {
        let Self { call, layout, xs, zs, device, stages } = *self;
        let Finished { download, times, .. } = call.wait()?;
        stages
            .into_iter()
            .zip(times.into_iter().flatten())
            .for_each(|(stage, time)| profile::add(&device, stage, time));
        Ok(Records { words: Words::new(download), layout, xs, zs })
    }
}
