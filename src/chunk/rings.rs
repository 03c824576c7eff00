//! The order of an area's regions: square rings from the center outward. A ring's four sides advance together, each
//! giving a region in turn. Shards are dealt in this order, so it never changes.
//!
//! A ring is described by a few stretches, so that the regions of a huge area can be counted without visiting each.

use std::ops::Range;

use super::{Area, ChunkPos, RegionPos};

/// Steps along which the same sides of a ring have a region of the area.
pub struct Stretch {
    steps: Range<i32>,
    sides: Vec<Side>,
    /// Whether the area has every chunk of every one.
    pub is_full: bool,
}

#[derive(Clone, Copy)]
struct Side {
    /// Its region at step 0, which is the nearest to the area's center.
    middle: RegionPos,
    heading: [i32; 2],
}

impl Stretch {
    /// The number of its regions.
    pub fn len(&self) -> usize {
        self.steps.len() * self.sides.len()
    }

    pub fn region(&self, index: usize) -> RegionPos {
        let sides = self.sides.len();
        self.sides[index % sides].region(self.steps.start + (index / sides) as i32)
    }
}

impl Side {
    fn region(self, step: i32) -> RegionPos {
        RegionPos::new(self.middle.x + step * self.heading[0], self.middle.z + step * self.heading[1])
    }

    /// The `steps` at whose regions something `holds`. An area is convex, so they lie together around step 0.
    fn steps_where(self, steps: &Range<i32>, holds: impl Fn(RegionPos) -> bool) -> Range<i32> {
        let count = |direction: i32, most: i32| {
            let (mut low, mut high) = (0, most);
            while low < high {
                let middle = low.midpoint(high);
                (low, high) = if holds(self.region(direction * middle)) { (middle + 1, high) } else { (low, middle) };
            }
            low
        };
        (1 - count(-1, 1 - steps.start)).min(0)..count(1, steps.end)
    }
}

impl Area {
    /// The regions that have a chunk of the area, ring by ring from the center.
    pub(crate) fn regions(&self) -> impl Iterator<Item = RegionPos> + use<> {
        stretches(*self).flat_map(|stretch| (0..stretch.len()).map(move |n| stretch.region(n)))
    }
}

/// The ring that `region` lies on.
pub fn ring_of(area: Area, region: RegionPos) -> i32 {
    let center = area.center().chunk().region();
    (region.x - center.x).abs().max((region.z - center.z).abs())
}

pub fn stretches(area: Area) -> impl Iterator<Item = Stretch> {
    let rings = area.corners().map(|corner| ring_of(area, ChunkPos::region(corner)));
    (0..=rings[0].max(rings[1])).flat_map(move |ring| stretches_of(area, ring))
}

fn stretches_of(area: Area, ring: i32) -> Vec<Stretch> {
    const HEADINGS: [[i32; 2]; 4] = [[1, 0], [0, 1], [-1, 0], [0, -1]];
    let (headings, all) = if ring == 0 { (&HEADINGS[..1], 0..1) } else { (&HEADINGS[..], -ring..ring) };
    let center = area.center().chunk().region();
    let sides = Vec::from_iter(headings.iter().map(|&heading @ [x, z]| {
        let side = Side { middle: RegionPos::new(center.x + z * ring, center.z - x * ring), heading };
        (side, side.steps_where(&all, |it| area.touches(it)), side.steps_where(&all, |it| area.covers(it)))
    }));
    let mut ends =
        Vec::from_iter(sides.iter().flat_map(|(_, some, full)| [some.start, some.end, full.start, full.end]));
    ends.sort();
    ends.dedup();
    let stretch = |ends: &[i32]| {
        let present = || sides.iter().filter(|(_, touched, _)| touched.contains(&ends[0]));
        let is_full = present().all(|(_, _, covered)| covered.contains(&ends[0]));
        Stretch { steps: ends[0]..ends[1], sides: present().map(|side| side.0).collect(), is_full }
    };
    ends.windows(2).map(stretch).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chunk::{ColumnPos, Shape};

    #[test]
    fn regions_come_as_on_a_walk_round_every_ring() {
        let places = [(0, 0, 1), (511, -513, 530), (-700, 333, 2300), (5000, -3000, 9999), (256, 256, 256)];
        for (shape, (x, z, radius)) in
            [Shape::Square, Shape::Circle].into_iter().flat_map(|it| places.map(|at| (it, at)))
        {
            let area = Area::new(shape, ColumnPos::new(x, z), radius).unwrap();
            let ring = |far: i32| (-far..far).flat_map(move |n| [[n, -far], [far, n], [-n, far], [-far, -n]]);
            let center = area.center().chunk().region();
            let walk = [[0, 0]].into_iter().chain((1..25).flat_map(ring));
            let walk = walk.map(|[x, z]| RegionPos::new(center.x + x, center.z + z));
            assert!(area.regions().eq(walk.filter(|&region| area.chunk_count_in(region) > 0)), "{area:?}");
        }
    }
}
