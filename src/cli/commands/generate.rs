//! `terrane generate`

use std::path::PathBuf;

use indicatif::{DecimalBytes, HumanCount};
use serde_json::json;
use terrane::{Generator, Pregen, PregenReport, SavedWorld, Seed, Shard};

use crate::area::{AreaFlags, describe};
use crate::console::{CHUNK_FIGURES, count};
use crate::failure::{Failure, Outcome};
use crate::interrupt;
use crate::opened::Opened;
use crate::options::Options;
use crate::values::shard;
use crate::world::WorldArgument;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// The world's folder. If it holds a world, WORLD, the seed and the area default to that one's
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    area: AreaFlags,
    /// Make only share I of N, counted from 0. Run the others anywhere, with the same world, --seed and area
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Also make again the chunks that an earlier release made before a correction. Edits stay as they are
    #[arg(long)]
    refresh: bool,
    /// Show the bounds, chunk count and estimated size, and write nothing
    #[arg(long)]
    dry_run: bool,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    if arguments.shard.is_some() && options.seed().is_none() {
        return Err(Failure::usage("`--shard` needs `--seed`, so that every shard makes the same world"));
    }
    let (area, present) = (arguments.area.area()?, SavedWorld::open_if_present(&arguments.out)?);
    let asked_before = present.as_ref().map_or(Ok(Vec::new()), SavedWorld::areas)?;
    let is_refreshing = arguments.refresh && present.is_some();
    let area = match asked_before[..] {
        [only] if !arguments.area.are_given() => only,
        [_, _, ..] if !arguments.area.are_given() && arguments.shard.is_some() => {
            return Err(Failure::usage("this world has several areas, so `--shard` needs the flags that give its own"));
        }
        _ => area,
    };
    // Naming the folder as WORLD gives the notice too.
    if let Some(saved) = present.as_ref().filter(|_| !arguments.refresh && !arguments.world.is_saved()) {
        options.tell_of_corrections(saved, &arguments.out)?;
    }
    let opened = match present {
        Some(saved) if arguments.world.world.is_none() => saved.into(),
        Some(saved) => Opened { seed: Some(saved.seed()), saved: Some(saved), ..arguments.world.open(options)? },
        None => arguments.world.open(options)?,
    };
    // A second Ctrl-C does not wait. Files are replaced whole, so that loses only unsaved work.
    let console = options.console;
    interrupt::watch(console.is_quiet(), "Saving the regions under way; press Ctrl-C again to stop without them");
    let report = options.with_generator(&opened, |generator| {
        let plan = match arguments.shard {
            Some(shard) => Pregen::plan_shard(generator, &arguments.out, area, shard)?,
            None if arguments.area.are_given() || (asked_before.is_empty() && !is_refreshing) => {
                Pregen::plan(generator, &arguments.out, area)?
            }
            None => Pregen::resume(generator, &arguments.out)?,
        };
        let plan = if is_refreshing { plan.refreshing()? } else { plan };
        plan.areas().iter().for_each(|&area| console.notice(format_args!("The area is {}", describe(area))));
        let to_do = format!("{}, about {}", count(plan.missing(), "chunk"), DecimalBytes(plan.estimated_bytes()));
        let whole = arguments.shard.map_or("all".into(), |shard| format!("shard {shard}"));
        console.notice(format_args!("{} in {whole}; to generate: {to_do}", count(plan.chunks(), "chunk")));
        plan.check_room()?;
        let report = if arguments.dry_run { None } else { Some(fill(&plan, generator, options)?) };
        let text =
            report.as_ref().map_or(format!("Would generate {to_do}"), |report| summary(report, generator.seed()));
        let mut json = to_json(&plan, report.as_ref(), generator.seed());
        if arguments.shard.is_some() {
            (json["chunks"], json["shard_chunks"]) = (area.chunk_count().into(), plan.chunks().into());
        }
        console.result(json, text).map(|()| report)
    })?;
    match report {
        Some(report) if !report.finished => {
            Err(Failure::new("interrupted").help("run the same command again to resume"))
        }
        _ => Ok(()),
    }
}

pub fn fill(plan: &Pregen, generator: &Generator, options: &Options) -> Outcome<PregenReport> {
    let report = options.console.with_bar(CHUNK_FIGURES, |bar, listener| {
        plan.run_with(|progress| {
            options.new_failures(generator).iter().for_each(|notice| bar.suspend(|| options.console.notice(notice)));
            listener(progress)
        })
    });
    Ok(report?)
}

fn to_json(plan: &Pregen, report: Option<&PregenReport>, seed: Seed) -> serde_json::Value {
    let generated = report.map_or(0, |report| report.generated);
    let shares = report.iter().flat_map(|report| &report.devices);
    json!({
        "seed": seed.to_string(),
        "chunks": plan.chunks(),
        "missing": plan.missing().saturating_sub(generated),
        "estimated_bytes": plan.estimated_bytes(),
        "generated": generated,
        "seconds": report.map_or(0.0, |report| report.elapsed.as_secs_f64()),
        "bytes": report.map_or(0, |report| report.bytes),
        "devices": shares.map(|share| json!({ "name": share.name, "chunks": share.chunks })).collect::<Vec<_>>(),
    })
}

fn summary(report: &PregenReport, seed: Seed) -> String {
    if report.generated == 0 && report.finished {
        return "Every chunk is there already; `terrane verify` checks that they are sound".into();
    }
    let (made, seconds) = (count(report.generated, "chunk"), report.elapsed.as_secs_f64());
    let rate = HumanCount((report.generated as f64 / seconds) as u64);
    let mut text =
        format!("Generated {made} with seed {seed} in {seconds:.2} s: {rate} a second, {}", DecimalBytes(report.bytes));
    if report.devices.len() > 1 {
        text.extend(
            report.devices.iter().map(|share| format!("\n  {} on {}", count(share.chunks, "chunk"), share.name)),
        );
    }
    text
}
