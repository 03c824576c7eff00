//! The slots of all chunks that are in memory or in use, and the indexes over them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use super::pages::Pages;
use super::slot::{Claimant, News, Slot, State};
use super::{ProviderEvent, ProviderStatus};
use crate::chunk::{Chunk, ChunkPos};

#[derive(Default)]
pub struct Cache {
    slots: Pages,
    indexes: Indexes,
    /// The kind of news whose turn it is.
    turn: usize,
    budget: usize,
}

#[derive(Default)]
struct Indexes {
    /// The chunks that may be evicted, by when they were last used.
    spare: BTreeMap<u64, ChunkPos>,
    clock: u64,
    unsaved: BTreeSet<ChunkPos>,
    /// The chunks with each kind of [`News`], in the order of telling.
    news: [BTreeSet<(u64, ChunkPos)>; 3],
    claimed_by_job: BTreeSet<ChunkPos>,
    wanted: usize,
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

    /// How many chunks are wanted.
    pub fn wanted(&self) -> usize {
        self.indexes.wanted
    }

    pub fn claimed_by_job(&self) -> Vec<ChunkPos> {
        self.indexes.claimed_by_job.iter().copied().collect()
    }

    /// The chunks whose arrival has yet to be told.
    pub fn arrivals(&self) -> impl Iterator<Item = ChunkPos> {
        self.indexes.news[News::Arrived as usize].iter().map(|&(_, position)| position)
    }

    pub fn unsaved(&self) -> Vec<Arc<Chunk>> {
        self.indexes.unsaved.iter().filter_map(|&position| self.slot(position)?.chunk().cloned()).collect()
    }

    pub fn without_unsaved_edits(&self) -> BTreeMap<ChunkPos, Arc<Chunk>> {
        let slots = self.slots().filter(|(_, slot)| !slot.is_unsaved);
        slots.filter_map(|(position, slot)| Some((position, slot.chunk()?.clone()))).collect()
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

    /// The kinds of news take turns. So new chunks wait neither for a stream of edits, nor for the old ones to go.
    pub fn next_event(&mut self) -> Option<ProviderEvent> {
        let news = &self.indexes.news;
        let mut kinds = (self.turn..self.turn + news.len()).map(|kind| kind % news.len());
        let (kind, position) = kinds.find_map(|kind| Some((kind, news[kind].first()?.1)))?;
        self.turn = kind + 1;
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
        count(&mut self.wanted, slot.is_wanted().into());
        if let Some((kind, place)) = slot.news() {
            set_member(&mut self.news[kind as usize], (place, position), is_listed);
        }
        if let State::Loading(Claimant::Job) = slot.state {
            set_member(&mut self.claimed_by_job, position, is_listed);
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
