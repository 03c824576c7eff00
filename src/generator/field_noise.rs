//! A world's fields as sources for the `noise` crate.

use std::sync::Arc;

use ::noise::NoiseFn;

use super::handle::Generator;
use crate::backend::{NEVER_FAILS, Sampler, on_cpu};
use crate::chunk::COORDINATE_LIMIT;
use crate::world::WorldError;

impl Generator {
    /// One of the world's fields, or an expression over them, as a [`NoiseFn`] for the `noise` crate.
    pub fn noise_fn(&self, expression: &str) -> Result<FieldNoise, WorldError> {
        let (graph, ids) = self.world().lower(&[expression])?;
        Ok(FieldNoise(on_cpu(self.compiled.terrain.program(&graph, &ids, &[]))))
    }
}

/// A field as a [`NoiseFn`] of `[x, z]`, at y = 0, or of `[x, y, z]`. Positions are in blocks, and between blocks the
/// value is interpolated. For many values, [`Fields`](crate::Fields) is far faster.
///
/// ```
/// use noise::NoiseFn;
/// use terrane::{Generator, Seed, World};
///
/// let generator = Generator::new(&World::parse("fields.density = 'x * x - y'")?, Seed::new(0))?;
/// assert_eq!(noise::Abs::new(generator.noise_fn("density")?).get([1.5, 10.0, 0.0]), 7.5);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone)]
pub struct FieldNoise(Arc<dyn Sampler>);

impl NoiseFn<f64, 3> for FieldNoise {
    fn get(&self, point: [f64; 3]) -> f64 {
        let point = point.map(|block| block.clamp((-COORDINATE_LIMIT).into(), COORDINATE_LIMIT.into()));
        let [xs, ys, zs] = point.map(|block| Vec::from_iter(block.floor() as i32..=block.ceil() as i32));
        let mut values = vec![0.0; xs.len() * ys.len() * zs.len()];
        self.0.values([&xs, &ys, &zs], &mut values).expect(NEVER_FAILS);
        let mut values: Vec<f64> = values.into_iter().map(f64::from).collect();
        for (blocks, at) in [(xs, point[0]), (zs, point[2]), (ys, point[1])] {
            if blocks.len() == 2 {
                values = values.chunks(2).map(|pair| pair[0] + (pair[1] - pair[0]) * (at - at.floor())).collect();
            }
        }
        values[0]
    }
}

impl NoiseFn<f64, 2> for FieldNoise {
    fn get(&self, [x, z]: [f64; 2]) -> f64 {
        self.get([x, 0.0, z])
    }
}

impl std::fmt::Debug for FieldNoise {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("FieldNoise").finish_non_exhaustive()
    }
}
