//! What building chunks needs to know about each column, gathered while the world file is read.

use indexmap::IndexSet;

use super::table::Table;
use crate::field::{Expression, Graph, Id, Mistake, Scope, Spanned};

/// Conditions are sent as the bits of whole floats, which hold this many.
pub const CONDITIONS_PER_VALUE: usize = 24;

/// A number for each column.
#[derive(Clone, Copy, Debug)]
pub enum Amount {
    Constant(f32),
    /// Its place among the survey's amounts.
    Surveyed(usize),
}

/// A yes or no for each column.
#[derive(Clone, Copy, Debug)]
pub enum Condition {
    Always,
    /// Its place among the survey's conditions.
    Surveyed(usize),
}

/// The outputs that a backend computes for terrain.
#[derive(Debug, Default)]
pub struct Survey {
    /// The amounts, then the conditions, packed.
    pub values: Vec<Id>,
    pub amounts: usize,
    /// Where there is rock before caves are carved; then, if the world has caves, where they are.
    pub masks: Vec<Id>,
}

/// Collects a [`Survey`].
pub struct Surveyor {
    pub scope: Scope,
    amounts: IndexSet<Id>,
    conditions: IndexSet<Id>,
}

impl Surveyor {
    pub fn new(scope: Scope) -> Self {
        Self { scope, amounts: IndexSet::new(), conditions: IndexSet::new() }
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

    pub fn measure(&mut self, id: Id) -> Amount {
        self.scope
            .graph
            .as_constant(id)
            .map_or_else(|| Amount::Surveyed(self.amounts.insert_full(id).0), Amount::Constant)
    }

    /// The expression at `key`. It is required if there is no `default`.
    pub fn amount(&mut self, table: &Table<'_>, key: &str, default: Option<i32>) -> Result<Amount, Mistake> {
        let expression = match default {
            Some(number) => {
                table.or(key, Spanned { value: Expression::parse(&number.to_string(), Clone::clone)?, span: 0..0 })?
            }
            None => table.required(key)?,
        };
        let id = self.per_column(&expression)?;
        Ok(self.measure(id))
    }

    /// The table's `where`.
    pub fn condition(&mut self, table: &Table<'_>) -> Result<Condition, Mistake> {
        let Some(expression) = table.optional("where")? else { return Ok(Condition::Always) };
        let id = self.per_column(&expression)?;
        Ok(Condition::Surveyed(self.conditions.insert_full(id).0))
    }

    pub fn finish(self, density: Id, caves: Option<Id>) -> (Graph, Survey) {
        let mut graph = self.scope.graph;
        let (amounts, mut values) = (self.amounts.len(), Vec::from_iter(self.amounts));
        for conditions in Vec::from_iter(self.conditions).chunks(CONDITIONS_PER_VALUE) {
            let none = graph.constant(0.0);
            values.push(conditions.iter().enumerate().fold(none, |sum, (place, &condition)| {
                let bit = graph.choose(condition, (1 << place) as f32, 0.0);
                graph.sum(sum, bit)
            }));
        }
        let mut masks = vec![graph.truth(density)];
        // Asking for caves only within rock lets a backend skip them in the sky.
        masks.extend(caves.map(|caves| graph.both(masks[0], caves)));
        (graph, Survey { values, amounts, masks })
    }
}
