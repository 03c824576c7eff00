//! A world's blocks and biomes in Minecraft's terms.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use indexmap::IndexSet;

use crate::chunk::{BlockEntity, BlockId, BlockPos, Chunk, ValueMap};
use crate::export::game::Facts;
use crate::export::palette::{Approximations, Palette, listing};
use crate::games::minecraft::{
    DATA_VERSION, entity_id, facts, has_mob, modern_block, stack_size, with_namespace, write_entity,
};
use crate::games::{Game, luanti};
use crate::job::JobError;
use crate::rules::{Block, State};
use crate::world::{Mapping, World, as_minecraft};

static BUILT_IN: LazyLock<Mapping> =
    LazyLock::new(|| Mapping::parse(include_str!("mapping.toml")).expect("the built-in mapping is valid"));

pub struct Anvil {
    pub world: World,
    pub blocks: Palette<State>,
    pub biomes: Palette<String>,
    pub items: BTreeMap<String, String>,
    /// By block id, the kind of entity that it must have.
    entity_ids: Vec<Option<String>>,
    approximate: Approximations,
    unmapped_biomes: Vec<String>,
}

impl Anvil {
    pub const FACTS: Facts =
        Facts { game: "Minecraft", table: "anvil", key_file: "level.dat", heights: -64..=319, border: 29_999_984 };

    pub fn new(world: &World, mappings @ [first, second]: [&Mapping; 2]) -> Result<Self, JobError> {
        let (air, mut approximate) = (State::named("minecraft:air"), Approximations::default());
        let blocks = Palette::new(world, &Self::FACTS, air, "minecraft:stone", |block| {
            target(world, block, mappings, &mut approximate)
        })?;
        let (mut biomes, mut unmapped_biomes) = (Palette { targets: IndexSet::new(), places: Vec::new() }, Vec::new());
        for biome in world.biomes() {
            let mapped = [first, second, &BUILT_IN].into_iter().find_map(|mapping| mapping.biomes.get(biome.name()));
            unmapped_biomes.extend(mapped.is_none().then(|| biome.name().into()));
            let name = mapped.unwrap_or(&BUILT_IN.biomes["plains"]).name.clone();
            biomes.places.push(biomes.targets.insert_full(name).0 as u16);
        }
        let entity_ids = blocks.places.iter().map(|&place| entity_id(&blocks.targets[usize::from(place)])).collect();
        let items = second.minecraft_items.clone().into_iter().chain(first.minecraft_items.clone()).collect();
        Ok(Self { world: world.clone(), blocks, biomes, items, entity_ids, approximate, unmapped_biomes })
    }

    pub fn block_warnings(&self, used: impl Fn(BlockId) -> bool) -> Vec<String> {
        let targets =
            (0..self.blocks.places.len() as u16).map(BlockId).filter(|&it| used(it)).map(|it| self.blocks.of(it));
        let newer = targets.filter(|it| it.namespace() == Some("minecraft") && facts(it).is_none());
        let newer = listing(newer.map(State::word), |names| {
            format!("Minecraft 1.21.1 lacks these blocks, so use a version that has them: {names}")
        });
        self.approximate.warning(&Self::FACTS, used).into_iter().chain(newer).collect()
    }

    pub fn item_warnings(&self) -> impl Iterator<Item = String> {
        let (rules, size) =
            (&self.world.rules, |name| stack_size(self.item(name).strip_prefix("minecraft:")?).or(Some(0)));
        let items = rules.items().map(|item| item.0).filter(|&name| size(name) == Some(0));
        let mobs =
            rules.mobs().filter(|mob| with_namespace(mob).strip_prefix("minecraft:").is_some_and(|mob| !has_mob(mob)));
        let unknown = listing(items.chain(mobs), |names| {
            format!("Minecraft 1.21.1 lacks these items or mobs, and drops them: {names}")
        });
        let crowded = rules.items().filter(|&(name, count)| size(name).is_some_and(|size| (1..count).contains(&size)));
        unknown.into_iter().chain(listing(crowded.map(|item| item.0), |names| {
            format!("Minecraft stacks fewer of these than their `count`: {names}")
        }))
    }

