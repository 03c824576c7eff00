//! A program on a crew's devices.

use std::io;
use std::ops::Range;
use std::panic::{self, AssertUnwindSafe};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

use super::crew::{Crew, Member};
use super::pace::Pace;
use super::spot_check::{self, SpotChecks};
use super::trial::Trial;
use crate::backend::{Device, DeviceError, DeviceKind, Sampler};
use crate::chunk::Grid;
use crate::field::Program;
use crate::terrain::{Surveyed, Terrain};

/// About how long a GPU takes to start. One that is on demand is left alone unless it could save more than this.
pub const GPU_START: Duration = Duration::from_millis(500);

/// The longest that a start takes with no cache, with time to spare. One that takes longer may never end.
const LONGEST_START: Duration = Duration::from_secs(10);

/// The program on one device.
struct Post {
    member: Arc<Member>,
    program: Arc<Program>,
    /// `None` for a device whose results are taken as they come.
    trial: Option<Arc<dyn Trial>>,
    spot_checks: SpotChecks,
    /// When it began to be prepared.
    preparing: OnceLock<Instant>,
    sampler: OnceLock<Result<Arc<dyn Sampler>, DeviceError>>,
    /// Why this program has been taken off the device.
    failure: OnceLock<DeviceError>,
}

impl Post {
    fn load(&self) -> Result<&dyn Sampler, DeviceError> {
        let load = AssertUnwindSafe(|| {
            let sampler = self.member.open()?.backend.load(self.program.clone())?;
            self.try_out(&*sampler).map(|()| sampler)
        });
        // A panic on a background thread would reach nobody, and leave jobs waiting for the device.
        let load =
            || panic::catch_unwind(load).unwrap_or_else(|_| Err(self.failed("starting it caused a panic".into())));
        let loaded = self.sampler.get_or_init(|| load().inspect_err(|error| self.fail(error.clone())));
        loaded.as_deref().map_err(Clone::clone)
    }

    fn try_out(&self, sampler: &dyn Sampler) -> Result<(), DeviceError> {
        self.trial.as_ref().map_or(Ok(None), |trial| trial.run(sampler))?.map_or(Ok(()), |it| Err(self.untrusted(it)))
    }

    fn name(&self) -> String {
        self.member.device().map_or("OpenCL", Device::name).into()
    }

    fn failed(&self, reason: String) -> DeviceError {
        DeviceError::Failed { device: self.name(), reason }
    }

    fn untrusted(&self, reason: String) -> DeviceError {
        DeviceError::Untrusted { device: self.name(), reason }
    }

    fn failure(&self) -> Option<DeviceError> {
        self.member.failure().or_else(|| self.failure.get().cloned())
    }

