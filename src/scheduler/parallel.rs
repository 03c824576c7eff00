//! Plain work on several threads.

use parking_lot::Mutex;

use super::pool::together;
use crate::profile::{self, Stage};

/// Does `work` on each of `items`, on this thread and up to `threads − 1` more, until the first error.
pub fn in_parallel<T, E: Send>(
    threads: usize,
    items: impl Iterator<Item = T> + Send,
    work: impl Fn(T) -> Result<(), E> + Sync,
) -> Result<(), E> {
    let threads = threads.min(items.size_hint().1.unwrap_or(usize::MAX));
    let remaining = Mutex::new(Ok(items));
    let next = || remaining.lock().as_mut().ok()?.next();
    together(threads, |_| {
        if let Err(error) = std::iter::from_fn(next).try_for_each(&work)
            && let remaining @ Ok(_) = &mut *remaining.lock()
        {
            *remaining = Err(error);
        }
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
        if let Ok(mut take) = profile::during(|| Stage::WaitingForWork, || turn.recv()) {
            take(result)?;
            drop(next.send(take));
        }
        Ok(())
    })
}
