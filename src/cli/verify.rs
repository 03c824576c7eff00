//! `terrane verify`

use std::path::PathBuf;

use serde_json::json;
use terrane::SavedWorld;

use crate::console::count;
use crate::failure::{Failure, Outcome, REGENERATE};
use crate::options::Options;

#[derive(clap::Args)]
pub struct Arguments {
    /// The saved world's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let saved = SavedWorld::open(&arguments.folder)?;
    let found = match options.threads {
        Some(threads) => terrane::verify_with_threads(&saved, threads.into())?,
        None => terrane::verify(&saved)?,
    };
    let problems: Vec<_> = found.problems.iter().map(ToString::to_string).collect();
    let json = json!({
        "seed": saved.seed().to_string(),
        "chunks": found.chunks,
        "missing": found.missing,
        "digest": found.digest.to_string(),
        "damaged": found.damaged.iter().map(|chunk| json!({ "x": chunk.x, "z": chunk.z })).collect::<Vec<_>>(),
        "problems": problems,
    });
    let counts =
        format!("{}, {} missing, {} damaged", count(found.chunks, "sound chunk"), found.missing, found.damaged.len());
    options.console.result(json, format_args!("{counts}\nSeed {}\nDigest {}", saved.seed(), found.digest))?;
    if !problems.is_empty() {
        Err(Failure::new(problems.join("\n       ")).help(REGENERATE))
    } else if found.missing > 0 {
        let resume = format!("`terrane generate --out {}` makes them", arguments.folder.display());
        Err(Failure::new(format!("the world lacks {}", count(found.missing, "chunk"))).help(&resume))
    } else {
        Ok(())
    }
}
