//! `terrane check`

use std::path::PathBuf;

use serde_json::json;
use terrane::{Biome, Block};

use crate::console::count;
use crate::failure::Outcome;
use crate::options::Options;
use crate::world;

#[derive(clap::Args)]
pub struct Arguments {
    /// A preset's name, a .toml file, or a saved world's folder
    world: PathBuf,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let world = world::open(&arguments.world, options)?.world;
    let (min_y, max_y) = world.heights().into_inner();
    let fields: Vec<_> = world.fields().collect();
    let blocks: Vec<_> = world.blocks().map(Block::name).collect();
    let biomes: Vec<_> = world.biomes().map(Biome::name).collect();
    let counts = [(&fields, "field"), (&blocks, "block"), (&biomes, "biome")]
        .map(|(names, noun)| count(names.len() as u64, noun));
    let text = format!(
        "{} is valid: y {min_y} to {max_y}, {}\nFields: {}\nBiomes: {}",
        arguments.world.display(),
        counts.join(", "),
        fields.join(", "),
        biomes.join(", ")
    );
    let json = json!({
        "min_y": min_y,
        "max_y": max_y,
        "sea_level": world.sea_level(),
        "fields": fields,
        "blocks": blocks,
        "biomes": biomes,
    });
    options.console.result(json, text)
}
