//! A program on a started device.

use super::buffers::Pinned;
use super::gpu::Gpu;
use super::launch::{Loaded, Pending};
use super::plan::Plan;
use crate::backend::DeviceError;
use crate::backend::pool::Lease;
use crate::backend::sampler::{PendingRecords, Sampler, Status, Triangles, light_on_host, triangles_on_host};
use crate::field::Axes;
use crate::field::brick::{Cubes, Rays};
use crate::terrain::fast::{RecordLayout, Records, Words};

impl Sampler for Loaded {
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        out.copy_from_slice(bytemuck::cast_slice(&self.lend_values(axes)?[..out.len()]));
        Ok(())
    }

    fn lend_values(&self, axes: Axes<'_>) -> Result<Words, DeviceError> {
        let plan = Plan::new(&self.launcher.program, axes);
        if self.has_room_for(&plan) || axes.iter().all(|axis| axis.len() == 1) {
            Ok(Words::new(self.launch(plan)?.result()?))
        } else {
            self.in_halves(axes)
        }
    }

    fn records(&self, axes @ [xs, ys, zs]: Axes<'_>) -> Result<Box<dyn PendingRecords>, DeviceError> {
        let program = &self.launcher.program;
        let (launch, layout) = (self.launch(Plan::new(program, axes))?, RecordLayout::new(program, ys.len()));
        Ok(Box::new(Recording { launch, layout, xs: xs.into(), zs: zs.into() }))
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

    #[cfg(target_os = "linux")]
    unsafe fn import(
        self: std::sync::Arc<Self>,
        memory: crate::backend::VulkanMemory,
    ) -> Result<Box<dyn crate::backend::SharedSampler>, DeviceError> {
        // SAFETY: the caller's.
        Ok(Box::new(unsafe { super::sharing::Sharing::new(self, memory) }?))
    }
}

impl Loaded {
    /// Samples the two halves of the longest axis, one after the other.
    fn in_halves(&self, axes @ [xs, _, zs]: Axes<'_>) -> Result<Words, DeviceError> {
        let longest = (0..3).max_by_key(|&axis| axes[axis].len()).unwrap_or(0);
        let stride = [1, xs.len() * zs.len(), xs.len()][longest];
        let (low, high) = axes[longest].split_at(axes[longest].len() / 2);
        let mut whole = vec![0; self.launcher.program.values() * axes.iter().map(|axis| axis.len()).product::<usize>()];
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

struct Recording {
    launch: Pending<Lease<Pinned>>,
    layout: RecordLayout,
    xs: Vec<i32>,
    zs: Vec<i32>,
}

impl PendingRecords for Recording {
    fn advance(&mut self) -> Result<Status, DeviceError> {
        self.launch.status()
    }

    fn wait(self: Box<Self>) -> Result<Records, DeviceError> {
        let Self { launch, layout, xs, zs } = *self;
        Ok(Records { words: Words::new(launch.result()?), layout, xs, zs })
    }
}
