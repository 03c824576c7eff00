//! `[inputs.NAME]`: 2D fields that come from outside the expression language.

use std::collections::BTreeMap;
use std::io;
use std::sync::Arc;

use indexmap::IndexMap;

use super::image::{Image, Outside, Pixels};
use super::setting::Each;
use super::table::{Name, Table};
use crate::chunk::COORDINATE_LIMIT;
use crate::field::Mistake;

/// Reads the image that a world file calls by this name.
pub type ImageReader<'a> = &'a dyn Fn(&str) -> io::Result<Vec<u8>>;

pub enum Source {
    Image(Arc<Image>),
    Plugin,
}

#[derive(Default)]
pub struct Inputs {
    pub sources: IndexMap<String, Source>,
    /// The image files by the names that the world file gives them, for a saved world to keep.
    pub files: BTreeMap<String, Vec<u8>>,
    /// Their pixels and summaries, so that one which several inputs name is decoded once.
    decoded: BTreeMap<String, (Arc<Pixels>, String)>,
}

impl Inputs {
    pub fn add(&mut self, name: &Name, table: &Table<'_>, read_image: ImageReader<'_>) -> Result<usize, Mistake> {
        let source = if table.choice("kind", &[("image", false), ("plugin", true)])? {
            table.allow(&["kind"])?;
            Source::Plugin
        } else {
            Source::Image(Arc::new(self.image(table, read_image)?))
        };
        Ok(self.sources.insert_full(name.value.clone(), source).0)
    }

    fn image(&mut self, table: &Table<'_>, read_image: ImageReader<'_>) -> Result<Image, Mistake> {
        table.allow(&["kind", "file", "scale", "center", "outside"])?;
        let file: Name = table.unnoted("file")?.ok_or_else(|| table.missing("file"))?;
        let unreadable =
            |why: String| Mistake::new(&file.span, format!("cannot read the image `{}`: {why}", file.value));
        if !self.decoded.contains_key(&file.value) {
            let bytes = read_image(&file.value).map_err(|error| unreadable(error.to_string()))?;
            let pixels = Pixels::decode(&bytes).map_err(unreadable)?;
            let summary = pixels.summary();
            self.decoded.insert(file.value.clone(), (pixels.into(), summary));
            self.files.insert(file.value.clone(), bytes);
        }
        // What decides chunks is the picture, not the file's name or its compression.
        let (pixels, summary) = self.decoded[&file.value].clone();
        table.note("file", summary);

        let Each(center) = table.or("center", Each([0, 0]))?;
        center.iter().try_for_each(|block| table.check("center", block, &(-COORDINATE_LIMIT..=COORDINATE_LIMIT)))?;
        let outside = table
            .choice("outside", &[("edge", Outside::Edge), ("repeat", Outside::Repeat), ("black", Outside::Black)])?;
        Ok(Image::new(pixels, center, table.number("scale", 0.01..=100_000.0, Some(1.0))?, outside))
    }
}
