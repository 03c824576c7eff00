//! Trials: small pieces of a program's real work, which a device must get right to the bit.
//!
//! Kernels are generated and compiled for each program, so no fixed self-test can vouch for them.

use std::sync::Arc;

use parking_lot::Mutex;

use super::batch;
use crate::backend::{DeviceError, Sampler};
use crate::chunk::{BlockPos, ColumnPos};
use crate::field::Program;
use crate::terrain::{NEVER_FAILS, Surveyed, Terrain, on_cpu};

pub trait Trial: Send + Sync {
    /// What the device gets wrong, if anything.
    fn run(&self, sampler: &dyn Sampler) -> Result<Option<String>, DeviceError>;
}

/// Pairs of neighbouring coordinates on both sides of 0. They lie ever further apart, so that they meet a small island
/// at the origin as well as the seas, mountains, caves and biomes of an endless world.
fn spread(pairs: i32) -> Vec<i32> {
    let side = || (0..(pairs + 1) / 2).map(|n| 3 + 13 * n + 9 * n * n * n);
    side().rev().map(|distance| -distance).chain(side()).flat_map(|first| [first, first + 1]).collect()
}

/// For a program that surveys terrain: columns from all over the world, with their builders and caves.
pub struct ColumnTrial {
    terrain: Arc<Terrain>,
    expected: Mutex<Option<Surveyed>>,
}

impl ColumnTrial {
    /// Scattered columns share no lattice points, so a trial has fewer than a batch, and at most this many pairs.
    const MOST_PAIRS: i32 = 24;
    const PAIRS_PER_CHUNK: i32 = 3;

    pub fn new(terrain: Arc<Terrain>) -> Arc<Self> {
        Arc::new(Self { terrain, expected: Mutex::default() })
    }
}

impl Trial for ColumnTrial {
    fn run(&self, sampler: &dyn Sampler) -> Result<Option<String>, DeviceError> {
        let terrain = &self.terrain;
        let places = spread(Self::MOST_PAIRS.min(Self::PAIRS_PER_CHUNK * batch::side(terrain, u64::MAX, 1)));
        let found = terrain.survey_at(sampler, &places, &places)?.wait()?;
        let mut expected = self.expected.lock();
        let expected = expected.get_or_insert_with(|| terrain.survey_on_host(&places, &places));
        Ok(terrain.first_difference(&found, expected, 0).map(wrong_column))
    }
}

pub fn wrong_column(column: ColumnPos) -> String {
    format!("its column at {column} differs from the CPU's")
}

/// For a program of plain values.
pub struct ValueTrial(pub Arc<Program>);

impl Trial for ValueTrial {
    fn run(&self, sampler: &dyn Sampler) -> Result<Option<String>, DeviceError> {
        const HEIGHTS: [i32; 6] = [-37, -6, 11, 62, 63, 140];
        let across = spread(8);
        let (axes, layer) = ([&across[..], &HEIGHTS, &across], across.len() * across.len());
        let (found, expected) =
            (sampler.lend_values(axes)?, on_cpu(self.0.clone()).lend_values(axes).expect(NEVER_FAILS));
        Ok(expected.iter().zip(found.iter()).position(|(expected, found)| expected != found).map(|index| {
            let (x, z) = (across[index % across.len()], across[index % layer / across.len()]);
            format!(
                "its value at {} differs from the CPU's",
                BlockPos::new(x, HEIGHTS[index / layer % HEIGHTS.len()], z)
            )
        }))
    }
}
