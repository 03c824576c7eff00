//! Simplex fBm on one thread, beside other crates: `RUSTFLAGS="-C target-cpu=native" cargo bench --bench noise`.
//! Without that flag `quick-noise` runs at a third to a half of its speed, and the race is not fair.
//!
//! Contestants take turns, so that a change in the machine's speed affects all alike, and each one's best turn counts.

use std::hint::black_box;
use std::time::{Duration, Instant};

use noise::{MultiFractal, NoiseFn};
use quick_noise::simd::dispatch_simd;
use quick_noise::{BatchNoise, Fbm, Simplex};
use terrane::{BlockPos, Device, Generator, Grid, Seed, World};

const ROUNDS: usize = 25;
const TURN: Duration = Duration::from_millis(40);

#[derive(Clone, Copy)]
struct Workload {
    /// Blocks along x, y and z. One layer means 2D noise.
    size: [usize; 3],
    wavelength: u32,
    octaves: usize,
}

/// Fills a buffer with the workload's values.
type Contestant = Box<dyn FnMut(&mut [f32])>;

fn main() {
    println!("Millions of octave samples a second, on one thread of the {}", Device::cpu().name());
    race("3D, 16x384x16, wavelengths 64 to 8", Workload { size: [16, 384, 16], wavelength: 64, octaves: 4 });
    race("2D, 256x256, wavelengths 256 to 2", Workload { size: [256, 1, 256], wavelength: 256, octaves: 8 });
}

fn race(title: &str, work: Workload) {
    let mut contestants: [(&str, Contestant, Duration); 4] = [
        ("terrane", terrane(work), Duration::MAX),
        ("quick-noise", Box::new(move |out| quick(work, out)), Duration::MAX),
        ("simdnoise", Box::new(move |_| drop(black_box(simd(work)))), Duration::MAX),
        ("noise", scalar(work), Duration::MAX),
    ];
    let mut out = vec![0.0; work.size.iter().product()];
    for _ in 0..ROUNDS {
        for (_, fill, best) in &mut contestants {
            let (started, mut fills) = (Instant::now(), 0);
            while started.elapsed() < TURN {
                fill(black_box(&mut out));
                fills += 1;
            }
            *best = (started.elapsed() / fills).min(*best);
        }
    }
    println!("\n{title}");
    for (name, _, best) in &contestants {
        let rate = (out.len() * work.octaves) as f64 / best.as_secs_f64() / 1e6;
        println!("  {name:<12} {rate:>6.0}   terrane is {:.2} times as fast", best.div_duration_f64(contestants[0].2));
    }
}

/// Through the public API, so the time includes interpreting the tape.
fn terrane(Workload { size, wavelength, octaves }: Workload) -> Contestant {
    let call = if size[1] == 1 { "n(x, z)" } else { "n(x, y, z)" };
    let text = format!("noise.n = {{ wavelength = {wavelength}, octaves = {octaves} }}\nfields.density = '{call}'");
    let generator = Generator::new(&World::parse(&text).unwrap(), Seed::new(1)).unwrap().with_threads(1);
    let fields = generator.fields(&["density"]).unwrap();
    let grid = Grid::new(BlockPos::new(0, 0, 0), size.map(|blocks| blocks as u32)).unwrap();
    Box::new(move |out| fields.sample(grid, out).unwrap())
}

#[dispatch_simd(A)]
fn quick(work: Workload, out: &mut [f32]) {
    let ([x, y, z], frequency) = (work.size, 1.0 / work.wavelength as f32);
    if y == 1 {
        let grid = quick_noise::Grid::<2, A>::new(x, z);
        BatchNoise::<2, Fbm, Simplex>::builder(grid.x_iter(), grid.y_iter())
            .octaves(work.octaves)
            .frequency(frequency)
            .fill(out);
    } else {
        let grid = quick_noise::Grid::<3, A>::new(x, y, z);
        let builder = BatchNoise::<3, Fbm, Simplex>::builder(grid.x_iter(), grid.y_iter(), grid.z_iter());
        builder.octaves(work.octaves).frequency(frequency).fill(out);
    }
}

/// It has no way to fill a given buffer.
fn simd(Workload { size: [x, y, z], wavelength, octaves }: Workload) -> Vec<f32> {
    use simdnoise::NoiseBuilder;
    let (frequency, octaves) = (1.0 / wavelength as f32, octaves as u8);
    if y == 1 {
        NoiseBuilder::fbm_2d(x, z)
            .with_freq(frequency)
            .with_octaves(octaves)
            .with_lacunarity(2.0)
            .with_gain(0.5)
            .generate()
            .0
    } else {
        NoiseBuilder::fbm_3d(x, y, z)
            .with_freq(frequency)
            .with_octaves(octaves)
            .with_lacunarity(2.0)
            .with_gain(0.5)
            .generate()
            .0
    }
}

fn scalar(Workload { size: [width, height, depth], wavelength, octaves }: Workload) -> Contestant {
    let fbm = noise::Fbm::<noise::Simplex>::new(1)
        .set_octaves(octaves)
        .set_frequency(1.0 / f64::from(wavelength))
        .set_lacunarity(2.0);
    Box::new(move |out| {
        for (index, value) in out.iter_mut().enumerate() {
            let [x, y, z] = [index % width, index / (width * depth), index / width % depth].map(|block| block as f64);
            *value = if height == 1 { fbm.get([x, z]) } else { fbm.get([x, y, z]) } as f32;
        }
    })
}
