//! `sin`, `exp` and their like. Libraries differ in how they round these, so each is built from the graph's exact
//! operations: the argument is reduced to a small range, in which a short Taylor series is good to a float's precision.
//!
//! `docs/world-file.md` states their ranges and edge values. Their bits never change.

use std::cell::RefCell;
use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, LN_2, LOG2_E, PI, SQRT_2, TAU};
use std::ops::{Add, Div, Mul, Neg, Sub};

use super::graph::Operand;
use super::{Binary, Graph, Id, Spanned, Unary};

/// A whole constant power up to this is computed by multiplying, which is exact for small whole numbers.
const MOST_FACTORS: f32 = 64.0;

/// 2π and ln 2 as sums. All parts but the last have so few bits that their whole multiples are exact (Cody and Waite).
const TAU_PARTS: [f32; 3] = [201.0 / 32.0, 253.0 / 131_072.0, 5.070_363e-6];
const LN_2_PARTS: [f32; 2] = [355.0 / 512.0, -2.121_944_4e-4];

/// A node, with arithmetic that adds further nodes to its graph.
#[derive(Clone, Copy)]
pub struct Number<'a> {
    graph: &'a RefCell<Graph>,
    id: Id,
}

impl Operand for Number<'_> {
    fn id(self, _: &mut Graph) -> Id {
        self.id
    }
}

/// Adds the nodes of a `function` of some `arguments`.
pub fn build(graph: &mut Graph, arguments: &[Spanned<Id>], function: for<'a> fn(&[Number<'a>]) -> Number<'a>) -> Id {
    let shared = RefCell::new(std::mem::replace(graph, Graph::new(1)));
    let id = function(&Vec::from_iter(arguments.iter().map(|it| Number { graph: &shared, id: it.value }))).id;
    *graph = shared.into_inner();
    id
}

macro_rules! operators {
    ($($trait:ident $method:ident $op:ident),*) => {$(
        impl<T: Operand> $trait<T> for Number<'_> {
            type Output = Self;

            fn $method(self, other: T) -> Self {
                self.binary(Binary::$op, self, other)
            }
        }
    )*};
}

operators!(Add add Add, Sub sub Subtract, Mul mul Multiply, Div div Divide);

impl Neg for Number<'_> {
    type Output = Self;

    fn neg(self) -> Self {
        self.unary(Unary::Negate)
    }
}

