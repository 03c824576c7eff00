//! The light that comes back along a ray: sun, shadow, sky, water and haze.

use std::f32::consts::TAU;

use glam::{IVec3, Vec3};

use super::scene::Scene;
use super::sky::Sky;
use super::trace::{Hit, Ray};
use crate::chunk::BlockId;
use crate::picture::Model;
use crate::picture::color::{linear, speckle, through_water};
use crate::rules::BlockKind;

/// New rays start this far off a face, so that they do not meet it again.
const CLEARANCE: f32 = 0.01;

/// The width of the frame around a block of glass.
const FRAME: f32 = 0.04;

const SKYLIGHT: Vec3 = Vec3::new(0.24, 0.32, 0.50);
const GROUNDLIGHT: Vec3 = Vec3::new(0.17, 0.16, 0.13);

/// A lamp's light, and the distance at which half of it is left.
const LAMPLIGHT: Vec3 = Vec3::new(2.2, 1.7, 1.1);
const LAMP_REACH: f32 = 22.0;

/// The sun's radius as an angle, which softens shadows.
const SUN_RADIUS: f32 = 0.012;

/// The furthest that shadows reach, and that light gets through water.
const SHADOW_REACH: f32 = 400.0;
const WATER_REACH: f32 = 70.0;

pub struct Light<'a> {
    scene: &'a Scene,
    sky: Sky,
    distance: f32,
    under_water: bool,
    /// Where a camera with something overhead, as in a cave, holds its lamp.
    lamp: Option<Vec3>,
}

/// Squeezes bright light into what a screen can show, and leaves the rest nearly as it is.
pub fn expose(light: Vec3) -> Vec3 {
    light / (Vec3::ONE + light * light * light).powf(1.0 / 3.0)
}

impl<'a> Light<'a> {
    pub fn new(scene: &'a Scene, sun: Vec3, distance: f32, eye: Vec3) -> Self {
        let under_water = scene.block(eye.floor().as_ivec3().into()) == BlockId::WATER;
        let is_covered = scene.is_in_cave(eye)
            || scene.trace(&Ray { origin: eye, direction: Vec3::Y }, LAMP_REACH * 2.0, true).is_some();
        Self { scene, sky: Sky::new(sun), distance, under_water, lamp: is_covered.then_some(eye) }
    }

    /// `throw` is a number from 0 to 1 that picks a part of the sun.
    pub fn seen_by(&self, ray: Ray, throw: f32) -> Vec3 {
        let (across, along) = self.sky.sun.any_orthonormal_pair();
        let (sine, cosine) = (throw * TAU).sin_cos();
        let sun = (self.sky.sun + (across * sine + along * cosine) * SUN_RADIUS).normalize();
        if self.under_water { self.within_water(ray, sun) } else { self.through_air(ray, sun, 0.0) }
    }

    /// `travelled` is the distance from the eye to the ray's origin, if it is a reflection.
    fn through_air(&self, ray: Ray, sun: Vec3, travelled: f32) -> Vec3 {
        let Some(hit) = self.scene.trace(&ray, self.distance - travelled, false) else {
            return self.sky.color(ray.direction) * self.daylight_at(ray.at(self.distance - travelled));
        };
        let light = match hit.block {
            BlockId::WATER if travelled == 0.0 => self.water(ray, hit, sun),
            block if self.scene.models.is_clear(block) => self.glass(ray, hit, sun, travelled),
            _ => self.surface(ray, hit, sun),
        };
        // Thin haze gives depth, and the last stretch fades out entirely so that the world has no edge.
        let share = (travelled + hit.distance) / self.distance;
        let edge = ((share - 0.72) / 0.28).max(0.0);
        let thin = (Vec3::new(0.30, 0.36, 0.48) * -(hit.distance / self.distance.max(600.0)).powi(2) * 1.5).exp();
        let daylight = self.daylight_at(ray.at(hit.distance - CLEARANCE));
        let hazy = light * thin + self.sky.air(ray.direction) * (1.0 - thin) * daylight;
        if edge > 0.0 {
            hazy.lerp(self.sky.color(ray.direction) * daylight, edge * edge * (3.0 - 2.0 * edge))
        } else {
            hazy
        }
    }

    /// 1 where distance fades into haze and sky, and 0 where it fades into darkness, as it does within a cave.
    fn daylight_at(&self, point: Vec3) -> f32 {
        if self.lamp.is_some() && self.scene.is_in_cave(point) { 0.0 } else { 1.0 }
    }

    /// Glass has a frame around each block, and tints what is behind it.
    fn glass(&self, ray: Ray, hit: Hit, sun: Vec3, travelled: f32) -> Vec3 {
        let within = ray.at(hit.distance) - IVec3::from(hit.position).as_vec3();
        let own = self.surface(ray, hit, sun);
        if (0..3).any(|axis| axis != hit.axis && (within[axis] - 0.5).abs() > 0.5 - FRAME) {
            return own;
        }
        // Further glass is left out, so that a thick wall of it takes no longer than a window.
        let (mut behind, mut passed) = (ray, hit.distance + CLEARANCE);
        behind.origin = ray.at(passed);
        while let Some(next) = self
            .scene
            .trace(&behind, self.distance - travelled - passed, false)
            .filter(|it| self.scene.models.is_clear(it.block))
        {
            passed += next.distance + CLEARANCE;
            behind.origin = ray.at(passed);
        }
        let tint = linear(self.scene.world.block(hit.block).color());
        (self.through_air(behind, sun, travelled + passed) * (tint / tint.max_element().max(0.01))).lerp(own, 0.12)
    }

