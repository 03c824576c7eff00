//! The runs of a column while it is being built.

use std::ops::Range;

use crate::backend::RecordLayout;
use crate::chunk::{BlockId, PackedRun, Run, block_at, unpack};
use crate::world::WorldFile;

/// Runs move this many at a time. A fixed count is a few instructions, where `memmove` is a call and several branches.
const MOVE: usize = 12;

/// The same for copying a whole column.
pub const COPY: usize = 16;

/// The slots beyond its runs that a stack needs: for the edges, and for a move or a copy from the top.
const SPARE: usize = COPY + 2;

/// Stands below the lowest run and above the highest, so that neither needs a test. No world has so many blocks.
const EDGE: PackedRun = PackedRun { block: BlockId(u16::MAX), end: 0 };

/// Neighbouring runs always differ.
#[derive(Clone)]
pub struct Stack {
    min_y: i32,
    height: i32,
    /// An edge, the runs, an edge, and room to spare.
    slots: Vec<PackedRun>,
    /// The place of the upper edge.
    top: usize,
}

/// Adds runs to the top of a stack, which has them once this is dropped.
pub struct Pile<'a> {
    slots: &'a mut [PackedRun],
    top: &'a mut usize,
    /// The top run, and its place.
    last: PackedRun,
    place: usize,
}

/// Paints a series of stretches that rises, without searching from the floor for each.
pub struct Cursor<'a> {
    stack: &'a mut Stack,
    place: usize,
}

impl Pile<'_> {
    /// How many blocks high it is.
    #[inline(always)]
    pub fn level(&self) -> i32 {
        self.last.end.into()
    }

    /// Adds as much of `block` as it takes to reach `level`, which may be none.
    #[inline(always)]
    pub fn raise(&mut self, block: BlockId, level: i32) {
        if level > self.level() {
            self.place += usize::from(block != self.last.block);
            self.last = PackedRun { block, end: level as u16 };
            self.slots[self.place] = self.last;
        }
    }
}

impl Drop for Pile<'_> {
    #[inline(always)]
    fn drop(&mut self) {
        *self.top = self.place + 1;
        self.slots[*self.top] = EDGE;
    }
}

impl Cursor<'_> {
    /// Puts `block` at these `levels`, wherever `replaces` accepts what is there. They must lie within the stack.
    #[inline(always)]
    pub fn paint(&mut self, levels: Range<i32>, block: BlockId, replaces: impl Fn(BlockId) -> bool) {
        let mut low = levels.start;
        while low < levels.end {
            while i32::from(self.stack.slots[self.place].end) <= low {
                self.place += 1;
            }
            let run = self.stack.slots[self.place];
            let end = levels.end.min(run.end.into());
            if run.block != block && replaces(run.block) {
                self.place = self.stack.overwrite(self.place, low as u16..end as u16, block);
            }
            low = end;
        }
    }

    /// Starts a new series.
    pub fn rewind(&mut self) {
        self.place = 1;
    }
}

impl Stack {
    /// It has no runs until they are [`pile`](Self::pile)d up.
    pub fn new(world: &WorldFile) -> Self {
        let (height, slots) = (world.height() as i32, vec![EDGE; RecordLayout::RUN_WORDS + SPARE]);
        Self { min_y: world.min_y, height, slots, top: 1 }
    }

    /// Takes the runs that a device has built.
    #[inline(always)]
    pub fn set(&mut self, [count, runs @ ..]: &[u32; RecordLayout::RUN_WORDS]) {
        let copy = |slots: &mut [PackedRun], runs: &[u32]| {
            for (slot, &run) in slots.iter_mut().zip(runs) {
                *slot = PackedRun::from_word(run);
            }
        };
        self.top = *count as usize + 1;
        copy(&mut self.slots[1..=COPY], &runs[..COPY]);
        if self.top - 1 > COPY {
            copy(&mut self.slots[COPY + 1..RecordLayout::RUN_WORDS], &runs[COPY..]);
        }
        self.slots[self.top] = EDGE;
    }

    #[inline(always)]
    fn make_room(&mut self, runs: usize) {
        #[cold]
        fn grow(slots: &mut Vec<PackedRun>, length: usize) {
            slots.resize(length.next_power_of_two(), EDGE);
        }
        if self.slots.len() < runs + SPARE {
            grow(&mut self.slots, runs + SPARE);
        }
    }

    /// Starts afresh from the floor, with room for this many runs.
    #[inline(always)]
    pub fn pile(&mut self, most_runs: usize) -> Pile<'_> {
        self.make_room(most_runs.min(self.height as usize));
        Pile { slots: &mut self.slots, top: &mut self.top, last: EDGE, place: 0 }
    }

    /// Goes on from the top, within the room that it was started with.
    #[inline(always)]
    pub fn pile_on(&mut self) -> Pile<'_> {
        let place = self.top - 1;
        Pile { last: self.slots[place], slots: &mut self.slots, top: &mut self.top, place }
    }

    #[inline(always)]
    pub fn cursor(&mut self) -> Cursor<'_> {
        Cursor { stack: self, place: 1 }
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
        let level = |y: i32| y.max(self.min_y).min(self.min_y + self.height) - self.min_y;
        let levels = level(y.start)..level(y.end);
        self.cursor().paint(levels, block, replaces);
    }

    /// Changes `levels` of the run at `place` to another block, and returns the place of the run that then holds them.
    /// The cases are as good as random, so they are worked out without branches.
    #[inline(always)]
    fn overwrite(&mut self, place: usize, levels: Range<u16>, block: BlockId) -> usize {
        self.make_room(self.top + 1);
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

    /// Adds the runs to `runs`.
    #[inline(always)]
    pub fn append_to(&self, runs: &mut Vec<PackedRun>) {
        let length = runs.len() + self.top - 1;
        runs.extend_from_slice(&self.slots[1..=COPY]);
        if self.top - 1 > COPY {
            runs.extend_from_slice(&self.slots[COPY + 1..self.top]);
        }
        runs.truncate(length);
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
        let world = crate::World::parse("min_y = -10\nmax_y = 79\nfields.density = 0").unwrap();
        let (mut stack, mut blocks, mut most_runs) = (Stack::new(&world.file), [BlockId::AIR; 90], 0);
        stack.pile(1).raise(BlockId::AIR, blocks.len() as i32);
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
