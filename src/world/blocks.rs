//! `[blocks]`

use super::table::{Name, Table};
use crate::chunk::BlockId;
use crate::field::Mistake;
use crate::rules::{BUILT_IN, Block, BlockKind, BlockList, BlockTable};

const MOST_BLOCKS: usize = 16_384;

/// Games agree on what falls, so `red_sand` and `gravel` need not say it. Minecraft's soul sand stays put.
fn falls_by_default(name: &str) -> bool {
    name != "soul_sand"
        && name.rsplit('_').next().is_some_and(|word| ["sand", "gravel"].contains(&word.to_lowercase().as_str()))
}

impl BlockTable {
    pub(super) fn read(root: &Table<'_>) -> Result<Self, Mistake> {
        let mut blocks = Self::default();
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

    /// The blocks that `key` lists, or else the `default` ones.
    pub(super) fn list(&self, table: &Table<'_>, key: &str, default: &[&str]) -> Result<BlockList, Mistake> {
        table.some_names(key, default)?.iter().map(|name| self.find(name)).collect::<Result<_, _>>().map(BlockList)
    }

    pub(super) fn find(&self, name: &Name) -> Result<BlockId, Mistake> {
        self.all.get(&name.value).map(Block::id).ok_or_else(|| {
            let mistake = Mistake::unknown(&name.span, "block", &name.value, self.all.keys().map(String::as_str));
            if mistake.help.is_some() { mistake } else { mistake.help("define it under `[blocks]`") }
        })
    }
}
