//! The stretches of a chunk's columns that have a cave biome.

use std::ops::Range;

use super::{BiomeId, BlockPos, Chunk, ColumnPos};

/// A chunk's spans are in order of column and then of height, and do not overlap.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CaveSpan {
    /// Its column's place in the chunk.
    pub column: u8,
    pub biome: BiomeId,
    /// Counted from the world's floor.
    pub levels: Range<u16>,
}

impl Chunk {
    /// Gives some heights of a column a cave biome. They must come after all that have one already.
    pub(crate) fn push_cave_biome(&mut self, column: ColumnPos, biome: BiomeId, y: Range<i32>) {
        let levels = (y.start - self.min_y) as u16..(y.end - self.min_y) as u16;
        self.cave_spans.push(CaveSpan { column: column.index() as u8, biome, levels });
    }

    /// The biome at a position in the world: a cave biome if one is there, and otherwise the column's own. It is `None`
    /// outside the chunk's columns.
    pub fn biome_at(&self, position: BlockPos) -> Option<BiomeId> {
        let column = self.index_of(position.column())?;
        let level = u16::try_from(position.y.saturating_sub(self.min_y)).unwrap_or(u16::MAX);
        let place = |span: &CaveSpan| (usize::from(span.column), span.levels.end);
        let next = self.cave_spans.get(self.cave_spans.partition_point(|span| place(span) <= (column, level)));
        let span = next.filter(|span| usize::from(span.column) == column && span.levels.start <= level);
        Some(span.map_or(self.biomes[column], |span| span.biome))
    }
}
