//! Lowers the call of a noise.

use super::functions::gully_reach;
use super::graph::Call;
use super::value::{Offset, Value};
use super::{Graph, Id, Mistake, Op, Span, Spanned};
use crate::chunk::COORDINATE_LIMIT;
use crate::noise::Argument;

pub const AXES: [&str; 3] = ["x", "y", "z"];

/// A warp is held within this many of its noise's shortest wavelengths, where lattice points are still exact floats.
const WARP_LIMIT: f64 = 100_000.0;

impl Graph {
    /// `follows` is the field whose slope gullies run down.
    pub(super) fn call_noise(
        &mut self,
        noise: usize,
        follows: Option<Id>,
        given: &[Spanned<Value>],
        span: &Span,
    ) -> Result<Id, Mistake> {
        let definition = &self.noises[noise];
        let name = &definition.name;
        let (basis, axes) = match (given.len(), definition.solid) {
            (2, _) => (definition.flat, &[0, 2][..]),
            (3, Some(solid)) => (solid, &[0, 1, 2][..]),
            (_, None) => return Err(Mistake::new(span, format!("`{name}` is 2D only: write `{name}(x, z)`"))),
            _ => return Err(Mistake::new(span, format!("write `{name}(x, z)` or `{name}(x, y, z)`"))),
        };
        let limit = (definition.shortest_wavelength() * WARP_LIMIT) as f32;
        let (reach, period) = (gully_reach(definition.wavelength[0]), definition.period);
        let (mut arguments, mut warp) = ([Argument::new(false, 0.0); 3], [None; 3]);
        for (&axis, argument) in axes.iter().zip(given) {
            let (follows_axis, offset) = split(argument, axis)?;
            warp[axis] = offset.warp.map(|warp| self.clamp(warp, -limit, limit));
            match period {
                None => arguments[axis] = Argument::new(follows_axis, offset.constant),
                // A noise that repeats stands still, and is warped by the block's place within the period.
                Some(period) => {
                    let constant = self.constant(offset.constant.rem_euclid(period[axis].into()) as f32);
                    let place = follows_axis.then(|| self.add(Op::Wrapped { axis, period: period[axis] }));
                    warp[axis] = Some(place.into_iter().chain(warp[axis]).fold(constant, |a, b| self.sum(a, b)));
                }
            }
        }
        let slope = follows.map(|field| self.gradient(field, reach).map(|rise| self.clamp(rise, -limit, limit)));
        let call = self.calls.insert_full(Call { noise, basis, arguments }).0;
        Ok(self.add(Op::Noise { call, warp, slope }))
    }
}

/// Whether a noise's argument follows its axis, and what it adds.
fn split(argument: &Spanned<Value>, axis: usize) -> Result<(bool, Offset), Mistake> {
    let (follows_axis, offset) = match argument.value {
        Value { beyond_axis, .. } if let Some(rest) = beyond_axis[axis] => (true, rest),
        Value { as_offset, .. } if as_offset.warp.is_none() => (false, as_offset),
        _ => {
            let name = AXES[axis];
            let message = format!("this argument must be `{name}`, `{name}` plus an offset, or a constant");
            return Err(
                Mistake::new(&argument.span, message).help("to stretch a noise, set its `wavelength = [x, y, z]`")
            );
        }
    };
    if offset.constant.abs() <= f64::from(COORDINATE_LIMIT) {
        Ok((follows_axis, offset))
    } else {
        Err(Mistake::new(&argument.span, "the constant in a noise's argument must be within ±1,000,000,000"))
    }
}