    /// Takes the program off the device, or the device out of service.
    fn fail(&self, error: DeviceError) {
        if !error.spares_other_programs() {
            self.member.retire(error);
        } else if self.failure().is_none() && self.failure.set(error.clone()).is_ok() {
            self.member.note_program_failure(error);
        }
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
    pub fn new(crew: Arc<Crew>, program: Arc<Program>, trial: Arc<dyn Trial>) -> Self {
        let post = |member: &Arc<Member>| {
            Arc::new(Post {
                member: member.clone(),
                program: program.clone(),
                trial: (!member.is_host() && !crew.is_unchecked).then(|| trial.clone()),
                spot_checks: SpotChecks::default(),
                preparing: OnceLock::new(),
                sampler: OnceLock::new(),
                failure: OnceLock::new(),
            })
        };
        let attempts = Mutex::new(vec![Default::default(); crew.members.len()]);
        Self { posts: crew.members.iter().map(post).collect(), attempts, crew }
    }

    /// Whether the program can be given to a device.
    pub fn serves(&self, member: usize) -> bool {
        self.posts[member].failure().is_none()
    }

    pub fn in_service(&self) -> impl Iterator<Item = usize> {
        (0..self.posts.len()).filter(|&member| self.serves(member))
    }

    /// The device that the host's threads compute on. Beside the CPU, the reference is never used.
    pub fn host(&self) -> Option<usize> {
        let members = &self.crew.members;
        let hosts = self.in_service().filter(|&member| members[member].is_host());
        hosts.min_by_key(|&member| members[member].device().map(Device::kind) != Some(DeviceKind::Cpu))
    }

    /// The first device in service, or else why the last one failed.
    pub fn first(&self) -> Result<usize, DeviceError> {
        let last_failure = || self.posts.last().and_then(|post| post.failure()).expect("only failures leave no device");
        self.in_service().next().ok_or_else(last_failure)
    }

    pub fn fail(&self, member: usize, error: DeviceError) {
        self.posts[member].fail(error);
    }

    pub fn fail_for_want_of_thread(&self, member: usize, error: &io::Error) {
        self.fail(member, self.posts[member].failed(format!("no thread could be started for it: {error}")));
    }

    /// Fails if the device has given a wrong result, in this program or another.
    pub fn check_trust(&self, member: usize) -> Result<(), DeviceError> {
        self.crew.members[member].failure().filter(DeviceError::is_wrong_result).map_or(Ok(()), Err)
    }

    /// Repeats the trial of a device that has the program, and takes it out of service if it has gone wrong since.
    pub fn try_again(&self, member: usize) {
        let post = &self.posts[member];
        post.load().and_then(|sampler| post.try_out(sampler)).unwrap_or_else(|error| post.fail(error));
    }

    /// Holds a survey to the host if its turn has come, and takes its device out of service if it is wrong.
    pub fn spot_check(&self, member: usize, terrain: &Terrain, surveyed: &Surveyed) -> Result<(), DeviceError> {
        let post = &self.posts[member];
        post.spot_checks.due(surveyed).map_or(Ok(()), |rows| self.check(member, terrain, surveyed, rows))?;
        post.member.is_relied_on.store(true, Relaxed);
        Ok(())
    }

    /// The same for these `rows`, in any case.
    pub fn check(
        &self,
        member: usize,
        terrain: &Terrain,
        surveyed: &Surveyed,
        rows: Range<usize>,
    ) -> Result<(), DeviceError> {
        let post = &self.posts[member];
        if let Some(wrong) = post.trial.as_ref().and_then(|_| spot_check::check(terrain, surveyed, rows)) {
            post.fail(post.untrusted(wrong));
        }
        self.check_trust(member)
    }

    /// Waits for as long as it takes to start the device, build the program and try it out.
    pub fn sampler(&self, member: usize) -> Result<&dyn Sampler, DeviceError> {
        self.posts[member].load()
    }

    /// Has that done in the background.
    pub fn prepare(&self, member: usize) {
        let (post, own) = (&self.posts[member], self.posts[member].clone());
        post.preparing.get_or_init(|| {
            if let Err(error) = self.crew.in_background(move || drop(own.load())) {
                self.fail_for_want_of_thread(member, &error);
            }
            Instant::now()
        });
    }

    /// Whether any device is being prepared, and is likely to be ready soon.
    pub fn is_preparing(&self) -> bool {
        let is_recent = |since: &Instant| since.elapsed() < LONGEST_START;
        let is_awaited = |post: &Post| post.sampler.get().is_none() && post.failure().is_none();
        self.posts.iter().any(|post| post.preparing.get().is_some_and(is_recent) && is_awaited(post))
    }

    /// Whether the device is in service, and has the program.
    pub fn is_ready(&self, member: usize) -> bool {
        self.serves(member) && self.posts[member].sampler.get().is_some()
    }

    /// Does `work` on the device that is likely to finish first, and again on another for as long as devices fail.
    pub fn attempt<T>(
        &self,
        share: Share,
        mut work: impl FnMut(usize, &dyn Sampler) -> Result<T, DeviceError>,
    ) -> Result<T, DeviceError> {
        loop {
            let (member, ahead) = self.choose(share)?;
            let timed = self.sampler(member).and_then(|sampler| {
                let started = Instant::now();
                work(member, sampler).map(|result| (result, started.elapsed()))
            });
            let (pace, under_way) = &mut self.attempts.lock()[member];
            *under_way -= 1;
            match timed {
                Ok((result, elapsed)) => {
                    pace.note(elapsed / (ahead + 1), share.size);
                    return Ok(result);
                }
                Err(error) => self.fail(member, error),
            }
        }
    }

    /// A device, and how many attempts it has to finish first.
    fn choose(&self, share: Share) -> Result<(usize, u32), DeviceError> {
        let (mut attempts, members) = (self.attempts.lock(), &self.crew.members);
        let is_host = |member: usize| members[member].is_host();
        let host = self.host();
        let is_long = host.is_none_or(|host| attempts[host].0.time_for(share.job).is_some_and(|time| time > GPU_START));
        for member in self.in_service().filter(|&member| !is_host(member)) {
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
        let best = self.in_service().filter(can_work).min_by_key(finish);
        let member = best.map_or_else(|| self.first(), Ok)?;
        let ahead = ahead(member);
        attempts[member].1 += 1;
        Ok((member, ahead))
    }
}
