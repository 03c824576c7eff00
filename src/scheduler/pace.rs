//! A device's measured speed.

use std::time::Duration;

#[derive(Clone, Copy, Default)]
pub struct Pace {
    /// Seconds for a unit of work.
    seconds: Option<f64>,
    measurements: u32,
}

impl Pace {
    /// Recent measurements count most. The first, which pays for fresh buffers, is forgotten at the second.
    pub fn note(&mut self, elapsed: Duration, work: f64) {
        let latest = elapsed.as_secs_f64() / work;
        self.seconds =
            Some(self.seconds.filter(|_| self.is_settled()).map_or(latest, |old| (3.0 * old + latest) / 4.0));
        self.measurements = self.measurements.saturating_add(1);
    }

    /// For work that is under way, as long as nothing better is known.
    pub fn guess(&mut self, elapsed: Duration, work: f64) {
        if self.measurements == 0 {
            self.seconds = Some(elapsed.as_secs_f64() / work);
        }
    }

    /// For work that was given up after `elapsed`.
    pub fn note_at_least(&mut self, elapsed: Duration, work: f64) {
        self.seconds = Some(self.seconds.unwrap_or(0.0).max(elapsed.as_secs_f64() / work));
    }

    pub fn is_measured(&self) -> bool {
        self.measurements >= 1
    }

    pub fn is_settled(&self) -> bool {
        self.measurements >= 2
    }

    pub fn time_for(&self, work: f64) -> Option<Duration> {
        self.seconds.map(|seconds| Duration::try_from_secs_f64(seconds * work).unwrap_or(Duration::MAX))
    }
}
