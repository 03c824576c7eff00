//! `blocks.json`: the blocks that a game has added to its world. The list only ever grows, so ids keep their meaning.

use std::path::Path;
use std::{fs, iter};

use serde::{Deserialize, Serialize};

use super::StoreError;
use super::durable::{NewFile, if_present};
use super::locks::Lock;
use crate::rules::{Block, BlockKind};
use crate::world::World;

const FILE: &str = "blocks.json";

#[derive(Serialize, Deserialize)]
struct Listing {
    blocks: Vec<Entry>,
    checksum: u32,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    name: String,
    kind: String,
    color: [u8; 3],
}

fn checksum(blocks: &[Entry]) -> u32 {
    let bytes = blocks.iter().flat_map(|Entry { name, kind, color }| [name.as_bytes(), &[0], kind.as_bytes(), color]);
    crc32fast::hash(&Vec::from_iter(bytes).concat())
}

/// Adds the folder's blocks to its `world`.
pub fn read(folder: &Path, world: World) -> Result<World, StoreError> {
    let path = folder.join(FILE);
    let Some(bytes) = if_present(&path, fs::read(&path)).map_err(StoreError::io("read", &path))? else {
        return Ok(world);
    };
    let listing: Listing = serde_json::from_slice(&bytes).map_err(|error| StoreError::damaged(&path, error))?;
    if checksum(&listing.blocks) != listing.checksum {
        return Err(StoreError::damaged(&path, "its checksum does not match"));
    }
    let blocks = listing.blocks.iter().map(|Entry { name, kind, color }| {
        Some((name, BlockKind::NAMED.iter().find(|known| known.0 == kind)?.1, *color))
    });
    let blocks = Option::<Vec<_>>::from_iter(blocks).ok_or_else(|| StoreError::TooNew { path: path.clone() })?;
    world.with_blocks(blocks).map_err(|error| StoreError::damaged(&path, error))
}

/// Makes `world`'s list the folder's, if it goes on from that one.
pub fn extend(folder: &Path, world: &World) -> Result<(), StoreError> {
    let _lock = Lock::game_blocks(folder)?;
    let saved = read(folder, world.without_game_blocks())?;
    if saved.game_blocks().len() >= world.game_blocks().len() || difference(&saved, world).is_some() {
        return Ok(());
    }
    let entry =
        |block: &Block| Entry { name: block.name().into(), kind: block.kind().name().into(), color: block.color() };
    let blocks: Vec<_> = world.game_blocks().map(entry).collect();
    let bytes = serde_json::to_vec(&Listing { checksum: checksum(&blocks), blocks }).expect("the keys are text");
    NewFile::replace(&folder.join(FILE), &bytes)
}

/// The first id that stands for one block in `saved` and for another in `new`.
pub fn difference(saved: &World, new: &World) -> Option<String> {
    let describe = |block: &Block| format!("`{}` ({})", block.name(), block.kind().name());
    let mut pairs = iter::zip(saved.game_blocks().map(describe), new.game_blocks().map(describe));
    let (old, new) = pairs.find(|(old, new)| old != new)?;
    Some(format!("the game's block {old} has become {new}; new blocks go at the end of the list"))
}
