//! Follows a ray to the first block that it meets.

use glam::{IVec3, Vec3};

use super::scene::{Scene, TOP_LEVEL, run_at};
use crate::chunk::BlockId;
use crate::games::Direction;
use crate::picture::color::speckle;
use crate::picture::{Cuboid, Model};

/// Strips across a plant, of which every other one is a blade.
const STRIPS: f32 = 7.0;

#[derive(Clone, Copy)]
pub struct Ray {
    pub origin: Vec3,
    /// Of length 1.
    pub direction: Vec3,
}

impl Ray {
    pub fn at(&self, distance: f32) -> Vec3 {
        self.origin + self.direction * distance
    }
}

#[derive(Clone, Copy)]
pub struct Hit {
    pub distance: f32,
    pub block: BlockId,
    pub position: [i32; 3],
    /// The axis that the face is square to.
    pub axis: usize,
}

/// The part of a ray that is within one column.
struct Crossing {
    column: [i32; 2],
    from: f32,
    to: f32,
    entered_along: usize,
}

impl Scene {
    /// The first block within `limit` that is not air, nor water or glass if the ray `wades`.
    pub fn trace(&self, ray: &Ray, limit: f32, wades: bool) -> Option<Hit> {
        let (origin, direction) = ([ray.origin.x, ray.origin.z], [ray.direction.x, ray.direction.z]);
        let (rising, per_step) = (ray.direction.y > 0.0, direction.map(|step| 1.0 / step.abs().max(1e-9)));
        let beyond = if rising { self.highest - ray.origin.y } else { ray.origin.y };
        let limit = limit.min(beyond / ray.direction.y.abs().max(1e-9));
        let (mut column, mut from, mut level, mut entered_along) = (origin.map(|at| at as i32), 0.0, 0, 1);
        while from < limit && self.contains(column) {
            let cell = column.map(|at| at >> level);
            let walls = [0, 1].map(|axis| (cell[axis] + i32::from(direction[axis] > 0.0)) << level);
            let exits = [0, 1].map(|axis| (walls[axis] as f32 - origin[axis]).abs() * per_step[axis]);
            let axis = usize::from(exits[1] < exits[0]);
            let lowest = ray.origin.y + ray.direction.y * if rising { from } else { exits[axis] };
            if lowest < f32::from(self.top(level, cell)) {
                if level > 0 {
                    level -= 1;
                    continue;
                }
                let crossing = Crossing { column, from, to: exits[axis].min(limit), entered_along };
                if let Some(hit) = self.cross(ray, &crossing, wades) {
                    return Some(hit);
                }
            }
            // The wall's own coordinate is set exactly, and the other is held within the cell, so rounding cannot
            // send the ray back.
            let other = 1 - axis;
            (from, entered_along) = (exits[axis], 2 * axis);
            column[axis] = walls[axis] - i32::from(direction[axis] <= 0.0);
            let (within, ahead) =
                ((origin[other] + direction[other] * from) as i32, walls[other] - i32::from(direction[other] > 0.0));
            column[other] = within.clamp(column[other].min(ahead), column[other].max(ahead));
            if level < TOP_LEVEL && walls[axis] >> level & 1 == 0 {
                level += 1;
            }
        }
        None
    }

