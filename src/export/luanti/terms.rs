//! A world's blocks and heights in Luanti's terms.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::chunk::{BlockId, CHUNK_SIDE};
use crate::export::game::Facts;
use crate::export::palette::{Approximations, Palette, listing};
use crate::games::luanti::oriented;
use crate::games::{Game, guess, shape_of};
use crate::job::JobError;
use crate::rules::{Block, BlockKind, BlockShape, State};
use crate::world::{Mapping, Node, Passes, World};

/// The light that some of Minetest Game's nodes give, by the starts of their names.
const LAMPS: [(&str, u8); 5] = [
    ("default:torch", 12),
    ("default:meselamp", 14),
    ("default:mese_post_light", 14),
    ("default:lava", 13),
    ("fire:", 13),
];

static BUILT_IN: LazyLock<Mapping> =
    LazyLock::new(|| Mapping::parse(include_str!("mapping.toml")).expect("the built-in mapping is valid"));

pub struct Luanti {
    pub world: World,
    pub nodes: Palette<Node>,
    pub items: BTreeMap<String, String>,
    approximate: Approximations,
    /// The lowest map block, and how many there are in a chunk.
    pub lowest: i32,
    pub height: usize,
    /// How far above the lowest map block's floor the world's is.
    pub above: usize,
}

impl Luanti {
    pub const FACTS: Facts =
        Facts { game: "Luanti", table: "luanti", key_file: "world.mt", heights: -30_912..=30_911, border: 30_912 };

    pub fn new(world: &World, mappings @ [first, second]: [&Mapping; 2]) -> Result<Self, JobError> {
        let (air, mut approximate) = (Node::parse("air").expect("it is a name"), Approximations::default());
        let nodes = Palette::new(world, &Self::FACTS, air, "default:stone", |block| {
            target(world, block, mappings, &mut approximate)
        })?;
        let items = second.luanti_items.clone().into_iter().chain(first.luanti_items.clone()).collect();
        let [lowest, highest] = [world.rules.min_y, world.rules.max_y].map(|y| y.div_euclid(CHUNK_SIDE as i32));
        let above = world.rules.min_y.rem_euclid(CHUNK_SIDE as i32) as usize;
        Ok(Self {
            world: world.clone(),
            nodes,
            items,
            approximate,
            lowest,
            height: (highest - lowest + 1) as usize,
            above,
        })
    }

    /// The game's name for an item, if it has one.
    pub fn item<'a>(&'a self, name: &'a str) -> Option<&'a str> {
        let short = name.trim_start_matches("minecraft:");
        let mapped = self.items.get(name).or(self.items.get(short)).map(String::as_str);
        mapped.or(Some(name).filter(|_| short.contains(':'))).or_else(|| Game::Luanti.item_for(name))
    }

    pub fn block_warning(&self, used: impl Fn(BlockId) -> bool) -> Option<String> {
        self.approximate.warning(&Self::FACTS, used)
    }

    pub fn item_warnings(&self) -> impl Iterator<Item = String> {
        let rules = &self.world.rules;
        let items = rules.items().map(|item| item.0);
        let unknown = listing(items.filter(|name| self.item(name).is_none()), |names| {
            format!("Luanti will show these as unknown items: {names}; name its own under `[export.luanti.items]`")
        });
        let empty = listing(rules.game_tables(), |names| {
            format!(
                "Luanti has no loot tables, so the chests that name these stay empty: {names}; a `[loot.NAME]` fills them"
            )
        });
        unknown.into_iter().chain(empty)
    }
}

/// What a block becomes. It goes into `approximate` if that only looks like it.
fn target(world: &World, block: &Block, mappings: [&Mapping; 2], approximate: &mut Approximations) -> Option<Node> {
    let state = &block.state;
    let mapped = mappings
        .iter()
        .find_map(|mapping| mapping.nodes.get_loosely(state))
        .or_else(|| BUILT_IN.nodes.get(state).filter(|_| !world.is_minecrafts(state)));
    let (node, is_directed, kind) = match mapped {
        Some((node, rest)) => (node.clone(), !rest.properties.is_empty(), block.kind()),
        None if Game::Luanti.lacks(state) => {
            let name = approximate.counterpart(Game::Luanti, block);
            (Node::parse(name)?, true, guess(&State::named(name)).kind)
        }
        None => (Node::parse(&state.name)?, !state.properties.is_empty(), block.kind()),
    };
    let (name, param2) = is_directed.then(|| oriented(&node.name, state)).flatten().unwrap_or((node.name, node.param2));
    let glow = LAMPS.iter().find(|lamp| node.glow == 0 && name.starts_with(lamp.0)).map_or(node.glow, |lamp| lamp.1);
    Some(Node { passes: node.passes.or(Some(passes(&name, kind))), name, param2, glow })
}

/// How much light a node lets through, as Minetest Game has it for its shape.
fn passes(name: &str, kind: BlockKind) -> Passes {
    use BlockShape::*;
    match (kind, shape_of(&State::named(name))) {
        _ if name == "air" || name == "default:meselamp" => Passes::Sun,
        (_, Stairs | Slab | Wall | Trapdoor | Chest | Bed) | (BlockKind::Liquid | BlockKind::Leaves, _) => {
            Passes::Light
        }
        (BlockKind::Solid, Cube) => Passes::Nothing,
        _ => Passes::Sun,
    }
}
