//! `terrane check`

use std::path::{Path, PathBuf};

use serde_json::json;
use terrane::{Biome, Block, ImageInput, StructureSummary};

use crate::console::count;
use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::world;

#[derive(clap::Args)]
pub struct Arguments {
    /// A preset's name, a .toml file, a saved world's folder, or a structure file
    world: PathBuf,
    /// Print the world as one file, with all that it extends merged in
    #[arg(long)]
    merged: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    if world::is_structure(&arguments.world) {
        return list(&arguments.world, options);
    }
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

fn list(path: &Path, options: &Options) -> Outcome {
    let unreadable = |error| Failure::usage(format!("cannot read {}: {error}", path.display()));
    let StructureSummary { size: size @ [x, y, z], blocks, entities, .. } =
        StructureSummary::load(path).map_err(unreadable)?;
    let lines = String::from_iter(blocks.iter().map(|(name, count)| format!("\n{count:9} {name}")));
    let text = format!(
        "{} is {x} wide, {y} high and {z} deep, and has entities in {}{lines}",
        path.display(),
        count(entities as u64, "block")
    );
    let counts = serde_json::Map::from_iter(blocks.into_iter().map(|(name, count)| (name, count.into())));
    options.console.result(json!({ "size": size, "counts": counts, "entities": entities }), text)
}
