//! A device's triangles and light are the host's.

use std::array;

use super::{compile, line, random, world_of};
use crate::backend::Device;
use crate::field::brick::{Cubes, RAMP_ENTRIES, Rays, View};

/// Rough enough for every case of a cell; exactly 0 at many points; level in places; and at the limits of a brick.
const FIELDS: [&str; 4] = [
    "clamp(f0, -9, 9) + rough(x, y, z)",
    "floor(3 * rough(x, y, z))",
    "min(1e-30 * rough(x, y, z), if(y < 5, 1e-40, 0))",
    "clamp(a * rough(x, y, z), -1e12, 1e12)",
];

const CELLS: [[u32; 3]; 3] = [[1, 1, 1], [93, 4, 7], [11, 19, 14]];

fn rays(cells: [u32; 3]) -> Rays {
    let entry = |n: usize| [n as f32 / 999.0, 0.3, 0.7, if n < 400 { 0.0 } else { n as f32 / 1500.0 }];
    let view = View {
        eye: [-20.0, 30.5, 12.0],
        aim: [[40.0, -30.0, -12.0], [0.0, 0.0, 1.0], [0.3, 0.9, 0.0]],
        lamp: [0.6, 0.8, 0.0],
        dimming: [1.4, 0.01],
        scale: [-1.0, RAMP_ENTRIES as f32 / 2.0],
        ramp: array::from_fn(entry),
    };
    Rays { cells, first: [3, 9, 11], window: [[2, 1], [37, 29]], view }
}

pub fn bricks_agree(devices: &[Device]) {
    let (settings, mut expressions) = random::fields(7, 1);
    expressions.extend(FIELDS.map(String::from));
    let world = world_of(&format!("noise.rough.wavelength = 1.7\n{settings}"), &expressions);
    let (mut triangles, mut lit) = (0, 0);
    for field in 1..=FIELDS.len() {
        let program = compile(&world, &[world.rules.fields[&format!("f{field}")]], &[]);
        for (cells, inside) in
            CELLS.into_iter().zip([[[-9; 3], [9; 3]], [[i32::MIN; 3], [i32::MAX; 3]], [[0; 3], [8; 3]]])
        {
            let [xs, ys, zs] = cells.map(|count| line(-4, count as i32 + 3, 1));
            let cubes = Cubes { cells, first: [-1, 2, -1], inside, step: 3.0 };
            let results = |device: &Device| {
                let sampler = device.backend.sampler(program.clone()).unwrap();
                let (mesh, light) =
                    (sampler.triangles([&xs, &ys, &zs], &cubes), sampler.light([&xs, &ys, &zs], &rays(cells)));
                let (mesh, light) = (mesh.unwrap(), light.unwrap()[..4 * 37 * 29].to_vec());
                (bytemuck::cast_slice::<_, u32>(mesh.parts().0).to_vec(), mesh.parts().1.to_vec(), light)
            };
            let expected = results(&Device::reference());
            for (device, found) in devices.iter().zip(devices.iter().map(results)) {
                let agree = [found.0 == expected.0, found.1 == expected.1, found.2 == expected.2];
                assert_eq!(agree, [true; 3], "vertices, triangles and light of {device:?} for f{field} in {cells:?}");
            }
            triangles += expected.1.len();
            lit += expected.2.chunks(4).filter(|pixel| pixel[0] != 0).count();
        }
    }
    assert!(triangles > 20_000 && lit > 1000, "{triangles} triangles, {lit} pixels");
}
