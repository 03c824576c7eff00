//! What each block of a structure becomes in a world: replaced, turned, flooded and filled with loot.

use indexmap::IndexMap;

use super::blocks::Blocks;
use super::contents;
use super::structure::{Entry, VOID_NAMES};
use super::table::Table;
use crate::chunk::BlockId;
use crate::field::{Mistake, Spanned, nearest};
use crate::games::{Direction, built_in, is_container, minecraft, turned};
use crate::rules::{BlockKind, BlockShape, Cell, Choice, Loot, LootTable, State, Turn, Turns, Weighted};

const MOST_REPLACEMENTS: usize = 256;

/// For the structures of one feature.
pub struct Cells<'a> {
    table: &'a Table<'a>,
    blocks: &'a Blocks,
    pub tables: &'a IndexMap<String, LootTable>,
    turns: Turns,
    is_in_water: bool,
    /// For the containers that are empty.
    loot: Option<Loot>,
    replacements: Vec<Replacement>,
    /// The name of each block that has come up.
    met: Vec<String>,
    has_container: bool,
}

/// One key of `replace`.
struct Replacement {
    old: Spanned<State>,
    new: Vec<(f64, State)>,
    is_used: bool,
}

/// Minecraft's namespace can be left out.
fn short(name: &str) -> &str {
    name.strip_prefix("minecraft:").unwrap_or(name)
}

impl Replacement {
    /// Its value is a block, or a table of blocks with their weights.
    fn read(replace: &Table<'_>, key: &str, old: Spanned<State>, blocks: &Blocks) -> Result<Self, Mistake> {
        let mut written = Vec::new();
        match replace.table(key) {
            Ok(Some(weights)) => {
                for (key, state) in weights.states()? {
                    let weight: f64 = weights.unnoted(&key)?.expect("it is one of the keys");
                    weights.check(&key, &weight, &(0.0..=1e9))?;
                    written.push((weight, state));
                }
            }
            _ => written.push((1.0, replace.unnoted(key)?.expect("it is one of the keys"))),
        }
        if written.len() > MOST_REPLACEMENTS || written.iter().all(|(weight, _)| *weight == 0.0) {
            return Err(
                replace.mistake(key, format!("a block needs 1 to {MOST_REPLACEMENTS} replacements with a weight"))
            );
        }
        let mut new = Vec::new();
        for (weight, mut state) in written {
            // Among a game's blocks, a name that the world does not define is the game's.
            let games = Spanned {
                value: State { name: minecraft::with_namespace(&state.value.name), ..state.value.clone() },
                span: state.span.clone(),
            };
            match blocks.check(&state) {
                Err(_) if blocks.check(&games).is_ok() => state = games,
                checked => checked?,
            }
            new.push((weight, state.value));
        }
        let texts = Vec::from_iter(new.iter().map(|(weight, state)| format!("{state} = {weight}")));
        replace.note(&old.value.to_string(), texts.join(", "));
        Ok(Self { old, new, is_used: false })
    }

    fn matches(&self, state: &State) -> bool {
        let old = &self.old.value;
        let is_same =
            short(&old.name) == short(&state.name) || built_in(old).is_some_and(|it| Some(it) == built_in(state));
        is_same && state.has_properties_of(old)
    }
}

impl<'a> Cells<'a> {
    pub fn new(
        table: &'a Table<'a>,
        blocks: &'a Blocks,
        tables: &'a IndexMap<String, LootTable>,
        turns: Turns,
        is_in_water: bool,
    ) -> Result<Self, Mistake> {
        let mut replacements = Vec::new();
        if let Some(replace) = table.table("replace")? {
            for (key, old) in replace.states()? {
                replacements.push(Replacement::read(&replace, &key, old, blocks)?);
            }
        }
        if replacements.len() > MOST_REPLACEMENTS {
            return Err(table.mistake("replace", format!("`replace` can list at most {MOST_REPLACEMENTS} blocks")));
        }
        let loot = contents::loot(table, tables)?;
        Ok(Self {
            table,
            blocks,
            tables,
            turns,
            is_in_water,
            loot,
            replacements,
            met: Vec::new(),
            has_container: false,
        })
    }

