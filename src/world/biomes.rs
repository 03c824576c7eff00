//! `[biomes.NAME]`

use indexmap::IndexMap;

use super::blocks::Color;
use super::builders::Builder;
use super::recipe::Recipe;
use super::survey::{Surveyor, Whole};
use super::table::{Name, Table};
use crate::chunk::BiomeId;
use crate::field::{Id, Mistake};

pub const MOST_BIOMES: usize = 256;

/// The one biome of a world that defines none.
const DEFAULT_NAME: &str = "default";

/// A kind of land or sea that a world has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Biome {
    id: BiomeId,
    name: String,
    color: Color,
}

impl Biome {
    /// The biome's number in this world's chunks.
    pub fn id(&self) -> BiomeId {
        self.id
    }

    /// The biome's name in the world file.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The biome's red, green and blue on a map of biomes.
    pub fn color(&self) -> [u8; 3] {
        self.color
    }
}

/// Some of a world's biomes, as a bit for each.
#[derive(Clone, Copy, Debug, Default)]
pub struct BiomeSet([u64; MOST_BIOMES / 64]);

impl BiomeSet {
    pub const ALL: Self = Self([u64::MAX; MOST_BIOMES / 64]);

    #[inline]
    pub fn add(&mut self, biome: u8) {
        self.0[usize::from(biome / 64)] |= 1 << (biome % 64);
    }

    #[inline]
    pub fn add_all(&mut self, other: &Self) {
        self.0.iter_mut().zip(other.0).for_each(|(own, other)| *own |= other);
    }

    #[inline]
    pub fn contains(&self, BiomeId(biome): BiomeId) -> bool {
        self.0[usize::from(biome / 64)] >> (biome % 64) & 1 == 1
    }

    #[inline]
    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().zip(other.0).any(|(own, other)| own & other != 0)
    }
}

#[derive(Debug)]
pub struct Biomes {
    pub all: IndexMap<String, Biome>,
    pub recipes: Vec<Recipe>,
    /// The field that gives each column's [`BiomeId`].
    pub field: Id,
    pub surveyed: Whole,
}

impl Biomes {
    /// A column's biome is the first whose `where` holds. The last has none, and takes the rest.
    pub fn read(
        root: &Table<'_>,
        builders: &IndexMap<String, Builder>,
        surveyor: &mut Surveyor,
    ) -> Result<Self, Mistake> {
        let sections = root.ordered_sections("biomes", "biome", MOST_BIOMES)?;
        let everywhere = || (0..builders.len()).filter(|&builder| builders[builder].everywhere);
        let (mut all, mut recipes, mut conditions) = (IndexMap::new(), Vec::new(), Vec::new());
        let mut add = |name: &str, color: Option<Color>, own: Vec<usize>| {
            let color =
                color.unwrap_or_else(|| std::array::from_fn(|n| 64 + blake3::hash(name.as_bytes()).as_bytes()[n] / 2));
            let places = own.iter().copied().chain(everywhere().filter(|builder| !own.contains(builder)));
            recipes.push(Recipe::new(places.map(|place| (place, &builders[place]))));
            all.insert(name.into(), Biome { id: BiomeId(all.len() as u8), name: name.into(), color });
        };
        for (index, (name, table)) in sections.iter().enumerate() {
            table.allow(&["where", "builders", "color"])?;
            if name.value == "spawn" {
                return Err(Mistake::new(
                    &name.span,
                    "`spawn` cannot name a biome, since `terrane locate` has another use for it",
                ));
            }
            if index + 1 == sections.len() {
                table.forbid(
                    "where",
                    "cannot be set on the last biome, which takes every column that the others leave",
                )?;
            } else {
                let missing = || table.missing("where").help("only the last biome goes without, and takes the rest");
                conditions.push(surveyor.per_column(&table.optional("where")?.ok_or_else(missing)?)?);
            }
            let own = table
                .or("builders", Vec::new())?
                .iter()
                .map(|name| place(name, "builder", builders))
                .collect::<Result<_, _>>()?;
            add(&name.value, table.unnoted("color")?, own);
        }
        if sections.is_empty() {
            add(DEFAULT_NAME, None, Vec::new());
        }
        let graph = &mut surveyor.scope.graph;
        let last = graph.constant(conditions.len() as f32);
        let field = conditions
            .iter()
            .enumerate()
            .rfold(last, |later, (index, &holds)| graph.choose(holds, index as f32, later));
        Ok(Self { all, recipes, field, surveyed: surveyor.whole(field) })
    }
}

/// The place of `name` among the `known` things of its `kind`.
pub fn place<T>(name: &Name, kind: &str, known: &IndexMap<String, T>) -> Result<usize, Mistake> {
    known
        .get_index_of(&name.value)
        .ok_or_else(|| Mistake::unknown(&name.span, kind, &name.value, known.keys().map(String::as_str)))
}
