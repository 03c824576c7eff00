//! The games that can be exported to.

use super::anvil::Anvil;
use super::game::{Facts, Game};
use super::luanti::Luanti;
use crate::job::JobError;
use crate::world::{Mapping, World};

/// The save format of a game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum SaveFormat {
    /// Minecraft Java 1.21.1, which later versions upgrade. A later release of Terrane will write the same version.
    Anvil,
    /// Luanti 5.5 and later, with Minetest Game. Its z runs north, so the block at z is the node at −1 − z.
    Luanti,
}

impl SaveFormat {
    pub(super) fn facts(self) -> Facts {
        match self {
            Self::Anvil => Anvil::FACTS,
            Self::Luanti => Luanti::FACTS,
        }
    }

    /// `mappings` override the built-in one, and the first overrides the others.
    pub(super) fn game(self, world: &World, mappings: [&Mapping; 2]) -> Result<Box<dyn Game>, JobError> {
        Ok(match self {
            Self::Anvil => Box::new(Anvil::new(world, mappings)?),
            Self::Luanti => Box::new(Luanti::new(world, mappings)?),
        })
    }
}
