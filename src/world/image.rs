//! A raster laid on the world as a 2D field.

use std::sync::Arc;

use super::raster::Raster;
use crate::field::Input;

/// What lies beyond an image's border.
#[derive(Clone, Copy)]
pub enum Outside {
    Edge,
    Repeat,
    Black,
}

/// Where a raster lies.
#[derive(Clone, Copy)]
pub struct Placement {
    pub center: [i32; 2],
    /// Blocks per pixel.
    pub scale: f64,
    pub outside: Outside,
    /// The value of a pixel that has none, if that is not to be filled in.
    pub no_data: Option<f64>,
}

pub struct Image {
    raster: Arc<Raster>,
    placement: Placement,
    /// The block at the image's north-west corner.
    corner: [f64; 2],
}

impl Image {
    pub fn new(raster: Arc<Raster>, placement @ Placement { center, scale, .. }: Placement) -> Self {
        let corner = [0, 1].map(|axis| f64::from(center[axis]) - (raster.size[axis] as f64 * scale / 2.0).floor());
        Self { raster, placement, corner }
    }

    /// Where the middle of a block is along one axis, in pixels from the corner.
    fn place(&self, axis: usize, block: i32) -> f64 {
        (f64::from(block) + 0.5 - self.corner[axis]) / self.placement.scale
    }

    /// The pixel that shows at a place along one axis, if any does.
    fn shown(&self, axis: usize, pixel: i64) -> Option<usize> {
        let size = self.raster.size[axis] as i64;
        let pixel = match self.placement.outside {
            Outside::Edge => Some(pixel.clamp(0, size - 1)),
            Outside::Repeat => Some(pixel.rem_euclid(size)),
            Outside::Black => (0..size).contains(&pixel).then_some(pixel),
        };
        pixel.map(|pixel| pixel as usize)
    }

    #[inline]
    fn number(&self, column: Option<usize>, row: Option<usize>) -> f64 {
        let pixel = row.zip(column).map(|(row, column)| row * self.raster.size[0] + column);
        match (pixel, self.placement.no_data) {
            (Some(pixel), Some(value)) if self.raster.gaps.contains(pixel) => self.raster.number_for(value),
            (Some(pixel), _) => self.raster.number(pixel),
            (None, _) => self.raster.number_for(0.0),
        }
    }

    /// The four pixels around `block` along one axis, with their Catmull-Rom weights. A cubic leaves no creases
    /// between pixels, and still passes through each one.
    fn taps(&self, axis: usize, block: i32) -> [(Option<usize>, f64); 4] {
        let place = self.place(axis, block) - 0.5;
        let t = place - place.floor();
        let weights = [
            t * (t * (2.0 - t) - 1.0),
            t * t * (3.0 * t - 5.0) + 2.0,
            t * (t * (4.0 - 3.0 * t) + 1.0),
            t * t * (t - 1.0),
        ];
        std::array::from_fn(|n| (self.shown(axis, place.floor() as i64 - 1 + n as i64), weights[n] / 2.0))
    }
}

/// The weighted sum, held between the middle two values, since a cubic would overshoot at a sharp edge.
fn blend(taps: [(f64, f64); 4]) -> f64 {
    let [_, (a, _), (b, _), _] = taps;
    taps.iter().map(|(value, weight)| value * weight).sum::<f64>().clamp(a.min(b), a.max(b))
}

impl Input for Image {
    fn at(&self, x: i32, z: i32) -> f32 {
        let number = if self.raster.is_mask() {
            let [column, row] =
                [(0, x), (1, z)].map(|(axis, at)| self.shown(axis, self.place(axis, at).floor() as i64));
            self.number(column, row)
        } else {
            let columns = self.taps(0, x);
            let along = |row| blend(columns.map(|(column, weight)| (self.number(column, row), weight)));
            blend(self.taps(1, z).map(|(row, weight)| (along(row), weight)))
        };
        self.raster.value(number) as f32
    }
}
