//! How renders and meshes draw each of a world's blocks.

use super::cuboids::{self, Cuboid, WHOLE};
use crate::chunk::BlockId;
use crate::games::{Direction, luanti};
use crate::rules::{Block, BlockKind, BlockShape, Traits};
use crate::world::World;

pub enum Model {
    Cube,
    /// A plant.
    Blades,
    Boxes(Vec<Cuboid>),
    /// A fence, wall or pane whose state does not say where it has arms. It has its boxes for each set of the four sides.
    Joining(Vec<Vec<Cuboid>>),
}

/// By block id.
pub struct Models(Vec<(Model, Traits)>);

impl Model {
    fn of(block: &Block) -> Self {
        use BlockShape::*;
        let (shape, sides) = (block.traits.shape, Direction::COMPASS.into_iter());
        let state = luanti::in_common_terms(&block.state, shape);
        match shape {
            Cube if block.kind() == BlockKind::Plant => Self::Blades,
            Cube => Self::Cube,
            Fence | Wall | Pane | Bars if sides.clone().all(|side| state.get(side.name()).is_none()) => {
                Self::Joining(Vec::from_iter(
                    (0..16).map(|set| cuboids::joined(shape, sides.clone().filter(|&side| set >> side as u8 & 1 == 1))),
                ))
            }
            Fence | Wall | Pane | Bars => Self::Boxes(cuboids::joined(
                shape,
                sides.filter(|side| state.get(side.name()).is_some_and(|arm| !["false", "none"].contains(&arm))),
            )),
            _ => match cuboids::of(shape, &state) {
                boxes if boxes == [WHOLE] && shape != Glass => Self::Cube,
                boxes => Self::Boxes(boxes),
            },
        }
    }
}

impl Models {
    /// For the blocks that the world has so far.
    pub fn new(world: &World) -> Self {
        Self(world.blocks().map(|block| (Model::of(block), block.traits)).collect())
    }

    #[inline]
    pub fn of(&self, block: BlockId) -> &Model {
        &self.0[block.index()].0
    }

    /// Whether it is glass, which shows what is behind it.
    #[inline]
    pub fn is_clear(&self, block: BlockId) -> bool {
        matches!(self.0[block.index()].1.shape, BlockShape::Glass | BlockShape::Pane)
    }

    /// Whether it hides all of its neighbours' faces.
    #[inline]
    pub fn is_opaque(&self, block: BlockId) -> bool {
        matches!(self.0[block.index()], (Model::Cube, Traits { kind: BlockKind::Solid | BlockKind::Leaves, .. }))
    }

    /// The boxes of a block that is neither a cube nor a plant.
    pub fn cuboids(&self, block: BlockId, neighbour: impl Fn(Direction) -> BlockId) -> &[Cuboid] {
        let joins = |side: &Direction| self.0[block.index()].1.shape.joins(self.0[neighbour(*side).index()].1);
        match self.of(block) {
            Model::Boxes(boxes) => boxes,
            Model::Joining(sets) => {
                &sets[Direction::COMPASS.into_iter().filter(joins).map(|side| 1 << side as usize).sum::<usize>()]
            }
            Model::Cube | Model::Blades => &[],
        }
    }
}
