//! `[export]`: what a world's blocks and biomes become in a game. It decides no chunk.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::disk::{plain, read_text};
use super::error::WorldError;
use super::setting::{Setting, Value};
use super::spec::{self, Spec};
use super::table::Table;
use crate::field::Mistake;

/// Far more than any game's, and within what their files hold.
const LONGEST_NAME: usize = 255;

/// What blocks and biomes become in Minecraft and in Luanti, as the `[export]` tables of a world file say it.
///
/// ```
/// let mapping = terrane::export::Mapping::parse(r#"
///     export.anvil.blocks.lamp = "redstone_lamp[lit=true]"
///     export.luanti.blocks.lamp = { node = "default:meselamp", passes = "sun", glow = 14 }
/// "#)?;
/// # Ok::<(), terrane::WorldError>(())
/// ```
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    pub(crate) states: HashMap<String, State>,
    pub(crate) biomes: HashMap<String, State>,
    pub(crate) nodes: HashMap<String, Node>,
}

/// A block state of Minecraft's, or a biome.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct State {
    /// With its namespace.
    pub name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
}

/// A node of Luanti's, with what lighting it needs to know.
#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub struct Node {
    pub name: String,
    pub param2: u8,
    /// `None` leaves it to the block's kind.
    pub passes: Option<Passes>,
    pub glow: u8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, serde::Serialize)]
pub enum Passes {
    Nothing,
    /// It dims by one level in each node.
    Light,
    /// The same, except that sunlight falls straight through.
    Sun,
}

fn is_word(text: &str, is_allowed: impl Fn(char) -> bool) -> bool {
    (1..=LONGEST_NAME).contains(&text.len()) && text.chars().all(|c| c.is_ascii_digit() || c == '_' || is_allowed(c))
}

impl State {
    /// Reads `name`, `space:name` or either with `[key=value,key=value]`.
    pub fn parse(text: &str) -> Option<Self> {
        let (name, list) = text
            .split_once('[')
            .map_or(Some((text, "")), |(name, rest)| Some((name, rest.trim().strip_suffix(']')?)))?;
        let word = |text: &str| {
            is_word(text.trim(), |c| c.is_ascii_lowercase() || "-./".contains(c)).then(|| text.trim().to_owned())
        };
        let property = |pair: &str| pair.split_once('=').and_then(|(key, value)| word(key).zip(word(value)));
        let (space, name) = name.split_once(':').unwrap_or(("minecraft", name));
        let properties = list.split_terminator(',').map(property).collect::<Option<_>>()?;
        Some(Self { name: format!("{}:{}", word(space)?, word(name)?), properties })
    }

    fn of_biome(biomes: &Table<'_>, key: &str) -> Result<Self, Mistake> {
        let biome: Self = biomes.required(key)?;
        if biome.properties.is_empty() { Ok(biome) } else { Err(biomes.mistake(key, "a biome has no properties")) }
    }
}

impl Setting for State {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        let example = "a name in lower case, such as \"calcite\" or \"minecraft:oak_log[axis=y]\"";
        value.as_str().and_then(Self::parse).ok_or_else(|| value.expected(example))
    }

    fn canonical(&self) -> String {
        format!("{self:?}")
    }
}

impl Node {
    /// Reads `mod:name` or `air`.
    pub fn parse(text: &str) -> Option<Self> {
        let name = text.trim();
        let is_named =
            |(by, name)| is_word(by, |c| c.is_ascii_lowercase()) && is_word(name, |c| c.is_ascii_alphabetic());
        let node = Self { name: name.into(), param2: 0, passes: (name == "air").then_some(Passes::Sun), glow: 0 };
        (name == "air" || name.split_once(':').is_some_and(is_named)).then_some(node)
    }

    /// A node is a name, or a table.
    fn of(blocks: &Table<'_>, key: &str) -> Result<Self, Mistake> {
        let Ok(Some(table)) = blocks.table(key) else { return blocks.required(key) };
        table.allow(&["node", "param2", "passes", "glow"])?;
        let passes = [("nothing", Passes::Nothing), ("light", Passes::Light), ("sun", Passes::Sun)];
        let node: Self = table.required("node")?;
        Ok(Self {
            param2: table.number("param2", 0..=255, Some(0))? as u8,
            passes: table.value("passes").map(|_| table.choice("passes", &passes)).transpose()?.or(node.passes),
            glow: table.number("glow", 0..=14, Some(0))? as u8,
            ..node
        })
    }
}

impl Setting for Node {
    fn read(value: &Value<'_>) -> Result<Self, Mistake> {
        let example = "a node's name with its mod, such as \"default:stone\"";
        value.as_str().and_then(Self::parse).ok_or_else(|| value.expected(example))
    }

    fn canonical(&self) -> String {
        format!("{self:?}")
    }
}

impl Mapping {
    /// Reads the `[export]` tables of a TOML file, which may be a whole world file.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        Self::from_text(&path.as_ref().display().to_string(), &read_text(path.as_ref())?)
    }

    /// Reads the `[export]` tables of TOML text.
    pub fn parse(text: &str) -> Result<Self, WorldError> {
        Self::from_text("mapping", text)
    }

    fn from_text(file: &str, text: &str) -> Result<Self, WorldError> {
        let text = plain(file, text)?;
        let read = spec::parse(&text, 0).and_then(|root| match root.contains_key("export") {
            true => Self::read(&Spec { text: &text, root }),
            false => {
                Err(Mistake::new(&(0..0), "this file maps nothing: it needs a table such as `[export.anvil.blocks]`"))
            }
        });
        read.map_err(|mistake| WorldError::at(file, &text, mistake))
    }

    pub(super) fn read(spec: &Spec<'_>) -> Result<Self, Mistake> {
        let unwanted_notes = RefCell::default();
        let Some(export) = Table::root(spec, &unwanted_notes).table("export")? else {
            return Ok(Self::default());
        };
        export.allow(&["anvil", "luanti"])?;
        let (anvil, luanti) = (export.table("anvil")?, export.table("luanti")?);
        anvil.iter().try_for_each(|anvil| anvil.allow(&["blocks", "biomes"]))?;
        luanti.iter().try_for_each(|luanti| luanti.allow(&["blocks"]))?;
        Ok(Self {
            states: entries(&anvil, "blocks", Table::required)?,
            biomes: entries(&anvil, "biomes", State::of_biome)?,
            nodes: entries(&luanti, "blocks", Node::of)?,
        })
    }
}

fn entries<'a, T>(
    game: &Option<Table<'a>>,
    key: &str,
    read: impl Fn(&Table<'a>, &str) -> Result<T, Mistake>,
) -> Result<HashMap<String, T>, Mistake> {
    let Some(table) = game.as_ref().map_or(Ok(None), |game| game.table(key))? else { return Ok(HashMap::new()) };
    if key == "blocks" {
        table.forbid("air", "is always the game's own")?;
    }
    table.keys().into_iter().map(|key| read(&table, &key.value).map(|target| (key.value, target))).collect()
}
