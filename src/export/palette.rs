//! A game's counterparts of a world's blocks.

use std::hash::Hash;

use indexmap::IndexSet;
use serde::Serialize;

use super::game::Facts;
use crate::job::JobError;
use crate::rules::Block;
use crate::world::World;

/// The most lines that a refusal lists.
const MOST_LINES: usize = 20;

/// Each counterpart is here once, however many blocks map to it. The first is air.
pub struct Palette<T> {
    pub targets: IndexSet<T>,
    /// By block id, the place of its target.
    pub places: Vec<u16>,
}

impl<T: Hash + Eq + Serialize> Palette<T> {
    pub fn describe(&self) -> serde_json::Value {
        serde_json::json!([Vec::from_iter(&self.targets), self.places])
    }

    /// `example` is a target, for the lines that a refusal asks for.
    pub fn new(
        world: &World,
        facts: &Facts,
        air: T,
        example: &str,
        find: impl Fn(&Block) -> Option<T>,
    ) -> Result<Self, JobError> {
        let (mut palette, mut unmapped) = (Self { targets: IndexSet::from([air]), places: vec![0] }, Vec::new());
        for block in world.blocks().skip(1) {
            match find(block) {
                Some(target) => palette.places.push(palette.targets.insert_full(target).0 as u16),
                None => unmapped.push(format!("\n  {} = \"{example}\"", key(block.name()))),
            }
        }
        if unmapped.is_empty() {
            return Ok(palette);
        }
        let more = unmapped.split_off(unmapped.len().min(MOST_LINES)).len();
        unmapped.extend((more > 0).then(|| format!("\n  # and {more} more")));
        Err(JobError::Refused(format!(
            "some blocks have no counterpart in {}; add these lines to the world file, or to a file for `--mapping`, \
             with the name that you want for each:\n  \
             [export.{}.blocks]{}",
            facts.game,
            facts.table,
            unmapped.concat()
        )))
    }
}

/// A name as TOML wants a key.
fn key(name: &str) -> String {
    let is_bare = name.chars().all(|c| c.is_ascii_alphanumeric() || c == '_');
    if is_bare { name.into() } else { serde_json::Value::from(name).to_string() }
}
