//! Columns without their caves and features, for looking at much ground from afar.

use std::sync::Arc;

use super::assignment::{Assignment, Share};
use super::trial::ColumnTrial;
use super::{Generator, batch};
use crate::backend::DeviceError;
use crate::chunk::{CHUNK_SIDE, Grid};
use crate::terrain::{Record, Stack, Terrain};
use crate::world::World;

pub struct Overview {
    terrain: Arc<Terrain>,
    assignment: Assignment,
    threads: usize,
}

impl Generator {
    /// For columns that are `step` apart.
    pub(crate) fn overview(&self, step: u32) -> Overview {
        let terrain = Arc::new(self.terrain.overview(step));
        let assignment =
            Assignment::new(self.assignment.crew.clone(), terrain.program.clone(), ColumnTrial::new(terrain.clone()));
        Overview { terrain, assignment, threads: self.threads }
    }
}

impl Overview {
    /// Cuts a flat `grid` into parts that suit a device.
    pub fn parts(&self, grid: Grid) -> impl Iterator<Item = Grid> + use<> {
        grid.parts((batch::side(&self.terrain, u64::MAX, 1) as usize * CHUNK_SIDE).pow(2))
    }

    /// Describes each column of one flat `part` of a job, x fastest. `describe` is given the world that the record
    /// belongs to.
    pub fn describe<T>(
        &self,
        whole: Grid,
        part: Grid,
        mut describe: impl FnMut(&World, &Record<'_>, &Stack) -> T,
    ) -> Result<Vec<T>, DeviceError> {
        let (terrain, mut columns) = (&self.terrain, Vec::new());
        self.assignment.attempt(Share::of(part, whole, self.threads), |_, sampler| {
            terrain.columns(sampler, part, |record, stack| columns.push(describe(&terrain.world, record, stack)))
        })?;
        Ok(columns)
    }
}
