//! `terrane mesh`

use std::path::PathBuf;

use indicatif::DecimalBytes;
use serde_json::json;
use terrane::Seed;
use terrane::mesh::{MeshReport, Mesher};
use terrane::picture::Ramp;

use crate::console::count;
use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::subject::{BoxFlags, FieldFlags};
use crate::values::count_to;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
enum Style {
    /// The surface where a 3D field passes 0 [field: density]
    Smooth,
    /// One sheet, raised by a 2D field [field: height]
    Heightfield,
    /// The faces of the real blocks, with trees, caves and water
    Blocks,
}

#[derive(clap::Args)]
#[command(mut_arg("shape", |shape| shape.hide(true)))]
pub struct Arguments {
    #[command(flatten)]
    field: FieldFlags,
    /// The binary glTF file to write
    #[arg(long, value_name = "F.glb")]
    out: PathBuf,
    /// What kind of mesh to make
    #[arg(long, default_value = "smooth")]
    style: Style,
    #[command(flatten)]
    place: BoxFlags,
    /// The blocks along each cell; 2 gives a quarter of the triangles
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count_to::<{ u32::MAX }>)]
    step: u32,
    /// Add walls where the box cuts through what is solid, as a 3D printer needs
    #[arg(long)]
    closed: bool,
    /// Colours by height, such as '#036, #fff' or '60: #036, 200: #fff' [default: those of the world's blocks]
    #[arg(long, allow_hyphen_values = true)]
    ramp: Option<Ramp>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let (Arguments { field, style, .. }, opened) = (arguments, arguments.field.open(options)?);
    opened.check_output(&arguments.out, &["glb"])?;
    let (world, grid) = (&opened.world, arguments.place.grid(&opened, arguments.step)?);
    let (report, seed) = match style {
        Style::Blocks if field.field.is_some() || field.noise.is_some() => {
            Err(Failure::usage("`--style blocks` shows a world's chunks, so it takes no `--field` or `--noise`"))
        }
        Style::Blocks => options
            .with_chunks(&opened, |source| save(Mesher::blocks(source, grid)?, source.seed(), arguments, options)),
        _ => options.with_generator(&opened, |generator| {
            let mesher = match style {
                Style::Smooth => {
                    Mesher::smooth(generator, field.expression(world, "noise(x, y, z)", &["density"])?, grid)
                }
                _ => {
                    Mesher::heightfield(generator, field.expression(world, "64 + 64 * noise(x, z)", &["height"])?, grid)
                }
            };
            save(mesher?, generator.seed(), arguments, options)
        }),
    }?;
    let (MeshReport { vertices, triangles, bytes, .. }, from) = (report, grid.corner());
    if triangles == 0 {
        options
            .console
            .notice("The box holds no surface, so the mesh is empty. For heights, use `--style heightfield`");
    }
    let json = json!({
        "seed": seed.to_string(),
        "from": [from.x, from.y, from.z],
        "cells": grid.size(),
        "vertices": vertices,
        "triangles": triangles,
        "bytes": bytes,
    });
    let (path, triangles) = (arguments.out.display(), count(triangles, "triangle"));
    options.console.result(json, format_args!("Wrote {path}: {triangles} in {}, from {from}", DecimalBytes(bytes)))
}

fn save(mesher: Mesher, seed: Seed, arguments: &Arguments, options: &Options) -> Outcome<(MeshReport, Seed)> {
    // A lone noise has no blocks to take colours from.
    let ramp = arguments.ramp.clone().or(arguments.field.noise.as_ref().map(|_| Ramp::default()));
    let mesher = ramp.into_iter().fold(if arguments.closed { mesher.closed()? } else { mesher }, Mesher::with_ramp);
    Ok((options.console.follow(|progress| mesher.save_glb_with(&arguments.out, progress))?, seed))
}
