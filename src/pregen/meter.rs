//! Tells a job's caller how far it has come, and hears whether to go on.

use std::ops::ControlFlow;

use parking_lot::Mutex;

use super::JobError;

pub struct Meter<'a> {
    all: u128,
    done: Mutex<u128>,
    listener: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync),
}

impl<'a> Meter<'a> {
    /// For `all` this much work, in any unit. `listener` is given the share that is done.
    pub fn new(all: u128, listener: &'a (dyn Fn(f64) -> ControlFlow<()> + Sync)) -> Self {
        Self { all, done: Mutex::new(0), listener }
    }

    #[cfg(feature = "picture")]
    pub fn silent() -> Self {
        Self::new(1, &|_| ControlFlow::Continue(()))
    }

    pub fn add(&self, work: u128) -> Result<(), JobError> {
        let mut done = self.done.lock();
        *done += work;
        if (self.listener)(*done as f64 / self.all as f64).is_break() { Err(JobError::Stopped) } else { Ok(()) }
    }
}
