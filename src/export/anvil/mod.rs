//! Minecraft Java's saves, in the layout of 1.21.1.

mod chunk;
mod level;
mod terms;

use std::collections::BTreeSet;
use std::path::Path;

use super::game::{Encoded, Game, Level, RegionWriter};
use crate::chunk::{Area, Chunk, RegionPos};
use crate::store::{NewFile, StoreError, create_folder, file_names, remove, sweep};
pub use terms::Anvil;

const REGIONS: &str = "region";

/// A region file is made of these. The first lists each chunk's, and the second holds their times.
const SECTOR: usize = 4096;

/// Before a chunk's bytes stand their length and this tag.
const ZLIB: u8 = 2;
const ELSEWHERE: u8 = 128;
const CHUNK_HEADER: usize = 5;

fn file_name(RegionPos { x, z }: RegionPos) -> String {
    format!("r.{x}.{z}.mca")
}

/// Chunks that are too large for it are written to files of their own first.
fn region_file(folder: &Path, chunks: &[Encoded]) -> Result<Vec<u8>, StoreError> {
    let mut file = vec![0; 2 * SECTOR];
    for Encoded { position, pieces } in chunks {
        let (mut bytes, mut tag, first) = (&pieces[0][..], ZLIB, file.len() / SECTOR);
        if CHUNK_HEADER + bytes.len() > usize::from(u8::MAX) * SECTOR {
            NewFile::replace(&folder.join(format!("c.{}.{}.mcc", position.x, position.z)), bytes)?;
            (bytes, tag) = (&[], ZLIB | ELSEWHERE);
        }
        let sectors = (CHUNK_HEADER + bytes.len()).div_ceil(SECTOR) as u8;
        let place = (first as u32) << 8 | u32::from(sectors);
        file[4 * usize::from(position.slot())..][..4].copy_from_slice(&place.to_be_bytes());
        file.extend((bytes.len() as u32 + 1).to_be_bytes().into_iter().chain([tag]));
        file.extend(bytes);
        file.resize(file.len().next_multiple_of(SECTOR), 0);
    }
    Ok(file)
}

impl Game for Anvil {
    fn targets(&self) -> serde_json::Value {
        let (blocks, biomes) = (self.world.rules.blocks.fixed.len(), self.biomes.places.len());
        serde_json::json!([self.blocks.describe(blocks), self.biomes.describe(biomes), self.items])
    }

    fn known_blocks(&self) -> usize {
        self.blocks.places.len()
    }

    fn warnings(&self) -> Vec<String> {
        self.block_warnings(|_| true).into_iter().chain(self.item_warnings()).chain(self.biome_warning()).collect()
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
            Ok(NewFile::replace(&regions.join(file_name(region)), &region_file(&regions, chunks)?)?)
        }))
    }

    fn finish(&self, folder: &Path, level: &Level<'_>) -> Result<(), StoreError> {
        NewFile::replace(&folder.join(Self::FACTS.key_file), &level::encode(level))
    }
}
