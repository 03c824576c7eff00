//! The world file: parsing, checking, presets and seeds. `docs/world-file.md` is its manual.

mod biomes;
mod blocks;
mod builders;
mod definition;
mod disk;
mod error;
mod features;
mod file;
mod image;
mod image_file;
mod inputs;
mod mapping;
mod noises;
mod presets;
mod recipe;
mod seed;
mod setting;
mod slips;
mod survey;
mod table;
mod template;

use std::fmt;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use biomes::Biome;
pub(crate) use biomes::BiomeSet;
pub(crate) use blocks::hex_channels;
pub use blocks::{Block, BlockKind};
pub(crate) use builders::{Bands, Layer, MOST_LAKES, PluginFields, Work};
use definition::Definition;
pub(crate) use disk::read_text;
use disk::{locate, no_images, plain};
pub use error::WorldError;
pub(crate) use features::{BlockList, Boulder, Form, Habitat, Ore, Placement, Plant, Tree, TreeShape};
pub(crate) use file::{Origin, WorldFile};
pub(crate) use image_file::ImageFile;
use inputs::ImageReader;
pub(crate) use inputs::Source;
pub use mapping::Mapping;
pub(crate) use mapping::{Node, Passes, State};
use presets::PRESETS;
pub(crate) use recipe::Recipe;
pub use seed::{Seed, SeedError};
pub(crate) use survey::{Amount, Condition, WHOLE_ZERO, Whole};
pub(crate) use template::Template;

use crate::chunk::{BiomeId, BlockId};
use crate::field::{Expression, Graph, Id, Tape, check_grouping, nearest};

const READ_BEFORE: &str = "the same text has been read before";

/// What errors call text that is in no file.
const EXPRESSION: &str = "expression";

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
pub struct World {
    pub(crate) file: Arc<WorldFile>,
    /// For a preset, the hashes of the definitions that earlier releases gave its name.
    earlier: &'static [&'static str],
}

