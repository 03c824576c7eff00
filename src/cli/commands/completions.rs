//! `terrane completions`

use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::failure::Outcome;
use crate::options::Options;

#[derive(clap::Args)]
#[command(after_help = "For example, in ~/.bashrc: source <(terrane completions bash)")]
pub struct Arguments {
    /// The shell to complete in
    shell: Shell,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let mut script = Vec::new();
    clap_complete::generate(arguments.shell, &mut crate::Arguments::command(), "terrane", &mut script);
    let script = String::from_utf8_lossy(&script);
    options.console.result(json!({ "shell": arguments.shell.to_string(), "text": script }), script.trim_end())
}
