//! What building chunks needs to know about each column, gathered while the world file is read.
//!
//! Backends compute only floats, but one between 2²³ and 2²⁴ is a whole number whose low bits are that number's. So
//! rounding and packing are done on the device, and the host reads integers.

use std::collections::HashMap;

use super::table::Table;
use crate::field::{Binary, Expression, Id, Mistake, Scope, Spanned, Unary};

/// The float whose 23 low bits are 0 and count units.
const NO_FLAGS: f32 = (1 << 23) as f32;
const LAST_FLAG: u32 = 1 << 22;

/// A [`Whole`] is held within this of 0, so sums of them cannot overflow.
const WHOLE_LIMIT: f32 = (1 << 22) as f32;
pub const WHOLE_ZERO: f32 = NO_FLAGS + WHOLE_LIMIT;

/// A number for each column.
#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Constant(f32),
    /// Its place among the survey's values.
    Surveyed(usize),
}

/// A whole number for each column: the nearest to an expression, halves upward, and 0 for NaN.
#[derive(Clone, Copy, Debug)]
pub struct Whole(Amount);

/// A yes or no for each column: whether one of the survey's values has a flag.
#[derive(Clone, Copy, Debug)]
pub struct Condition {
    value: usize,
    flag: u32,
}

impl Amount {
    /// `values` are the bits of a column's surveyed values.
    #[inline]
    pub fn of(self, values: &[u32]) -> f32 {
        f32::from_bits(self.bits(values))
    }

    #[inline]
    fn bits(self, values: &[u32]) -> u32 {
        match self {
            Self::Constant(value) => value.to_bits(),
            Self::Surveyed(index) => values[index],
        }
    }
}

impl Whole {
    pub const ZERO: Self = Self(Amount::Constant(WHOLE_ZERO));

    /// For a kernel: its place among the survey's values or else −1, and the bits of its constant.
    pub fn words(self) -> [u32; 2] {
        match self.0 {
            Amount::Constant(value) => [u32::MAX, value.to_bits()],
            Amount::Surveyed(index) => [index as u32, 0],
        }
    }

    #[inline]
    pub fn is_constant(self) -> bool {
        matches!(self.0, Amount::Constant(_))
    }

    #[inline]
    pub fn of(self, values: &[u32]) -> i32 {
        self.0.bits(values).wrapping_sub(WHOLE_ZERO.to_bits()) as i32
    }
}

impl Condition {
    /// Any word has all of no flags.
    const ALWAYS: Self = Self { value: 0, flag: 0 };

    /// For a kernel.
    pub fn words(self) -> [u32; 2] {
        [self.value as u32, self.flag]
    }

    #[inline]
    pub fn holds(self, values: &[u32]) -> bool {
        self.flag & !values[self.value] == 0
    }
}

/// The outputs that a backend computes for terrain.
#[derive(Debug, Default)]
pub struct Survey {
    pub values: Vec<Id>,
    /// Where there is rock before caves are carved; then, if the world has caves, where they are.
    pub masks: Vec<Id>,
}

/// Collects a [`Survey`].
pub struct Surveyor {
    pub scope: Scope,
    values: Vec<Id>,
    amounts: HashMap<Id, usize>,
    conditions: HashMap<Id, Condition>,
    /// The value and flag for the next condition, while that value has room.
    next_flag: Option<(usize, u32)>,
}

impl Surveyor {
    pub fn new(scope: Scope) -> Self {
        Self { scope, values: Vec::new(), amounts: HashMap::new(), conditions: HashMap::new(), next_flag: None }
    }

    /// Lowers an expression that must not depend on y.
    pub fn per_column(&mut self, expression: &Spanned<Expression>) -> Result<Id, Mistake> {
        let id = self.scope.lower(&expression.value)?;
        if self.scope.graph.varies(id).up {
            return Err(Mistake::new(&expression.span, "this is decided once per column, so it cannot depend on `y`")
                .help("use a 2D field, such as the height of the ground"));
        }
        Ok(id)
    }

    /// The expression at `key`. It is required if there is no `default`.
    pub fn setting(&mut self, table: &Table<'_>, key: &str, default: Option<i32>) -> Result<Id, Mistake> {
        let expression = match default {
            Some(number) => {
                table.or(key, Spanned { value: Expression::parse(&number.to_string(), Clone::clone)?, span: 0..0 })?
            }
            None => table.required(key)?,
        };
        self.per_column(&expression)
    }

    pub fn amount(&mut self, id: Id) -> Amount {
        if let Some(constant) = self.scope.graph.as_constant(id) {
            return Amount::Constant(constant);
        }
        Amount::Surveyed(*self.amounts.entry(id).or_insert_with(|| {
            self.values.push(id);
            self.values.len() - 1
        }))
    }

    /// For a field that is already a small whole number.
    pub fn whole(&mut self, id: Id) -> Whole {
        let biased = self.scope.graph.sum(id, WHOLE_ZERO);
        Whole(self.amount(biased))
    }

    /// The [`setting`](Self::setting) at `key`, in whole blocks.
    pub fn blocks(&mut self, table: &Table<'_>, key: &str, default: Option<i32>) -> Result<Whole, Mistake> {
        let (value, graph) = (self.setting(table, key, default)?, &mut self.scope.graph);
        let is_number = graph.binary(Binary::Equal, value, value);
        let number = graph.choose(is_number, value, 0.0);
        let held = graph.clamp(number, -WHOLE_LIMIT, WHOLE_LIMIT);
        let raised = graph.sum(held, 0.5);
        let nearest = graph.unary(Unary::Floor, raised);
        Ok(self.whole(nearest))
    }

    /// The table's `where`.
    pub fn condition(&mut self, table: &Table<'_>) -> Result<Condition, Mistake> {
        let Some(expression) = table.optional("where")? else { return Ok(Condition::ALWAYS) };
        let (id, graph) = (self.per_column(&expression)?, &mut self.scope.graph);
        Ok(*self.conditions.entry(id).or_insert_with(|| {
            let (value, flag) = self.next_flag.unwrap_or_else(|| {
                self.values.push(graph.constant(NO_FLAGS));
                (self.values.len() - 1, 1)
            });
            self.next_flag = (flag < LAST_FLAG).then_some((value, flag << 1));
            let bit = graph.choose(id, flag as f32, 0.0);
            self.values[value] = graph.sum(self.values[value], bit);
            Condition { value, flag }
        }))
    }

    pub fn finish(mut self, density: Id, caves: Option<Id>) -> (Scope, Survey) {
        let mut masks = vec![density];
        // Asking for caves only within rock lets a backend skip them in the sky.
        masks.extend(caves.map(|caves| self.scope.graph.choose(density, caves, 0.0)));
        (self.scope, Survey { values: self.values, masks })
    }
}
