//! Rounded lumps, which ores, boulders and crowns of trees are made of.

use super::Site;
use crate::chunk::BlockId;
use crate::terrain::surveyed::nearest_whole;

/// The most that the rim is eaten into, in blocks. A step inward is always longer, so no column is left unjoined.
const FRAY: f32 = 0.4;

/// An ellipsoid. Its x and z are offsets from the root, and whole numbers are the middles of blocks.
#[derive(Clone, Copy)]
pub struct Blob {
    pub middle: [f32; 2],
    pub y: f32,
    /// Along x and z.
    pub radius: [f32; 2],
    pub up: f32,
    pub down: f32,
    /// How uneven its skin is, from 0 to 1.
    pub roughness: f32,
}

impl Blob {
    pub fn ball(middle: [f32; 2], y: f32, radius: f32, roughness: f32) -> Self {
        Self { middle, y, radius: [radius; 2], up: radius, down: radius, roughness }
    }

    #[inline]
    pub fn paint(self, site: &mut Site<'_>, block: BlockId, replaces: impl Fn(BlockId) -> bool + Copy) {
        let [xs, zs] = [0, 1].map(|axis| {
            let (middle, radius) = (self.middle[axis], self.radius[axis]);
            nearest_whole(middle - radius + 0.5)..nearest_whole(middle + radius + 0.5)
        });
        let per_radius = self.radius.map(|radius| 1.0 / radius);
        for dz in zs {
            for dx in xs.clone() {
                let [u, v] =
                    [(dx as f32 - self.middle[0]) * per_radius[0], (dz as f32 - self.middle[1]) * per_radius[1]];
                let (outward, roughness) = ((u * u + v * v).sqrt(), self.roughness * site.dice().unit());
                if outward < 1.0 - FRAY.min(roughness * 2.0) * per_radius[0] {
                    let thickness = (1.0 - outward * outward).sqrt() * (1.0 - roughness * outward);
                    let y = nearest_whole(self.y + 0.5 - self.down * thickness)
                        ..nearest_whole(self.y + 0.5 + self.up * thickness);
                    site.replace([dx, dz], y, block, replaces);
                }
            }
        }
    }
}
