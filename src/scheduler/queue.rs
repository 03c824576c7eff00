//! The state of a job, and what each of its workers should do next.
//!
//! A batch is first in the backlog. Then it is *started* on a device, which makes it *finished*, and a worker delivers
//! its chunks. If the device fails or is too slow, the batch is *returned*, and is started again. A worker takes more
//! only when there is room for it, so memory does not grow with the job.

use std::collections::VecDeque;
use std::mem;
use std::time::{Duration, Instant};

use super::backlog::Backlog;
use super::batch::Batch;
use super::dispatch::Scheduler;
use super::policy::{self, Candidate, Demand};
use crate::backend::{DeviceError, Launch, Maker, Status};

/// The batches that an OpenCL device may have under way, together with those that wait for a worker: this many, and
/// one for every few workers. Workers look after the device only between two batches of their own.
const MOST_AHEAD: usize = 5;
const WORKERS_PER_EXTRA: usize = 4;

/// The most that it may have under way in any case, since each takes some of its memory.
const MOST_RUNNING: usize = 8;

/// How often a worker with nothing to do looks whether a launch has ended. A driver's own wait could not be broken off,
/// and some keep a core spinning.
const LAUNCH_POLL: Duration = Duration::from_micros(250);

/// How often it looks whether the backlog has grown, or a device has become ready.
const IDLE_POLL: Duration = Duration::from_millis(2);

pub enum Step {
    /// Start a batch on this device.
    Start(usize, Batch),
    /// Do a little more of the worker's own batch.
    Compute(Own),
    Deliver(Started),
    Wait(Duration),
    Leave,
}

pub struct Started {
    pub device: usize,
    pub batch: Batch,
    pub launch: Box<dyn Launch>,
    pub at: Instant,
}

/// A batch that a worker is computing itself, on the host.
pub struct Own {
    pub started: Started,
    /// The time spent on it so far.
    pub busy: Duration,
    /// How many more seconds it will take, once that can be told.
    pub seconds_left: Option<f64>,
}

/// One device's part in the job.
#[derive(Default)]
pub struct Lane {
    /// The batches that it has been given and has not finished.
    pub pieces: usize,
    /// For an OpenCL device, its launches in order. The batches of the first `abandoned` ones have been returned, but
    /// the launches are still watched, since they may yet tell of the device's failure.
    pub running: VecDeque<Started>,
    abandoned: usize,
    pub first_launch: Option<Instant>,
    last_finish: Option<Instant>,
    pub delivered: u64,
}

pub struct Queue<'a, E> {
    scheduler: &'a Scheduler<dyn Maker>,
    threads: usize,
    backlog: &'a mut dyn Backlog,
    returned: Vec<Batch>,
    finished: VecDeque<Started>,
    /// The chunks that have left the backlog, and are not yet delivered.
    under_way: u64,
    pub lanes: Vec<Lane>,
    pub is_stopped: bool,
    pub error: Option<E>,
}

impl<'a, E: From<DeviceError>> Queue<'a, E> {
    pub fn new(scheduler: &'a Scheduler<dyn Maker>, threads: usize, backlog: &'a mut dyn Backlog) -> Self {
        let (returned, finished) = Default::default();
        let lanes = scheduler.devices.slots.iter().map(|_| Lane::default()).collect();
        Self { scheduler, threads, backlog, returned, finished, under_way: 0, lanes, is_stopped: false, error: None }
    }

    /// A worker that `yields` leaves its core to a driver that is starting, which otherwise takes twice as long.
    pub fn next_step(&mut self, own: &mut Option<Own>, yields: bool) -> Step {
        (0..self.lanes.len()).for_each(|device| self.poll(device));
        // Once a job is over it stays over, even if the backlog grows, so that all workers leave together.
        self.is_stopped |= self.check_trust().is_err() || (self.under_way == 0 && self.backlog.next_size().is_none());
        if self.is_stopped {
            return Step::Leave;
        }
        self.scheduler.start_devices((self.backlog.chunks() + self.under_way) as f64 / self.threads as f64);
        let is_paused = yields && self.scheduler.is_starting();
        *own = own.take().and_then(|own| self.keep(own, is_paused));

        if let Some((device, batch)) = self.take(own.is_none() && !is_paused && self.finished.is_empty()) {
            Step::Start(device, batch)
        } else if let Some(own) = own.take() {
            Step::Compute(own)
        } else if let Some(finished) = self.finished.pop_front() {
            Step::Deliver(finished)
        } else if let Err(error) = self.scheduler.first() {
            self.stop(error.into());
            Step::Leave
        } else {
            Step::Wait(if self.lanes.iter().all(|lane| lane.running.is_empty()) { IDLE_POLL } else { LAUNCH_POLL })
        }
    }

    pub fn hand_back(&mut self, batch: Batch) {
        self.returned.push(batch);
    }

