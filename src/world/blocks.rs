//! `[blocks]`

use indexmap::IndexMap;

use super::table::{Name, Table};
use crate::chunk::BlockId;
use crate::field::Mistake;

const MOST_BLOCKS: usize = 16_384;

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

/// A kind of block that a world has.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Block {
    id: BlockId,
    name: String,
    kind: BlockKind,
    color: Color,
    glows: bool,
}

impl Block {
    /// The block's number in this world's chunks.
    pub fn id(&self) -> BlockId {
        self.id
    }

    /// The block's name in the world file.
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
}

const BUILT_IN: [(&str, BlockKind, Color); 3] = [
    ("air", BlockKind::Air, [0xc4, 0xdc, 0xf0]),
    ("stone", BlockKind::Solid, [0x85, 0x84, 0x82]),
    ("water", BlockKind::Liquid, [0x24, 0x62, 0x9e]),
];

/// A world's blocks: the built-in ones, then the rest by name, so that their order in the file changes no id.
#[derive(Debug)]
pub struct Blocks(pub IndexMap<String, Block>);

impl Blocks {
    pub fn read(root: &Table<'_>) -> Result<Self, Mistake> {
        let mut blocks = Self(IndexMap::new());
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
        let id = BlockId(self.0.len() as u16);
        self.0.insert(name.into(), Block { id, name: name.into(), kind, color, glows: false });
    }

    /// A block is a colour, or a table.
    fn define(&mut self, blocks: &Table<'_>, name: &str) -> Result<(), Mistake> {
        let built_in = self.0.contains_key(name);
        if !built_in {
            self.add(name, BlockKind::Solid, BUILT_IN[1].2);
            blocks.note(name, "block".into());
        }
        let block = &mut self.0[name];
        let Ok(Some(table)) = blocks.table(name) else {
            block.color = blocks.unnoted(name)?.unwrap_or(block.color);
            return Ok(());
        };
        table.allow(&["color", "kind", "glows"])?;
        block.color = table.unnoted("color")?.unwrap_or(block.color);
        block.glows = table.unnoted("glows")?.unwrap_or(false);
        if built_in {
            return table.forbid("kind", "cannot be changed for a built-in block");
        }
        use BlockKind::*;
        block.kind =
            table.choice("kind", &[("solid", Solid), ("liquid", Liquid), ("leaves", Leaves), ("plant", Plant)])?;
        Ok(())
    }

    pub fn find(&self, name: &Name) -> Result<BlockId, Mistake> {
        self.0.get(&name.value).map(Block::id).ok_or_else(|| {
            let mistake = Mistake::unknown(&name.span, "block", &name.value, self.0.keys().map(String::as_str));
            if mistake.help.is_some() { mistake } else { mistake.help("define it under `[blocks]`") }
        })
    }

    /// Panics on an id that a plug-in took from another world.
    #[inline]
    pub fn check(&self, block: BlockId) {
        assert!(block.index() < self.0.len(), "{block:?} is not a block of this world");
    }

    #[inline]
    pub fn kind(&self, block: BlockId) -> BlockKind {
        self.0[block.index()].kind
    }
}
