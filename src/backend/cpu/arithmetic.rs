//! Arithmetic over slabs.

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
fn map<S: Simd, const N: usize>(
    simd: S,
    operands: [View<'_>; N],
    mut out: Slab<'_>,
    apply: impl Fn([f32x16<S>; N]) -> f32x16<S>,
) {
    for layer in 0..out.layers {
        let mut views = operands;
        for view in &mut views {
            *view = view.layer(layer);
        }
        for (index, pack) in out.layer(layer).iter_mut().enumerate() {
            let mut values = [f32x16::splat(simd, 0.0); N];
            for n in 0..N {
                values[n] = views[n].load(simd, index);
            }
            pack.store(apply(values));
        }
    }
}

#[inline(always)]
pub fn copy<S: Simd>(simd: S, a: View<'_>, out: Slab<'_>) {
    map(
        simd,
        [a],
        out,
        #[inline(always)]
        |[a]| a,
    );
}

#[inline(always)]
pub fn unary<S: Simd>(simd: S, op: Unary, a: View<'_>, out: Slab<'_>) {
    use Unary::*;
    specialise!(op in Negate, Abs, Floor, Sqrt, Square => {
        map(simd, [a], out, #[inline(always)] |[a]| op.apply(Vector(simd), a))
    });
}

#[inline(always)]
pub fn binary<S: Simd>(simd: S, op: Binary, [a, b]: [View<'_>; 2], mut out: Slab<'_>) {
    use Binary::*;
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
    let lanes = Vector(simd);
    map(
        simd,
        operands,
        out,
        #[inline(always)]
        |[condition, yes, no]| lanes.select(lanes.less(lanes.float(0.0), condition), yes, no),
    );
}
