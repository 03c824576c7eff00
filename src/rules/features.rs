//! What is scattered over the ground.

use std::ops::{Range, RangeInclusive};

use super::biomes::BiomeSet;
use super::blocks::BlockList;
use super::builders::PluginFields;
use crate::chunk::BlockId;
use crate::field::Id;

/// A feature is tried once, at a random column, in each square cell of the world.
#[derive(Clone, Debug)]
pub struct FeatureRule {
    /// The side of a cell.
    pub spacing: i32,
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
    Template(Template),
    Plugin(PluginFields),
}

impl Form {
    /// Every block that it may place, or `None` for a plug-in, which may place any.
    pub fn blocks(&self) -> Option<Vec<BlockId>> {
        Some(match self {
            Self::Tree(tree) => vec![tree.trunk, tree.leaves],
            Self::Plant(plant) => plant.blocks.clone(),
            Self::Ore(Ore { block, .. }) | Self::Boulder(Boulder { block, .. }) => vec![*block],
            Self::Template(it) => it.stamp.pieces.iter().map(|piece| piece.block).chain(it.foundation).collect(),
            Self::Plugin(_) => return None,
        })
    }
}

#[derive(Clone, Debug)]
pub struct Tree {
    pub shape: TreeShape,
    pub trunk: BlockId,
    pub leaves: BlockId,
    pub height: RangeInclusive<i32>,
    pub radius: RangeInclusive<i32>,
    pub on: BlockList,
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
}

#[derive(Clone, Debug)]
pub struct Plant {
    /// One of these is drawn for each plant.
    pub blocks: Vec<BlockId>,
    pub height: RangeInclusive<i32>,
    pub habitat: Habitat,
    pub on: BlockList,
    /// One of the four blocks around the one that it grows from must be among these.
    pub beside: BlockList,
    /// All the blocks around the plant itself must be among these.
    pub only_beside: BlockList,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Habitat {
    Land,
    Water,
    CaveFloor,
    CaveRoof,
}

#[derive(Clone, Debug)]
pub struct Ore {
    pub block: BlockId,
    /// The radius of a ball with as many blocks as its blobs have on average.
    pub radius: f32,
    pub y: RangeInclusive<i32>,
    pub replaces: BlockList,
}

#[derive(Clone, Debug)]
pub struct Boulder {
    pub block: BlockId,
    pub radius: RangeInclusive<i32>,
    pub on: BlockList,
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
