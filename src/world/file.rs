//! A whole world file, read and checked.

use std::cell::RefCell;
use std::sync::Arc;

use indexmap::IndexMap;
use toml::de::DeTable;

use super::biomes::Biomes;
use super::blocks::Blocks;
use super::builders::{self, Builder, Lake};
use super::features::{self, Placement};
use super::inputs::{ImageReader, Inputs, Undecoded};
use super::noises;
use super::survey::{Survey, Surveyor};
use super::table::{Name, Table};
use super::{Definition, Mapping, slips};
use crate::field::{Id, Mistake, Scope, Tape, is_reserved_field};

/// The parser takes over a kilobyte for each table, and two bytes of a dotted key can make one.
const MOST_TABLES: usize = 120_000;

const MOST_INPUTS: usize = 256;
const MOST_HEIGHT: i32 = 4096;

/// Heights stay far within the whole numbers that a float holds exactly.
const HEIGHT_LIMIT: i32 = 1_000_000;

const KEYS: [&str; 15] = [
    "description",
    "min_y",
    "max_y",
    "sea_level",
    "seal_caves",
    "drop_lone_blocks",
    "noise",
    "inputs",
    "fields",
    "blocks",
    "lakes",
    "builders",
    "biomes",
    "features",
    "export",
];

/// Where a world's text comes from.
#[derive(Clone, Copy, PartialEq)]
pub enum Origin {
    /// Someone who can be asked what they mean.
    Author,
    /// A world that has been made already, and goes on as it was read then.
    Saved,
}

pub struct WorldFile {
    pub text: String,
    pub description: String,
    pub definition: Definition,
    pub min_y: i32,
    pub max_y: i32,
    pub sea_level: i32,
    /// Whether rock is left wherever a liquid would meet a cave's air or another liquid.
    pub seal_caves: bool,
    /// Whether rock with air on all six sides becomes air.
    pub drop_lone_blocks: bool,
    pub scope: Scope,
    /// Fields and inputs.
    pub fields: IndexMap<String, Id>,
    pub inputs: Arc<Inputs>,
    pub survey: Survey,
    pub blocks: Blocks,
    /// How many of them the file itself has. The rest are a game's.
    pub own_blocks: usize,
    pub lakes: Vec<Lake>,
    pub builders: IndexMap<String, Builder>,
    pub biomes: Biomes,
    pub features: IndexMap<String, Placement>,
    pub mapping: Mapping,
}

impl WorldFile {
    pub fn read(text: &str, origin: Origin, read_image: ImageReader<'_>) -> Result<Self, Mistake> {
        let read = Self::read_for(1, text, origin, read_image, |inputs| inputs.decode().map(Arc::new));
        read.map_err(|mistake| slips::misplaced(text, mistake))
    }

    /// The same file without a game's blocks, for columns that are `neighbour` apart. It shares the decoded images.
    pub fn reread(&self, neighbour: i32) -> Result<Self, Mistake> {
        let read_image = |name: &str| Ok(self.inputs.files[name].clone());
        let file = Self::read_for(neighbour, &self.text, Origin::Saved, &read_image, |_| Ok(self.inputs.clone()))?;
        Ok(Self { definition: self.definition.clone(), ..file })
    }

    fn read_for(
        neighbour: i32,
        text: &str,
        origin: Origin,
        read_image: ImageReader<'_>,
        decode: impl FnOnce(Undecoded<'_>) -> Result<Arc<Inputs>, Mistake>,
    ) -> Result<Self, Mistake> {
        let document = parse_toml(text)?;
        if origin == Origin::Author {
            slips::check_numbers(text, &document)?;
        }
        let definition = RefCell::default();
        let root = Table::root(text, &document, &definition);
        root.forbid("seed", "is not part of a world file: give it with `--seed`, or to the generator")?;
        root.allow(&KEYS)?;

        let [min_y, max_y, sea_level] = heights(&root)?;
        let mut scope = Scope::new([min_y, max_y, sea_level], neighbour);
        noises::read(&root, &mut scope)?;
        let (fields, inputs) = fields(&root, &mut scope, read_image)?;
        let density = *fields.get("density").ok_or_else(|| {
            root.mistake("fields", "the world needs a field called `density`")
                .help("blocks are solid where it is above 0: under `[fields]`, try `density = \"64 - y\"`")
        })?;

        let mut surveyor = Surveyor::new(scope);
        let blocks = Blocks::read(&root)?;
        let lakes = builders::read_lakes(&root, &blocks, &mut surveyor)?;
        let builders = builders::read(&root, &blocks, &mut surveyor, [min_y, max_y])?;
        let biomes = Biomes::read(&root, &builders, &mut surveyor)?;
        let features = features::read(&root, &blocks, &biomes, &mut surveyor)?;
        check_caves(&root, &definition.borrow())?;
        let (scope, survey) = surveyor.finish(density, fields.get("caves").copied());

        let everything: Vec<_> = fields.values().chain(&survey.values).chain(&survey.masks).copied().collect();
        if let Some(excess) = Tape::excess(&scope.graph, &everything) {
            return Err(root.mistake("fields", format!("the world has more than {excess}")));
        }
        Ok(Self {
            text: text.into(),
            description: root.unnoted("description")?.unwrap_or_default(),
            seal_caves: root.or("seal_caves", false)?,
            drop_lone_blocks: root.or("drop_lone_blocks", false)?,
            mapping: Mapping::read(text, &document)?,
            inputs: decode(inputs)?,
            definition: definition.take(),
            min_y,
            max_y,
            sea_level,
            scope,
            fields,
            survey,
            own_blocks: blocks.all.len(),
            blocks,
            lakes,
            builders,
            biomes,
            features,
        })
    }

    /// Blocks from floor to ceiling.
    pub fn height(&self) -> usize {
        (self.max_y - self.min_y + 1) as usize
    }

    /// How many columns to each side building a column looks at: 0 or 1.
    pub fn column_sight(&self) -> i32 {
        i32::from(self.seal_caves || self.drop_lone_blocks)
    }

    /// How many blocks from the floor up lie at or below height `y`, were there no ceiling.
    #[inline]
    pub fn reach(&self, y: i32) -> i32 {
        y + 1 - self.min_y
    }
}

pub(super) fn parse_toml(text: &str) -> Result<DeTable<'_>, Mistake> {
    check_table_count(text)?;
    Ok(DeTable::parse(text).map_err(|error| slips::not_toml(text, &error))?.into_inner())
}

