//! A texture, a mesh and a volume to host memory, with warm programs, on each kind of device. It checks that all give
//! the same bytes.

use std::time::Instant;

use terrane::mesh::{MeshPart, Mesher};
use terrane::picture::{ChannelDepth, Ramp, Texture, TextureOutput, Volume};
use terrane::{BlockPos, Device, Generator, Grid, Seed, World};

const WORLD: &str = "
    noise.flat = { wavelength = 512, octaves = 8 }
    noise.solid = { wavelength = 128, octaves = 4 }
    fields = { height = 'flat(x, z)', density = 'solid(x, y, z)' }";

const TEXTURE_SIDE: u32 = 8192;
const MESH_SIDE: u32 = 512;

/// Gives the figures of one job on a generator, for this many timed runs, and a digest of its result.
type Job = fn(&Generator, usize) -> (String, blake3::Hash);

const JOBS: [(&str, Job); 4] = [
    ("texture of 16 bits", |generator, runs| texture(generator, runs, ChannelDepth::U16)),
    ("texture of floats", |generator, runs| texture(generator, runs, ChannelDepth::F32)),
    ("mesh", mesh),
    ("volume", volume),
];

fn main() {
    let cpu = Generator::new(&World::parse(WORLD).unwrap(), Seed::new(1)).unwrap();
    let gpu = Device::gpu().inspect_err(|reason| println!("The GPU is left out: {reason}"));
    let mut generators =
        vec![("one CPU thread".to_owned(), cpu.with_threads(1), 3), ("all cores".into(), cpu.clone(), 5)];
    generators.extend(gpu.map(|gpu| (gpu.name().into(), cpu.on(gpu), 21)));
    for (name, job) in JOBS {
        println!("\n== {name}");
        let digests = Vec::from_iter(generators.iter().map(|(device, generator, runs)| {
            let (figures, digest) = job(generator, *runs);
            println!("{device}: {figures}");
            digest
        }));
        assert!(digests.iter().all(|digest| *digest == digests[0]), "the devices differ");
    }
}

/// Times `work` after a first run, and returns the median seconds and a description.
fn time(runs: usize, mut work: impl FnMut()) -> (f64, String) {
    let mut seconds = Vec::from_iter((0..=runs).map(|_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64()
    }));
    let first = seconds.remove(0);
    seconds.sort_by(f64::total_cmp);
    let [first, least, median, most] = [first, seconds[0], seconds[runs / 2], seconds[runs - 1]].map(|time| time * 1e3);
    (median / 1e3, format!("{median:.1} ms ({least:.1} to {most:.1}; the first took {first:.0})"))
}

fn texture(generator: &Generator, runs: usize, depth: ChannelDepth) -> (String, blake3::Hash) {
    let grid = Grid::new(BlockPos::new(0, 0, 0), [TEXTURE_SIDE, 1, TEXTURE_SIDE]).unwrap();
    let output = TextureOutput::gray("height").with_depth(depth).with_range([-1.0, 1.0]);
    let mut bytes = vec![0; grid.count() as usize * output.pixel_bytes()];
    let texture = Texture::new(generator, grid, [output]).unwrap();
    (time(runs, || drop(texture.fill(&mut [&mut bytes]).unwrap())).1, blake3::hash(&bytes))
}

fn mesh(generator: &Generator, runs: usize) -> (String, blake3::Hash) {
    let grid = Grid::new(BlockPos::new(0, 0, 0), [MESH_SIDE; 3]).unwrap();
    let (mesher, mut parts) =
        (Mesher::smooth(generator, "density", grid).unwrap().with_ramp(Ramp::default()), Vec::new());
    let (seconds, times) = time(runs, || mesher.fill(&mut parts).unwrap());
    let mut digest = blake3::Hasher::new();
    for part in &parts {
        let vertices = Vec::from_iter(part.vertices().iter().map(|vertex| [vertex.position, vertex.normal]));
        digest.update(bytemuck::cast_slice(&vertices)).update(bytemuck::cast_slice(part.opaque()));
    }
    let triangles = parts.iter().map(MeshPart::opaque).map(<[_]>::len).sum::<usize>();
    let rate = grid.count() as f64 / seconds / 1e6;
    (format!("{times}, {rate:.0} million cells a second, {triangles} triangles"), digest.finalize())
}

fn volume(generator: &Generator, runs: usize) -> (String, blake3::Hash) {
    let grid = Grid::new(BlockPos::new(0, 0, 0), [MESH_SIDE / 2; 3]).unwrap();
    let (volume, mut drawn) = (Volume::new(generator, "density - 0.3", grid).unwrap(), None);
    let (_, times) = time(runs, || drawn = Some(volume.render().unwrap()));
    (times, blake3::hash(drawn.unwrap().picture.pixels().as_flattened()))
}
