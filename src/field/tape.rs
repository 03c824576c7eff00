//! Tapes: the operations that some outputs need, in the order to run them.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::Arc;

use indexmap::{IndexMap, IndexSet};

use super::graph::{Resample, Varies};
use super::{Cell, Graph, Id, Interval, Op};

/// Operations on a tape and on all its lattices' tapes. A field that two lattices use counts twice.
const MOST_OPERATIONS: usize = 200_000;

/// Each takes memory for a whole box of positions, and two kernels.
const MOST_LATTICES: usize = 256;

/// An output of one of the tape's lattices, read at one of that lattice's offsets along x and along z.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Lookup {
    pub lattice: usize,
    pub output: usize,
    pub offset: [usize; 2],
}

/// Fields that are computed at other positions than the tape that reads them.
#[derive(Clone, Debug)]
pub struct Lattice {
    pub cell: Cell,
    /// Whether the fields depend on y. If not, the lattice has one layer.
    pub solid: bool,
    /// The offsets along x and along z at which it is read.
    pub offsets: [Vec<i32>; 2],
    pub tape: Tape,
}

/// Constants come first, then what is the same all the way up a column, then what is not.
#[derive(Clone, Debug)]
pub struct Tape {
    pub ops: Vec<Op<Lookup>>,
    pub varies: Vec<Varies>,
    /// The key of the world file behind each operation.
    pub owners: Vec<Arc<str>>,
    /// Bounds on each operation that hold everywhere.
    pub bounds: Vec<Interval>,
    pub outputs: Vec<Id>,
    pub lattices: Vec<Lattice>,
    /// The operations that run once per column.
    pub per_column: Range<usize>,
    /// The operations that run once per block.
    pub per_block: Range<usize>,
}

/// Flat fields with one cell share a lattice, and so whatever they have in common. Each solid field has its own, so
/// that it can be skipped alone.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct LatticeKey {
    cell: Cell,
    solid_field: Option<Id>,
}

#[derive(Default)]
struct LatticePlan {
    fields: IndexSet<Id>,
    offsets: [IndexSet<i32>; 2],
}

impl Tape {
    pub fn compile(graph: &Graph, outputs: &[Id]) -> Self {
        Self::within(graph, outputs, &mut { usize::MAX }).expect("no tape exhausts this budget")
    }

    /// What a tape for `outputs` would have too much of.
    pub fn excess(graph: &Graph, outputs: &[Id]) -> Option<String> {
        match Self::within(graph, outputs, &mut { MOST_OPERATIONS }) {
            None => Some(format!("{MOST_OPERATIONS} operations, counting those of each lattice")),
            Some(tape) => (tape.all_lattices() > MOST_LATTICES).then(|| format!("{MOST_LATTICES} lattices")),
        }
    }

    /// The inputs that its own operations read, in their order.
    pub fn inputs(&self) -> impl Iterator<Item = usize> {
        self.ops.iter().filter_map(|op| if let Op::Input(input) = op { Some(*input) } else { None })
    }

    /// The number of its lattices, and of theirs.
    pub fn all_lattices(&self) -> usize {
        self.lattices.iter().map(|lattice| 1 + lattice.tape.all_lattices()).sum()
    }

