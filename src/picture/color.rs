//! Light adds and blends in linear colour, and files hold sRGB. A gamma of 2 is near enough, and cheap.

use glam::Vec3;

pub fn linear(color: [u8; 3]) -> Vec3 {
    let encoded = Vec3::from(color.map(f32::from)) / 255.0;
    encoded * encoded
}

pub fn encode(light: Vec3) -> [u8; 3] {
    light.to_array().map(|channel| (channel.sqrt() * 255.0 + 0.5) as u8)
}

/// The share of red, green and blue light that passes through this many blocks of water.
pub fn through_water(blocks: f32) -> Vec3 {
    (Vec3::new(0.34, 0.11, 0.075) * -blocks).exp()
}

/// A number from 0 to 1 that is always the same for a block.
pub fn speckle([x, y, z]: [i32; 3]) -> f32 {
    use crate::noise::lattice::{jitter, stride};
    use crate::noise::{Scalar, Word};
    jitter(Scalar, Word(stride([x, y, z])))[0] + 0.5
}
