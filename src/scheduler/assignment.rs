//! A program on a crew's devices.

use std::panic::{self, AssertUnwindSafe};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::crew::{Crew, Member};
use super::pace::Pace;
use crate::backend::{Device, DeviceError, Sampler};
use crate::chunk::Grid;
use crate::field::Program;

/// About how long a GPU takes to start. One that is on demand is left alone unless it could save more than this.
pub const GPU_START: Duration = Duration::from_millis(500);

/// The longest that a start takes with no cache, with time to spare. One that takes longer may never end.
const LONGEST_START: Duration = Duration::from_secs(10);

/// The program on one device.
struct Post {
    member: Arc<Member>,
    program: Arc<Program>,
    /// When it began to be prepared.
    preparing: OnceLock<Instant>,
    sampler: OnceLock<Result<Arc<dyn Sampler>, DeviceError>>,
}

impl Post {
    fn load(&self) -> Result<&dyn Sampler, DeviceError> {
        // A panic on a background thread would reach nobody, and leave jobs waiting for the device.
        let load = || {
            let load = AssertUnwindSafe(|| self.member.open()?.backend.load(self.program.clone()));
            panic::catch_unwind(load).unwrap_or_else(|_| {
                let device = self.member.device().map_or("OpenCL", Device::name).into();
                Err(DeviceError::Failed { device, reason: "starting it caused a panic".into() })
            })
        };
        let loaded = self.sampler.get_or_init(|| load().inspect_err(|error| self.member.retire(error.clone())));
        loaded.as_deref().map_err(Clone::clone)
    }
}

/// How large a piece of work is, and the job that it is part of. Any unit serves, if an assignment keeps to one.
#[derive(Clone, Copy)]
pub struct Share {
    size: f64,
    /// All other pieces of the job, for each thread that works on it.
    job: f64,
}

impl Share {
    /// A job by itself.
    pub fn alone(size: usize) -> Self {
        Self { size: size as f64, job: 0.0 }
    }

    pub fn of(part: Grid, whole: Grid, threads: usize) -> Self {
        Self { size: part.count() as f64, job: whole.count().saturating_sub(part.count()) as f64 / threads as f64 }
    }
}

pub struct Assignment {
    pub crew: Arc<Crew>,
    posts: Vec<Arc<Post>>,
    /// For each device: its speed at [`attempt`](Self::attempt)s, and how many are under way.
    attempts: Mutex<Vec<(Pace, u32)>>,
}

impl Assignment {
    pub fn new(crew: Arc<Crew>, program: Arc<Program>) -> Self {
        let post = |member: &Arc<Member>| {
            let (member, program) = (member.clone(), program.clone());
            Arc::new(Post { member, program, preparing: OnceLock::new(), sampler: OnceLock::new() })
        };
        let attempts = Mutex::new(vec![Default::default(); crew.members.len()]);
        Self { posts: crew.members.iter().map(post).collect(), attempts, crew }
    }

    /// Waits for as long as it takes to start the device and build the program.
    pub fn sampler(&self, member: usize) -> Result<&dyn Sampler, DeviceError> {
        self.posts[member].load()
    }

    /// Has that done in the background.
    pub fn prepare(&self, member: usize) {
        let post = self.posts[member].clone();
        self.posts[member].preparing.get_or_init(|| {
            self.crew.in_background(move || drop(post.load()));
            Instant::now()
        });
    }

    /// Whether any device is being prepared, and is likely to be ready soon.
    pub fn is_preparing(&self) -> bool {
        let is_recent = |since: &Instant| since.elapsed() < LONGEST_START;
        self.posts.iter().any(|post| post.sampler.get().is_none() && post.preparing.get().is_some_and(is_recent))
    }

    /// Whether the device is in service, and has the program.
    pub fn is_ready(&self, member: usize) -> bool {
        let post = &self.posts[member];
        post.member.serves() && post.sampler.get().is_some()
    }

    /// Does `work` on the device that is likely to finish first, and again on another for as long as devices fail.
    pub fn attempt<T>(
        &self,
        share: Share,
        mut work: impl FnMut(&dyn Sampler) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        loop {
            let (member, ahead) = self.choose(share)?;
            let timed = self.sampler(member).and_then(|sampler| {
                let started = Instant::now();
                work(sampler).map(|result| (result, started.elapsed()))
            });
            let (pace, under_way) = &mut self.attempts.lock()[member];
            *under_way -= 1;
            match timed {
                Ok((result, elapsed)) => {
                    pace.note(elapsed / (ahead + 1), share.size);
                    return Ok(result);
                }
                Err(error) => self.crew.members[member].retire(error),
            }
        }
    }

    /// A device, and how many attempts it has to finish first.
    fn choose(&self, share: Share) -> Result<(usize, u32), DeviceError> {
        let (mut attempts, members) = (self.attempts.lock(), &self.crew.members);
        let is_host = |member: usize| members[member].is_host();
        let host = self.crew.host();
        let is_long = host.is_none_or(|host| attempts[host].0.time_for(share.job).is_some_and(|time| time > GPU_START));
        for member in self.crew.in_service().filter(|&member| !is_host(member)) {
            if is_long || !members[member].is_on_demand() {
                self.prepare(member);
            }
        }
        // The host has a thread for each attempt, so none waits for another.
        let ahead = |member: usize| if is_host(member) { 0 } else { attempts[member].1 };
        let finish = |&member: &usize| match attempts[member].0 {
            pace if pace.is_settled() => pace.time_for(share.size * f64::from(ahead(member) + 1)),
            _ if ahead(member) == 0 => Some(Duration::ZERO),
            _ => Some(Duration::MAX),
        };
        let can_work = |&member: &usize| if is_host(member) { Some(member) == host } else { self.is_ready(member) };
        let best = self.crew.in_service().filter(can_work).min_by_key(finish);
        let member = best.map_or_else(|| self.crew.first(), Ok)?;
        let ahead = ahead(member);
        attempts[member].1 += 1;
        Ok((member, ahead))
    }
}
