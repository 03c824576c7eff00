//! `terrane export`

use std::path::PathBuf;

use serde_json::json;
use terrane::export::write_blocks_npy;
use terrane::{Block, BlockPos, Grid, Shape, World};

use crate::area::{AreaFlags, bounds, coordinates, sizes};
use crate::failure::{Failure, Outcome};
use crate::options::{Options, WorldArgument};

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
    area: AreaFlags,
    /// The lowest corner of a box to export instead of an area, in blocks
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = coordinates::<3>)]
    #[arg(requires = "size", conflicts_with = "area")]
    from: Option<[i32; 3]>,
    /// The size of that box, in blocks
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = sizes::<3>, requires = "from")]
    size: Option<[u32; 3]>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let opened = arguments.world.open(options)?;
    opened.check_output(&arguments.out, "npy")?;
    let grid = grid(arguments, &opened.world)?;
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

/// The box of `--from` and `--size`, or else the area's chunks from floor to ceiling.
fn grid(arguments: &Arguments, world: &World) -> Outcome<Grid> {
    if let (Some([x, y, z]), Some(size)) = (arguments.from, arguments.size) {
        return Ok(Grid::new(BlockPos::new(x, y, z), size)?);
    }
    let area = arguments.area.area()?;
    if area.shape() != Shape::Square {
        return Err(Failure::usage("an array is a box, so its area must be a square"));
    }
    let ([first, last], (min_y, max_y)) = (bounds(area), world.heights().into_inner());
    let size = [last.x.abs_diff(first.x), max_y.abs_diff(min_y), last.z.abs_diff(first.z)].map(|span| span + 1);
    Ok(Grid::new(first.at(min_y), size)?)
}
