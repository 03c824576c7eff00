//! Relief that looks eroded, without simulating water. Each octave answers to the slope of those before it.
//! The twin of `kernels/erosion.cl`.

use super::Lanes;
use super::lattice::{Site, cubic_cell, jitter};
use super::simplex::sloped_simplex_2d;

/// Brings the typical slope of one octave of simplex noise to about 1.
pub const DAMPING_SCALE: f32 = 0.4;

/// The square of the distance at which a patch of stripes has faded out. No point beyond the 3 by 3 cells is as near.
pub const PATCH_REACH: f32 = 1.5625;

/// Keeps a level slope from dividing by zero.
pub const LEAST_SLOPE: f32 = 1e-6;

/// An octave of simplex noise that is fainter where the slope so far is steep, so that mountainsides stay clean
/// while crests and valley floors get detail (Inigo Quilez's idea).
#[cfg_attr(optimised, inline(always))]
pub fn damped<L: Lanes>(lanes: L, site: Site<L>, strength: f32, slope: &mut [L::Float; 2]) -> L::Float {
    let (value, [dx, dz]) = sloped_simplex_2d(lanes, site);
    let [x, z] = [slope[0] + dx * (strength * DAMPING_SCALE), slope[1] + dz * (strength * DAMPING_SCALE)];
    *slope = [x, z];
    value / ((x * x + z * z) + 1.0)
}

/// A parabolic approximation of the sine of a number of `turns`.
#[inline(always)]
fn wave<L: Lanes>(lanes: L, turns: L::Float) -> L::Float {
    let phase = turns - lanes.floor(turns + 0.5);
    phase * (lanes.float(8.0) - lanes.abs(phase) * 16.0)
}

/// An octave of stripes that run down `slope`, blended between scattered patches. Their own sides then tilt the
/// slope, so that the next octave branches off them (Rune Skovbo Johansen's idea).
#[cfg_attr(optimised, inline(always))]
pub fn gullies<L: Lanes>(lanes: L, site: Site<L>, strength: f32, slope: &mut [L::Float; 2]) -> L::Float {
    let steepness = lanes.sqrt(slope[0] * slope[0] + slope[1] * slope[1]) + LEAST_SLOPE;
    let [across_x, across_z] = [-slope[1] / steepness, slope[0] / steepness];
    let cell = cubic_cell(lanes, site);
    let [mut total, mut cosine, mut sine] = [lanes.float(0.0); 3];
    for k in -1..2 {
        for i in -1..2 {
            let [jx, jz, _] = jitter(lanes, site.corner(lanes, cell, [i, 0, k]));
            let dx = (cell.offset[0] - (i as f32 + 0.5)) - jx * 0.5;
            let dz = (cell.offset[2] - (k as f32 + 0.5)) - jz * 0.5;
            let fade = lanes.positive_part((lanes.float(PATCH_REACH) - dz * dz) - dx * dx);
            let weight = (fade * fade) * (fade * fade);
            let turns = dx * across_x + dz * across_z;
            total = total + weight;
            cosine = cosine + weight * wave(lanes, turns + 0.25);
            sine = sine + weight * wave(lanes, turns);
        }
    }
    // Patches that are out of step cancel; stretching the blend back to full height keeps the gullies even.
    let height = lanes.max(lanes.sqrt(cosine * cosine + sine * sine), total * 0.5);
    // Level ground has no downhill, so the stripes fade there. That keeps crests and valley floors whole.
    let scale = lanes.min(steepness, lanes.float(1.0)) / height;
    let tilt = sine * scale * strength;
    *slope = [slope[0] - across_x * tilt, slope[1] - across_z * tilt];
    cosine * scale
}
