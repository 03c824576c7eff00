//! Positions of blocks, chunks and regions. Y is up; chunks and regions span the world's whole height.

use std::fmt;
use std::ops::RangeInclusive;

/// The largest distance of a block from the origin along any axis.
pub const COORDINATE_LIMIT: i32 = 1_000_000_000;

/// Blocks along each side of a chunk.
pub const CHUNK_SIDE: usize = 16;

/// Chunks along each side of a region.
pub(crate) const REGION_SIDE: i32 = 32;

const SIDE: i32 = CHUNK_SIDE as i32;

/// A position or size that no world can hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum RangeError {
    /// A block lies past [`COORDINATE_LIMIT`].
    #[error("block coordinate {0} is past the limit of ±1,000,000,000")]
    PastLimit(i64),
    /// A radius, size or step is zero.
    #[error("the {0} must be at least 1")]
    Zero(&'static str),
    /// A setting is outside its range.
    #[error("the {name} must be from {least} to {most}")]
    #[non_exhaustive]
    Setting {
        /// What the setting is.
        name: &'static str,
        /// Its least value.
        least: i64,
        /// Its greatest value.
        most: i64,
    },
    /// A buffer does not have exactly one element for each sample.
    #[error("the buffer holds {found} values, but {needed} are needed")]
    #[non_exhaustive]
    BufferSize {
        /// The number of samples asked for.
        needed: u128,
        /// The buffer's length.
        found: usize,
    },
    /// A grid is not as wide as the image that it is sampled into.
    #[error("the grid needs {0} positions along x, since the image is that wide")]
    ImageWidth(usize),
}

impl RangeError {
    /// Refuses a `value` of the setting with this `name` unless it is `allowed`. NaN never is.
    pub(crate) fn check(name: &'static str, value: impl Into<f64>, allowed: RangeInclusive<i64>) -> Result<(), Self> {
        if (*allowed.start() as f64..=*allowed.end() as f64).contains(&value.into()) {
            return Ok(());
        }
        Err(Self::Setting { name, least: *allowed.start(), most: *allowed.end() })
    }

    pub(crate) fn check_buffer<T>(needed: u128, buffer: &[T]) -> Result<(), Self> {
        if needed == buffer.len() as u128 { Ok(()) } else { Err(Self::BufferSize { needed, found: buffer.len() }) }
    }
}

pub(crate) fn within_limit(coordinate: i64) -> Result<i32, RangeError> {
    if coordinate.unsigned_abs() <= COORDINATE_LIMIT as u64 {
        Ok(coordinate as i32)
    } else {
        Err(RangeError::PastLimit(coordinate))
    }
}

/// The position of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct BlockPos {
    /// Blocks east of the origin.
    pub x: i32,
    /// Blocks above the origin.
    pub y: i32,
    /// Blocks south of the origin.
    pub z: i32,
}

impl BlockPos {
    /// The block at these coordinates.
    pub const fn new(x: i32, y: i32, z: i32) -> Self {
        Self { x, y, z }
    }

    /// The column that holds this block.
    pub const fn column(self) -> ColumnPos {
        ColumnPos::new(self.x, self.z)
    }

    /// The chunk that holds this block.
    pub const fn chunk(self) -> ChunkPos {
        self.column().chunk()
    }
}

/// The position of a column: all the blocks with one x and z.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ColumnPos {
    /// Blocks east of the origin.
    pub x: i32,
    /// Blocks south of the origin.
    pub z: i32,
}

impl ColumnPos {
    /// The column at these block coordinates.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// This column's block at height `y`.
    pub const fn at(self, y: i32) -> BlockPos {
        BlockPos::new(self.x, y, self.z)
    }

    /// The chunk that holds this column.
    pub const fn chunk(self) -> ChunkPos {
        ChunkPos::new(self.x.div_euclid(SIDE), self.z.div_euclid(SIDE))
    }

    pub(crate) fn check(self) -> Result<(), RangeError> {
        [self.x, self.z].into_iter().try_for_each(|block| within_limit(block.into()).map(drop))
    }