    fn item(&self, name: &str) -> String {
        let mapped = self.items.get(name).map(String::as_str).or_else(|| Game::Minecraft.item_for(name));
        with_namespace(mapped.unwrap_or(name))
    }

    pub fn biome_warning(&self) -> Option<String> {
        let (first, all) = (self.unmapped_biomes.first()?, self.unmapped_biomes.join(", "));
        let line = format!("\"{first}\" = \"taiga\"");
        Some(format!("these biomes become plains: {all}; under `[export.anvil.biomes]`, add lines such as `{line}`"))
    }

    /// The entities of a chunk as the game has them, without their positions. A chest or bed that holds nothing gets one too.
    pub fn entities(&self, chunk: &Chunk) -> Vec<(BlockPos, ValueMap)> {
        let (mut all, empty) = (Vec::from_iter(chunk.entities()), BlockEntity::default());
        let needs_one = |block: BlockId| self.entity_ids[block.index()].is_some();
        if self.entity_ids.iter().any(Option::is_some) && chunk.packed().1.iter().any(|run| needs_one(run.block)) {
            let runs = chunk.columns().flat_map(|column| chunk.runs(column).map(move |run| (column, run)));
            let positions =
                runs.filter(|(_, run)| needs_one(run.block)).flat_map(|(column, run)| run.y.map(move |y| column.at(y)));
            all.extend(positions.filter(|&at| chunk.entity(at).is_none()).map(|at| (at, &empty)));
        }
        let write = |(at, entity)| {
            let block = chunk.block(at).filter(|block| self.blocks.places[block.index()] != 0)?;
            let id = self.entity_ids[block.index()].as_ref().unwrap_or(&self.blocks.of(block).name);
            Some((at, write_entity(entity, id, |name| self.item(name))))
        };
        all.into_iter().filter_map(write).collect()
    }
}

/// What a block becomes. It goes into `approximate` if that only looks like it.
fn target(world: &World, block: &Block, mappings: [&Mapping; 2], approximate: &mut Approximations) -> Option<State> {
    let (state, shape) = (&block.state, block.traits.shape);
    let carried =
        |(target, rest): (&State, State)| with_properties(target.clone(), &luanti::in_common_terms(&rest, shape));
    if let Some(mapped) = mappings.iter().find_map(|mapping| mapping.states.get_loosely(state)) {
        return Some(carried(mapped));
    }
    // The presets' `snow` and `vine` are not the game's, but `snow[layers=2]` is.
    let is_games = facts(state).is_some_and(|facts| facts.fault(state).is_none());
    match BUILT_IN.states.get(state).filter(|_| !world.is_minecrafts(state)).map(carried) {
        Some(usual) if !is_games || usual.has_properties_of(state) => Some(usual),
        _ if Game::Minecraft.lacks(state) => {
            let name = approximate.counterpart(Game::Minecraft, block);
            let target = carried((&State::named(name), state.clone()));
            // Leaves would decay, since they do not know how far their tree is.
            Some(with_properties(target, &State::named("").with("persistent", true)))
        }
        _ if facts(state).is_some() || state.namespace().is_some() => {
            as_minecraft(state).map(|it| modern_block(it, DATA_VERSION))
        }
        _ => None,
    }
}

/// Gives a `target` the properties of `other`, as far as it can have them.
fn with_properties(target: State, other: &State) -> State {
    // A torch or a sign on a wall is a block of its own.
    let (stem, last) = target.name.split_at(target.name.rfind([':', '_']).map_or(0, |at| at + 1));
    let on_wall = Some(State::named(format!("{stem}wall_{last}")))
        .filter(|it| other.get("facing").is_some() && facts(it).is_some());
    let target = on_wall.unwrap_or(target);
    let facts = facts(&target);
    let fitting = other.properties.iter().filter(|(key, value)| facts.is_none_or(|facts| facts.takes(key, value)));
    let extended = fitting.fold(target.clone(), |target, (key, value)| target.with(key, value));
    as_minecraft(&extended).unwrap_or(target)
}
