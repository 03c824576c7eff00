//! A block's name with its properties, as in `oak_stairs[facing=east,half=top]`.

use std::collections::BTreeMap;
use std::fmt;

/// The bytes of a whole state. The longest of Minecraft's has under 200.
const LONGEST: usize = 512;

#[derive(Clone, Debug, PartialEq, Eq, Hash, serde::Serialize)]
#[serde(rename_all = "PascalCase")]
pub struct State {
    /// With its namespace, if it has one.
    pub name: String,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub properties: BTreeMap<String, String>,
}

fn is_word(text: &str) -> bool {
    !text.is_empty() && text.chars().all(|c| unicode_ident::is_xid_continue(c) || "-./".contains(c))
}

impl State {
    pub fn named(name: impl Into<String>) -> Self {
        Self { name: name.into(), properties: BTreeMap::new() }
    }

    /// Spaces, and the order and case of the properties, make no difference.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (name, list) = text.split_once('[').unwrap_or((text, "]"));
        let mut state = Self::named(name.trim());
        if text.len() > LONGEST {
            return Err(format!("it is longer than {LONGEST} bytes"));
        } else if !state.name.splitn(2, ':').all(is_word) {
            return Err("a name is letters, digits and `_`, with a `:` after any namespace".into());
        }
        let list = list.trim().strip_suffix(']').ok_or("its properties must end with `]`")?;
        for pair in list.split(',').map(str::trim).filter(|pair| !pair.is_empty()) {
            let words = pair.split_once('=').map(|pair| <[_; 2]>::from(pair).map(|word| word.trim().to_lowercase()));
            let [key, value] = words
                .filter(|words| words.iter().all(|word| is_word(word)))
                .ok_or_else(|| format!("`{}` is not a property such as `facing=east`", pair.escape_debug()))?;
            if state.properties.insert(key.clone(), value).is_some() {
                return Err(format!("it has `{key}` twice"));
            }
        }
        Ok(state)
    }

    /// A game may call its own blocks anything. What is no state is all name.
    pub fn of_any(text: &str) -> Self {
        Self::parse(text).unwrap_or_else(|_| Self::named(text))
    }

    pub fn namespace(&self) -> Option<&str> {
        Some(self.name.split_once(':')?.0)
    }

    /// Its name without the namespace.
    pub fn word(&self) -> &str {
        self.name.split_once(':').map_or(&self.name, |parts| parts.1)
    }

    pub fn get(&self, key: &str) -> Option<&str> {
        self.properties.get(key).map(String::as_str)
    }

    pub fn is(&self, key: &str, value: &str) -> bool {
        self.get(key) == Some(value)
    }

    pub fn number(&self, key: &str) -> Option<u8> {
        self.get(key)?.parse().ok()
    }

    pub fn with(mut self, key: &str, value: impl ToString) -> Self {
        self.properties.insert(key.into(), value.to_string());
        self
    }

    pub fn has_properties_of(&self, other: &Self) -> bool {
        other.properties.iter().all(|(key, value)| self.is(key, value))
    }
}

/// The one way in which worlds write it: without spaces, and with the properties in the order of their keys.
impl fmt::Display for State {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        for (index, (key, value)) in self.properties.iter().enumerate() {
            write!(f, "{}{key}={value}", if index == 0 { '[' } else { ',' })?;
        }
        f.write_str(if self.properties.is_empty() { "" } else { "]" })
    }
}
