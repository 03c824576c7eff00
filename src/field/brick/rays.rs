//! Ray marching: the light that a brick gives off and lets through (Levoy, 1988). The twin of `kernels/rays.cl`.
//!
//! A ray's samples are counted from the eye, and each lies in exactly one brick, so bricks show no seams.

use glam::Vec3;

use super::{dot, strides, unit};
use crate::noise::lattice::{jitter, stride};
use crate::noise::{Lanes, Scalar, Word};
use crate::twin::twin;

/// The cells from one sample of a ray to the next.
pub const STRIDE: f32 = 0.5;

/// How far to either side of a sample its slope is measured, in cells. It stays within the brick's rim.
pub const SLOPE_REACH: f32 = 0.875;

/// A ray ends once less than this share of the light from behind would pass.
pub const LEAST_LIGHT: f32 = 1.0 / 1024.0;

/// A ray moves at least this much along each axis, so that it meets every side of a brick somewhere.
pub const LEAST_HEADING: f32 = 1e-9;

pub const RAMP_ENTRIES: usize = 1024;

/// A pixel with nothing in it: no red, green or blue, and all light passes.
pub const CLEAR: [f32; 4] = [0.0, 0.0, 0.0, 1.0];

twin! {
    /// What is the same for all bricks. Positions are in cells from the volume's corner.
    pub struct View {
        pub eye: [f32; 3],
        /// The direction of the top left pixel, and what each pixel to the right and down adds.
        pub aim: [[f32; 3]; 3],
        /// Towards the lamp.
        pub lamp: [f32; 3],
        /// The brightness at the eye, and what each cell of distance takes from it.
        pub dimming: [f32; 2],
        /// The value at the ramp's start, and the entries for each unit beyond it.
        pub scale: [f32; 2],
        /// Linear red, green and blue, and the share of light that a sample stops.
        pub ramp: [[f32; 4]; RAMP_ENTRIES],
    }

    pub struct Rays {
        pub cells: [u32; 3],
        pub first: [u32; 3],
        /// The top left pixel to trace, and the width and height from there.
        pub window: [[u32; 2]; 2],
        pub view: View,
    }
}

impl Rays {
    /// For each pixel of the window, row by row: its red, green and blue, and the share of light that passes.
    pub fn march(&self, values: &[f32]) -> Vec<[f32; 4]> {
        let [[left, top], [width, height]] = self.window;
        (top..top + height).flat_map(|y| (left..left + width).map(move |x| self.trace(values, [x, y]))).collect()
    }

    fn trace(&self, values: &[f32], [x, y]: [u32; 2]) -> [f32; 4] {
        let (view, [corner, right, down]) = (&self.view, self.view.aim.map(Vec3::from));
        let (eye, heading) = (Vec3::from(view.eye), unit((corner + right * x as f32) + down * y as f32, Vec3::Y));
        let low = Vec3::from(self.first.map(|cells| cells as f32));
        let high = low + Vec3::from(self.cells.map(|cells| cells as f32));
        let pace = heading.map(|along| if along.abs() < LEAST_HEADING { LEAST_HEADING } else { along });
        let (to_low, to_high) = ((low - eye) / pace, (high - eye) / pace);
        let (enter, leave) = (to_low.min(to_high).max_element(), to_low.max(to_high).min_element());
        if enter > leave {
            return CLEAR;
        }
        // Neighbouring rays start at different depths, which trades rings for a fine grain.
        let lead = jitter(Scalar, Word(stride([x as i32, y as i32, 0])))[0];
        let (mut light, mut passing) = (Vec3::ZERO, 1.0);
        for sample in (enter / STRIDE) as i32 - 1..(leave / STRIDE) as i32 + 3 {
            let distance = (sample as f32 + lead) * STRIDE;
            let position = eye + heading * distance;
            if !(position.cmpge(low).all() && position.cmplt(high).all()) {
                continue;
            }
            let at = (position - low) + 1.0;
            let entry = (self.value(values, at) - view.scale[0]) * view.scale[1];
            let [color @ .., opacity] =
                view.ramp[Scalar.min(Scalar.max(entry, 0.0), (RAMP_ENTRIES - 1) as f32) as usize];
            if opacity > 0.0 {
                let (stopped, dimmed) = (passing * opacity, view.dimming[0] - view.dimming[1] * distance);
                light += Vec3::from(color) * ((self.shade(values, at, heading) * dimmed) * stopped);
                passing -= stopped;
                if passing < LEAST_LIGHT {
                    break;
                }
            }
        }
        light.extend(passing).into()
    }

    /// Lights a sample as a surface that lies across the field's slope, and is seen from either side.
    fn shade(&self, values: &[f32], at: Vec3, heading: Vec3) -> f32 {
        let fall =
            |axis: Vec3| self.value(values, at - axis * SLOPE_REACH) - self.value(values, at + axis * SLOPE_REACH);
        let normal = unit(Vec3::AXES.map(fall).into(), -heading);
        let normal = if dot(normal, heading) > 0.0 { -normal } else { normal };
        (0.25 + 0.125 * normal.y) + 0.875 * Scalar.max(dot(normal, self.view.lamp.into()), 0.0)
    }

    /// Blends the eight values around a place. A GPU's own filtering is coarser, and differs between makers.
    #[inline(always)]
    fn value(&self, values: &[f32], at: Vec3) -> f32 {
        let (corner, [_, layer, row]) = (at.as_ivec3(), strides(self.cells));
        let share = at - corner.as_vec3();
        let values =
            &values[corner.x as usize + corner.y as usize * layer + corner.z as usize * row..][..layer + row + 2];
        let along_x = |start: usize| Scalar.lerp(values[start], values[start + 1], share.x);
        let along_z = |start: usize| Scalar.lerp(along_x(start), along_x(start + row), share.z);
        Scalar.lerp(along_z(0), along_z(layer), share.y)
    }
}
