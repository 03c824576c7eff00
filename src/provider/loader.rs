//! Gets the chunks that are wanted: from the folder's edits, then from its regions, and otherwise from the scheduler.

use std::collections::BTreeMap;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use parking_lot::Condvar;

use super::ProviderError;
use super::commons::Commons;
use super::interest::WIDEST_BATCH;
use super::shared::{Origin, Shared};
use super::slot::{Claimant, Outcome};
use super::tracker::Tracker;
use crate::backend::{Device, DeviceError, Made};
use crate::chunk::{Chunk, ChunkPos};
use crate::generator::Generator;
use crate::scheduler::{Backlog, Batch, Client, batch};
use crate::store::{Reader, SavedWorld};

/// Takes what has come of one chunk.
type Taker<'a> = &'a mut dyn FnMut(ChunkPos, Origin, Outcome);

pub struct Loader {
    pub commons: Arc<Commons>,
    pub shared: Arc<Shared>,
    pub generator: Generator,
    on_cpu: Generator,
    pub saved: Option<SavedWorld>,
    /// The side of the widest batch.
    pub widest: i32,
    /// How many devices have had their chunks recalled.
    recalls: AtomicUsize,
}

impl Loader {
    pub fn new(commons: Arc<Commons>, generator: Generator, saved: Option<SavedWorld>) -> Self {
        let (widest, shared) = (generator.batch_side(u64::MAX).min(WIDEST_BATCH), commons.add_dimension());
        Self { commons, shared, on_cpu: generator.on(Device::cpu()), generator, saved, widest, recalls: 0.into() }
    }

    /// Runs a job of the scheduler whenever anything is wanted, until the provider is dropped.
    pub fn serve(&self) {
        while self.await_work(&self.shared.wanted, |tracker| tracker.wants(u32::MAX) || self.is_recall_due()) {
            let job = |began| catch(|| self.generator.serve(Turn { loader: self, began }, self));
            // A job that ends early has lost its last device, found one wrong, or met a panic in an input. Going on
            // here finds out which chunks that fails, and still gets the others.
            if !matches!(self.commons.in_turn(job), Ok(Ok(_))) {
                let stranded = self.shared.lock().cache.claimed_by_job();
                stranded.into_iter().for_each(|chunk| self.load(vec![chunk]));
                self.load_next(u32::MAX);
            }
            self.recall();
        }
    }

    /// Loads what has the first rank, such as the chunk under a viewer, without waiting for the job's wide batches.
    pub fn serve_urgent(&self) {
        while self.await_work(&self.shared.urgent, |tracker| tracker.wants(0)) {
            self.load_next(0);
        }
    }

    /// False once the provider is dropped.
    fn await_work(&self, signal: &Condvar, has_work: impl Fn(&mut Tracker) -> bool) -> bool {
        let mut tracker = self.shared.lock();
        signal.wait_while(&mut tracker, |tracker| !tracker.is_closed && !has_work(tracker));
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
        self.fetch(batch, &mut self.settler());
        self.ask_for_recall();
    }

    /// Reads or makes each chunk afresh, whatever is in memory.
    pub fn fetch(&self, batch: Batch, take: Taker<'_>) {
        let unsaved = self.read(batch, take);
        if !unsaved.is_empty() {
            self.generate(&unsaved, take);
        }
    }

    fn settler(&self) -> impl FnMut(ChunkPos, Origin, Outcome) {
        |position, origin, outcome| {
            self.shared.settle(position, origin, outcome);
            self.commons.trim();
        }
    }

    /// Gives `take` the chunks that the folder has, and returns the others.
    fn read(&self, mut batch: Batch, take: Taker<'_>) -> Batch {
        let Some(mut reader) = self.saved.as_ref().map(Reader::new) else { return batch };
        batch.retain(|&position| {
            let Some(found) = reader.chunk(position).transpose() else { return true };
            take(position, Origin::Folder, found.map(Arc::new).map_err(Into::into));
            false
        });
        batch
    }

    fn is_recall_due(&self) -> bool {
        self.generator.wrong_devices() > self.recalls.load(Relaxed)
    }

    /// Only the job's thread recalls, between jobs, since a job that is under way may deliver more wrong chunks.
    fn ask_for_recall(&self) {
        if self.is_recall_due() {
            let _tracker = self.shared.lock();
            self.shared.wanted.notify_one();
        }
    }

