//! A piece of a mesh.

use std::array;

use crate::chunk::Grid;

/// A corner of some triangles.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// In blocks from the lowest corner of the mesh's box.
    pub position: [f32; 3],
    /// It has a length of 1, and points to the air.
    pub normal: [f32; 3],
    /// Red, green and blue in sRGB, and opacity.
    pub color: [u8; 4],
}

/// The triangles in some cells of a mesh's box.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct MeshPart {
    pub(super) vertices: Vec<Vertex>,
    pub(super) opaque: Vec<[u32; 3]>,
    pub(super) translucent: Vec<[u32; 3]>,
    /// The lowest and highest corners of the cells, in cells from the box's corner.
    pub(super) corners: [[i32; 3]; 2],
    pub(super) step: f32,
}

impl MeshPart {
    /// The vertices.
    pub fn vertices(&self) -> &[Vertex] {
        &self.vertices
    }

    /// The opaque triangles, as places among the vertices.
    pub fn opaque(&self) -> &[[u32; 3]] {
        &self.opaque
    }

    /// The triangles of water and glass, which only a mesh of blocks has.
    pub fn translucent(&self) -> &[[u32; 3]] {
        &self.translucent
    }

    pub(super) fn is_empty(&self) -> bool {
        self.opaque.is_empty() && self.translucent.is_empty()
    }

    /// Empties the part, for these `cells` of the box `grid` or of its rim.
    pub(super) fn start(&mut self, grid: Grid, cells: Grid) {
        let [from, origin] = [cells, grid].map(|grid| [grid.corner().x, grid.corner().y, grid.corner().z]);
        let first: [_; 3] = array::from_fn(|axis| (from[axis] - origin[axis]) / grid.step() as i32);
        self.corners = [first, array::from_fn(|axis| first[axis] + cells.size()[axis] as i32)];
        self.step = grid.step() as f32;
        self.vertices.clear();
        self.opaque.clear();
        self.translucent.clear();
    }

    /// Whether another part may have this vertex too.
    pub(super) fn is_on_seam(&self, vertex: &Vertex) -> bool {
        self.corners.iter().any(|corner| (0..3).any(|axis| vertex.position[axis] == corner[axis] as f32 * self.step))
    }
}
