//! A world's blocks and biomes in Minecraft's terms.

use std::sync::LazyLock;

use indexmap::IndexSet;

use crate::export::game::Facts;
use crate::export::palette::Palette;
use crate::job::JobError;
use crate::world::{Mapping, State, World};

pub const DATA_VERSION: i32 = 3955;

static BUILT_IN: LazyLock<Mapping> =
    LazyLock::new(|| Mapping::parse(include_str!("mapping.toml")).expect("the built-in mapping is valid"));

pub struct Anvil {
    pub world: World,
    pub blocks: Palette<State>,
    pub biomes: Palette<String>,
    pub unmapped_biomes: Vec<String>,
}

impl Anvil {
    pub const FACTS: Facts =
        Facts { game: "Minecraft", table: "anvil", key_file: "level.dat", heights: -64..=319, border: 29_999_984 };

    pub fn new(world: &World, [first, second]: [&Mapping; 2]) -> Result<Self, JobError> {
        let (mappings, air) = ([first, second, &BUILT_IN], State::parse("air").expect("it is a name"));
        let blocks = Palette::new(world, &Self::FACTS, air, "minecraft:stone", |block| {
            let mapped = mappings.iter().find_map(|mapping| mapping.states.get(block.name()).cloned());
            mapped.or_else(|| State::parse(block.name()).filter(|_| block.name().starts_with("minecraft:")))
        })?;
        let (mut biomes, mut unmapped_biomes) = (Palette { targets: IndexSet::new(), places: Vec::new() }, Vec::new());
        for biome in world.biomes() {
            let mapped = mappings.iter().find_map(|mapping| mapping.biomes.get(biome.name()));
            unmapped_biomes.extend(mapped.is_none().then(|| biome.name().into()));
            let name = mapped.unwrap_or(&BUILT_IN.biomes["plains"]).name.clone();
            biomes.places.push(biomes.targets.insert_full(name).0 as u16);
        }
        Ok(Self { world: world.clone(), blocks, biomes, unmapped_biomes })
    }
}
