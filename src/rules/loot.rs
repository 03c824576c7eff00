//! What fills chests.

use std::ops::RangeInclusive;

use super::weighted::Weighted;
use crate::chunk::ValueMap;

/// The slots of a chest in Minecraft. Luanti's has a few more.
pub const CHEST_SLOTS: i32 = 27;

#[derive(Clone, Debug)]
pub enum Loot {
    /// The place of one of the world's tables.
    Own(usize),
    /// The name of one of the game's.
    Game(String),
}

#[derive(Clone, Debug)]
pub struct LootTable {
    /// How many stacks are drawn.
    pub rolls: RangeInclusive<i32>,
    pub items: Weighted<LootItem>,
}

#[derive(Clone, Debug)]
pub struct LootItem {
    pub name: String,
    pub count: RangeInclusive<i32>,
    pub data: ValueMap,
}
