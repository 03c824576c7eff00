//! Luanti's worlds, with map blocks of format 29 in SQLite.

mod block;
mod light;
mod map;
mod metadata;
mod terms;

use std::collections::BTreeSet;
use std::path::Path;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::game::{Encoded, Game, Level, RegionWriter};
use crate::chunk::{Area, BlockPos, Chunk, ChunkPos, RegionPos};
use crate::store::{NewFile, StoreError, create_folder, sweep};
use map::{MAP, Map};
pub use terms::Luanti;

const MOD: &str = "worldmods/terrane";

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

impl Game for Luanti {
    fn targets(&self) -> serde_json::Value {
        serde_json::json!([self.nodes.describe(self.world.rules.blocks.fixed.len()), self.items])
    }

    fn known_blocks(&self) -> usize {
        self.nodes.places.len()
    }

    fn warnings(&self) -> Vec<String> {
        self.block_warning(|_| true).into_iter().chain(self.item_warnings()).collect()
    }

    fn encoder(&self) -> Box<dyn FnMut(&Chunk) -> Encoded + Send + '_> {
        let mut encoder = block::Encoder::new(self);
        Box::new(move |chunk| Encoded { position: chunk.position(), pieces: encoder.encode(chunk) })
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
        Ok(Box::new(move |_, chunks| Ok(map.lock().run("write", |map| self.write_region(map, chunks))?)))
    }

    fn finish(&self, folder: &Path, level: &Level<'_>) -> Result<(), StoreError> {
        let (BlockPos { x, y, z }, sea) = (level.spawn, level.sea_level.clamp(-31_000, 31_000));
        // The game fills what is missing with sunlit air, a cube at a time. A cube of one map block has none of ours.
        let generator = format!(
            "mg_name = singlenode\nchunksize = 1\nseed = {}\nwater_level = {sea}\n[end_of_params]\n",
            level.seed
        );
        let backends = ["backend", "player_backend", "auth_backend", "mod_storage_backend"];
        let backends = backends.map(|backend| format!("{backend} = sqlite3\n")).concat();
        // Three quotes would start a text of many lines.
        let world = format!("gameid = minetest\nworld_name = {}\n{backends}", level.name.replace('"', "'"));
        create_folder(&folder.join(MOD))?;
        sweep(&folder.join(MOD));
        for (name, text) in [
            (format!("{MOD}/mod.conf"), "name = terrane\ndescription = Starts players on safe ground\n"),
            (format!("{MOD}/init.lua"), include_str!("spawn.lua")),
            (format!("{MOD}/spawn.conf"), &format!("spawn = ({x}, {y}, {})\n", -1 - z)),
            ("map_meta.txt".into(), &generator),
            (Self::FACTS.key_file.into(), &world),
        ] {
            NewFile::replace(&folder.join(name), text.as_bytes())?;
        }
        Ok(())
    }
}
