//! A 3D field as a glowing body of mist, ray-marched brick by brick.

mod lens;

use std::ops::ControlFlow;

use glam::{UVec2, UVec3, Vec2, Vec3, Vec4, Vec4Swizzles};

use super::color::encode;
use super::{Picture, Ramp, check_box, extremes};
use crate::chunk::{Grid, RangeError};
use crate::field::brick::{self, CELLS, CLEAR, RAMP_ENTRIES, Rays, STRIDE, VALUE_LIMIT, View};
use crate::generator::{Fields, Generator};
use crate::job::{JobError, Meter, Progress};
use crate::scheduler::in_order;
use lens::Lens;

const MOST_CELLS: u32 = 4096;
const MOST_PIXELS: i64 = 8192;

/// The most pixels that one launch traces.
const WINDOW_PIXELS: u32 = 1 << 20;

/// The field's greatest value is looked for at up to this many places along each axis.
const PROBES: u32 = 64;

/// The brightness of the box's nearest corner, and of its furthest.
const BRIGHTNESS: [f32; 2] = [1.25, 0.04];

const EMBER: &str = "#e8703000, #f09040c0, #ffc878, #fff0d0";

/// A picture of a 3D field from outside a box, in which each value has a colour and an opacity. Its pixels are the
/// same on any device.
///
/// ```
/// use terrane::picture::Volume;
/// use terrane::{BlockPos, Generator, Grid, Seed, World};
///
/// let generator = Generator::new(&World::preset("overworld")?, Seed::new(42))?;
/// let underground = Grid::new(BlockPos::new(0, -64, 0), [128, 128, 128])?;
/// let drawn = Volume::new(&generator, "caves", underground)?.with_size([160, 90]).render()?;
/// assert!(!drawn.is_empty && drawn.picture.size() == [160, 90]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Volume {
    field: Fields,
    grid: Grid,
    ramp: Ramp,
    facing: [f32; 2],
    size: [u32; 2],
}

impl Volume {
    /// The `field` is an expression, which may be just a field's name. Each position of `grid` is the lowest corner of
    /// a cell, of which there may be 4,096 along a side.
    pub fn new(generator: &Generator, field: &str, grid: Grid) -> Result<Self, JobError> {
        check_box(grid, MOST_CELLS)?;
        let field = generator.field_within(field, [-VALUE_LIMIT, VALUE_LIMIT])?;
        Ok(Self { field, grid, ramp: Ramp::built_in(EMBER), facing: [-35.0, -26.0], size: [1280, 720] })
    }

    /// The colours, whose opacity is the share of light that one block stops. A ramp without places reaches from 0 to
    /// about the field's greatest value. The default is such a one, and starts clear.
    #[must_use]
    pub fn with_ramp(self, ramp: Ramp) -> Self {
        Self { ramp, ..self }
    }

    /// Where the camera looks, in degrees: its `heading` clockwise from north, and its `pitch` above the horizon.
    #[must_use]
    pub fn facing(self, heading: f32, pitch: f32) -> Self {
        Self { facing: [heading, pitch], ..self }
    }

    /// The picture's width and height, up to 8,192 pixels.
    #[must_use]
    pub fn with_size(self, size: [u32; 2]) -> Self {
        Self { size, ..self }
    }

    /// Draws the picture.
    pub fn render(&self) -> Result<VolumePicture, JobError> {
        self.render_with(|_| ControlFlow::Continue(()))
    }

