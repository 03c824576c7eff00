//! Gives expressions their meaning: resolves names, and builds the graph.

use std::array;
use std::collections::HashMap;

use indexmap::IndexMap;

use super::functions::{FUNCTIONS, gully_reach};
use super::graph::Call;
use super::syntax::{Infix, Term};
use super::{Binary, Expression, Graph, Id, Mistake, Op, Span, Spanned, Unary};
use crate::chunk::COORDINATE_LIMIT;
use crate::noise::{Argument, Noise};

const AXES: [&str; 3] = ["x", "y", "z"];
const HEIGHTS: [&str; 3] = ["min_y", "max_y", "sea_level"];

const MOST_OPERATIONS: usize = 100_000;
const MOST_LATTICE_NESTING: usize = 4;

/// A warp is held within this many of its noise's shortest wavelengths, where lattice points are still exact floats.
const WARP_LIMIT: f64 = 100_000.0;

pub fn is_reserved_field(name: &str) -> bool {
    AXES.contains(&name) || HEIGHTS.contains(&name)
}

/// What is added to an axis, or to nothing.
#[derive(Clone, Copy, Default)]
struct Offset {
    constant: f64,
    warp: Option<Id>,
}

/// A node, with what a noise needs to know if it is given this as an argument.
#[derive(Clone, Copy)]
struct Value {
    id: Id,
    /// The value as something to add. A literal keeps all its digits here, which a float in the graph cannot.
    as_offset: Offset,
    /// For each axis, the rest of the value, if it is a sum with that axis among its terms.
    beyond_axis: [Option<Offset>; 3],
}

/// The names that expressions can use, and the graph that they build.
#[derive(Clone)]
pub struct Scope {
    pub graph: Graph,
    values: IndexMap<String, Value>,
    /// Each noise's place in the graph, and the field whose slope it follows.
    noises: IndexMap<String, (usize, Option<Spanned<String>>)>,
}

impl Scope {
    /// `heights` are the world's `min_y`, `max_y` and `sea_level`.
    pub fn new(heights: [i32; 3]) -> Self {
        let mut scope = Self { graph: Graph::new(1), values: IndexMap::new(), noises: IndexMap::new() };
        for (axis, name) in AXES.into_iter().enumerate() {
            let id = scope.graph.add(Op::Axis(axis));
            let beyond_axis = array::from_fn(|other| (other == axis).then(Offset::default));
            scope.values.insert(name.into(), Value { beyond_axis, ..scope.plain(id) });
        }
        for (name, height) in HEIGHTS.into_iter().zip(heights) {
            let value = scope.number(height.into());
            scope.values.insert(name.into(), value);
        }
        scope
    }

    pub fn add_noise(&mut self, noise: Noise, follows: Option<Spanned<String>>) {
        self.noises.insert(noise.name.clone(), (self.graph.noises.len(), follows));
        self.graph.noises.push(noise);
    }

    pub fn add_input(&mut self, name: &str, index: usize) -> Id {
        let id = self.graph.add(Op::Input(index));
        self.values.insert(name.into(), self.plain(id));
        id
    }

    /// Lowers fields that may use each other in any order, and returns their nodes.
    pub fn add_fields(&mut self, fields: &IndexMap<String, Expression>) -> Result<Vec<Id>, Mistake> {
        let uses: Vec<_> =
            fields.values().map(|expression| self.fields_used(expression, fields)).collect::<Result<_, _>>()?;
        // A depth-first walk with its own stack: each field on it, and how many of its uses have been visited.
        let mut path = IndexMap::new();
        let mut done = HashMap::new();
        for root in 0..fields.len() {
            path.extend((!done.contains_key(&root)).then_some((root, 0)));
            while let Some((&field, visited)) = path.last_mut() {
                let Some(used) = uses[field].get(*visited) else {
                    let value = self.value(&fields[field])?;
                    self.values.insert(fields.keys()[field].clone(), value);
                    done.insert(field, value.id);
                    path.pop();
                    continue;
                };
                *visited += 1;
                if let Some(start) = path.get_index_of(&used.value) {
                    let names = fields.keys();
                    let cycle: Vec<_> =
                        path.keys().skip(start).chain([&used.value]).map(|&n| names[n].as_str()).collect();
                    return Err(Mistake::new(&used.span, format!("fields form a cycle: {}", cycle.join(" → "))));
                }
                path.extend((!done.contains_key(&used.value)).then_some((used.value, 0)));
            }
        }
        Ok((0..fields.len()).map(|field| done[&field]).collect())
    }

    /// Lowers an expression that uses only names which are already here.
    pub fn lower(&mut self, expression: &Expression) -> Result<Id, Mistake> {
        self.fields_used(expression, &IndexMap::new())?;
        Ok(self.value(expression)?.id)
    }

    /// Checks every name in `expression`, and returns the places of those among `fields`.
    fn fields_used(
        &self,
        expression: &Expression,
        fields: &IndexMap<String, Expression>,
    ) -> Result<Vec<Spanned<usize>>, Mistake> {
        let mut used = Vec::new();
        for term in &expression.terms {
            let (name, span) = match &term.value {
                Term::Name(name) => (name, &term.span),
                Term::Call { name, .. } => match self.noises.get(&name.value) {
                    Some((_, Some(follows))) => (&follows.value, &follows.span),
                    _ => continue,
                },
                _ => continue,
            };
            if let Some(index) = fields.get_index_of(name) {
                used.push(Spanned { value: index, span: span.clone() });
            } else if self.noises.contains_key(name) && !self.values.contains_key(name) {
                let help = format!("call it with a position: `{name}(x, z)` or `{name}(x, y, z)`");
                return Err(Mistake::new(span, format!("`{name}` is a noise, not a field")).help(help));
            } else if !self.values.contains_key(name) {
                let known = fields.keys().chain(self.values.keys()).map(String::as_str);
                return Err(Mistake::unknown(span, "field", name, known));
            }
        }
        Ok(used)
    }

