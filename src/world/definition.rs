//! What a world file says, with the way it was written taken out.

use std::collections::{BTreeMap, BTreeSet};

/// Each setting that decides chunks, by its dotted key. Comments, spacing and colours are not among them. Nor are
/// settings at their default, so a later release can add keys without changing any existing definition.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Definition(BTreeMap<String, String>);

impl Definition {
    pub(super) fn insert(&mut self, key: String, value: String) {
        self.0.insert(key, value);
    }

    pub fn settings(&self) -> impl Iterator<Item = (&String, &String)> {
        self.0.iter()
    }

    /// Tells it from any other.
    pub fn hash(&self) -> blake3::Hash {
        blake3::hash(&serde_json::to_vec(&self.0).expect("the keys are text"))
    }

    /// A sentence for each way in which `new` differs from this one.
    pub fn differences(&self, new: &Self) -> Vec<String> {
        let keys: BTreeSet<_> = self.0.keys().chain(new.0.keys()).collect();
        let differences = keys.into_iter().filter_map(|key| match (self.0.get(key), new.0.get(key)) {
            (Some(old), Some(new)) if old == new => None,
            (Some(old), Some(new)) => {
                let [old, new] = excerpts([old, new]);
                Some(format!("`{key}` was `{old}` and is now `{new}`"))
            }
            (Some(_), None) => Some(format!("`{key}` is no longer set")),
            (None, _) => Some(format!("`{key}` is newly set")),
        });
        differences.collect()
    }
}

/// The stretch of two texts around their first difference.
fn excerpts(texts: [&str; 2]) -> [String; 2] {
    const CONTEXT: usize = 30;
    let shared = texts[0].chars().zip(texts[1].chars()).take_while(|(a, b)| a == b).count();
    let skipped = shared.saturating_sub(CONTEXT);
    texts.map(|text| {
        let shown: String = text.chars().skip(skipped).take(2 * CONTEXT).collect();
        let dots = |cut: bool| if cut { "…" } else { "" };
        format!("{}{shown}{}", dots(skipped > 0), dots(text.chars().count() > skipped + 2 * CONTEXT))
    })
}
