//! Things to draw from, of which some are likelier than others.

/// Each thing, with the share of the whole weight that it and those before it have.
#[derive(Clone, Debug)]
pub struct Weighted<T>(Vec<(f32, T)>);

impl<T> Weighted<T> {
    /// `None` unless some weight is above 0.
    pub fn new(mut all: Vec<(f64, T)>) -> Option<Self> {
        all.retain(|entry| entry.0 > 0.0);
        let (total, mut sum) = (all.iter().map(|entry| entry.0).sum::<f64>(), 0.0);
        let share = |(weight, thing)| {
            sum += weight;
            ((sum / total) as f32, thing)
        };
        (!all.is_empty()).then(|| Self(all.into_iter().map(share).collect()))
    }

    pub fn all(&self) -> impl ExactSizeIterator<Item = &T> {
        self.0.iter().map(|entry| &entry.1)
    }

    /// `throw` gives a number from 0 up to but excluding 1, and is not called if there is only one thing.
    pub fn draw(&self, throw: impl FnOnce() -> f32) -> &T {
        let others = &self.0[..self.0.len() - 1];
        let throw = if others.is_empty() { 0.0 } else { throw() };
        &self.0[others.partition_point(|entry| entry.0 <= throw)].1
    }
}
