//! `terrane presets`

use serde_json::json;
use terrane::World;

use crate::failure::Outcome;
use crate::options::Options;

#[derive(clap::Args)]
pub struct Arguments {
    /// Print this preset's world file
    name: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    if let Some(name) = &arguments.name {
        let world = World::preset(name)?;
        let json = json!({ "name": name, "description": world.description(), "text": world.text() });
        return options.console.result(json, world.text().trim_end());
    }
    let (mut lines, mut entries) = (Vec::new(), Vec::new());
    for name in World::presets() {
        let world = World::preset(name)?;
        lines.push(format!("{name:<12} {}", world.description()));
        entries.push(json!({ "name": name, "description": world.description() }));
    }
    options.console.result(json!({ "presets": entries }), lines.join("\n"))
}
