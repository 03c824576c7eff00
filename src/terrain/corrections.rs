//! The faults in builders and features that have been corrected, and so the ways in which the chunks of an earlier
//! release may differ from today's.
//!
//! To correct one, add it to the end of [`CORRECTIONS`], and record its kind's new digest in the tests.

use super::Terrain;
use super::canvas::Canvas;
use super::ground::Ground;
use crate::chunk::{BlockId, CHUNK_SIDE, Chunk};
use crate::world::{Form, WorldFile};

pub struct Correction {
    /// A kind of builder or feature, or a step in building columns.
    pub kind: &'static str,
    /// The kind's version with this correction. Every kind starts at 1.
    pub version: u32,
    /// What holds since.
    pub summary: &'static str,
    /// Whether it can change a world's chunks.
    pub concerns: fn(&WorldFile) -> bool,
    /// Whether a block could be there for want of it. The blocks of features are allowed for anyway.
    explains: fn(&WorldFile, OldBlock) -> bool,
}

/// A block of an old chunk that today's terrain does not have.
#[derive(Clone, Copy)]
struct OldBlock {
    block: BlockId,
    /// What lies under it, or `None` on the world's floor.
    below: Option<BlockId>,
}

/// Saved worlds count the entries that they have, so the list only ever grows at its end.
const CORRECTIONS: [Correction; 3] = [
    Correction {
        kind: "settling",
        version: 2,
        summary: "sand and gravel no longer lie over a gap",
        concerns: |world| world.blocks.all.values().any(|block| block.falls()),
        explains: |world, old| world.blocks.falls(old.block) && old.below.is_none_or(|it| world.blocks.is_gap(it)),
    },
    Correction {
        kind: "sealing",
        version: 2,
        summary: "lakes no longer reach through the world's floor",
        concerns: |world| world.seal_caves && !world.lakes.is_empty(),
        explains: |world, old| old.below.is_none() && world.lakes.iter().any(|lake| lake.block == old.block),
    },
    Correction {
        kind: "template",
        version: 2,
        summary: "nothing grows through a structure, and structures do not overlap",
        concerns: |world| world.features.values().any(|feature| matches!(feature.form, Form::Template(_))),
        explains: |_, _| false,
    },
];

/// How many of the corrections some chunks were made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edition(pub u16);

impl Edition {
    pub const FIRST: Self = Self(0);
    pub const CURRENT: Self = Self(CORRECTIONS.len() as u16);

    /// The later corrections that concern `world`.
    pub fn lacks(self, world: &WorldFile) -> impl Iterator<Item = &'static Correction> {
        CORRECTIONS.iter().skip(self.0.into()).filter(|correction| (correction.concerns)(world))
    }

    /// Whether its chunks of `world` are today's.
    pub fn is_current(self, world: &WorldFile) -> bool {
        self.lacks(world).next().is_none()
    }
}

impl Terrain {
    /// Whether a sound device could have made `chunk` with this `edition`, if that can be told. The CPU makes it again to
    /// find out.
    pub fn could_have_made(&self, chunk: &Chunk, edition: Edition) -> Option<bool> {
        let (world, surveyed) = (&*self.world.file, self.survey_chunk(chunk.position()));
        let today = self.build(&surveyed, &[chunk.position()]).next()?;
        if today == *chunk || edition.is_current(world) {
            return Some(today == *chunk);
        }
        // The old code is gone, and what plug-ins made of its results cannot be known.
        if !self.plugins.builders.is_empty() || !self.plugins.features.is_empty() {
            return None;
        }
        // Any correction can move features. Those are made on the host, so it is the terrain that tells of a device.
        let mut bare = Canvas::new(world, CHUNK_SIDE);
        bare.build(&Ground::new(self, surveyed.sheet()), chunk.position().origin());
        let near = self.features.iter().zip(world.features.values()).filter(|(scatter, _)| scatter.may_reach(&bare));
        let (ores, others): (Vec<_>, Vec<_>) = near.map(|(_, it)| &it.form).partition(|it| matches!(it, Form::Ore(_)));
        let has_template = others.iter().any(|form| matches!(form, Form::Template(_)));
        let [ores, others] =
            [ores, others].map(|forms| Vec::from_iter(forms.iter().flat_map(|it| it.blocks()).flatten()));
        let is_explained = |old: OldBlock| {
            // An ore moves only where what it replaces has changed.
            let may_have_moved = has_template || old.below.is_none_or(|below| world.blocks.is_gap(below));
            others.contains(&old.block)
                || (ores.contains(&old.block) && may_have_moved)
                || edition.lacks(world).any(|correction| (correction.explains)(world, old))
        };
        let columns_agree = chunk.columns().zip(&bare.stacks).all(|(column, bare)| {
            let mut blocks = chunk.runs(column).flat_map(|run| run.y.map(move |y| (y, run.block)));
            blocks.all(|(y, block)| {
                [bare.block(y), today.block(column.at(y))].contains(&Some(block))
                    || [bare.block(y - 1), chunk.block(column.at(y - 1))]
                        .into_iter()
                        .any(|below| is_explained(OldBlock { block, below }))
            })
        });
        Some(chunk.packed().0 == bare.biomes && columns_agree)
    }
}
