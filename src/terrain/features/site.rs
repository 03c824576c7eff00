//! What a feature can see and do.

use std::fmt;
use std::ops::Range;

use super::{Dice, Neighbours, Scatter};
use crate::chunk::{BiomeId, BlockId, ColumnPos, Run};
use crate::terrain::canvas::Canvas;
use crate::terrain::column::Column;
use crate::terrain::ground::Ground;
use crate::terrain::stack::Stack;
use crate::terrain::surface::Surface;
use crate::world::{BlockKind, PluginFields, World};

/// How far a trunk or a foundation reaches down to find the ground.
pub const DEEPEST_UNDERPINNING: i32 = 12;

/// Something scattered over the terrain that may cross chunk borders, such as a tree. Register one with
/// [`Plugins::feature`](crate::Plugins::feature), and say where it goes in the world file, with `kind = "plugin"`.
///
/// Every chunk that a feature can reach calls [`place`](Self::place) afresh, and keeps its own part of the result. A
/// [`Site`] shows the same terrain and rolls the same dice each time, so as long as `place` uses nothing else, the
/// parts fit, and no order of generation changes them.
///
/// ```
/// use terrane::{BlockId, Feature, Generator, Plugins, Seed, Site, World};
///
/// struct Arch;
///
/// impl Feature for Arch {
///     fn reach(&self) -> u32 {
///         3
///     }
///
///     fn place(&self, site: &mut Site<'_>) {
///         let Some(ground) = site.surface() else { return };
///         let top = ground.y + site.dice().between(5..=8);
///         for dx in -3..=3_i32 {
///             let foot = if dx.abs() == 3 { ground.y - 2 } else { top - 1 };
///             site.fill([dx, 0], foot..top, BlockId::STONE);
///         }
///     }
/// }
///
/// let world = World::parse(r#"
///     fields.density = "70 - y"
///     features.arch = { kind = "plugin", spacing = 40 }
/// "#)?;
/// let generator = Generator::with_plugins(&world, Seed::new(1), &Plugins::new().feature("arch", "1", Arch))?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub trait Feature: Send + Sync {
    /// How many columns from its root it changes, along x and z. Changes further out are dropped.
    fn reach(&self) -> u32;

    /// How many columns from its root it looks at with [`Site::terrain`]. With `reach`, it may be at most 47.
    fn sight(&self) -> u32 {
        0
    }

    /// Puts one instance of the feature at `site`, or decides not to.
    fn place(&self, site: &mut Site<'_>);
}

/// One try of a [`Feature`]: its root column, its dice, and the means to change the columns around it.
///
/// Offsets are in columns from the root, along x and z.
pub struct Site<'a> {
    pub(super) ground: &'a Ground<'a>,
    pub(super) canvas: &'a mut Canvas,
    pub(super) scatter: &'a Scatter,
    pub(super) fields: &'a PluginFields,
    pub(super) root: ColumnPos,
    pub(super) dice: Dice,
    pub(super) neighbours: Neighbours,
}

