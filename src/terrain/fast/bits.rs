//! A column's mask: a bit for each block from the floor up.

use std::ops::Range;

pub const WORD: i32 = 64;

/// Records are only aligned for 32 bits, so each word is held in halves.
#[derive(Clone, Copy)]
pub struct Bits<'a>(pub &'a [[u32; 2]]);

impl Bits<'_> {
    #[inline(always)]
    pub fn words(self) -> impl Iterator<Item = u64> {
        self.0.iter().copied().map(join)
    }

    /// Beyond the floor and the ceiling, no bit is set.
    #[inline(always)]
    pub fn word(self, index: usize) -> u64 {
        self.0.get(index).copied().map_or(0, join)
    }

    /// The level above the highest bit that is set, or else 0.
    pub fn end(self) -> i32 {
        let last = self.words().enumerate().filter(|&(_, word)| word != 0).last();
        last.map_or(0, |(index, word)| WORD * (index as i32 + 1) - word.leading_zeros() as i32)
    }

    pub fn is_set(self, level: i32) -> bool {
        self.word((level / WORD) as usize) >> (level % WORD) & 1 == 1
    }
}

#[inline(always)]
fn join([low, high]: [u32; 2]) -> u64 {
    u64::from(low) | u64::from(high) << 32
}

/// The bits of the word at `index` that lie within this many `levels` of the floor.
#[inline(always)]
pub fn below(levels: i32, index: usize) -> u64 {
    match levels - WORD * index as i32 {
        ..=0 => 0,
        WORD.. => u64::MAX,
        count => (1 << count) - 1,
    }
}

/// Each stretch of set bits in the word at `index`, from the bottom up.
#[inline(always)]
pub fn stretches(mut word: u64, index: usize) -> impl Iterator<Item = Range<i32>> {
    let base = WORD * index as i32;
    std::iter::from_fn(move || {
        (word != 0).then(|| {
            // Adding the lowest bit carries through its stretch, and leaves the bit above that.
            let carried = word.wrapping_add(word & word.wrapping_neg());
            let start = word.trailing_zeros();
            word &= carried;
            base + start as i32..base + carried.trailing_zeros() as i32
        })
    })
}

/// Replaces `edges` with the levels at which a mask's stretches start and end, in turn.
#[inline(always)]
pub fn find_edges(mask: Bits<'_>, edges: &mut Vec<i32>) {
    edges.clear();
    // This is all ones within a stretch, and most words leave it as it is.
    let mut state = 0;
    for (index, word) in mask.words().enumerate() {
        let mut ahead = word ^ state;
        while ahead != 0 {
            edges.push(WORD * index as i32 + ahead.trailing_zeros() as i32);
            (state, ahead) = (!state, !ahead & (ahead | ahead.wrapping_neg()));
        }
    }
    if state != 0 {
        edges.push(WORD * mask.0.len() as i32);
    }
}
