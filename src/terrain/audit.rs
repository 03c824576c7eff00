//! Compares what a device has surveyed with the host's own survey of the same columns.

use super::Terrain;
use super::ground::{Bench, Ground};
use super::stack::Stack;
use super::surveyed::Surveyed;
use crate::chunk::{ColumnPos, PackedRun};

impl Terrain {
    /// The first column of `expected` whose fields or blocks differ in `found`. That has the same x, and has the rows
    /// of `expected` from its `first_row` on. Features are made on the host, so equal columns give equal chunks.
    pub fn first_difference(&self, found: &Surveyed, expected: &Surveyed, first_row: usize) -> Option<ColumnPos> {
        let (ground, world) = (Ground::new(self, expected.sheet()), &*self.world.file);
        let (sheet, mut bench, mut stack) = (ground.sheet, Bench::new(world), Stack::new(world));
        let ([width, depth], found) = (sheet.size, found.sheet());
        let differs = |&index: &usize| {
            // Columns that are really far apart count as neighbours here, as they do on the device.
            let place =
                ColumnPos::new(sheet.corner.x + (index % width) as i32, sheet.corner.z + (index / width) as i32);
            let (own, other) = (sheet.nth(index, place), found.nth(first_row * width + index, place));
            let built = other.built().filter(|_| sheet.covers(place, world.column_sight()));
            own.fields() != other.fields()
                || built.is_some_and(|[count, runs @ ..]| {
                    ground.lay(&world.biomes.recipes[own.biome(world).index()], &own, &mut bench, &mut stack);
                    let runs = runs.get(..*count as usize).unwrap_or_default();
                    !runs.iter().map(|&word| PackedRun::from_word(word)).eq(stack.packed().iter().copied())
                })
        };
        let ([xs, zs], index) = (&expected.places, (0..width * depth).find(differs)?);
        Some(ColumnPos::new(xs[index % width], zs[index / width]))
    }
}
