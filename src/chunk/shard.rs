//! Shards: the shares of an area that several machines make.

use std::collections::BTreeSet;
use std::fmt;
use std::iter::StepBy;
use std::ops::Range;

use super::rings::{Stretch, ring_of, stretches};
use super::{Area, RangeError, RegionPos};

const MOST_SHARDS: i64 = 1_000_000;

/// Naming the unfinished shards means going through all regions, which takes a second or two at this radius.
const MOST_RADIUS: i64 = 2_000_000;

/// One of some disjoint shares of an area. Its regions are dealt out in turn, from the center outward, so no shard has
/// two more than another. They depend on nothing but the area and the number of shards.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Shard {
    /// The shard with this `index`, from 0, among `count`, of which there can be 1,000,000.
    pub fn new(index: u32, count: u32) -> Result<Self, RangeError> {
        RangeError::check("number of shards", count, 1..=MOST_SHARDS)?;
        RangeError::check("shard's index", index, 0..=i64::from(count) - 1)?;
        Ok(Self { index, count })
    }

    /// Which one it is, from 0.
    pub fn index(self) -> u32 {
        self.index
    }

    /// How many there are.
    pub fn count(self) -> u32 {
        self.count
    }

    /// Every region with a chunk of `area`, and which of `count` shards it belongs to.
    pub(crate) fn deal(area: Area, count: u32) -> Result<impl Iterator<Item = (RegionPos, Self)> + Send, RangeError> {
        check_radius(area)?;
        Self::new(0, count)?;
        Ok(area.regions().zip((0..count).cycle().map(move |index| Self { index, count })))
    }

    /// Each stretch of `area`, and the indexes in it of this shard's regions.
    fn shares(self, area: Area) -> Result<impl Iterator<Item = (Stretch, StepBy<Range<usize>>)> + Send, RangeError> {
        check_radius(area)?;
        let (count, mut until_own) = (self.count as usize, self.index as usize);
        Ok(stretches(area).map(move |stretch| {
            let own = (until_own..stretch.len()).step_by(count);
            until_own = until_own + own.len() * count - stretch.len();
            (stretch, own)
        }))
    }

    pub(crate) fn regions(self, area: Area) -> Result<impl Iterator<Item = RegionPos> + Send, RangeError> {
        Ok(self.shares(area)?.flat_map(|(stretch, own)| own.map(move |index| stretch.region(index))))
    }

    /// Those of some `regions` that are its own.
    pub(crate) fn among(self, area: Area, regions: &BTreeSet<RegionPos>) -> Result<BTreeSet<RegionPos>, RangeError> {
        let last_ring = regions.iter().filter(|&&it| area.touches(it)).map(|&it| ring_of(area, it)).max();
        let near = self.regions(area)?.take_while(|&region| Some(ring_of(area, region)) <= last_ring);
        Ok(near.filter(|region| regions.contains(region)).collect())
    }

    pub(crate) fn chunk_count(self, area: Area) -> Result<u64, RangeError> {
        let count = |(stretch, own): (Stretch, StepBy<Range<usize>>)| match stretch.is_full {
            true => own.len() as u64 * u64::from(RegionPos::SLOTS),
            false => own.map(|index| area.chunk_count_in(stretch.region(index))).sum(),
        };
        Ok(self.shares(area)?.map(count).sum())
    }
}

fn check_radius(area: Area) -> Result<(), RangeError> {
    RangeError::check("radius of an area in shards", area.radius(), 1..=MOST_RADIUS)
}

/// Such as `3/8`.
impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::chunk::{ColumnPos, Shape};

    #[test]
    fn shards_are_disjoint_even_and_leave_nothing_out() {
        for (shape, count) in [Shape::Square, Shape::Circle].into_iter().flat_map(|s| [1, 2, 7, 500].map(|n| (s, n))) {
            let area = Area::new(shape, ColumnPos::new(-700, 333), 2300).unwrap();
            let share = |index| Vec::from_iter(Shard::new(index, count).unwrap().regions(area).unwrap());
            let shares: Vec<_> = (0..count).map(share).collect();
            for (region, shard) in Shard::deal(area, count).unwrap() {
                let own = &shares[shard.index() as usize];
                assert!(own.contains(&region));
                assert_eq!(shard.chunk_count(area), Ok(own.iter().map(|&it| area.chunks_in(it).count() as u64).sum()));
            }
            let mut all = shares.concat();
            all.sort();
            assert_eq!(all, Vec::from_iter(area.chunks().map(|chunk| chunk.region()).collect::<BTreeSet<_>>()));
            assert!(shares.iter().all(|share| shares[0].len() - share.len() <= 1));
        }
    }
}
