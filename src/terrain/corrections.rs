//! The faults in builders and features that have been corrected, and so the ways in which the chunks of an earlier
//! release may differ from today's.
//!
//! To correct one, add it to the end of [`CORRECTIONS`], and record its kind's new digest in the tests.

use super::fast::CompiledTerrain;
use super::shapes::Scatter;
use crate::chunk::{BlockId, CHUNK_SIDE, Chunk};
use crate::rules::{Form, Rules};

pub struct Correction {
    /// A kind of builder or feature, or a step in building columns.
    pub kind: &'static str,
    /// The kind's version with this correction. Every kind starts at 1.
    pub version: u32,
    /// What holds since.
    pub summary: &'static str,
    /// Whether it can change a world's chunks.
    pub concerns: fn(&Rules) -> bool,
    /// Whether a block could be there for want of it. The blocks of features are allowed for anyway.
    explains: fn(&Rules, OldBlock) -> bool,
}

/// A block of an old chunk that today's terrain does not have.
#[derive(Clone, Copy)]
struct OldBlock {
    block: BlockId,
    /// What lies under it, or `None` on the world's floor.
    below: Option<BlockId>,
}

/// Saved worlds count the entries that they have, so the list only ever grows at its end.
const CORRECTIONS: [Correction; 4] = [
    Correction {
        kind: "settling",
        version: 2,
        summary: "sand and gravel no longer lie over a gap",
        concerns: |rules| rules.blocks.fixed.values().any(|block| block.falls()),
        explains: |rules, old| {
            rules.blocks.get(old.block).falls() && old.below.is_none_or(|it| rules.blocks.get(it).is_gap())
        },
    },
    Correction {
        kind: "sealing",
        version: 2,
        summary: "lakes no longer reach through the world's floor",
        concerns: |rules| rules.seal_caves && !rules.lakes.is_empty(),
        explains: |rules, old| old.below.is_none() && rules.lakes.iter().any(|lake| lake.block == old.block),
    },
    Correction {
        kind: "template",
        version: 2,
        summary: "nothing grows through a structure, and structures do not overlap",
        concerns: |rules| rules.features.values().any(|feature| matches!(feature.form, Form::Template(_))),
        explains: |_, _| false,
    },
    Correction {
        kind: "plant",
        version: 2,
        summary: "plants grow on the blocks of earlier features that their `on` names",
        concerns: |rules| {
            rules.features.values().any(|it| matches!(&it.form, Form::Plant(it) if !it.perches.is_empty()))
        },
        explains: |_, _| false,
    },
];

/// How many of the corrections some chunks were made with.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Edition(pub u16);

impl Edition {
    pub const FIRST: Self = Self(0);
    pub const CURRENT: Self = Self(CORRECTIONS.len() as u16);

    /// The later corrections that concern these `rules`.
    pub fn lacks(self, rules: &Rules) -> impl Iterator<Item = &'static Correction> {
        CORRECTIONS.iter().skip(self.0.into()).filter(|correction| (correction.concerns)(rules))
    }

    /// Whether its chunks by these `rules` are today's.
    pub fn is_current(self, rules: &Rules) -> bool {
        self.lacks(rules).next().is_none()
    }
}

impl CompiledTerrain {
    /// Whether a correct device could have made `chunk` with this `edition`, if that can be told. The CPU makes it again to
    /// find out.
    pub fn could_have_made(&self, chunk: &Chunk, edition: Edition) -> Option<bool> {
        let (rules, terrain, [bare, today]) = (&*self.rules, &self.terrain, self.bare_and_finished(chunk.position()));
        if today == *chunk || edition.is_current(rules) {
            return Some(today == *chunk);
        }
        // The old code is gone, and what plug-ins made of its results cannot be known.
        if !terrain.plugins.builders.is_empty() || !terrain.plugins.features.is_empty() {
            return None;
        }
        // Any correction can move features. Those are made on the host, so it is the ground that tells of a device.
        let may_reach = |scatter: &Scatter| {
            let (origin, mut is_tried) = (chunk.position().origin(), false);
            let columns = [origin.x, origin.z].map(|start| start..start + CHUNK_SIDE as i32);
            scatter.for_each_try(columns, scatter.reach, |_| is_tried = true);
            is_tried
        };
        let near = terrain.scatters.iter().zip(rules.features.values()).filter(|(scatter, _)| may_reach(scatter));
        let (ores, others): (Vec<_>, Vec<_>) = near.map(|(_, it)| &it.form).partition(|it| matches!(it, Form::Ore(_)));
        let has_template = others.iter().any(|form| matches!(form, Form::Template(_)));
        let [ores, others] =
            [ores, others].map(|forms| Vec::from_iter(forms.iter().flat_map(|it| it.blocks()).flatten()));
        let is_explained = |old: OldBlock| {
            // An ore moves only where what it replaces has changed.
            let may_have_moved = has_template || old.below.is_none_or(|below| rules.blocks.get(below).is_gap());
            others.contains(&old.block)
                || (ores.contains(&old.block) && may_have_moved)
                || edition.lacks(rules).any(|correction| (correction.explains)(rules, old))
        };
        let columns_agree = chunk.columns().all(|column| {
            let mut blocks = chunk.runs(column).flat_map(|run| run.y.map(move |y| (y, run.block)));
            blocks.all(|(y, block)| {
                [bare.block(column.at(y)), today.block(column.at(y))].contains(&Some(block))
                    || [bare.block(column.at(y - 1)), chunk.block(column.at(y - 1))]
                        .into_iter()
                        .any(|below| is_explained(OldBlock { block, below }))
            })
        });
        Some(chunk.packed().0 == bare.packed().0 && columns_agree)
    }
}
