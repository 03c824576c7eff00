//! `terrane map`

use std::path::PathBuf;

use serde_json::json;
use terrane::Biome;
use terrane::ColumnPos;
use terrane::picture::{Along, Map};

use crate::console::count;
use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::values::{column, count_to, length};
use crate::world::WorldArgument;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum MapLayer {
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
    layer: MapLayer,
    /// The middle of the map, in blocks. Without it, a world that was saved elsewhere is read there [default: 0,0]
    #[arg(long, value_name = "X,Z", allow_hyphen_values = true, value_parser = column)]
    center: Option<[i32; 2]>,
    /// How far the map reaches from there, in blocks or with c, r or k [default: 4096, and for a slice 512]
    #[arg(long, value_name = "R", allow_negative_numbers = true, value_parser = length)]
    radius: Option<u32>,
    /// The most pixels across. A pixel is a whole number of blocks, so there may be fewer
    #[arg(long, value_name = "PIXELS", default_value_t = 1024)]
    #[arg(value_parser = count_to::<16_384>)]
    size: u32,
    /// The direction of a slice [default: x]
    #[arg(long, value_parser = ["x", "z"])]
    along: Option<String>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    if arguments.along.is_some() && arguments.layer != MapLayer::Slice {
        return Err(Failure::usage("`--along` is for `--layer slice`"));
    }
    let (opened, along) =
        (arguments.world.open(options)?, if arguments.along.as_deref() == Some("z") { Along::Z } else { Along::X });
    let blocks = 2 * arguments.radius.unwrap_or(if arguments.layer == MapLayer::Slice { 512 } else { 4096 });
    let (step, [x, z]) = (blocks.div_ceil(arguments.size), opened.center(arguments.center)?);
    let map = Map::new(ColumnPos::new(x, z), [blocks.div_ceil(step); 2], step)?;
    opened.check_output(&arguments.out, &["png"])?;
    let (picture, seed) = options.with_chunks(&opened, |source| {
        let picture = match arguments.layer {
            MapLayer::Relief => map.relief(source),
            MapLayer::Biomes => map.biomes(source),
            MapLayer::Slice => map.slice(source, along),
        };
        Ok((picture?, source.seed()))
    })?;
    picture.save_png(&arguments.out)?;

    let ([width, height], corner) = (picture.size(), map.corner());
    let corner = match (arguments.layer, along) {
        (MapLayer::Slice, Along::X) => ColumnPos { z, ..corner },
        (MapLayer::Slice, Along::Z) => ColumnPos { x, ..corner },
        _ => corner,
    };
    let mut json =
        json!({ "seed": seed.to_string(), "size": [width, height], "step": step, "from": [corner.x, corner.z] });
    let mut text = format!(
        "Wrote {}: {width} by {height}, {} a pixel, from {corner}",
        arguments.out.display(),
        count(step.into(), "block")
    );
    let is_shown = |biome: &&Biome| arguments.layer == if biome.is_cave() { MapLayer::Slice } else { MapLayer::Biomes };
    for biome in opened.world.biomes().filter(is_shown) {
        let [red, green, blue] = biome.color();
        let color = format!("#{red:02x}{green:02x}{blue:02x}");
        text += &format!("\n  {color} {}", biome.name());
        json["colors"][biome.name()] = color.into();
    }
    options.console.result(json, text)
}
