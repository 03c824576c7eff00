//! A world's builders and lakes as a table of words, from which `kernels/column.cl` builds columns.

use std::sync::Arc;

use bytemuck::Pod;

use crate::chunk::BlockId;
use crate::field::Program;
use crate::rules::Block;
use crate::terrain::fast::{self, Amount, CompiledTerrain, Condition, Layer, RecordLayout, Step, Whole};
use crate::twin::twin;

/// A GPU goes through a biome's builders and layers for every block. With more than this, the host is quicker.
const MOST_STEPS: usize = 128;

twin! {
    /// Its items start at the word `first` of the table.
    struct List { first: i32, count: i32 }
    struct Builder { condition: Condition, from: Whole, to: Whole, layers: List }
    struct Recipe { bands: List, covers: [List; 2], ices: List }
    struct Traits { falls: u32, is_gap: u32 }
    /// The start of the table.
    struct ColumnTable { min_y: i32, water_level: Whole, seals: u32, drops_lone_blocks: u32, biome: Whole, lakes: List, recipes: List, blocks: List }
}

pub const TYPEDEFS: [fn() -> String; 9] = [
    Amount::typedef,
    Whole::typedef,
    Condition::typedef,
    Layer::typedef,
    List::typedef,
    Builder::typedef,
    Recipe::typedef,
    Traits::typedef,
    ColumnTable::typedef,
];

/// All that a launch computes.
pub struct Workload {
    pub program: Arc<Program>,
    /// The table, if it goes on from a terrain's fields to its columns.
    pub columns: Option<Vec<u32>>,
}

impl Workload {
    pub fn of_terrain(terrain: &CompiledTerrain) -> Self {
        let steps = |fast::Recipe { bands, covers: [dry, wet], ices, .. }: &fast::Recipe| {
            [bands, dry, wet, ices].into_iter().flatten().map(|step| 1 + step.layers.len()).sum::<usize>()
        };
        let is_simple = terrain.recipes.iter().all(|recipe| steps(recipe) <= MOST_STEPS);
        Self { program: terrain.program.clone(), columns: is_simple.then(|| write(terrain)) }
    }

    pub fn layout(&self, layers: usize) -> RecordLayout {
        let run_words = if self.columns.is_some() { RecordLayout::RUN_WORDS } else { 0 };
        RecordLayout { run_words, ..RecordLayout::new(&self.program, layers) }
    }
}

fn write(terrain: &CompiledTerrain) -> Vec<u32> {
    const HEADER: usize = size_of::<ColumnTable>() / 4;
    let (rules, mut writer) = (&terrain.rules, Writer { words: vec![0; HEADER], last_block: BlockId::WATER.index() });
    let recipes = Vec::from_iter(terrain.recipes.iter().map(|recipe| Recipe {
        bands: writer.builders(&recipe.bands),
        covers: recipe.covers.each_ref().map(|covers| writer.builders(covers)),
        ices: writer.builders(&recipe.ices),
    }));
    let lakes = writer.layers(&terrain.lakes);
    let traits = |block: &Block| Traits { falls: block.falls().into(), is_gap: block.is_gap().into() };
    let header = ColumnTable {
        min_y: rules.min_y,
        water_level: terrain.water_level,
        seals: rules.seal_caves.into(),
        drops_lone_blocks: rules.drop_lone_blocks.into(),
        biome: terrain.biome,
        lakes,
        recipes: writer.list(&recipes),
        blocks: writer.list(&Vec::from_iter(rules.blocks.fixed.values().take(writer.last_block + 1).map(traits))),
    };
    writer.words[..HEADER].copy_from_slice(bytemuck::cast_slice(&[header]));
    writer.words
}

struct Writer {
    words: Vec<u32>,
    /// The greatest id that a column can have. Each launch uploads the table, so later blocks are left out.
    last_block: usize,
}

impl Writer {
    fn list(&mut self, items: &[impl Pod]) -> List {
        let first = self.words.len() as i32;
        self.words.extend(bytemuck::cast_slice::<_, u32>(items));
        List { first, count: items.len() as i32 }
    }

    fn layers(&mut self, layers: &[Layer]) -> List {
        self.last_block = layers.iter().map(|layer| layer.block().index()).fold(self.last_block, usize::max);
        self.list(layers)
    }

    fn builders(&mut self, steps: &[Step]) -> List {
        let builder =
            |it: &Step| Builder { condition: it.condition, from: it.from, to: it.to, layers: self.layers(&it.layers) };
        let builders = Vec::from_iter(steps.iter().map(builder));
        self.list(&builders)
    }
}