    fn value(&mut self, expression: &Expression) -> Result<Value, Mistake> {
        let mut stack: Vec<Spanned<Value>> = Vec::new();
        for Spanned { value: term, span } in &expression.terms {
            let count = match term {
                Term::Number(_) | Term::Name(_) => 0,
                Term::Negate | Term::Not => 1,
                Term::Infix(_) => 2,
                Term::Call { arguments, .. } => *arguments,
            };
            let operands = stack.split_off(stack.len() - count);
            let value = match term {
                Term::Number(number) => self.number(*number),
                Term::Name(name) => self.values[name],
                Term::Negate => self.negate(operands[0].value),
                Term::Not => {
                    let id = self.graph.choose(operands[0].value.id, 0.0, 1.0);
                    self.plain(id)
                }
                Term::Infix(infix) => self.infix(*infix, operands[0].value, operands[1].value),
                Term::Call { name, .. } => self.call(name, &operands, span).map(|id| self.plain(id))?,
            };
            if self.graph.size() > MOST_OPERATIONS {
                return Err(Mistake::new(span, format!("the world has more than {MOST_OPERATIONS} operations")));
            }
            if self.graph.nesting(value.id) > MOST_LATTICE_NESTING {
                let message = format!("`interpolate`, `slope` and gullies nest more than {MOST_LATTICE_NESTING} deep");
                return Err(Mistake::new(span, message));
            }
            stack.push(Spanned { value, span: span.clone() });
        }
        Ok(stack[0].value)
    }

    fn plain(&self, id: Id) -> Value {
        let as_offset = match self.graph.as_constant(id) {
            Some(constant) => Offset { constant: constant.into(), warp: None },
            None => Offset { constant: 0.0, warp: Some(id) },
        };
        Value { id, as_offset, beyond_axis: [None; 3] }
    }

    fn number(&mut self, number: f64) -> Value {
        let id = self.graph.constant(number as f32);
        Value { as_offset: Offset { constant: number, warp: None }, ..self.plain(id) }
    }

    fn negate(&mut self, a: Value) -> Value {
        if a.as_offset.warp.is_none() {
            return self.number(-a.as_offset.constant);
        }
        let id = self.graph.unary(Unary::Negate, a.id);
        self.plain(id)
    }

    fn add_offsets(&mut self, a: Offset, b: Offset) -> Offset {
        let warp = match (a.warp, b.warp) {
            (Some(a), Some(b)) => Some(self.graph.sum(a, b)),
            (a, b) => a.or(b),
        };
        Offset { constant: a.constant + b.constant, warp }
    }

    fn infix(&mut self, infix: Infix, a: Value, b: Value) -> Value {
        let graph = &mut self.graph;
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

    /// A noise hides a function of its name, so a new function changes no world that exists.
    fn call(&mut self, name: &Spanned<String>, arguments: &[Spanned<Value>], span: &Span) -> Result<Id, Mistake> {
        if let Some((noise, follows)) = self.noises.get(&name.value) {
            let follows = follows.as_ref().map(|field| self.values[&field.value].id);
            return self.noise(*noise, follows, arguments, span);
        }
        let Some(function) = FUNCTIONS.iter().find(|function| function.name == name.value) else {
            let known = self.noises.keys().map(String::as_str).chain(FUNCTIONS.iter().map(|function| function.name));
            return Err(Mistake::unknown(&name.span, "noise or function", &name.value, known));
        };
        if !function.arguments.contains(&arguments.len()) {
            let message = format!("wrong number of arguments for `{}`", function.name);
            return Err(Mistake::new(span, message).help(format!("write `{}`", function.usage)));
        }
        let ids: Vec<_> = arguments.iter().map(|a| Spanned { value: a.value.id, span: a.span.clone() }).collect();
        (function.build)(&mut self.graph, &ids)
    }

    fn noise(
        &mut self,
        noise: usize,
        follows: Option<Id>,
        given: &[Spanned<Value>],
        span: &Span,
    ) -> Result<Id, Mistake> {
        let definition = &self.graph.noises[noise];
        let name = &definition.name;
        let (basis, axes) = match (given.len(), definition.solid) {
            (2, _) => (definition.flat, &[0, 2][..]),
            (3, Some(solid)) => (solid, &[0, 1, 2][..]),
            (_, None) => return Err(Mistake::new(span, format!("`{name}` is 2D only: write `{name}(x, z)`"))),
            _ => return Err(Mistake::new(span, format!("write `{name}(x, z)` or `{name}(x, y, z)`"))),
        };
        let limit = (definition.shortest_wavelength() * WARP_LIMIT) as f32;
        let reach = gully_reach(definition.wavelength[0]);
        let (mut arguments, mut warp) = ([Argument::new(false, 0.0); 3], [None; 3]);
        for (&axis, argument) in axes.iter().zip(given) {
            let (follows_axis, offset) = split(argument, axis)?;
            arguments[axis] = Argument::new(follows_axis, offset.constant);
            warp[axis] = offset.warp.map(|warp| self.graph.clamp(warp, -limit, limit));
        }
        let slope =
            follows.map(|field| self.graph.gradient(field, reach).map(|rise| self.graph.clamp(rise, -limit, limit)));
        let call = self.graph.calls.insert_full(Call { noise, basis, arguments }).0;
        Ok(self.graph.add(Op::Noise { call, warp, slope }))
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
