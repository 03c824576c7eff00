//! The state of a job, and the rules by which its devices share it.
//!
//! A device pulls a batch when it has room, so faster ones take more. Towards the end, it takes one only if its
//! measured speed says that the others would not be done sooner without it, and hands back what it is too slow for.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::time::Duration;

use super::Batch;
use super::assignment::{Assignment, GPU_START};
use super::pace::Pace;
use crate::terrain::Surveyed;

/// A device keeps a batch that it has begun unless it is this many times too slow.
const PATIENCE: u32 = 2;

/// The host leaves surveying to devices that are this many times as fast as all its threads. What it added would be
/// lost in keeping their own threads waiting for a core.
const OUTCLASSED: f64 = 10.0;

/// What the host is taken to need for a chunk until it has been measured.
const PRESUMED_PACE: Duration = Duration::from_millis(1);

/// A batch, the device that surveyed it, and what that found.
pub type Finished = (usize, Batch, Surveyed);

pub struct Board<'a, I: Iterator, E> {
    assignment: &'a Assignment,
    threads: usize,
    fresh: Peekable<I>,
    /// Batches that a device handed back.
    returned: Vec<Batch>,
    /// About how many chunks the job has, and how many of them no device has taken.
    chunks: u64,
    untaken: u64,
    /// Batches that devices have taken, and neither finished nor handed back.
    surveying: usize,
    /// For each device, its time for a chunk. The host's is for each thread.
    pub paces: Vec<Pace>,
    pub waiting: VecDeque<Finished>,
    /// Chunks delivered, for each device.
    pub delivered: Vec<u64>,
    pub stopped: bool,
    pub error: Option<E>,
}

impl<'a, I: Iterator<Item = Result<Batch, E>>, E> Board<'a, I, E> {
    pub fn new(assignment: &'a Assignment, threads: usize, batches: I, chunks: u64) -> Self {
        let members = assignment.crew.members.len();
        Self {
            assignment,
            threads,
            fresh: batches.peekable(),
            returned: Vec::new(),
            chunks,
            untaken: chunks,
            surveying: 0,
            paces: vec![Pace::default(); members],
            waiting: VecDeque::new(),
            delivered: vec![0; members],
            stopped: false,
            error: None,
        }
    }

    /// The next batch, for a device that has `ahead` chunks to finish first, unless it would hold up the end.
    pub fn take(&mut self, member: usize, ahead: usize) -> Option<Batch> {
        let size = match self.returned.last() {
            Some(batch) => batch.len(),
            None => self.fresh.peek()?.as_ref().map_or(0, Vec::len),
        };
        if self.stopped || self.is_too_slow(member, ahead, size) {
            return None;
        }
        let batch = match self.returned.pop() {
            Some(batch) => batch,
            None => self.fresh.next()?.map_err(|error| self.stop(error)).ok()?,
        };
        self.untaken = self.untaken.saturating_sub(batch.len() as u64);
        self.surveying += 1;
        Some(batch)
    }

    pub fn note_surveyed(&mut self) {
        self.surveying -= 1;
    }

    pub fn hand_back(&mut self, batch: Batch) {
        self.surveying -= 1;
        self.untaken += batch.len() as u64;
        self.returned.push(batch);
    }

    pub fn stop(&mut self, error: E) {
        self.stopped = true;
        self.error.get_or_insert(error);
    }

    pub fn nothing_to_survey(&mut self) -> bool {
        self.stopped || (self.surveying == 0 && self.returned.is_empty() && self.fresh.peek().is_none())
    }

    /// The other devices that can be counted on: the host, and those that have finished a batch.
    fn others(&self, member: usize) -> impl Iterator<Item = usize> {
        let crew = &self.assignment.crew;
        let counts = |other: usize| {
            Some(other) == crew.host() || (!crew.members[other].is_host() && self.paces[other].is_measured())
        };
        crew.in_service().filter(move |&other| other != member && counts(other))
    }

    fn needs(&self, member: usize, chunks: usize) -> Duration {
        self.paces[member].time_for(chunks as f64).unwrap_or(PRESUMED_PACE * chunks as u32)
    }

    /// Whether the others would be done with all that is left, and a batch of this `size`, within this `time`; or, for
    /// the host, whether they outclass it. Neither holds for the fastest device, so every batch is taken in the end.
    fn others_finish_within(&self, member: usize, size: usize, time: Duration) -> bool {
        let (mut soonest, mut batches_per_second) = (Duration::MAX, 0.0);
        for other in self.others(member) {
            let lanes = if Some(other) == self.assignment.crew.host() { self.threads } else { 1 };
            soonest = soonest.min(self.needs(other, size));
            batches_per_second += lanes as f64 / self.needs(other, size).as_secs_f64();
        }
        let mut left = self.untaken as f64 / size as f64;
        if Some(member) == self.assignment.crew.host() {
            left = left.min(OUTCLASSED * self.threads as f64);
        }
        time > soonest && time.as_secs_f64() * batches_per_second > left
    }

    /// A device that has not been measured takes one batch at a time.
    fn is_too_slow(&self, member: usize, ahead: usize, size: usize) -> bool {
        let own = self.paces[member].time_for((ahead + size) as f64);
        own.map_or(ahead > 0, |own| self.others_finish_within(member, size, own))
    }

    /// Whether a device that may need this much more `time` for a batch should leave it to the others.
    pub fn is_overdue(&self, member: usize, batch: &Batch, time: Duration) -> bool {
        self.others_finish_within(member, batch.len(), time / PATIENCE)
    }

    /// Whether the host has so much surveying left that a GPU could make up for the time that it takes to start.
    pub fn is_worth_a_gpu(&self) -> bool {
        let unbuilt = self.chunks.saturating_sub(self.delivered.iter().sum());
        let left = |host: usize| self.paces[host].time_for(unbuilt as f64 / self.threads as f64);
        self.assignment.crew.host().is_none_or(|host| left(host).is_some_and(|left| left > GPU_START))
    }
}
