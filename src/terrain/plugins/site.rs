//! What a game's own feature can see and do.

use std::fmt;
use std::ops::Range;

use super::column::Column;
use crate::chunk::{BiomeId, BlockId, BlockPos, ColumnPos, Run};
use crate::terrain::dice::Dice;
use crate::terrain::surface::Surface;
use crate::world::World;

/// The most that a feature's reach and sight may add up to.
pub const FURTHEST: u32 = 47;

/// The ground around a feature, and those of its columns that are being made.
pub trait Land {
    fn biome(&self, column: ColumnPos) -> BiomeId;

    /// A cave biome if the block has one, and otherwise its column's.
    fn biome_at(&self, block: BlockPos) -> BiomeId;

    /// Whether `caves` carves the block.
    fn is_carved(&self, block: BlockPos) -> bool;

    /// The height up to which the column has water where it has no rock.
    fn water_level(&self, column: ColumnPos) -> i32;

    /// One of the fields that the world file lists for the feature.
    fn field(&self, column: ColumnPos, name: &str) -> Option<f32>;

    /// Before any feature.
    fn surface(&mut self, column: ColumnPos) -> Option<Surface>;

    /// Before any feature.
    fn runs(&mut self, column: ColumnPos) -> Vec<Run>;

    /// With the features so far. Only plants ask, of their own column, or on a wall also of the four beside it.
    fn grown_runs(&mut self, column: ColumnPos) -> Vec<Run>;

    /// Does nothing if the column is not being made.
    fn change(&mut self, column: ColumnPos, change: &dyn Fn(&mut Column<'_>));
}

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
    pub(crate) world: &'a World,
    pub(crate) feature: &'a dyn Feature,
    pub(crate) land: &'a mut dyn Land,
    pub(crate) root: ColumnPos,
    pub(crate) dice: Dice,
}

impl<'a> Site<'a> {
    /// The world, which knows its blocks by name.
    pub fn world(&self) -> &'a World {
        self.world
    }

    /// The column that the feature is rooted in.
    pub fn root(&self) -> ColumnPos {
        self.root
    }

    /// The root's biome.
    pub fn biome(&self) -> BiomeId {
        self.land.biome(self.root)
    }

    /// The root's value of one of the `fields` that the world file lists for this feature.
    pub fn field(&self, name: &str) -> Option<f32> {
        self.land.field(self.root, name)
    }

    /// This try's random numbers.
    pub fn dice(&mut self) -> &mut Dice {
        &mut self.dice
    }

    /// The root's highest ground, before any feature. It is `None` over a void.
    pub fn surface(&mut self) -> Option<Surface> {
        self.land.surface(self.root)
    }

    /// The runs of a column before any feature, from the floor up. Beyond the feature's sight there are none.
    pub fn terrain(&mut self, offset: [i32; 2]) -> Vec<Run> {
        self.within(self.feature.sight(), offset).map_or(Vec::new(), |column| self.land.runs(column))
    }

    /// Sets the blocks at these heights of one column.
    pub fn fill(&mut self, offset: [i32; 2], y: Range<i32>, block: BlockId) {
        self.replace(offset, y, block, |_| true);
    }

    /// Like [`fill`](Self::fill), but only where `replaces` accepts the block that is there, perhaps an earlier
    /// feature's.
    pub fn replace(&mut self, offset: [i32; 2], y: Range<i32>, block: BlockId, replaces: impl Fn(BlockId) -> bool) {
        self.change(offset, |column| column.replace(y.clone(), block, &replaces));
    }

    /// Changes one column in the light of what it holds by now. `change` runs only for the chunk that the column is
    /// in, which is why it can neither roll dice nor return anything.
    pub fn change(&mut self, offset: [i32; 2], change: impl Fn(&mut Column<'_>)) {
        if let Some(column) = self.within(self.feature.reach(), offset) {
            self.land.change(column, &change);
        }
    }

    fn within(&self, distance: u32, [dx, dz]: [i32; 2]) -> Option<ColumnPos> {
        (dx.unsigned_abs().max(dz.unsigned_abs()) <= distance)
            .then(|| ColumnPos::new(self.root.x + dx, self.root.z + dz))
    }
}

impl fmt::Debug for Site<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Site").field("root", &self.root).finish_non_exhaustive()
    }
}
