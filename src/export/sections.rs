//! A chunk as cubes of 16 blocks a side, which is how both games hold it.

use crate::chunk::{CHUNK_SIDE, COLUMNS, Chunk};

pub const SECTION: usize = CHUNK_SIDE * COLUMNS;

/// Marks a block that is the same as the one beneath, and a target that a section has not met.
const NONE: u16 = u16::MAX;

#[derive(Default)]
pub struct Sections {
    /// Each block's place in a palette, with x fastest, then z, then y. All above these is air.
    pub blocks: Vec<u16>,
    /// By place in the palette, the place among a section's own targets.
    local: Vec<u16>,
}

impl Sections {
    /// Takes `chunk`, whose lowest block is this many `above` the floor of the lowest section. `places` are those of a
    /// [`Palette`](super::palette::Palette).
    pub fn load(&mut self, chunk: &Chunk, above: usize, places: &[u16]) {
        let top = chunk.packed().1.iter().filter(|run| places[run.block.index()] != 0).map(|run| run.end).max();
        self.blocks.clear();
        self.blocks.resize(top.map_or(0, |top| (above + usize::from(top)).div_ceil(CHUNK_SIDE)) * SECTION, NONE);
        // Marking where each run starts and then sweeping upward, layer by layer, keeps to the order of memory.
        for (column, (_, runs)) in chunk.packed_columns().enumerate() {
            let starts = [0].into_iter().chain(runs.iter().map(|run| usize::from(run.end)));
            for (start, place) in starts.zip(runs.iter().map(|run| places[run.block.index()]).chain([0])) {
                if let Some(block) = self.blocks.get_mut((above + start) * COLUMNS + column) {
                    *block = place;
                }
            }
        }
        let mut beneath = &[0; COLUMNS];
        for layer in self.blocks.as_chunks_mut::<COLUMNS>().0 {
            layer
                .iter_mut()
                .zip(beneath)
                .for_each(|(block, &under)| *block = if *block == NONE { under } else { *block });
            beneath = layer;
        }
        self.local.resize(places.len(), NONE);
    }

    /// The number of sections up to the last that is not all air.
    pub fn count(&self) -> usize {
        self.blocks.len() / SECTION
    }

    /// Returns the targets that a section has, and writes each block's place among those.
    pub fn index(&mut self, section: usize, indexes: &mut [u16; SECTION]) -> Vec<u16> {
        let mut found = Vec::new();
        for (index, &place) in indexes.iter_mut().zip(&self.blocks[section * SECTION..]) {
            let local = &mut self.local[usize::from(place)];
            if *local == NONE {
                *local = found.len() as u16;
                found.push(place);
            }
            *index = *local;
        }
        found.iter().for_each(|&place| self.local[usize::from(place)] = NONE);
        found
    }
}
