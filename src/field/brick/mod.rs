//! Bricks: boxes of a field's values that a device turns into something smaller before anything is moved. [`Cubes`]
//! makes triangles of one and [`Rays`] makes light, each as its twin in `kernels/` does.

pub mod cases;
pub mod cubes;
pub mod rays;

use glam::Vec3;

pub use cubes::{Cubes, VERTEX_WORDS};
pub use rays::{CLEAR, RAMP_ENTRIES, Rays, STRIDE, View};

use crate::chunk::Grid;

/// The most values along a side of a brick. The triangles of any brick then fit 128 MiB, which every device allows.
pub const SIDE: usize = 96;

/// The values beyond a brick's cells: one to end the last cell, and one on either side for slopes.
const RIM: u32 = 3;

/// The most cells along a side of a brick.
pub const CELLS: u32 = SIDE as u32 - RIM;

/// A brick's values must be numbers within this of 0, so that no arithmetic on them overflows.
pub const VALUE_LIMIT: f32 = 1e12;

/// Where the values of the brick with these `cells` are.
pub fn coordinates(cells: Grid) -> [Vec<i32>; 3] {
    cells.coordinates_with(1, RIM - 1)
}

/// The distances along x, y and z between neighbouring values of a brick with this many `cells`.
fn strides([width, _, depth]: [u32; 3]) -> [usize; 3] {
    [1, (width + RIM) * (depth + RIM), width + RIM].map(|stride| stride as usize)
}

#[inline(always)]
fn dot(a: Vec3, b: Vec3) -> f32 {
    (a.x * b.x + a.y * b.y) + a.z * b.z
}

/// `vector` with a length of 1, or `otherwise` if it has none. Scaling it first keeps the squares from vanishing.
#[inline(always)]
fn unit(vector: Vec3, otherwise: Vec3) -> Vec3 {
    let largest = vector.abs().max_element();
    if largest == 0.0 {
        return otherwise;
    }
    let scaled = vector / largest;
    scaled / dot(scaled, scaled).sqrt()
}
