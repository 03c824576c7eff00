//! Nodes that remember whether they are an axis plus something, which is what a noise's argument must be.

use std::array;

use super::syntax::Infix;
use super::{Binary, Graph, Id, Unary};

/// What is added to an axis, or to nothing.
#[derive(Clone, Copy, Default)]
pub struct Offset {
    pub constant: f64,
    pub warp: Option<Id>,
}

/// A node, with what a noise needs to know if it is given this as an argument.
#[derive(Clone, Copy)]
pub struct Value {
    pub id: Id,
    /// The value as something to add. A literal keeps all its digits here, which a float in the graph cannot.
    pub as_offset: Offset,
    /// For each axis, the rest of the value, if it is a sum with that axis among its terms.
    pub beyond_axis: [Option<Offset>; 3],
}

impl Graph {
    pub(super) fn plain(&self, id: Id) -> Value {
        let as_offset = match self.as_constant(id) {
            Some(constant) => Offset { constant: constant.into(), warp: None },
            None => Offset { constant: 0.0, warp: Some(id) },
        };
        Value { id, as_offset, beyond_axis: [None; 3] }
    }

    pub(super) fn number(&mut self, number: f64) -> Value {
        let id = self.constant(number as f32);
        Value { as_offset: Offset { constant: number, warp: None }, ..self.plain(id) }
    }

    pub(super) fn negate(&mut self, a: Value) -> Value {
        if a.as_offset.warp.is_none() {
            return self.number(-a.as_offset.constant);
        }
        let id = self.unary(Unary::Negate, a.id);
        self.plain(id)
    }

    fn add_offsets(&mut self, a: Offset, b: Offset) -> Offset {
        let warp = match (a.warp, b.warp) {
            (Some(a), Some(b)) => Some(self.sum(a, b)),
            (a, b) => a.or(b),
        };
        Offset { constant: a.constant + b.constant, warp }
    }

    pub(super) fn infix(&mut self, infix: Infix, a: Value, b: Value) -> Value {
        let graph = &mut *self;
        let id = match infix {
            Infix::Or => {
                let b = graph.truth(b.id);
                graph.choose(a.id, 1.0, b)
            }
            Infix::And => graph.both(a.id, b.id),
            Infix::Less => graph.binary(Binary::Less, a.id, b.id),
            Infix::AtMost => graph.binary(Binary::AtMost, a.id, b.id),
            Infix::Greater => graph.binary(Binary::Less, b.id, a.id),
            Infix::AtLeast => graph.binary(Binary::AtMost, b.id, a.id),
            Infix::Equal => graph.binary(Binary::Equal, a.id, b.id),
            Infix::Unequal => {
                let equal = graph.binary(Binary::Equal, a.id, b.id);
                graph.choose(equal, 0.0, 1.0)
            }
            Infix::Add => graph.sum(a.id, b.id),
            Infix::Subtract => graph.difference(a.id, b.id),
            Infix::Multiply => graph.product(a.id, b.id),
            Infix::Divide => graph.quotient(a.id, b.id),
        };
        let beyond_axis = array::from_fn(|axis| match (infix, a.beyond_axis[axis], b.beyond_axis[axis]) {
            (Infix::Add, Some(rest), _) => Some(self.add_offsets(rest, b.as_offset)),
            (Infix::Add, None, Some(rest)) => Some(self.add_offsets(a.as_offset, rest)),
            (Infix::Subtract, Some(rest), _) => {
                let negated = self.negate(b);
                Some(self.add_offsets(rest, negated.as_offset))
            }
            _ => None,
        });
        Value { beyond_axis, ..self.plain(id) }
    }
}