    fn cross(&self, ray: &Ray, crossing: &Crossing, wades: bool) -> Option<Hit> {
        let (runs, rising, [x, z]) = (self.runs(crossing.column), ray.direction.y > 0.0, crossing.column);
        let reach = |y: u16| (f32::from(y) - ray.origin.y) / ray.direction.y;
        let (mut distance, mut axis) = (crossing.from, crossing.entered_along);
        let ceiling = runs.last()?.end;
        if ray.at(distance).y > f32::from(ceiling) {
            (distance, axis) = (reach(ceiling), 1);
        }
        let mut index = run_at(runs, ray.at(distance).y);
        while distance <= crossing.to {
            let (run, start) = (*runs.get(index)?, index.checked_sub(1).map_or(0, |below| runs[below].end));
            let hit = |distance: f32, axis| {
                let y = (ray.at(distance).y as i32).clamp(start.into(), i32::from(run.end) - 1);
                Hit { distance, block: run.block, position: [x, y, z], axis }
            };
            if run.block != BlockId::AIR && !(wades && run.block == BlockId::WATER) {
                let found = match self.models.of(run.block) {
                    Model::Cube => Some(hit(distance, axis)),
                    // A player who stands in a bush sees past it.
                    Model::Blades if crossing.from == 0.0 => None,
                    Model::Blades => {
                        // The lower half of a tall plant reaches up to the upper one.
                        let goes_on = runs
                            .get(index + 1)
                            .is_some_and(|above| matches!(self.models.of(above.block), Model::Blades));
                        let ends = [start, run.end].map(f32::from);
                        blade(ray, crossing, ends, goes_on).map(|distance| hit(distance, 1))
                    }
                    _ if wades && self.models.is_clear(run.block) => None,
                    _ => self
                        .shaped(ray, hit(distance, axis), hit(crossing.to, axis))
                        .filter(|hit| hit.distance <= crossing.to),
                };
                if found.is_some() {
                    return found;
                }
            }
            (distance, axis) = (reach(if rising { run.end } else { start }).abs(), 1);
            index = if rising { index + 1 } else { index.checked_sub(1)? };
        }
        None
    }

    /// Where a ray meets the boxes of a run's blocks, from the `first` that it passes to the `last`.
    #[inline(never)]
    fn shaped(&self, ray: &Ray, first: Hit, last: Hit) -> Option<Hit> {
        let ([x, from, z], to) = (first.position, last.position[1]);
        (0..=from.abs_diff(to) as i32).map(|step| [x, from + step * (to - from).signum(), z]).find_map(|position| {
            let neighbour = |side: Direction| self.block((IVec3::from(position) + IVec3::from(side.offset())).into());
            let local = Ray { origin: ray.origin - IVec3::from(position).as_vec3(), ..*ray };
            let entries =
                self.models.cuboids(first.block, neighbour).iter().filter_map(|&cuboid| entry(&local, cuboid));
            let shown = entries.filter(|entry| entry.0 > 0.0 || !self.models.is_clear(first.block));
            let (distance, axis) = shown.min_by(|a, b| a.0.total_cmp(&b.0))?;
            Some(Hit { distance: distance.max(0.0), block: first.block, position, axis })
        })
    }
}

/// How far along a ray enters a box, and the axis of the face. The distance is negative if the ray starts inside.
fn entry(ray: &Ray, cuboid: Cuboid) -> Option<(f32, usize)> {
    let [low, high] = cuboid.corners().map(|corner| (corner - ray.origin) / ray.direction);
    let (near, far) = (low.min(high), low.max(high));
    (near.max_element().max(0.0) <= far.min_element()).then(|| (near.max_element(), near.max_position()))
}

/// Where a ray meets a plant, which is drawn as blades of uneven height on its column's two diagonals.
fn blade(ray: &Ray, crossing: &Crossing, [foot, top]: [f32; 2], goes_on: bool) -> Option<f32> {
    let [x, z] = crossing.column;
    let local = ray.origin - Vec3::new(x as f32 + 0.5, 0.0, z as f32 + 0.5);
    let meets = [1.0, -1.0].into_iter().filter_map(|slant| {
        let distance = -(local.x + slant * local.z) / (ray.direction.x + slant * ray.direction.z);
        let point = local + ray.direction * distance;
        let strip = ((point.x + 0.5) * STRIPS) as i32;
        let tip = if goes_on { top } else { top - 0.15 - 0.5 * speckle([x, strip + slant as i32, z]) };
        ((crossing.from..crossing.to).contains(&distance) && strip % 2 == 1 && (foot..tip).contains(&point.y))
            .then_some(distance)
    });
    meets.reduce(f32::min)
}
