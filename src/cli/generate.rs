//! `terrane generate`

use std::ops::ControlFlow;
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, Ordering};

use indexmap::IndexMap;
use indicatif::{DecimalBytes, HumanCount};
use serde_json::json;
use terrane::{Pregen, PregenReport, SavedWorld, Seed};

use crate::area::{AreaFlags, describe};
use crate::console::{Console, count};
use crate::failure::{Failure, Outcome};
use crate::options::{Opened, Options, WorldArgument};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// The world's folder. If it holds a world, WORLD, the seed and the area default to that one's
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    #[command(flatten)]
    area: AreaFlags,
    /// Show the bounds, chunk count and estimated size, and write nothing
    #[arg(long)]
    dry_run: bool,
}

static INTERRUPTED: AtomicBool = AtomicBool::new(false);

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let mut areas = vec![arguments.area.area()?];
    let present = SavedWorld::open_if_present(&arguments.out)?;
    if let Some(saved) = present.as_ref().filter(|_| !arguments.area.are_given()) {
        areas = Some(saved.areas()?).filter(|asked| !asked.is_empty()).unwrap_or(areas);
    }
    let opened = match present {
        Some(saved) if arguments.world.world.is_none() => saved.into(),
        Some(saved) => Opened { saved: Some(saved), ..arguments.world.open()? },
        None => arguments.world.open()?,
    };
    // A second Ctrl-C does not wait. Files are replaced whole, so that loses only unsaved work.
    let _ = ctrlc::set_handler(|| {
        if INTERRUPTED.swap(true, Ordering::Relaxed) {
            std::process::exit(1);
        }
    });
    let total = options.with_generator(&opened, |generator| {
        let mut total = Total::default();
        for &area in &areas {
            let plan = Pregen::plan(generator, &arguments.out, area)?;
            announce(&plan, &options.console);
            plan.check_room()?;
            total.add_plan(&plan);
            if !arguments.dry_run && !total.interrupted {
                total.add_report(fill(plan, &options.console)?);
            }
        }
        total.print(generator.seed(), arguments.dry_run, &options.console).map(|()| total)
    })?;
    if total.interrupted {
        Err(Failure::new("interrupted").help("run the same command again to resume"))
    } else {
        Ok(())
    }
}

fn announce(plan: &Pregen, console: &Console) {
    console.notice(format_args!("The area is {}", describe(plan.area(), plan.chunks())));
    console.notice(format_args!(
        "{} to generate, about {}",
        count(plan.missing(), "chunk"),
        DecimalBytes(plan.estimated_bytes())
    ));
}

fn fill(plan: Pregen, console: &Console) -> Outcome<PregenReport> {
    let bar = console.progress(plan.missing());
    let report = plan.run_with(|made| {
        bar.update(|state| state.set_pos(state.pos().max(made)));
        if INTERRUPTED.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    });
    bar.finish_and_clear();
    Ok(report?)
}

/// What was planned and done, over all areas. There are several only when a folder's own are resumed.
#[derive(Default)]
struct Total {
    chunks: u64,
    missing: u64,
    estimated_bytes: u64,
    generated: u64,
    bytes: u64,
    seconds: f64,
    devices: IndexMap<String, u64>,
    interrupted: bool,
}

impl Total {
    fn add_plan(&mut self, plan: &Pregen) {
        self.chunks += plan.chunks();
        self.missing += plan.missing();
        self.estimated_bytes += plan.estimated_bytes();
    }

    fn add_report(&mut self, report: PregenReport) {
        self.generated += report.generated;
        self.bytes += report.bytes;
        self.seconds += report.elapsed.as_secs_f64();
        self.interrupted |= !report.finished;
        for share in report.devices {
            *self.devices.entry(share.name).or_default() += share.chunks;
        }
    }

    fn print(&self, seed: Seed, dry_run: bool, console: &Console) -> Outcome {
        let Self { generated, bytes, seconds, .. } = *self;
        let json = json!({
            "seed": seed.to_string(),
            "chunks": self.chunks,
            "missing": self.missing.saturating_sub(generated),
            "estimated_bytes": self.estimated_bytes,
            "generated": generated,
            "seconds": seconds,
            "bytes": bytes,
            "devices": self.devices.iter().map(|(name, chunks)| json!({ "name": name, "chunks": chunks })).collect::<Vec<_>>(),
        });
        let mut text = if dry_run {
            format!("Would generate {}, about {}", count(self.missing, "chunk"), DecimalBytes(self.estimated_bytes))
        } else if self.missing == 0 {
            "Every chunk is there already".into()
        } else {
            let (made, rate) = (count(generated, "chunk"), HumanCount((generated as f64 / seconds) as u64));
            format!("Generated {made} with seed {seed} in {seconds:.2} s: {rate} a second, {}", DecimalBytes(bytes))
        };
        if self.devices.len() > 1 {
            text.extend(self.devices.iter().map(|(name, &chunks)| format!("\n  {} on {name}", count(chunks, "chunk"))));
        }
        console.result(json, text)
    }
}