impl World {
    /// The names of the built-in worlds. The first is the default.
    pub fn presets() -> impl Iterator<Item = &'static str> {
        PRESETS.iter().map(|preset| preset.name)
    }

    /// A built-in world.
    pub fn preset(name: &str) -> Result<Self, WorldError> {
        match PRESETS.iter().find(|preset| preset.name == name) {
            Some(preset) => {
                Ok(Self { earlier: preset.earlier, ..Self::read(name, preset.text, Origin::Author, &no_images)? })
            }
            None => Err(WorldError::new(format!("there is no preset called `{name}`"), nearest(name, Self::presets()))),
        }
    }

    /// Reads a world file, and the images that it names, whose paths start from the file's folder.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, WorldError> {
        let path = path.as_ref();
        let text = read_text(path)?;
        let folder = path.parent().unwrap_or(Path::new(""));
        Self::read(&path.display().to_string(), &text, Origin::Author, &|image| ImageFile::read(&locate(folder, image)))
    }

    /// Reads the text of a world file. It opens no files, so for a world with images use [`load`](Self::load).
    pub fn parse(text: &str) -> Result<Self, WorldError> {
        Self::read("world", text, Origin::Author, &no_images)
    }

    pub(crate) fn read(
        file: &str,
        text: &str,
        origin: Origin,
        read_image: ImageReader<'_>,
    ) -> Result<Self, WorldError> {
        let text = plain(file, text)?;
        let read =
            WorldFile::read(&text, origin, read_image).map_err(|mistake| WorldError::at(file, &text, mistake))?;
        Ok(Self::of(read))
    }

    fn of(file: WorldFile) -> Self {
        Self { file: Arc::new(file), earlier: &[] }
    }

    /// The world's graph with these `expressions` added, and their nodes.
    pub(crate) fn lower(&self, expressions: &[impl AsRef<str>]) -> Result<(Graph, Vec<Id>), WorldError> {
        let (mut scope, mut ids) = (self.file.scope.clone(), Vec::new());
        for text in expressions {
            let text = plain(EXPRESSION, text.as_ref())?;
            let expression = check_grouping(&text).and_then(|()| Expression::parse(&text, Clone::clone));
            let id = expression.and_then(|expression| scope.lower(&expression));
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
        let coarse = (step > 1).then(|| self.file.reread(step as i32).ok()).flatten();
        coarse.map_or_else(|| self.clone(), |file| Self::of(WorldFile { blocks: self.file.blocks.clone(), ..file }))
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
        let mut all = self.file.blocks.clone();
        for (name, kind, color) in blocks {
            let refusal = |why| WorldError::new(format!("cannot add the block {:?}: {why}", name.as_ref()), None);
            all.add_for_game(name.as_ref(), kind, color).map_err(refusal)?;
        }
        Ok(Self {
            earlier: self.earlier,
            ..Self::of(WorldFile { blocks: all, ..self.file.reread(1).expect(READ_BEFORE) })
        })
    }

    /// Whether this is a preset, and `earlier` is the same preset as an earlier release had it.
    pub(crate) fn corrects(&self, earlier: &Self) -> bool {
        self.earlier.contains(&earlier.file.definition.hash().to_string().as_str())
    }

    pub(crate) fn is_corrected_preset(&self) -> bool {
        !self.earlier.is_empty()
    }

    /// This world file with the blocks that a game has added to `other`.
    pub(crate) fn with_game_blocks_of(&self, other: &Self) -> Self {
        Self::of(WorldFile { blocks: other.file.blocks.clone(), ..self.file.reread(1).expect(READ_BEFORE) })
    }

    pub(crate) fn without_game_blocks(&self) -> Self {
        Self::of(self.file.reread(1).expect(READ_BEFORE))
    }

    pub(crate) fn game_blocks(&self) -> impl ExactSizeIterator<Item = &Block> {
        self.blocks().skip(self.file.own_blocks)
    }

    /// The text of the world file.
    pub fn text(&self) -> &str {
        &self.file.text
    }

    /// The world file's `description`, which may be empty.
    pub fn description(&self) -> &str {
        &self.file.description
    }

    /// The heights of the world's lowest and highest blocks.
    pub fn heights(&self) -> RangeInclusive<i32> {
        self.file.min_y..=self.file.max_y
    }

    /// The height of the sea's highest water block.
    pub fn sea_level(&self) -> i32 {
        self.file.sea_level
    }

    /// The names of the world's inputs and fields.
    pub fn fields(&self) -> impl ExactSizeIterator<Item = &str> {
        self.file.fields.keys().map(String::as_str)
    }

    /// The image files that the world file names, as it writes them.
    pub fn images(&self) -> impl ExactSizeIterator<Item = &str> {
        self.file.inputs.files.keys().map(String::as_str)
    }

    /// Where [`load`](Self::load) finds those images, for a world file in `folder`.
    pub fn image_paths(&self, folder: &Path) -> impl Iterator<Item = PathBuf> {
        self.images().map(|image| locate(folder, image))
    }

    /// The world's blocks, in the order of their ids.
    pub fn blocks(&self) -> impl ExactSizeIterator<Item = &Block> {
        self.file.blocks.all.values()
    }

    /// The block with this id.
    ///
    /// # Panics
    /// If the id comes from another world that has more blocks.
    pub fn block(&self, id: BlockId) -> &Block {
        &self.file.blocks.all[id.index()]
    }

    /// The block whose id has this [`index`](BlockId::index), such as one that a client has sent.
    pub fn nth_block(&self, index: usize) -> Option<&Block> {
        self.file.blocks.all.get_index(index).map(|(_, block)| block)
    }

    /// The id of the block with this name.
    pub fn block_id(&self, name: &str) -> Option<BlockId> {
        self.file.blocks.all.get(name).map(Block::id)
    }

    /// The world's biomes, in the order of their ids. A world that defines none has one, called `default`.
    pub fn biomes(&self) -> impl ExactSizeIterator<Item = &Biome> {
        self.file.biomes.all.values()
    }

    /// The biome with this id.
    ///
    /// # Panics
    /// If the id comes from another world that has more biomes.
    pub fn biome(&self, id: BiomeId) -> &Biome {
        &self.file.biomes.all[id.index()]
    }

    /// The id of the biome with this name.
    pub fn biome_id(&self, name: &str) -> Option<BiomeId> {
        self.file.biomes.all.get(name).map(Biome::id)
    }
}

impl fmt::Debug for World {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("World").field("description", &self.description()).finish_non_exhaustive()
    }
}
