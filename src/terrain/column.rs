//! A column while it is being built, and the trait by which a game takes part in that.

use std::ops::Range;

use super::surveyed::Record;
use crate::chunk::{BiomeId, BlockId, ColumnPos, PackedRun, Run, block_at, unpack};
use crate::world::{PluginFields, World};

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

/// One column of a world, as a [`ColumnBuilder`] or a [`Feature`](crate::Feature) sees it.
pub struct Column<'a> {
    pub(super) stack: &'a mut Stack,
    pub(super) record: Record<'a>,
    pub(super) biome: BiomeId,
    pub(super) fields: &'a PluginFields,
    pub(super) world: &'a World,
}

impl<'a> Column<'a> {
    /// The world, which knows its blocks by name.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// Where the column is.
    pub fn position(&self) -> ColumnPos {
        self.record.position
    }

    /// The column's biome.
    pub fn biome(&self) -> BiomeId {
        self.biome
    }

    /// The value here of one of the `fields` that the world file lists for this plug-in.
    pub fn field(&self, name: &str) -> Option<f32> {
        self.record.field(self.fields, name)
    }

    /// The column's runs, from the floor up.
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Run> + ExactSizeIterator {
        self.stack.runs()
    }

    /// The block at height `y`, or `None` outside the world.
    pub fn block(&self, y: i32) -> Option<BlockId> {
        self.stack.block(y)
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
        self.world.0.blocks.check(block);
        self.stack.paint(y, block, replaces);
    }
}

/// The runs of a column. Neighbouring runs always differ.
#[derive(Clone, Default)]
pub struct Stack {
    pub min_y: i32,
    pub packed: Vec<PackedRun>,
}

impl Stack {
    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Run> + ExactSizeIterator {
        unpack(&self.packed, self.min_y)
    }

    pub fn block(&self, y: i32) -> Option<BlockId> {
        block_at(&self.packed, self.min_y, y)
    }

    /// Puts `block` at the heights `y`, wherever `replaces` accepts what is there.
    #[inline]
    pub fn paint(&mut self, y: Range<i32>, block: BlockId, replaces: impl Fn(BlockId) -> bool) {
        let height = self.packed.last().map_or(0, |top| top.end);
        let [mut low, high] = [y.start, y.end].map(|y| y.saturating_sub(self.min_y).clamp(0, height.into()) as u16);
        let mut index = 0;
        while low < high {
            while self.packed[index].end <= low {
                index += 1;
            }
            let run = self.packed[index];
            let end = run.end.min(high);
            if run.block != block && replaces(run.block) {
                index = self.overwrite(index, low..end, block);
            }
            low = end;
        }
    }

    /// Changes `levels` of run `index` to another block, and returns the index of the run that then holds them.
    fn overwrite(&mut self, index: usize, levels: Range<u16>, block: BlockId) -> usize {
        let runs = &mut self.packed;
        let (old, below) = (runs[index], index.checked_sub(1).map(|below| runs[below]));
        let new = PackedRun { block, end: levels.end };
        let (keeps_foot, keeps_head) = (levels.start > below.map_or(0, |below| below.end), levels.end < old.end);
        let mut at = index;
        if keeps_foot {
            insert(runs, at, PackedRun { end: levels.start, ..old });
            at += 1;
        }
        if keeps_head {
            insert(runs, at, new);
        } else if runs.get(at + 1).is_some_and(|above| above.block == block) {
            runs.remove(at);
        } else {
            runs[at] = new;
        }
        if !keeps_foot && below.is_some_and(|below| below.block == block) {
            runs.remove(at - 1);
            at -= 1;
        }
        at
    }
}

/// `Vec::insert` calls `memmove`, which costs more than moving these few runs.
fn insert(runs: &mut Vec<PackedRun>, index: usize, mut run: PackedRun) {
    for later in &mut runs[index..] {
        std::mem::swap(later, &mut run);
    }
    runs.push(run);
}

#[cfg(test)]
mod tests {
    use rand_pcg::Pcg32;
    use rand_pcg::rand_core::Rng;

    use super::*;

    #[test]
    fn painting_runs_equals_painting_blocks_and_leaves_no_equal_neighbours() {
        let mut dice = Pcg32::new(1, 1);
        let mut below = |bound: u32| (dice.next_u32() % bound) as i32;
        let mut stack = Stack { min_y: -10, packed: vec![PackedRun { block: BlockId::AIR, end: 40 }] };
        let mut blocks = [BlockId::AIR; 40];
        for _ in 0..20_000 {
            let (start, block, spared) = (below(50) - 15, BlockId(below(3) as u16), BlockId(below(5) as u16));
            let y = start..start + below(12) - 1;
            stack.paint(y.clone(), block, |old| old != spared);
            for (old, at) in blocks.iter_mut().zip(-10..) {
                *old = if y.contains(&at) && *old != spared { block } else { *old };
            }
            assert_eq!(stack.runs().flat_map(|run| run.y.map(move |_| run.block)).collect::<Vec<_>>(), blocks);
            assert!(stack.packed.windows(2).all(|pair| pair[0].block != pair[1].block && pair[0].end < pair[1].end));
        }
    }
}
