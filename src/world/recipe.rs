//! A biome's builders, sorted by the step of a column that they belong to.

use std::sync::Arc;

use super::builders::{Bands, Builder, Layer, Work};
use super::survey::Condition;
use crate::chunk::BlockId;

/// Each list is in the biome's order.
#[derive(Debug, Default)]
pub struct Recipe {
    pub bands: Vec<(Condition, Bands)>,
    /// For ground under air, and for ground under water.
    pub covers: [Vec<(Condition, Arc<[Layer]>)>; 2],
    /// The most layers that a cover has.
    pub most_layers: usize,
    /// Whether one of its bands falls in a game.
    pub has_falling_bands: bool,
    pub ices: Vec<(Condition, BlockId)>,
    /// Their places among the world's builders.
    pub plugins: Vec<(Condition, usize)>,
}

impl Recipe {
    pub fn new<'a>(builders: impl Iterator<Item = (usize, &'a Builder)>) -> Self {
        let mut recipe = Self::default();
        for (index, &Builder { condition, ref work, .. }) in builders {
            match work {
                Work::Bands(bands) => {
                    recipe.has_falling_bands |= bands.layers.iter().any(|band| band.falls);
                    recipe.bands.push((condition, bands.clone()));
                }
                Work::Layers { under, layers } => {
                    recipe.most_layers = layers.len().max(recipe.most_layers);
                    for (covers, above) in recipe.covers.iter_mut().zip([BlockId::AIR, BlockId::WATER]) {
                        covers.extend(under.is_none_or(|wanted| wanted == above).then(|| (condition, layers.clone())));
                    }
                }
                Work::Ice(block) => recipe.ices.push((condition, *block)),
                Work::Plugin(_) => recipe.plugins.push((condition, index)),
            }
        }
        recipe
    }
}
