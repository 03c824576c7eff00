//! The state of a job, and the rules by which its devices share it.
//!
//! A device pulls a batch when it has room, so faster ones take more. Towards the end, it takes one only if its
//! measured speed says that the others would not be done sooner without it, and hands back what it is too slow for.

use std::collections::VecDeque;
use std::time::Duration;

use super::Batch;
use super::assignment::{Assignment, GPU_START};
use super::backlog::Backlog;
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

pub struct Board<'a, B: Backlog> {
    assignment: &'a Assignment,
    threads: usize,
    pub backlog: B,
    /// Batches that a device handed back.
    returned: Vec<Batch>,
    /// The chunks that have left the backlog, and are not yet delivered.
    under_way: u64,
    /// For each device, its time for a chunk. The host's is for each thread.
    pub paces: Vec<Pace>,
    pub waiting: VecDeque<Finished>,
    /// Chunks delivered, for each device.
    pub delivered: Vec<u64>,
    /// For each device, whether it has launches that the job has given up.
    pub is_behind: Vec<bool>,
    pub stopped: bool,
    pub error: Option<B::Error>,
}

impl<'a, B: Backlog> Board<'a, B> {
    pub fn new(assignment: &'a Assignment, threads: usize, backlog: B) -> Self {
        let members = assignment.crew.members.len();
        Self {
            assignment,
            threads,
            backlog,
            returned: Vec::new(),
            under_way: 0,
            paces: vec![Pace::default(); members],
            waiting: VecDeque::new(),
            delivered: vec![0; members],
            is_behind: vec![false; members],
            stopped: false,
            error: None,
        }
    }

    /// The next batch, for a device that has `ahead` chunks to finish first, unless it would hold up the end.
    pub fn take(&mut self, member: usize, ahead: usize) -> Option<Batch> {
        let size = self.returned.last().map(Vec::len).or_else(|| self.backlog.next_size())?;
        if self.stopped || self.is_too_slow(member, ahead, size) {
            return None;
        }
        self.returned.pop().or_else(|| {
            let batch = self.backlog.take()?.map_err(|error| self.stop(error)).ok()?;
            self.under_way += batch.len() as u64;
            Some(batch)
        })
    }

    pub fn hand_back(&mut self, batch: Batch) {
        self.returned.push(batch);
    }

    /// Notes that the job has no more to do for this many of the chunks that were taken.
    pub fn retire(&mut self, chunks: usize) {
        self.under_way -= chunks as u64;
    }

    pub fn stop(&mut self, error: B::Error) {
        self.stopped = true;
        self.error.get_or_insert(error);
    }

    /// Once this holds it goes on holding, even if the backlog grows, so that all threads leave together.
    pub fn is_over(&mut self) -> bool {
        self.stopped |= self.under_way == 0 && self.backlog.next_size().is_none();
        self.stopped
    }

    /// About how many chunks no device has taken.
    fn untaken(&self) -> u64 {
        self.backlog.chunks() + self.returned.iter().map(|batch| batch.len() as u64).sum::<u64>()
    }

    /// The other devices that can be counted on: the host, and those that have finished a batch.
    fn others(&self, member: usize) -> impl Iterator<Item = usize> {
        let (assignment, crew) = (self.assignment, &self.assignment.crew);
        let counts = |other: usize| {
            Some(other) == assignment.host() || (!crew.members[other].is_host() && self.paces[other].is_measured())
        };
        assignment.in_service().filter(move |&other| other != member && counts(other))
    }

    fn needs(&self, member: usize, chunks: usize) -> Duration {
        self.paces[member].time_for(chunks as f64).unwrap_or(PRESUMED_PACE * chunks as u32)
    }

    /// Whether the others would be done with all that is left, and a batch of this `size`, within this `time`; or, for
    /// the host, whether they outclass it. Neither holds for the fastest device, so every batch is taken in the end.
    fn others_finish_within(&self, member: usize, size: usize, time: Duration) -> bool {
        let (mut soonest, mut batches_per_second) = (Duration::MAX, 0.0);
        for other in self.others(member) {
            let lanes = if Some(other) == self.assignment.host() { self.threads } else { 1 };
            soonest = soonest.min(self.needs(other, size));
            batches_per_second += lanes as f64 / self.needs(other, size).as_secs_f64();
        }
        let mut left = self.untaken() as f64 / size as f64;
        if Some(member) == self.assignment.host() {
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
        let unbuilt = self.backlog.chunks() + self.under_way;
        let left = |host: usize| self.paces[host].time_for(unbuilt as f64 / self.threads as f64);
        self.assignment.host().is_none_or(|host| left(host).is_some_and(|left| left > GPU_START))
    }
}
