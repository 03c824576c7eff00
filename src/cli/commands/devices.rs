//! `terrane devices`

use serde_json::json;
use terrane::{Device, DeviceKind};

use crate::failure::Outcome;
use crate::options::Options;

pub fn run(options: &Options) -> Outcome {
    let found = Device::list();
    let (mut lines, mut entries) = (Vec::new(), Vec::new());
    for info in &found {
        let problem = info.open().err().map(|error| error.to_string());
        let kind = match info.kind() {
            DeviceKind::Gpu => "gpu",
            DeviceKind::Cpu => "cpu",
            _ => "opencl",
        };
        let state = problem.as_ref().map_or("ready".into(), |problem| format!("unusable\n   {problem}"));
        lines.push(format!("{}  {kind:<6}  {} ({}): {state}", info.index(), info.name(), info.driver()));
        entries.push(json!({
            "index": info.index(),
            "name": info.name(),
            "kind": kind,
            "driver": info.driver(),
            "usable": problem.is_none(),
            "problem": problem,
        }));
    }
    let (cpu, gpu) = (found[0].name(), Device::gpu());
    let (chosen, reason) = (gpu.as_ref().map_or(cpu, Device::name), gpu.as_ref().err());
    lines.push(match reason {
        Some(reason) => format!("\n`auto` uses {cpu}, not a GPU: {reason}"),
        None => format!("\n`auto` uses {cpu}, and adds {chosen} for a long job"),
    });
    let json = json!({ "devices": entries, "auto": chosen, "reason": reason.map(ToString::to_string) });
    options.console.result(json, lines.join("\n"))
}
