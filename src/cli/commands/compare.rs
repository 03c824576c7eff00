//! `terrane compare`

use indicatif::HumanCount;
use serde_json::json;
use terrane::{Device, DeviceError, DeviceKind, DeviceSelection};

use crate::area::{AreaFlags, describe};
use crate::console::count;
use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::world::WorldArgument;

#[derive(clap::Args)]
#[command(after_help = "--device names one device to compare with the CPU, or two to compare with each other. \
                        By default it is the best OpenCL device; `cpu` alone is compared with `reference`.")]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    #[command(flatten)]
    area: AreaFlags,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let area = arguments.area.area()?;
    let generator = options.cpu_generator(&arguments.world.open(options)?)?;
    let devices = pair(&options.device)?;
    let [first, second] = devices.each_ref().map(Device::name);
    options.console.notice(format_args!("Comparing {first} with {second} on {}", describe(area)));
    if devices.iter().any(|device| device.kind() == DeviceKind::Reference) {
        options.console.notice("The reference makes only a few chunks a second, so keep `--radius` small");
    }

    let comparison = terrane::compare(&generator, area, devices.each_ref())?;
    let rates = comparison.elapsed.map(|elapsed| comparison.chunks as f64 / elapsed.as_secs_f64());
    let speeds = [(first, rates[0]), (second, rates[1])];
    let json = json!({
        "seed": generator.seed().to_string(),
        "identical": comparison.mismatch.is_none(),
        "chunks": comparison.chunks,
        "devices": speeds.map(|(name, rate)| json!({ "name": name, "chunks_per_second": rate })),
        "mismatch": comparison.mismatch.as_ref().map(|mismatch| json!({
            "x": mismatch.position.x,
            "y": mismatch.position.y,
            "z": mismatch.position.z,
            "subject": mismatch.subject.to_string(),
            "values": mismatch.values,
        })),
    });
    let verdict = if comparison.mismatch.is_none() { "Identical" } else { "Different" };
    let speeds = speeds.map(|(name, rate)| format!("\n  {name}: {} a second", rounded(rate))).concat();
    options.console.result(json, format_args!("{verdict} over {}{speeds}", count(comparison.chunks, "chunk")))?;
    comparison.mismatch.map_or(Ok(()), |mismatch| Err(Failure::new(mismatch)))
}

fn rounded(rate: f64) -> String {
    if rate < 10.0 { format!("{rate:.2}") } else { HumanCount(rate.round() as u64).to_string() }
}

fn pair(list: &str) -> Outcome<[Device; 2]> {
    let selection = if list.trim().eq_ignore_ascii_case("auto") {
        Device::opencl().map(DeviceSelection::from)
    } else {
        DeviceSelection::open(list)
    };
    let selection = selection.map_err(|error| match error {
        DeviceError::Unknown { .. } => Failure::usage(error),
        _ => Failure::new(error)
            .help("`--device reference` compares the CPU with the plain evaluator, and needs no OpenCL"),
    })?;
    match selection.devices() {
        [first, second] => Ok([first.clone(), second.clone()]),
        [only] if only.kind() == DeviceKind::Cpu => Ok([only.clone(), Device::reference()]),
        [only] => Ok([Device::cpu(), only.clone()]),
        _ => Err(Failure::usage("`compare` takes one or two devices")),
    }
}