    fn water(&self, ray: Ray, hit: Hit, sun: Vec3) -> Vec3 {
        let (point, flat) = (ray.at(hit.distance), normal(ray, hit));
        // Ripples fade with distance, where they would be smaller than a pixel.
        let [a, b, c] = [point.x * 0.9 + point.z * 0.4, point.z * 1.3 - point.x * 0.5, point.x * 0.23 + point.z * 0.31];
        let ripple = Vec3::new((a + 2.0 * c.sin()).sin(), 0.0, (b + 2.0 * (1.7 * c).cos()).sin());
        let normal = (flat + ripple * (0.02 / (1.0 + hit.distance * 0.02))).normalize();
        let mirrored = 0.03 + 0.75 * (1.0 + ray.direction.dot(normal).min(0.0)).powi(5);
        let reflected = Ray { origin: point + flat * CLEARANCE, direction: ray.direction.reflect(normal) };
        let refracted = Ray {
            origin: point - flat * CLEARANCE,
            direction: ray.direction.refract(normal, 0.75).normalize_or(-flat),
        };
        self.within_water(refracted, sun).lerp(self.through_air(reflected, sun, hit.distance.max(CLEARANCE)), mirrored)
    }

    fn within_water(&self, ray: Ray, sun: Vec3) -> Vec3 {
        let body = linear(self.scene.world.block(BlockId::WATER).color()) * 0.8;
        self.scene.trace(&ray, WATER_REACH, true).map_or(body, |hit| {
            let passing = through_water(hit.distance * 1.5 + 1.5);
            self.surface(ray, hit, sun) * passing + body * (1.0 - passing)
        })
    }

    fn surface(&self, ray: Ray, hit: Hit, sun: Vec3) -> Vec3 {
        let (block, point) = (self.scene.world.block(hit.block), ray.at(hit.distance));
        let (is_plant, is_leaves) =
            (matches!(self.scene.models.of(hit.block), Model::Blades), block.kind() == BlockKind::Leaves);
        let normal = if is_plant { Vec3::Y } else { normal(ray, hit) };
        // Each block has its own shade, and from close up a grain.
        let texel = ((point - normal * CLEARANCE) * 4.0).as_ivec3().into();
        let variety = (speckle(hit.position) - 0.5) + (speckle(texel) - 0.5) / (1.0 + hit.distance * 0.02);
        let color = linear(block.color()) * (1.0 + variety * if is_leaves { 0.38 } else { 0.13 });
        if block.glows() {
            return color * 1.8;
        }
        let toward_sun = Ray { origin: point + normal * CLEARANCE + sun * CLEARANCE, direction: sun };
        let facing = normal.dot(sun);
        let sunlit =
            if facing > 0.0 && self.scene.trace(&toward_sun, SHADOW_REACH, true).is_none() { facing } else { 0.0 };
        let ambient = GROUNDLIGHT.lerp(SKYLIGHT, 0.55 + 0.45 * normal.y) + self.sky.sunlight * (0.05 - 0.02 * facing);
        let open = if is_plant { 1.0 } else { self.openness(hit, point, normal) };
        let lamplit = self.lamp.map_or(0.0, |lamp| {
            let (toward, distance) = (lamp - point).normalize_and_length();
            (0.25 + 0.75 * normal.dot(toward).max(0.0)) / (1.0 + (distance / LAMP_REACH).powi(2))
        });
        color * (self.sky.sunlight * sunlit * (0.6 + 0.4 * open) + (ambient + LAMPLIGHT * lamplit) * open)
    }

    /// How much of the sky the blocks around the nearest corner of a face leave it, up to 1.
    fn openness(&self, hit: Hit, point: Vec3, normal: Vec3) -> f32 {
        let mut front = hit.position;
        front[hit.axis] += normal[hit.axis] as i32;
        let [first, second] = [1, 2].map(|turn| {
            let axis = (hit.axis + turn) % 3;
            let off_middle = point[axis] - hit.position[axis] as f32 - 0.5;
            (axis, off_middle.signum() as i32, (2.0 * off_middle.abs()).min(1.0))
        });
        let blocks = |sides: &[(usize, i32, f32)]| {
            let mut position = front;
            sides.iter().for_each(|&(axis, side, _)| position[axis] += side);
            if self.scene.models.is_opaque(self.scene.block(position)) {
                sides.iter().map(|side| side.2).product()
            } else {
                0.0
            }
        };
        let shut = ((1.0 - 0.42 * blocks(&[first])) * (1.0 - 0.42 * blocks(&[second])))
            .min(1.0 - 0.42 * blocks(&[first, second]));
        let is_roofed = self.scene.contains([front[0], front[2]])
            && i32::from(self.scene.top(0, [front[0], front[2]])) > front[1] + 1;
        shut * if is_roofed { 0.8 } else { 1.0 }
    }
}

fn normal(ray: Ray, hit: Hit) -> Vec3 {
    Vec3::AXES[hit.axis] * -ray.direction[hit.axis].signum()
}
