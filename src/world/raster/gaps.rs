//! The pixels of an elevation file that have no height.

use std::ops::Range;

/// A bit for each pixel.
#[derive(Clone, Default)]
pub struct Gaps(pub Vec<u64>);

impl Gaps {
    pub fn find<T: Copy>(numbers: &[T], is_gap: impl Fn(T) -> bool) -> Self {
        // Counting is done many at a time, and settles nearly every word.
        let word = |numbers: &[T]| match numbers.iter().map(|&number| u32::from(is_gap(number))).sum() {
            0u32 => 0,
            64 => u64::MAX,
            _ => numbers.iter().rfold(0, |word, &number| word << 1 | u64::from(is_gap(number))),
        };
        let words = Vec::from_iter(numbers.chunks(64).map(word));
        if words.iter().any(|&word| word != 0) { Self(words) } else { Self::default() }
    }

    #[inline]
    pub fn contains(&self, pixel: usize) -> bool {
        self.0.get(pixel / 64).is_some_and(|word| word >> (pixel % 64) & 1 == 1)
    }

    pub fn count(&self) -> u64 {
        self.0.iter().map(|word| u64::from(word.count_ones())).sum()
    }

    #[inline]
    fn close(&mut self, pixel: usize) {
        self.0[pixel / 64] &= !(1 << (pixel % 64));
    }

    /// A gap that reaches the border is the sea, or is outside the survey, so it gets the `lowest` height. Any other is a
    /// hole in the data, which is bridged from the heights around it.
    pub fn fill<T: Copy + Into<f32>>(&self, numbers: &mut [T], width: usize, lowest: f32, stored: impl Fn(f32) -> T) {
        let mut holes = self.clone();
        holes.flood_from_border(width, numbers.len(), |stretch| numbers[stretch].fill(stored(lowest)));
        holes.bridge(numbers, width, stored);
    }

    /// Closes each gap that reaches the border, by stretches of rows.
    fn flood_from_border(&mut self, width: usize, count: usize, mut closed: impl FnMut(Range<usize>)) {
        let sides = (0..count).step_by(width).flat_map(|start| [start, start + width - 1]);
        let mut seeds = Vec::from_iter((0..width).chain(count - width..count).chain(sides));
        while let Some(seed) = seeds.pop() {
            if !self.contains(seed) {
                continue;
            }
            let row = seed - seed % width;
            let start = (row..seed).rfind(|&pixel| !self.contains(pixel)).map_or(row, |pixel| pixel + 1);
            let end = (seed..row + width).find(|&pixel| !self.contains(pixel)).unwrap_or(row + width);
            (start..end).for_each(|pixel| self.close(pixel));
            closed(start..end);
            for first in [start.checked_sub(width), Some(start + width)].into_iter().flatten() {
                let begins = |&pixel: &usize| self.contains(pixel) && (pixel == first || !self.contains(pixel - 1));
                seeds.extend((first..first + end - start).filter(begins));
            }
        }
    }

    /// Gives each gap the mean of the nearest heights to its west, east, north and south, of which the nearer count for
    /// more. No gap is on the border.
    fn bridge<T: Copy + Into<f32>>(&self, numbers: &mut [T], width: usize, stored: impl Fn(f32) -> T) {
        // For each column, and for the present row: the two ends of the last stretch of gaps that was met.
        let (mut columns, mut row) = (vec![Ends::default(); width], Ends::default());
        for start in (0..numbers.len()).step_by(width) {
            for (x, pixel) in (start..start + width).enumerate().filter(|&(_, pixel)| self.contains(pixel)) {
                let (mut sum, mut total) = (0.0, 0.0);
                for (ends, stride) in [(&mut row, 1), (&mut columns[x], width)] {
                    if !self.contains(pixel - stride) {
                        let length = (0..).take_while(|step| self.contains(pixel + step * stride)).count();
                        let heights = [pixel - stride, pixel + length * stride].map(|end| numbers[end].into());
                        *ends = Ends { heights, distances: [1.0, length as f32] };
                    }
                    let ([first, last], [behind, ahead]) = (ends.heights, ends.distances);
                    // Each end's weight is one over its distance.
                    let scale = (behind * ahead).recip();
                    (sum, total) = (sum + (first * ahead + last * behind) * scale, total + (behind + ahead) * scale);
                    ends.distances = [behind + 1.0, ahead - 1.0];
                }
                numbers[pixel] = stored(sum / total);
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Ends {
    heights: [f32; 2],
    distances: [f32; 2],
}
