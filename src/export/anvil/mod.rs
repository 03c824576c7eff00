//! Minecraft Java's saves, in the layout of 1.21.1.

mod chunk;
mod level;

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::LazyLock;

use indexmap::IndexSet;

use super::Mapping;
use super::game::{Encoded, Facts, Game, Level, RegionWriter};
use super::palette::Palette;
use crate::chunk::{Area, Chunk, RegionPos};
use crate::job::JobError;
use crate::store::{NewFile, StoreError, create_folder, file_names, remove, sweep};
use crate::world::{State, World};

const DATA_VERSION: i32 = 3955;
const REGIONS: &str = "region";

/// A region file is made of these. The first lists each chunk's, and the second holds their times.
const SECTOR: usize = 4096;

/// Before a chunk's bytes stand their length and this tag.
const ZLIB: u8 = 2;
const CHUNK_HEADER: usize = 5;

static BUILT_IN: LazyLock<Mapping> =
    LazyLock::new(|| Mapping::parse(include_str!("mapping.toml")).expect("the built-in mapping is valid"));

pub struct Anvil {
    world: World,
    blocks: Palette<State>,
    biomes: Palette<String>,
    unmapped_biomes: Vec<String>,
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

fn file_name(RegionPos { x, z }: RegionPos) -> String {
    format!("r.{x}.{z}.mca")
}

fn region_file(chunks: &[Encoded]) -> Result<Vec<u8>, JobError> {
    let mut file = vec![0; 2 * SECTOR];
    for Encoded { position, pieces } in chunks {
        let (bytes, first) = (&pieces[0], file.len() / SECTOR);
        let sectors = u8::try_from((CHUNK_HEADER + bytes.len()).div_ceil(SECTOR)).map_err(|_| {
            JobError::Refused(format!("chunk {position} has too many kinds of block for the 1 MiB that it may take"))
        })?;
        let place = (first as u32) << 8 | u32::from(sectors);
        file[4 * usize::from(position.slot())..][..4].copy_from_slice(&place.to_be_bytes());
        file.extend((bytes.len() as u32 + 1).to_be_bytes().into_iter().chain([ZLIB]));
        file.extend(bytes);
        file.resize(file.len().next_multiple_of(SECTOR), 0);
    }
    Ok(file)
}

impl Game for Anvil {
    fn targets(&self) -> serde_json::Value {
        serde_json::json!([self.blocks.describe(), self.biomes.describe()])
    }

    fn warning(&self) -> Option<String> {
        let (first, all) = (self.unmapped_biomes.first()?, self.unmapped_biomes.join(", "));
        let line = format!("\"{first}\" = \"taiga\"");
        Some(format!("these biomes become plains: {all}; under `[export.anvil.biomes]`, add lines such as `{line}`"))
    }

    fn encoder(&self) -> Box<dyn FnMut(&Chunk) -> Encoded + Send + '_> {
        let mut encoder = chunk::Encoder::new(self);
        Box::new(move |chunk| Encoded { position: chunk.position(), pieces: vec![encoder.encode(chunk)] })
    }

    fn stored_bytes(&self, chunk: &Encoded) -> u64 {
        (CHUNK_HEADER + chunk.pieces[0].len()).next_multiple_of(SECTOR) as u64
    }

    fn saved_regions(&self, folder: &Path, _: Area) -> Result<BTreeSet<RegionPos>, StoreError> {
        let parse = |name: &String| {
            let (x, z) = name.strip_prefix("r.")?.strip_suffix(".mca")?.split_once('.')?;
            Some(RegionPos::new(x.parse().ok()?, z.parse().ok()?)).filter(|region| region.exists())
        };
        Ok(file_names(&folder.join(REGIONS))?.iter().filter_map(parse).collect())
    }

    fn clear(&self, folder: &Path) -> Result<(), StoreError> {
        let regions = folder.join(REGIONS);
        file_names(&regions)?.iter().try_for_each(|name| remove(&regions.join(name)))
    }

    fn writer(&self, folder: &Path) -> Result<RegionWriter<'_>, StoreError> {
        let regions = folder.join(REGIONS);
        create_folder(&regions)?;
        sweep(&regions);
        Ok(Box::new(move |region, chunks| {
            Ok(NewFile::replace(&regions.join(file_name(region)), &region_file(chunks)?)?)
        }))
    }

    fn finish(&self, folder: &Path, level: &Level<'_>) -> Result<(), StoreError> {
        NewFile::replace(&folder.join(Self::FACTS.key_file), &level::encode(level))
    }
}
