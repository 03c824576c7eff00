//! The land as features see it.

use super::canvas::Canvas;
use super::ground::Ground;
use super::settings::Amount;
use crate::chunk::{BiomeId, BlockPos, ColumnPos, Run};
use crate::terrain::plugins::{Column, ColumnBlocks, Land};
use crate::terrain::surface::Surface;

/// What one feature sees while a canvas is made.
pub struct CanvasLand<'a> {
    pub ground: &'a Ground<'a>,
    pub canvas: &'a mut Canvas,
    pub fields: &'a [(String, Amount)],
}

impl Land for CanvasLand<'_> {
    fn biome(&self, column: ColumnPos) -> BiomeId {
        self.ground.biome(column)
    }

    fn biome_at(&self, block: BlockPos) -> BiomeId {
        self.ground.biome_at(block)
    }

    fn is_carved(&self, block: BlockPos) -> bool {
        self.ground.is_carved(block)
    }

    fn water_level(&self, column: ColumnPos) -> i32 {
        self.ground.water_level(column)
    }

    fn field(&self, column: ColumnPos, name: &str) -> Option<f32> {
        self.ground.records.record(column).field(self.fields, name)
    }

    #[inline(always)]
    fn surface(&mut self, column: ColumnPos) -> Option<Surface> {
        match self.canvas.index_of(column) {
            Some(index) => self.canvas.surfaces[index],
            None => self.canvas.bare(self.ground, column).surface(&self.ground.rules.blocks),
        }
    }

    fn runs(&mut self, column: ColumnPos) -> Vec<Run> {
        self.canvas.bare(self.ground, column).runs()
    }

    fn grown_runs(&mut self, column: ColumnPos) -> Vec<Run> {
        self.canvas.columns[self.canvas.index_of(column).expect("plants ask only of the canvas")].runs()
    }

    fn change(&mut self, position: ColumnPos, change: &dyn Fn(&mut Column<'_>)) {
        if let Some(index) = self.canvas.index_of(position) {
            let (world, biome) = (&self.ground.compiled.terrain.world, self.canvas.biomes[index]);
            let field = &|name: &str| self.ground.records.record(position).field(self.fields, name);
            change(&mut Column { world, position, biome, field, blocks: &mut self.canvas.columns[index] });
        }
    }
}

/// What a structure sees when it looks for its place, which may be far beyond a batch.
pub struct FarLand<'a>(pub &'a Ground<'a>);

impl Land for FarLand<'_> {
    fn biome(&self, column: ColumnPos) -> BiomeId {
        self.0.around(column, 0, |ground| ground.biome(column))
    }

    fn biome_at(&self, block: BlockPos) -> BiomeId {
        self.0.around(block.column(), 0, |ground| ground.biome_at(block))
    }

    fn is_carved(&self, block: BlockPos) -> bool {
        self.0.around(block.column(), 0, |ground| ground.is_carved(block))
    }

    fn water_level(&self, column: ColumnPos) -> i32 {
        self.0.around(column, 0, |ground| ground.water_level(column))
    }

    fn field(&self, _: ColumnPos, _: &str) -> Option<f32> {
        None
    }

    fn surface(&mut self, column: ColumnPos) -> Option<Surface> {
        self.0.around(column, self.0.rules.column_sight(), |ground| ground.column(column).surface(&ground.rules.blocks))
    }

    fn runs(&mut self, column: ColumnPos) -> Vec<Run> {
        self.0.around(column, self.0.rules.column_sight(), |ground| ground.column(column).runs())
    }

    fn grown_runs(&mut self, _: ColumnPos) -> Vec<Run> {
        unreachable!("only plants ask")
    }

    fn change(&mut self, _: ColumnPos, _: &dyn Fn(&mut Column<'_>)) {}
}
