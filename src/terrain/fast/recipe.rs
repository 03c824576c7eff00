//! Builders and features, with their settings as places in a record.

use std::sync::Arc;

use super::settings::{Amount, Condition, Packer, Whole};
use crate::chunk::BlockId;
use crate::rules::{self, BiomeSet, BlockTable, Builder, FeatureRule, Form, PluginFields, Rules, Work};
use crate::twin::twin;

twin! {
    /// A layer or a band. It also serves for a lake, whose depth is the height of its top.
    pub struct Layer {
        block: u32,
        pub depth: Whole,
    }
}

impl Layer {
    pub fn new(block: BlockId, depth: Whole) -> Self {
        Self { block: block.0.into(), depth }
    }

    #[inline(always)]
    pub fn block(&self) -> BlockId {
        BlockId(self.block as u16)
    }
}

/// A builder. Ice has one layer, a plug-in has none, and only bands use `from` and `to`.
#[derive(Clone)]
pub struct Step {
    pub condition: Condition,
    pub from: Whole,
    pub to: Whole,
    pub layers: Arc<[Layer]>,
    /// Whether any of its blocks falls in a game.
    pub may_fall: bool,
    /// What a plug-in can read.
    pub fields: Arc<[(String, Amount)]>,
}

/// A biome's builders, sorted by their kind. Each list is in the biome's order.
#[derive(Default)]
pub struct Recipe {
    pub bands: Vec<Step>,
    /// For ground under air, and for ground under water.
    pub covers: [Vec<Step>; 2],
    pub ices: Vec<Step>,
    /// Each with its place among the world's builders.
    pub plugins: Vec<(usize, Step)>,
    /// The most layers that a cover has.
    pub most_layers: usize,
    /// Whether any of its bands, or any of the world's lakes, falls in a game.
    pub may_fall: bool,
}

/// Where a feature goes ahead.
pub struct Placement {
    pub biomes: BiomeSet,
    pub condition: Condition,
    pub chance: Amount,
    /// What a plug-in can read.
    pub fields: Arc<[(String, Amount)]>,
    /// Whether it could leave a block that falls over a gap.
    pub unsettles: bool,
}

fn pack_fields(fields: &PluginFields, packer: &mut Packer) -> Arc<[(String, Amount)]> {
    fields.iter().map(|(name, id)| (name.clone(), packer.amount(*id))).collect()
}

impl Step {
    fn new(builder: &Builder, blocks: &BlockTable, packer: &mut Packer) -> Self {
        let pack = |it: &rules::Layer| Layer::new(it.block, packer.rounded(it.depth));
        let layers: Arc<[Layer]> = match &builder.work {
            Work::Layers { layers, .. } | Work::Bands { layers, .. } => layers.iter().map(pack).collect(),
            Work::Ice(block) => [Layer::new(*block, Whole::ZERO)].into(),
            Work::Plugin(_) => [].into(),
        };
        let [from, to] = match builder.work {
            Work::Bands { from, to, .. } => [from, to].map(|end| packer.rounded(end)),
            _ => [Whole::ZERO; 2],
        };
        let fields = if let Work::Plugin(fields) = &builder.work { pack_fields(fields, packer) } else { [].into() };
        let may_fall = layers.iter().any(|layer| blocks.falls(layer.block()));
        Self { condition: packer.condition(builder.condition), from, to, layers, may_fall, fields }
    }
}

impl Recipe {
    /// One for each biome.
    pub fn all(rules: &Rules, packer: &mut Packer) -> Vec<Self> {
        let steps = Vec::from_iter(rules.builders.values().map(|builder| Step::new(builder, &rules.blocks, packer)));
        rules.biome_rules.iter().map(|biome| Self::new(rules, &biome.builders, &steps)).collect()
    }

    fn new(rules: &Rules, builders: &[usize], steps: &[Step]) -> Self {
        let mut recipe = Self::default();
        for (index, step) in builders.iter().map(|&index| (index, steps[index].clone())) {
            match rules.builders[index].work {
                Work::Bands { .. } => recipe.bands.push(step),
                Work::Layers { under, .. } => {
                    recipe.most_layers = step.layers.len().max(recipe.most_layers);
                    for (covers, above) in recipe.covers.iter_mut().zip([BlockId::AIR, BlockId::WATER]) {
                        covers.extend(under.is_none_or(|wanted| wanted == above).then(|| step.clone()));
                    }
                }
                Work::Ice(_) => recipe.ices.push(step),
                Work::Plugin(_) => recipe.plugins.push((index, step)),
            }
        }
        let lakes_fall = rules.lakes.iter().any(|lake| rules.blocks.falls(lake.block));
        Self { may_fall: lakes_fall || recipe.bands.iter().any(|step| step.may_fall), ..recipe }
    }
}

impl Placement {
    pub fn new(rule: &FeatureRule, blocks: &BlockTable, packer: &mut Packer) -> Self {
        // A plant takes the place of air or water, so it makes no gap.
        let unsettles = |block| blocks.falls(block) || (blocks.is_gap(block) && !matches!(rule.form, Form::Plant(_)));
        Self {
            biomes: rule.biomes,
            condition: packer.condition(rule.condition),
            chance: packer.amount(rule.chance),
            fields: if let Form::Plugin(fields) = &rule.form { pack_fields(fields, packer) } else { [].into() },
            unsettles: rule.form.blocks().is_none_or(|blocks| blocks.into_iter().any(unsettles)),
        }
    }
}
