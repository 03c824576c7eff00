//! The colours of vertices. Each depends on its vertex's position alone, so parts agree on their seams.

use glam::Vec4;

use super::MeshPart;
use crate::backend::DeviceError;
use crate::chunk::{BlockId, Grid, PackedRun, block_at};
use crate::generator::{FarTerrain, Generator};
use crate::picture::{Ramp, Spot};
use crate::rules::BlockKind;
use crate::world::World;

/// A ramp is looked up at this many heights.
const SHADES: usize = 4096;

/// Down to this many cells below its top, ground has the colour of the top.
const SKIN: f32 = 1.5;

/// The same under water, whose tint would otherwise be flecked on every steep bank.
const WET_SKIN: f32 = 6.0;

pub enum Paint {
    /// The shades, the height of the first above the box's floor, and how many there are to a block.
    ByHeight(Vec<[u8; 4]>, [f32; 2]),
    /// As a map shows the ground, and as a slice does beneath it.
    Ground(World, Box<FarTerrain>, Grid),
}

struct Column {
    top: Spot,
    runs: Vec<PackedRun>,
}

impl Paint {
    pub fn by_height(ramp: &Ramp, grid: Grid) -> Self {
        let floor = grid.corner().y as f32;
        let ramp = ramp.over([floor, floor + grid.size()[1] as f32 * grid.step() as f32]);
        let [low, high] = ramp.span();
        let shade = |color: Vec4| color.with_w(1.0).to_array().map(|channel| (channel * 255.0 + 0.5) as u8);
        Self::ByHeight(ramp.table::<SHADES>().map(shade).into(), [low - floor, (SHADES - 1) as f32 / (high - low)])
    }

    pub fn as_ground(generator: &Generator, grid: Grid) -> Self {
        Self::Ground(generator.world().clone(), Box::new(generator.far_terrain(grid.step())), grid)
    }

    /// Colours the part that holds these `cells`.
    pub fn apply(&self, cells: Grid, part: &mut MeshPart) -> Result<(), DeviceError> {
        match self {
            _ if part.is_empty() => {}
            Self::ByHeight(shades, [low, scale]) => part.vertices.iter_mut().for_each(|vertex| {
                vertex.color = shades[(((vertex.position[1] - low) * scale + 0.5) as usize).min(SHADES - 1)];
            }),
            Self::Ground(world, far, grid) => {
                let columns = far.describe(grid.sheet(), cells.sheet().with_far_edges(), |column| Column {
                    top: Spot::of_far(world, column),
                    runs: column.runs().to_vec(),
                })?;
                let (width, [west, _, north]) = (cells.size()[0] as usize + 1, part.corners[0]);
                for vertex in &mut part.vertices {
                    // In 256ths of a cell, a vertex is either at a column or clearly between two.
                    let [xs, zs] = [(0, west), (2, north)].map(|(axis, first)| {
                        let place =
                            (f64::from(vertex.position[axis]) / f64::from(part.step) - f64::from(first)) * 256.0;
                        let place = (place + 0.5) as usize;
                        [place / 256, place.div_ceil(256)]
                    });
                    let [a, b] = [0, 1].map(|end| &columns[zs[end] * width + xs[end]]);
                    let higher = if b.top.height > a.top.height || a.top.height.is_nan() { b } else { a };
                    let [red, green, blue] =
                        higher.color(world, grid.corner().y as f32 + vertex.position[1], part.step);
                    vertex.color = [red, green, blue, u8::MAX];
                }
            }
        }
        Ok(())
    }
}

impl Column {
    fn color(&self, world: &World, y: f32, step: f32) -> [u8; 3] {
        if y >= self.top.height - step * if self.top.clarity < u8::MAX { WET_SKIN } else { SKIN } {
            return self.top.color;
        }
        let block = block_at(&self.runs, world.rules.min_y, y.floor() as i32).map(|block| world.block(block));
        block.filter(|block| block.kind() == BlockKind::Solid).unwrap_or(world.block(BlockId::STONE)).color()
    }
}
