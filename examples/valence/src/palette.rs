//! Terrane's blocks, biomes and chunks as Valence's.

use std::error::Error;

use terrane::{BlockId, World};
use valence::prelude::*;

/// What the names of Minecraft's own blocks start with, in the world.
const PREFIX: &str = "minecraft:";

/// The world with a block for each of Minecraft's, so that players can build with any.
pub fn with_minecraft_blocks(world: &World) -> Result<World, terrane::WorldError> {
    let block = |kind: BlockKind| (format!("{PREFIX}{}", kind.to_str()), terrane::BlockKind::Solid, [170, 150, 130]);
    world.with_blocks(BlockKind::ALL.map(block))
}

pub fn id_of(world: &World, kind: BlockKind) -> Option<BlockId> {
    world.block_id(&format!("{PREFIX}{}", kind.to_str()))
}

/// Minecraft's block and biome for each of the world's, by id.
#[derive(Resource)]
pub struct Palette {
    blocks: Vec<BlockState>,
    biomes: Vec<BiomeId>,
}

impl Palette {
    /// A name means the same in both unless `renames.json` says otherwise.
    pub fn new(world: &World, registry: &BiomeRegistry) -> Result<Self, Box<dyn Error>> {
        let renames: serde_json::Value = serde_json::from_str(include_str!("../renames.json"))?;
        let rename = |kind: &str, name: &str| renames[kind][name].as_str().unwrap_or(name).replace(PREFIX, "");
        let unknown = |name: &str| format!("Minecraft has no `{name}`; add it to renames.json");
        let blocks = world.blocks().map(|block| {
            BlockKind::from_str(&rename("blocks", block.name()))
                .map(BlockKind::to_state)
                .ok_or_else(|| unknown(block.name()))
        });
        let biomes = world.biomes().map(|biome| {
            let name = Ident::new(rename("biomes", biome.name())).ok();
            name.and_then(|name| registry.index_of(name.as_str_ident())).ok_or_else(|| unknown(biome.name()))
        });
        Ok(Self { blocks: blocks.collect::<Result<_, _>>()?, biomes: biomes.collect::<Result<_, _>>()? })
    }

    pub fn state(&self, block: BlockId) -> BlockState {
        self.blocks[block.index()]
    }

    /// Most sections are all air, and are filled in one step.
    pub fn convert(&self, chunk: &terrane::Chunk, layer: &ChunkLayer) -> UnloadedChunk {
        let (mut converted, floor) = (UnloadedChunk::with_height(layer.height()), layer.min_y());
        for section in 0..layer.height() / 16 {
            let heights = floor + 16 * section as i32..floor + 16 * (section + 1) as i32;
            if let Some(block) = chunk.only_block(heights.clone()) {
                converted.fill_block_state_section(section, self.state(block));
                continue;
            }
            for (column, index) in chunk.columns().zip(0..) {
                for run in chunk.runs(column) {
                    for y in run.y.start.max(heights.start)..run.y.end.min(heights.end) {
                        converted.set_block_state(index % 16, (y - floor) as u32, index / 16, self.state(run.block));
                    }
                }
            }
        }
        // Minecraft has one biome for each cube of four blocks.
        for (column, index) in chunk.columns().zip(0..).filter(|(column, _)| column.x % 4 == 0 && column.z % 4 == 0) {
            let biome = self.biomes[chunk.biome(column).expect("it is the chunk's own column").index()];
            (0..layer.height() / 4).for_each(|y| _ = converted.set_biome(index % 16 / 4, y, index / 16 / 4, biome));
        }
        converted
    }
}
