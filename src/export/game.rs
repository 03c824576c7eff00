//! What an export needs to know of a game.

use std::collections::BTreeSet;
use std::ops::RangeInclusive;
use std::path::Path;

use crate::chunk::{Area, BlockPos, Chunk, ChunkPos, RegionPos};
use crate::job::JobError;
use crate::store::StoreError;
use crate::world::{Seed, World};

/// What is the same for every save in a format.
pub struct Facts {
    pub game: &'static str,
    /// Its name in `[export.NAME]`.
    pub table: &'static str,
    /// The file by which the game knows a save. It is written last.
    pub key_file: &'static str,
    pub heights: RangeInclusive<i32>,
    /// Blocks along x and z are from minus this up to, but excluding, this. It is a whole number of chunks.
    pub border: i32,
}

impl Facts {
    /// Refuses a world or an area that the game cannot hold.
    pub fn check(&self, world: &World, area: Area) -> Result<(), JobError> {
        let (Self { game, border, .. }, (floor, ceiling)) = (self, self.heights.clone().into_inner());
        let (min_y, max_y) = world.heights().into_inner();
        let lines = [
            (!self.heights.contains(&min_y)).then(|| format!("\n  min_y = {floor}")),
            (!self.heights.contains(&max_y)).then(|| format!("\n  max_y = {ceiling}")),
        ];
        if lines.iter().any(Option::is_some) {
            let lines = String::from_iter(lines.into_iter().flatten());
            return Err(JobError::Refused(format!(
                "{game} holds heights from {floor} to {ceiling}, but the world reaches from {min_y} to {max_y}; at \
                 the top of the world file, set{lines}"
            )));
        }
        let center = [area.center().x, area.center().z].map(i64::from);
        match center.map(|middle| i64::from(*border) - middle.abs()).into_iter().min().unwrap_or(0) {
            room if room >= area.radius().into() => Ok(()),
            room => {
                let change =
                    if room > 0 { format!("use a radius of at most {room}") } else { "move its center".into() };
                Err(JobError::Refused(format!("the area reaches past {game}'s border at ±{border}; {change}")))
            }
        }
    }
}

/// A chunk as a game holds it.
pub struct Encoded {
    pub position: ChunkPos,
    /// One piece, or one for each section from the floor up.
    pub pieces: Vec<Vec<u8>>,
}

/// What a save says beside its chunks.
pub struct Level<'a> {
    pub name: &'a str,
    pub seed: Seed,
    pub sea_level: i32,
    pub spawn: BlockPos,
}

/// Saves the chunks of one region, whole or not at all. They are in the order of their slots.
pub type RegionWriter<'a> = Box<dyn Fn(RegionPos, &[Encoded]) -> Result<(), JobError> + Sync + 'a>;

/// One world in one game's terms.
pub trait Game: Send + Sync {
    /// All that it maps the world's blocks and biomes to.
    fn targets(&self) -> serde_json::Value;

    /// How many of the world's blocks it has mapped. States that come up later are not among them.
    fn known_blocks(&self) -> usize;

    /// What it had to guess.
    fn warnings(&self) -> Vec<String>;

    /// Encoders keep their memory from one chunk to the next.
    fn encoder(&self) -> Box<dyn FnMut(&Chunk) -> Encoded + Send + '_>;

    /// About how much of the disk a chunk takes.
    fn stored_bytes(&self, chunk: &Encoded) -> u64;

    /// The regions of `area` that an earlier run has saved in `folder`.
    fn saved_regions(&self, folder: &Path, area: Area) -> Result<BTreeSet<RegionPos>, StoreError>;

    /// Removes them all.
    fn clear(&self, folder: &Path) -> Result<(), StoreError>;

    fn writer(&self, folder: &Path) -> Result<RegionWriter<'_>, StoreError>;

    /// Writes all else, and the key file last.
    fn finish(&self, folder: &Path, level: &Level<'_>) -> Result<(), StoreError>;
}
