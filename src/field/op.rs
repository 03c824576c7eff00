//! The operations that every expression comes down to. The twin of `kernels/op.cl`.

use crate::noise::Lanes;

/// The place of an operation in a graph or on a tape. Operands always come before their users.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(pub u32);

impl Id {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Negate,
    Abs,
    Floor,
    Sqrt,
    /// `a * a`, kept apart because its bounds are never negative.
    Square,
}

/// Comparisons give 1 or 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Subtract,
    Multiply,
    Divide,
    Min,
    Max,
    Less,
    AtMost,
    Equal,
}

/// An operation on `f32` values. `L` says what a lookup reads, which a graph and a tape record differently.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op<L> {
    /// A float's bits.
    Constant(u32),
    /// The position along axis 0, 1 or 2, rounded to a float.
    Axis(usize),
    /// The position along an axis modulo `period`, which is exact however far out it is.
    Wrapped {
        axis: usize,
        period: i32,
    },
    Unary(Unary, Id),
    Binary(Binary, Id, Id),
    /// The second operand where the first is above 0, else the third.
    If(Id, Id, Id),
    /// One of the program's fractals, pushed aside by `warp` blocks along each axis.
    Noise {
        call: usize,
        warp: [Option<Id>; 3],
        slope: Option<[Id; 2]>,
    },
    /// One of the program's inputs, at this column.
    Input(usize),
    /// Another field, interpolated from its values on a lattice.
    Lookup(L),
}

impl Unary {
    #[inline(always)]
    pub fn apply<L: Lanes>(self, lanes: L, a: L::Float) -> L::Float {
        match self {
            Self::Negate => -a,
            Self::Abs => lanes.abs(a),
            Self::Floor => lanes.floor(a),
            Self::Sqrt => lanes.sqrt(a),
            Self::Square => a * a,
        }
    }
}

impl Binary {
    #[inline(always)]
    pub fn apply<L: Lanes>(self, lanes: L, a: L::Float, b: L::Float) -> L::Float {
        match self {
            Self::Add => a + b,
            Self::Subtract => a - b,
            Self::Multiply => a * b,
            Self::Divide => a / b,
            Self::Min => lanes.min(a, b),
            Self::Max => lanes.max(a, b),
            Self::Less => lanes.float_if(lanes.less(a, b), 1.0),
            Self::AtMost => lanes.float_if(lanes.at_most(a, b), 1.0),
            Self::Equal => lanes.float_if(lanes.equal(a, b), 1.0),
        }
    }

    pub fn is_comparison(self) -> bool {
        matches!(self, Self::Less | Self::AtMost | Self::Equal)
    }
}

impl<L> Op<L> {
    /// The values that the operation reads at its own position.
    pub fn operands(&self) -> impl Iterator<Item = Id> + use<L> {
        let operands = match *self {
            Self::Constant(_) | Self::Axis(_) | Self::Wrapped { .. } | Self::Input(_) | Self::Lookup(_) => [None; 5],
            Self::Unary(_, a) => [Some(a), None, None, None, None],
            Self::Binary(_, a, b) => [Some(a), Some(b), None, None, None],
            Self::If(a, b, c) => [Some(a), Some(b), Some(c), None, None],
            Self::Noise { warp: [x, y, z], slope, .. } => [x, y, z, slope.map(|s| s[0]), slope.map(|s| s[1])],
        };
        operands.into_iter().flatten()
    }

    /// The same operation with its operands and its lookup translated.
    pub fn map<M>(self, id: impl Fn(Id) -> Id, lookup: impl FnOnce(L) -> M) -> Op<M> {
        match self {
            Self::Constant(bits) => Op::Constant(bits),
            Self::Axis(axis) => Op::Axis(axis),
            Self::Wrapped { axis, period } => Op::Wrapped { axis, period },
            Self::Unary(op, a) => Op::Unary(op, id(a)),
            Self::Binary(op, a, b) => Op::Binary(op, id(a), id(b)),
            Self::If(a, b, c) => Op::If(id(a), id(b), id(c)),
            Self::Noise { call, warp, slope } => {
                Op::Noise { call, warp: warp.map(|axis| axis.map(&id)), slope: slope.map(|pair| pair.map(&id)) }
            }
            Self::Input(input) => Op::Input(input),
            Self::Lookup(source) => Op::Lookup(lookup(source)),
        }
    }
}
