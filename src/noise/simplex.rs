//! Simplex noise (Perlin, "Noise Hardware", 2001): each lattice point adds a round, sloping bump.
//! The twin of `kernels/simplex.cl`.

use super::Lanes;
use super::lattice::{DIRECTION_LENGTH, STRIDES, Site, direction, mirror_bits, step, stride};

/// The distance between rows of the triangular lattice, whose edges are 1 long.
pub const ROW_SPACING: f32 = 0.866_025_4;

/// The square of a 2D bump's radius: at 0.75 it would touch the far edges of its triangles; just under that,
/// a point which is not a corner adds exactly nothing.
pub const REACH_2D: f32 = 0.7499;

/// The square of a 3D bump's radius, in steps. At 18 it would touch the far faces of its tetrahedra; just under
/// that, a corner which rounding picks wrongly adds exactly nothing.
pub const REACH_3D: f32 = 17.64;

/// These bring the greatest sum that any choice of gradients can give to just under 1.
pub const SCALE_2D: f32 = 15.25 / DIRECTION_LENGTH;
pub const SCALE_3D: f32 = 6.78e-6;

/// One corner of a triangle: its lattice point's number, and the offset from it.
type Corner<L> = (<L as Lanes>::Word, [<L as Lanes>::Float; 2]);

/// The corners around a site whose x is in edges and whose z is in rows. Point (i, k) sits at x = i − k / 2.
#[inline(always)]
fn triangle<L: Lanes>(lanes: L, site: Site<L>) -> [Corner<L>; 3] {
    let [x, _, z] = site.offset;
    let skewed = x + z * 0.5;
    let (i, k) = (lanes.floor(skewed), lanes.floor(z));
    let (along, across) = (skewed - i, z - k);
    let point = site.point + lanes.to_word(i) * STRIDES[0] + lanes.to_word(k) * STRIDES[2];
    let (dx, dz) = (along - across * 0.5, across * ROW_SPACING);
    let upper = lanes.less(along, across);
    let middle = point + STRIDES[0] + lanes.word_if(upper, stride([-1, 0, 1]));
    [
        corner(lanes, site, point, [dx, dz]),
        corner(lanes, site, middle, [(dx - 1.0) + lanes.float_if(upper, 1.5), dz - lanes.float_if(upper, ROW_SPACING)]),
        corner(lanes, site, point + stride([1, 0, 1]), [dx - 0.5, dz - ROW_SPACING]),
    ]
}

#[inline(always)]
fn corner<L: Lanes>(lanes: L, site: Site<L>, point: L::Word, [dx, dz]: [L::Float; 2]) -> Corner<L> {
    (site.number(lanes, point, [dx, site.offset[1], dz / lanes.float(ROW_SPACING)]), [dx, dz])
}

#[inline(always)]
fn bump_2d<L: Lanes>(lanes: L, (point, [dx, dz]): Corner<L>) -> L::Float {
    let [gx, gz] = direction(lanes, point);
    let fade = lanes.positive_part((lanes.float(REACH_2D) - dz * dz) - dx * dx);
    let squared = fade * fade;
    (squared * squared) * (gx * dx + gz * dz)
}

#[cfg_attr(optimised, inline(always))]
pub fn simplex_2d<L: Lanes>(lanes: L, site: Site<L>) -> L::Float {
    let [a, b, c] = triangle(lanes, site);
    (bump_2d(lanes, a) + bump_2d(lanes, b) + bump_2d(lanes, c)) * SCALE_2D
}

/// The two points of one lattice row that are nearest to a place along x, with all that does not depend on z.
#[derive(Clone, Copy)]
pub struct LatticeRow<L: Lanes> {
    dx_squared: [L::Float; 2],
    rise_along_x: [L::Float; 2],
    gz: [L::Float; 2],
}

impl<L: Lanes> LatticeRow<L> {
    #[inline(always)]
    pub fn unset(lanes: L) -> Self {
        let zeros = [lanes.float(0.0); 2];
        Self { dx_squared: zeros, rise_along_x: zeros, gz: zeros }
    }

    /// `point` is the number of the row's point at or just before x = 0, and `x` must be an unwarped offset.
    #[inline(always)]
    pub fn new(lanes: L, point: L::Word, x: L::Float, odd: bool) -> Self {
        let along = x + if odd { 0.5 } else { 0.0 };
        let i = lanes.floor(along);
        let (point, west) = (point + lanes.to_word(i) * STRIDES[0], along - i);
        let (east, [first, second]) = (west - 1.0, [direction(lanes, point), direction(lanes, point + STRIDES[0])]);
        Self {
            dx_squared: [west * west, east * east],
            rise_along_x: [first[0] * west, second[0] * east],
            gz: [first[1], second[1]],
        }
    }

    #[inline(always)]
    fn bump(&self, lanes: L, point: usize, dz: f32) -> L::Float {
        let fade = lanes.positive_part(lanes.float(REACH_2D - dz * dz) - self.dx_squared[point]);
        let squared = fade * fade;
        (squared * squared) * (self.rise_along_x[point] + self.gz[point] * dz)
    }