    /// Notes that the job has no more to do for this many of the chunks that were taken.
    pub fn retire(&mut self, chunks: usize) {
        self.under_way -= chunks as u64;
    }

    pub fn stop(&mut self, error: E) {
        self.is_stopped = true;
        self.error.get_or_insert(error);
    }

    /// Fails if any chunks have been delivered from a device that has since been found wrong.
    pub fn check_trust(&self) -> Result<(), DeviceError> {
        let mut relied_on = (0..self.lanes.len()).filter(|&device| self.lanes[device].delivered > 0);
        relied_on.try_for_each(|device| self.scheduler.check_trust(device))
    }

    fn demand(&self, size: usize) -> Demand {
        let left = self.backlog.chunks() + self.returned.iter().map(|batch| batch.len() as u64).sum::<u64>();
        Demand { size: size as f64, left: left as f64, threads: self.threads }
    }

    fn candidates(&self) -> Vec<Candidate> {
        self.scheduler.candidates(|device| self.lanes[device].pieces)
    }

    fn is_overdue(&self, Started { device, batch, .. }: &Started, seconds: f64) -> bool {
        policy::is_overdue(&self.candidates(), *device, self.demand(batch.len()), seconds)
    }

    /// The next batch, and the device that should start it now, if there is one.
    fn take(&mut self, host_has_room: bool) -> Option<(usize, Batch)> {
        let (candidates, waiting) = (self.candidates(), self.finished.len());
        let most = (MOST_AHEAD + self.threads / WORKERS_PER_EXTRA).saturating_sub(waiting).min(MOST_RUNNING);
        let has_room = |it: &Candidate| if it.is_host { host_has_room } else { it.pieces < most };
        candidates.iter().find(|it| has_room(it))?;
        let size = self.returned.last().map(Vec::len).or_else(|| self.backlog.next_size())?;
        let device = policy::choose(&candidates, self.demand(size), has_room)?;
        let taken = || self.backlog.take().inspect(|batch| self.under_way += batch.len() as u64);
        let batch = self.returned.pop().or_else(taken)?;
        self.lanes[device].pieces += 1;
        Some((device, batch))
    }

    /// A worker's own batch, unless nobody wants it any more or another device should have it.
    fn keep(&mut self, own: Own, is_paused: bool) -> Option<Own> {
        let Started { device, ref batch, .. } = own.started;
        if self.backlog.withdraws(batch) {
            self.retire(batch.len());
        } else if let Some(left) = own.seconds_left.filter(|&left| self.is_overdue(&own.started, left)) {
            self.scheduler
                .update_speed(device, |speed| speed.gave_up((own.busy.as_secs_f64() + left) / batch.len() as f64));
            self.hand_back(own.started.batch);
        } else if is_paused {
            self.hand_back(own.started.batch);
        } else {
            return Some(own);
        }
        self.lanes[device].pieces -= 1;
        None
    }

    /// Collects an OpenCL device's finished launches, and returns the batches of the rest if it has failed or is late.
    fn poll(&mut self, device: usize) {
        let scheduler = self.scheduler;
        while let lane = &mut self.lanes[device]
            && let Some(first) = lane.running.front_mut()
        {
            // The device could begin on this launch when it had finished the one before.
            let (began, size) = (first.at.max(lane.last_finish.unwrap_or(first.at)), first.batch.len() as f64);
            match first.launch.advance().map_err(|error| scheduler.fail(device, error)) {
                Ok(Status::Finished { at }) if scheduler.serves(device) => {
                    // One that has overtaken the launch before it says nothing of the speed.
                    if at > began {
                        scheduler.update_speed(device, |speed| speed.finished((at - began).as_secs_f64() / size));
                    }
                    let first = lane.running.pop_front();
                    self.finished.extend(first.filter(|_| lane.abandoned == 0));
                    (lane.pieces, lane.abandoned) = (lane.pieces - 1, lane.abandoned.saturating_sub(1));
                    lane.last_finish = lane.last_finish.max(Some(at));
                }
                Ok(Status::Running { .. }) if scheduler.serves(device) => {
                    let seconds = began.elapsed().as_secs_f64();
                    if self.is_overdue(&self.lanes[device].running[0], seconds) {
                        scheduler.update_speed(device, |speed| speed.gave_up(seconds / size));
                        self.abandon(device);
                    }
                    return;
                }
                _ => {
                    self.abandon(device);
                    let lane = &mut self.lanes[device];
                    (lane.pieces, lane.abandoned) = (lane.pieces - mem::take(&mut lane.running).len(), 0);
                }
            }
        }
    }

    fn abandon(&mut self, device: usize) {
        let lane = &mut self.lanes[device];
        self.returned.extend(lane.running.iter().skip(lane.abandoned).map(|started| started.batch.clone()));
        lane.abandoned = lane.running.len();
    }
}