    pub fn drawn(&mut self, state: &Spanned<State>) -> Result<Cell, Mistake> {
        self.blocks.check(state)?;
        let cell = self.imported(&Entry::of(state.value.clone()))?;
        Ok(Cell { needs_foundation: true, ..cell })
    }

    pub fn imported(&mut self, Entry { state, chance, yields }: &Entry) -> Result<Cell, Mistake> {
        self.met.push(short(&state.name).into());
        let matching = self.replacements.iter_mut().filter(|it| it.matches(state));
        let closest = matching.map(|it| (it.is_used = true, it).1).max_by_key(|it| it.old.value.properties.len());
        let all = closest.map_or_else(|| vec![(1.0, state.clone())], |it| it.new.clone());
        let (share, total) = (f64::from(*chance) / f64::from(Entry::ALWAYS), all.iter().map(|it| it.0).sum::<f64>());
        let mut choices = vec![(total * (1.0 - share), None)];
        for (weight, new) in all {
            choices.push((weight * share, self.choice(state, new)?));
        }
        let traits = self.blocks.traits(state);
        let is_container = is_container(state, traits.shape);
        self.has_container |= is_container;
        let partner = match state.get("facing").and_then(Direction::named) {
            _ if state.is("half", "upper") => Direction::Down.offset(),
            Some(facing) if state.is("part", "head") => facing.opposite().offset(),
            _ => [0; 3],
        };
        Ok(Cell {
            choices: Weighted::new(choices).expect("some weight is above 0"),
            yields: *yields,
            needs_foundation: built_in(state).is_none() && traits.kind == BlockKind::Solid,
            partner,
            entity: None,
            loot: self.loot.clone().filter(|_| is_container),
        })
    }

    /// The block `new` in the place of `old`, whose properties it takes where they fit it.
    fn choice(&self, old: &State, mut new: State) -> Result<Option<Choice>, Mistake> {
        if VOID_NAMES.contains(&short(&new.name)) {
            return Ok(None);
        }
        let [old_shape, shape] = [old, &new].map(|state| self.blocks.traits(state).shape);
        let is_alike = short(&old.name) == short(&new.name) || (shape == old_shape && shape != BlockShape::Cube);
        let facts = minecraft::facts(&new).filter(|_| new.namespace().is_some() || !new.properties.is_empty());
        for (key, value) in &old.properties {
            if new.get(key).is_none() && facts.map_or(is_alike, |facts| facts.takes(key, value)) {
                new = new.with(key, value);
            }
        }
        let soaked = match facts {
            _ if !self.is_in_water => new.clone(),
            _ if built_in(&new) == Some(BlockId::AIR) => State::named("water"),
            Some(facts) if facts.takes("waterlogged", "true") && !new.is("type", "double") => {
                new.clone().with("waterlogged", true)
            }
            _ => new.clone(),
        };
        let keeps_entity = is_alike || (is_container(old, old_shape) && is_container(&new, shape));
        Ok(Some(Choice { dry: self.ids(&new)?, wet: self.ids(&soaked)?, keeps_entity }))
    }

    /// Only the turns that can occur take up ids. The others repeat one of those.
    fn ids(&self, state: &State) -> Result<[BlockId; Turn::COUNT], Mistake> {
        let mut ids = None;
        for turn in self.turns.all() {
            let id = self.blocks.id(&turned(state, turn), &self.table.span)?;
            ids.get_or_insert([id; Turn::COUNT])[turn.index()] = id;
        }
        Ok(ids.expect("some turn can occur"))
    }

    /// Refuses a `loot` or a key of `replace` that has met no block, and so is probably a mistake.
    pub fn check_all_used(mut self) -> Result<(), Mistake> {
        if !self.has_container {
            self.table.forbid("loot", "has no effect, since the structure has no chest or barrel")?;
        }
        let Some(Replacement { old, .. }) = self.replacements.iter().find(|it| !it.is_used) else { return Ok(()) };
        self.met.sort();
        self.met.dedup();
        let others = self.met.iter().map(String::as_str).filter(|&name| name != short(&old.value.name));
        let help = nearest(short(&old.value.name), others);
        Err(Mistake { help, ..Mistake::new(&old.span, format!("the structure has no `{}` to replace", old.value)) })
    }
}
