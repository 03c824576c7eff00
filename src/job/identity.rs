//! Whether a generator makes the chunks of a saved world.

use std::path::Path;

use crate::generator::Generator;
use crate::store::{Identity, SavedWorld, StoreError};

impl Generator {
    pub(crate) fn identity(&self) -> Identity {
        Identity {
            world: self.world().clone(),
            seed: self.seed(),
            plugins: self.compiled.terrain.plugins.versions.clone(),
        }
    }

    /// This generator, unless it is of another world than `saved`. If it is of a preset that has been corrected since,
    /// the result has the save's own text instead, so that new chunks fit the old ones.
    pub(crate) fn for_save(&self, saved: &SavedWorld) -> Result<Self, StoreError> {
        let Err(refusal) = saved.check_identity(&self.identity()) else { return Ok(self.clone()) };
        if !self.world().corrects(saved.world()) {
            return Err(refusal);
        }
        let earlier = self.of_world(&saved.world().with_game_blocks_of(self.world())).expect("no preset has plug-ins");
        saved.check_identity(&earlier.identity()).map(|()| earlier)
    }

    /// The same for a folder that may have no world yet, and the world that it has.
    pub(crate) fn for_folder(&self, folder: &Path) -> Result<(Self, Option<SavedWorld>), StoreError> {
        let saved = SavedWorld::open_if_present(folder)?;
        Ok((saved.as_ref().map_or_else(|| Ok(self.clone()), |saved| self.for_save(saved))?, saved))
    }
}
