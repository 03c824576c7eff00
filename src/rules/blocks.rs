//! A world's kinds of block.

use indexmap::IndexMap;

use crate::chunk::BlockId;

/// With a game's own. That leaves the greatest id free, to mark the edges of a column while it is built.
const MOST_IDS: usize = u16::MAX as usize;

/// Red, green and blue, in sRGB.
pub type Color = [u8; 3];

/// How a block behaves towards features, queries and pictures.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BlockKind {
    /// Nothing. Only `air` is of this kind.
    Air,
    /// Rock, soil or wood.
    Solid,
    /// Water or lava.
    Liquid,
    /// Foliage, which trunks grow through.
    Leaves,
    /// Something slight that stands on the ground, such as grass or a flower.
    Plant,
}

impl BlockKind {
    /// The kinds that a new block can have, by their names in files. The first is the default.
    pub(crate) const NAMED: [(&str, Self); 4] =
        [("solid", Self::Solid), ("liquid", Self::Liquid), ("leaves", Self::Leaves), ("plant", Self::Plant)];

    pub(crate) fn name(self) -> &'static str {
        Self::NAMED.iter().find(|named| named.1 == self).map_or("air", |named| named.0)
    }
}

/// A kind of block that a world has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    pub(crate) id: BlockId,
    pub(crate) name: String,
    pub(crate) kind: BlockKind,
    pub(crate) color: Color,
    pub(crate) glows: bool,
    pub(crate) falls: bool,
}

impl Block {
    /// The block's number in this world's chunks.
    pub fn id(&self) -> BlockId {
        self.id
    }

    /// The block's name.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// How the block behaves.
    pub fn kind(&self) -> BlockKind {
        self.kind
    }

    /// The block's red, green and blue in pictures.
    pub fn color(&self) -> [u8; 3] {
        self.color
    }

    /// Whether pictures show the block as lit from within.
    pub fn glows(&self) -> bool {
        self.glows
    }

    /// Whether a game drops the block when nothing holds it up, as it does sand. It is never generated over a gap.
    pub fn falls(&self) -> bool {
        self.falls
    }

    /// Whether a block that falls would fall through this one.
    pub(crate) fn is_gap(&self) -> bool {
        matches!(self.kind, BlockKind::Air | BlockKind::Liquid | BlockKind::Plant)
    }
}

pub const BUILT_IN: [(&str, BlockKind, Color); 3] = [
    ("air", BlockKind::Air, [0xc4, 0xdc, 0xf0]),
    ("stone", BlockKind::Solid, [0x85, 0x84, 0x82]),
    ("water", BlockKind::Liquid, [0x24, 0x62, 0x9e]),
];

/// A world's blocks: the built-in ones, then the file's by name, so that their order there changes no id, and then
/// a game's in its own order.
#[derive(Clone, Debug, Default)]
pub struct BlockTable {
    pub all: IndexMap<String, Block>,
}

impl BlockTable {
    pub fn add(&mut self, name: &str, kind: BlockKind, color: Color) {
        let id = BlockId(self.all.len() as u16);
        self.all.insert(name.into(), Block { id, name: name.into(), kind, color, glows: false, falls: false });
    }

    pub fn add_for_game(&mut self, name: &str, kind: BlockKind, color: Color) -> Result<(), String> {
        if name.is_empty() || name.contains(char::is_control) {
            Err("a name cannot be empty or have control characters".into())
        } else if self.all.contains_key(name) {
            Err("the world has one of that name already".into())
        } else if kind == BlockKind::Air {
            Err("only `air` is of the kind `Air`".into())
        } else if self.all.len() == MOST_IDS {
            Err(format!("a world can have at most {MOST_IDS} blocks"))
        } else {
            self.add(name, kind, color);
            Ok(())
        }
    }

    /// Panics on an id that a plug-in took from another world.
    #[inline]
    pub fn check(&self, block: BlockId) {
        assert!(block.index() < self.all.len(), "{block:?} is not a block of this world");
    }

    #[inline]
    pub fn kind(&self, block: BlockId) -> BlockKind {
        self.all[block.index()].kind
    }

    #[inline]
    pub fn falls(&self, block: BlockId) -> bool {
        self.all[block.index()].falls
    }

    #[inline]
    pub fn is_gap(&self, block: BlockId) -> bool {
        self.all[block.index()].is_gap()
    }
}

/// Blocks that a feature accepts. An empty list accepts all.
#[derive(Clone, Debug)]
pub struct BlockList(pub Vec<BlockId>);

impl BlockList {
    pub fn accepts_all(&self) -> bool {
        self.0.is_empty()
    }

    #[inline]
    pub fn accepts(&self, block: BlockId) -> bool {
        self.0.is_empty() || self.0.contains(&block)
    }
}
