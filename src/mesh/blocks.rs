//! The blocks style: greedy quads of real chunks, found by `block-mesh`, and boxes for stairs, fences and the like.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use block_mesh::ndshape::{RuntimeShape, Shape};
use block_mesh::{GreedyQuadsBuffer, MergeVoxel, RIGHT_HANDED_Y_UP_CONFIG, Voxel, VoxelVisibility, greedy_quads};
use glam::{IVec3, Vec3};
use parking_lot::Mutex;

use super::{MeshPart, Vertex};
use crate::chunk::{BlockId, BlockPos, CHUNK_SIDE, COORDINATE_LIMIT, Chunk, ChunkPos, ColumnPos, Grid};
use crate::games::Direction;
use crate::job::{ChunkSource, JobError};
use crate::picture::{Cuboid, Model, Models};
use crate::rules::{Block, BlockKind, BlockShape};
use crate::world::World;

/// The cells along a side of a part.
pub const CELLS: u32 = 32;

/// About how many blocks lie along a side of a batch, whose chunks are held at once.
const BATCH_BLOCKS: u32 = 512;

const WATER_OPACITY: u8 = 190;
const GLASS_OPACITY: u8 = 90;

#[derive(Clone, Copy, PartialEq)]
struct Cell(BlockId, VoxelVisibility);

impl Voxel for Cell {
    fn get_visibility(&self) -> VoxelVisibility {
        self.1
    }
}

impl MergeVoxel for Cell {
    type MergeValue = BlockId;

    fn merge_value(&self) -> BlockId {
        self.0
    }
}

const EMPTY: Cell = Cell(BlockId::AIR, VoxelVisibility::Empty);

pub fn batches(cells: Grid) -> impl Iterator<Item = Grid> {
    let side = (BATCH_BLOCKS / cells.step()).next_multiple_of(CELLS).max(CELLS);
    cells.boxes([side, u32::MAX, side])
}

/// A rim past the coordinate limit repeats the last column within it.
fn within_limit(ColumnPos { x, z }: ColumnPos) -> ColumnPos {
    ColumnPos::new(x.clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT), z.clamp(-COORDINATE_LIMIT, COORDINATE_LIMIT))
}

/// The chunks of a batch and of its rim.
pub struct Loaded<'a> {
    world: &'a World,
    chunks: HashMap<ChunkPos, Chunk>,
    /// By block id. Plants have none, nor have the blocks that are drawn as boxes.
    cells: Vec<Option<Cell>>,
    models: Models,
    /// By block id, whether it is drawn as boxes. None is in a mesh whose cells are larger than a block.
    has_boxes: Vec<bool>,
}

impl<'a> Loaded<'a> {
    pub fn new(source: &'a ChunkSource, batch: Grid) -> Result<Self, JobError> {
        let (world, chunks) = (source.world(), Mutex::new(HashMap::new()));
        let [xs, _, zs] = batch.with_rim().coordinates().map(|mut blocks| {
            blocks.dedup_by_key(|block| block.div_euclid(CHUNK_SIDE as i32));
            blocks
        });
        let wanted = BTreeSet::from_iter(
            zs.iter().flat_map(|&z| xs.iter().map(move |&x| within_limit(ColumnPos::new(x, z)).chunk())),
        );
        source.for_each(wanted, |chunk| {
            chunks.lock().insert(chunk.position(), chunk);
        })?;
        let (blocks, models) = (Vec::from_iter(world.blocks()), Models::new(world));
        let is_shaped = |block: &&Block| {
            !matches!(models.of(block.id()), Model::Cube | Model::Blades) && block.traits.shape != BlockShape::Glass
        };
        let has_boxes = Vec::from_iter(blocks.iter().map(|block| batch.step() == 1 && is_shaped(block)));
        let cells = blocks.iter().map(|block| match block.kind() {
            _ if has_boxes[block.id().index()] => None,
            _ if models.is_clear(block.id()) => Some(Cell(block.id(), VoxelVisibility::Translucent)),
            BlockKind::Plant => None,
            BlockKind::Air => Some(EMPTY),
            BlockKind::Liquid if !block.glows() => Some(Cell(block.id(), VoxelVisibility::Translucent)),
            _ => Some(Cell(block.id(), VoxelVisibility::Opaque)),
        });
        Ok(Self { world, chunks: chunks.into_inner(), cells: cells.collect(), models, has_boxes })
    }

    /// A column's runs from the top down. A plant is taken for the air or water that it stands in.
    fn column(&self, column: ColumnPos) -> impl Iterator<Item = (Cell, Range<i32>)> {
        let column = within_limit(column);
        self.chunks[&column.chunk()].runs(column).rev().scan(EMPTY, |around, run| {
            let cell = self.cells[run.block.index()].unwrap_or(*around);
            *around = if cell.1 == VoxelVisibility::Opaque || self.models.is_clear(cell.0) { EMPTY } else { cell };
            Some((cell, run.y))
        })
    }

    fn block(&self, at: BlockPos) -> BlockId {
        let column = within_limit(at.column());
        self.chunks[&column.chunk()].block(column.at(at.y)).unwrap_or(BlockId::AIR)
    }

