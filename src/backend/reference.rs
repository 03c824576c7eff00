//! The plain evaluator as a backend, so that any device can be compared with the truth.

use std::sync::Arc;

use super::{Backend, DeviceError, Headway, Pending, RecordLayout, Records, Sampler};
use crate::field::{Axes, Program, Reference};
use crate::profile::{self, Stage};

pub struct ReferenceBackend;

struct Loaded(Arc<Program>);

impl Backend for ReferenceBackend {
    fn load(&self, program: Arc<Program>) -> Result<Arc<dyn Sampler>, DeviceError> {
        Ok(Arc::new(Loaded(program)))
    }
}

impl Loaded {
    /// Calls `visit` with the column, layer, output and value of every sample.
    fn each(&self, [xs, ys, zs]: Axes<'_>, mut visit: impl FnMut(usize, usize, usize, f32)) {
        const TILE: usize = 16;
        let tiles = (0..zs.len()).step_by(TILE).flat_map(|z| (0..xs.len()).step_by(TILE).map(move |x| (x, z)));
        for (west, north) in tiles {
            // A new evaluator for each tile bounds the lattice points that it remembers.
            let mut evaluator = Reference::new(&self.0);
            for (row, &z) in zs.iter().enumerate().skip(north).take(TILE) {
                for (n, &x) in xs.iter().enumerate().skip(west).take(TILE) {
                    for (layer, &y) in ys.iter().enumerate() {
                        let values = evaluator.at([x, y, z]).enumerate();
                        values.for_each(|(output, value)| visit(row * xs.len() + n, layer, output, value));
                    }
                }
            }
        }
    }
}

impl Sampler for Loaded {
    fn values(&self, axes @ [xs, ys, zs]: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        self.each(axes, |column, layer, output, value| {
            out[(output * ys.len() + layer) * xs.len() * zs.len() + column] = value
        });
        Ok(())
    }

    fn layout(&self, layers: usize) -> RecordLayout {
        RecordLayout::new(&self.0, layers)
    }

    fn survey(&self, axes: Axes<'_>) -> Result<Box<dyn Pending>, DeviceError> {
        Ok(Box::new(Surveying { loaded: Loaded(self.0.clone()), axes: axes.map(Vec::from), records: None }))
    }
}

/// It does all its work at the first advance.
struct Surveying {
    loaded: Loaded,
    axes: [Vec<i32>; 3],
    records: Option<Vec<u32>>,
}

impl Surveying {
    fn compute(&self) -> Vec<u32> {
        let _stage = profile::enter(|| Stage::Arithmetic);
        let axes @ [xs, ys, zs] = self.axes.each_ref().map(Vec::as_slice);
        let layout = self.loaded.layout(ys.len());
        let mut records = vec![0; xs.len() * zs.len() * layout.words()];
        self.loaded.each(axes, |column, layer, output, value| {
            let record = &mut records[column * layout.words()..];
            match output.checked_sub(layout.values) {
                None => record[output] = value.to_bits(),
                Some(mask) => {
                    record[layout.values + mask * layout.mask_words + layer / 32] |=
                        u32::from(value > 0.0) << (layer % 32)
                }
            }
        });
        records
    }
}

impl Pending for Surveying {
    fn advance(&mut self) -> Headway {
        self.records = self.records.take().or_else(|| Some(self.compute()));
        Headway::Ended
    }

    fn wait(mut self: Box<Self>) -> Result<Records, DeviceError> {
        Ok(Records::new(self.records.take().unwrap_or_else(|| self.compute())))
    }
}
