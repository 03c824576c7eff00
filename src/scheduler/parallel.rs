//! Plain work on several threads.

use std::alloc::{GlobalAlloc, Layout, System};
use std::num::NonZero;
use std::thread::{self, Scope, ScopedJoinHandle};
use std::{hint, io};

use parking_lot::Mutex;

pub fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
}

/// About the most address space that a thread takes: the 64 MiB arena that glibc sets aside for it, its stack, a
/// batch's records and its share of the regions.
const THREAD_BYTES: usize = 96 << 20;

/// Starts a thread beside this many `others`, unless the system refuses it or has no memory for them all to work with.
/// Threads that took the last of a limited address space would leave the job to abort at its next allocation.
pub fn try_spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    others: usize,
    work: impl FnOnce() -> T + Send + 'scope,
) -> io::Result<ScopedJoinHandle<'scope, T>> {
    if !has_room((others + 1) * THREAD_BYTES) {
        return Err(io::ErrorKind::OutOfMemory.into());
    }
    thread::Builder::new().spawn_scoped(scope, work)
}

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

/// Does `work` on each of `items`, on this thread and up to `threads − 1` more, until the first error.
pub fn in_parallel<T, E: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let helpers = threads.min(items.size_hint().1.unwrap_or(usize::MAX)).saturating_sub(1);
    let remaining = Mutex::new(Ok(items));
    let next = || remaining.lock().as_mut().ok()?.next();
    let drain = || {
        if let Err(error) = std::iter::from_fn(next).try_for_each(&work) {
            *remaining.lock() = Err(error);
        }
    };
    thread::scope(|scope| {
        for others in 1..=helpers {
            if try_spawn(scope, others, drain).is_err() {
                break;
            }
        }
        drain();
    });
    remaining.into_inner().map(drop)
}

/// Like [`in_parallel`], and hands each result to `take` in the order of the items. A thread holds its result until
/// then, which bounds the memory.
pub fn in_order<T, U, E: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<U, E> + Sync,
    take: impl FnMut(U) -> Result<(), E> + Send,
) -> Result<(), E> {
    // `take` itself is passed from each item to the next. One that fails or panics drops it, which ends all waits.
    let (first, mut turn) = crossbeam_channel::bounded(1);
    drop(first.send(take));
    let linked = items.map(move |item| {
        let (next, next_turn) = crossbeam_channel::bounded(1);
        (item, std::mem::replace(&mut turn, next_turn), next)
    });
    in_parallel(threads, linked, |(item, turn, next)| {
        let result = work(item)?;
        if let Ok(mut take) = turn.recv() {
            take(result)?;
            drop(next.send(take));
        }
        Ok(())
    })
}
