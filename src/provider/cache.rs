//! The slots of all chunks that are in memory or in use, and the indexes over them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::pages::Pages;
use super::slot::{News, Slot, State};
use super::{Event, ProviderStatus};
use crate::chunk::{Chunk, ChunkPos};

#[derive(Default)]
pub struct Cache {
    slots: Pages,
    indexes: Indexes,
    /// Whether the last event was about a chunk that is held.
    told_of_held: bool,
    budget: usize,
}

#[derive(Default)]
struct Indexes {
    /// The chunks that may be evicted, by when they were last used.
    spare: BTreeMap<u64, ChunkPos>,
    clock: u64,
    unsaved: BTreeSet<ChunkPos>,
    /// The chunks with [`News`] of each kind.
    held_news: BTreeSet<(u32, ChunkPos)>,
    unloaded_news: BTreeSet<ChunkPos>,
    status: ProviderStatus,
}

impl Cache {
    pub fn slot(&self, position: ChunkPos) -> Option<&Slot> {
        self.slots.get(position)
    }

    pub fn slots(&self) -> impl Iterator<Item = (ChunkPos, &Slot)> {
        self.slots.iter()
    }

    /// All but the totals of what has been loaded.
    pub fn status(&self) -> ProviderStatus {
        self.indexes.status
    }

    pub fn is_wanted(&self, position: ChunkPos) -> bool {
        self.slot(position).is_some_and(Slot::is_wanted)
    }

    pub fn unsaved(&self) -> Vec<Arc<Chunk>> {
        self.indexes.unsaved.iter().filter_map(|&position| self.slot(position)?.chunk().cloned()).collect()
    }

    pub fn set_budget(&mut self, bytes: usize) {
        self.budget = bytes;
        self.evict();
    }

    /// The one way to change a slot.
    pub fn update<T>(&mut self, position: ChunkPos, change: impl FnOnce(&mut Slot) -> T) -> T {
        let result = self.reindex(position, change);
        self.evict();
        result
    }

    fn evict(&mut self) {
        while self.indexes.status.bytes > self.budget
            && let Some((_, &oldest)) = self.indexes.spare.first_key_value()
        {
            self.reindex(oldest, |slot| slot.state = State::Absent);
        }
    }

    fn reindex<T>(&mut self, position: ChunkPos, change: impl FnOnce(&mut Slot) -> T) -> T {
        self.slots.change(position, |slot| {
            self.indexes.list(position, slot, false);
            let result = change(slot);
            slot.forgive();
            self.indexes.list(position, slot, true);
            self.indexes.list_as_spare(position, slot);
            result
        })
    }

    /// The two kinds of news take turns. So after a teleport neither the new chunks nor the old wait for the others.
    pub fn next_event(&mut self) -> Option<Event> {
        let held = self.indexes.held_news.first().map(|&(_, position)| position);
        let unloaded = self.indexes.unloaded_news.first().copied();
        let position = if self.told_of_held { unloaded.or(held) } else { held.or(unloaded) }?;
        self.told_of_held = held == Some(position);
        Some(self.update(position, |slot| slot.tell(position)))
    }
}

impl Indexes {
    /// Enters a slot wherever it belongs, or takes it out again.
    fn list(&mut self, position: ChunkPos, slot: &Slot, is_listed: bool) {
        let count = |total: &mut usize, part: usize| *total = if is_listed { *total + part } else { *total - part };
        count(&mut self.status.chunks, slot.chunk().is_some().into());
        count(&mut self.status.bytes, slot.bytes());
        count(&mut self.status.waiting, slot.is_waiting().into());
        count(&mut self.status.unsaved, slot.is_unsaved.into());
        match slot.news() {
            Some(News::Held(rank)) => set_member(&mut self.held_news, (rank, position), is_listed),
            Some(News::Unloaded) => set_member(&mut self.unloaded_news, position, is_listed),
            None => {}
        }
        if slot.is_unsaved {
            set_member(&mut self.unsaved, position, is_listed);
        }
    }

    fn list_as_spare(&mut self, position: ChunkPos, slot: &mut Slot) {
        match (slot.spare_since, slot.is_spare()) {
            (None, true) => {
                self.clock += 1;
                self.spare.insert(*slot.spare_since.insert(self.clock), position);
            }
            (Some(since), false) => {
                self.spare.remove(&since);
                slot.spare_since = None;
            }
            _ => {}
        }
    }
}

fn set_member<T: Ord>(set: &mut BTreeSet<T>, item: T, is_member: bool) {
    if is_member {
        set.insert(item);
    } else {
        set.remove(&item);
    }
}