    /// If a device has been found wrong, the CPU makes every generated chunk in memory again. The game hears of those
    /// that differ as it does of an edit.
    fn recall(&self) {
        let wrong_devices = self.generator.wrong_devices();
        if self.recalls.fetch_max(wrong_devices, Relaxed) >= wrong_devices {
            return;
        }
        let suspects = self.shared.lock().cache.without_unsaved_edits();
        self.correct(suspects);
    }

    /// An edit saves its whole chunk, which no recall could then correct. So the CPU checks a GPU's `chunks` before their
    /// first edit. It replaces any that is wrong, which makes the edit start again.
    pub fn check_before_edit<'a>(&self, chunks: impl Iterator<Item = &'a Arc<Chunk>>) {
        let suspects = chunks.filter(|chunk| !chunk.is_edited()).map(|chunk| (chunk.position(), chunk.clone()));
        if self.generator.has_relied_on_gpu()
            && let Some(wrong) = self.correct(suspects.collect())
        {
            self.generator.blame_for(wrong);
            self.ask_for_recall();
        }
    }

    /// Replaces those of the `suspects` that were generated and differ from the CPU's. Returns one such.
    fn correct(&self, mut suspects: BTreeMap<ChunkPos, Arc<Chunk>>) -> Option<ChunkPos> {
        if let Some(mut reader) = self.saved.as_ref().map(Reader::new) {
            suspects.retain(|&position, _| matches!(reader.chunk(position), Ok(None)));
        }
        let mut wrong = None;
        for batch in batch::group_densely(suspects.keys().copied(), self.widest) {
            for right in catch(|| self.on_cpu.make(&batch)).into_iter().flatten().flatten() {
                let (old, mut tracker) = (&suspects[&right.position()], self.shared.lock());
                if tracker.is_latest(old) && **old != right {
                    wrong = Some(old.position());
                    tracker.replace_chunk(old.position(), Ok(right.into()), false);
                }
            }
        }
        wrong
    }

    fn generate(&self, batch: &[ChunkPos], take: Taker<'_>) {
        let mut settle = |position, outcome| take(position, Origin::Generator, outcome);
        match (catch(|| self.generator.make(batch)), batch) {
            (Ok(Ok(chunks)), _) => chunks.into_iter().for_each(|chunk| settle(chunk.position(), Ok(chunk.into()))),
            (Ok(Err(error)), _) => batch.iter().for_each(|&position| settle(position, Err(error.clone().into()))),
            (Err(payload), &[position]) => settle(position, Err(ProviderError::panic(position, payload))),
            (Err(_), _) => batch.chunks(1).for_each(|single| self.generate(single, take)),
        }
    }
}

/// Plug-ins share nothing with the rest but the scratch of one batch, which is set up afresh for the next.
pub fn catch<T>(work: impl FnOnce() -> T) -> std::thread::Result<T> {
    panic::catch_unwind(AssertUnwindSafe(work))
}

/// What is wanted, for as long as one job has the workers.
struct Turn<'a> {
    loader: &'a Loader,
    began: Instant,
}

impl Backlog for Turn<'_> {
    fn chunks(&self) -> u64 {
        self.loader.shared.lock().cache.wanted() as u64
    }

    fn next_size(&mut self) -> Option<usize> {
        let Loader { commons, shared, widest, .. } = self.loader;
        // The job must end for a recall, however much is wanted.
        if self.loader.is_recall_due() || commons.is_turn_over(self.began) {
            return None;
        }
        let mut tracker = shared.lock();
        let side = tracker.most_wanted()?.1.batch_side().min(*widest);
        Some(tracker.cache.wanted().min((side * side) as usize))
    }

    fn take(&mut self) -> Option<Batch> {
        self.loader.shared.lock().claim(Claimant::Job, self.loader.widest)
    }

    fn withdraws(&mut self, batch: &Batch) -> bool {
        self.loader.shared.lock().withdraw(batch)
    }
}

impl Client<DeviceError> for Loader {
    fn sift(&self, batch: Batch) -> Result<Batch, DeviceError> {
        Ok(self.read(batch, &mut self.settler()))
    }

    fn deliver(&self, batch: &Batch, made: &mut dyn Iterator<Item = Made>) -> Result<(), DeviceError> {
        for (index, &position) in batch.iter().enumerate() {
            if self.shared.lock().withdraw(&batch[index..]) {
                break;
            }
            match catch(|| Arc::new(made.next().expect("each position has a chunk").into_chunk())) {
                Ok(chunk) => self.settler()(position, Origin::Generator, Ok(chunk)),
                // Making it alone tells a plug-in's panic from a device's nonsense.
                Err(_) => self.generate(&[position], &mut self.settler()),
            }
        }
        Ok(())
    }
}
