//! `terrane check`

use std::path::PathBuf;

use serde_json::json;
use terrane::{Biome, Block, ImageInput};

use crate::console::count;
use crate::failure::Outcome;
use crate::options::Options;
use crate::world;

#[derive(clap::Args)]
pub struct Arguments {
    /// A preset's name, a .toml file, or a saved world's folder
    world: PathBuf,
    /// Print the world as one file, with all that it extends merged in
    #[arg(long)]
    merged: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let world = world::open(&arguments.world, options)?.world;
    let (min_y, max_y) = world.heights().into_inner();
    let fields: Vec<_> = world.fields().collect();
    let blocks: Vec<_> = world.blocks().map(Block::name).collect();
    let biomes: Vec<_> = world.biomes().map(Biome::name).collect();
    let counts = [(&fields, "field"), (&blocks, "block"), (&biomes, "biome")]
        .map(|(names, noun)| count(names.len() as u64, noun));
    let mut text = format!(
        "{} is valid: y {min_y} to {max_y}, {}\nFields: {}\nBiomes: {}",
        arguments.world.display(),
        counts.join(", "),
        fields.join(", "),
        biomes.join(", ")
    );
    let mut inputs = Vec::new();
    for ImageInput { name, file, size, range, gaps, .. } in world.image_inputs() {
        let ([width, height], (least, greatest)) = (size, range.clone().into_inner());
        text += &format!("\nInput {name}: {file}, {width} by {height} pixels, from {least} to {greatest}");
        text.extend((*gaps > 0).then(|| format!(", {} without data", count(*gaps, "pixel"))));
        inputs.push(json!({ "name": name, "file": file, "size": size, "range": [least, greatest], "gaps": gaps }));
    }
    let mut json = json!({
        "min_y": min_y,
        "max_y": max_y,
        "sea_level": world.sea_level(),
        "fields": fields,
        "blocks": blocks,
        "biomes": biomes,
        "inputs": inputs,
    });
    if arguments.merged {
        (text, json["text"]) = (world.merged_text().trim_end().into(), world.merged_text().into());
    }
    options.console.result(json, text)
}
