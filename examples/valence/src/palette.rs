//! Terrane's blocks, biomes and chunks as Valence's.

use std::error::Error;

use terrane::{BlockId, World};
use valence::prelude::*;

/// What the names of Minecraft's own blocks and items start with, in the world.
pub const PREFIX: &str = "minecraft:";

/// The name by which the world knows one of Minecraft's states.
pub fn name_of(state: BlockState) -> String {
    let pair = |&key: &PropName| Some(format!("{}={}", key.to_str(), state.get(key)?.to_str()));
    format!(
        "{PREFIX}{}[{}]",
        state.to_kind().to_str(),
        Vec::from_iter(state.to_kind().props().iter().filter_map(pair)).join(",")
    )
}

/// Minecraft's block and biome for each of the world's, by id.
#[derive(Resource)]
pub struct Palette {
    blocks: Vec<BlockState>,
    biomes: Vec<BiomeId>,
    renames: serde_json::Value,
}

impl Palette {
    /// A name means the same in both unless `renames.json` says otherwise.
    pub fn new(world: &World, registry: &BiomeRegistry) -> Result<Self, Box<dyn Error>> {
        let renames: serde_json::Value = serde_json::from_str(include_str!("../renames.json"))?;
        let biomes = world.biomes().map(|biome| {
            let name = Ident::new(renames["biomes"][biome.name()].as_str().unwrap_or(biome.name()).to_owned()).ok();
            let found = name.and_then(|name| registry.index_of(name.as_str_ident()));
            found.ok_or_else(|| format!("Minecraft has no `{}`; add it to renames.json", biome.name()))
        });
        Ok(Self { blocks: Vec::new(), biomes: biomes.collect::<Result<_, _>>()?, renames })
    }

    /// The world gains states as players place them, and as saved chunks are read.
    pub fn catch_up(&mut self, world: &World) {
        for block in world.blocks().skip(self.blocks.len()) {
            let name = self.renames["blocks"][block.base_name()].as_str().unwrap_or(block.base_name());
            let kind = BlockKind::from_str(name.trim_start_matches(PREFIX)).unwrap_or_else(|| {
                eprintln!("warning: Minecraft has no `{name}`; add it to renames.json");
                BlockKind::Stone
            });
            let properties =
                block.properties().filter_map(|(key, value)| PropName::from_str(key).zip(PropValue::from_str(value)));
            self.blocks.push(properties.fold(kind.to_state(), |state, (key, value)| state.set(key, value)));
        }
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
                        converted.set_block(index % 16, (y - floor) as u32, index / 16, self.state(run.block));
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
