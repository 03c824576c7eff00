//! `terrane map`

use std::path::PathBuf;

use serde_json::json;
use terrane::ColumnPos;
use terrane::picture::{Along, Map};

use crate::console::count;
use crate::failure::Outcome;
use crate::options::Options;
use crate::values::{coordinates, length};
use crate::world::WorldArgument;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Layer {
    /// The ground's colours, with hill shading
    Relief,
    /// Each biome's colour
    Biomes,
    /// A vertical cut through the center, with its caves and ores
    Slice,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// The PNG file to write
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    /// What to draw
    #[arg(long, default_value = "relief")]
    layer: Layer,
    /// The middle of the map, in blocks
    #[arg(long, value_name = "X,Z", default_value = "0,0", allow_hyphen_values = true, value_parser = coordinates::<2>)]
    center: [i32; 2],
    /// How far the map reaches from there, in blocks or with c, r or k [default: 4096, and for a slice 512]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = length)]
    radius: Option<u32>,
    /// The most pixels across. A pixel is a whole number of blocks, so there may be fewer
    #[arg(long, value_name = "PIXELS", default_value_t = 1024, value_parser = clap::value_parser!(u32).range(1..=16_384))]
    size: u32,
    /// The direction of a slice
    #[arg(long, default_value = "x", value_parser = ["x", "z"])]
    along: String,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let blocks = 2 * arguments.radius.unwrap_or(if arguments.layer == Layer::Slice { 512 } else { 4096 });
    let (scale, [x, z]) = (blocks.div_ceil(arguments.size), arguments.center);
    let map = Map::new(ColumnPos::new(x, z), [blocks.div_ceil(scale); 2], scale)?;
    let opened = arguments.world.open(options)?;
    opened.check_output(&arguments.out, &["png"])?;
    let (picture, seed) = options.with_chunks(&opened, |source| {
        let picture = match arguments.layer {
            Layer::Relief => map.relief(source),
            Layer::Biomes => map.biomes(source),
            Layer::Slice => map.slice(source, if arguments.along == "x" { Along::X } else { Along::Z }),
        };
        Ok((picture?, source.seed()))
    })?;
    picture.save_png(&arguments.out)?;

    let ([width, height], corner) = (picture.size(), map.corner());
    let corner = match (arguments.layer, arguments.along.as_str()) {
        (Layer::Slice, "x") => ColumnPos { z, ..corner },
        (Layer::Slice, _) => ColumnPos { x, ..corner },
        _ => corner,
    };
    let mut json =
        json!({ "seed": seed.to_string(), "size": [width, height], "scale": scale, "from": [corner.x, corner.z] });
    let mut text = format!(
        "Wrote {}: {width} by {height}, {} a pixel, from {corner}",
        arguments.out.display(),
        count(scale.into(), "block")
    );
    if arguments.layer == Layer::Biomes {
        for biome in opened.world.biomes() {
            let [red, green, blue] = biome.color();
            let color = format!("#{red:02x}{green:02x}{blue:02x}");
            text += &format!("\n  {color} {}", biome.name());
            json["biomes"][biome.name()] = color.into();
        }
    }
    options.console.result(json, text)
}