fn check_table_count(text: &str) -> Result<(), Mistake> {
    use toml_parser::lexer::TokenKind::{Dot, LeftCurlyBracket, LeftSquareBracket};
    let tokens = toml_parser::Source::new(text).lex();
    let excess =
        tokens.filter(|token| matches!(token.kind(), Dot | LeftCurlyBracket | LeftSquareBracket)).nth(MOST_TABLES);
    excess.map_or(Ok(()), |token| {
        let message = format!("a world file can have at most {MOST_TABLES} of `[`, `{{` and `.` outside its quotes");
        Err(Mistake::new(&(token.span().start()..token.span().end()), message))
    })
}

/// A field can have any name, so a slip for `caves` would otherwise just give a world without any.
fn check_caves(root: &Table<'_>, definition: &Definition) -> Result<(), Mistake> {
    let names = root.table("fields")?.map_or(Vec::new(), |fields| fields.keys());
    let words = || definition.settings().flat_map(|(_, value)| value.split(|c: char| !c.is_alphanumeric() && c != '_'));
    let is_unused = |name: &str| words().all(|word| word != name);
    let is_slip =
        |name: &&Name| ["cave", "caves"].contains(&name.value.to_lowercase().as_str()) && is_unused(&name.value);
    match names.iter().find(is_slip).filter(|_| names.iter().all(|name| name.value != "caves")) {
        Some(name) => {
            Err(Mistake::new(&name.span, format!("nothing uses `{}`", name.value)).help("did you mean `caves`?"))
        }
        None => Ok(()),
    }
}

fn heights(root: &Table<'_>) -> Result<[i32; 3], Mistake> {
    let height = |key, default| root.number(key, -HEIGHT_LIMIT..=HEIGHT_LIMIT, Some(default));
    let (min_y, max_y) = (height("min_y", -64)?, height("max_y", 319)?);
    if !(1..=MOST_HEIGHT).contains(&(max_y - min_y + 1)) {
        let message =
            format!("a world must be 1 to {MOST_HEIGHT} blocks high, but this one is from {min_y} up to {max_y}");
        return Err(root.mistake(if root.value("max_y").is_some() { "max_y" } else { "min_y" }, message));
    }
    Ok([min_y, max_y, height("sea_level", 63)?])
}

fn fields<'a>(
    root: &Table<'a>,
    scope: &mut Scope,
    read_image: ImageReader<'_>,
) -> Result<(IndexMap<String, Id>, Undecoded<'a>), Mistake> {
    let (mut fields, mut inputs) = (IndexMap::new(), Undecoded::default());
    for (name, table) in root.sections("inputs", "input", MOST_INPUTS)? {
        check_free(&name, &fields)?;
        let index = inputs.add(&name, table, read_image)?;
        fields.insert(name.value.clone(), scope.add_input(&name.value, index));
    }
    let mut expressions = IndexMap::new();
    if let Some(table) = root.table("fields")? {
        for name in table.names("field")? {
            check_free(&name, &fields)?;
            expressions.insert(name.value.clone(), table.required(&name.value)?);
        }
    }
    let ids = scope.add_fields(&expressions)?;
    fields.extend(expressions.into_keys().zip(ids));
    Ok((fields, inputs))
}

fn check_free(Name { value: name, span }: &Name, taken: &IndexMap<String, Id>) -> Result<(), Mistake> {
    if is_reserved_field(name) || name == "seal_caves" {
        Err(Mistake::new(span, format!("`{name}` is built in, so it cannot name a field")).help(
            "`min_y`, `max_y`, `sea_level` and `seal_caves` are set at the top of the file, before any `[section]`",
        ))
    } else if taken.contains_key(name) {
        Err(Mistake::new(span, format!("`{name}` is already the name of an input")))
    } else {
        Ok(())
    }
}
