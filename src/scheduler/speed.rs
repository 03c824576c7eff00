//! A device's measured speed at one program.

use std::time::{Duration, Instant};

/// After this long a device is measured again, so that one bad moment does not leave it idle for good.
const SHELF_LIFE: Duration = Duration::from_secs(10);

/// In `seconds` for a unit of work. The host's is for each of its threads.
#[derive(Clone, Copy, Default)]
pub enum Speed {
    #[default]
    Unknown,
    /// From part of a piece, or from the first piece, which also pays for fresh buffers.
    Rough {
        seconds: f64,
    },
    Known {
        seconds: f64,
        at: Instant,
    },
}

impl Speed {
    pub fn seconds(self) -> Option<f64> {
        match self {
            Self::Unknown => None,
            Self::Rough { seconds } | Self::Known { seconds, .. } => Some(seconds),
        }
    }

    pub fn is_current(self) -> bool {
        matches!(self, Self::Known { at, .. } if at.elapsed() < SHELF_LIFE)
    }

    /// After a whole piece, which took `latest` for each unit.
    pub fn finished(self, latest: f64) -> Self {
        let at = Instant::now();
        match self {
            Self::Unknown => Self::Rough { seconds: latest },
            Self::Known { seconds, .. } if self.is_current() => {
                Self::Known { seconds: (3.0 * seconds + latest) / 4.0, at }
            }
            _ => Self::Known { seconds: latest, at },
        }
    }

    /// During a piece.
    pub fn guessed(self, latest: f64) -> Self {
        if let Self::Known { .. } = self { self } else { Self::Rough { seconds: latest } }
    }

    /// After a piece that was given up, and would have taken at least `latest` for each unit.
    pub fn gave_up(self, latest: f64) -> Self {
        Self::Known { seconds: self.seconds().unwrap_or(0.0).max(latest), at: Instant::now() }
    }
}
