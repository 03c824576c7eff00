//! `terrane locate`

use std::path::Path;

use serde_json::json;
use terrane::{Biome, BlockPos, ColumnPos, Generator};

use crate::area::coordinates;
use crate::failure::{Failure, Outcome};
use crate::options::{self, Options};

#[derive(clap::Args)]
#[command(override_usage = "terrane locate [OPTIONS] [WORLD] <spawn|BIOME>")]
pub struct Arguments {
    /// Optionally a preset's name, a .toml file or a saved world's folder; then `spawn`, or a biome's name
    #[arg(value_name = "WORLD AND TARGET", required = true, num_args = 1..=2)]
    words: Vec<String>,
    /// Where to start looking for a biome
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true, value_parser = coordinates::<2>)]
    center: [i32; 2],
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let (target, world) = arguments.words.split_last().expect("one word is required");
    let generator =
        options.cpu_generator(&options::open(Path::new(world.first().map_or("overworld", String::as_str)))?)?;
    let place = match target.as_str() {
        "spawn" => {
            generator.spawn().ok_or_else(|| Failure::new("found no dry ground within 131,072 blocks of the origin"))?
        }
        biome => find(&generator, biome, ColumnPos::new(arguments.center[0], arguments.center[1]))?,
    };
    let biome = generator.world().biome(generator.biome(place.column())?).name();
    let json =
        json!({ "seed": generator.seed().to_string(), "x": place.x, "y": place.y, "z": place.z, "biome": biome });
    options.console.result(json, place)
}

/// The block above the ground or the sea, in the biome called `name`.
fn find(generator: &Generator, name: &str, center: ColumnPos) -> Outcome<BlockPos> {
    let world = generator.world();
    let biome = world.biome_id(name).ok_or_else(|| {
        let names: Vec<_> = world.biomes().map(Biome::name).collect();
        Failure::usage(format!("the world has no biome `{name}`"))
            .help(&format!("the choices are spawn, {}", names.join(", ")))
    })?;
    let column = generator
        .locate(biome, center)?
        .ok_or_else(|| Failure::new(format!("found no `{name}` within 131,072 blocks of {center}")))?;
    Ok(column.at(generator.height(column)?.unwrap_or(*world.heights().start()).max(world.sea_level()) + 1))
}
