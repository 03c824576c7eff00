//! Tells a job's caller how far it has come, and hears whether to go on.

use std::ops::ControlFlow;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;

use super::JobError;

/// How far a job has come. Jobs that write chunks count in chunks, and the others in a unit of their own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The work that is done. It never falls from one call to the next.
    pub done: u64,
    /// All the work of this run. It grows if the work of a device that was found wrong has to be done again.
    pub total: u64,
}

impl Progress {
    /// The share that is done, from 0 to 1.
    pub fn share(self) -> f64 {
        self.done as f64 / self.total.max(1) as f64
    }
}

pub struct Meter<'a> {
    progress: Mutex<Progress>,
    listener: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync),
    /// A listener need break only once, even if the job then starts again without a device.
    is_stopped: AtomicBool,
}

impl<'a> Meter<'a> {
    pub fn new(total: u64, listener: &'a (dyn Fn(Progress) -> ControlFlow<()> + Sync)) -> Self {
        Self { progress: Mutex::new(Progress { done: 0, total }), listener, is_stopped: false.into() }
    }

    pub fn silent() -> Self {
        Self::new(0, &|_| ControlFlow::Continue(()))
    }

    /// Notes that this much work is left, whatever was thought before.
    pub fn expect(&self, work: u64) {
        let mut progress = self.progress.lock();
        progress.total = progress.done + work;
    }

    pub fn add(&self, work: u64) -> Result<(), JobError> {
        let mut progress = self.progress.lock();
        progress.done += work;
        progress.total = progress.total.max(progress.done);
        self.is_stopped.fetch_or((self.listener)(*progress).is_break(), Relaxed);
        if self.is_stopped.load(Relaxed) { Err(JobError::Stopped) } else { Ok(()) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_job_stays_stopped_though_its_listener_breaks_only_once() {
        let listener =
            |progress: Progress| if progress.done == 2 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) };
        let meter = Meter::new(3, &listener);
        assert_eq!([(); 3].map(|()| meter.add(1).is_ok()), [true, false, false]);
    }
}
