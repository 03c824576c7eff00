//! Where each operation of a tape keeps its value.

use std::ops::Range;

use super::pack::{LANES, Pack, Plane, Slab, View, grow};
use crate::field::{Id, Op, Tape, Varies};

const FOR_EVER: usize = usize::MAX;

#[derive(Clone, Copy)]
struct Home {
    register: usize,
    varies: Varies,
    /// The last operation that reads the value.
    last_use: usize,
}

pub struct Registers {
    homes: Vec<Home>,
    registers: Vec<Vec<Pack>>,
}

/// The registers on either side of the one that is being written.
#[derive(Clone, Copy)]
pub struct Others<'a> {
    homes: &'a [Home],
    before: &'a [Vec<Pack>],
    after: &'a [Vec<Pack>],
    plane_packs: usize,
}

impl Registers {
    /// Gives each operation the register that was freed last, as it is likeliest to be in the cache.
    pub fn new(tape: &Tape) -> Self {
        let mut last_uses = vec![0; tape.ops.len()];
        for (index, op) in tape.ops.iter().enumerate() {
            op.operands().for_each(|id| last_uses[id.index()] = index);
        }
        last_uses[..tape.per_column.start].fill(FOR_EVER);
        tape.kept_per_column().iter().chain(&tape.outputs).for_each(|id| last_uses[id.index()] = FOR_EVER);

        let (mut homes, mut registers, mut free) = (Vec::<Home>::new(), Vec::new(), Vec::new());
        for (index, op) in tape.ops.iter().enumerate() {
            let register = free.pop().unwrap_or_else(|| {
                registers.push(Vec::new());
                registers.len() - 1
            });
            if let Op::Constant(bits) = *op {
                registers[register].push(Pack([f32::from_bits(bits); LANES]));
            }
            homes.push(Home { register, varies: tape.varies[index], last_use: last_uses[index] });
            let freed = free.len();
            for home in op.operands().map(|id| homes[id.index()]) {
                // An operand that appears twice is freed once.
                if home.last_use == index && !free[freed..].contains(&home.register) {
                    free.push(home.register);
                }
            }
        }
        Self { homes, registers }
    }

    /// An operation's latest value. Only outputs and per-column values that are kept last beyond their users.
    #[inline(always)]
    pub fn view(&self, plane: &Plane, id: Id) -> View<'_> {
        let Home { register, varies, .. } = self.homes[id.index()];
        View::new(&self.registers[register], varies, plane.packs())
    }

    /// Room for an operation's value over this many `layers`, and the values that it may read.
    #[inline(always)]
    pub fn open(&mut self, index: usize, plane: &Plane, layers: usize) -> (Slab<'_>, Others<'_>) {
        let Home { register, varies, .. } = self.homes[index];
        let per_layer = if varies.across { plane.packs() } else { 1 };
        let layers = if varies.up { layers } else { 1 };
        let (before, rest) = self.registers.split_at_mut(register);
        let (packs, after) = rest.split_first_mut().expect("every home has a register");
        grow(packs, layers * per_layer + 1);
        (Slab { packs, per_layer, layers }, Others { homes: &self.homes, before, after, plane_packs: plane.packs() })
    }

    /// Takes a per-column value from registers whose plane has this one's `packs` among its own.
    #[inline(always)]
    pub fn take_from(&mut self, wider: &Self, id: Id, packs: Range<usize>) {
        let Home { register, varies, .. } = self.homes[id.index()];
        let (own, packs) = (&mut self.registers[register], if varies.across { packs } else { 0..1 });
        grow(own, packs.len() + 1);
        own[..packs.len()].copy_from_slice(&wider.registers[register][packs]);
    }

    /// Makes `source`'s value an operation's own without copying it, if it has that shape and no later reader.
    #[inline(always)]
    pub fn hand_over(&mut self, source: Id, index: usize) -> bool {
        let [from, to] = [self.homes[source.index()], self.homes[index]];
        let possible = from.last_use == index && from.varies == to.varies;
        if possible {
            self.registers.swap(from.register, to.register);
        }
        possible
    }
}

impl<'a> Others<'a> {
    #[inline(always)]
    pub fn view(&self, id: Id) -> View<'a> {
        let Home { register, varies, .. } = self.homes[id.index()];
        let packs = self.before.get(register).unwrap_or_else(|| &self.after[register - self.before.len() - 1]);
        View::new(packs, varies, self.plane_packs)
    }
}
