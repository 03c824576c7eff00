//! `[blocks]`, and the blocks that a game adds.

use indexmap::IndexMap;

use super::table::{Name, Table};
use crate::chunk::BlockId;
use crate::field::Mistake;

const MOST_BLOCKS: usize = 16_384;

/// With a game's own. That leaves the greatest id free, to mark the edges of a column while it is built.
const MOST_IDS: usize = u16::MAX as usize;

/// Red, green and blue, in sRGB.
pub type Color = [u8; 3];

/// The three or four channels of a colour with one or two hex digits for each.
pub fn hex_channels(digits: &str) -> Option<Vec<u8>> {
    let nibbles: Vec<u8> = digits.chars().map(|digit| Some(digit.to_digit(16)? as u8)).collect::<Option<_>>()?;
    match nibbles.len() {
        3 | 4 => Some(nibbles.iter().map(|nibble| nibble * 17).collect()),
        6 | 8 => Some(nibbles.chunks(2).map(|pair| pair[0] * 16 + pair[1]).collect()),
        _ => None,
    }
}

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
    id: BlockId,
    name: String,
    kind: BlockKind,
    color: Color,
    glows: bool,
    falls: bool,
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

/// Games agree on what falls, so `red_sand` and `gravel` need not say it. Minecraft's soul sand stays put.
fn falls_by_default(name: &str) -> bool {
    name != "soul_sand"
        && name.rsplit('_').next().is_some_and(|word| ["sand", "gravel"].contains(&word.to_lowercase().as_str()))
}

const BUILT_IN: [(&str, BlockKind, Color); 3] = [
    ("air", BlockKind::Air, [0xc4, 0xdc, 0xf0]),
    ("stone", BlockKind::Solid, [0x85, 0x84, 0x82]),
    ("water", BlockKind::Liquid, [0x24, 0x62, 0x9e]),
];

/// A world's blocks: the built-in ones, then the file's by name, so that their order there changes no id, and then
/// a game's in its own order.
#[derive(Clone, Debug)]
pub struct Blocks {
    pub all: IndexMap<String, Block>,
}

impl Blocks {
    pub fn read(root: &Table<'_>) -> Result<Self, Mistake> {
        let mut blocks = Self { all: IndexMap::new() };
        for (name, kind, color) in BUILT_IN {
            blocks.add(name, kind, color);
        }
        let Some(table) = root.table("blocks")? else { return Ok(blocks) };
        let mut names = table.names("block")?;
        if let Some(name) = names.get(MOST_BLOCKS - BUILT_IN.len()) {
            return Err(Mistake::new(&name.span, format!("a world can have at most {MOST_BLOCKS} blocks")));
        }
        names.sort_by(|a, b| a.value.cmp(&b.value));
        for name in names {
            blocks.define(&table, &name.value)?;
        }
        Ok(blocks)
    }

    fn add(&mut self, name: &str, kind: BlockKind, color: Color) {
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

    /// A block is a colour, or a table.
    fn define(&mut self, blocks: &Table<'_>, name: &str) -> Result<(), Mistake> {
        let built_in = self.all.contains_key(name);
        if !built_in {
            self.add(name, BlockKind::Solid, BUILT_IN[1].2);
            blocks.note(name, "block".into());
        }
        let block = &mut self.all[name];
        let Ok(Some(table)) = blocks.table(name) else {
            block.color = blocks.unnoted(name)?.unwrap_or(block.color);
            block.falls = falls_by_default(name);
            return Ok(());
        };
        table.allow(&["color", "kind", "glows", "falls"])?;
        block.color = table.unnoted("color")?.unwrap_or(block.color);
        block.glows = table.unnoted("glows")?.unwrap_or(false);
        if built_in {
            let fixed = |key| table.forbid(key, "cannot be changed for a built-in block");
            return fixed("kind").and_then(|()| fixed("falls"));
        }
        block.kind = table.choice("kind", &BlockKind::NAMED)?;
        if block.kind != BlockKind::Solid {
            return table.forbid("falls", "is for solid blocks");
        }
        block.falls = table.or("falls", falls_by_default(name))?;
        Ok(())
    }

    pub fn find(&self, name: &Name) -> Result<BlockId, Mistake> {
        self.all.get(&name.value).map(Block::id).ok_or_else(|| {
            let mistake = Mistake::unknown(&name.span, "block", &name.value, self.all.keys().map(String::as_str));
            if mistake.help.is_some() { mistake } else { mistake.help("define it under `[blocks]`") }
        })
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
