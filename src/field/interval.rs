//! Bounds on values over a box of blocks, which let a backend skip what is already decided.
//!
//! Rounding never reverses the order of two results, so an operation applied to the ends of its operands' bounds,
//! in the same `f32` arithmetic, bounds every result exactly.

use super::{Binary, Id, Op, Unary};

/// Every value is between `low` and `high`, or is NaN if `nan` allows it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interval {
    pub low: f32,
    pub high: f32,
    pub nan: bool,
}

/// What bounds say about how to compute an operation.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Choice {
    Compute,
    /// It equals this operand, bit for bit.
    Copy(Id),
    /// It is this number, bit for bit.
    Fill(f32),
}

impl Interval {
    pub const ANY: Self = Self { low: f32::NEG_INFINITY, high: f32::INFINITY, nan: true };
    pub const NOISE: Self = Self::new(-1.0, 1.0);

    pub const fn new(low: f32, high: f32) -> Self {
        Self { low, high, nan: false }
    }

    pub fn point(value: f32) -> Self {
        if value.is_nan() { Self::ANY } else { Self::new(value, value) }
    }

    pub fn union(self, other: Self) -> Self {
        Self { low: lesser(self.low, other.low), high: greater(self.high, other.high), nan: self.nan | other.nan }
    }

    /// Bounds on values that are interpolated between these, which rounding can carry a little past them.
    pub fn blended(self) -> Self {
        let size = greater(-self.low, self.high);
        let slack = size * (32.0 * f32::EPSILON) + f32::MIN_POSITIVE;
        if self.nan || size > f32::MAX / 4.0 { Self::ANY } else { Self::new(self.low - slack, self.high + slack) }
    }

    /// Whether all values are above 0, or none, if that is certain.
    pub fn truth(self) -> Option<bool> {
        verdict(self.low > 0.0 && !self.nan, self.high <= 0.0)
    }

    fn is_finite(self) -> bool {
        !self.nan && self.low.is_finite() && self.high.is_finite()
    }

    fn magnitude(self) -> Self {
        Self { low: greater(greater(self.low, -self.high), 0.0), high: greater(-self.low, self.high), ..self }
    }

    fn corners(a: Self, b: Self, op: impl Fn(f32, f32) -> f32) -> Self {
        let [p, q, r, s] = [op(a.low, b.low), op(a.low, b.high), op(a.high, b.low), op(a.high, b.high)];
        Self::new(lesser(lesser(p, q), lesser(r, s)), greater(greater(p, q), greater(r, s)))
    }

    fn unary(op: Unary, a: Self) -> Self {
        match op {
            Unary::Negate => Self { low: -a.high, high: -a.low, ..a },
            Unary::Abs => a.magnitude(),
            Unary::Floor => Self { low: a.low.floor(), high: a.high.floor(), ..a },
            Unary::Sqrt if a.low >= 0.0 => Self { low: a.low.sqrt(), high: a.high.sqrt(), ..a },
            Unary::Sqrt => Self::ANY,
            Unary::Square => {
                let Self { low, high, nan } = a.magnitude();
                Self { low: low * low, high: high * high, nan }
            }
        }
    }

    #[inline(always)]
    fn binary(op: Binary, [(a_id, a), (b_id, b)]: [(Id, Self); 2]) -> (Self, Choice) {
        let numbers = !a.nan && !b.nan;
        let pick = |first: Option<bool>, open: Self| match first {
            Some(true) => (a, Choice::Copy(a_id)),
            Some(false) => (b, Choice::Copy(b_id)),
            // A NaN in the first operand gives the second.
            None => (if a.nan { open.union(b) } else { open }, Choice::Compute),
        };
        let less = |a: Self, b: Self| verdict(numbers && a.high < b.low, a.low >= b.high);
        let bounds = match op {
            Binary::Min => {
                return pick(less(a, b), Self { low: lesser(a.low, b.low), high: lesser(a.high, b.high), ..b });
            }
            Binary::Max => {
                return pick(less(b, a), Self { low: greater(a.low, b.low), high: greater(a.high, b.high), ..b });
            }
            Binary::Less => return comparison(less(a, b)),
            Binary::AtMost => return comparison(verdict(numbers && a.high <= b.low, a.low > b.high)),
            Binary::Equal => {
                return comparison(verdict(
                    numbers && a.low == b.high && a.high == b.low,
                    a.low > b.high || a.high < b.low,
                ));
            }
            _ if !a.is_finite() || !b.is_finite() => Self::ANY,
            Binary::Add => Self::new(a.low + b.low, a.high + b.high),
            Binary::Subtract => Self::new(a.low - b.high, a.high - b.low),
            Binary::Multiply => Self::corners(a, b, |a, b| a * b),
            Binary::Divide if b.low > 0.0 || b.high < 0.0 => Self::corners(a, b, |a, b| a / b),
            Binary::Divide => Self::ANY,
        };
        (bounds, Choice::Compute)
    }

