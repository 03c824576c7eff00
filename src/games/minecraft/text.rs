//! The text of signs. The game holds each line as a component, which can have styles and commands. Only its words are read.

use serde_json::json;

use crate::chunk::Value;

const LINES: usize = 4;

/// From this version on, a component is NBT. Before, it is JSON in a string.
const NBT_COMPONENTS: i32 = 4298;

pub fn read(lines: impl Iterator<Item = Value>, version: i32) -> String {
    let line = |line: Value| match line {
        Value::Text(text) if version < NBT_COMPONENTS => serde_json::from_str(&text).map_or(text, |it| json_words(&it)),
        line => nbt_words(line),
    };
    Vec::from_iter(lines.take(LINES).map(|it| line(it).replace('\n', " "))).join("\n").trim_end_matches('\n').into()
}

fn json_words(component: &serde_json::Value) -> String {
    use serde_json::Value::*;
    match component {
        String(text) => text.clone(),
        Array(parts) => parts.iter().map(json_words).collect(),
        Object(keys) => ["text", "extra"].iter().filter_map(|&key| keys.get(key)).map(json_words).collect(),
        Null => Default::default(),
        Number(_) | Bool(_) => component.to_string(),
    }
}

fn nbt_words(component: Value) -> String {
    match component {
        Value::Text(text) => text,
        // An item of a list of mixed types is wrapped in a map, with an empty key.
        Value::Map(mut keys) => {
            ["", "text", "extra"].iter().filter_map(|&key| keys.remove(key)).map(nbt_words).collect()
        }
        other => other.into_list().into_iter().map(nbt_words).collect(),
    }
}

/// A sign's four lines. Any further ones join the last.
pub fn write(text: &str) -> Value {
    let mut lines = text.splitn(LINES, '\n').map(|line| line.trim_end_matches('\r').replace('\n', " "));
    Value::List((0..LINES).map(|_| json!({ "text": lines.next().unwrap_or_default() }).to_string().into()).collect())
}
