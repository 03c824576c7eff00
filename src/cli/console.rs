//! Results go to stdout, and progress and notices to stderr.

use std::fmt::Display;
use std::io::{self, Write};
use std::ops::ControlFlow;

use indicatif::{HumanCount, ProgressBar, ProgressState, ProgressStyle};

use crate::failure::{Failure, Outcome};
use crate::interrupt;

#[derive(clap::Args, Clone, Copy)]
pub struct Console {
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
    /// Print no progress or notices
    #[arg(long, short, global = true)]
    quiet: bool,
}

impl Console {
    pub fn notice(&self, text: impl Display) {
        if !self.quiet {
            let _ = writeln!(io::stderr(), "{text}");
        }
    }

    pub fn result(&self, json: serde_json::Value, text: impl Display) -> Outcome {
        let printed = if self.json { writeln!(io::stdout(), "{json}") } else { writeln!(io::stdout(), "{text}") };
        match printed {
            // A reader such as `head` may stop when it has seen enough.
            Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
                Err(Failure::new(format!("cannot print: {error}")))
            }
            _ => Ok(()),
        }
    }

    /// Runs a `job` that reports the share that is done, with a bar for that, and lets Ctrl-C stop it.
    pub fn follow<T>(&self, job: impl FnOnce(&(dyn Fn(f64) -> ControlFlow<()> + Sync)) -> T) -> T {
        const STEPS: u64 = 10_000;
        let style = ProgressStyle::with_template("{wide_bar} {percent}%, {eta} left").expect("the template is valid");
        let bar = if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(STEPS).with_style(style) };
        interrupt::watch(*self, "Stopping");
        let result = job(&|share| {
            bar.set_position((share * STEPS as f64) as u64);
            interrupt::check()
        });
        bar.finish_and_clear();
        result
    }

    /// A bar that counts chunks. It shows only on a terminal.
    pub fn progress(&self, chunks: u64) -> ProgressBar {
        let template = "{wide_bar} {human_pos}/{human_len} chunks, {rate}/s, {eta} left";
        let style = ProgressStyle::with_template(template).expect("the template is valid").with_key(
            "rate",
            |state: &ProgressState, out: &mut dyn std::fmt::Write| {
                _ = write!(out, "{}", HumanCount(state.per_sec() as u64))
            },
        );
        if self.quiet { ProgressBar::hidden() } else { ProgressBar::new(chunks).with_style(style) }
    }
}

/// Such as "1 chunk" or "1,024 chunks".
pub fn count(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", HumanCount(number), if number == 1 { "" } else { "s" })
}
