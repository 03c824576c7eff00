//! Shards: the shares of an area that several machines make.

use std::fmt;

use super::{Area, RangeError, RegionPos};

const MOST_SHARDS: i64 = 1_000_000;

/// Finding a shard's regions means counting through all of them, which takes a second or two at this radius.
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
        RangeError::check("radius of an area in shards", area.radius(), 1..=MOST_RADIUS)?;
        Self::new(0, count)?;
        let regions = area.regions().filter(move |&region| area.touches(region));
        Ok(regions.zip((0..count).cycle().map(move |index| Self { index, count })))
    }

    pub(crate) fn regions(self, area: Area) -> Result<impl Iterator<Item = RegionPos> + Send, RangeError> {
        Ok(Self::deal(area, self.count)?.filter_map(move |(region, shard)| (shard == self).then_some(region)))
    }
}

/// Such as `3/8`.
impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.count)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::chunk::{ColumnPos, Shape};

    #[test]
    fn shards_are_disjoint_even_and_leave_nothing_out() {
        for (shape, count) in [Shape::Square, Shape::Circle].into_iter().flat_map(|s| [1, 2, 7, 500].map(|n| (s, n))) {
            let area = Area::new(shape, ColumnPos::new(-700, 333), 2300).unwrap();
            let share = |index| Vec::from_iter(Shard::new(index, count).unwrap().regions(area).unwrap());
            let shares: Vec<_> = (0..count).map(share).collect();
            let mut all = shares.concat();
            all.sort();
            assert_eq!(all, Vec::from_iter(area.chunks().map(|chunk| chunk.region()).collect::<BTreeSet<_>>()));
            assert!(shares.iter().all(|share| shares[0].len() - share.len() <= 1));
        }
    }
}
