//! Marching cubes: the surface between a brick's values above 0 and the rest. The twin of `kernels/cubes.cl`.
//!
//! A point owns the edges that lead east, up and south from it, and their vertices. Vertices and triangles follow the
//! order of their points, with x fastest, then z, then y.

use std::{array, iter};

use glam::Vec3;

use super::cases::CASES;
use super::{VALUE_LIMIT, strides, unit};
use crate::noise::{Lanes, Scalar};
use crate::twin::twin;

/// A position and a normal.
pub const VERTEX_WORDS: usize = 6;

/// A vertex keeps this share of its edge from both ends, so that no two coincide and no triangle is without area.
pub const LEAST_SHARE: f32 = 1.0 / 256.0;

/// The value outside a closed mesh's box. It pulls the surface right up to the last real value.
pub const OUTSIDE: f32 = -1000.0 * VALUE_LIMIT;

twin! {
    pub struct Cubes {
        pub cells: [u32; 3],
        /// The brick's first point, in cells from the mesh's corner. Neighbours find the same bits for a shared vertex.
        pub first: [i32; 3],
        /// The first and last points that are not [`OUTSIDE`], in the same terms.
        pub inside: [[i32; 3]; 2],
        /// The blocks along a cell.
        pub step: f32,
    }
}

/// A row of points along x, as a bit for each.
type Row = u128;

fn set_bits(mut row: Row) -> impl Iterator<Item = usize> {
    iter::from_fn(move || {
        let lowest = (row != 0).then(|| row.trailing_zeros() as usize)?;
        row &= row - 1;
        Some(lowest)
    })
}

impl Cubes {
    /// The number of vertices, and their words followed by three for each triangle.
    pub fn march(&self, values: &mut [f32]) -> (usize, Vec<u32>) {
        self.close(values);
        let solid = self.solid_rows(values);
        let any = solid.iter().fold(0, |any, row| any | row);
        if any == 0 || solid.iter().all(|row| row.count_ones() > self.cells[0]) {
            return (0, Vec::new());
        }
        let mut words = Vec::new();
        let owned = self.add_vertices(values, &solid, &mut words);
        let vertices = words.len() / VERTEX_WORDS;
        self.add_triangles(&solid, &owned, &mut words);
        (vertices, words)
    }

    fn close(&self, values: &mut [f32]) {
        let [_, layer, row] = strides(self.cells);
        let is_inside = |axis: usize, index: usize| {
            (self.inside[0][axis]..=self.inside[1][axis]).contains(&(self.first[axis] + index as i32 - 1))
        };
        let outside_xs = Vec::from_iter((0..row).filter(|&x| !is_inside(0, x)));
        for (y, layer) in values.chunks_mut(layer).enumerate() {
            for (z, row) in layer.chunks_mut(row).enumerate() {
                if is_inside(1, y) && is_inside(2, z) {
                    outside_xs.iter().for_each(|&x| row[x] = OUTSIDE);
                } else {
                    row.fill(OUTSIDE);
                }
            }
        }
    }

    /// The points along x, y and z.
    fn points(&self) -> [usize; 3] {
        self.cells.map(|cells| cells as usize + 1)
    }

    /// The place of a point's value.
    #[inline(always)]
    fn place(&self, [x, y, z]: [usize; 3]) -> usize {
        let [_, layer, row] = strides(self.cells);
        (x + 1) + (y + 1) * layer + (z + 1) * row
    }

    fn solid_rows(&self, values: &[f32]) -> Vec<Row> {
        let [width, height, depth] = self.points();
        let bits =
            |values: &[f32]| (0..).zip(values).fold(0u32, |bits, (n, &value)| bits | u32::from(value > 0.0) << n);
        let row = |row: usize| {
            let values = &values[self.place([0, row / depth, row % depth])..][..width];
            let (whole, rest) = values.as_chunks::<16>();
            whole.iter().rev().fold(Row::from(bits(rest)), |row, pack| row << 16 | Row::from(bits(pack)))
        };
        (0..height * depth).map(row).collect()
    }

    /// Returns, for each point, eight times the number of its first vertex, plus a bit for each axis that has one.
    fn add_vertices(&self, values: &[f32], solid: &[Row], words: &mut Vec<u32>) -> Vec<u32> {
        let [width, height, depth] = self.points();
        let mut owned = vec![0; solid.len() * width];
        for (row, &here) in solid.iter().enumerate() {
            let (y, z) = (row / depth, row % depth);
            let crossed = [
                (here ^ here >> 1) & ((1 << (width - 1)) - 1),
                if y + 1 < height { here ^ solid[row + depth] } else { 0 },
                if z + 1 < depth { here ^ solid[row + 1] } else { 0 },
            ];
            for x in set_bits(crossed[0] | crossed[1] | crossed[2]) {
                let axes = (0..3).fold(0, |axes, axis| axes | ((crossed[axis] >> x) as u32 & 1) << axis);
                owned[row * width + x] = ((words.len() / VERTEX_WORDS) as u32) << 3 | axes;
                for axis in set_bits(axes.into()) {
                    words.extend(self.vertex(values, [x, y, z], axis).as_flattened().iter().map(|word| word.to_bits()));
                }
            }
        }
        owned
    }

    #[inline(always)]
    fn vertex(&self, values: &[f32], point: [usize; 3], axis: usize) -> [[f32; 3]; 2] {
        let (strides, start) = (strides(self.cells), self.place(point));
        let end = start + strides[axis];
        let share =
            Scalar.min(Scalar.max(values[start] / (values[start] - values[end]), LEAST_SHARE), 1.0 - LEAST_SHARE);
        let fall = |at: usize| Vec3::from(strides.map(|stride| values[at - stride] - values[at + stride]));
        let (from, to, along) = (fall(start), fall(end), Vec3::AXES[axis]);
        let normal = unit(from + (to - from) * share, along * if values[start] > 0.0 { 1.0 } else { -1.0 });
        let corner = Vec3::from(array::from_fn(|axis| (self.first[axis] + point[axis] as i32) as f32));
        [((corner + along * share) * self.step).into(), normal.into()]
    }

    fn add_triangles(&self, solid: &[Row], owned: &[u32], words: &mut Vec<u32>) {
        /// How many of three bits are set.
        const COUNT: [u32; 8] = [0, 1, 1, 2, 1, 2, 2, 3];
        let ([width, height, depth], cases) = (self.points(), &*CASES);
        let corners: [_; 8] =
            array::from_fn(|corner| (corner & 1) + ((corner >> 1 & 1) * depth + (corner >> 2)) * width);
        for row in (0..height - 1).flat_map(|y| (0..depth - 1).map(move |z| y * depth + z)) {
            let around = [0, depth, 1, depth + 1].map(|offset| solid[row + offset]);
            let (any, all) = around.iter().fold((0, Row::MAX), |(any, all), row| (any | row, all & row));
            for x in set_bits((any | any >> 1) & !(all & all >> 1) & ((1 << (width - 1)) - 1)) {
                let case = around.iter().rev().fold(0, |case, row| case << 2 | (row >> x) as usize & 3);
                words.extend(cases[case].triangles().as_flattened().iter().map(|&edge| {
                    let owner = owned[row * width + x + corners[usize::from(edge >> 2)]];
                    (owner >> 3) + COUNT[owner as usize & 7 & ((1 << (edge & 3)) - 1)]
                }));
            }
        }
    }
}
