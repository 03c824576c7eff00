//! A world's blocks and heights in Luanti's terms.

use std::sync::LazyLock;

use crate::chunk::CHUNK_SIDE;
use crate::export::game::Facts;
use crate::export::palette::Palette;
use crate::job::JobError;
use crate::rules::BlockKind;
use crate::world::{Mapping, Node, Passes, World};

static BUILT_IN: LazyLock<Mapping> =
    LazyLock::new(|| Mapping::parse(include_str!("mapping.toml")).expect("the built-in mapping is valid"));

pub struct Luanti {
    pub nodes: Palette<Node>,
    /// The lowest map block, and how many there are in a chunk.
    pub lowest: i32,
    pub height: usize,
    /// How far above the lowest map block's floor the world's is.
    pub above: usize,
}

impl Luanti {
    pub const FACTS: Facts =
        Facts { game: "Luanti", table: "luanti", key_file: "world.mt", heights: -30_912..=30_911, border: 30_912 };

    pub fn new(world: &World, [first, second]: [&Mapping; 2]) -> Result<Self, JobError> {
        let nodes =
            Palette::new(world, &Self::FACTS, Node::parse("air").expect("it is a name"), "default:stone", |block| {
                let mapped =
                    [first, second, &BUILT_IN].iter().find_map(|mapping| mapping.nodes.get(block.name()).cloned());
                let node =
                    mapped.or_else(|| Node::parse(block.name()).filter(|_| !block.name().starts_with("minecraft:")))?;
                let usual = match block.kind() {
                    BlockKind::Air | BlockKind::Plant => Passes::Sun,
                    BlockKind::Liquid | BlockKind::Leaves => Passes::Light,
                    BlockKind::Solid => Passes::Nothing,
                };
                Some(Node { passes: node.passes.or(Some(usual)), ..node })
            })?;
        let [lowest, highest] = [world.rules.min_y, world.rules.max_y].map(|y| y.div_euclid(CHUNK_SIDE as i32));
        let above = world.rules.min_y.rem_euclid(CHUNK_SIDE as i32) as usize;
        Ok(Self { nodes, lowest, height: (highest - lowest + 1) as usize, above })
    }
}
