//! Writes a merged world as one file. Each value stays as its author wrote it, and so means the same.

use super::disk::MOST_TEXT_BYTES;
use super::spec::{Data, Entries, Entry, Node, Spec, check_table_count, quoted};
use crate::field::Mistake;

/// The sections whose entries are short enough for a line each.
const COMPACT: [&str; 2] = ["noise", "blocks"];

/// A saved world reads the result as one file, so it must be within a file's limits.
pub fn flatten(spec: &Spec<'_>) -> Result<String, Mistake> {
    let mut writer = Writer { source: spec.text, text: String::new() };
    writer.section("", &spec.root);
    if writer.text.len() as u64 > MOST_TEXT_BYTES {
        return Err(Mistake::new(&(0..0), "merged into one file, this world is larger than the limit of 1 MiB"));
    }
    check_table_count(&writer.text).map_err(|mistake| Mistake { span: 0..0, ..mistake })?;
    Ok(writer.text.trim_start().into())
}

struct Writer<'a> {
    source: &'a str,
    text: String,
}

impl Writer<'_> {
    fn section(&mut self, path: &str, entries: &Entries) {
        let all_tables = entries.values().all(|entry| matches!(entry.node.value, Data::Table(_)));
        let has_sections = path.is_empty() || (all_tables && !entries.is_empty() && !COMPACT.contains(&path));
        if !has_sections {
            self.text += &format!("\n[{path}]\n");
        }
        let mut sections = Vec::new();
        for (key, entry) in entries {
            match &entry.node.value {
                Data::Table(inner) if has_sections => sections.push((self.key(key, entry), inner)),
                _ => self.text += &(self.line(key, entry) + "\n"),
            }
        }
        for (key, inner) in sections {
            self.section(&if path.is_empty() { key } else { format!("{path}.{key}") }, inner);
        }
    }

    fn key(&self, key: &str, entry: &Entry) -> String {
        if entry.key_span.is_empty() { key } else { &self.source[entry.key_span.clone()] }.into()
    }

    fn line(&self, key: &str, entry: &Entry) -> String {
        match &entry.node.value {
            // It may have been moved to start from another folder.
            Data::Text(path) if key == "file" => format!("file = {}", quoted(path)),
            _ => format!("{} = {}", self.key(key, entry), self.value(&entry.node)),
        }
    }

    fn value(&self, node: &Node) -> String {
        match &node.value {
            Data::Table(entries) => {
                format!("{{ {} }}", Vec::from_iter(entries.iter().map(|(key, it)| self.line(key, it))).join(", "))
            }
            Data::List(items) => {
                let items = Vec::from_iter(items.iter().map(|item| self.value(item)));
                match items.iter().map(String::len).sum() {
                    ..100_usize => format!("[{}]", items.join(", ")),
                    _ => format!("[\n    {},\n]", items.join(",\n    ")),
                }
            }
            _ => self.source[node.span.clone()].into(),
        }
    }
}
