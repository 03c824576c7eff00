//! Gathers batches, which finish in any order, into whole regions.

use std::collections::HashMap;

use parking_lot::Mutex;

use crate::chunk::RegionPos;

/// For each region under way: how many batches it still awaits, and what it has so far.
#[derive(Default)]
pub struct Gathering<C>(Mutex<HashMap<RegionPos, (usize, C)>>);

impl<C: Default> Gathering<C> {
    pub fn begin(&self, region: RegionPos, batches: usize) {
        if batches > 0 {
            self.0.lock().insert(region, (batches, C::default()));
        }
    }

    /// Adds a batch to its region, and returns all that the region has if that was the last.
    pub fn add<T>(&self, region: RegionPos, batch: Vec<T>) -> Option<C>
    where
        C: Extend<T>,
    {
        let mut open = self.0.lock();
        let (awaited, all) = open.get_mut(&region).expect("a region is open until its last batch");
        all.extend(batch);
        *awaited -= 1;
        if *awaited == 0 { open.remove(&region).map(|(_, all)| all) } else { None }
    }
}
