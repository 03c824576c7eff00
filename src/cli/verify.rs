//! `terrane verify`

use std::collections::BTreeSet;
use std::path::PathBuf;

use indicatif::HumanCount;
use serde_json::json;
use terrane::{SavedWorld, Verifier};

use crate::console::count;
use crate::failure::{Failure, Outcome, remedy};
use crate::options::Options;

#[derive(clap::Args)]
pub struct Arguments {
    /// The saved world's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let saved = SavedWorld::open(&arguments.folder)?;
    if let Some(seed) = options.seed.filter(|&seed| seed != saved.seed()) {
        return Err(Failure::new(format!("the world's seed is {}, not {seed}", saved.seed())));
    }
    let verifier =
        options.threads.into_iter().fold(Verifier::new(&saved), |all, threads| all.with_threads(threads.into()));
    let found = verifier.run()?;
    let problems: Vec<_> = found.problems.iter().map(ToString::to_string).collect();
    let json = json!({
        "seed": saved.seed().to_string(),
        "chunks": found.chunks,
        "edited": found.edited,
        "missing": found.missing,
        "digest": found.digest.to_string(),
        "damaged": found.damaged.iter().map(|chunk| json!({ "x": chunk.x, "z": chunk.z })).collect::<Vec<_>>(),
        "problems": problems,
    });
    let counts = format!(
        "{}, {} edited, {} missing, {} damaged",
        count(found.chunks, "sound chunk"),
        HumanCount(found.edited),
        HumanCount(found.missing),
        HumanCount(found.damaged.len() as u64)
    );
    options.console.result(json, format_args!("{counts}\nSeed {}\nDigest {}", saved.seed(), found.digest))?;
    if !problems.is_empty() {
        let remedies: BTreeSet<_> = found.problems.iter().filter_map(remedy).collect();
        Err(remedies.into_iter().fold(Failure::new(problems.join("\n       ")), Failure::help))
    } else if found.missing > 0 {
        let resume = format!("`terrane generate --out {:?}` makes them", arguments.folder);
        Err(Failure::new(format!("the world lacks {}", count(found.missing, "chunk"))).help(&resume))
    } else {
        Ok(())
    }
}
