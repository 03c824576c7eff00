//! Luanti's worlds, with map blocks of format 29 in SQLite.

mod block;
mod map;
mod metadata;
mod mineclone;
mod minetest;
mod settings;
mod target;
mod terms;

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension};

use super::destination::Destination;
use super::draft::Draft;
use super::game::{Encoded, Encoder, Game, Holder, Level, Played, RegionWriter};
use crate::chunk::{Area, Chunk, ChunkPos, RegionPos};
use crate::store::StoreError;
use map::{MAP, Map};
pub use terms::Luanti;
use terms::SETTINGS;

/// About what SQLite adds to a row, as a number of bytes and a share of the rest.
const ROW_BYTES: u64 = 12;
const SLACK: u64 = 8;

impl Luanti {
    /// The key of a chunk's map block, counted from the lowest.
    fn key(&self, ChunkPos { x, z }: ChunkPos, block: usize) -> i64 {
        ((-1 - i64::from(z)) * 4096 + i64::from(self.lowest) + block as i64) * 4096 + i64::from(x)
    }

    fn write_region(&self, map: &mut Connection, chunks: &[Encoded]) -> rusqlite::Result<()> {
        let blocks = chunks
            .iter()
            .flat_map(|chunk| chunk.pieces.iter().enumerate().map(|(n, it)| (self.key(chunk.position, n), it)));
        let (mut rows, transaction) = (Vec::from_iter(blocks), map.transaction()?);
        rows.sort_unstable_by_key(|row| row.0);
        let mut insert = transaction.prepare("INSERT OR REPLACE INTO blocks VALUES (?, ?)")?;
        rows.into_iter().try_for_each(|row| insert.execute(row).map(drop))?;
        drop(insert);
        transaction.commit()
    }
}

struct PlayedWorld<'a>(&'a Luanti, Mutex<Map>);

impl Played for PlayedWorld<'_> {
    fn holders(&self, _: RegionPos, chunks: &[ChunkPos]) -> Result<Vec<Holder>, StoreError> {
        let Self(luanti, map) = self;
        map.lock().run("read", |map| {
            let mut query = map.prepare("SELECT data FROM blocks WHERE pos = ?")?;
            let holder = |&chunk: &ChunkPos| {
                let mut of_block = |n| {
                    query
                        .query_row([luanti.key(chunk, n)], |row| Ok(block::holder(&row.get::<_, Vec<u8>>(0)?)))
                        .optional()
                };
                let mut holders = (0..luanti.height).filter_map(|n| of_block(n).transpose());
                holders.find(|it| !matches!(it, Ok(Holder::Nobody))).unwrap_or(Ok(Holder::Nobody))
            };
            chunks.iter().map(holder).collect()
        })
    }

    fn add(&self, _: RegionPos, chunks: &[Encoded]) -> Result<(), StoreError> {
        self.1.lock().run("write", |map| self.0.write_region(map, chunks))
    }

    /// The border is wherever the map blocks end.
    fn surround(&self, _: &[Area]) -> Result<(), StoreError> {
        Ok(())
    }
}

impl Game for Luanti {
    fn targets(&self) -> serde_json::Value {
        serde_json::json!([self.nodes.describe(self.world.rules.blocks.fixed.len()), self.items])
    }

    fn known_blocks(&self) -> usize {
        self.nodes.places.len()
    }

    fn warnings(&self) -> Vec<String> {
        self.block_warnings(|_| true).chain(self.item_warnings()).collect()
    }

    fn draft(&self, chunk: Chunk) -> Draft {
        self.drafted(chunk)
    }

    fn encoder(&self) -> Encoder<'_> {
        let mut encoder = block::Encoder::new(self);
        Box::new(move |around| Encoded { position: around.own().chunk.position(), pieces: encoder.encode(around) })
    }

    fn stored_bytes(&self, chunk: &Encoded) -> u64 {
        let bytes: u64 = chunk.pieces.iter().map(|piece| piece.len() as u64 + ROW_BYTES).sum();
        bytes + bytes / SLACK
    }

    /// A region is one transaction, so any of its rows tells.
    fn saved_regions(&self, folder: &Path, area: Area) -> Result<BTreeSet<RegionPos>, StoreError> {
        let find = |map: &mut Connection| {
            let (mut query, mut saved) = (map.prepare("SELECT 1 FROM blocks WHERE pos = ?")?, BTreeSet::new());
            for chunk in area.regions().filter_map(|region| area.chunks_in(region).next()) {
                saved.extend(query.exists([self.key(chunk, 0)])?.then_some(chunk.region()));
            }
            Ok(saved)
        };
        if folder.join(MAP).exists() { Map::open(folder)?.run("read", find) } else { Ok(BTreeSet::new()) }
    }

    fn clear(&self, folder: &Path) -> Result<(), StoreError> {
        Map::open(folder)?.run("write", |map| map.execute("DELETE FROM blocks", []).map(drop))
    }

    fn writer(&self, folder: &Path) -> Result<RegionWriter<'_>, StoreError> {
        let map = Mutex::new(Map::open(folder)?);
        Ok(Box::new(move |_, chunks| map.lock().run("write", |map| self.write_region(map, chunks))))
    }

    fn open_played(&self, folder: &Path) -> Result<Box<dyn Played + '_>, StoreError> {
        let path = folder.join(SETTINGS);
        let settings = fs::read_to_string(&path).map_err(StoreError::io("read", &path))?;
        let mut pairs =
            settings.lines().filter_map(|line| line.split_once('=')).map(|(key, value)| (key.trim(), value.trim()));
        if let Some((_, backend)) = pairs.find(|&(key, value)| key == "backend" && value != "sqlite3") {
            let differences = vec![format!("its map has been moved from sqlite3 to {backend}")];
            return Err(StoreError::OtherSave { folder: folder.into(), differences });
        }
        Ok(Box::new(PlayedWorld(self, Map::open_alone(folder)?.into())))
    }

    fn finish(&self, Destination { folder, .. }: &Destination, level: &Level<'_>) -> Result<(), StoreError> {
        Map::open(folder)?.finish()?;
        settings::write(self.game, folder, level)
    }
}
