//! The host's way from a brick's values to triangles or light. It also serves a GPU that has no room for a whole brick.

use super::{DeviceError, Records, Sampler};
use crate::brick::Rays;
use crate::field::Axes;

fn values(sampler: &(impl Sampler + ?Sized), axes: Axes<'_>) -> Result<Vec<f32>, DeviceError> {
    let mut values = vec![0.0; axes.iter().map(|axis| axis.len()).product()];
    sampler.values(axes, &mut values).map(|()| values)
}

#[cfg(feature = "mesh")]
pub fn triangles(
    sampler: &(impl Sampler + ?Sized),
    axes: Axes<'_>,
    cubes: &crate::brick::Cubes,
) -> Result<super::Triangles, DeviceError> {
    let (vertices, words) = cubes.march(&mut values(sampler, axes)?);
    let triangles = (words.len() - vertices * crate::brick::VERTEX_WORDS) / 3;
    Ok(super::Triangles::new(Box::new(words), vertices, triangles))
}

pub fn light(sampler: &(impl Sampler + ?Sized), axes: Axes<'_>, rays: &Rays) -> Result<Records, DeviceError> {
    Ok(Box::new(Vec::from_iter(rays.march(&values(sampler, axes)?).into_flattened().into_iter().map(f32::to_bits))))
}