    /// [`simplex_2d`] at the share `across` of the way from one row to the next. Three of the four points are its
    /// corners, in its order, and the fourth adds nothing.
    #[inline(always)]
    pub fn between(lanes: L, [lower, upper]: [&Self; 2], across: f32) -> L::Float {
        let (from_lower, from_upper) = (across * ROW_SPACING, across * ROW_SPACING - ROW_SPACING);
        let sum = lower.bump(lanes, 0, from_lower) + lower.bump(lanes, 1, from_lower);
        (sum + upper.bump(lanes, 0, from_upper) + upper.bump(lanes, 1, from_upper)) * SCALE_2D
    }
}

/// [`simplex_2d`], and its slope per edge along x and z.
#[cfg_attr(optimised, inline(always))]
pub fn sloped_simplex_2d<L: Lanes>(lanes: L, site: Site<L>) -> (L::Float, [L::Float; 2]) {
    let [mut value, mut slope_x, mut slope_z] = [lanes.float(0.0); 3];
    for (point, [dx, dz]) in triangle(lanes, site) {
        let [gx, gz] = direction(lanes, point);
        let fade = lanes.positive_part((lanes.float(REACH_2D) - dz * dz) - dx * dx);
        let (squared, rise) = (fade * fade, gx * dx + gz * dz);
        let (weight, falloff) = (squared * squared, squared * fade * rise * 8.0);
        value = value + weight * rise;
        slope_x = slope_x + (weight * gx - falloff * dx);
        slope_z = slope_z + (weight * gz - falloff * dz);
    }
    (value * SCALE_2D, [slope_x * SCALE_2D, slope_z * SCALE_2D])
}

#[inline(always)]
fn bump_3d<L: Lanes>(lanes: L, site: Site<L>, point: L::Word, [dx, dy, dz]: [L::Float; 3]) -> L::Float {
    let [x, y, z] = mirror_bits::<L>(site.number(lanes, point, [dx, dy, dz]));
    let fade = lanes.positive_part(((lanes.float(REACH_3D) - dz * dz) - dx * dx) - dy * dy);
    let squared = fade * fade;
    (squared * squared) * ((lanes.flip(dx, x) + lanes.flip(dz, z)) + lanes.flip(dy, y))
}

/// Offsets are in steps, sixths of a cell. Point (i, j, k) then sits at the whole numbers 6 (i, j, k) − (i + j + k),
/// so an unwarped offset from any corner is exact.
#[cfg_attr(optimised, inline(always))]
pub fn simplex_3d<L: Lanes>(lanes: L, site: Site<L>) -> L::Float {
    let [x, y, z] = site.offset;
    let skew = ((x + z) + y) * (1.0 / 18.0);
    let i = lanes.floor(x * (1.0 / 6.0) + skew);
    let j = lanes.floor(y * (1.0 / 6.0) + skew);
    let k = lanes.floor(z * (1.0 / 6.0) + skew);
    let diagonal = i + j + k;
    let (dx, dy, dz) = (x - (i * 6.0 - diagonal), y - (j * 6.0 - diagonal), z - (k * 6.0 - diagonal));
    let first = step(lanes, site.point, [i, j, k]);
    let last = first + stride([1, 1, 1]);

    // The second corner is one step from the first along the axis with the greatest offset, and the third is one
    // step back from the last along the axis with the least.
    let (xy, yz, xz) = (lanes.at_most(dy, dx), lanes.at_most(dz, dy), lanes.at_most(dz, dx));
    let greatest = [xy & xz, !xy & yz, !(xz | yz)];
    let least = [!(xy | xz), xy & !yz, xz & yz];
    let (second, [sx, sy, sz]) = one_step(lanes, greatest, 1);
    let (third, [tx, ty, tz]) = one_step(lanes, least, -1);
    let sum = bump_3d(lanes, site, first, [dx, dy, dz])
        + bump_3d(lanes, site, first + second, [dx - (sx - 1.0), dy - (sy - 1.0), dz - (sz - 1.0)])
        + bump_3d(lanes, site, last + third, [dx + (tx - 4.0), dy + (ty - 4.0), dz + (tz - 4.0)])
        + bump_3d(lanes, site, last, [dx - 3.0, dy - 3.0, dz - 3.0]);
    sum * SCALE_3D
}

/// What a step along the chosen axis adds to a point's number, and that step's length on each axis.
#[inline(always)]
fn one_step<L: Lanes>(lanes: L, [x, y, z]: [L::Mask; 3], sign: i32) -> (L::Word, [L::Float; 3]) {
    let number = lanes.word_if(x, stride([sign, 0, 0]))
        + lanes.word_if(y, stride([0, sign, 0]))
        + lanes.word_if(z, stride([0, 0, sign]));
    (number, [lanes.float_if(x, 6.0), lanes.float_if(y, 6.0), lanes.float_if(z, 6.0)])
}
