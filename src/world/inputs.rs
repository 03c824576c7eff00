//! `[inputs.NAME]`: 2D fields that come from outside the expression language.

use std::collections::BTreeMap;
use std::io::{self, Cursor};
use std::sync::Arc;

use indexmap::IndexMap;

use super::image::{self, Image, Outside};
use super::image_file::ImageFile;
use super::setting::Each;
use super::table::{Name, Table};
use crate::chunk::COORDINATE_LIMIT;
use crate::field::Mistake;

/// In all of a world's images: four of the largest. Each takes two bytes, however small its file is.
const MOST_PIXELS: u64 = 1 << 30;

/// Reads the image that a world file calls by this name.
pub type ImageReader<'a> = &'a dyn Fn(&str) -> io::Result<Arc<ImageFile>>;

pub enum Source {
    Image(Arc<Image>),
    Plugin,
}

pub struct Inputs {
    pub sources: IndexMap<String, Source>,
    /// The image files by the names that the world file gives them, for a saved world to keep.
    pub files: BTreeMap<String, Arc<ImageFile>>,
}

/// Inputs whose images have yet to be decoded. That is slow, so it comes after every other check of a world file.
#[derive(Default)]
pub struct Undecoded<'a> {
    /// `None` for a plug-in.
    sources: IndexMap<String, Option<Placed<'a>>>,
    files: BTreeMap<String, Arc<ImageFile>>,
    pixels: u64,
}

struct Placed<'a> {
    table: Table<'a>,
    file: Name,
    center: [i32; 2],
    scale: f64,
    outside: Outside,
}

fn unreadable(file: &Name, why: impl ToString) -> Mistake {
    Mistake::new(&file.span, format!("cannot read the image `{}`: {}", file.value, why.to_string()))
}

impl<'a> Undecoded<'a> {
    pub fn add(&mut self, name: &Name, table: Table<'a>, read_image: ImageReader<'_>) -> Result<usize, Mistake> {
        let placed = if table.choice("kind", &[("image", false), ("plugin", true)])? {
            table.allow(&["kind"]).map(|()| None)?
        } else {
            Some(self.image(table, read_image)?)
        };
        Ok(self.sources.insert_full(name.value.clone(), placed).0)
    }

    fn image(&mut self, table: Table<'a>, read_image: ImageReader<'_>) -> Result<Placed<'a>, Mistake> {
        table.allow(&["kind", "file", "scale", "center", "outside"])?;
        let file: Name = table.unnoted("file")?.ok_or_else(|| table.missing("file"))?;
        if !self.files.contains_key(&file.value) {
            if file.value.contains(char::is_control) {
                let message =
                    format!("`{}` has a control character, which a backslash has made", file.value.escape_debug());
                return Err(Mistake::new(&file.span, message).help("write a path with `/`"));
            }
            let read = read_image(&file.value).map_err(|error| unreadable(&file, error))?;
            let (width, height) =
                image::open(Cursor::new(&read.bytes)).map_err(|why| unreadable(&file, why))?.info().size();
            self.pixels += u64::from(width) * u64::from(height);
            if self.pixels > MOST_PIXELS {
                return Err(Mistake::new(&file.span, format!("a world's images can have {MOST_PIXELS} pixels in all")));
            }
            self.files.insert(file.value.clone(), read);
        }
        let Each(center) = table.or("center", Each([0, 0]))?;
        center.iter().try_for_each(|block| table.check("center", block, &(-COORDINATE_LIMIT..=COORDINATE_LIMIT)))?;
        let outside = table
            .choice("outside", &[("edge", Outside::Edge), ("repeat", Outside::Repeat), ("black", Outside::Black)])?;
        Ok(Placed { scale: table.number("scale", 0.01..=100_000.0, Some(1.0))?, table, file, center, outside })
    }

    pub fn decode(self) -> Result<Inputs, Mistake> {
        let mut sources = IndexMap::new();
        for (name, placed) in self.sources {
            let Some(Placed { table, file, center, scale, outside }) = placed else {
                sources.insert(name, Source::Plugin);
                continue;
            };
            let (pixels, summary) = self.files[&file.value].decode().map_err(|why| unreadable(&file, why))?;
            // What decides chunks is the picture, not the file's name or its compression.
            table.note("file", summary);
            sources.insert(name, Source::Image(Arc::new(Image::new(pixels, center, scale, outside))));
        }
        Ok(Inputs { sources, files: self.files })
    }
}
