//! A world's blocks and biomes in Minecraft's terms.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use indexmap::IndexSet;

use super::behaviour::Behaviour;
use super::border::LevelSea;
use crate::chunk::{BlockEntity, BlockId, BlockPos, Chunk, ValueMap};
use crate::export::destination::Shell;
use crate::export::edge::Edge;
use crate::export::game::{Facts, Land};
use crate::export::mapping_check::check_minecraft;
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

/// A world that goes beyond these needs a data pack, and cannot have the game's own land around it.
pub const USUAL_HEIGHTS: RangeInclusive<i32> = -64..=319;

pub struct Anvil {
    pub world: World,
    /// Those of the game's world, which are whole sections.
    pub heights: RangeInclusive<i32>,
    /// By the game's biome.
    pub herds: BTreeMap<String, Vec<String>>,
    pub has_villagers: bool,
    pub blocks: Palette<State>,
    pub behaviour: Behaviour,
    pub edge: Edge,
    pub biomes: Palette<String>,
    pub items: BTreeMap<String, String>,
    /// By block id, the kind of entity that it must have.
    entity_ids: Vec<Option<String>>,
    approximate: Approximations,
    unmapped_biomes: Vec<String>,
}

impl Anvil {
    pub const FACTS: Facts = Facts {
        name: "anvil",
        game: "Minecraft",
        table: "anvil",
        shell: Shell::Folder { key_file: "level.dat" },
        heights: -2032..=2031,
        border: 29_999_984,
        land: Some(Land { sea_levels: [62, 63], heights: USUAL_HEIGHTS }),
    };

    pub fn new(world: &World, mappings @ [first, second]: [&Mapping; 2]) -> Result<Self, JobError> {
        check_minecraft(&Self::FACTS, mappings)?;
        let (air, mut approximate) = (State::named("minecraft:air"), Approximations::default());
        let mut blocks = Palette::new(world, &Self::FACTS, air, "minecraft:stone", |block| {
            in_minecraft(world, block, mappings, &mut approximate)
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
        let (world, behaviour, edge) = (world.clone(), Behaviour::new(&mut blocks), Edge::Border);
        let [floor, ceiling] = [world.rules.min_y, world.rules.max_y];
        let heights = floor.min(*USUAL_HEIGHTS.start()) & !15..=ceiling.max(*USUAL_HEIGHTS.end()) | 15;
        let herds = [&BUILT_IN, second, first].into_iter().flat_map(|mapping| mapping.herds.clone()).collect();
        let has_villagers = first.villagers.or(second.villagers).unwrap_or(false);
        Ok(Self {
            world,
            heights,
            herds,
            has_villagers,
            blocks,
            behaviour,
            edge,
            biomes,
            items,
            entity_ids,
            approximate,
            unmapped_biomes,
        })
    }

    pub fn with_edge(self, edge: Edge) -> Self {
        Self { edge, ..self }
    }

    /// What lies beyond a border.
    pub fn sea(&self) -> LevelSea {
        LevelSea::new(self.world.sea_level(), &self.heights)
    }

    pub fn block_warnings(&self, used: impl Fn(BlockId) -> bool) -> Vec<String> {
        let targets =
            (0..self.blocks.places.len() as u16).map(BlockId).filter(|&it| used(it)).map(|it| self.blocks.of(it));
        let faulty = targets.clone().filter(|it| facts(it).is_some_and(|facts| facts.fault(it).is_some()));
        let faulty = Vec::from_iter(faulty.map(State::to_string));
        let faulty = listing(faulty.iter().map(String::as_str), |names| {
            format!("Minecraft 1.21.1 lacks a property or a value of these states: {names}")
        });
        let newer = targets.filter(|it| it.namespace() == Some("minecraft") && facts(it).is_none());
        let newer = listing(newer.map(State::word), |names| {
            format!("Minecraft 1.21.1 lacks these blocks, so use a version that has them: {names}")
        });
        self.approximate.warning(&Self::FACTS, used).into_iter().chain(newer).chain(faulty).collect()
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

    /// The game's name for an item.
    pub fn item(&self, name: &str) -> String {
        let mapped = self.items.get(name).map(String::as_str).or_else(|| Game::Minecraft.item_for(name));
        with_namespace(mapped.unwrap_or(name))
    }

    pub fn biome_warning(&self) -> Option<String> {
        let (first, all) = (self.unmapped_biomes.first()?, self.unmapped_biomes.join(", "));
        let line = format!("\"{first}\" = \"taiga\"");
        Some(format!("these biomes become plains: {all}; under `[export.anvil.biomes]`, add lines such as `{line}`"))
    }

    /// The blocks of a chunk that have an entity in the game. One that `needs_one` gets at least an empty one.
    pub fn with_entities<'a>(
        &self,
        chunk: &'a Chunk,
        needs_one: impl Fn(BlockId) -> bool,
    ) -> Vec<(BlockPos, BlockId, &'a BlockEntity)> {
        static EMPTY: LazyLock<BlockEntity> = LazyLock::new(BlockEntity::default);
        let mut all = Vec::from_iter(chunk.entities());
        if (0..self.entity_ids.len() as u16).map(BlockId).any(&needs_one)
            && chunk.packed().1.iter().any(|run| needs_one(run.block))
        {
            let runs = chunk.columns().flat_map(|column| chunk.runs(column).map(move |run| (column, run)));
            let positions =
                runs.filter(|(_, run)| needs_one(run.block)).flat_map(|(column, run)| run.y.map(move |y| column.at(y)));
            all.extend(positions.filter(|&at| chunk.entity(at).is_none()).map(|at| (at, &*EMPTY)));
        }
        let is_there = |block: &BlockId| self.blocks.places[block.index()] != 0;
        all.into_iter().filter_map(|(at, entity)| Some((at, chunk.block(at).filter(is_there)?, entity))).collect()
    }

    /// The entities of a chunk as the game has them, without their positions.
    pub fn entities(&self, chunk: &Chunk) -> Vec<(BlockPos, ValueMap)> {
        let write = |(at, block, entity): (_, BlockId, _)| {
            let id = self.entity_ids[block.index()].as_ref().unwrap_or(&self.blocks.of(block).name);
            (at, write_entity(entity, id, |name| self.item(name)))
        };
        self.with_entities(chunk, |block| self.entity_ids[block.index()].is_some()).into_iter().map(write).collect()
    }
}

/// What a block becomes. It goes into `approximate` if that only looks like it.
pub fn in_minecraft(
    world: &World,
    block: &Block,
    mappings: [&Mapping; 2],
    approximate: &mut Approximations,
) -> Option<State> {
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
            Some(carried((&State::named(name), state.clone())))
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
