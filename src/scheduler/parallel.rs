//! Plain work on several threads.

use std::num::NonZero;
use std::thread;

use parking_lot::Mutex;

pub fn all_cores() -> usize {
    thread::available_parallelism().map_or(1, NonZero::get)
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
        for _ in 0..helpers {
            scope.spawn(drain);
        }
        drain();
    });
    remaining.into_inner().map(drop)
}
