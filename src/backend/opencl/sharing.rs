//! Sampling into a renderer's memory. The values go there from the scratch buffer, and never leave the GPU.

use std::sync::Arc;

use super::external::{Files, Imported};
use super::launch::Loaded;
use super::plan::Plan;
use super::watchdog::slow_call;
use crate::backend::{DeviceError, SharedSampler, VulkanMemory};
use crate::chunk::Grid;

pub struct Sharing {
    imported: Arc<Imported>,
    loaded: Arc<Loaded>,
}

impl Sharing {
    /// # Safety
    /// `memory` is what it says, and its files are open.
    pub unsafe fn new(loaded: Arc<Loaded>, memory: VulkanMemory) -> Result<Self, DeviceError> {
        let gpu = loaded.launcher.gpu.clone();
        // SAFETY: the caller's. They are duplicated now, since a call that hangs outlasts this one.
        let files = unsafe { Files::of(&memory) }.map_err(|error| DeviceError::CannotShare(error.to_string()))?;
        let imported = slow_call(&loaded.launcher.gpu.name, move || {
            // SAFETY: the caller's.
            let imported = unsafe { Imported::new(&gpu, &memory, files) };
            imported.map_err(|error| DeviceError::CannotShare(format!("on {}, {error}", gpu.name)))
        })?;
        Ok(Self { imported: imported.into(), loaded })
    }

    /// `part` has whole layers of the `whole`, or whole rows of one layer, so each output's values stay together.
    fn fill_part(&self, whole: Grid, part: Grid) -> Result<(), DeviceError> {
        let [xs, ys, zs] = part.coordinates();
        let mut plan = Plan::new(&self.loaded.launcher.program, [&xs, &ys, &zs]);
        if !self.loaded.has_room_for(&plan) && ys.len() * zs.len() > 1 {
            let [width, height, depth] = part.size();
            let half = if height > 1 { [width, height.div_ceil(2), depth] } else { [width, 1, depth.div_ceil(2)] };
            return part.boxes(half).try_for_each(|half| self.fill_part(whole, half));
        }
        let (count, all, values) = (part.count() as usize, whole.count() as usize, plan.result.clone());
        let before = whole.row_starts(&part, 1).next().expect("a grid has a row") as usize;
        // A launch has ended when its download has.
        plan.result.end = plan.result.start + 1;
        let imported = self.imported.clone();
        let launch = self.loaded.call(move |launcher| {
            let mut flight = launcher.take_off(&plan, false, |flight| {
                let (queue, scratch) = (&flight.buffers.queue, &flight.buffers.scratch);
                if before == 0 {
                    imported.acquire(queue)?;
                }
                for (output, from) in values.step_by(count).enumerate() {
                    imported.copy(queue, scratch, from..from + count, output * all + before)?;
                }
                if before + count == all { imported.release(queue) } else { Ok(()) }
            })?;
            flight.land_out_of_turn().map(drop)
        });
        launch?.wait()
    }
}

impl SharedSampler for Sharing {
    fn fill(&self, grid: Grid) -> Result<(), DeviceError> {
        self.fill_part(grid, grid)
    }
}
