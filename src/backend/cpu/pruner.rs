//! Works out from bounds which per-block operations a box of blocks needs.

use super::evaluator::Step;
use crate::field::{Choice, Id, Interval, Lookup, Tape};

pub struct Pruner {
    pub bounds: Vec<Interval>,
    choices: Vec<Choice>,
    needed: Vec<bool>,
}

impl Pruner {
    pub fn new(tape: &Tape) -> Self {
        Self {
            bounds: tape.bounds.clone(),
            choices: vec![Choice::Compute; tape.ops.len()],
            needed: vec![false; tape.ops.len()],
        }
    }

    /// Bounds every per-block operation between two heights. The per-column bounds must be set already.
    pub fn narrow(&mut self, tape: &Tape, [low, high]: [i32; 2], lookup: impl Fn(usize, Lookup) -> Interval) {
        let heights = Interval::new(low as f32, high as f32);
        for index in tape.per_block.clone() {
            (self.bounds[index], self.choices[index]) =
                Interval::of(&tape.ops[index], &self.bounds, |_| heights, |source| lookup(index, source));
        }
    }

    /// The truth of `mask`, if the latest bounds decide it.
    pub fn truth(&self, mask: Id) -> Option<bool> {
        self.bounds[mask.index()].truth()
    }

    /// Lists the per-block steps that the undecided ones among `masks` rest on.
    pub fn steps(&mut self, tape: &Tape, masks: &[Id], steps: &mut Vec<Step>) {
        self.needed[tape.per_block.clone()].fill(false);
        for &mask in masks {
            self.needed[mask.index()] = self.truth(mask).is_none();
        }
        steps.clear();
        for index in tape.per_block.clone().rev() {
            if self.needed[index] {
                steps.push((index, self.choices[index]));
                match self.choices[index] {
                    Choice::Compute => tape.ops[index].operands().for_each(|id| self.needed[id.index()] = true),
                    Choice::Copy(id) => self.needed[id.index()] = true,
                    Choice::Fill(_) => {}
                }
            }
        }
        steps.reverse();
    }
}
