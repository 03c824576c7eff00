//! Fields: from the text of an expression to something a backend can run.
//!
//! Text is parsed to an [`Expression`], lowered into a [`Graph`] that holds each operation once, and the part of the
//! graph that some outputs need becomes a [`Tape`]. With a seed that is a [`Program`]. [`Reference`] runs a program
//! one block at a time, and defines what every backend must give.

pub mod brick;
mod defined;
mod functions;
mod graph;
mod interval;
mod lower;
mod maths;
mod mistake;
mod noise_call;
mod op;
mod program;
mod reference;
mod spline;
mod stencil;
mod syntax;
mod tape;
mod token;
mod value;

pub use defined::Defined;
#[cfg(test)]
pub use functions::FUNCTIONS;
pub use graph::{Graph, Varies};
pub use interval::{Choice, Interval};
pub use lower::{MOST_OPERATIONS, Scope, is_reserved_field};
pub use mistake::{Mistake, Span, Spanned, nearest};
pub use op::{Binary, Id, Op, Unary};
pub use program::{Axes, Input, Program};
pub use reference::Reference;
pub use stencil::{Cell, Stencil, Tap};
pub use syntax::Expression;
pub use tape::{Lattice, Lookup, Tape};
pub use token::{check_grouping, is_name};
