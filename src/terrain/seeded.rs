//! A world with its seed and plug-ins.

use std::sync::Arc;

use super::plugins::{PluginError, Plugins, Resolved};
use super::shapes::{Scatter, scatters};
use crate::field::{Graph, Id, Program};
use crate::world::{Seed, World};

/// Everything that decides chunks.
pub struct Terrain {
    pub world: World,
    pub seed: Seed,
    pub plugins: Resolved,
    /// One for each of the world's features.
    pub scatters: Vec<Scatter>,
}

impl Terrain {
    pub fn new(world: &World, seed: Seed, plugins: &Plugins) -> Result<Self, PluginError> {
        let plugins = Resolved::new(world, plugins)?;
        Ok(Self { world: world.clone(), seed, scatters: scatters(&world.rules, seed, &plugins), plugins })
    }

    /// A program for some nodes of the rules' graph, or of one that has grown from it.
    pub fn program(&self, graph: &Graph, values: &[Id], masks: &[Id]) -> Arc<Program> {
        Arc::new(Program::compile(graph, values, masks, self.seed.bits(), &self.plugins.inputs))
    }
}
