//! The `terrane` command: arguments, progress and messages.

mod area;
mod commands;
mod console;
mod failure;
mod interrupt;
mod options;
mod profile;
mod subject;
mod values;
mod world;

use std::io::{self, Write};

use clap::Parser;

use commands::Command;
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

fn main() {
    let Arguments { command, options } = Arguments::parse();
    end(command.run(&options).map_or_else(failure::Failure::report, |()| 0));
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