impl<'a> Site<'a> {
    /// The world, which knows its blocks by name.
    pub fn world(&self) -> &'a World {
        &self.ground.terrain.world
    }

    /// The column that the feature is rooted in.
    pub fn root(&self) -> ColumnPos {
        self.root
    }

    /// The root's biome.
    pub fn biome(&self) -> BiomeId {
        self.ground.sheet.record(self.root).biome(&self.world().file)
    }

    /// The root's value of one of the `fields` that the world file lists for this feature.
    pub fn field(&self, name: &str) -> Option<f32> {
        self.ground.sheet.record(self.root).field(self.fields, name)
    }

    /// This try's random numbers.
    pub fn dice(&mut self) -> &mut Dice {
        &mut self.dice
    }

    /// The root's highest ground, before any feature. It is `None` over a void.
    pub fn surface(&mut self) -> Option<Surface> {
        match self.canvas.index_of(self.root) {
            Some(index) => self.canvas.surfaces[index],
            None => {
                let world = self.world();
                self.rebuild(self.root).surface(&world.file)
            }
        }
    }

    /// The runs of a column before any feature, from the floor up. Beyond the feature's sight there are none.
    pub fn terrain(&mut self, offset: [i32; 2]) -> Vec<Run> {
        self.within(self.scatter.sight, offset).map_or(Vec::new(), |column| self.rebuild(column).runs().collect())
    }

    /// Sets the blocks at these heights of one column.
    pub fn fill(&mut self, offset: [i32; 2], y: Range<i32>, block: BlockId) {
        self.replace(offset, y, block, |_| true);
    }

    /// Like [`fill`](Self::fill), but only where `replaces` accepts the block that is there, perhaps an earlier
    /// feature's.
    #[inline]
    pub fn replace(&mut self, offset: [i32; 2], y: Range<i32>, block: BlockId, replaces: impl Fn(BlockId) -> bool) {
        if let Some(index) = self.target(offset) {
            self.world().file.blocks.check(block);
            self.canvas.stacks[index].paint(y, block, replaces);
        }
    }

    /// Changes one column in the light of what it holds by now. `change` runs only for the chunk that the column is
    /// in, which is why it can neither roll dice nor return anything.
    #[inline]
    pub fn change(&mut self, offset: [i32; 2], change: impl Fn(&mut Column<'_>)) {
        if let Some(index) = self.target(offset) {
            let record = self.ground.sheet.record(ColumnPos::new(self.root.x + offset[0], self.root.z + offset[1]));
            let (world, biome) = (self.world(), self.canvas.biomes[index]);
            change(&mut Column { world, stack: &mut self.canvas.stacks[index], record, biome, fields: self.fields });
        }
    }

    /// The offsets along x and z at which changes are kept. What a feature does must not depend on them.
    #[inline]
    pub(super) fn window(&self) -> [Range<i32>; 2] {
        let ([xs, zs], reach) = (self.canvas.around(0), self.scatter.reach as i32);
        [(xs, self.root.x), (zs, self.root.z)]
            .map(|(span, root)| (span.start - root).max(-reach)..(span.end - root).min(reach + 1))
    }

    /// The surface, if it is under air and one of the blocks that the feature stands on.
    pub(super) fn footing(&mut self, on: &crate::world::BlockList) -> Option<Surface> {
        self.surface().filter(|ground| ground.bears(on))
    }

    /// Fills any gap between height `y` and solid ground not far below it.
    pub(super) fn underpin(&mut self, offset: [i32; 2], y: i32, block: BlockId) {
        self.change(offset, |column| {
            let is_gap = |block| column.world().block(block).kind() != BlockKind::Solid;
            let gap = (1..=DEEPEST_UNDERPINNING).take_while(|down| column.block(y - down).is_some_and(is_gap)).count();
            column.fill(y - gap as i32..y, block);
        });
    }

    /// Accepts the blocks that give way to something solid.
    pub(super) fn yielding(&self) -> impl Fn(BlockId) -> bool + Copy + use<'a> {
        let blocks = &self.world().file.blocks;
        |block| matches!(blocks.kind(block), BlockKind::Air | BlockKind::Leaves | BlockKind::Plant)
    }

    /// A column before any feature.
    pub(super) fn rebuild(&mut self, column: ColumnPos) -> &Stack {
        self.ground.build(&self.ground.sheet.record(column), &mut self.canvas.bench, &mut self.canvas.spare);
        &self.canvas.spare
    }

    #[inline]
    fn within(&self, distance: u32, [dx, dz]: [i32; 2]) -> Option<ColumnPos> {
        (dx.unsigned_abs().max(dz.unsigned_abs()) <= distance)
            .then(|| ColumnPos::new(self.root.x + dx, self.root.z + dz))
    }

    #[inline]
    fn target(&self, offset: [i32; 2]) -> Option<usize> {
        self.canvas.index_of(self.within(self.scatter.reach, offset)?)
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").field("root", &self.root).finish_non_exhaustive()
    }
}
