//! A column while it is being built, and the trait by which a game takes part in that.

use std::fmt;
use std::ops::Range;

use crate::chunk::{BiomeId, BlockId, ColumnPos, Run};
use crate::world::World;

/// A game's own step in building columns. Register it with [`Plugins::builder`](crate::Plugins::builder), and name it
/// in the world file with `kind = "plugin"`.
///
/// It runs on many threads, in no set order, and sometimes more than once for a column. So what it does must depend
/// only on the [`Column`] that it is given.
pub trait ColumnBuilder: Send + Sync {
    /// Changes a column that the world file's own builders have finished, with its caves but without features.
    fn build(&self, column: &mut Column<'_>);
}

impl<F: Fn(&mut Column<'_>) + Send + Sync> ColumnBuilder for F {
    fn build(&self, column: &mut Column<'_>) {
        self(column);
    }
}

/// A column's blocks, however they are held.
pub trait ColumnBlocks {
    fn runs(&self) -> Vec<Run>;

    fn block(&self, y: i32) -> Option<BlockId>;

    fn replace(&mut self, y: Range<i32>, block: BlockId, replaces: &dyn Fn(BlockId) -> bool);
}

/// One column of a world, as a [`ColumnBuilder`] or a [`Feature`](crate::Feature) sees it.
pub struct Column<'a> {
    pub(crate) world: &'a World,
    pub(crate) position: ColumnPos,
    pub(crate) biome: BiomeId,
    pub(crate) field: &'a dyn Fn(&str) -> Option<f32>,
    pub(crate) blocks: &'a mut dyn ColumnBlocks,
}

impl<'a> Column<'a> {
    /// The world, which knows its blocks by name.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Where the column is.
    pub fn position(&self) -> ColumnPos {
        self.position
    }

    /// The column's biome.
    pub fn biome(&self) -> BiomeId {
        self.biome
    }

    /// The value here of one of the `fields` that the world file lists for this plug-in.
    pub fn field(&self, name: &str) -> Option<f32> {
        (self.field)(name)
    }

    /// The column's runs, from the floor up.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Run> + ExactSizeIterator {
        self.blocks.runs().into_iter()
    }

    /// The block at height `y`, or `None` outside the world.
    #[inline]
    pub fn block(&self, y: i32) -> Option<BlockId> {
        self.blocks.block(y)
    }

    /// Sets the blocks at these heights, as far as they are within the world.
    ///
    /// # Panics
    /// If `block` is not one of this world's.
    pub fn fill(&mut self, y: Range<i32>, block: BlockId) {
        self.replace(y, block, |_| true);
    }

    /// Like [`fill`](Self::fill), but only where `replaces` accepts the block that is there.
    pub fn replace(&mut self, y: Range<i32>, block: BlockId, replaces: impl Fn(BlockId) -> bool) {
        self.world.rules.blocks.check(block);
        self.blocks.replace(y, block, &replaces);
    }
}

impl fmt::Debug for Column<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Column").field("position", &self.position()).finish_non_exhaustive()
    }
}
