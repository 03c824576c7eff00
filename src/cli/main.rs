//! The `terrane` command: arguments, progress and messages.

mod area;
mod commands;
mod console;
mod failure;
mod interrupt;
mod opened;
mod options;
mod profile;
mod subject;
mod values;
mod world;

use std::env;
use std::io::{self, Write};

use clap::Parser;
use terrane::typed;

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
    interrupt::survive_large_files();
    let code = match Arguments::try_parse() {
        Ok(Arguments { command, options }) => {
            let run = || command.run(&options).map_or_else(failure::Failure::report, |()| 0);
            if options.console.profile { profile::PROFILE.record(run) } else { run() }
        }
        Err(refusal) => {
            let _ = refusal.print();
            refusal.exit_code() as u8
        }
    };
    if let Some(flag) = env::args_os().find_map(|word| typed::pasted_flag(word.to_str()?)).filter(|_| code == 2) {
        let _ = writeln!(io::stderr(), "help: write `{flag}` with the keyboard's hyphens, not with a dash");
    }
    end(code);
}

/// Ends the process without the drivers' exit handlers, which take a while and can crash a device that is starting.
#[allow(unsafe_code, reason = "the standard library has no such exit")]
fn end(code: u8) -> ! {
    let _ = io::stdout().flush();
    // SAFETY: it takes any number, and never returns.
    unsafe { libc::_exit(code.into()) }
}
