//! The commands for an area that was selected on the map.

use serde_json::{Value, json};

use super::atlas::Atlas;
use crate::chunk::Area;
use crate::export::{SaveFormat, bytes_per_chunk};
use crate::job::JobError;
use crate::pregen::sample_size;
use crate::store::Bytes;

/// Each command with about the size of what it writes, or with the reason why it would be refused.
pub fn for_area(atlas: &Atlas, area: Area) -> Result<Value, JobError> {
    let (world, seed) = (shlex::try_quote(&atlas.name).unwrap_or_default(), atlas.seed());
    let flags = format!("{world} --seed {seed} --center {} --radius {}", area.center(), area.radius());
    let for_game = |format| bytes_per_chunk(&atlas.source, format, area);
    // Another folder would lack a saved world's edits.
    let out = format!("--out {}", if atlas.source.saved.is_some() { &world } else { "new-world" });
    let commands = [
        ("A saved world", "generate", &*out, sample_size(&atlas.generator, area).map_err(JobError::from)),
        ("Minecraft", "export", "--format anvil --out saves/new-world", for_game(SaveFormat::Anvil)),
        ("Luanti", "export", "--format luanti --out worlds/new-world", for_game(SaveFormat::Luanti)),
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