    /// Like [`render`](Self::render), but calls `progress` from its threads, and stops if
    /// that breaks.
    pub fn render_with(
        &self,
        progress: impl Fn(Progress) -> ControlFlow<()> + Sync,
    ) -> Result<VolumePicture, JobError> {
        RangeError::check("heading", self.facing[0], -360..=360)?;
        RangeError::check("pitch", self.facing[1], -90..=90)?;
        self.size
            .into_iter()
            .try_for_each(|side| RangeError::check("side of a volume's picture", side, 1..=MOST_PIXELS))?;
        let lens = Lens::new(UVec3::from(self.grid.size()).as_vec3(), self.facing, UVec2::from(self.size).as_vec2());
        let ramp = if self.ramp.has_places() { self.ramp.clone() } else { self.ramp.over([0.0, self.greatest()?]) };
        let (view, launches) = (self.view(&lens, &ramp), self.launches(&lens));
        let (meter, width) = (Meter::new(launches.len() as u64, &progress), self.size[0] as usize);

        let trace = |(cells, window): (Grid, [[u32; 2]; 2])| {
            let rays = Rays { cells: cells.size(), first: self.grid.offset_of(&cells), window, view };
            let [xs, ys, zs] = brick::coordinates(cells);
            let light = self.field.attempt(self.grid, cells, |sampler| sampler.light([&xs, &ys, &zs], &rays))?;
            meter.add(1).map(|()| (window.map(|pair| pair.map(|pixels| pixels as usize)), light))
        };
        let mut sum = vec![Vec4::from(CLEAR); width * self.size[1] as usize];
        in_order(self.field.threads, launches.into_iter(), trace, |([[left, top], [across, down]], light)| {
            let rows = light.as_chunks::<4>().0.chunks(across).take(down);
            for (sums, row) in sum[top * width..].chunks_mut(width).zip(rows) {
                for (front, behind) in sums[left..].iter_mut().zip(row) {
                    *front = front.with_w(0.0) + Vec4::from(behind.map(f32::from_bits)) * front.w;
                }
            }
            Ok(())
        })?;

        let pixels = sum.iter().enumerate().map(|(n, sum)| {
            encode(sum.xyz() + lens.backdrop(Vec2::new((n % width) as f32, (n / width) as f32)) * sum.w)
        });
        let picture = Picture { size: self.size, pixels: pixels.collect() };
        Ok(VolumePicture { picture, range: ramp.span(), is_empty: sum.iter().all(|sum| sum.w == 1.0) })
    }

    /// The greatest value at some places across the box, or else 1.
    fn greatest(&self) -> Result<f32, JobError> {
        let spread =
            |axis: Vec<i32>| Vec::from_iter(axis.iter().copied().step_by(axis.len().div_ceil(PROBES as usize)));
        let [xs, ys, zs] = self.grid.coordinates().map(spread);
        let mut values = vec![0.0; xs.len() * ys.len() * zs.len()];
        let probes = self.grid.part([0; 3], [PROBES; 3]);
        self.field.attempt(self.grid, probes, |sampler| sampler.values([&xs, &ys, &zs], &mut values))?;
        values.retain(|&value| value < VALUE_LIMIT);
        Ok(extremes(&values).map(|[_, high]| high).filter(|&high| high > 1e-20).unwrap_or(1.0))
    }

    fn view(&self, lens: &Lens, ramp: &Ramp) -> View {
        let ([low, high], [near, far], [right, down, forward]) = (ramp.span(), lens.distances(), lens.axes);
        let (last, fading) = ((RAMP_ENTRIES - 1) as f32, (BRIGHTNESS[0] - BRIGHTNESS[1]) / (far - near));
        let entry = |color: Vec4| {
            let opacity = 1.0 - (1.0 - color.w).powf(STRIDE * self.grid.step() as f32);
            (color * color).with_w(opacity).into()
        };
        View {
            eye: lens.eye.into(),
            aim: lens.aim().map(Vec3::into),
            lamp: (right * -0.6 - down * 0.6 - forward * 0.55).normalize().into(),
            dimming: [BRIGHTNESS[0] + fading * near, fading],
            scale: [low, (last / (high - low)).min(f32::MAX)],
            ramp: ramp.table().map(entry),
        }
    }

    /// Each brick with the pixels that may see it, from front to back. A ray never comes nearer to the eye along any
    /// axis, so the order of the bricks' distances in whole steps is right for all rays.
    fn launches(&self, lens: &Lens) -> Vec<(Grid, [[u32; 2]; 2])> {
        let mut bricks = Vec::from_iter(self.grid.boxes([CELLS; 3]));
        let first = |brick: &Grid| UVec3::from(self.grid.offset_of(brick));
        let eye = (lens.eye / CELLS as f32).floor().as_ivec3();
        bricks.sort_by_key(|brick| (first(brick) / CELLS).as_ivec3().manhattan_distance(eye));
        let strips = |brick: Grid| {
            let [[left, top], [right, bottom]] =
                lens.window(first(&brick).as_vec3(), UVec3::from(brick.size()).as_vec3());
            let rows = WINDOW_PIXELS / (right - left).max(1);
            let tops = (top..bottom).step_by(rows as usize).filter(move |_| left < right);
            tops.map(move |top| (brick, [[left, top], [right - left, rows.min(bottom - top)]]))
        };
        bricks.into_iter().flat_map(strips).collect()
    }
}

/// What a [`Volume`] drew.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct VolumePicture {
    /// The picture.
    pub picture: Picture,
    /// The values at the ramp's two ends.
    pub range: [f32; 2],
    /// Whether no ray met anything but clear colours, so that only the backdrop shows.
    pub is_empty: bool,
}
