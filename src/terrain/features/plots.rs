//! Plots: the boxes around structures, which trees, plants, boulders and lesser structures stay out of.
//!
//! Where a structure is tried follows from its dice alone, so nearly every chunk sees at once that none is near. Only a
//! try that is close to another feature is worked out in full, from terrain that may lie beyond the batch's margin.

use std::cell::RefCell;
use std::collections::HashMap;
use std::ops::Range;

use super::{Dice, Scatter, Site, Try};
use crate::chunk::ColumnPos;
use crate::terrain::canvas::Canvas;
use crate::terrain::ground::Ground;
use crate::world::Form;

/// A box of blocks.
#[derive(Clone)]
pub struct Bounds {
    pub x: Range<i32>,
    pub y: Range<i32>,
    pub z: Range<i32>,
}

impl Bounds {
    /// The heights `y` of the columns within `reach` of `root`.
    pub fn around(root: ColumnPos, reach: i32, y: Range<i32>) -> Self {
        Self { x: root.x - reach..root.x + reach + 1, y, z: root.z - reach..root.z + reach + 1 }
    }

    fn overlaps(&self, other: &Self) -> bool {
        let meet = |a: &Range<i32>, b: &Range<i32>| a.start < b.end && b.start < a.end;
        meet(&self.x, &other.x) && meet(&self.y, &other.y) && meet(&self.z, &other.z)
    }
}

/// Of two structures that overlap, the one with the lower rank stands. It claims its plot even if it gives way to a
/// third, so no decision waits for another.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Rank {
    feature: usize,
    /// If the cells' order decided, each structure of a dense feature would give way to the one before it.
    lot: u32,
    root: [i32; 2],
}

impl Rank {
    fn of(scatter: &Scatter, ColumnPos { x, z }: ColumnPos) -> Self {
        Self { feature: scatter.index, lot: Dice::new(!scatter.key, [x, z]).bits(), root: [x, z] }
    }
}

/// A try of a structure that keeps its plot clear.
pub struct StructureTry {
    it: Try,
    rank: Rank,
    /// All that it could take, however it is turned and however high it stands.
    widest: Bounds,
}

/// The plot of each try that has been worked out, or `None` if it does not go ahead.
#[derive(Default)]
pub struct Plots(RefCell<HashMap<Rank, Option<Bounds>>>);

/// Lists the structures that could be in the way of a feature which has at most this `reach`, and reaches `canvas`.
pub fn list_structures(scatters: &[Scatter], reach: i32, canvas: &mut Canvas) {
    canvas.structures.clear();
    for scatter in scatters.iter().filter(|scatter| scatter.keeps_clear) {
        let own_reach = scatter.reach as i32;
        scatter.for_each_try(canvas.around(2 * reach + own_reach), |it| {
            let (rank, widest) = (Rank::of(scatter, it.root), Bounds::around(it.root, own_reach, i32::MIN..i32::MAX));
            canvas.structures.push(StructureTry { it, rank, widest });
        });
    }
}

impl StructureTry {
    fn plot(&self, ground: &Ground<'_>) -> Option<Bounds> {
        let (mut it, placement) = (self.it.clone(), &ground.world.features[self.rank.feature]);
        let Form::Template(template) = &placement.form else { unreachable!("only templates keep a plot clear") };
        ground.around(it.root, ground.world.column_sight(), |ground| {
            it.goes_ahead(placement, ground.world, &ground.sheet.record(it.root)).then_some(())?;
            let stance = template.stance(ground.column(it.root).surface(ground.world)?, &mut it.dice)?;
            template.bounds(it.root, stance)
        })
    }
}

impl Site<'_> {
    /// Whether this try must give way, since some of `bounds` is in a structure's plot.
    #[inline]
    pub(super) fn trespasses(&self, bounds: &Bounds) -> bool {
        self.canvas.structures.iter().any(|other| other.widest.overlaps(bounds) && self.gives_way_to(other, bounds))
    }

    #[cold]
    fn gives_way_to(&self, other: &StructureTry, bounds: &Bounds) -> bool {
        if self.scatter.keeps_clear && Rank::of(self.scatter, self.root) <= other.rank {
            return false;
        }
        let mut plots = self.ground.plots.0.borrow_mut();
        let plot = plots.entry(other.rank).or_insert_with(|| other.plot(self.ground));
        plot.as_ref().is_some_and(|plot| plot.overlaps(bounds))
    }
}
