//! The `terrane` command: arguments, progress and messages, with one file for each subcommand.

mod area;
mod check;
mod compare;
mod console;
mod devices;
mod export;
mod failure;
mod generate;
mod interrupt;
mod locate;
mod map;
mod mesh;
mod options;
mod presets;
mod profile;
mod render;
mod sample;
mod subject;
mod texture;
mod verify;
mod view;
mod volume;

use std::io::{self, Write};

use clap::{Parser, Subcommand};

use options::Options;

/// Generates voxel worlds that are the same on every GPU and CPU.
#[derive(Parser)]
#[command(name = "terrane", version, after_help = "Start with: terrane generate --out my-world --radius 1024")]
struct Arguments {
    #[command(subcommand)]
    command: Command,
    #[command(flatten)]
    options: Options,
}

#[derive(Subcommand)]
enum Command {
    /// Generate an area into a folder, or resume or extend the world that is there
    Generate(generate::Arguments),
    /// Read a saved world, and report its digest and what is missing or damaged
    Verify(verify::Arguments),
    /// Make an area on two devices, and report the first difference
    Compare(compare::Arguments),
    /// List the devices, and test each
    Devices,
    /// Check a world file
    Check(check::Arguments),
    /// List the built-in worlds, or print one to start your own from
    Presets(presets::Arguments),
    /// Serve a live map to the browser, which redraws whenever the world file is saved
    View(view::Arguments),
    /// Draw shaded relief, biomes or a vertical slice to a PNG file
    Map(map::Arguments),
    /// Draw a perspective view of the blocks to a PNG file
    Render(render::Arguments),
    /// Write fields as images: height maps, normal maps and colours
    Texture(Box<texture::Arguments>),
    /// Write a field's surface, or the blocks, as a glTF mesh
    Mesh(mesh::Arguments),
    /// Draw a 3D field, such as the caves, as a translucent body
    Volume(volume::Arguments),
    /// Find the spawn or a biome
    Locate(locate::Arguments),
    /// Write the values of fields to a NumPy file
    Sample(sample::Arguments),
    /// Write an area as a save for Minecraft or Luanti, or as a NumPy array
    Export(export::Arguments),
}

fn main() {
    let Arguments { command, options } = Arguments::parse();
    let outcome = match command {
        Command::Generate(arguments) => generate::run(&arguments, &options),
        Command::Verify(arguments) => verify::run(&arguments, &options),
        Command::Compare(arguments) => compare::run(&arguments, &options),
        Command::Devices => devices::run(&options),
        Command::Check(arguments) => check::run(&arguments, &options),
        Command::Presets(arguments) => presets::run(&arguments, &options),
        Command::View(arguments) => view::run(&arguments, &options),
        Command::Map(arguments) => map::run(&arguments, &options),
        Command::Render(arguments) => render::run(&arguments, &options),
        Command::Texture(arguments) => texture::run(&arguments, &options),
        Command::Mesh(arguments) => mesh::run(&arguments, &options),
        Command::Volume(arguments) => volume::run(&arguments, &options),
        Command::Locate(arguments) => locate::run(&arguments, &options),
        Command::Sample(arguments) => sample::run(&arguments, &options),
        Command::Export(arguments) => export::run(&arguments, &options),
    };
    end(outcome.map_or_else(failure::Failure::report, |()| 0));
}

/// Ends the process without the drivers' exit handlers, which take a while and can crash a device that is starting.
fn end(code: u8) -> ! {
    #[allow(unsafe_code, reason = "the standard library has no such exit")]
    unsafe extern "C" {
        safe fn _exit(code: i32) -> !;
    }
    let _ = io::stdout().flush();
    _exit(code.into())
}
