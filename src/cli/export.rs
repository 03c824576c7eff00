//! `terrane export`

use std::path::PathBuf;

use serde_json::json;
use terrane::Block;
use terrane::export::write_blocks_npy;

use crate::failure::Outcome;
use crate::options::{Options, WorldArgument};
use crate::subject::BoxFlags;

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A NumPy array of 16-bit block ids in the shape (y, z, x)
    Npy,
}

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// What to write
    #[arg(long)]
    format: Format,
    /// Where to write it
    #[arg(long, value_name = "PATH")]
    out: PathBuf,
    #[command(flatten)]
    place: BoxFlags,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let opened = arguments.world.open(options)?;
    opened.check_output(&arguments.out, &["npy"])?;
    let grid = arguments.place.grid(&opened.world, 1)?;
    let seed = options.with_chunks(&opened, |source| match arguments.format {
        Format::Npy => Ok(write_blocks_npy(source, grid, &arguments.out).map(|()| source.seed())?),
    })?;
    let (from, [width, height, depth]) = (grid.from(), grid.size());
    let (blocks, shape) = (opened.world.blocks().map(Block::name).collect::<Vec<_>>(), [height, depth, width]);
    let ids: Vec<_> = blocks.iter().enumerate().map(|(id, name)| format!("{id} {name}")).collect();
    let text = format!(
        "Wrote {} with the shape {shape:?}: y, z, x from block {from}\nIds: {}",
        arguments.out.display(),
        ids.join(", ")
    );
    options.console.result(
        json!({ "seed": seed.to_string(), "blocks": blocks, "from": [from.x, from.y, from.z], "shape": shape }),
        text,
    )
}
