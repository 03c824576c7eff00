//! Perlin noise ("Improving Noise", 2002): gradients at the corners of a cubic cell, blended smoothly.
//! The twin of `kernels/perlin.cl`.

use super::Lanes;
use super::lattice::{DIRECTION_LENGTH, STRIDES, Site, cubic_cell, direction, mirror_bits};

/// The greatest values are in the middle of a cell, when every gradient points there: 0.75 in 2D and 1.5 in 3D.
pub const SCALE_2D: f32 = 1.0 / (0.75 * DIRECTION_LENGTH);
pub const SCALE_3D: f32 = 1.0 / 1.5;

#[inline(always)]
pub fn ease<L: Lanes>(t: L::Float) -> L::Float {
    t * t * t * (t * (t * 6.0 - 15.0) + 10.0)
}

#[inline(always)]
fn rise_2d<L: Lanes>(lanes: L, [site, cell]: [Site<L>; 2], i: i32, k: i32) -> L::Float {
    let [gx, gz] = direction(lanes, site.corner(lanes, cell, [i, 0, k]));
    gx * (cell.offset[0] - i as f32) + gz * (cell.offset[2] - k as f32)
}

#[cfg_attr(optimised, inline(always))]
pub fn perlin_2d<L: Lanes>(lanes: L, site: Site<L>) -> L::Float {
    let cell = cubic_cell(lanes, site);
    let (u, w) = (ease::<L>(cell.offset[0]), ease::<L>(cell.offset[2]));
    let north = lanes.lerp(rise_2d(lanes, [site, cell], 0, 0), rise_2d(lanes, [site, cell], 1, 0), u);
    let south = lanes.lerp(rise_2d(lanes, [site, cell], 0, 1), rise_2d(lanes, [site, cell], 1, 1), u);
    lanes.lerp(north, south, w) * SCALE_2D
}

/// A value that rises evenly along one axis: what it is at the start, and its slope.
#[derive(Clone, Copy)]
pub struct Ramp<L: Lanes>(pub [L::Float; 2]);

/// The blend across a cell from the ramp that starts at one side to the ramp that starts at the other.
#[derive(Clone, Copy)]
pub struct Span<L: Lanes> {
    pub start: Ramp<L>,
    pub change: Ramp<L>,
}

impl<L: Lanes> Span<L> {
    #[inline(always)]
    pub fn new(start @ Ramp([value, slope]): Ramp<L>, Ramp([far_value, far_slope]): Ramp<L>) -> Self {
        Self { start, change: Ramp([(far_value - far_slope) - value, far_slope - slope]) }
    }

    #[inline(always)]
    pub fn at(&self, offset: L::Float, eased: L::Float) -> L::Float {
        let (Ramp(start), Ramp(change)) = (self.start, self.change);
        (start[0] + start[1] * offset) + (change[0] + change[1] * offset) * eased
    }
}

/// A place on a cell's edge along x. 3D noise is blended along x, then z, then y, so that a grid can share the first
/// two steps among many samples.
#[derive(Clone, Copy)]
pub struct Edge<L: Lanes> {
    along_z: Ramp<L>,
    slope_y: L::Float,
}

impl<L: Lanes> Edge<L> {
    /// `west` is the number of the edge's first point, on a lattice that does not repeat.
    #[inline(always)]
    pub fn new(lanes: L, west: L::Word, x: [L::Float; 2]) -> Self {
        Self::between(lanes, [west, west + STRIDES[0]], x)
    }

    #[inline(always)]
    fn between(lanes: L, [west, east]: [L::Word; 2], [offset, eased]: [L::Float; 2]) -> Self {
        let (west, east, slope) = (mirror_bits::<L>(west), mirror_bits::<L>(east), lanes.float(SCALE_3D));
        let value = lanes.lerp(lanes.flip(offset, west[0]), lanes.flip(offset - 1.0, east[0]), eased) * SCALE_3D;
        let slope_y = lanes.lerp(lanes.flip(slope, west[1]), lanes.flip(slope, east[1]), eased);
        let slope_z = lanes.lerp(lanes.flip(slope, west[2]), lanes.flip(slope, east[2]), eased);
        Self { along_z: Ramp([value, slope_z]), slope_y }
    }
}

/// A line along z across a cell's level face, from one edge to the other.
pub struct Strip<L: Lanes> {
    value: Span<L>,
    slope_y: Ramp<L>,
}

impl<L: Lanes> Strip<L> {
    #[inline(always)]
    pub fn new(north: Edge<L>, south: Edge<L>) -> Self {
        let slope_y = Ramp([north.slope_y, south.slope_y - north.slope_y]);
        Self { value: Span::new(north.along_z, south.along_z), slope_y }
    }

    /// The ramp along y from a place on the strip.
    #[inline(always)]
    pub fn at(&self, offset: L::Float, eased: L::Float) -> Ramp<L> {
        Ramp([self.value.at(offset, eased), self.slope_y.0[0] + self.slope_y.0[1] * eased])
    }
}

#[inline(always)]
fn edge<L: Lanes>(lanes: L, [site, cell]: [Site<L>; 2], [j, k]: [i32; 2], x: [L::Float; 2]) -> Edge<L> {
    Edge::between(lanes, [site.corner(lanes, cell, [0, j, k]), site.corner(lanes, cell, [1, j, k])], x)
}

#[inline(always)]
fn face<L: Lanes>(lanes: L, sites: [Site<L>; 2], j: i32, x: [L::Float; 2], [z, eased]: [L::Float; 2]) -> Ramp<L> {
    Strip::new(edge(lanes, sites, [j, 0], x), edge(lanes, sites, [j, 1], x)).at(z, eased)
}

#[cfg_attr(optimised, inline(always))]
pub fn perlin_3d<L: Lanes>(lanes: L, site: Site<L>) -> L::Float {
    let cell @ Site { offset: [x, y, z], .. } = cubic_cell(lanes, site);
    let (x, z) = ([x, ease::<L>(x)], [z, ease::<L>(z)]);
    Span::new(face(lanes, [site, cell], 0, x, z), face(lanes, [site, cell], 1, x, z)).at(y, ease::<L>(y))
}
