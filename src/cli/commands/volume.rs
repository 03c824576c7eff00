//! `terrane volume`

use std::path::PathBuf;

use serde_json::json;
use terrane::picture::{Ramp, Volume};

use crate::failure::Outcome;
use crate::options::Options;
use crate::subject::{BoxFlags, FieldFlags};
use crate::values::{count_to, number, pixels};

#[derive(clap::Args)]
#[command(mut_arg("field", |field| field.help(FIELD)), mut_arg("shape", |shape| shape.hide(true)))]
pub struct Arguments {
    #[command(flatten)]
    field: FieldFlags,
    /// The PNG file to write
    #[arg(long, value_name = "F.png")]
    out: PathBuf,
    #[command(flatten)]
    place: BoxFlags,
    /// The blocks between the field's samples
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = count_to::<{ u32::MAX }>)]
    step: u32,
    /// Colours with the opacity of one block, such as '0: #fff0, 0.5: #fff4' [default: clear up to 0, and then amber]
    #[arg(long, allow_hyphen_values = true)]
    ramp: Option<Ramp>,
    /// Where the camera looks, in degrees clockwise from north
    #[arg(long, value_name = "DEGREES", default_value_t = -35.0, allow_negative_numbers = true, value_parser = number::<f32>)]
    heading: f32,
    /// How far up it looks, in degrees
    #[arg(long, value_name = "DEGREES", default_value_t = -26.0, allow_negative_numbers = true, value_parser = number::<f32>)]
    pitch: f32,
    /// The picture's width and height
    #[arg(long, value_name = "WxH", default_value = "1280x720", value_parser = pixels)]
    pixels: [u32; 2],
}

const FIELD: &str = "One of the world's fields, or an expression [default: caves, or else density]";

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let opened = arguments.field.open(options)?;
    opened.check_output(&arguments.out, &["png"])?;
    let field = arguments.field.expression(&opened.world, "noise(x, y, z)", &["caves", "density"])?;
    let grid = arguments.place.grid(&opened, arguments.step)?;
    let (drawn, seed) = options.with_generator(&opened, |generator| {
        let volume = Volume::new(generator, field, grid)?.facing(arguments.heading, arguments.pitch);
        let volume = arguments.ramp.iter().cloned().fold(volume.with_size(arguments.pixels), Volume::with_ramp);
        Ok((options.console.follow(|progress| volume.render_with(progress))?, generator.seed()))
    })?;
    drawn.picture.save_png(&arguments.out)?;
    if drawn.is_empty {
        options.console.notice("Only the backdrop shows: no ray met a value for which the ramp is not clear");
    }
    let ([low, high], from) = (drawn.range, grid.corner());
    let json = json!({
        "seed": seed.to_string(),
        "pixels": drawn.picture.size(),
        "from": [from.x, from.y, from.z],
        "cells": grid.size(),
        "range": drawn.range,
        "empty": drawn.is_empty,
    });
    let path = arguments.out.display();
    options.console.result(json, format_args!("Wrote {path}: `{field}`, with the ramp from {low} to {high}"))
}
