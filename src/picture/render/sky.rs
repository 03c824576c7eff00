//! The sky, its clouds and its haze.

use glam::Vec3;

use crate::noise::lattice::Site;
use crate::noise::simplex::simplex_2d;
use crate::noise::{Scalar, Word};

const ZENITH: Vec3 = Vec3::new(0.13, 0.33, 0.85);
const HORIZON: Vec3 = Vec3::new(0.62, 0.76, 0.95);
const GLOW: Vec3 = Vec3::new(0.55, 0.40, 0.20);
const CLOUD: Vec3 = Vec3::new(1.25, 1.22, 1.18);

pub struct Sky {
    /// The direction of the sun.
    pub sun: Vec3,
    /// Its light, which is warmer when it is low.
    pub sunlight: Vec3,
}

impl Sky {
    pub fn new(sun: Vec3) -> Self {
        Self { sun, sunlight: Vec3::new(1.8, 1.0, 0.5).lerp(Vec3::new(1.5, 1.36, 1.12), (sun.y * 2.0).min(1.0)) }
    }

    /// The colour of the air in a direction, which is what distant things fade into.
    pub fn air(&self, direction: Vec3) -> Vec3 {
        let low = (1.0 - direction.y.abs()).powi(4);
        ZENITH.lerp(HORIZON, low) + GLOW * direction.dot(self.sun).max(0.0).powi(6) * (0.3 + 0.7 * low)
    }

    /// The air with the sun and clouds in it.
    pub fn color(&self, direction: Vec3) -> Vec3 {
        let clear = self.air(direction) + self.sunlight * direction.dot(self.sun).max(0.0).powi(1024) * 6.0;
        if direction.y <= 0.0 {
            return clear;
        }
        let overhead = direction * (0.9 / (direction.y + 0.12));
        let octave = |n: i32| {
            let offset = (overhead * 2.1f32.powi(n)).to_array();
            simplex_2d(Scalar, Site { point: Word(n as u32 * 977), offset, tile: None }) * 0.52f32.powi(n)
        };
        let thickness = ((0..5).map(octave).sum::<f32>() - 0.15).max(0.0);
        clear.lerp(CLOUD * (1.0 - 0.25 * thickness), (thickness * 1.8).min(0.9) * (direction.y * 7.0).min(1.0))
    }
}
