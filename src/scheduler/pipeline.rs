//! Moves batches through devices and builders.
//!
//! Each OpenCL device has a thread that keeps a few surveys in flight. Worker threads build chunks from finished
//! surveys, and survey on the CPU when it is in service and nothing is waiting. Everyone pulls work only when they
//! have room for it, so faster devices take more, and memory does not grow with the job.

use std::collections::VecDeque;
use std::iter::Peekable;
use std::thread;

use parking_lot::{Condvar, Mutex};

use super::Batch;
use super::crew::Assignment;
use crate::backend::DeviceError;
use crate::chunk::Chunk;
use crate::terrain::{PendingSurvey, Surveyed, Terrain};

/// Surveys that a device has in flight: one running, one being copied, and one queued.
const IN_FLIGHT: usize = 3;

/// Finished surveys that may wait for a worker before devices pause.
const MOST_WAITING: usize = 2;

/// Takes a batch's chunks, which are built as it asks for them.
pub type Deliver<'a, E> = dyn Fn(&Batch, &mut dyn Iterator<Item = Chunk>) -> Result<(), E> + Sync + 'a;

struct Board<I: Iterator, E> {
    fresh: Peekable<I>,
    /// Batches that a failed device handed back.
    returned: Vec<Batch>,
    /// Batches that devices have taken, and neither finished nor handed back.
    surveying: usize,
    waiting: VecDeque<(usize, Batch, Surveyed)>,
    /// Chunks delivered, for each device.
    delivered: Vec<u64>,
    stopped: bool,
    error: Option<E>,
}

impl<I: Iterator<Item = Result<Batch, E>>, E> Board<I, E> {
    fn take(&mut self) -> Option<Batch> {
        let batch = match self.returned.pop() {
            Some(batch) => batch,
            None => self.fresh.next()?.map_err(|error| self.stop(error)).ok()?,
        };
        self.surveying += 1;
        Some(batch)
    }

    fn stop(&mut self, error: E) {
        self.stopped = true;
        self.error.get_or_insert(error);
    }

    fn nothing_to_survey(&mut self) -> bool {
        self.stopped || (self.surveying == 0 && self.returned.is_empty() && self.fresh.peek().is_none())
    }
}

struct Pipeline<'a, I: Iterator, E> {
    terrain: &'a Terrain,
    assignment: &'a Assignment,
    deliver: &'a Deliver<'a, E>,
    board: Mutex<Board<I, E>>,
    changed: Condvar,
}

/// Makes every one of `batches`, and returns how many chunks each device surveyed.
pub fn run<E: From<DeviceError> + Send>(
    terrain: &Terrain,
    assignment: &Assignment,
    threads: usize,
    batches: impl Iterator<Item = Result<Batch, E>> + Send,
    deliver: &Deliver<'_, E>,
) -> Result<Vec<u64>, E> {
    let crew = &assignment.crew;
    crew.pick(0)?;
    let board = Board {
        fresh: batches.fuse().peekable(),
        returned: Vec::new(),
        surveying: 0,
        waiting: VecDeque::new(),
        delivered: vec![0; crew.devices.len()],
        stopped: false,
        error: None,
    };
    let pipeline = Pipeline { terrain, assignment, deliver, board: Mutex::new(board), changed: Condvar::new() };
    thread::scope(|scope| {
        let pipeline = &pipeline;
        for member in crew.in_service().filter(|&member| !crew.devices[member].is_host()) {
            scope.spawn(move || pipeline.drive(member));
        }
        for _ in 1..threads {
            scope.spawn(|| pipeline.work());
        }
        pipeline.work();
    });
    let board = pipeline.board.into_inner();
    board.error.map_or(Ok(board.delivered), Err)
}

impl<I: Iterator<Item = Result<Batch, E>>, E: From<DeviceError>> Pipeline<'_, I, E> {
    fn work(&self) {
        let _leaving = Leaving(self);
        while let Some((member, batch, surveyed)) = self.next_survey() {
            let delivered = (self.deliver)(&batch, &mut self.terrain.build(&surveyed, &batch));
            let mut board = self.board.lock();
            match delivered {
                Ok(()) => board.delivered[member] += batch.len() as u64,
                Err(error) => board.stop(error),
            }
        }
    }

    /// A survey that is waiting, or else one that this thread makes.
    fn next_survey(&self) -> Option<(usize, Batch, Surveyed)> {
        let crew = &self.assignment.crew;
        let mut board = self.board.lock();
        while !board.stopped {
            if let Some(survey) = board.waiting.pop_front() {
                self.changed.notify_all();
                return Some(survey);
            }
            if let Some(host) = crew.in_service().find(|&member| crew.devices[member].is_host())
                && let Some(batch) = board.take()
            {
                drop(board);
                let surveyed = self.start(host, &batch).and_then(|pending| pending());
                board = self.board.lock();
                // This thread takes it straight back, while it is still in its cache.
                if let Some(survey) = self.finish(&mut board, host, batch, surveyed) {
                    return Some(survey);
                }
            } else if board.nothing_to_survey() {
                break;
            } else if let Err(error) = crew.pick(0) {
                // Another job on the same generator has seen the last device fail.
                board.stop(error.into());
            } else {
                self.changed.wait(&mut board);
            }
        }
        None
    }

    /// Keeps one OpenCL device busy until the work runs out or the device fails.
    fn drive(&self, member: usize) {
        let _leaving = Leaving(self);
        let mut in_flight = VecDeque::new();
        loop {
            let mut board = self.board.lock();
            let in_service = self.assignment.crew.serves(member);
            let has_room = in_flight.len() < IN_FLIGHT && board.waiting.len() < MOST_WAITING;
            if in_service
                && has_room
                && !board.stopped
                && let Some(batch) = board.take()
            {
                drop(board);
                in_flight.push_back((self.start(member, &batch), batch));
            } else if let Some((pending, batch)) = in_flight.pop_front() {
                drop(board);
                let surveyed = pending.and_then(|pending| pending());
                let mut board = self.board.lock();
                let survey = self.finish(&mut board, member, batch, surveyed);
                board.waiting.extend(survey);
            } else if !in_service || board.nothing_to_survey() {
                return;
            } else {
                self.changed.wait(&mut board);
            }
        }
    }

    fn start(&self, member: usize, batch: &Batch) -> Result<PendingSurvey, DeviceError> {
        self.terrain.survey(self.assignment.sampler(member)?, batch)
    }

    /// Notes the end of a survey. If its device has failed, by now or in this survey, the batch goes back on the board.
    fn finish(
        &self,
        board: &mut Board<I, E>,
        member: usize,
        batch: Batch,
        surveyed: Result<Surveyed, DeviceError>,
    ) -> Option<(usize, Batch, Surveyed)> {
        let crew = &self.assignment.crew;
        board.surveying -= 1;
        self.changed.notify_all();
        match surveyed {
            Ok(surveyed) if crew.serves(member) => return Some((member, batch, surveyed)),
            Ok(_) => drop(crew.pick(0).map_err(|error| board.stop(error.into()))),
            Err(error) => drop(crew.retire(member, error).map_err(|error| board.stop(error.into()))),
        }
        board.returned.push(batch);
        None
    }
}

/// Wakes the other threads when one leaves, and stops them if it leaves by a panic.
struct Leaving<'a, 'b, I: Iterator, E>(&'a Pipeline<'b, I, E>);

impl<I: Iterator, E> Drop for Leaving<'_, '_, I, E> {
    fn drop(&mut self) {
        self.0.board.lock().stopped |= thread::panicking();
        self.0.changed.notify_all();
    }
}
