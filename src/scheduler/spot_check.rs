//! Spot checks: the host surveys one column in a thousand again, of all that a device surveys.
//!
//! It takes strips of batches in turn. Against whole batches, that finds a fault sooner and holds no batch up for long.

use std::ops::Range;

use parking_lot::Mutex;

use super::trial::wrong_column;
use crate::terrain::{Surveyed, Terrain};

const ONE_IN: usize = 1000;

/// The rows of a strip. With the row that it needs on each side, it is one of the CPU's tiles deep.
const STRIP: usize = 14;

/// One device's checks, of which the first is due at once.
#[derive(Default)]
pub struct SpotChecks(Mutex<Tally>);

#[derive(Default)]
struct Tally {
    rows_surveyed: usize,
    strips_checked: usize,
}

impl SpotChecks {
    /// Counts a survey, and returns the rows of it that are to be checked, if any.
    pub fn due(&self, surveyed: &Surveyed) -> Option<Range<usize>> {
        let (mut tally, rows) = (self.0.lock(), surveyed.places[1].len());
        tally.rows_surveyed += rows;
        (tally.rows_surveyed > tally.strips_checked * STRIP * ONE_IN).then(|| {
            // The first strip is in the middle, where a batch has its own chunks and not its margin.
            let strips = rows.div_ceil(STRIP);
            let first = (tally.strips_checked + strips / 2) % strips * STRIP;
            tally.strips_checked += 1;
            first.saturating_sub(1)..rows.min(first + STRIP + 1)
        })
    }
}

/// What is wrong in these `rows` of a device's survey, if anything.
pub fn check(terrain: &Terrain, surveyed: &Surveyed, rows: Range<usize>) -> Option<String> {
    let [xs, zs] = &surveyed.places;
    terrain.first_difference(surveyed, &terrain.survey_on_host(xs, &zs[rows.clone()]), rows.start).map(wrong_column)
}
