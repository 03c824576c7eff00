//! The smooth style: a device marches the cubes of each brick.

use super::{MeshPart, Vertex};
use crate::backend::DeviceError;
use crate::chunk::Grid;
use crate::field::brick::{self, Cubes};
use crate::generator::Fields;

pub fn mesh(field: &Fields, grid: Grid, is_closed: bool, cells: Grid, part: &mut MeshPart) -> Result<(), DeviceError> {
    let inside = if is_closed { [[0; 3], grid.size().map(|side| side as i32)] } else { [[i32::MIN; 3], [i32::MAX; 3]] };
    let cubes = Cubes { cells: cells.size(), first: part.corners[0], inside, step: part.step };
    let [xs, ys, zs] = brick::coordinates(cells);
    let found = field.attempt(grid, cells, |sampler| sampler.triangles([&xs, &ys, &zs], &cubes))?;
    let (vertices, triangles) = found.parts();
    part.vertices.extend(vertices.iter().map(|&[position, normal]| Vertex { position, normal, color: [0; 4] }));
    part.opaque.extend_from_slice(triangles);
    Ok(())
}
