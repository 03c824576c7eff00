//! `terrane locate`

use std::path::Path;

use serde_json::json;
use terrane::{ColumnPos, Landmark};

use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::values::column;
use crate::world::WorldArgument;

#[derive(clap::Args)]
#[command(override_usage = "terrane locate [OPTIONS] [WORLD] <spawn|river|BIOME|FEATURE>")]
pub struct Arguments {
    /// Optionally a preset's name, a .toml file or a saved world's folder; then `spawn`, `river`, or the name of a biome, structure or other feature
    #[arg(value_name = "WORLD AND TARGET", required = true, num_args = 1..=2)]
    words: Vec<String>,
    /// Where to start looking [default: 0,0]
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, value_parser = column)]
    center: Option<[i32; 2]>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let (target, world) = arguments.words.split_last().expect("one word is required");
    if world.is_empty() && target != "spawn" && Path::new(target).exists() {
        return Err(Failure::usage(format!(
            "say what to find in {target}: `spawn`, or the name of a biome or feature"
        )));
    }
    let opened = WorldArgument { world: world.first().map(Into::into) }.open(options)?;
    let generator = options.cpu_generator(&opened)?;
    let (world, [x, z]) = (generator.world(), arguments.center.unwrap_or([0, 0]));
    let (center, mut corners) = (ColumnPos::new(x, z), None);
    let place = match (target.as_str(), arguments.center) {
        ("spawn", None) => generator
            .spawn()
            .ok_or_else(|| Failure::new("found no dry ground with open air on it within 131,072 blocks"))?,
        ("spawn", Some(_)) => {
            return Err(Failure::usage("a world has one spawn, so `--center` is only for biomes and features"));
        }
        (name, _) => match Landmark::named(world, name)? {
            Landmark::Feature(name) => {
                let nowhere = || {
                    Failure::new(format!("found no `{name}` around {center}"))
                        .help("check that its `biomes`, `where`, `habitat`, `on` and `y` can all hold in one place")
                };
                let found = generator.locate_feature(&name, center)?.ok_or_else(nowhere)?;
                corners = Some(found.corners.map(|corner| [corner.x, corner.y, corner.z]));
                found.position
            }
            landmark => {
                let reach = if landmark == Landmark::River { "8,192" } else { "131,072" };
                let nowhere = || Failure::new(format!("found no `{name}` within {reach} blocks of {center}"));
                generator.find(&landmark, center)?.ok_or_else(nowhere)?
            }
        },
    };
    if let Some(saved) = &opened.saved
        && !saved.areas()?.iter().any(|area| area.contains(place.chunk()))
    {
        options.console.notice("It lies outside the areas that have been generated");
    }
    let biome = world.biome(generator.biome_at(place)?).name();
    let mut json =
        json!({ "seed": generator.seed().to_string(), "x": place.x, "y": place.y, "z": place.z, "biome": biome });
    corners.into_iter().for_each(|corners| json["corners"] = json!(corners));
    options.console.result(json, place)
}