    /// This column's place among the columns of its chunk.
    pub(crate) const fn index(self) -> usize {
        (self.z.rem_euclid(SIDE) * SIDE + self.x.rem_euclid(SIDE)) as usize
    }
}

/// The position of a chunk, counted in chunks.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct ChunkPos {
    /// Chunks east of the origin.
    pub x: i32,
    /// Chunks south of the origin.
    pub z: i32,
}

impl ChunkPos {
    /// The chunk at these chunk coordinates.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// The region that holds this chunk.
    pub const fn region(self) -> RegionPos {
        RegionPos::new(self.x.div_euclid(REGION_SIDE), self.z.div_euclid(REGION_SIDE))
    }

    /// The chunk's north-west column. It saturates for a chunk far past [`COORDINATE_LIMIT`].
    pub const fn origin(self) -> ColumnPos {
        ColumnPos::new(self.x.saturating_mul(SIDE), self.z.saturating_mul(SIDE))
    }

    /// The chunk's columns, x fastest.
    pub(crate) fn columns(self) -> impl Iterator<Item = ColumnPos> {
        let origin = self.origin();
        (0..SIDE * SIDE).map(move |index| ColumnPos::new(origin.x + index % SIDE, origin.z + index / SIDE))
    }

    pub(crate) fn check(self) -> Result<(), RangeError> {
        [self.x, self.z].into_iter().try_for_each(|chunk| within_limit(i64::from(chunk) * i64::from(SIDE)).map(drop))
    }

    /// It and the eight around it, x fastest. Some may be past the coordinate limit.
    pub(crate) fn with_neighbours(self) -> [Self; 9] {
        std::array::from_fn(|n| Self::new(self.x + n as i32 % 3 - 1, self.z + n as i32 / 3 - 1))
    }

    /// This chunk's place in its region.
    pub(crate) const fn slot(self) -> u16 {
        (self.z.rem_euclid(REGION_SIDE) * REGION_SIDE + self.x.rem_euclid(REGION_SIDE)) as u16
    }
}

/// The position of a region of 32 by 32 chunks, counted in regions. One region is one file of a saved world.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct RegionPos {
    /// Regions east of the origin.
    pub x: i32,
    /// Regions south of the origin.
    pub z: i32,
}

impl RegionPos {
    pub(crate) const SLOTS: u16 = (REGION_SIDE * REGION_SIDE) as u16;

    /// The region at these region coordinates.
    pub const fn new(x: i32, z: i32) -> Self {
        Self { x, z }
    }

    /// Whether any of the region is within the coordinate limit.
    pub(crate) fn exists(self) -> bool {
        [self.x, self.z].iter().all(|region| region.unsigned_abs() <= (COORDINATE_LIMIT / SIDE / REGION_SIDE) as u32)
    }

    pub(crate) const fn chunk(self, slot: u16) -> ChunkPos {
        let slot = slot as i32;
        ChunkPos::new(self.x * REGION_SIDE + slot % REGION_SIDE, self.z * REGION_SIDE + slot / REGION_SIDE)
    }
}

impl fmt::Display for BlockPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{},{}", self.x, self.y, self.z)
    }
}

impl fmt::Display for ColumnPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.z)
    }
}

impl fmt::Display for ChunkPos {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{},{}", self.x, self.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn negative_blocks_land_in_the_chunk_and_region_to_their_west() {
        for (x, chunk, region) in
            [(0, 0, 0), (-1, -1, -1), (-16, -1, -1), (-17, -2, -1), (-512, -32, -1), (-513, -33, -2)]
        {
            let found = BlockPos::new(x, 0, x).chunk();
            assert_eq!(found, ChunkPos::new(chunk, chunk));
            assert_eq!(found.region(), RegionPos::new(region, region));
            assert_eq!(found.region().chunk(found.slot()), found);
        }
    }

    #[test]
    fn a_chunk_past_the_limit_is_an_error_and_never_wraps() {
        assert!(ChunkPos::new(62_500_000, -62_500_000).check().is_ok());
        assert_eq!(ChunkPos::new(62_500_001, 0).check(), Err(RangeError::PastLimit(1_000_000_016)));
        assert!(ChunkPos::new(0, 1 << 28).check().is_err());
    }
}
