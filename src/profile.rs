//! Where a job's time goes.
//!
//! A thread that is [`recording`] has a stopwatch, which runs for the stage that was entered last and not yet left. On
//! any other thread, entering a stage costs one test.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::Mutex;

/// What the worker threads are listed as. They compute fields too when the CPU is one of the devices.
const HOST: &str = "host";

/// A kind of work, in the order of a chunk's way.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Noise(Arc<str>),
    Arithmetic,
    Interpolation,
    Pruning,
    Records,
    Starting,
    Launching,
    Upload,
    /// What they compute.
    Kernels(Arc<str>),
    Download,
    Columns,
    Feature(Arc<str>),
    Encoding,
    Writing,
    WaitingForDisk,
    WaitingForWork,
}

impl fmt::Display for Stage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Noise(name) => return write!(f, "noise {name}"),
            Self::Arithmetic => "arithmetic",
            Self::Interpolation => "interpolation",
            Self::Pruning => "pruning",
            Self::Records => "gathering results",
            Self::Starting => "starting and building kernels",
            Self::Launching => "launching",
            Self::Upload => "upload",
            Self::Kernels(what) => return write!(f, "fields {what}"),
            Self::Download => "download",
            Self::Columns => "builders and caves",
            Self::Feature(name) => return write!(f, "feature {name}"),
            Self::Encoding => "compressing",
            Self::Writing => "writing and syncing",
            Self::WaitingForDisk => "waiting for the disk",
            Self::WaitingForWork => "waiting for work",
        })
    }
}

/// The time that one stage of a job took on one device. See [`Pregen::profiled`](crate::Pregen::profiled).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct StageTime {
    /// An OpenCL device's name, or `host` for the program's own threads.
    pub device: String,
    /// What was done, such as `noise hills` or `feature oak`. This is for people to read, and its wording may change.
    pub stage: String,
    /// The sum over all threads or launches. Those overlap, so it can be longer than the job.
    pub time: Duration,
}

/// By device, where `None` is the host, and by stage.
type Times = BTreeMap<(Option<String>, Stage), Duration>;

/// The times of a job's threads and devices.
#[derive(Debug, Default)]
pub struct Profile(Mutex<Times>);

impl Profile {
    pub fn stages(&self) -> Vec<StageTime> {
        let entry = |((device, stage), &time): (&(Option<String>, Stage), _)| StageTime {
            device: device.as_deref().unwrap_or(HOST).into(),
            stage: stage.to_string(),
            time,
        };
        let mut stages = Vec::from_iter(self.0.lock().iter().map(entry));
        stages.sort_by(|a, b| a.device.cmp(&b.device));
        stages
    }
}

struct Stopwatch {
    entered: Vec<Stage>,
    since: Option<Instant>,
    times: Times,
}

thread_local! {
    static IS_ON: Cell<bool> = const { Cell::new(false) };
    static STOPWATCH: RefCell<Stopwatch> =
        const { RefCell::new(Stopwatch { entered: Vec::new(), since: None, times: Times::new() }) };
}

/// Does `work`, and adds the stages that it enters on this thread to `profile`.
pub fn recording<T>(profile: Option<&Profile>, work: impl FnOnce() -> T) -> T {
    let Some(profile) = profile else { return work() };
    IS_ON.set(true);
    let result = work();
    IS_ON.set(false);
    for (stage, time) in STOPWATCH.with_borrow_mut(|watch| std::mem::take(&mut watch.times)) {
        *profile.0.lock().entry(stage).or_default() += time;
    }
    result
}

#[inline]
pub fn is_on() -> bool {
    IS_ON.get()
}

/// Leaves its stage when it is dropped.
#[must_use]
pub struct Entered(bool);

#[inline]
pub fn enter(stage: impl FnOnce() -> Stage) -> Entered {
    if is_on() {
        switch(Some(stage()));
    }
    Entered(is_on())
}

impl Drop for Entered {
    #[inline]
    fn drop(&mut self) {
        if self.0 {
            switch(None);
        }
    }
}

/// Enters a stage, or leaves the last.
#[cold]
fn switch(next: Option<Stage>) {
    STOPWATCH.with_borrow_mut(|Stopwatch { entered, since, times }| {
        let now = Instant::now();
        if let (Some(since), Some(stage)) = (since.replace(now), entered.last()) {
            *times.entry((None, stage.clone())).or_default() += now - since;
        }
        match next {
            Some(stage) => entered.push(stage),
            None => drop(entered.pop()),
        }
    });
}

/// Notes a time that a `device` took.
pub fn add(device: &str, stage: Stage, time: Duration) {
    if is_on() {
        STOPWATCH.with_borrow_mut(|watch| *watch.times.entry((Some(device.into()), stage)).or_default() += time);
    }
}
