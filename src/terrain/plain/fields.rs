//! What a world's fields say of each column, by the plain evaluator.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;
use std::sync::Arc;

use crate::chunk::{BiomeId, BlockPos, ColumnPos};
use crate::field::{Id, Program, Reference};
use crate::rules::{PluginFields, Rules, WHOLE_LIMIT};
use crate::terrain::seeded::Terrain;

/// What a block is before builders have run and caves are sealed.
#[derive(Clone, Copy, PartialEq)]
pub enum Content {
    Sky,
    /// Open water, at whatever level.
    Sea,
    Rock,
    CaveAir,
    /// The lake with this place among the world's.
    Lake(usize),
}

impl Content {
    pub fn is_carved(self) -> bool {
        matches!(self, Self::CaveAir | Self::Lake(_))
    }
}

/// It remembers its answers, since neighbouring columns ask the same questions.
pub struct Fields<'a> {
    rules: &'a Rules,
    evaluator: RefCell<Reference<'a>>,
    settings: RefCell<HashMap<ColumnPos, Settings<'a>>>,
    contents: RefCell<HashMap<ColumnPos, Rc<[Content]>>>,
}

/// One column's value of each of the rules' settings.
#[derive(Clone)]
pub struct Settings<'a> {
    rules: &'a Rules,
    values: Rc<[f32]>,
}

impl<'a> Fields<'a> {
    /// Its outputs are the settings, the density, and any caves.
    pub fn program(terrain: &Terrain) -> Arc<Program> {
        let rules = &terrain.world.rules;
        let outputs = rules.settings.iter().copied().chain([rules.density]).chain(rules.caves);
        terrain.program(&rules.graph, &Vec::from_iter(outputs), &[])
    }

    pub fn new(rules: &'a Rules, program: &'a Program) -> Self {
        let evaluator = RefCell::new(Reference::new(program));
        Self { rules, evaluator, settings: RefCell::default(), contents: RefCell::default() }
    }

    pub fn settings(&self, column: ColumnPos) -> Settings<'a> {
        // No setting depends on y.
        let values = || self.evaluator.borrow_mut().at([column.x, 0, column.z]).collect();
        let mut known = self.settings.borrow_mut();
        known.entry(column).or_insert_with(|| Settings { rules: self.rules, values: values() }).clone()
    }

    /// From the floor up.
    pub fn contents(&self, column: ColumnPos) -> Rc<[Content]> {
        let contents = || (self.rules.min_y..=self.rules.max_y).map(|y| self.content(column, y)).collect();
        self.contents.borrow_mut().entry(column).or_insert_with(contents).clone()
    }

    pub fn is_carved(&self, block: BlockPos) -> bool {
        let level = usize::try_from(block.y - self.rules.min_y).ok();
        level.and_then(|level| self.contents(block.column()).get(level).copied()).is_some_and(Content::is_carved)
    }

    fn content(&self, column: ColumnPos, y: i32) -> Content {
        let (rules, settings, mut evaluator) = (self.rules, self.settings(column), self.evaluator.borrow_mut());
        let mut truths = evaluator.at([column.x, y, column.z]).skip(rules.settings.len()).map(|value| value > 0.0);
        let (is_rock, is_carved) = (truths.next() == Some(true), truths.next() == Some(true));
        match (is_rock, is_carved) {
            (false, _) if y <= settings.whole(rules.water_level) => Content::Sea,
            (false, _) => Content::Sky,
            (true, false) => Content::Rock,
            (true, true) => {
                let lake = rules.lakes.iter().position(|lake| y <= settings.whole(lake.level));
                lake.map_or(Content::CaveAir, Content::Lake)
            }
        }
    }
}

impl Settings<'_> {
    pub fn number(&self, setting: Id) -> f32 {
        self.values[self.rules.settings.get_index_of(&setting).expect("the rules list every setting")]
    }

    pub fn holds(&self, condition: Id) -> bool {
        self.number(condition) > 0.0
    }

    /// A height or a depth, in whole blocks. The cast turns NaN into 0.
    pub fn whole(&self, setting: Id) -> i32 {
        (self.number(setting).clamp(-WHOLE_LIMIT, WHOLE_LIMIT) + 0.5).floor() as i32
    }

    pub fn biome(&self) -> BiomeId {
        let first = self.rules.biome_rules.iter().position(|biome| self.holds(biome.condition));
        BiomeId(first.expect("the last biome's condition always holds") as u8)
    }

    /// One of the `fields` that a plug-in can read.
    pub fn field(&self, fields: &PluginFields, name: &str) -> Option<f32> {
        fields.iter().find(|(own, _)| own == name).map(|&(_, setting)| self.number(setting))
    }
}
