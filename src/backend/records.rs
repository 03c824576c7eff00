//! What a backend hands back.

use std::ops::Deref;

use crate::brick::VERTEX_WORDS;
use crate::field::Program;

/// A launch's result, in memory that goes back to its backend when this is dropped. It may be longer than needed.
pub(crate) struct Records(Box<dyn AsRef<[u32]> + Send>);

impl Records {
    pub fn new(words: impl AsRef<[u32]> + Send + 'static) -> Self {
        Self(Box::new(words))
    }
}

impl Deref for Records {
    type Target = [u32];

    fn deref(&self) -> &[u32] {
        (*self.0).as_ref()
    }
}

/// The shape of a column's record: the bits of each value, then each mask, whose bit `n` is the truth at the `n`th
/// height. Floats per block would be 32 times as much to move. A GPU may add the number of the column's
/// runs, and those runs.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RecordLayout {
    pub values: usize,
    pub masks: usize,
    /// It is even, so that the host can read two at a time.
    pub mask_words: usize,
    /// 0, or [`Self::RUN_WORDS`].
    pub run_words: usize,
}

impl RecordLayout {
    /// Room for nearly any column. The host builds those that have more runs.
    pub const RUN_WORDS: usize = 32;

    pub fn new(program: &Program, layers: usize) -> Self {
        Self { values: program.values(), masks: program.masks, mask_words: 2 * layers.div_ceil(64), run_words: 0 }
    }

    /// The layout on a device that builds columns where it can.
    pub fn with_runs(program: &Program, layers: usize) -> Self {
        Self { run_words: if program.rulebook.is_some() { Self::RUN_WORDS } else { 0 }, ..Self::new(program, layers) }
    }

    pub fn words(&self) -> usize {
        self.values + self.masks * self.mask_words + self.run_words
    }
}

/// The surface in a brick.
pub(crate) struct Triangles {
    words: Records,
    vertices: usize,
    triangles: usize,
}

impl Triangles {
    pub(super) fn new(words: Records, vertices: usize, triangles: usize) -> Self {
        Self { words, vertices, triangles }
    }

    /// The bits of its vertices, and then its triangles.
    pub fn words(&self) -> &[u32] {
        &self.words[..self.vertices * VERTEX_WORDS + 3 * self.triangles]
    }

    /// Each vertex's position and normal, and each triangle's vertices.
    pub fn parts(&self) -> (&[[[f32; 3]; 2]], &[[u32; 3]]) {
        let (vertices, rest) = self.words().split_at(self.vertices * VERTEX_WORDS);
        (bytemuck::cast_slice(vertices), rest.as_chunks().0)
    }
}
