//! A world's biomes.

use super::block::Color;
use crate::chunk::{BiomeId, BlockId};
use crate::field::Id;

pub const MOST_BIOMES: usize = 256;

/// No cave biome comes nearer than this to the top of a column's rock, so a game's sky and grass keep their biome.
pub const CAVE_BIOME_DEPTH: i32 = 8;

/// A kind of land, sea or cave that a world has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Biome {
    pub(crate) id: BiomeId,
    pub(crate) name: String,
    pub(crate) color: Color,
    pub(crate) is_cave: bool,
}

impl Biome {
    /// The biome's number in this world's chunks.
    pub fn id(&self) -> BiomeId {
        self.id
    }

    /// The biome's name in the world file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The biome's red, green and blue on a map of biomes.
    pub fn color(&self) -> [u8; 3] {
        self.color
    }

    /// Whether it is one of the world's `[cave_biomes]`, which are never at the surface.
    pub fn is_cave(&self) -> bool {
        self.is_cave
    }
}

/// Some of a world's biomes, as a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct BiomeSet([u64; MOST_BIOMES / 64]);

impl BiomeSet {
    pub const ALL: Self = Self([u64::MAX; MOST_BIOMES / 64]);

    #[inline]
    pub fn add(&mut self, biome: u8) {
        self.0[usize::from(biome / 64)] |= 1 << (biome % 64);
    }

    #[inline]
    pub fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    #[inline]
    pub fn contains(&self, BiomeId(biome): BiomeId) -> bool {
        self.0[usize::from(biome / 64)] >> (biome % 64) & 1 == 1
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }
}

/// A column's biome is the first whose condition holds. The last one's always does.
#[derive(Clone, Debug)]
pub struct BiomeRule {
    pub condition: Id,
    /// The places of its builders among the world's, in the order in which they run.
    pub builders: Vec<usize>,
}

/// A block's cave biome is the first whose condition holds and whose heights, from `from` up to but excluding `to`, have
/// it. Its blocks are all solid, and line the rock around caves.
#[derive(Clone, Debug)]
pub struct CaveBiome {
    pub biome: BiomeId,
    pub condition: Id,
    pub from: Id,
    pub to: Id,
    /// These two go from the cave into the rock.
    pub floor: Vec<BlockId>,
    pub roof: Vec<BlockId>,
    pub wall: Option<BlockId>,
}
