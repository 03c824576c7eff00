//! Writes edited chunks to the folder.

use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::ProviderError;
use super::shared::Shared;
use crate::chunk::Chunk;
use crate::store::EditWriter;

/// The least time between a save that fails and the next.
const RETRY_DELAY: Duration = Duration::from_secs(1);

pub struct Saver {
    shared: Arc<Shared>,
    /// Held from choosing what to save until it is on disk, so that an older version never lands on a newer.
    writer: Mutex<EditWriter>,
}

impl Saver {
    pub fn new(shared: Arc<Shared>, writer: EditWriter) -> Self {
        Self { shared, writer: Mutex::new(writer) }
    }

    /// Saves whenever there have been edits, until the provider is dropped.
    pub fn serve(&self) {
        let mut least_delay = Duration::ZERO;
        while self.await_edits(least_delay) {
            least_delay = if self.save().is_ok() { Duration::ZERO } else { RETRY_DELAY };
        }
    }

    /// Waits for an edit, and then for the delay, in which others can join it. False once the provider is dropped.
    fn await_edits(&self, least_delay: Duration) -> bool {
        let (edited, mut tracker) = (&self.shared.edited, self.shared.lock());
        edited.wait_while(&mut tracker, |tracker| !tracker.is_closed && tracker.cache.status().unsaved == 0);
        let since = Instant::now();
        while let Some(left) =
            tracker.save_delay.max(least_delay).checked_sub(since.elapsed()).filter(|_| !tracker.is_closed)
        {
            edited.wait_for(&mut tracker, left);
        }
        !tracker.is_closed
    }

    /// Saves every edit so far. A region that fails does not keep the others from being saved.
    pub fn save(&self) -> Result<(), ProviderError> {
        let writer = self.writer.lock();
        let mut unsaved = self.shared.lock().cache.unsaved();
        let region_of = |chunk: &Arc<Chunk>| chunk.position().region();
        unsaved.sort_by_key(region_of);
        let mut result = Ok(());
        for chunks in unsaved.chunk_by(|a, b| region_of(a) == region_of(b)) {
            match writer.save(region_of(&chunks[0]), chunks.iter().map(Arc::as_ref)) {
                Ok(()) => chunks.iter().for_each(|chunk| self.note_saved(chunk)),
                Err(error) => result = result.and(Err(error.into())),
            }
        }
        self.shared.lock().save_failure = result.clone().err();
        result
    }

    /// A chunk that has been edited again meanwhile is still unsaved.
    fn note_saved(&self, saved: &Arc<Chunk>) {
        self.shared.lock().cache.update(saved.position(), |slot| slot.is_unsaved &= !slot.has(saved));
    }
}
