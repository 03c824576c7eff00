//! `terrane sample`

use std::path::PathBuf;

use serde_json::json;
use terrane::export::write_fields_npy_with;
use terrane::{BlockPos, Grid};

use crate::failure::Outcome;
use crate::options::Options;
use crate::values::{coordinates, number, sizes};
use crate::world::WorldArgument;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// The fields or expressions to sample
    #[arg(long, value_name = "A[,B]", required = true)]
    field: Vec<String>,
    /// The lowest corner, in blocks
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = coordinates::<3>)]
    from: [i32; 3],
    /// The number of samples along each axis
    #[arg(long, value_name = "X,Y,Z", allow_hyphen_values = true, value_parser = sizes::<3>)]
    size: [u32; 3],
    /// The distance between samples, in blocks
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = number::<u32>)]
    step: u32,
    /// The file to write: 32-bit floats in the shape (field, y, z, x)
    #[arg(long, value_name = "F.npy")]
    out: PathBuf,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let ([x, y, z], [width, height, depth]) = (arguments.from, arguments.size);
    let grid = Grid::with_step(BlockPos::new(x, y, z), arguments.size, arguments.step)?;
    let names: Vec<_> = arguments.field.iter().flat_map(|list| split(list)).collect();
    let opened = arguments.world.open(options)?;
    opened.check_output(&arguments.out, &["npy"])?;
    let seed = options.with_generator(&opened, |generator| {
        let fields = generator.fields(&names)?;
        options.console.follow(|progress| write_fields_npy_with(&fields, grid, &arguments.out, progress))?;
        Ok(generator.seed())
    })?;
    let shape = [names.len() as u32, height, depth, width];
    let json =
        json!({ "seed": seed.to_string(), "fields": names, "from": [x, y, z], "step": grid.step(), "shape": shape });
    options
        .console
        .result(json, format_args!("Wrote {} with the shape {shape:?}: field, y, z, x", arguments.out.display()))
}

/// Splits at the commas that are outside brackets.
fn split(list: &str) -> impl Iterator<Item = &str> {
    let mut depth = 0;
    let is_between = move |character| {
        depth += i32::from(character == '(') - i32::from(character == ')');
        character == ',' && depth == 0
    };
    list.split(is_between).map(str::trim)
}
