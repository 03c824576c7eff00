//! What `--profile` prints.

use std::cmp::Reverse;
use std::time::Duration;

use serde_json::json;
use terrane::{PregenReport, StageTime};

/// Stages with less than this share of their device's time are shown as one.
const LEAST_SHARE: f64 = 0.005;

pub fn to_json(report: &PregenReport) -> serde_json::Value {
    let entry = |it: &StageTime| json!({ "device": it.device, "stage": it.stage, "seconds": it.time.as_secs_f64() });
    report.profile.iter().map(entry).collect()
}

/// Each device's stages, slowest first.
pub fn table(report: &PregenReport) -> String {
    let mut text = String::new();
    for stages in report.profile.chunk_by(|a, b| a.device == b.device) {
        let device = &stages[0].device;
        let own_share = report.devices.iter().find(|share| share.name == *device);
        let chunks = own_share.map_or(report.generated, |share| share.chunks).max(1);
        let total: Duration = stages.iter().map(|stage| stage.time).sum();
        let mut rows: Vec<_> = stages.iter().map(|stage| (stage.time, stage.stage.clone())).collect();
        rows.sort_by_key(|&(time, _)| Reverse(time));
        let small = rows.split_off(rows.partition_point(|(time, _)| time.div_duration_f64(total) >= LEAST_SHARE));
        if !small.is_empty() {
            rows.push((small.iter().map(|&(time, _)| time).sum(), format!("{} more, in `--json`", small.len())));
        }
        text += &format!("\n\n{device}\n  seconds  share  µs a chunk");
        for (time, stage) in rows {
            let (seconds, percent) = (time.as_secs_f64(), 100.0 * time.div_duration_f64(total));
            text += &format!("\n{seconds:>9.3} {percent:>5.1}% {:>11.2}  {stage}", seconds * 1e6 / chunks as f64);
        }
    }
    text
}