    /// Bounds `op`, given those of all `earlier` operations, of each `axis` and of each `lookup`.
    #[inline(always)]
    pub fn of<L: Copy>(
        op: &Op<L>,
        earlier: &[Self],
        axis: impl FnOnce(usize) -> Self,
        lookup: impl FnOnce(L) -> Self,
    ) -> (Self, Choice) {
        let bounds = match *op {
            Op::Constant(bits) => Self::point(f32::from_bits(bits)),
            Op::Axis(index) => axis(index),
            Op::Wrapped { period, .. } => Self::new(0.0, period as f32),
            Op::Unary(op, a) => Self::unary(op, earlier[a.index()]),
            Op::Binary(op, a, b) => return Self::binary(op, [(a, earlier[a.index()]), (b, earlier[b.index()])]),
            Op::If(condition, yes, no) => match earlier[condition.index()].truth() {
                Some(true) => return (earlier[yes.index()], Choice::Copy(yes)),
                Some(false) => return (earlier[no.index()], Choice::Copy(no)),
                None => earlier[yes.index()].union(earlier[no.index()]),
            },
            Op::Noise { .. } => Self::NOISE,
            Op::Input(_) => Self::ANY,
            Op::Lookup(source) => lookup(source),
        };
        (bounds, Choice::Compute)
    }
}

fn verdict(always: bool, never: bool) -> Option<bool> {
    (always || never).then_some(always)
}

fn comparison(verdict: Option<bool>) -> (Interval, Choice) {
    match verdict.map(f32::from) {
        Some(value) => (Interval::new(value, value), Choice::Fill(value)),
        None => (Interval::new(0.0, 1.0), Choice::Compute),
    }
}

/// Bounds are never NaN, so these need not pay for the standard library's care about it.
fn lesser(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

fn greater(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::noise::Scalar;

    const EDGES: [f32; 11] =
        [f32::NEG_INFINITY, f32::MIN, -2.5, -1e-45, -0.0, 0.0, 1e-45, 1.0, 2.5, f32::MAX, f32::INFINITY];

    /// Every interval between edge values, with the edge values that it holds.
    fn intervals() -> Vec<(Interval, Vec<f32>)> {
        let ends = (0..EDGES.len()).flat_map(|low| (low..EDGES.len()).map(move |high| (EDGES[low], EDGES[high])));
        ends.flat_map(|(low, high)| [false, true].map(|nan| Interval { low, high, nan }))
            .map(|bounds| (bounds, EDGES.into_iter().chain([f32::NAN]).filter(|&value| holds(bounds, value)).collect()))
            .collect()
    }

    fn holds(bounds: Interval, value: f32) -> bool {
        if value.is_nan() { bounds.nan } else { bounds.low <= value && value <= bounds.high }
    }

    #[test]
    fn bounds_hold_every_result_of_a_unary_operation() {
        for op in [Unary::Negate, Unary::Abs, Unary::Floor, Unary::Sqrt, Unary::Square] {
            for (a, values) in intervals() {
                assert!(values.iter().all(|&v| holds(Interval::unary(op, a), op.apply(Scalar, v))), "{op:?} {a:?}");
            }
        }
    }

    #[test]
    fn bounds_and_choices_hold_for_every_result_of_a_binary_operation() {
        use Binary::*;
        let intervals = intervals();
        for op in [Add, Subtract, Multiply, Divide, Min, Max, Less, AtMost, Equal] {
            for ((a, in_a), (b, in_b)) in intervals.iter().flat_map(|a| intervals.iter().map(move |b| (a, b))) {
                let (bounds, choice) = Interval::binary(op, [(Id(0), *a), (Id(1), *b)]);
                for operands in in_a.iter().flat_map(|&x| in_b.iter().map(move |&y| [x, y])) {
                    let result = op.apply(Scalar, operands[0], operands[1]);
                    let chosen = match choice {
                        Choice::Compute => result,
                        Choice::Copy(id) => operands[id.index()],
                        Choice::Fill(value) => value,
                    };
                    assert!(holds(bounds, result), "{op:?} {a:?} {b:?} {operands:?}");
                    assert_eq!(chosen.to_bits(), result.to_bits(), "{op:?} {a:?} {b:?} {operands:?}");
                }
            }
        }
    }
}
