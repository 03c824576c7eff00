//! Perlin noise ("Improving Noise", 2002): gradients at the corners of a cubic cell, blended smoothly.
//! The twin of `kernels/perlin.cl`.

use super::Lanes;
use super::lattice::{DIRECTION_LENGTH, Site, cubic_cell, direction, mirror, stride};

/// The greatest values are in the middle of a cell, when every gradient points there: 0.75 in 2D and 1.5 in 3D.
pub const SCALE_2D: f32 = 1.0 / (0.75 * DIRECTION_LENGTH);
pub const SCALE_3D: f32 = 1.0 / 1.5;

#[inline(always)]
fn ease<L: Lanes>(t: L::Float) -> L::Float {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

#[inline(always)]
fn rise_2d<L: Lanes>(lanes: L, cell: Site<L>, i: i32, k: i32) -> L::Float {
    let [gx, gz] = direction(lanes, cell.point + stride([i, 0, k]));
    gx * (cell.offset[0] - i as f32) + gz * (cell.offset[2] - k as f32)
}

#[inline(always)]
pub fn perlin_2d<L: Lanes>(lanes: L, site: Site<L>) -> L::Float {
    let cell = cubic_cell(lanes, site);
    let (u, w) = (ease::<L>(cell.offset[0]), ease::<L>(cell.offset[2]));
    let north = lanes.lerp(rise_2d(lanes, cell, 0, 0), rise_2d(lanes, cell, 1, 0), u);
    let south = lanes.lerp(rise_2d(lanes, cell, 0, 1), rise_2d(lanes, cell, 1, 1), u);
    lanes.lerp(north, south, w) * SCALE_2D
}

#[inline(always)]
fn rise_3d<L: Lanes>(lanes: L, cell: Site<L>, [i, j, k]: [i32; 3]) -> L::Float {
    let [x, y, z] = cell.offset;
    let [x, y, z] = mirror(lanes, cell.point + stride([i, j, k]), [x - i as f32, y - j as f32, z - k as f32]);
    (x + z) + y
}

#[inline(always)]
fn face<L: Lanes>(lanes: L, cell: Site<L>, j: i32, u: L::Float, w: L::Float) -> L::Float {
    let north = lanes.lerp(rise_3d(lanes, cell, [0, j, 0]), rise_3d(lanes, cell, [1, j, 0]), u);
    let south = lanes.lerp(rise_3d(lanes, cell, [0, j, 1]), rise_3d(lanes, cell, [1, j, 1]), u);
    lanes.lerp(north, south, w)
}

#[inline(always)]
pub fn perlin_3d<L: Lanes>(lanes: L, site: Site<L>) -> L::Float {
    let cell = cubic_cell(lanes, site);
    let (u, v, w) = (ease::<L>(cell.offset[0]), ease::<L>(cell.offset[1]), ease::<L>(cell.offset[2]));
    lanes.lerp(face(lanes, cell, 0, u, w), face(lanes, cell, 1, u, w), v) * SCALE_3D
}