    fn within(graph: &Graph, outputs: &[Id], budget: &mut usize) -> Option<Self> {
        let op = sharing_block_lattice(graph, outputs);
        let mut order = Vec::from_iter(reachable(outputs.iter().copied(), &op));
        *budget = budget.checked_sub(order.len())?;
        let rank = |&id: &Id| (graph.varies(id).up, graph.as_constant(id).is_none());
        order.sort_by_key(rank);
        let places: HashMap<Id, Id> = order.iter().zip(0..).map(|(&id, place)| (id, Id(place))).collect();

        let mut plans: IndexMap<LatticeKey, LatticePlan> = IndexMap::new();
        let mut lookup = |Resample { field, cell, offset }| {
            let entry = plans.entry(LatticeKey { cell, solid_field: graph.varies(field).up.then_some(field) });
            let (lattice, plan) = (entry.index(), entry.or_default());
            let offset = [0, 1].map(|axis| plan.offsets[axis].insert_full(offset[axis]).0);
            Lookup { lattice, output: plan.fields.insert_full(field).0, offset }
        };
        let ops: Vec<_> = order.iter().map(|&id| op(id).map(|operand| places[&operand], &mut lookup)).collect();
        let lattices = plans.into_iter().map(|(key, plan)| {
            let tape = Self::within(graph, &Vec::from_iter(plan.fields), budget)?;
            Some(Lattice {
                cell: key.cell,
                solid: key.solid_field.is_some(),
                offsets: plan.offsets.map(Vec::from_iter),
                tape,
            })
        });
        let lattices: Vec<_> = lattices.collect::<Option<_>>()?;

        let mut bounds = Vec::with_capacity(ops.len());
        for op in &ops {
            let anywhere = |_| Interval::new(i32::MIN as f32, i32::MAX as f32);
            let lookup = |Lookup { lattice, output, .. }| lattices[lattice].tape.output_bounds(output).blended();
            bounds.push(Interval::of(op, &bounds, anywhere, lookup).0);
        }
        let [columns, blocks] = [(false, true), (true, true)].map(|first| order.partition_point(|id| rank(id) < first));
        Some(Self {
            varies: order.iter().map(|&id| graph.varies(id)).collect(),
            owners: order.iter().map(|&id| graph.owner(id)).collect(),
            outputs: outputs.iter().map(|id| places[id]).collect(),
            per_column: columns..blocks,
            per_block: blocks..ops.len(),
            ops,
            bounds,
            lattices,
        })
    }

    pub fn output_bounds(&self, output: usize) -> Interval {
        self.bounds[self.outputs[output].index()]
    }

    /// At most how many values a device holds for the tape and its lattices, beside the outputs, for a box of `side` by
    /// `side` columns and `layers`.
    pub fn working_values(&self, side: usize, layers: usize) -> usize {
        let on_lattice = |lattice: &Lattice| {
            let beyond =
                lattice.offsets.iter().flatten().map(|offset| offset.unsigned_abs() as usize).max().unwrap_or(0);
            let side = (side + 2 * beyond) / lattice.cell.across as usize + 2;
            let layers = if lattice.solid { layers / lattice.cell.up as usize + 2 } else { 1 };
            lattice.tape.outputs.len() * side * side * layers + lattice.tape.working_values(side, layers)
        };
        self.kept_per_column().len() * side * side + self.lattices.iter().map(on_lattice).sum::<usize>()
    }

    /// The per-column values that per-block operations or outputs read.
    pub fn kept_per_column(&self) -> Vec<Id> {
        let read = self.ops[self.per_block.clone()].iter().flat_map(Op::operands).chain(self.outputs.iter().copied());
        Vec::from_iter(read.filter(|id| self.per_column.contains(&id.index())).collect::<BTreeSet<_>>())
    }
}

fn reachable(roots: impl Iterator<Item = Id>, op: impl Fn(Id) -> Op<Resample>) -> BTreeSet<Id> {
    let (mut found, mut pending) = (BTreeSet::new(), Vec::from_iter(roots));
    while let Some(id) = pending.pop() {
        if found.insert(id) {
            pending.extend(op(id).operands());
        }
    }
    found
}

/// `slope(height)` computes `height`, and all that it rests on, at every column and one beyond. This returns the
/// graph's operations with those values read from that lattice, rather than computed a second time.
fn sharing_block_lattice<'a>(graph: &'a Graph, outputs: &[Id]) -> impl Fn(Id) -> Op<Resample> + use<'a> {
    let needed = reachable(outputs.iter().copied(), |id| graph.op(id));
    let sloped = needed.into_iter().filter_map(|id| match graph.op(id) {
        Op::Lookup(Resample { field, cell: Cell::BLOCK, .. }) if !graph.varies(field).up => Some(field),
        _ => None,
    });
    let shared = reachable(sloped, |id| graph.op(id));
    move |id| match graph.op(id) {
        op @ (Op::Constant(_) | Op::Axis(_) | Op::Wrapped { .. }) => op,
        _ if shared.contains(&id) => Op::Lookup(Resample { field: id, cell: Cell::BLOCK, offset: [0, 0] }),
        op => op,
    }
}
