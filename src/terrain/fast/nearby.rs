//! Which biomes occur in a part of a batch. Most features belong to biomes that are nowhere near a chunk, and this
//! rules them out at a glance.

use std::cell::OnceCell;
use std::ops::Range;

use super::compiled::MARGIN_STEP;
use super::record::RecordGrid;
use super::settings::Whole;
use crate::rules::BiomeSet;

/// Patches of this side line up with chunks, whatever the margin.
const PATCH: usize = MARGIN_STEP;

/// The biomes of each square patch of a grid, found when they are first asked for.
pub struct NearbyBiomes<'a> {
    records: RecordGrid<'a>,
    biome: Whole,
    patches: Vec<OnceCell<BiomeSet>>,
}

impl<'a> NearbyBiomes<'a> {
    pub fn new(records: RecordGrid<'a>, biome: Whole) -> Self {
        let [across, down] = records.size.map(|columns| columns.div_ceil(PATCH));
        Self { records, biome, patches: vec![OnceCell::new(); across * down] }
    }

    /// The biomes of the columns with these x and z, and perhaps of a few beyond.
    pub fn within(&self, [xs, zs]: [Range<i32>; 2]) -> BiomeSet {
        let patches = |span: Range<i32>, first: i32| {
            (span.start - first) as usize / PATCH..((span.end - first) as usize).div_ceil(PATCH)
        };
        let (xs, zs) = (patches(xs, self.records.corner.x), patches(zs, self.records.corner.z));
        let mut found = BiomeSet::default();
        for z in zs {
            for x in xs.clone() {
                found.add_all(
                    self.patches[z * self.records.size[0].div_ceil(PATCH) + x].get_or_init(|| self.find(x, z)),
                );
            }
        }
        found
    }

    fn find(&self, x: usize, z: usize) -> BiomeSet {
        let ([width, depth], mut found) = (self.records.size, BiomeSet::default());
        for row in z * PATCH..depth.min((z + 1) * PATCH) {
            for column in x * PATCH..width.min((x + 1) * PATCH) {
                found.add(self.biome.of(self.records.words(row * width + column)) as u8);
            }
        }
        found
    }
}
