//! The commands for an area that was selected on the map.

use std::path::Path;

use serde_json::{Value, json};

use super::atlas::Atlas;
use crate::chunk::Area;
use crate::export::{SaveFormat, bytes_per_chunk};
use crate::job::JobError;
use crate::pregen::sample_size;
use crate::store::Bytes;
use crate::typed::shell_word;

/// Each command with about the size of what it writes, or with the reason why it would be refused.
pub fn for_area(atlas: &Atlas, area: Area) -> Result<Value, JobError> {
    let (world, seed) = (shell_word(&atlas.name), atlas.seed());
    let flags = format!("{world} --seed {seed} --center {} --radius {}", area.center(), area.radius());
    let for_game = |format| bytes_per_chunk(&atlas.source, format, area);
    let out = |parent| format!("--out {}", shell_word(&new_folder(atlas, area, parent)));
    // Another folder would lack a saved world's edits.
    let saved = if atlas.source.saved.is_some() { format!("--out {world}") } else { out("") };
    let commands = [
        ("A saved world", "generate", saved, sample_size(&atlas.generator, area).map_err(JobError::from)),
        ("Minecraft", "export", format!("--format anvil {}", out("saves/")), for_game(SaveFormat::Anvil)),
        ("Luanti", "export", format!("--format luanti {}", out("worlds/")), for_game(SaveFormat::Luanti)),
    ];
    let commands = commands.map(|(title, command, more, bytes)| {
        let size = bytes.map(|bytes| Bytes(u128::from(bytes) * u128::from(area.chunk_count())).to_string());
        json!({
            "title": title,
            "command": format!("terrane {command} {flags} {more}"),
            "size": size.as_ref().ok(),
            "refusal": size.as_ref().err().map(JobError::to_string),
        })
    });
    Ok(json!({ "chunks": area.chunk_count(), "commands": commands }))
}

/// A folder that is not there yet, and that no command for another world, seed or area is given.
fn new_folder(atlas: &Atlas, area: Area, parent: &str) -> String {
    let tag = blake3::keyed_hash(&atlas.source.fingerprint(), format!("{area:?}").as_bytes()).to_hex();
    let name = format!("{parent}{}-{tag:.6}", Path::new(&atlas.name).file_stem().unwrap_or("world".as_ref()).display());
    let mut names = (1..).map(|n| if n == 1 { name.clone() } else { format!("{name}-{n}") });
    names.find(|name| Path::new(name).symlink_metadata().is_err()).expect("a folder holds only so many")
}
