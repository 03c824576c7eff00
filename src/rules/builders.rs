//! What columns are made of. Each [`Id`] here is one of the rules' [settings](super::Rules::settings).

use crate::chunk::BlockId;
use crate::field::Id;

pub const MOST_LAKES: usize = 4;

/// Heights and depths are rounded to whole blocks, with halves going up and NaN to 0, and held within this of 0.
pub const WHOLE_LIMIT: f32 = (1 << 22) as f32;

#[derive(Clone, Debug)]
pub struct Builder {
    pub condition: Id,
    /// Whether it runs in every biome, after the biome's own.
    pub everywhere: bool,
    pub work: Work,
}

#[derive(Clone, Debug)]
pub enum Work {
    /// Covers ground that no earlier builder has covered, from the top down. `under` is what must lie on that ground.
    Layers { under: Option<BlockId>, layers: Vec<Layer> },
    /// Turns the stone from `from` up to but excluding `to` into `layers`, which repeat from the bottom up.
    Bands { from: Id, to: Id, layers: Vec<Layer> },
    /// Turns the top block of the sea into this one.
    Ice(BlockId),
    /// A game's own code.
    Plugin(PluginFields),
}

/// The fields that a plug-in can read, by name.
pub type PluginFields = Vec<(String, Id)>;

#[derive(Clone, Debug)]
pub struct Layer {
    pub block: BlockId,
    pub depth: Id,
}

/// Fills caves up to and including `level`.
#[derive(Clone, Debug)]
pub struct Lake {
    pub block: BlockId,
    pub level: Id,
}
