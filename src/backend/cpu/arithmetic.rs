//! Arithmetic over slabs.

use std::iter::repeat;

use fearless_simd::f32x16;
use fearless_simd::prelude::*;

use super::pack::{Pack, Slab, View};
use crate::field::{Binary, Unary};
use crate::noise::{Lanes, Vector};

/// Runs `$body` with `$op` a constant, so that each variant gets a loop of its own.
macro_rules! specialise {
    ($op:ident in $($variant:path),* => $body:expr) => {
        match $op {
            $($variant => {
                let $op = $variant;
                $body
            })*
        }
    };
}

#[inline(always)]
fn map<S: Simd>(simd: S, a: View<'_>, out: Slab<'_>, apply: impl Fn(f32x16<S>) -> f32x16<S>) {
    let mut out = out.joined_for(&[a]);
    for layer in 0..out.layers {
        match (a.layer(layer).packs(out.per_layer), out.layer(layer)) {
            (&[a], out) => {
                let mut value = Pack::default();
                value.store(apply(a.load(simd)));
                out.fill(value);
            }
            (a, out) => {
                for (out, a) in out.iter_mut().zip(a) {
                    out.store(apply(a.load(simd)));
                }
            }
        }
    }
}

#[inline(always)]
pub fn copy<S: Simd>(simd: S, a: View<'_>, out: Slab<'_>) {
    map(simd, a, out, std::convert::identity);
}

#[inline(always)]
pub fn unary<S: Simd>(simd: S, op: Unary, a: View<'_>, out: Slab<'_>) {
    use Unary::*;
    specialise!(op in Negate, Abs, Floor, Sqrt, Square => {
        map(simd, a, out, #[inline(always)] |a| op.apply(Vector(simd), a))
    });
}

#[inline(always)]
pub fn binary<S: Simd>(simd: S, op: Binary, [a, b]: [View<'_>; 2], out: Slab<'_>) {
    use Binary::*;
    let mut out = out.joined_for(&[a, b]);
    specialise!(op in Add, Subtract, Multiply, Divide, Min, Max, Less, AtMost, Equal => {
        for layer in 0..out.layers {
            let [a, b] = [a.layer(layer).packs(out.per_layer), b.layer(layer).packs(out.per_layer)];
            zip(simd, op, [a, b], out.layer(layer));
        }
    });
}

/// Each operand is as long as `out`, or is one pack, which then stays in registers.
#[inline(always)]
fn zip<S: Simd>(simd: S, op: Binary, operands: [&[Pack]; 2], out: &mut [Pack]) {
    let lanes = Vector(simd);
    match operands {
        [&[a], b] => {
            for (out, b) in out.iter_mut().zip(b) {
                out.store(op.apply(lanes, a.load(simd), b.load(simd)));
            }
        }
        [a, &[b]] => {
            for (out, a) in out.iter_mut().zip(a) {
                out.store(op.apply(lanes, a.load(simd), b.load(simd)));
            }
        }
        [a, b] => {
            for ((out, a), b) in out.iter_mut().zip(a).zip(b) {
                out.store(op.apply(lanes, a.load(simd), b.load(simd)));
            }
        }
    }
}

#[inline(always)]
pub fn choose<S: Simd>(simd: S, operands: [View<'_>; 3], out: Slab<'_>) {
    let mut out = out.joined_for(&operands);
    for layer in 0..out.layers {
        let packs = |n: usize| operands[n].layer(layer).packs(out.per_layer);
        let (condition, branches) = (packs(0), [packs(1), packs(2)]);
        let out = out.layer(layer);
        match (condition, branches) {
            (&[condition], _) => {
                let [yes, no] = branches.map(|packs| packs.iter().cycle());
                select(simd, repeat(&condition), yes, no, out);
            }
            (_, [&[yes], &[no]]) => select(simd, condition, repeat(&yes), repeat(&no), out),
            (_, [&[yes], no]) => select(simd, condition, repeat(&yes), no, out),
            (_, [yes, &[no]]) => select(simd, condition, yes, repeat(&no), out),
            (_, [yes, no]) => select(simd, condition, yes, no, out),
        }
    }
}

#[inline(always)]
fn select<'a, S: Simd>(
    simd: S,
    condition: impl IntoIterator<Item = &'a Pack>,
    yes: impl IntoIterator<Item = &'a Pack>,
    no: impl IntoIterator<Item = &'a Pack>,
    out: &mut [Pack],
) {
    let lanes = Vector(simd);
    for (((out, condition), yes), no) in out.iter_mut().zip(condition).zip(yes).zip(no) {
        out.store(lanes.select(lanes.less(lanes.float(0.0), condition.load(simd)), yes.load(simd), no.load(simd)));
    }
}
