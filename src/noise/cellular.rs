//! Cellular noise (Worley, "A Cellular Texture Basis Function", 1996): space is shared out among scattered points.
//! The twin of `kernels/cellular.cl`.

use super::Lanes;
use super::lattice::{Site, cubic_cell, hash, jitter};

/// The share of its cell that a point can lie in. With more, the nearest two would often be outside the cells searched.
pub const SCATTER: f32 = 0.9;

/// What a cellular noise says about the point nearest to a position.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Measure {
    /// −1 at the point, rising to 1 a wavelength away.
    Distance,
    /// −1 where two points are equally near, rising inward.
    Border,
    /// A random value of the point's own.
    Value,
    /// From the position to the point along one axis, in wavelengths.
    OffsetX,
    OffsetY,
    OffsetZ,
}

/// `layers` is how many cells to search above and below: 0 in 2D and 1 in 3D.
#[cfg_attr(optimised, inline(always))]
pub fn cellular<L: Lanes>(lanes: L, site: Site<L>, measure: Measure, layers: i32) -> L::Float {
    let cell = cubic_cell(lanes, site);
    let [x, y, z] = cell.offset;
    let [mut nearest, mut second, mut value] = [lanes.float(9.0); 3];
    for j in -layers..layers + 1 {
        for k in -1..2 {
            for i in -1..2 {
                let point = site.corner(lanes, cell, [i, j, k]);
                let [jx, jz, jy] = jitter(lanes, point);
                let dx = (x - (i as f32 + 0.5)) - jx * SCATTER;
                let dy = ((y - (j as f32 + 0.5)) - jy * SCATTER) * layers as f32;
                let dz = (z - (k as f32 + 0.5)) - jz * SCATTER;
                let squared = (dx * dx + dz * dz) + dy * dy;
                let own = match measure {
                    Measure::OffsetX => dx,
                    Measure::OffsetY => dy,
                    Measure::OffsetZ => dz,
                    _ => lanes.to_float(hash::<L>(point)),
                };
                value = lanes.select(lanes.less(squared, nearest), own, value);
                second = lanes.min(second, lanes.max(nearest, squared));
                nearest = lanes.min(nearest, squared);
            }
        }
    }
    let distance = match measure {
        Measure::Distance => lanes.sqrt(nearest),
        Measure::Border => lanes.sqrt(second) - lanes.sqrt(nearest),
        Measure::Value => return value * (1.0 / 2_147_483_648.0),
        Measure::OffsetX | Measure::OffsetY | Measure::OffsetZ => return lanes.within_one(-value),
    };
    lanes.min(distance, lanes.float(1.0)) * 2.0 - 1.0
}
