//! Fills containers.

use std::sync::Arc;

use indexmap::IndexMap;

use crate::chunk::{BlockEntity, GameLoot, Item};
use crate::rules::{CHEST_SLOTS, Loot, LootTable};
use crate::terrain::dice::Dice;

/// A block's `own` entity, with `loot` if it has no items. A game's table gets a seed from the block's `dice`.
pub fn filled(
    own: Option<&Arc<BlockEntity>>,
    loot: Option<&Loot>,
    tables: &IndexMap<String, LootTable>,
    mut dice: Dice,
) -> Option<Arc<BlockEntity>> {
    let loot = loot.filter(|_| own.is_none_or(|own| own.items.is_empty()));
    if loot.is_none() && own.is_none_or(|own| own.loot.is_none()) {
        return own.cloned();
    }
    let mut entity = own.map_or_else(BlockEntity::default, |own| (**own).clone());
    match loot {
        Some(Loot::Own(table)) => (entity.items, entity.loot) = (draw(&tables[*table], &mut dice), None),
        Some(Loot::Game(table)) => entity.loot = Some(GameLoot::new(table, 0)),
        None => {}
    }
    // The game takes 0 for no seed.
    entity.loot.iter_mut().for_each(|loot| loot.seed = dice.long() as i64 | 1);
    Some(entity).filter(|entity| *entity != BlockEntity::default()).map(Arc::new)
}

/// Each stack goes into a random slot.
fn draw(table: &LootTable, dice: &mut Dice) -> Vec<Item> {
    let (mut free, mut items) = (Vec::from_iter(0..CHEST_SLOTS as u8), Vec::new());
    for _ in 0..dice.between(table.rolls.clone()) {
        let (slot, item) =
            (free.remove(dice.between(0..=free.len() as i32 - 1) as usize), table.items.draw(|| dice.unit()));
        items.push(Item {
            data: item.data.clone(),
            ..Item::new(slot, &item.name, dice.between(item.count.clone()) as u16)
        });
    }
    items.sort_by_key(|item| item.slot);
    items
}
