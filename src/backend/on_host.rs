//! The host's way from a brick's values to triangles or light. It also serves a GPU that has no room for a whole brick.

use super::{DeviceError, Records, Sampler, Triangles};
use crate::brick::{Cubes, Rays, VERTEX_WORDS};
use crate::field::Axes;

fn values(sampler: &(impl Sampler + ?Sized), axes: Axes<'_>) -> Result<Vec<f32>, DeviceError> {
    let mut values = vec![0.0; axes.iter().map(|axis| axis.len()).product()];
    sampler.values(axes, &mut values).map(|()| values)
}

pub fn triangles(sampler: &(impl Sampler + ?Sized), axes: Axes<'_>, cubes: &Cubes) -> Result<Triangles, DeviceError> {
    let (vertices, words) = cubes.march(&mut values(sampler, axes)?);
    let triangles = (words.len() - vertices * VERTEX_WORDS) / 3;
    Ok(Triangles::new(Records::new(words), vertices, triangles))
}

pub fn light(sampler: &(impl Sampler + ?Sized), axes: Axes<'_>, rays: &Rays) -> Result<Records, DeviceError> {
    Ok(Records::new(Vec::from_iter(rays.march(&values(sampler, axes)?).into_flattened().into_iter().map(f32::to_bits))))
}
