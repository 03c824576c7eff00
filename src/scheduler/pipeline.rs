//! Moves batches through devices and builders.
//!
//! Each OpenCL device has a thread that keeps a few surveys in flight. Worker threads build chunks from finished
//! surveys. While none is waiting, and the CPU is in service, they get on with surveys of their own. Everyone pulls
//! work only when they have room for it, so memory does not grow with the job.

use std::collections::VecDeque;
use std::panic::{self, AssertUnwindSafe};
use std::thread;
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex, MutexGuard};

use super::assignment::Assignment;
use super::backlog::{Backlog, Client};
use super::board::{Board, Finished};
use super::{Batch, all_cores, try_spawn};
use crate::backend::{DeviceError, Headway};
use crate::profile::{self, Profile, Stage};
use crate::terrain::{PendingSurvey, Surveyed, Terrain};

/// Surveys that a device has in flight: one running, one being copied, and one queued.
const IN_FLIGHT: usize = 3;

/// Finished surveys that may wait for a worker before devices pause: this many, and one for every few workers.
const MOST_WAITING: usize = 2;
const WORKERS_PER_WAITING: usize = 4;

/// How often a device's thread looks whether it is ready, and whether a survey has ended. A driver's own wait could
/// not be broken off, and some keep a core spinning.
const STARTING_POLL: Duration = Duration::from_millis(2);
const SURVEY_POLL: Duration = Duration::from_micros(150);

/// How often a worker with nothing to do looks whether the backlog has grown.
const IDLE_POLL: Duration = Duration::from_millis(2);

/// How long a survey on the CPU must have run to say anything about its speed.
const TELLING: Duration = Duration::from_millis(10);

/// A worker gives up its own survey once it has built this many others instead, or that region would stay unsaved.
const MOST_PUT_OFF: u32 = 8;

pub struct Job<'a, E> {
    pub terrain: &'a Terrain,
    pub assignment: &'a Assignment,
    pub threads: usize,
    pub client: &'a dyn Client<E>,
    pub profile: Option<&'a Profile>,
}

/// A batch, and its survey unless that could not be started.
type Begun = (Batch, Result<PendingSurvey, DeviceError>);

/// A survey that a worker is making itself.
struct Own {
    host: usize,
    batch: Batch,
    pending: Result<PendingSurvey, DeviceError>,
    /// The time spent on it so far.
    busy: Duration,
    /// How many other batches the worker has built since it began.
    put_off: u32,
}

struct Pipeline<'a, B: Backlog> {
    job: Job<'a, B::Error>,
    board: Mutex<Board<'a, B>>,
    changed: Condvar,
}

impl<E: From<DeviceError> + Send> Job<'_, E> {
    /// Makes batches until none is under way and `backlog` is empty. Returns how many chunks each device surveyed.
    ///
    /// If a device turns out to be wrong after any of its chunks were delivered, the job ends with that error, even if
    /// other devices are left. The client then has to take back what it was given.
    pub fn run(self, backlog: impl Backlog<Error = E>) -> Result<Vec<u64>, E> {
        let assignment = self.assignment;
        assignment.first()?;
        let board = Mutex::new(Board::new(assignment, self.threads, backlog));
        let pipeline = Pipeline { job: self, board, changed: Condvar::new() };
        thread::scope(|scope| {
            let pipeline = &pipeline;
            for member in assignment.in_service().filter(|&member| !assignment.crew.members[member].is_host()) {
                if let Err(error) = try_spawn(scope, 0, move || pipeline.drive(member)) {
                    assignment.fail_for_want_of_thread(member, &error);
                }
            }
            let work = |yields| profile::recording(pipeline.job.profile, profile::HOST, || pipeline.work(yields));
            let last_core = all_cores() - 1;
            for worker in 1..pipeline.job.threads {
                if try_spawn(scope, worker, move || work(worker >= last_core)).is_err() {
                    break;
                }
            }
            work(false);
        });
        let board = pipeline.board.into_inner();
        (0..board.delivered.len())
            .filter(|&it| board.delivered[it] > 0)
            .try_for_each(|it| assignment.check_trust(it))?;
        board.error.map_or(Ok(board.delivered), Err)
    }
}

impl<'a, B: Backlog<Error: From<DeviceError>>> Pipeline<'a, B> {
    /// A worker that `yields` leaves its core to a driver that is starting, which otherwise takes twice as long.
    fn work(&self, yields: bool) {
        let (Job { terrain, assignment, .. }, _leaving, mut own) = (&self.job, Leaving(self), None);
        while let Some((member, batch, surveyed)) = self.next_survey(&mut own, yields) {
            // A device that fails is no longer trusted, which is what counts below.
            drop(assignment.spot_check(member, terrain, &surveyed));
            if self.admit(member, &batch) {
                let delivered = self.deliver(member, &batch, &surveyed);
                let mut board = self.board.lock();
                board.retire(batch.len());
                delivered.unwrap_or_else(|error| board.stop(error));
            }
        }
    }

