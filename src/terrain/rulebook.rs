//! A world's builders and lakes as a table of words, from which a GPU builds columns. `kernels/column.cl` reads it.

use crate::chunk::BlockId;
use crate::world::{Block, Condition, Layer, Recipe, Whole, WorldFile};

/// A GPU goes through a biome's builders and layers for every block. With more than this, the host is quicker.
const MOST_STEPS: usize = 128;

/// The words of the table's header, which come first.
const HEADER: usize = 12;

/// `None` for a world whose columns are best left to the host.
pub fn write(world: &WorldFile) -> Option<Vec<u32>> {
    if world.biomes.recipes.iter().any(|recipe| steps(recipe) > MOST_STEPS) {
        return None;
    }
    let mut rulebook = Rulebook(vec![0; HEADER]);
    let lakes = rulebook.list(world.lakes.iter().map(|lake| layer(lake.block, lake.level)).collect());
    let recipes = world.biomes.recipes.iter().map(|recipe| rulebook.recipe(recipe)).collect();
    let recipes = rulebook.list(recipes);
    let traits = |block: &Block| vec![block.falls().into(), block.is_gap().into()];
    let blocks = rulebook.list(world.blocks.all.values().take(world.own_blocks).map(traits).collect());
    let settings = [world.min_y, world.reach(world.sea_level), world.seal_caves.into(), world.drop_lone_blocks.into()];
    let header = [&settings.map(|it| it as u32)[..], &world.biomes.surveyed.words(), &lakes, &recipes, &blocks];
    rulebook.0[..HEADER].copy_from_slice(&header.concat());
    Some(rulebook.0)
}

fn steps(recipe: &Recipe) -> usize {
    let bands = recipe.bands.iter().map(|(_, bands)| &bands.layers);
    let layers = bands.chain(recipe.covers.iter().flatten().map(|(_, layers)| layers));
    recipe.ices.len() + layers.map(|layers| 1 + layers.len()).sum::<usize>()
}

fn layer(block: BlockId, depth: Whole) -> Vec<u32> {
    [&[block.0.into()][..], &depth.words()].concat()
}

struct Rulebook(Vec<u32>);

impl Rulebook {
    /// Appends `items`, and returns where they start and how many they are.
    fn list(&mut self, items: Vec<Vec<u32>>) -> [u32; 2] {
        let first = self.0.len();
        self.0.extend(items.concat());
        [first as u32, items.len() as u32]
    }

    fn builder(&mut self, condition: Condition, [from, to]: [Whole; 2], layers: &[Layer]) -> Vec<u32> {
        let layers = self.list(layers.iter().map(|it| layer(it.block, it.depth)).collect());
        [condition.words(), from.words(), to.words(), layers].concat()
    }

    fn recipe(&mut self, Recipe { bands, covers, ices, .. }: &Recipe) -> Vec<u32> {
        let unused = [Whole::ZERO; 2];
        let bands = bands.iter().map(|(holds, it)| self.builder(*holds, [it.from, it.to], &it.layers)).collect();
        let [dry, wet] =
            covers.each_ref().map(|covers| covers.iter().map(|(holds, it)| self.builder(*holds, unused, it)).collect());
        let ice =
            |&(holds, block): &_| self.builder(holds, unused, &[Layer { block, depth: Whole::ZERO, falls: false }]);
        let ices = ices.iter().map(ice).collect();
        [bands, dry, wet, ices].map(|builders| self.list(builders)).concat()
    }
}
