//! Far terrain: columns without their caves and features, for looking at much ground at once.

use std::sync::Arc;

use super::fields::Fields;
use super::handle::Generator;
use crate::backend::DeviceError;
use crate::chunk::{CHUNK_SIDE, Grid};
use crate::terrain::FarColumn;
use crate::terrain::fast::CompiledTerrain;

pub struct FarTerrain {
    compiled: Arc<CompiledTerrain>,
    fields: Fields,
    /// The most columns that a device is given at once.
    part_columns: usize,
}

impl Generator {
    /// For columns that are `step` apart.
    pub(crate) fn far_terrain(&self, step: u32) -> FarTerrain {
        let program = self.compiled.far_program(step);
        let part_columns = (self.compiled.widest_batch(&program) as usize * CHUNK_SIDE).pow(2);
        FarTerrain { compiled: self.compiled.clone(), fields: self.share(program), part_columns }
    }
}

impl FarTerrain {
    /// Cuts a flat `grid` into parts that suit a device.
    pub fn parts(&self, grid: Grid) -> impl Iterator<Item = Grid> + use<> {
        grid.parts(self.part_columns)
    }

    /// Describes each column of one flat `part` of a job, x fastest.
    pub fn describe<T>(
        &self,
        whole: Grid,
        part: Grid,
        describe: impl FnMut(&FarColumn<'_>) -> T,
    ) -> Result<Vec<T>, DeviceError> {
        let ([xs, _, zs], heights) = (part.coordinates(), self.compiled.heights());
        let records = self.fields.attempt(whole, part, |sampler| sampler.records([&xs, &heights, &zs])?.wait())?;
        Ok(self.compiled.far_columns(&records, describe))
    }
}