impl Number<'_> {
    fn node(self, add: impl FnOnce(&mut Graph) -> Id) -> Self {
        Self { id: add(&mut self.graph.borrow_mut()), ..self }
    }

    fn unary(self, op: Unary) -> Self {
        self.node(|graph| graph.unary(op, self.id))
    }

    fn binary(self, op: Binary, a: impl Operand, b: impl Operand) -> Self {
        self.node(|graph| graph.binary(op, a, b))
    }

    fn abs(self) -> Self {
        self.unary(Unary::Abs)
    }

    fn floor(self) -> Self {
        self.unary(Unary::Floor)
    }

    fn nearest(self) -> Self {
        (self + 0.5).floor()
    }

    /// NaN gives `low`.
    fn clamp(self, low: impl Operand, high: impl Operand) -> Self {
        self.node(|graph| graph.clamp(self.id, low, high))
    }

    fn is_below(self, other: impl Operand) -> Self {
        self.binary(Binary::Less, self, other)
    }

    fn is_at_least(self, other: impl Operand) -> Self {
        self.binary(Binary::AtMost, other, self)
    }

    fn equals(self, other: impl Operand) -> Self {
        self.binary(Binary::Equal, self, other)
    }

    fn is_finite(self) -> Self {
        self.abs().is_below(f32::INFINITY)
    }

    fn is_number(self) -> Self {
        self.is_at_least(f32::NEG_INFINITY)
    }

    fn then(self, yes: impl Operand, no: impl Operand) -> Self {
        self.node(|graph| graph.choose(self.id, yes, no))
    }

    /// With the coefficients of its powers, from the lowest up.
    fn polynomial(self, coefficients: &[f32]) -> Self {
        let (&highest, rest) = coefficients.split_last().expect("there is a coefficient");
        rest.iter().rfold(self.node(|graph| graph.constant(highest)), |sum, &next| sum * self + next)
    }

    /// Less a whole `multiple` of the sum of some `parts`.
    fn reduced(self, multiple: Self, parts: &[f32]) -> Self {
        parts.iter().fold(self, |rest, &part| rest - multiple * part)
    }

    /// The same angle from −π to π, or a rounding error beyond.
    fn within_a_turn(self) -> Self {
        self.reduced((self / TAU).nearest(), &TAU_PARTS).clamp(-3.25, 3.25)
    }

    /// Within a quarter turn of 0.
    fn small_sin(self) -> Self {
        let factorials = [1.0, -6.0, 120.0, -5040.0, 362_880.0, -39_916_800.0];
        self * (self * self).polynomial(&factorials.map(f32::recip))
    }

    /// The clamp lets the CPU skip work, since it knows the result's bounds.
    fn wave(self, value: Self) -> Self {
        self.is_finite().then(value.clamp(-1.0, 1.0), f32::NAN)
    }

    pub fn sin(self) -> Self {
        let angle = self.within_a_turn();
        let folded = angle.abs().is_below(FRAC_PI_2).then(angle, angle.is_below(0.0).then(-PI, PI) - angle);
        self.wave(folded.small_sin())
    }

    pub fn cos(self) -> Self {
        let half = (self.within_a_turn() * 0.5).small_sin();
        self.wave(half * half * -2.0 + 1.0)
    }

    pub fn atan2(self, x: Self) -> Self {
        let (rise, run) = (self.abs(), x.abs());
        let is_steep = run.is_below(rise);
        let tangent = is_steep.then(run, rise) / is_steep.then(rise, run);
        // That quotient is NaN for two zeros, and for two infinities.
        let tangent = rise.equals(run).then(rise.then(1.0, 0.0), tangent);
        let is_far = tangent.is_at_least(SQRT_2 - 1.0);
        let near = is_far.then((tangent - 1.0) / (tangent + 1.0), tangent);
        let series = (near * near).polynomial(&[1.0, -3.0, 5.0, -7.0, 9.0, -11.0, 13.0].map(f32::recip));
        let angle = near * series + is_far.then(FRAC_PI_4, 0.0);
        let angle = is_steep.then(-angle + FRAC_PI_2, angle);
        let angle = x.is_below(0.0).then(-angle + PI, angle);
        self.is_below(0.0).then(-angle, angle)
    }

    /// e to this power, which is within ln 2 of 0, times 2 to a `whole` power.
    fn scaled_exp(self, whole: Self) -> Self {
        let mut value = self.polynomial(&[1.0, 1.0, 2.0, 6.0, 24.0, 120.0, 720.0, 5040.0].map(f32::recip));
        let (shrinks, mut left) = (whole.is_below(0.0), whole.abs());
        for step in [64, 64, 32, 16, 8, 4, 2, 1] {
            let is_due = left.is_at_least(step as f32);
            value = value * is_due.then(shrinks.then(two_to(step).recip(), two_to(step)), 1.0);
            left = left - is_due * step as f32;
        }
        value
    }

    pub fn exp(self) -> Self {
        let held = self.clamp(-110.0, 90.0);
        let whole = (held * LOG2_E).nearest();
        self.is_number().then(held.reduced(whole, &LN_2_PARTS).scaled_exp(whole), f32::NAN)
    }

    /// A whole power of 2, and the natural logarithm of the factor that is left. Only that second part is infinite or NaN.
    fn split_log(self) -> (Self, Self) {
        let (mut rest, mut power) = (self, self.node(|graph| graph.constant(0.0)));
        for step in [127, 32] {
            let is_due = rest.is_below(1.0);
            (rest, power) = (rest * is_due.then(two_to(step), 1.0), power - is_due * step as f32);
        }
        let halvings = [64, 32, 16, 8, 4, 2, 1].map(|step| (step, two_to(step)));
        for (step, from) in halvings.into_iter().chain([(1, SQRT_2)]) {
            let is_due = rest.is_at_least(from);
            (rest, power) = (rest * is_due.then(two_to(step).recip(), 1.0), power + is_due * step as f32);
        }
        let near = (rest - 1.0) / (rest + 1.0);
        let log = near * (near * near).polynomial(&[1.0, 3.0, 5.0, 7.0, 9.0].map(|odd| 2.0 / odd));
        let otherwise = self.equals(0.0).then(f32::NEG_INFINITY, f32::NAN);
        (power, self.then(self.is_finite().then(log, self), otherwise))
    }

    pub fn log(self) -> Self {
        let (power, log) = self.split_log();
        log.reduced(-power, &[LN_2_PARTS[1], LN_2_PARTS[0]])
    }

    pub fn pow(self, exponent: Self) -> Self {
        let constant = self.graph.borrow().as_constant(exponent.id);
        if let Some(whole) = constant.filter(|it| it.fract() == 0.0 && it.abs() <= MOST_FACTORS) {
            let product = self.multiplied(whole.abs() as u32);
            return if whole < 0.0 { self.binary(Binary::Divide, 1.0, product) } else { product };
        }
        let (power, log) = self.abs().split_log();
        let doublings = (log * LOG2_E + power) * exponent;
        let held = doublings.clamp(-160.0, 130.0);
        let size = ((held - held.nearest()) * LN_2).scaled_exp(held.nearest());
        let size = self.abs().equals(1.0).then(1.0, doublings.is_number().then(size, f32::NAN));
        let is_even = (exponent * 0.5).floor().equals(exponent * 0.5);
        let of_negative = exponent.floor().equals(exponent).then(is_even.then(size, -size), f32::NAN);
        exponent.equals(0.0).then(1.0, self.is_below(0.0).then(of_negative, size))
    }

    fn multiplied(self, factors: u32) -> Self {
        match factors {
            0 => self.node(|graph| graph.constant(1.0)),
            1 => self,
            _ if factors.is_multiple_of(2) => (self * self).multiplied(factors / 2),
            _ => self.multiplied(factors - 1) * self,
        }
    }

    /// Two floats of at most 12 bits each that add up to this one. Products of such halves are exact (Dekker).
    fn halves(self) -> [Self; 2] {
        let raised = self * 4097.0;
        let high = raised - (raised - self);
        [high, self - high]
    }

    pub fn modulo(self, divisor: Self) -> Self {
        let (is_negative, size) = (divisor.is_below(0.0), divisor.abs());
        let dividend = is_negative.then(-self, self);
        // Rounding can make this one too great, which leaves a rest below 0.
        let times = (dividend / size).floor();
        let (product, [a, b], [c, d]) = (times * size, times.halves(), size.halves());
        let rest = (dividend - product) - ((a * c - product) + a * d + b * c + b * d);
        let rest = rest.is_below(0.0).then(rest + size, rest).clamp(0.0, size * 1f32.next_down());
        let is_defined = self.is_finite() * divisor.is_finite() * size.then(1.0, 0.0);
        is_defined.then(is_negative.then(-rest, rest), f32::NAN)
    }

    pub fn round(self) -> Self {
        let down = self.abs().floor();
        let size = down + (self.abs() - down).is_at_least(0.5);
        self.is_below(0.0).then(-size, size)
    }
}

fn two_to(power: u32) -> f32 {
    (1u128 << power) as f32
}
