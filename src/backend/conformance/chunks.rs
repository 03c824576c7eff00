//! A device's whole chunks are the plain terrain's.

use std::sync::Arc;

use proptest::test_runner::{Config, RngAlgorithm, TestCaseError, TestRng, TestRunner};

use super::worlds::{self, Case};
use crate::backend::{Device, Trust, host_sampler};
use crate::chunk::{Chunk, ChunkPos};
use crate::terrain::fast::CompiledTerrain;
use crate::terrain::{Plugins, Terrain};
use crate::world::{Seed, World};

fn compile(world: &World, seed: u64, plugins: &Plugins) -> Arc<CompiledTerrain> {
    CompiledTerrain::new(Terrain::new(world, Seed::new(seed), plugins).unwrap(), host_sampler).into()
}

fn make(device: &Device, terrain: &Arc<CompiledTerrain>, batch: &[ChunkPos]) -> Vec<Chunk> {
    let (maker, mut made) = (device.maker(terrain, Trust::Blind).unwrap(), Vec::new());
    maker.start(batch).unwrap().finish(&mut |chunks| made.extend(chunks)).unwrap();
    assert_eq!(made.len(), batch.len());
    made
}

/// Describes the first column that any of the `devices` gets wrong.
fn difference(devices: &[Device], terrain: &Arc<CompiledTerrain>, batch: &[ChunkPos]) -> Option<String> {
    let expected = make(&Device::reference(), terrain, batch);
    devices.iter().find_map(|device| {
        make(device, terrain, batch).iter().zip(&expected).find_map(|(found, expected)| {
            expected.columns().find_map(|column| {
                let [found, expected] = [found, expected].map(|it| {
                    let spans = it.cave_spans.iter().filter(|span| usize::from(span.column) == column.index());
                    (it.biome(column), Vec::from_iter(it.runs(column)), Vec::from_iter(spans))
                });
                (found != expected)
                    .then(|| format!("at {column}, {device:?} gives\n{found:?}\ninstead of\n{expected:?}"))
            })
        })
    })
}

pub fn chunks_of_every_preset_agree(devices: &[Device]) {
    for name in World::presets() {
        let terrain = compile(&World::preset(name).unwrap(), 42, &Plugins::new());
        for [x, z] in [[-1, 0], [125, -125], [-208, 208], [40, 77], [62_499_990, -62_499_990]] {
            assert_eq!(difference(devices, &terrain, &[ChunkPos::new(x, z)]), None, "in {name}");
        }
    }
}

/// `PROPTEST_CASES` sets the number of worlds. A failure is shrunk to a small one.
pub fn chunks_of_random_worlds_agree(devices: &[Device]) {
    let config = Config { failure_persistence: None, max_shrink_iters: 500, ..Config::default() };
    let mut runner = TestRunner::new_with_rng(config, TestRng::deterministic_rng(RngAlgorithm::ChaCha));
    let ended = runner.run(&worlds::case(), |Case { text, seed, batch }| {
        let terrain = compile(&super::world(&text), seed, &worlds::plugins());
        difference(devices, &terrain, &batch).map_or(Ok(()), |difference| Err(TestCaseError::fail(difference)))
    });
    ended.unwrap_or_else(|error| panic!("{error}"));
}

/// The host builds any column that a device leaves, so the tests above would pass even if it left them all.
#[test]
#[cfg(feature = "opencl")]
#[ignore = "needs OpenCL"]
fn opencl_builds_nearly_every_column_itself() {
    let terrain = compile(&World::preset("overworld").unwrap(), 42, &Plugins::new());
    let (chunk, sampler) = (ChunkPos::new(-1, 0), crate::backend::opencl::column_sampler(&terrain));
    let records = sampler.records(terrain.axes_for(&[chunk]).each_ref().map(Vec::as_slice)).unwrap().wait().unwrap();
    assert!(chunk.columns().filter(|&column| records.grid().record(column).runs().is_some()).count() > 250);
}
