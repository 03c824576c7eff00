//! A short comparison with the plain evaluator, over the arithmetic that drivers are known to bend.

use std::sync::Arc;

use crate::backend::{Device, DeviceError};
use crate::field::Program;
use crate::world::World;

const XS: [i32; 8] = [-1_000_000_000, -16_777_217, -17, -1, 0, 5, 29_999_999, 1_000_000_000];
const YS: [i32; 4] = [-64, -1, 70, 319];
const ZS: [i32; 8] = [-999_999_999, -513, -2, 0, 3, 77, 123_456_789, 999_999_998];

pub fn first_difference(device: &Device) -> Result<Option<String>, DeviceError> {
    let world = World::parse(include_str!("self_test.toml")).expect("the self-test is a valid world").file;
    let outputs: Vec<_> = world.fields.values().copied().collect();
    let program = Arc::new(Program::compile(&world.scope.graph, &outputs, &[], 0x5eed_5eed_5eed_5eed, &[]));
    let per_field = XS.len() * YS.len() * ZS.len();
    let values = |device: &Device| {
        let mut values = vec![0.0; outputs.len() * per_field];
        device.backend.load(program.clone())?.values([&XS, &YS, &ZS], &mut values).map(|()| values)
    };
    let (found, expected) = (values(device)?, values(&Device::reference())?);
    Ok((0..found.len()).find(|&n| found[n].to_bits() != expected[n].to_bits()).map(|n| {
        let field = &world.fields.keys()[n / per_field];
        format!("in its self-test, `{field}` was {:e} instead of {:e}", found[n], expected[n])
    }))
}
