//! Chests, whose items the provider saves as block entities.

use std::collections::HashMap;

use terrane::{Item, Provider};
use valence::prelude::*;

use crate::palette::PREFIX;

/// Valence's inventory for each chest that has been opened. All who open one share it.
#[derive(Default, Resource)]
pub struct Chests(HashMap<BlockPos, Entity>);

#[derive(Component)]
pub struct Chest(terrane::BlockPos);

impl Chests {
    /// `None` if the block is no chest, or is not in memory.
    pub fn open(&mut self, at: BlockPos, provider: &Provider, commands: &mut Commands) -> Option<Entity> {
        let position = terrane::BlockPos::new(at.x, at.y, at.z);
        let chunk = provider.try_get(position.chunk())?;
        chunk.block(position).filter(|&block| provider.world().block(block).base_name() == "minecraft:chest")?;
        let spawn = || {
            let mut inventory = Inventory::with_title(InventoryKind::Generic9x3, "Chest");
            let items = chunk.entity(position).into_iter().flat_map(|chest| &chest.items);
            for Item { slot, name, count, .. } in items.filter(|item| item.slot < 27) {
                let kind = ItemKind::from_str(name.trim_start_matches(PREFIX));
                inventory.set_slot((*slot).into(), kind.map(|kind| ItemStack::new(kind, (*count).min(64) as u8, None)));
            }
            commands.spawn((inventory, Chest(position))).id()
        };
        Some(*self.0.entry(at).or_insert_with(spawn))
    }

    /// For a block that has been replaced. Valence closes the window of anyone who looks into it.
    pub fn forget(&mut self, at: BlockPos, commands: &mut Commands) {
        self.0.remove(&at).into_iter().for_each(|chest| commands.entity(chest).despawn());
    }
}

pub type ChangedChests<'w, 's, 'a> = Query<'w, 's, (&'a Chest, &'a Inventory), Changed<Inventory>>;

pub fn save(chests: &ChangedChests, provider: &Provider) {
    for (Chest(position), inventory) in chests {
        let item = |(stack, slot): (Option<&ItemStack>, u8)| {
            stack.map(|stack| Item::new(slot, format!("{PREFIX}{}", stack.item.to_str()), stack.count().into()))
        };
        let items = Vec::from_iter(inventory.slots().zip(0..).filter_map(item));
        if let Err(error) = provider.update_entity(*position, |chest| chest.items.clone_from(&items)) {
            eprintln!("warning: {error}");
        }
    }
}
