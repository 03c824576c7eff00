//! How a column's settings are packed into the values of its record, and read from there.
//!
//! A program computes only floats. But the floats from 2²³ up to 2²⁴ are exactly the whole numbers, and the 23 low bits
//! of each are its distance from 2²³. So a program can round a height, or set a flag, by adding to such a float, and
//! the result is read as an integer. [`Packer`] adds those operations to the graph.

use std::collections::HashMap;

use crate::field::{Binary, Graph, Id, Unary};
use crate::rules::WHOLE_LIMIT;
use crate::twin::twin;

/// The float whose 23 low bits are all 0, and the highest of those bits.
const NO_FLAGS: f32 = (1 << 23) as f32;
const LAST_FLAG: u32 = 1 << 22;

/// What a [`Whole`] of 0 is stored as: the middle of the range, so that it can be negative.
pub const WHOLE_ZERO: f32 = NO_FLAGS + WHOLE_LIMIT;

twin! {
    /// A number for each column.
    pub struct Amount {
        /// Its place in a record, or −1 for a constant.
        word: i32,
        constant_bits: u32,
    }

    /// A whole number for each column.
    pub struct Whole {
        stored: Amount,
    }

    /// A yes or no for each column: whether a word of the record has all the bits of `flag`, which are one or none.
    pub struct Condition {
        word: u32,
        flag: u32,
    }
}

impl Amount {
    const fn constant(value: f32) -> Self {
        Self { word: -1, constant_bits: value.to_bits() }
    }

    #[inline(always)]
    pub fn of(self, record: &[u32]) -> f32 {
        f32::from_bits(record.get(self.word as usize).copied().unwrap_or(self.constant_bits))
    }
}

impl Whole {
    pub const ZERO: Self = Self { stored: Amount::constant(WHOLE_ZERO) };

    #[inline(always)]
    pub fn is_constant(self) -> bool {
        self.stored.word < 0
    }

    #[inline(always)]
    pub fn of(self, record: &[u32]) -> i32 {
        self.stored.of(record).to_bits().wrapping_sub(WHOLE_ZERO.to_bits()) as i32
    }
}

impl Condition {
    #[inline(always)]
    pub fn holds(self, record: &[u32]) -> bool {
        self.flag & !record[self.word as usize] == 0
    }
}

/// Gives each setting its place in a record.
pub struct Packer {
    pub graph: Graph,
    /// The node that computes each value of a record.
    pub values: Vec<Id>,
    amounts: HashMap<Id, Amount>,
    conditions: HashMap<Id, Condition>,
    /// The place for the next condition, while the last word of flags has room.
    next_flag: Option<Condition>,
}

impl Packer {
    pub fn new(graph: Graph) -> Self {
        Self { graph, values: Vec::new(), amounts: HashMap::new(), conditions: HashMap::new(), next_flag: None }
    }

    pub fn amount(&mut self, id: Id) -> Amount {
        if let Some(constant) = self.graph.as_constant(id) {
            return Amount::constant(constant);
        }
        *self.amounts.entry(id).or_insert_with(|| {
            self.values.push(id);
            Amount { word: self.values.len() as i32 - 1, constant_bits: 0 }
        })
    }

    /// For a value that is a small whole number already.
    pub fn exact(&mut self, id: Id) -> Whole {
        let stored = self.graph.sum(id, WHOLE_ZERO);
        Whole { stored: self.amount(stored) }
    }

    pub fn rounded(&mut self, id: Id) -> Whole {
        let graph = &mut self.graph;
        let is_number = graph.binary(Binary::Equal, id, id);
        let number = graph.choose(is_number, id, 0.0);
        let held = graph.clamp(number, -WHOLE_LIMIT, WHOLE_LIMIT);
        let raised = graph.sum(held, 0.5);
        let nearest = graph.unary(Unary::Floor, raised);
        self.exact(nearest)
    }

    pub fn condition(&mut self, id: Id) -> Condition {
        if self.graph.as_constant(id).is_some_and(|constant| constant > 0.0) {
            return Condition { word: 0, flag: 0 };
        }
        *self.conditions.entry(id).or_insert_with(|| {
            let place @ Condition { word, flag } = self.next_flag.unwrap_or_else(|| {
                self.values.push(self.graph.constant(NO_FLAGS));
                Condition { word: self.values.len() as u32 - 1, flag: 1 }
            });
            self.next_flag = (flag < LAST_FLAG).then_some(Condition { word, flag: flag << 1 });
            let (flags, bit) = (&mut self.values[word as usize], self.graph.choose(id, flag as f32, 0.0));
            *flags = self.graph.sum(*flags, bit);
            place
        })
    }
}
