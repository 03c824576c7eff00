//! Splines: smooth curves through knots whose values may be any fields, and so other splines.
//!
//! The curve is a cubic between knots, and level at and beyond the outer ones. A knot's tangent is the harmonic mean
//! of the slopes on either side (Butland, 1980), so the curve never overshoots its knots.

use super::{Binary, Graph, Id, Mistake, Spanned};

/// `arguments` are the input, then each knot's place and value.
pub fn spline(graph: &mut Graph, arguments: &[Spanned<Id>]) -> Result<Id, Mistake> {
    let input = arguments[0].value;
    let mut places: Vec<f32> = Vec::new();
    for place in arguments[1..].iter().step_by(2) {
        match graph.as_constant(place.value) {
            Some(at) if at.is_finite() && places.last().is_none_or(|&last| at > last) => places.push(at),
            Some(_) => return Err(Mistake::new(&place.span, "each knot of a spline must lie after the one before it")),
            None => return Err(Mistake::new(&place.span, "the place of a spline's knot must be a constant")),
        }
    }
    let values: Vec<Id> = arguments[2..].iter().step_by(2).map(|value| value.value).collect();
    let widths: Vec<f32> = places.windows(2).map(|pair| pair[1] - pair[0]).collect();
    let rises: Vec<Id> = values.windows(2).map(|pair| graph.difference(pair[1], pair[0])).collect();
    let slopes: Vec<Id> = rises.iter().zip(&widths).map(|(&rise, width)| graph.product(rise, 1.0 / width)).collect();
    let mut tangents = vec![graph.constant(0.0); places.len()];
    for (tangent, pair) in tangents[1..].iter_mut().zip(slopes.windows(2)) {
        *tangent = harmonic_mean(graph, pair[0], pair[1]);
    }

    // Picking a segment's numbers first means that only one cubic is evaluated.
    let segment = |graph: &mut Graph, n: usize| {
        let [leaving, arriving] = [n, n + 1].map(|knot| graph.product(tangents[knot], widths[n]));
        [graph.constant(places[n]), graph.constant(1.0 / widths[n]), values[n], rises[n], leaving, arriving]
    };
    let mut picked = segment(graph, 0);
    for (n, &place) in places.iter().enumerate().take(widths.len()).skip(1) {
        let reached = graph.binary(Binary::AtMost, place, input);
        let numbers = segment(graph, n);
        picked = std::array::from_fn(|index| graph.choose(reached, numbers[index], picked[index]));
    }
    Ok(hermite(graph, input, picked))
}

/// 0 if `a` and `b` differ in sign.
fn harmonic_mean(graph: &mut Graph, a: Id, b: Id) -> Id {
    let (product, sum) = (graph.product(a, b), graph.sum(a, b));
    let twice = graph.sum(product, product);
    let mean = graph.quotient(twice, sum);
    graph.choose(product, mean, 0.0)
}

/// `value + t * (rise + (1 − t) * ((leaving − rise) + t * ((rise − arriving) − (leaving − rise))))`
fn hermite(graph: &mut Graph, input: Id, [place, per_width, value, rise, leaving, arriving]: [Id; 6]) -> Id {
    let past = graph.difference(input, place);
    let share = graph.product(past, per_width);
    let t = graph.clamp(share, 0.0, 1.0);
    let (early, late) = (graph.difference(leaving, rise), graph.difference(rise, arriving));
    let change = graph.difference(late, early);
    let change = graph.product(t, change);
    let (bend, remaining) = (graph.sum(early, change), graph.difference(1.0, t));
    let bend = graph.product(remaining, bend);
    let climb = graph.sum(rise, bend);
    let climb = graph.product(t, climb);
    graph.sum(value, climb)
}
