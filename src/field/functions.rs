//! The language's functions. Each is built from the few operations that backends know, so a new one is added here
//! and nowhere else, and the conformance suite picks it up.

use std::ops::RangeInclusive;

use super::maths;
use super::spline::spline;
use super::{Binary, Cell, Graph, Id, Mistake, Spanned, Unary};

/// The widest lattice cell that a field can be interpolated across.
const WIDEST_CELL: i32 = 256;

pub struct Function {
    pub name: &'static str,
    /// A call to show users.
    pub usage: &'static str,
    pub arguments: RangeInclusive<usize>,
    pub build: fn(&mut Graph, &[Spanned<Id>]) -> Result<Id, Mistake>,
}

macro_rules! functions {
    ($($name:literal $usage:literal $arguments:expr => $build:expr;)*) => {
        pub const FUNCTIONS: &[Function] =
            &[$(Function { name: $name, usage: concat!($name, $usage), arguments: $arguments, build: $build }),*];
    };
}

functions! {
    "abs" "(a)" 1..=1 => |graph, a| Ok(graph.unary(Unary::Abs, a[0].value));
    "floor" "(a)" 1..=1 => |graph, a| Ok(graph.unary(Unary::Floor, a[0].value));
    "sqrt" "(a)" 1..=1 => |graph, a| Ok(graph.unary(Unary::Sqrt, a[0].value));
    "min" "(a, b)" 2..=usize::MAX => |graph, a| Ok(reduce(graph, Binary::Min, a));
    "max" "(a, b)" 2..=usize::MAX => |graph, a| Ok(reduce(graph, Binary::Max, a));
    "if" "(condition, a, b)" 3..=3 => |graph, a| Ok(graph.choose(a[0].value, a[1].value, a[2].value));
    "clamp" "(a, low, high)" 3..=3 => |graph, a| Ok(graph.clamp(a[0].value, a[1].value, a[2].value));
    "lerp" "(a, b, t)" 3..=3 => |graph, a| Ok(lerp(graph, a[0].value, a[1].value, a[2].value));
    "smoothstep" "(low, high, a)" 3..=3 => |graph, a| Ok(smoothstep(graph, a[0].value, a[1].value, a[2].value));
    "round" "(a)" 1..=1 => |graph, a| Ok(maths::build(graph, a, |a| a[0].round()));
    "mod" "(a, b)" 2..=2 => |graph, a| Ok(maths::build(graph, a, |a| a[0].modulo(a[1])));
    "sin" "(a)" 1..=1 => |graph, a| Ok(maths::build(graph, a, |a| a[0].sin()));
    "cos" "(a)" 1..=1 => |graph, a| Ok(maths::build(graph, a, |a| a[0].cos()));
    "atan2" "(a, b)" 2..=2 => |graph, a| Ok(maths::build(graph, a, |a| a[0].atan2(a[1])));
    "exp" "(a)" 1..=1 => |graph, a| Ok(maths::build(graph, a, |a| a[0].exp()));
    "log" "(a)" 1..=1 => |graph, a| Ok(maths::build(graph, a, |a| a[0].log()));
    "pow" "(a, b)" 2..=2 => |graph, a| Ok(maths::build(graph, a, |a| a[0].pow(a[1])));
    "terrace" "(a, rise, ramp)" 3..=3 => terrace;
    "spline" "(a, -1: low, 1: high)" 5..=usize::MAX => spline;
    "interpolate" "(a, 4, 8)" 2..=3 => interpolate;
    "slope" "(a, 4)" 1..=2 => slope;
}

fn reduce(graph: &mut Graph, op: Binary, operands: &[Spanned<Id>]) -> Id {
    operands[1..].iter().fold(operands[0].value, |so_far, next| graph.binary(op, so_far, next.value))
}

fn lerp(graph: &mut Graph, a: Id, b: Id, t: Id) -> Id {
    let span = graph.difference(b, a);
    let part = graph.product(span, t);
    graph.sum(a, part)
}

fn smoothstep(graph: &mut Graph, low: Id, high: Id, a: Id) -> Id {
    let (past, span) = (graph.difference(a, low), graph.difference(high, low));
    let share = graph.quotient(past, span);
    let t = graph.clamp(share, 0.0, 1.0);
    let (squared, twice) = (graph.product(t, t), graph.sum(t, t));
    let rest = graph.difference(3.0, twice);
    graph.product(squared, rest)
}

/// Steps `rise` high. Each is level until its last `ramp`, a share from 0 to 1, over which it eases up to the next.
fn terrace(graph: &mut Graph, arguments: &[Spanned<Id>]) -> Result<Id, Mistake> {
    let [a, rise, ramp] = [0, 1, 2].map(|n| arguments[n].value);
    if graph.as_constant(rise).is_some_and(|rise| rise <= 0.0) {
        return Err(Mistake::new(&arguments[1].span, "a terrace's rise must be above 0"));
    }
    if graph.as_constant(ramp).is_some_and(|ramp| !(0.0..=1.0).contains(&ramp)) {
        return Err(Mistake::new(&arguments[2].span, "a terrace's ramp must be from 0 to 1"));
    }
    let steps = graph.quotient(a, rise);
    let whole = graph.unary(Unary::Floor, steps);
    let (fraction, foot, top) = (graph.difference(steps, whole), graph.difference(1.0, ramp), graph.constant(1.0));
    let climbed = smoothstep(graph, foot, top, fraction);
    let level = graph.sum(whole, climbed);
    Ok(graph.product(level, rise))
}

fn interpolate(graph: &mut Graph, arguments: &[Spanned<Id>]) -> Result<Id, Mistake> {
    let across = cell_size(graph, &arguments[1])?;
    let up = arguments.get(2).map_or(Ok(across), |size| cell_size(graph, size))?;
    Ok(graph.resample(arguments[0].value, Cell { across, up }, [0, 0]))
}

fn slope(graph: &mut Graph, arguments: &[Spanned<Id>]) -> Result<Id, Mistake> {
    let reach = arguments.get(1).map_or(Ok(1), |size| cell_size(graph, size))?;
    let [x, z] = graph.gradient(arguments[0].value, reach).map(|rise| graph.product(rise, rise));
    let squared = graph.sum(x, z);
    Ok(graph.unary(Unary::Sqrt, squared))
}

fn cell_size(graph: &Graph, size: &Spanned<Id>) -> Result<i32, Mistake> {
    let sizes = (0..=WIDEST_CELL.ilog2()).map(|power| 1 << power);
    sizes.into_iter().find(|&blocks| graph.as_constant(size.value) == Some(blocks as f32)).ok_or_else(|| {
        Mistake::new(&size.span, format!("this must be a power of two from 1 to {WIDEST_CELL}, such as 4 or 8"))
    })
}

/// The spacing at which gullies of this wavelength measure the slope that they follow: about a quarter of it.
pub fn gully_reach(wavelength: f64) -> i32 {
    1 << ((wavelength / 4.0) as i32).clamp(1, WIDEST_CELL).ilog2()
}
