//! The runs of a column while it is being built.

use std::ops::Range;

use crate::chunk::{BlockId, PackedRun, Run, block_at, unpack};

/// Runs move this many at a time. A fixed count is a few instructions, where `memmove` is a call and several branches.
const MOVE: usize = 12;

/// Stands below the lowest run and above the highest, so that neither needs a test. No world has so many blocks.
const EDGE: PackedRun = PackedRun { block: BlockId(u16::MAX), end: 0 };

/// Neighbouring runs always differ.
#[derive(Clone, Default)]
pub struct Stack {
    min_y: i32,
    height: u16,
    /// An edge, the runs, an edge, and room to spare.
    slots: Vec<PackedRun>,
    /// The place of the upper edge.
    top: usize,
}

impl Stack {
    /// Starts a column afresh. It must be [`push`](Self::push)ed up to the ceiling before anything else.
    #[inline]
    pub fn clear(&mut self, min_y: i32, height: usize) {
        (self.min_y, self.height, self.top) = (min_y, height as u16, 1);
    }

    /// Adds a run of another block than the last, which ends `end` blocks above the floor.
    #[inline]
    pub fn push(&mut self, block: BlockId, end: i32) {
        self.make_room();
        self.slots[self.top..][..2].copy_from_slice(&[PackedRun { block, end: end as u16 }, EDGE]);
        self.top += 1;
    }

    #[inline]
    pub fn min_y(&self) -> i32 {
        self.min_y
    }

    #[inline]
    pub fn packed(&self) -> &[PackedRun] {
        &self.slots[1..self.top]
    }

    pub fn runs(&self) -> impl DoubleEndedIterator<Item = Run> + ExactSizeIterator {
        unpack(self.packed(), self.min_y)
    }

    #[inline]
    pub fn block(&self, y: i32) -> Option<BlockId> {
        block_at(self.packed(), self.min_y, y)
    }

    /// Puts `block` at the heights `y`, wherever `replaces` accepts what is there.
    #[inline]
    pub fn paint(&mut self, y: Range<i32>, block: BlockId, replaces: impl Fn(BlockId) -> bool) {
        self.paint_from(1, y, block, replaces);
    }

    /// [`paint`](Self::paint) for a series that rises. `place` is 1, or what the last call returned.
    #[inline]
    pub fn paint_from(
        &mut self,
        mut place: usize,
        y: Range<i32>,
        block: BlockId,
        replaces: impl Fn(BlockId) -> bool,
    ) -> usize {
        let level = |y: i32| (i64::from(y) - i64::from(self.min_y)).clamp(0, self.height.into()) as u16;
        let (mut low, high) = (level(y.start), level(y.end));
        while low < high {
            while self.slots[place].end <= low {
                place += 1;
            }
            let run = self.slots[place];
            let end = run.end.min(high);
            if run.block != block && replaces(run.block) {
                place = self.overwrite(place, low..end, block);
            }
            low = end;
        }
        place
    }

    /// Changes `levels` of the run at `place` to another block, and returns the place of the run that then holds them.
    /// The cases are as good as random, so they are worked out without branches.
    #[inline]
    fn overwrite(&mut self, place: usize, levels: Range<u16>, block: BlockId) -> usize {
        self.make_room();
        let near: &mut [PackedRun; MOVE + 4] = self.slots[place - 1..].first_chunk_mut().expect("there is room");
        let (below, old, above) = (near[0], near[1], near[2]);
        let (keeps_foot, keeps_head) = (levels.start > below.end, levels.end < old.end);
        let (joins_below, joins_above) = (!keeps_foot & (below.block == block), !keeps_head & (above.block == block));
        // Places in `near`: that of the new run, and that of the first old one which stays above it.
        let new = 1 + usize::from(keeps_foot) - usize::from(joins_below);
        let rest = 1 + usize::from(!keeps_head) + usize::from(joins_above);
        if self.top - place < MOVE - 1 {
            let moved: [PackedRun; MOVE] = *near[rest..].first_chunk().expect("`rest` is at most 3");
            near[1].end = levels.start;
            near[new + 1..][..MOVE].copy_from_slice(&moved);
        } else {
            self.move_many(place, [rest, new + 1], keeps_foot.then_some(levels.start));
        }
        self.slots[place - 1 + new] = PackedRun { block, end: if joins_above { above.end } else { levels.end } };
        self.top = self.top + new + 1 - rest;
        place - 1 + new
    }

    /// What [`overwrite`](Self::overwrite) does to the old runs, however many there are.
    #[cold]
    fn move_many(&mut self, place: usize, [from, to]: [usize; 2], foot_end: Option<u16>) {
        self.slots.copy_within(place - 1 + from..=self.top, place - 1 + to);
        if let Some(end) = foot_end {
            self.slots[place].end = end;
        }
    }

    #[inline]
    fn make_room(&mut self) {
        if self.slots.len() < self.top + MOVE + 3 {
            self.grow();
        }
    }

    #[cold]
    fn grow(&mut self) {
        self.slots.resize(2 * (self.top + MOVE + 3), EDGE);
    }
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
        let (mut stack, mut blocks, mut most_runs) = (Stack::default(), [BlockId::AIR; 90], 0);
        stack.clear(-10, blocks.len());
        stack.push(BlockId::AIR, blocks.len() as i32);
        for _ in 0..20_000 {
            let (start, block, spared) = (below(100) - 15, BlockId(below(3) as u16), BlockId(below(5) as u16));
            let y = start..start + below(12) - 1;
            stack.paint(y.clone(), block, |old| old != spared);
            for (old, at) in blocks.iter_mut().zip(-10..) {
                *old = if y.contains(&at) && *old != spared { block } else { *old };
            }
            assert_eq!(stack.runs().flat_map(|run| run.y.map(move |_| run.block)).collect::<Vec<_>>(), blocks);
            assert!(stack.packed().windows(2).all(|pair| pair[0].block != pair[1].block && pair[0].end < pair[1].end));
            most_runs = stack.packed().len().max(most_runs);
        }
        assert!(most_runs > 2 * MOVE);
    }
}
