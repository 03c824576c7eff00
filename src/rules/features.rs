//! What is scattered over the ground.

use std::ops::{Range, RangeInclusive};

use super::biomes::BiomeSet;
use super::blocks::{BlockKind, BlockList, BlockTable};
use super::builders::PluginFields;
use super::footing::{Footing, Habitat};
use crate::chunk::BlockId;
use crate::field::Id;

/// A feature is tried once, at a random column, in each square cell of the world.
#[derive(Clone, Debug)]
pub struct FeatureRule {
    /// The side of a cell.
    pub spacing: i32,
    /// The biomes of the columns in which it can occur. With a cave biome that is all, and its form asks further.
    pub biomes: BiomeSet,
    pub condition: Id,
    pub chance: Id,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    Tree(Tree),
    Plant(Plant),
    Ore(Ore),
    Boulder(Boulder),
    Log(Log),
    Template(Template),
    Plugin(PluginFields),
}

impl Form {
    /// Every block that it may place, or `None` for a plug-in, which may place any.
    pub fn blocks(&self) -> Option<Vec<BlockId>> {
        Some(match self {
            Self::Tree(tree) => [tree.trunk, tree.leaves].into_iter().chain(tree.roots).collect(),
            Self::Plant(plant) => plant.blocks.clone(),
            Self::Ore(ore) => ore.swaps.iter().map(|swap| swap.0).collect(),
            Self::Boulder(Boulder { block, .. }) | Self::Log(Log { block, .. }) => vec![*block],
            Self::Template(it) => it.stamp.pieces.iter().map(|piece| piece.block).chain(it.foundation).collect(),
            Self::Plugin(_) => return None,
        })
    }

    pub fn clings(&self) -> bool {
        matches!(self, Self::Plant(plant) if plant.footing.habitat == Habitat::Wall)
    }
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub shape: TreeShape,
    pub trunk: BlockId,
    pub leaves: BlockId,
    pub roots: Option<BlockId>,
    pub height: RangeInclusive<i32>,
    pub radius: RangeInclusive<i32>,
    pub on: BlockList,
    pub footing: Footing,
}

#[derive(Clone, Copy, Debug)]
pub enum TreeShape {
    Round,
    Slender,
    Branching,
    Conifer,
    Flat,
    Palm,
    Weeping,
    Giant,
    Bush,
    Bamboo,
    Mushroom,
}

#[derive(Clone, Debug)]
pub struct Plant {
    /// One of these is drawn for each plant.
    pub blocks: Vec<BlockId>,
    pub height: RangeInclusive<i32>,
    pub footing: Footing,
    pub on: BlockList,
    /// Those of `on` that only earlier features place. It looks for them among those, and not in the ground.
    pub perches: Vec<BlockId>,
    /// One of the four blocks around the one that it grows from must be among these.
    pub beside: BlockList,
    /// All the blocks around the plant itself must be among these.
    pub only_beside: BlockList,
}

impl Plant {
    #[inline]
    pub fn takes_root_in(&self, soil: BlockId, blocks: &BlockTable) -> bool {
        let is_firm = blocks.kind(soil) == BlockKind::Solid || self.perches.contains(&soil);
        self.on.accepts(soil) && (is_firm || matches!(self.footing.habitat, Habitat::WaterSurface | Habitat::Hanging))
    }
}

#[derive(Clone, Debug)]
pub struct Ore {
    /// Each block that it can be, with the rocks in which it is that block.
    pub swaps: Vec<(BlockId, BlockList)>,
    pub shape: OreShape,
    pub y: RangeInclusive<i32>,
    /// As [`Footing::biomes`], for its middle.
    pub biomes: Option<BiomeSet>,
}

#[derive(Clone, Copy, Debug)]
pub enum OreShape {
    /// `radius` is that of a ball with as many blocks as its blobs have on average.
    Blob {
        radius: f32,
    },
    Vein {
        steps: i32,
        thickness: i32,
    },
}

/// A fallen trunk.
#[derive(Clone, Debug)]
pub struct Log {
    pub block: BlockId,
    pub length: RangeInclusive<i32>,
    pub on: BlockList,
    pub footing: Footing,
}

#[derive(Clone, Debug)]
pub struct Boulder {
    pub block: BlockId,
    pub radius: RangeInclusive<i32>,
    pub on: BlockList,
    pub footing: Footing,
}

#[derive(Clone, Debug)]
pub struct Template {
    pub stamp: Stamp,
    /// How many layers are in the ground.
    pub sink: i32,
    /// What fills any gap between the lowest layer and the ground.
    pub foundation: Option<BlockId>,
    pub on: BlockList,
    /// Whether trees, plants, boulders and other structures stay out of the box around it.
    pub keeps_clear: bool,
}

/// A structure's blocks.
#[derive(Clone, Debug)]
pub struct Stamp {
    pub pieces: Vec<Piece>,
}

/// A run of one block in a stamp.
#[derive(Clone, Debug)]
pub struct Piece {
    /// From the stamp's middle, along x and z.
    pub offset: [i32; 2],
    pub layers: Range<i32>,
    pub block: BlockId,
}
