//! A template's `replace`.

use std::collections::BTreeSet;

use super::blocks::Blocks;
use super::table::Table;
use crate::field::{Mistake, Spanned, nearest};
use crate::games::built_in;
use crate::rules::State;

const MOST: usize = 256;

#[derive(Default)]
pub struct Replacements {
    all: Vec<Replacement>,
    /// The name of each block that has been asked about.
    met: BTreeSet<String>,
}

struct Replacement {
    old: Spanned<State>,
    new: Vec<(f64, State)>,
    is_used: bool,
}

/// Minecraft's namespace can be left out.
pub fn short(name: &str) -> &str {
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
        if written.len() > MOST || written.iter().all(|(weight, _)| *weight == 0.0) {
            return Err(replace.mistake(key, format!("a block needs 1 to {MOST} replacements with a weight")));
        }
        written.iter().try_for_each(|(_, state)| blocks.check(state))?;
        let new = Vec::from_iter(written.into_iter().map(|(weight, state)| (weight, state.value)));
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

impl Replacements {
    pub fn read(table: &Table<'_>, blocks: &Blocks) -> Result<Self, Mistake> {
        let Some(replace) = table.table("replace")? else { return Ok(Self::default()) };
        if replace.keys().len() > MOST {
            return Err(table.mistake("replace", format!("`replace` can list at most {MOST} blocks")));
        }
        let all = replace.states()?.into_iter().map(|(key, old)| Replacement::read(&replace, &key, old, blocks));
        Ok(Self { all: all.collect::<Result<_, _>>()?, met: BTreeSet::new() })
    }

    /// What a state may become, with the weight of each. The key with the most properties decides.
    pub fn of(&mut self, state: &State) -> Vec<(f64, State)> {
        self.met.insert(short(&state.name).into());
        for replacement in &mut self.all {
            replacement.is_used |= replacement.matches(state);
        }
        let closest = self.all.iter().filter(|it| it.matches(state)).max_by_key(|it| it.old.value.properties.len());
        closest.map_or_else(|| vec![(1.0, state.clone())], |it| it.new.clone())
    }

    /// Refuses a key that has met no block, and so is probably a mistake.
    pub fn check_all_used(&self) -> Result<(), Mistake> {
        let Some(Replacement { old, .. }) = self.all.iter().find(|it| !it.is_used) else { return Ok(()) };
        let name = short(&old.value.name);
        let help = nearest(name, self.met.iter().map(String::as_str).filter(|&other| other != name));
        let help = help.unwrap_or("`terrane check FILE` lists the blocks of a structure file".into());
        Err(Mistake::new(&old.span, format!("the structure has no `{}` to replace", old.value)).help(help))
    }
}
