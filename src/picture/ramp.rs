//! Ramps: colours for the values of a field.

use std::str::FromStr;

use glam::Vec4;

use crate::world::hex_channels;

/// The colour and opacity of each value of a field, blended between stops and level beyond them.
///
/// It is written as hex colours with commas between, each with an optional opacity as its last digits. Either every
/// colour has a rising `place:` before it, or none has and they are spread evenly over the field's range.
///
/// ```
/// use terrane::picture::Ramp;
///
/// let coast: Ramp = "40: #123a6b, 63: #4f9fc9, 63: #e2d5a0, 120: #4f8a3a".parse()?;
/// let smoke: Ramp = "#fff0, #fff8".parse()?;
/// # Ok::<(), terrane::picture::RampError>(())
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Ramp {
    /// Each place, with its sRGB colour and opacity from 0 to 1.
    stops: Vec<(f32, Vec4)>,
    /// If not, the places are from 0 to 1.
    has_places: bool,
}

/// Text that is not a [`Ramp`].
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; write a ramp such as `#024, #fff` or `0: #0000, 0.5: #f80c, 1: #fff`")]
pub struct RampError(String);

impl FromStr for Ramp {
    type Err = RampError;

    fn from_str(text: &str) -> Result<Self, RampError> {
        let stops: Vec<_> = text.trim().trim_end_matches(',').split(',').map(stop).collect::<Result<_, _>>()?;
        let (places, last) = (Vec::from_iter(stops.iter().filter_map(|stop| stop.0)), stops.len() - 1);
        let refusal = match () {
            () if last == 0 => "a ramp needs two colours or more",
            () if places.is_empty() => "",
            () if places.len() <= last => "either every colour has a place, or none has",
            () if !places.is_sorted() || places[0] == places[last] => "the places must rise",
            () => "",
        };
        if !refusal.is_empty() {
            return Err(RampError(refusal.into()));
        }
        let stops = stops.iter().enumerate().map(|(n, stop)| (stop.0.unwrap_or(n as f32 / last as f32), stop.1));
        Ok(Self { stops: stops.collect(), has_places: !places.is_empty() })
    }
}

fn stop(text: &str) -> Result<(Option<f32>, Vec4), RampError> {
    let (place, color) = text.split_once(':').map_or((None, text), |(place, color)| (Some(place.trim()), color));
    let number = |place: &str| {
        let number = place.parse().ok().filter(|number: &f32| number.abs() <= 1e30);
        number.ok_or_else(|| RampError(format!("`{place}` is not a number within ±1e30")))
    };
    let channels = hex_channels(color.trim().trim_start_matches('#'))
        .ok_or_else(|| RampError(format!("`{}` is not a hex colour", color.trim())))?;
    let color = Vec4::from([0, 1, 2, 3].map(|n| channels.get(n).map_or(1.0, |&channel| f32::from(channel) / 255.0)));
    Ok((place.map(number).transpose()?, color))
}

/// From deep blue through teal and green to pale yellow, over the field's range.
impl Default for Ramp {
    fn default() -> Self {
        Self::built_in("#1b1f4b, #245a86, #2a9490, #86c47a, #f7efb0")
    }
}

impl Ramp {
    pub(super) fn built_in(text: &str) -> Self {
        text.parse().expect("the ramp is well written")
    }

    /// An atlas's colours for heights: blue up to the top of the sea, and then sand, grass, rock and snow.
    pub fn land(sea_level: i32) -> Self {
        let ramp = Self::built_in(
            "-45: #12305c, -12: #22609c, 0: #58a8cc, 0: #e2d5a0, 2: #cfc98c, 5: #78a648, 35: #4a8038, 70: #8f8c52, \
             110: #83746a, 135: #a5a09c, 155: #f4f6fa",
        );
        Self { stops: ramp.stops.iter().map(|stop| (stop.0 + (sea_level as f32 + 1.0), stop.1)).collect(), ..ramp }
    }

    /// Whether it needs no range.
    pub(crate) fn has_places(&self) -> bool {
        self.has_places
    }

    pub(crate) fn is_opaque(&self) -> bool {
        self.stops.iter().all(|stop| stop.1.w == 1.0)
    }

    /// The ramp for a field with this range.
    pub(crate) fn over(&self, [low, high]: [f32; 2]) -> Self {
        let place = |place: f32| if self.has_places { place } else { low * (1.0 - place) + high * place };
        Self { stops: self.stops.iter().map(|stop| (place(stop.0), stop.1)).collect(), has_places: true }
    }

    /// The first and last places.
    pub(crate) fn span(&self) -> [f32; 2] {
        [self.stops[0].0, self.stops[self.stops.len() - 1].0]
    }

    /// The colours at evenly spaced values over the span. The last stands for all beyond it too.
    pub(crate) fn table<const N: usize>(&self) -> [Vec4; N] {
        let [low, high] = self.span();
        let value = |n: usize| if n + 1 < N { low + (high - low) * (n as f32 / (N - 1) as f32) } else { f32::INFINITY };
        std::array::from_fn(|n| self.at(value(n)))
    }

    /// NaN has the first colour.
    pub(crate) fn at(&self, value: f32) -> Vec4 {
        let next = self.stops.partition_point(|stop| stop.0 < value);
        let ((start, from), (end, to)) = (self.stops[next.max(1) - 1], self.stops[next.min(self.stops.len() - 1)]);
        if start >= end {
            return from;
        }
        // A clear stop lends none of its colour.
        let share = (value - start) / (end - start);
        let opacity = from.w + (to.w - from.w) * share;
        from.lerp(to, if opacity > 0.0 { share * to.w / opacity } else { share }).with_w(opacity)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_ramp_blends_between_its_stops_and_is_level_beyond_them() {
        let ramp: Ramp = " 0: #000, 2:F00 ,2: #00ff00, 4: #0000, ".parse().unwrap();
        let colors = [f32::NAN, -9.0, 1.0, 2.0, 3.0, f32::INFINITY].map(|value| ramp.at(value).to_array());
        let black = [0.0, 0.0, 0.0, 1.0];
        assert_eq!(colors, [black, black, [0.5, 0.0, 0.0, 1.0], [1.0, 0.0, 0.0, 1.0], [0.0, 1.0, 0.0, 0.5], [0.0; 4]]);
        assert_eq!(Ramp::built_in("#000, #fff").over([10.0, 20.0]).at(12.5).x, 0.25);
    }

    #[test]
    fn a_table_keeps_a_hard_edge_at_the_last_place() {
        assert_eq!(Ramp::built_in("0: #000, 8: #000, 8: #fff").table().map(|color| color.x), [0.0, 0.0, 1.0]);
    }

    #[test]
    fn a_bad_ramp_is_refused_with_its_cause() {
        for (text, cause) in [
            ("", "not a hex colour"),
            ("#fff", "two colours"),
            ("red, blue", "`red` is not a hex colour"),
            ("0: #000, #fff", "every colour"),
            ("1: #000, 0: #fff", "must rise"),
            ("1: #000, 1: #fff", "must rise"),
            ("nan: #000, 1: #fff", "`nan` is not a number"),
        ] {
            assert!(text.parse::<Ramp>().unwrap_err().to_string().contains(cause), "{text}");
        }
    }
}
