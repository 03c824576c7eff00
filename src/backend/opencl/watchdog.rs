//! A driver that hangs never returns from a call. So calls are made on threads of their own, which can be left behind.

use std::sync::{Arc, LazyLock};
use std::time::{Duration, Instant};
use std::{env, iter, thread};

use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};
use parking_lot::Mutex;

use crate::backend::DeviceError;

/// How long a device may have work without finishing any.
static TIMEOUT: LazyLock<Duration> = LazyLock::new(|| {
    let seconds = env::var("TERRANE_DEVICE_TIMEOUT").ok().and_then(|seconds| seconds.trim().parse().ok());
    Duration::from_secs(seconds.filter(|&seconds: &u32| seconds > 0).unwrap_or(60).into())
});

/// Starting a driver and building kernels may take this many times as long.
const SLOW_CALLS: u32 = 10;

/// How often those who wait look at the clock. A longer gap counts as no more, since the process was suspended in it.
const GLANCE: Duration = Duration::from_millis(250);

/// How long a thread waits for another call. Starting one for each call would slow a busy GPU down.
const LINGER: Duration = Duration::from_millis(200);

pub struct Watchdog {
    device: String,
    timeout: Duration,
    state: Mutex<State>,
    /// It has no room, so it takes a task only while a thread is waiting for one.
    to_idle: (Sender<Task>, Receiver<Task>),
}

type Task = Box<dyn FnOnce() + Send>;

struct State {
    unanswered: usize,
    /// How long there have been calls under way with no answer to any, as of the last look.
    silence: Duration,
    looked: Instant,
}

/// A call that is under way, or has been answered.
pub struct Call<T> {
    watchdog: Arc<Watchdog>,
    answer: Receiver<Result<T, DeviceError>>,
    outcome: Option<Result<T, DeviceError>>,
}

/// Counts a call as under way until it is dropped, even by a panic.
struct Unanswered(Arc<Watchdog>);

impl Watchdog {
    pub fn new(device: &str) -> Arc<Self> {
        Self::with_timeout(device, *TIMEOUT)
    }

    fn with_timeout(device: &str, timeout: Duration) -> Arc<Self> {
        let state = State { unanswered: 0, silence: Duration::ZERO, looked: Instant::now() };
        Arc::new(Self {
            device: device.into(),
            timeout,
            state: Mutex::new(state),
            to_idle: crossbeam_channel::bounded(0),
        })
    }

    /// Fails for as long as the device is silent.
    pub fn check(&self) -> Result<(), DeviceError> {
        let mut state = self.state.lock();
        let gap = std::mem::replace(&mut state.looked, Instant::now()).elapsed().min(GLANCE);
        state.silence = if state.unanswered == 0 { Duration::ZERO } else { state.silence + gap };
        if state.silence < self.timeout {
            return Ok(());
        }
        Err(DeviceError::Unresponsive { device: self.device.clone(), seconds: self.timeout.as_secs() })
    }

    fn failure(&self, reason: String) -> DeviceError {
        DeviceError::Failed { device: self.device.clone(), reason }
    }

    pub fn call<T: Send + 'static>(
        self: &Arc<Self>,
        work: impl FnOnce() -> Result<T, DeviceError> + Send + 'static,
    ) -> Result<Call<T>, DeviceError> {
        self.check()?;
        self.state.lock().unanswered += 1;
        let ((sender, answer), unanswered) = (crossbeam_channel::bounded(1), Unanswered(self.clone()));
        let task: Task = Box::new(move || {
            let _unanswered = unanswered;
            drop(sender.send(work()));
        });
        if let Err(refused) = self.to_idle.0.try_send(task) {
            let (first, later) = (refused.into_inner(), self.to_idle.1.clone());
            let serve = move || {
                iter::once(first).chain(iter::from_fn(|| later.recv_timeout(LINGER).ok())).for_each(|task| task())
            };
            let started = thread::Builder::new().name("terrane-opencl".into()).spawn(serve);
            started.map_err(|error| self.failure(format!("no thread could be started for it: {error}")))?;
        }
        Ok(Call { watchdog: self.clone(), answer, outcome: None })
    }
}

/// Waits for a call that starts a driver or builds kernels.
pub fn slow_call<T: Send + 'static>(
    device: &str,
    work: impl FnOnce() -> Result<T, DeviceError> + Send + 'static,
) -> Result<T, DeviceError> {
    Watchdog::with_timeout(device, *TIMEOUT * SLOW_CALLS).call(work)?.wait()
}

impl Drop for Unanswered {
    fn drop(&mut self) {
        let mut state = self.0.state.lock();
        (state.unanswered, state.silence) = (state.unanswered - 1, Duration::ZERO);
    }
}

impl<T> Call<T> {
    /// `None` until it has been answered or given up.
    pub fn outcome(&mut self) -> Option<&Result<T, DeviceError>> {
        self.outcome = self.outcome.take().or_else(|| self.listen(Duration::ZERO));
        self.outcome.as_ref()
    }

    pub fn wait(mut self) -> Result<T, DeviceError> {
        loop {
            if let Some(outcome) = self.outcome.take().or_else(|| self.listen(GLANCE)) {
                return outcome;
            }
        }
    }

    fn listen(&self, time: Duration) -> Option<Result<T, DeviceError>> {
        match self.answer.recv_timeout(time) {
            Ok(answer) => Some(answer),
            Err(RecvTimeoutError::Timeout) => self.watchdog.check().err().map(Err),
            Err(RecvTimeoutError::Disconnected) => {
                Some(Err(self.watchdog.failure("a call to it caused a panic".into())))
            }
        }
    }
}
