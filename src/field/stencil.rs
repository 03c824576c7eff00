//! Which lattice points a position is interpolated from. All backends take this from here.

/// The spacing of a lattice in blocks. Both are powers of two.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Cell {
    pub across: i32,
    pub up: i32,
}

impl Cell {
    pub const BLOCK: Self = Self { across: 1, up: 1 };
}

/// A position along one axis, as the share `t` of the way from one lattice point to the next.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Tap<T> {
    pub low: T,
    /// The same as `low` for a position on the lattice, so that a coarse grid needs no points between its own.
    pub high: T,
    pub t: f32,
}

impl Tap<i32> {
    pub fn new(coordinate: i32, spacing: i32) -> Self {
        let low = coordinate & -spacing;
        let high = if low == coordinate { low } else { low + spacing };
        Self { low, high, t: (coordinate - low) as f32 / spacing as f32 }
    }
}

/// The lattice points that some positions along one axis need, and each position's taps as places among them.
#[derive(Debug, Default)]
pub struct Stencil {
    pub points: Vec<i32>,
    /// The taps of all positions for the first offset, then for the second, and so on.
    pub taps: Vec<Tap<u32>>,
}

impl Stencil {
    /// `coordinates` must rise.
    pub fn plan(&mut self, coordinates: &[i32], offsets: &[i32], spacing: i32) {
        let taps = |offset: i32| coordinates.iter().map(move |coordinate| Tap::new(coordinate + offset, spacing));
        self.points.clear();
        for &offset in offsets {
            let mut last = i32::MIN;
            for point in taps(offset).flat_map(|tap| [tap.low, tap.high]) {
                if point > last {
                    self.points.push(point);
                    last = point;
                }
            }
        }
        if offsets.len() > 1 {
            self.points.sort_unstable();
            self.points.dedup();
        }
        self.taps.clear();
        for &offset in offsets {
            let mut low = 0;
            self.taps.extend(taps(offset).map(|tap| {
                while self.points[low as usize] < tap.low {
                    low += 1;
                }
                Tap { low, high: low + u32::from(tap.high != tap.low), t: tap.t }
            }));
        }
    }
}
