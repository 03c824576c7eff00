//! Gets the chunks that are wanted: from the folder's edits, then from its regions, and otherwise from the scheduler.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Condvar;

use super::ProviderError;
use super::interest::WIDEST_BATCH;
use super::shared::{Origin, Shared};
use super::slot::Claimant;
use crate::backend::{Device, DeviceError};
use crate::chunk::{Chunk, ChunkPos};
use crate::generator::Generator;
use crate::scheduler::{Backlog, Batch, Client, batch};
use crate::store::{Reader, SavedWorld};

pub struct Loader {
    pub shared: Arc<Shared>,
    pub generator: Generator,
    pub saved: Option<SavedWorld>,
    /// The side of the widest batch.
    pub widest: i32,
    /// How many devices have had their chunks recalled.
    recalls: AtomicUsize,
}

impl Loader {
    pub fn new(shared: Arc<Shared>, generator: Generator, saved: Option<SavedWorld>) -> Self {
        Self { widest: generator.batch_side(u64::MAX).min(WIDEST_BATCH), shared, generator, saved, recalls: 0.into() }
    }

    /// Runs a job of the scheduler whenever anything is wanted, until the provider is dropped.
    pub fn serve(&self) {
        while self.await_work(&self.shared.wanted, u32::MAX) {
            // A job that ends early has lost its last device, found one wrong, or met a panic in an input. Going on
            // here finds out which chunks that fails, and still gets the others.
            if !matches!(catch(|| self.generator.serve(self, self)), Ok(Ok(_))) {
                let stranded = self.shared.lock().cache.claimed_by_job();
                stranded.into_iter().for_each(|chunk| self.load(vec![chunk]));
                self.load_next(u32::MAX);
            }
            self.recall();
        }
    }

    /// Loads what has the first rank, such as the chunk under a viewer, without waiting for the job's wide batches.
    pub fn serve_urgent(&self) {
        while self.await_work(&self.shared.urgent, 0) {
            self.load_next(0);
        }
    }

    /// Waits for a chunk of at most this `rank` to be wanted. False once the provider is dropped.
    fn await_work(&self, signal: &Condvar, rank: u32) -> bool {
        let mut tracker = self.shared.lock();
        signal.wait_while(&mut tracker, |tracker| !tracker.is_closed && !tracker.wants(rank));
        !tracker.is_closed
    }

    fn load_next(&self, rank: u32) {
        let mut tracker = self.shared.lock();
        if tracker.wants(rank)
            && let Some(batch) = tracker.claim(Claimant::Thread, self.widest)
        {
            drop(tracker);
            self.load(batch);
        }
    }

    /// Loads a batch that has been claimed, on this thread.
    pub fn load(&self, batch: Batch) {
        let unsaved = self.read(batch);
        if !unsaved.is_empty() {
            self.generate(&unsaved);
        }
        // Without a device, no job may ever come to do this.
        if !self.generator.has_devices() {
            self.recall();
        }
    }

    /// Settles the chunks that the folder has, and returns the others.
    fn read(&self, mut batch: Batch) -> Batch {
        let Some(mut reader) = self.saved.as_ref().map(Reader::new) else { return batch };
        batch.retain(|&position| {
            let Some(found) = reader.chunk(position).transpose() else { return true };
            self.shared.settle(position, Origin::Folder, found.map(Arc::new).map_err(Into::into));
            false
        });
        batch
    }

    /// If a device has been found wrong, the CPU makes every generated chunk in memory again. The game hears of those
    /// that differ as it does of an edit.
    fn recall(&self) {
        let wrong_devices = self.generator.wrong_devices();
        if self.recalls.fetch_max(wrong_devices, Relaxed) >= wrong_devices {
            return;
        }
        let (mut suspects, cpu) = (self.shared.lock().cache.without_unsaved_edits(), self.generator.on(Device::cpu()));
        if let Some(mut reader) = self.saved.as_ref().map(Reader::new) {
            suspects.retain(|&position, _| matches!(reader.chunk(position), Ok(None)));
        }
        for batch in batch::group_densely(suspects.keys().copied(), self.widest) {
            for right in catch(|| cpu.make(&batch)).into_iter().flatten().flatten() {
                let old = &suspects[&right.position()];
                if **old != right {
                    self.shared.lock().replace_chunk(old, right, |_| {});
                }
            }
        }
    }

    fn generate(&self, batch: &[ChunkPos]) {
        let settle = |position, outcome| self.shared.settle(position, Origin::Generator, outcome);
        match (catch(|| self.generator.make(batch)), batch) {
            (Ok(Ok(chunks)), _) => chunks.into_iter().for_each(|chunk| settle(chunk.position(), Ok(chunk.into()))),
            (Ok(Err(error)), _) => batch.iter().for_each(|&position| settle(position, Err(error.clone().into()))),
            (Err(payload), &[position]) => settle(position, Err(ProviderError::panic(position, payload))),
            (Err(_), _) => batch.chunks(1).for_each(|single| self.generate(single)),
        }
    }
}

/// Plug-ins share nothing with the rest but the scratch of one batch, which is set up afresh for the next.
fn catch<T>(work: impl FnOnce() -> T) -> std::thread::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
}

impl Backlog for &Loader {
    fn chunks(&self) -> u64 {
        self.shared.lock().cache.wanted() as u64
    }

    fn next_size(&mut self) -> Option<usize> {
        // The job must end for a recall, however much is wanted.
        if self.generator.wrong_devices() > self.recalls.load(Relaxed) {
            return None;
        }
        let mut tracker = self.shared.lock();
        let side = tracker.most_wanted()?.1.batch_side().min(self.widest);
        Some(tracker.cache.wanted().min((side * side) as usize))
    }

    fn take(&mut self) -> Option<Batch> {
        self.shared.lock().claim(Claimant::Job, self.widest)
    }

    fn withdraws(&mut self, batch: &Batch) -> bool {
        self.shared.lock().withdraw(batch)
    }
}

impl Client<DeviceError> for Loader {
    fn sift(&self, batch: Batch) -> Result<Batch, DeviceError> {
        Ok(self.read(batch))
    }

    fn deliver(&self, batch: &Batch, chunks: &mut dyn Iterator<Item = Chunk>) -> Result<(), DeviceError> {
        for (index, &position) in batch.iter().enumerate() {
            if self.shared.lock().withdraw(&batch[index..]) {
                break;
            }
            match catch(|| Arc::new(chunks.next().expect("each position has a chunk"))) {
                Ok(chunk) => self.shared.settle(position, Origin::Generator, Ok(chunk)),
                // Making it alone tells a plug-in's panic from a device's nonsense.
                Err(_) => self.generate(&[position]),
            }
        }
        Ok(())
    }
}
