//! Plots: the boxes around structures, which trees, plants, boulders and lesser structures stay out of.
//!
//! Where a structure is tried follows from its dice alone, so nearly every chunk sees at once that none is near. Only a
//! try that is close to another feature is worked out in full, from ground that may lie beyond the batch's margin.

use std::collections::HashMap;
use std::ops::Range;

use super::ground::Ground;
use crate::chunk::ColumnPos;
use crate::rules::Form;
use crate::terrain::shapes::{Bounds, Rank, Scatter, Try};

#[derive(Default)]
pub struct Plots {
    /// The structures that could be in the way of a feature which reaches the canvas.
    near: Vec<Structure>,
    /// The plot of each try that has been worked out, or `None` if it does not go ahead.
    known: HashMap<Rank, Option<Bounds>>,
}

struct Structure {
    it: Try,
    rank: Rank,
    /// All that it could take, however it is turned and however high it stands.
    widest: Bounds,
}

impl Plots {
    /// Lists the structures that could reach the `columns` with these x and z.
    pub fn look_around(&mut self, scatters: &[Scatter], columns: [Range<i32>; 2]) {
        self.near.clear();
        for scatter in scatters.iter().filter(|scatter| scatter.keeps_clear) {
            scatter.for_each_try(columns.clone(), scatter.reach, |it| {
                let widest = Bounds::around(it.root, scatter.reach, i32::MIN..i32::MAX);
                self.near.push(Structure { rank: scatter.rank(it.root), it, widest });
            });
        }
    }

    /// Whether a feature's try at `root` must give way, since some of its `claim` is in a structure's plot.
    #[inline]
    pub fn refuse(&mut self, ground: &Ground<'_>, scatter: &Scatter, root: ColumnPos, claim: &Bounds) -> bool {
        self.near.iter().filter(|other| other.widest.overlaps(claim)).any(|other| {
            if scatter.keeps_clear && scatter.rank(root) <= other.rank {
                return false;
            }
            let plot = self.known.entry(other.rank).or_insert_with(|| other.plot(ground));
            plot.as_ref().is_some_and(|plot| plot.overlaps(claim))
        })
    }
}

impl Structure {
    #[cold]
    fn plot(&self, ground: &Ground<'_>) -> Option<Bounds> {
        let (mut it, rules) = (self.it.clone(), ground.rules);
        let Form::Template(template) = &rules.features[self.rank.feature].form else { return None };
        let surface = ground.around(it.root, rules.column_sight(), |ground| {
            ground.admits(self.rank.feature, &mut it).then(|| ground.column(it.root).surface(&rules.blocks))?
        });
        template.roll(&mut it, surface?, &mut Vec::new())
    }
}
