//! The world file: parsing, checking, presets and seeds. `docs/world-file.md` is its manual.

mod biomes;
mod blocks;
mod builders;
mod definition;
mod error;
mod features;
mod file;
mod image;
mod inputs;
mod mapping;
mod noises;
mod presets;
mod recipe;
mod seed;
mod setting;
mod survey;
mod table;
mod template;

use std::fmt;
use std::fs::File;
use std::io::{self, BufReader, Read};
use std::ops::RangeInclusive;
use std::path::Path;
use std::sync::Arc;

use unicode_normalization::UnicodeNormalization;

pub use biomes::Biome;
pub(crate) use biomes::BiomeSet;
#[cfg(feature = "picture")]
pub(crate) use blocks::hex_channels;
pub use blocks::{Block, BlockKind};
pub(crate) use builders::{Bands, Layer, MOST_LAKES, PluginFields, Work};
use definition::Definition;
pub use error::WorldError;
pub(crate) use features::{BlockList, Boulder, Form, Habitat, Ore, Placement, Plant, Tree, TreeShape};
pub(crate) use file::WorldFile;
use inputs::ImageReader;
pub(crate) use inputs::Source;
pub use mapping::Mapping;
#[cfg(feature = "export")]
pub(crate) use mapping::{Node, Passes, State};
use presets::PRESETS;
pub(crate) use recipe::Recipe;
pub use seed::{Seed, SeedError};
#[cfg(feature = "opencl")]
pub(crate) use survey::WHOLE_ZERO;
pub(crate) use survey::{Amount, Condition, Whole};
pub(crate) use template::Template;

use crate::chunk::{BiomeId, BlockId};
use crate::field::{Expression, Graph, Id, Mistake, Tape, nearest};

const READ_BEFORE: &str = "the same text has been read before";

/// What errors call text that is in no file.
const EXPRESSION: &str = "expression";

const MOST_TEXT_BYTES: u64 = 1 << 20;
const MOST_IMAGE_BYTES: u64 = 1 << 30;

/// A checked world file. With a [`Seed`] it decides every block. Clones are cheap, and share everything.
///
/// ```
/// let world = terrane::World::parse(r#"
///     [noise.hills]
///     wavelength = 200
///     octaves = 4
///
///     [fields]
///     height = "64 + 24 * hills(x, z)"
///     density = "height - y"
/// "#)?;
/// assert_eq!(world.fields().collect::<Vec<_>>(), ["height", "density"]);
/// # Ok::<(), terrane::WorldError>(())
/// ```
#[derive(Clone)]
pub struct World(pub(crate) Arc<WorldFile>);

