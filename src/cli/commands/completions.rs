//! `terrane completions`

use clap::builder::PossibleValuesParser;
use clap::{Arg, CommandFactory, ValueHint};
use clap_complete::Shell;
use serde_json::json;
use terrane::World;

use crate::failure::Outcome;
use crate::options::Options;

#[derive(clap::Args)]
#[command(after_help = "For example, in ~/.bashrc: source <(terrane completions bash)")]
pub struct Arguments {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let command = crate::Arguments::command().mut_args(with_suggestions);
    let (mut command, mut script) = (command.mut_subcommands(|command| command.mut_args(with_suggestions)), Vec::new());
    clap_complete::generate(arguments.shell, &mut command, "terrane", &mut script);
    let script = String::from_utf8_lossy(&script);
    options.console.result(json!({ "shell": arguments.shell.to_string(), "text": script }), script.trim_end())
}

/// These arguments take other values too, so the real parser cannot list any.
fn with_suggestions(argument: Arg) -> Arg {
    match argument.get_id().as_str() {
        "world" | "name" => argument.value_parser(PossibleValuesParser::new(World::presets())),
        "words" => argument.value_parser(PossibleValuesParser::new(World::presets().chain(["spawn"]))),
        "device" => argument.value_parser(["auto", "cpu", "gpu", "opencl", "all", "reference"]),
        "out" | "normal" | "color" | "mapping" => argument.value_hint(ValueHint::FilePath),
        _ if argument.is_positional() || !argument.get_possible_values().is_empty() => argument,
        _ if argument.get_action().takes_values() => argument.value_hint(ValueHint::Other),
        _ => argument,
    }
}