    /// Counts a batch as its device's, or hands it back if that has been found wrong.
    fn admit(&self, member: usize, batch: &Batch) -> bool {
        let mut board = self.board.lock();
        if self.job.assignment.check_trust(member).is_err() {
            board.hand_back(batch.clone());
            self.changed.notify_all();
            return false;
        }
        board.delivered[member] += batch.len() as u64;
        true
    }

    /// Building trusts a survey, and can panic on nonsense. So a panic is a reason to check all of it.
    fn deliver(&self, member: usize, batch: &Batch, surveyed: &Surveyed) -> Result<(), B::Error> {
        let Job { terrain, assignment, client, .. } = self.job;
        let deliver = AssertUnwindSafe(|| client.deliver(batch, &mut terrain.build(surveyed, batch)));
        panic::catch_unwind(deliver).unwrap_or_else(|panic| {
            assignment.check(member, terrain, surveyed, 0..surveyed.places[1].len())?;
            panic::resume_unwind(panic)
        })
    }

    /// A survey that is waiting, or else one that this thread makes.
    fn next_survey(&self, own: &mut Option<Own>, yields: bool) -> Option<Finished> {
        let _stage = profile::enter(|| Stage::WaitingForWork);
        let mut board = self.board.lock();
        while !board.is_over() {
            if let Some(survey) = board.waiting.pop_front() {
                own.iter_mut().for_each(|own| own.put_off += 1);
                own.take_if(|own| own.put_off > MOST_PUT_OFF).into_iter().for_each(|own| board.hand_back(own.batch));
                self.changed.notify_all();
                return Some(survey);
            }
            if yields && self.job.assignment.is_preparing() {
                if let Some(own) = own.take() {
                    board.hand_back(own.batch);
                    self.changed.notify_all();
                }
                self.changed.wait_for(&mut board, STARTING_POLL);
            } else if own.is_some() {
                // This thread builds it straight away, while it is still in its cache.
                if let Some(survey) = self.advance(&mut board, own) {
                    return Some(survey);
                }
            } else if let Some(host) = self.job.assignment.host()
                && let Some(batch) = board.take(host, 0)
            {
                let begun = self.begin(&mut board, host, batch);
                *own = begun.map(|(batch, pending)| Own { host, batch, pending, busy: Duration::ZERO, put_off: 0 });
            } else if let Err(error) = self.job.assignment.first() {
                board.stop(error.into());
            } else {
                self.changed.wait_for(&mut board, IDLE_POLL);
            }
        }
        None
    }

    /// Does a little more of a worker's own survey, and keeps it in `slot` unless it is finished or handed back.
    fn advance(&self, board: &mut MutexGuard<'_, Board<'a, B>>, slot: &mut Option<Own>) -> Option<Finished> {
        let (mut own, started) = (slot.take()?, Instant::now());
        if board.backlog.withdraws(&own.batch) {
            board.retire(own.batch.len());
            return None;
        }
        let progress =
            MutexGuard::unlocked(board, || own.pending.as_mut().map_or(Headway::Ended, PendingSurvey::advance));
        own.busy += started.elapsed();
        let Headway::Partly(done) = progress else {
            return self.finish(board, own.host, own.batch, own.pending.and_then(PendingSurvey::wait), own.busy);
        };
        if own.busy > TELLING && done > 0.0 {
            board.paces[own.host].guess(own.busy, done * own.batch.len() as f64);
            if board.is_overdue(own.host, &own.batch, own.busy.mul_f64((1.0 - done) / done)) {
                board.paces[own.host].note(own.busy, done * own.batch.len() as f64);
                board.hand_back(own.batch);
                self.changed.notify_all();
                return None;
            }
        }
        *slot = Some(own);
        None
    }

    /// Starts an OpenCL device, and keeps it busy until the work runs out or the device fails.
    fn drive(&self, member: usize) {
        let (_leaving, started) = (Leaving(self), Instant::now());
        let is_ready = self.await_readiness(member);
        if let Some(device) = self.job.assignment.crew.members[member].device() {
            profile::recording(self.job.profile, device.name(), || {
                profile::add(Stage::Starting, started.elapsed());
                if is_ready {
                    self.keep_busy(member);
                }
            });
        }
        self.vouch_for(member);
    }

    /// A driver can go wrong after the last spot check, so a device that has delivered ends with its trial again.
    /// One that is behind with its work is spared that, since the job would have to wait for it.
    fn vouch_for(&self, member: usize) {
        let (assignment, mut board) = (self.job.assignment, self.board.lock());
        if board.delivered[member] > 0 && assignment.serves(member) && !board.is_behind[member] {
            MutexGuard::unlocked(&mut board, || assignment.try_again(member));
        }
        board.stopped |= board.delivered[member] > 0 && assignment.check_trust(member).is_err();
    }

