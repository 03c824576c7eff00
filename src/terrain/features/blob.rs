//! Rounded lumps, which ores, boulders and crowns of trees are made of.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f32x16};

use super::Site;
use crate::chunk::BlockId;
use crate::noise::lattice::{jitter, step};
use crate::noise::{Lanes, Vector};

/// The most that the rim is eaten into, in blocks. A step inward is always longer, so no column is left unjoined.
const FRAY: f32 = 0.4;

/// Columns are worked out in square patches of this side, one in each SIMD lane.
const PATCH: i32 = 4;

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
        let (skin, window) = (site.dice().bits(), site.window());
        let [xs, zs] = [0, 1].map(|axis| {
            let (middle, radius, window) = (self.middle[axis], self.radius[axis], &window[axis]);
            nearest_whole(middle - radius + 0.5).max(window.start)..nearest_whole(middle + radius + 0.5).min(window.end)
        });
        for z in zs.clone().step_by(PATCH as usize) {
            for x in xs.clone().step_by(PATCH as usize) {
                let ([bottoms, tops], mut filled) =
                    dispatch!(Level::new(), simd => self.patch(simd, [x..xs.end, z..zs.end], skin));
                while filled != 0 {
                    let lane = filled.trailing_zeros() as usize % bottoms.len();
                    let offset = [x + lane as i32 % PATCH, z + lane as i32 / PATCH];
                    site.replace(offset, bottoms[lane]..tops[lane], block, replaces);
                    filled &= filled - 1;
                }
            }
        }
    }

    /// Where the blob starts and ends in the first columns of `xs` and `zs`, and a bit for each that it is in at all.
    /// `skin` seeds its bumps.
    #[inline(always)]
    fn patch<S: Simd>(&self, simd: S, [xs, zs]: [Range<i32>; 2], skin: u32) -> ([[i32; 16]; 2], u64) {
        let (lanes, one, per_radius) = (Vector(simd), f32x16::splat(simd, 1.0), self.radius.map(|radius| 1.0 / radius));
        let dx = f32x16::from_fn(simd, |lane| (lane as i32 % PATCH) as f32) + xs.start as f32;
        let dz = f32x16::from_fn(simd, |lane| (lane as i32 / PATCH) as f32) + zs.start as f32;
        let (u, v) = ((dx - self.middle[0]) * per_radius[0], (dz - self.middle[1]) * per_radius[1]);
        let [bump, ..] = jitter(lanes, step(lanes, lanes.word(skin), [dx, lanes.float(0.0), dz]));
        let (outward, roughness) = ((u * u + v * v).sqrt(), (bump + 0.5) * self.roughness);
        let rim = one - lanes.min(lanes.float(FRAY), roughness * 2.0) * per_radius[0];
        let thickness = lanes.positive_part(one - outward * outward).sqrt() * (one - roughness * outward);
        let (bottom, top) =
            ((thickness * -self.down + self.y).floor() + 1.0, (thickness * self.up + self.y).floor() + 1.0);
        let filled = outward.simd_lt(rim) & bottom.simd_lt(top) & dx.simd_lt(xs.end as f32) & dz.simd_lt(zs.end as f32);
        ([simd.cvt_i32_f32x16(bottom).into(), simd.cvt_i32_f32x16(top).into()], filled.to_bitmask())
    }
}

/// `floor(value + 0.5)`, without the library call that `floor` is on the oldest instruction sets.
#[inline]
pub fn nearest_whole(value: f32) -> i32 {
    let raised = value + 0.5;
    raised as i32 - i32::from((raised as i32 as f32) > raised)
}
