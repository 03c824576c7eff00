//! Where the blocks of a structure lie, whatever they are in a world.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;

use crate::chunk::BlockEntity;

/// Positions count from the lowest north-west corner, and are in the order x, y, z.
#[derive(Debug)]
pub struct Layout {
    pub size: [i32; 3],
    /// Along each axis, the positions from the first to the last that is not void.
    pub filled: [Range<i32>; 3],
    /// Where each column's pieces start, x fastest, and where the last one's end.
    starts: Vec<u32>,
    pieces: Vec<Piece>,
    /// By x, z and y, so that those of a column are together.
    pub entities: BTreeMap<[i32; 3], Arc<BlockEntity>>,
    /// The layers that may be left out, each with its chance to be there. Those above then sink into its place.
    pub layer_chances: Vec<(i32, f32)>,
}

/// A run of one entry of the structure's palette.
#[derive(Clone, Debug)]
pub struct Piece {
    pub layers: Range<u16>,
    pub entry: u16,
}

impl Layout {
    /// The mark of a position that the structure leaves as it is.
    pub const VOID: u16 = 0;

    pub const LONGEST_SIDE: u32 = 1024;
    pub const MOST_BLOCKS: usize = 1 << 27;

    /// Each takes six bytes, however small its file is.
    pub const MOST_PIECES: usize = 1 << 24;

    /// `marks` have y fastest, then x. Each is [`Self::VOID`], or one more than a place in the palette. It is `None` if
    /// they make too many pieces.
    pub fn new(size: [i32; 3], marks: &[u16]) -> Option<Self> {
        let (mut starts, mut pieces, mut ends) = (vec![0], Vec::new(), [size, [0; 3]]);
        for (column, index) in marks.chunks(size[1] as usize).zip(0..) {
            let mut bottom = 0;
            for run in column.chunk_by(u16::eq) {
                let layers = bottom..bottom + run.len() as u16;
                bottom = layers.end;
                if run[0] != Self::VOID {
                    let [x, z] = [index % size[0], index / size[0]];
                    let own = [[x, layers.start.into(), z], [x + 1, layers.end.into(), z + 1]];
                    ends = [[0, 1, 2].map(|n| ends[0][n].min(own[0][n])), [0, 1, 2].map(|n| ends[1][n].max(own[1][n]))];
                    pieces.push(Piece { layers, entry: run[0] - 1 });
                }
            }
            starts.push(Some(pieces.len()).filter(|&count| count <= Self::MOST_PIECES)? as u32);
        }
        pieces.shrink_to_fit();
        let filled = [0, 1, 2].map(|axis| ends[0][axis]..ends[1][axis]);
        Some(Self { size, filled, starts, pieces, entities: BTreeMap::new(), layer_chances: Vec::new() })
    }

    /// Renumbers its pieces for a palette of only the entries that they use, and says which of the `entries` those are.
    pub fn drop_unused(&mut self, entries: usize) -> Vec<bool> {
        let mut used = vec![false; entries];
        self.pieces.iter().for_each(|piece| used[usize::from(piece.entry)] = true);
        let places = Vec::from_iter(
            used.iter().scan(0, |count, &is_used| Some(std::mem::replace(count, *count + u16::from(is_used)))),
        );
        self.pieces.iter_mut().for_each(|piece| piece.entry = places[usize::from(piece.entry)]);
        used
    }

    /// About the memory that it takes.
    pub fn bytes(&self) -> usize {
        size_of_val(&*self.starts)
            + size_of_val(&*self.pieces)
            + self.entities.values().map(|it| it.bytes()).sum::<usize>()
    }

    pub fn pieces(&self) -> &[Piece] {
        &self.pieces
    }

    /// From the bottom up. A column outside the structure has none.
    pub fn column(&self, [x, z]: [i32; 2]) -> &[Piece] {
        if !(0..self.size[0]).contains(&x) || !(0..self.size[2]).contains(&z) {
            return &[];
        }
        let index = (z * self.size[0] + x) as usize;
        &self.pieces[self.starts[index] as usize..self.starts[index + 1] as usize]
    }
}
