//! From the bytes of a picture or an elevation file to a number for each pixel.
//!
//! `format` tells what a file is, and has the reader of that format give a `picture`. `encoding` says what its samples
//! mean. Errors are text that can follow "cannot read the image:".

mod ascii;
mod bare;
mod encoding;
mod exr;
mod format;
mod gaps;
mod mask;
mod photo;
mod picture;
mod png;
mod tiff;
mod values;

pub use encoding::{Encoding, Reading};
pub use format::Format;
pub use values::Raster;