    /// False if the job ends or the device fails first.
    fn await_readiness(&self, member: usize) -> bool {
        let (assignment, mut board) = (self.job.assignment, self.board.lock());
        let device = &assignment.crew.members[member];
        while assignment.serves(member) && !board.is_over() {
            if assignment.is_ready(member) {
                return true;
            }
            if !device.is_on_demand() || board.is_worth_a_gpu() {
                assignment.prepare(member);
            }
            self.changed.wait_for(&mut board, STARTING_POLL);
        }
        false
    }

    fn keep_busy(&self, member: usize) {
        let most_waiting = MOST_WAITING + self.job.threads / WORKERS_PER_WAITING;
        let mut in_flight: VecDeque<Begun> = VecDeque::new();
        // When the device could begin on the first of those.
        let mut begun = Instant::now();
        let mut board = self.board.lock();
        while self.job.assignment.serves(member) && !board.is_over() {
            let has_room = in_flight.len() < IN_FLIGHT && board.waiting.len() < most_waiting;
            let ahead = in_flight.iter().map(|(batch, _)| batch.len()).sum();
            let has_ended = |(_, pending): &mut (_, Result<PendingSurvey, _>)| {
                pending.as_mut().map_or(Headway::Ended, PendingSurvey::advance) == Headway::Ended
            };
            if let Some((batch, pending)) = MutexGuard::unlocked(&mut board, || in_flight.pop_front_if(has_ended)) {
                let surveyed = MutexGuard::unlocked(&mut board, || pending?.wait());
                let elapsed = std::mem::replace(&mut begun, Instant::now()).elapsed();
                let survey = self.finish(&mut board, member, batch, surveyed, elapsed);
                board.waiting.extend(survey);
            } else if has_room && let Some(batch) = board.take(member, ahead) {
                let launched = self.begin(&mut board, member, batch);
                begun = if in_flight.is_empty() { Instant::now() } else { begun };
                in_flight.extend(launched);
            } else if let Some((batch, _)) = in_flight.front()
                && board.is_overdue(member, batch, begun.elapsed())
            {
                board.paces[member].note_at_least(begun.elapsed(), batch.len() as f64);
                board.is_behind[member] = true;
                in_flight.drain(..).for_each(|(batch, _)| board.hand_back(batch));
                self.changed.notify_all();
            } else {
                self.changed.wait_for(&mut board, if in_flight.is_empty() { STARTING_POLL } else { SURVEY_POLL });
            }
        }
        board.is_behind[member] |= !in_flight.is_empty();
        in_flight.into_iter().for_each(|(batch, _)| board.hand_back(batch));
    }

    /// Starts the survey of the chunks of `batch` that the client cannot get otherwise, if there are any.
    fn begin(&self, board: &mut MutexGuard<'_, Board<'a, B>>, member: usize, batch: Batch) -> Option<Begun> {
        let (Job { terrain, assignment, client, .. }, taken) = (&self.job, batch.len());
        let begun = MutexGuard::unlocked(board, || {
            let left = Some(client.sift(batch)?).filter(|left| !left.is_empty());
            let _stage = profile::enter(|| Stage::Launching);
            Ok(left.map(|batch| {
                let pending = assignment.sampler(member).and_then(|sampler| terrain.survey(sampler, &batch));
                (batch, pending)
            }))
        });
        let begun = begun.map_err(|error| board.stop(error)).ok().flatten();
        board.retire(taken - begun.as_ref().map_or(0, |(batch, _)| batch.len()));
        begun
    }

    /// Notes the end of a survey. If its device has failed, by now or in this survey, the batch goes back on the board.
    fn finish(
        &self,
        board: &mut Board<'a, B>,
        member: usize,
        batch: Batch,
        surveyed: Result<Surveyed, DeviceError>,
        elapsed: Duration,
    ) -> Option<Finished> {
        let assignment = self.job.assignment;
        self.changed.notify_all();
        match surveyed.map_err(|error| assignment.fail(member, error)) {
            Ok(surveyed) if assignment.serves(member) => {
                board.is_behind[member] = false;
                board.paces[member].note(elapsed, batch.len() as f64);
                Some((member, batch, surveyed))
            }
            _ => {
                board.hand_back(batch);
                None
            }
        }
    }
}

/// Wakes the other threads when one leaves, and stops them if it leaves by a panic.
struct Leaving<'a, 'b, B: Backlog>(&'a Pipeline<'b, B>);

impl<B: Backlog> Drop for Leaving<'_, '_, B> {
    fn drop(&mut self) {
        self.0.board.lock().stopped |= thread::panicking();
        self.0.changed.notify_all();
    }
}
