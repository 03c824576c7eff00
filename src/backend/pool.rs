//! Keeps buffers for reuse, since fresh ones cost page faults on the host and far more on a GPU.

use std::ops::{Deref, DerefMut};
use std::sync::Arc;

use parking_lot::Mutex;

pub struct Pool<T>(Arc<Mutex<Vec<T>>>);

/// An item that goes back to its pool when this is dropped.
pub struct Lease<T> {
    item: Option<T>,
    pool: Pool<T>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Arc::default())
    }
}

impl<T> Pool<T> {
    /// Removes the most recently returned item that `fits`.
    pub fn take(&self, fits: impl Fn(&T) -> bool) -> Option<T> {
        let mut items = self.0.lock();
        items.iter().rposition(fits).map(|index| items.remove(index))
    }

    pub fn lend(&self, item: T) -> Lease<T> {
        Lease { item: Some(item), pool: Self(self.0.clone()) }
    }

    /// Lends any item, or a new one.
    pub fn lend_or(&self, make: impl FnOnce() -> T) -> Lease<T> {
        self.lend(self.take(|_| true).unwrap_or_else(make))
    }
}

impl<T> Deref for Lease<T> {
    type Target = T;

    fn deref(&self) -> &T {
        self.item.as_ref().expect("only `drop` takes the item")
    }
}

impl<T> DerefMut for Lease<T> {
    fn deref_mut(&mut self) -> &mut T {
        self.item.as_mut().expect("only `drop` takes the item")
    }
}

impl<T: AsRef<[u32]>> AsRef<[u32]> for Lease<T> {
    fn as_ref(&self) -> &[u32] {
        (**self).as_ref()
    }
}

impl<T> Drop for Lease<T> {
    fn drop(&mut self) {
        self.pool.0.lock().extend(self.item.take());
    }
}