    fn add_boxes(&self, grid: Grid, cells: Grid, part: &mut MeshPart) {
        let ([xs, ys, zs], corner) = (cells.coordinates(), grid.corner());
        for column in zs.iter().flat_map(|&z| xs.iter().map(move |&x| ColumnPos::new(x, z))) {
            for run in self.chunks[&column.chunk()].runs(column).filter(|run| self.has_boxes[run.block.index()]) {
                for BlockPos { x, y, z } in
                    (run.y.start.max(ys[0])..run.y.end.min(ys[ys.len() - 1] + 1)).map(|y| column.at(y))
                {
                    let neighbour = |side: Direction| {
                        let [dx, dy, dz] = side.offset();
                        self.block(BlockPos::new(x + dx, y + dy, z + dz))
                    };
                    let origin = IVec3::new(x - corner.x, y - corner.y, z - corner.z).as_vec3();
                    self.models
                        .cuboids(run.block, neighbour)
                        .iter()
                        .for_each(|&it| self.add_box(run.block, origin, it, part));
                }
            }
        }
    }

    /// Each box is closed by itself.
    fn add_box(&self, block: BlockId, origin: Vec3, cuboid: Cuboid, part: &mut MeshPart) {
        let (corners, [red, green, blue], is_clear) =
            (cuboid.corners(), self.world.block(block).color(), self.models.is_clear(block));
        let (triangles, opacity) =
            if is_clear { (&mut part.translucent, GLASS_OPACITY) } else { (&mut part.opaque, u8::MAX) };
        for (axis, end) in (0..3).flat_map(|axis| [(axis, 0), (axis, 1)]) {
            let first = part.vertices.len() as u32;
            let order = if end == 1 { [[0, 1, 2], [0, 2, 3]] } else { [[0, 2, 1], [0, 3, 2]] };
            triangles.extend(order.map(|triangle| triangle.map(|n| first + n)));
            part.vertices.extend([[0, 0], [1, 0], [1, 1], [0, 1]].map(|[along, across]| Vertex {
                position: std::array::from_fn(|n| origin[n] + corners[[end, along, across][(n + 3 - axis) % 3]][n]),
                normal: (Vec3::AXES[axis] * (2.0 * end as f32 - 1.0)).into(),
                color: [red, green, blue, opacity],
            }));
        }
    }

    /// Meshes some `cells` of the box `grid`.
    pub fn mesh(&self, grid: Grid, is_closed: bool, cells: Grid, part: &mut MeshPart) {
        if self.has_boxes.contains(&true) {
            self.add_boxes(grid, cells, part);
        }
        let padded = cells.with_rim();
        let (shape, mut voxels) = (RuntimeShape::<u32, 3>::new(padded.size()), vec![EMPTY; padded.count() as usize]);
        let ([xs, _, zs], stride) = (padded.coordinates(), padded.size()[0] as usize);
        for ((x, &east), (z, &south)) in zs.iter().enumerate().flat_map(|z| xs.iter().enumerate().map(move |x| (x, z)))
        {
            let foot = shape.linearize([x as u32, 0, z as u32]) as usize;
            for (cell, y) in self.column(ColumnPos::new(east, south)) {
                padded.indexes(1, y).for_each(|y| voxels[foot + y as usize * stride] = cell);
            }
        }
        let corner = part.corners[0].map(|cells| cells - 1);
        if is_closed && (0..3).any(|axis| corner[axis] < 0 || part.corners[1][axis] == grid.size()[axis] as i32) {
            for (index, voxel) in (0..).zip(&mut voxels) {
                let at = shape.delinearize(index);
                let is_inside = |axis: usize| (0..grid.size()[axis] as i32).contains(&(corner[axis] + at[axis] as i32));
                *voxel = if (0..3).all(is_inside) { *voxel } else { EMPTY };
            }
        }
        if voxels.iter().all(|voxel| voxel.1 == voxels[0].1) {
            return;
        }
        let (faces, mut found) = (&RIGHT_HANDED_Y_UP_CONFIG.faces, GreedyQuadsBuffer::new(voxels.len()));
        greedy_quads(&voxels, &shape, [0; 3], padded.size().map(|side| side - 1), faces, &mut found);
        for (face, quad) in
            faces.iter().zip(&found.quads.groups).flat_map(|(face, quads)| quads.iter().map(move |quad| (face, quad)))
        {
            let Cell(block, visibility) = voxels[shape.linearize(quad.minimum) as usize];
            let (triangles, opacity) = match visibility {
                VoxelVisibility::Translucent if self.models.is_clear(block) => (&mut part.translucent, GLASS_OPACITY),
                VoxelVisibility::Translucent => (&mut part.translucent, WATER_OPACITY),
                _ => (&mut part.opaque, u8::MAX),
            };
            triangles.extend(face.quad_mesh_indices(part.vertices.len() as u32).as_chunks::<3>().0);
            let ([red, green, blue], normal) = (self.world.block(block).color(), face.quad_mesh_normals()[0]);
            part.vertices.extend(face.quad_mesh_positions(quad, 1.0).map(|at| Vertex {
                position: std::array::from_fn(|axis| (at[axis] + corner[axis] as f32) * part.step),
                normal,
                color: [red, green, blue, opacity],
            }));
        }
    }
}
