//! A camera that frames a box from outside, and the backdrop that it sees there.

use std::array;

use glam::{Vec2, Vec3};

use crate::picture::direction;

/// The tangent of half the angle across the picture's shorter side. A long lens distorts little.
const SPREAD: f32 = 0.24;

/// The share of the picture that the box may fill.
const FILL: f32 = 0.95;

/// Linear colours.
const NIGHT: Vec3 = Vec3::new(0.004, 0.005, 0.009);
const WALL: Vec3 = Vec3::new(0.008, 0.010, 0.018);
const LINE: Vec3 = Vec3::new(0.014, 0.018, 0.030);

/// About how many squares of the backdrop lie along the box's longest side.
const SQUARES: f32 = 8.0;

/// Positions are in cells from the box's corner.
pub struct Lens {
    pub eye: Vec3,
    /// Right, down and forward.
    pub axes: [Vec3; 3],
    /// The pixels for each unit sideways, at a distance of 1.
    focus: f32,
    size: Vec2,
    cells: Vec3,
}

fn corners(low: Vec3, size: Vec3) -> [Vec3; 8] {
    array::from_fn(|corner| low + size * Vec3::from([0, 1, 2].map(|axis| (corner >> axis & 1) as f32)))
}

impl Lens {
    pub fn new(cells: Vec3, facing: [f32; 2], size: Vec2) -> Self {
        let (forward, right) = (direction(facing), direction([facing[0] + 90.0, 0.0]));
        let (down, focus) = (forward.cross(right), size.min_element() / (2.0 * SPREAD));
        // Each side of the view moves in until it touches the box, and the eye is where they meet.
        let reach =
            |towards: Vec3| corners(Vec3::ZERO, cells).map(|at| at.dot(towards)).into_iter().fold(f32::MIN, f32::max);
        let [(across, depth_across), (along, depth_along)] = [(right, size.x), (down, size.y)].map(|(axis, pixels)| {
            let slope = FILL * pixels / (2.0 * focus);
            let [far, near] = [axis, -axis].map(|side| reach(side - forward * slope));
            ((far - near) / 2.0, -(far + near) / (2.0 * slope))
        });
        let depth = depth_across.min(depth_along).min(-reach(-forward) - cells.max_element() / 4.0);
        Self { eye: right * across + down * along + forward * depth, axes: [right, down, forward], focus, size, cells }
    }

    /// The direction of the top left pixel, and what each pixel to the right and down adds.
    pub fn aim(&self) -> [Vec3; 3] {
        let ([right, down, forward], offset) = (self.axes, (1.0 - self.size) / 2.0);
        [forward * self.focus + right * offset.x + down * offset.y, right, down]
    }

    /// The least and greatest distances to the box.
    pub fn distances(&self) -> [f32; 2] {
        let furthest = self.eye.abs().max((self.cells - self.eye).abs());
        [self.eye.distance(self.eye.clamp(Vec3::ZERO, self.cells)), furthest.length()]
    }

    /// The top left of the pixels that may see a part of the box, and the first beyond them both ways.
    pub fn window(&self, first: Vec3, cells: Vec3) -> [[u32; 2]; 2] {
        let seen = corners(first - self.eye, cells).map(|corner| {
            let [right, down, forward] = self.axes.map(|axis| corner.dot(axis));
            Vec2::new(right, down) * (self.focus / forward) + self.size / 2.0
        });
        let ends =
            [seen.into_iter().fold(self.size, Vec2::min) - 1.0, seen.into_iter().fold(Vec2::ZERO, Vec2::max) + 2.0];
        ends.map(|end| end.min(self.size).as_uvec2().into())
    }

    /// The far sides of the box, ruled in squares, which show its depth.
    pub fn backdrop(&self, pixel: Vec2) -> Vec3 {
        let [corner, right, down] = self.aim();
        let aim = corner + right * pixel.x + down * pixel.y;
        let (to_low, to_high) = (-self.eye / aim, (self.cells - self.eye) / aim);
        let (enter, exits) = (to_low.min(to_high).max_element(), to_low.max(to_high));
        let (side, leave) = (exits.min_position(), exits.min_element());
        if enter > leave {
            return NIGHT;
        }
        let square = (self.cells.max_element() / SQUARES).log2().round().exp2();
        let at = self.eye + aim * leave;
        let from_line = (at - (at / square).round() * square).abs().min(self.cells - at);
        // A pixel is `leave` cells wide there.
        let pixels_from_line = from_line[(side + 1) % 3].min(from_line[(side + 2) % 3]) / leave;
        WALL * [1.0, 1.5, 0.8][side] + LINE * (1.2 - pixels_from_line).clamp(0.0, 1.0)
    }
}