impl World {
    /// The names of the built-in worlds. The first is the default.
    pub fn presets() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.0)
    }

    /// A built-in world.
    pub fn preset(name: &str) -> Result<Self, WorldError> {
        match PRESETS.iter().find(|preset| preset.0 == name) {
            Some((name, text)) => Self::read(name, text, &no_images),
            None => Err(WorldError::new(format!("there is no preset called `{name}`"), nearest(name, Self::presets()))),
        }
    }

    /// Reads a world file, and the images that it names, whose paths start from the file's folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::read(&path.display().to_string(), &text, &|image| read_image(&folder.join(image)))
    }

    /// Reads the text of a world file. It opens no files, so for a world with images use [`load`](Self::load).
    pub fn parse(text: &str) -> Result<Self, WorldError> {
        Self::read("world", text, &no_images)
    }

    pub(crate) fn read(file: &str, text: &str, read_image: ImageReader<'_>) -> Result<Self, WorldError> {
        let text = plain(file, text)?;
        let read = WorldFile::read(&text, read_image, 1).map_err(|mistake| WorldError::at(file, &text, mistake))?;
        Ok(Self(Arc::new(read)))
    }

    /// The world's graph with these `expressions` added, and their nodes.
    pub(crate) fn lower(&self, expressions: &[impl AsRef<str>]) -> Result<(Graph, Vec<Id>), WorldError> {
        let (mut scope, mut ids) = (self.0.scope.clone(), Vec::new());
        for text in expressions {
            let text = plain(EXPRESSION, text.as_ref())?;
            let id = Expression::parse(&text, Clone::clone).and_then(|expression| scope.lower(&expression));
            ids.push(id.map_err(|mistake| WorldError::at(EXPRESSION, &text, mistake))?);
        }
        match Tape::excess(&scope.graph, &ids) {
            Some(excess) => Err(WorldError::new(format!("the expressions need more than {excess}"), None)),
            None => Ok((scope.graph, ids)),
        }
    }

    /// The world as a map shows it at `step` blocks a pixel. Slopes are measured between pixels, and what would be
    /// interpolated within a pixel is computed at it, which is many times less work and does not speckle.
    pub(crate) fn seen_at(&self, step: u32) -> Self {
        let coarse = (step > 1).then(|| self.reread(step as i32).ok()).flatten();
        coarse.map_or_else(|| self.clone(), |file| Self(Arc::new(WorldFile { blocks: self.0.blocks.clone(), ..file })))
    }

    fn reread(&self, neighbour: i32) -> Result<WorldFile, Mistake> {
        WorldFile::read(&self.0.text, &|name| Ok(self.0.inputs.files[name].clone()), neighbour)
    }

    /// The same world with blocks of a game's own, such as torches, for [edits](crate::Provider::set_block) to use.
    /// Each has a name, a kind and a colour for pictures. They change no terrain, and take the next ids in this order.
    ///
    /// A saved world records them. A later version of the game can add to the end of its list, but not change a name
    /// or a kind.
    ///
    /// ```
    /// use terrane::{BlockKind, World};
    ///
    /// let world = World::preset("overworld")?.with_blocks([
    ///     ("torch", BlockKind::Plant, [255, 200, 80]),
    ///     ("door[facing=east]", BlockKind::Solid, [140, 100, 50]),
    /// ])?;
    /// assert_eq!(world.block(world.block_id("torch").unwrap()).kind(), BlockKind::Plant);
    /// # Ok::<(), terrane::WorldError>(())
    /// ```
    pub fn with_blocks(
        &self,
        blocks: impl IntoIterator<Item = (impl AsRef<str>, BlockKind, [u8; 3])>,
    ) -> Result<Self, WorldError> {
        let mut all = self.0.blocks.clone();
        for (name, kind, color) in blocks {
            let refusal = |why| WorldError::new(format!("cannot add the block {:?}: {why}", name.as_ref()), None);
            all.add_for_game(name.as_ref(), kind, color).map_err(refusal)?;
        }
        Ok(Self(Arc::new(WorldFile { blocks: all, ..self.reread(1).expect(READ_BEFORE) })))
    }

    pub(crate) fn without_game_blocks(&self) -> Self {
        Self(Arc::new(self.reread(1).expect(READ_BEFORE)))
    }

    pub(crate) fn game_blocks(&self) -> impl ExactSizeIterator<Item = &Block> {
        self.blocks().skip(self.0.own_blocks)
    }

    /// The text of the world file.
    pub fn text(&self) -> &str {
        &self.0.text
    }

    /// The world file's `description`, which may be empty.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// The heights of the world's lowest and highest blocks.
    pub fn heights(&self) -> RangeInclusive<i32> {
        self.0.min_y..=self.0.max_y
    }

    /// The height of the sea's highest water block.
    pub fn sea_level(&self) -> i32 {
        self.0.sea_level
    }

    /// The names of the world's inputs and fields.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.fields.keys().map(String::as_str)
    }

    /// The image files that the world file names, as it writes them.
    pub fn images(&self) -> impl ExactSizeIterator<Item = &str> {
        self.0.inputs.files.keys().map(String::as_str)
    }

    /// The world's blocks, in the order of their ids.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = &Block> {
        self.0.blocks.0.values()
    }

    /// The block with this id.
    ///
    /// # Panics
    /// If the id comes from another world that has more blocks.
    pub fn block(&self, id: BlockId) -> &Block {
        &self.0.blocks.0[id.index()]
    }

    /// The block whose id has this [`index`](BlockId::index), such as one that a client has sent.
    pub fn nth_block(&self, index: usize) -> Option<&Block> {
        self.0.blocks.0.get_index(index).map(|(_, block)| block)
    }

    /// The id of the block with this name.
    pub fn block_id(&self, name: &str) -> Option<BlockId> {
        self.0.blocks.0.get(name).map(Block::id)
    }

    /// The world's biomes, in the order of their ids. A world that defines none has one, called `default`.
    pub fn biomes(&self) -> impl ExactSizeIterator<Item = &Biome> {
        self.0.biomes.all.values()
    }

    /// The biome with this id.
    ///
    /// # Panics
    /// If the id comes from another world that has more biomes.
    pub fn biome(&self, id: BiomeId) -> &Biome {
        &self.0.biomes.all[id.index()]
    }

    /// The id of the biome with this name.
    pub fn biome_id(&self, name: &str) -> Option<BiomeId> {
        self.0.biomes.all.get(name).map(Biome::id)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("description", &self.description()).finish_non_exhaustive()
    }
}

pub(crate) fn read_text(path: &Path) -> Result<String, WorldError> {
    let unreadable =
        |why: &dyn fmt::Display, help| WorldError::new(format!("cannot read {}: {why}", path.display()), help);
    let bytes = read_at_most(path, MOST_TEXT_BYTES).map_err(|error| unreadable(&error, None))?;
    String::from_utf8(bytes).map_err(|error| unreadable(&error, Some("save the file as UTF-8".into())))
}

/// A noise's pattern depends on its name, so `é` must be one thing however a keyboard composes it.
fn plain(file: &str, text: &str) -> Result<String, WorldError> {
    let fits = |text: &&str| text.len() as u64 <= MOST_TEXT_BYTES;
    let plain = |text: &str| text.trim_start_matches('\u{feff}').replace("\r\n", "\n").nfc().collect::<String>();
    let text = Some(text).filter(fits).map(plain).filter(|text| fits(&text.as_str()));
    text.ok_or_else(|| WorldError::new(format!("cannot read {file}: {}", too_large(MOST_TEXT_BYTES)), None))
}

/// Anything that is not a PNG file of a size within the limit is refused before it is read whole.
fn read_image(path: &Path) -> io::Result<Vec<u8>> {
    if !path.metadata()?.is_file() {
        return Err(io::Error::other("it is not a plain file"));
    }
    image::open(BufReader::new(File::open(path)?)).map_err(io::Error::other)?;
    read_at_most(path, MOST_IMAGE_BYTES)
}

fn no_images(_: &str) -> io::Result<Vec<u8>> {
    Err(io::Error::other("this world was not loaded from a file"))
}

fn too_large(limit: u64) -> io::Error {
    io::Error::other(format!("it is larger than the limit of {} MiB", limit >> 20))
}

fn read_at_most(path: &Path, limit: u64) -> io::Result<Vec<u8>> {
    let (file, mut bytes) = (File::open(path)?, Vec::new());
    // A pipe has no length to check beforehand.
    if file.metadata()?.len() > limit || file.take(limit + 1).read_to_end(&mut bytes)? as u64 > limit {
        return Err(too_large(limit));
    }
    Ok(bytes)
}
