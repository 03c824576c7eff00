//! The ground: a column before any feature.

use std::cell::RefCell;
use std::collections::HashMap;
use std::rc::Rc;

use super::blocks::Blocks;
use super::fields::{Content, Fields, Settings};
use super::underground::line;
use crate::chunk::{BlockId, ColumnPos, SIDES};
use crate::rules::{Layer, Rules, Work};
use crate::terrain::plugins::Column;
use crate::terrain::seeded::Terrain;

pub struct Ground<'a> {
    pub terrain: &'a Terrain,
    pub rules: &'a Rules,
    pub fields: Fields<'a>,
    built: RefCell<HashMap<ColumnPos, Blocks>>,
}

impl<'a> Ground<'a> {
    pub fn new(terrain: &'a Terrain, fields: Fields<'a>) -> Self {
        Self { terrain, rules: &terrain.world.rules, fields, built: RefCell::default() }
    }

    pub fn column(&self, position: ColumnPos) -> Blocks {
        self.built.borrow_mut().entry(position).or_insert_with(|| self.build(position)).clone()
    }

    fn build(&self, position: ColumnPos) -> Blocks {
        let (rules, settings) = (self.rules, self.fields.settings(position));
        let biome = settings.biome();
        let mut builders = rules.biome_rules[biome.index()].builders.clone();
        builders.retain(|&builder| settings.holds(rules.builders[builder].condition));
        let work = builders.iter().map(|&builder| &rules.builders[builder].work).collect();

        let shaft =
            Shaft { rules, fields: &self.fields, position, contents: self.fields.contents(position), settings, work };
        let mut blocks =
            Blocks { min_y: rules.min_y, all: (rules.min_y..=rules.max_y).map(|y| shaft.block(y)).collect() };
        blocks.settle(&rules.blocks);
        line(rules, &self.fields, position, &mut blocks);
        blocks.settle(&rules.blocks);

        for (builder, work) in builders.iter().zip(&shaft.work) {
            if let Work::Plugin(fields) = work {
                let (world, field) = (&self.terrain.world, &|name: &str| shaft.settings.field(fields, name));
                let mut column = Column { world, position, biome, field, blocks: &mut blocks };
                self.terrain.plugins.builders[builder].build(&mut column);
            }
        }
        blocks.settle(&rules.blocks);
        blocks
    }
}

/// All that decides the blocks of one column.
struct Shaft<'a, 'b> {
    rules: &'a Rules,
    fields: &'b Fields<'a>,
    position: ColumnPos,
    contents: Rc<[Content]>,
    settings: Settings<'a>,
    /// The work of each builder of its biome whose condition holds, in the biome's order.
    work: Vec<&'a Work>,
}

impl Shaft<'_, '_> {
    fn block(&self, y: i32) -> BlockId {
        match self.contents[(y - self.rules.min_y) as usize] {
            Content::Sky => BlockId::AIR,
            Content::Sea if y == self.water_level() => self.ice().unwrap_or(BlockId::WATER),
            Content::Sea => BlockId::WATER,
            Content::Rock if self.rules.drop_lone_blocks && self.is_amid_air(y) => BlockId::AIR,
            Content::Rock => self.rock(y),
            Content::CaveAir if self.rules.seal_caves && self.would_flood(y) => self.rock(y),
            Content::CaveAir => BlockId::AIR,
            Content::Lake(lake) if self.rules.seal_caves && self.would_leak(lake, y) => self.rock(y),
            Content::Lake(lake) => self.rules.lakes[lake].block,
        }
    }

    fn water_level(&self) -> i32 {
        self.settings.whole(self.rules.water_level)
    }

    fn ice(&self) -> Option<BlockId> {
        self.work.iter().find_map(|work| if let Work::Ice(block) = work { Some(*block) } else { None })
    }

    fn rock(&self, y: i32) -> BlockId {
        self.cover(y).or_else(|| self.band(y)).unwrap_or(BlockId::STONE)
    }

    /// The first builder of layers that suits a body of rock covers its top. Caves do not divide a body.
    fn cover(&self, y: i32) -> Option<BlockId> {
        let higher = &self.contents[(y - self.rules.min_y) as usize + 1..];
        let depth = higher.iter().take_while(|content| !matches!(content, Content::Sky | Content::Sea)).count() as i32;
        let above = if y + depth < self.water_level() { BlockId::WATER } else { BlockId::AIR };
        let layers = self.work.iter().find_map(|work| match work {
            Work::Layers { under, layers } if under.is_none_or(|under| under == above) => Some(layers),
            _ => None,
        });
        self.layer_at(layers?, depth)
    }

    /// Bands replace only stone, so the first builder that has anything else at this height decides.
    fn band(&self, y: i32) -> Option<BlockId> {
        self.work.iter().find_map(|work| {
            let Work::Bands { from, to, layers } = work else { return None };
            let from = self.settings.whole(*from);
            if y < from || y >= self.settings.whole(*to) {
                return None;
            }
            // A single band fills all of the heights, whatever its depth.
            let block = if let [only] = &layers[..] {
                only.block
            } else {
                let period = layers.iter().map(|layer| self.depth(layer)).fold(0, i32::saturating_add);
                self.layer_at(layers, (y - from).checked_rem(period)?)?
            };
            (block != BlockId::STONE).then_some(block)
        })
    }

    fn depth(&self, layer: &Layer) -> i32 {
        self.settings.whole(layer.depth).max(0)
    }

    /// The block that lies this `distance` into some layers.
    fn layer_at(&self, layers: &[Layer], mut distance: i32) -> Option<BlockId> {
        for layer in layers {
            distance -= self.depth(layer);
            if distance < 0 {
                return Some(layer.block);
            }
        }
        None
    }

    /// The contents of the six blocks around one, each with how much higher it is. Beyond the world there is rock.
    fn around(&self, y: i32) -> impl Iterator<Item = (Content, i32)> {
        let offsets = [([0, 0], 1), ([0, 0], -1)].into_iter().chain(SIDES.map(|side| (side, 0)));
        offsets.map(move |([dx, dz], rise)| {
            let contents = self.fields.contents(ColumnPos::new(self.position.x + dx, self.position.z + dz));
            let level = usize::try_from(y + rise - self.rules.min_y).ok();
            (level.and_then(|level| contents.get(level).copied()).unwrap_or(Content::Rock), rise)
        })
    }

    fn is_amid_air(&self, y: i32) -> bool {
        self.around(y).all(|(content, _)| matches!(content, Content::Sky | Content::CaveAir))
    }

    /// Whether a cave's air has liquid beside or above it.
    fn would_flood(&self, y: i32) -> bool {
        self.around(y).any(|(content, rise)| matches!(content, Content::Sea | Content::Lake(_)) && rise >= 0)
    }

    /// Whether a lake lies on the floor, has open air beside or below it, or meets an earlier liquid of another kind.
    fn would_leak(&self, lake: usize, y: i32) -> bool {
        let liquid = |lake: usize| self.rules.lakes[lake].block;
        let leaks_to = |(content, rise)| match content {
            Content::Sky => rise <= 0,
            Content::Sea => liquid(lake) != BlockId::WATER,
            Content::Lake(other) => other < lake && liquid(other) != liquid(lake),
            Content::Rock | Content::CaveAir => false,
        };
        y == self.rules.min_y || self.around(y).any(leaks_to)
    }
}
