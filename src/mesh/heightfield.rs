//! The height field style: a grid of vertices, each raised to a field's value.

use glam::Vec3;

use super::{MeshPart, Vertex};
use crate::backend::DeviceError;
use crate::chunk::Grid;
use crate::field::brick;
use crate::generator::Fields;

pub fn mesh(field: &Fields, grid: Grid, cells: Grid, part: &mut MeshPart) -> Result<(), DeviceError> {
    let ([xs, ys, zs], [width, _, depth]) = (brick::coordinates(cells), cells.size());
    let words = field.attempt(grid.sheet(), cells, |sampler| sampler.lend_values([&xs, &ys[1..2], &zs]))?;
    let height = |x: u32, z: u32| f32::from_bits(words[z as usize * xs.len() + x as usize]);
    let ([west, _, north], step) = (part.corners[0], part.step);
    for (x, z) in (0..=depth).flat_map(|z| (0..=width).map(move |x| (x, z))) {
        let [across, along] = [west + x as i32, north + z as i32].map(|cells| cells as f32 * step);
        let fall = [height(x, z + 1) - height(x + 2, z + 1), height(x + 1, z) - height(x + 1, z + 2)];
        part.vertices.push(Vertex {
            position: [across, height(x + 1, z + 1) - grid.corner().y as f32, along],
            normal: Vec3::new(fall[0], 2.0 * step, fall[1]).normalize().into(),
            color: [0; 4],
        });
    }
    for first in (0..depth).flat_map(|z| (0..width).map(move |x| z * (width + 1) + x)) {
        let corners @ [a, b, c, d] = [first, first + width + 1, first + width + 2, first + 1];
        // Splitting along the more level diagonal keeps ridges and banks from looking sawn.
        let [at_a, at_b, at_c, at_d] = corners.map(|corner| part.vertices[corner as usize].position[1]);
        let is_ac_more_level = (at_a - at_c).abs() <= (at_b - at_d).abs();
        part.opaque.extend(if is_ac_more_level { [[a, b, c], [a, c, d]] } else { [[a, b, d], [b, c, d]] });
    }
    Ok(())
}
