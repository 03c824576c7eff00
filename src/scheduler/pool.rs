//! The threads that all work is done on. They are started once, and sleep between jobs.
//!
//! A job's workers wait for devices, for the disk and for each other. Two jobs on the same threads could then wait for
//! ever, so a job borrows a whole team, and another team is started only while all are busy.

use std::alloc::{GlobalAlloc, Layout, System};
use std::num::NonZero;
use std::sync::LazyLock;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::{hint, io, iter};

use rayon_core::{ThreadPool, ThreadPoolBuilder};

use crate::backend::{Lease, Pool};

/// The most threads for one job.
pub const MOST_THREADS: usize = 1024;

/// About the most address space that a thread takes: the 64 MiB arena that glibc sets aside for it, its stack, a
/// batch's records and its share of the regions.
const THREAD_BYTES: usize = 96 << 20;

static TEAMS: LazyLock<Pool<ThreadPool>> = LazyLock::new(Pool::default);

pub fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// Calls `work` on this thread with 0, and at the same time on others with the numbers up to `threads`. There are fewer
/// if the system refuses so many.
pub fn together(threads: usize, work: impl Fn(usize) + Sync) {
    let Some(team) = (threads > 1).then(|| borrow_team(threads - 1)).flatten() else { return work(0) };
    team.in_place_scope(|scope| {
        scope.spawn_broadcast(|_, thread| {
            if thread.index() + 1 < threads {
                work(thread.index() + 1);
            }
        });
        work(0);
    });
}

fn borrow_team(size: usize) -> Option<Lease<ThreadPool>> {
    let mut sizes = iter::successors(Some(size), |&size| (size > 1).then_some(size / 2));
    let team = sizes.find_map(|size| {
        TEAMS.take(|team| team.current_num_threads() >= size).or_else(|| {
            let builder = ThreadPoolBuilder::new().num_threads(size).thread_name(|_| "terrane-worker".into());
            let team = has_room((size + 1) * THREAD_BYTES).then(|| builder.build().ok())??;
            // It replaces one that is too small, so there are no more teams than were ever at work at once.
            drop(TEAMS.take(|_| true));
            Some(team)
        })
    });
    team.map(|team| TEAMS.lend(team))
}

/// Starts a thread, unless the system refuses it or has no memory for it to work with.
pub fn try_spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, T>> {
    if has_room(THREAD_BYTES) {
        thread::Builder::new().spawn_scoped(scope, work)
    } else {
        Err(io::ErrorKind::OutOfMemory.into())
    }
}

/// Threads that took the last of a limited address space would leave the job to abort at its next allocation.
///
/// The memory is never touched, so it costs only the asking. A program's own allocator might keep or count it.
#[allow(unsafe_code, reason = "only so can the system's allocator be asked directly")]
fn has_room(bytes: usize) -> bool {
    Layout::array::<u8>(bytes.max(1)).is_ok_and(|layout| {
        // SAFETY: the size is not zero, and what is allocated is freed once, with the same layout.
        unsafe {
            let room = hint::black_box(System.alloc(layout));
            (!room.is_null()).then(|| System.dealloc(room, layout)).is_some()
        }
    })
}
