//! fBm on one thread, beside other crates. `benches/run` builds this with `-C target-cpu=native`: without that flag
//! `quick-noise` runs at a third to a half of its speed, and the race is not fair.
//!
//! Contestants take turns, so that a change in the machine's speed affects all alike, and each one's best turn counts.

use std::hint::black_box;
use std::time::{Duration, Instant};

use noise::{MultiFractal, NoiseFn};
use quick_noise::simd::dispatch_simd;
use quick_noise::{BatchNoise, Fbm, Perlin, Simplex};
use terrane::{BlockPos, Device, Generator, Grid, Seed, World};

const ROUNDS: usize = 50;
const TURN: Duration = Duration::from_millis(15);

/// Each axis is pushed aside by this much of another. That costs next to nothing, so the race is in the warped noise.
const WARP: f32 = 0.3;

#[derive(Clone, Copy)]
struct Workload {
    /// Blocks along x, y and z. One layer means 2D noise.
    size: [usize; 3],
    wavelength: u32,
    octaves: usize,
}

const SOLID: Workload = Workload { size: [16, 384, 16], wavelength: 64, octaves: 4 };
const FLAT: Workload = Workload { size: [256, 1, 256], wavelength: 256, octaves: 8 };

/// A name, and what fills a buffer with the workload's values.
type Contestant = (&'static str, Box<dyn FnMut(&mut [f32])>);

fn main() {
    println!("Millions of octave samples a second, on one thread of the {}", Device::cpu().name());
    for (title, work, call) in [
        ("3D simplex, 16x384x16, wavelengths 64 to 8", SOLID, "n(x, y, z)"),
        ("2D simplex, 256x256, wavelengths 256 to 2", FLAT, "n(x, z)"),
    ] {
        let quick: Contestant = ("quick-noise", Box::new(move |out| quick_simplex(work, out)));
        let simd: Contestant = ("simdnoise", Box::new(move |_| drop(black_box(simd(work)))));
        race(title, work, [terrane(work, "simplex", call), quick, simd, scalar(work)]);
    }
    let warped = terrane(SOLID, "simplex", &format!("n(x + {WARP} * y, y + {WARP} * z, z + {WARP} * x)"));
    race("Warped 3D simplex", SOLID, [warped, ("quick-noise", Box::new(quick_warped))]);
    race("3D Perlin", SOLID, [terrane(SOLID, "perlin", "n(x, y, z)"), ("quick-noise", Box::new(quick_perlin))]);
}

/// Terrane comes first.
fn race<const N: usize>(title: &str, work: Workload, mut contestants: [Contestant; N]) {
    let (mut out, mut bests) = (vec![0.0; work.size.iter().product()], [Duration::MAX; N]);
    for _ in 0..ROUNDS {
        for ((_, fill), best) in contestants.iter_mut().zip(&mut bests) {
            let (started, mut fills) = (Instant::now(), 0);
            while started.elapsed() < TURN {
                fill(black_box(&mut out));
                fills += 1;
            }
            *best = (started.elapsed() / fills).min(*best);
        }
    }
    println!("\n{title}");
    for ((name, _), best) in contestants.iter().zip(bests) {
        let rate = (out.len() * work.octaves) as f64 / best.as_secs_f64() / 1e6;
        println!("  {name:<12} {rate:>6.0}   terrane is {:.2} times as fast", best.div_duration_f64(bests[0]));
    }
}

/// Through the public API, so the time includes interpreting the tape.
fn terrane(Workload { size, wavelength, octaves }: Workload, kind: &str, call: &str) -> Contestant {
    let noise = format!("{{ kind = '{kind}', wavelength = {wavelength}, octaves = {octaves} }}");
    let world = World::parse(&format!("noise.n = {noise}\nfields.density = '{call}'")).unwrap();
    let fields = Generator::new(&world, Seed::new(1)).unwrap().with_threads(1).fields(&["density"]).unwrap();
    // Moving on each time leaves nothing from the last call to use again.
    let mut grids = (0..).map(move |n| Grid::new(BlockPos::new(16 * (n % 64), 0, 0), size.map(|blocks| blocks as u32)));
    ("terrane", Box::new(move |out| fields.sample(grids.next().unwrap().unwrap(), out).unwrap()))
}

#[dispatch_simd(A)]
fn quick_simplex(work: Workload, out: &mut [f32]) {
    let ([x, y, z], frequency) = (work.size, 1.0 / work.wavelength as f32);
    if y == 1 {
        let grid = quick_noise::Grid::<2, A>::new(x, z);
        let builder = BatchNoise::<2, Fbm, Simplex>::builder(grid.x_iter(), grid.y_iter());
        builder.octaves(work.octaves).frequency(frequency).fill(out);
    } else {
        let grid = quick_noise::Grid::<3, A>::new(x, y, z);
        let builder = BatchNoise::<3, Fbm, Simplex>::builder(grid.x_iter(), grid.y_iter(), grid.z_iter());
        builder.octaves(work.octaves).frequency(frequency).fill(out);
    }
}

#[dispatch_simd(A)]
fn quick_warped(out: &mut [f32]) {
    let grid = quick_noise::Grid::<3, A>::new(SOLID.size[0], SOLID.size[1], SOLID.size[2]);
    let builder = grid.warp_builder::<Fbm, Simplex>(WARP, grid.y_iter(), grid.z_iter(), grid.x_iter());
    builder.octaves(SOLID.octaves).frequency(1.0 / SOLID.wavelength as f32).fill(out);
}

#[dispatch_simd(A)]
fn quick_perlin(out: &mut [f32]) {
    let grid = quick_noise::Grid::<3, A>::new(SOLID.size[0], SOLID.size[1], SOLID.size[2]);
    grid.builder::<Fbm, Perlin>().octaves(SOLID.octaves).frequency(1.0 / SOLID.wavelength as f32).fill(out);
}

/// It has no way to fill a given buffer.
fn simd(Workload { size: [x, y, z], wavelength, octaves }: Workload) -> Vec<f32> {
    use simdnoise::NoiseBuilder;
    let (frequency, octaves) = (1.0 / wavelength as f32, octaves as u8);
    if y == 1 {
        let mut flat = NoiseBuilder::fbm_2d(x, z);
        flat.with_freq(frequency).with_octaves(octaves).with_lacunarity(2.0).with_gain(0.5).generate().0
    } else {
        let mut solid = NoiseBuilder::fbm_3d(x, y, z);
        solid.with_freq(frequency).with_octaves(octaves).with_lacunarity(2.0).with_gain(0.5).generate().0
    }
}

fn scalar(Workload { size: [width, height, depth], wavelength, octaves }: Workload) -> Contestant {
    let fbm = noise::Fbm::<noise::Simplex>::new(1)
        .set_octaves(octaves)
        .set_frequency(1.0 / f64::from(wavelength))
        .set_lacunarity(2.0);
    let fill = move |out: &mut [f32]| {
        for (index, value) in out.iter_mut().enumerate() {
            let [x, y, z] = [index % width, index / (width * depth), index / width % depth].map(|block| block as f64);
            *value = if height == 1 { fbm.get([x, z]) } else { fbm.get([x, y, z]) } as f32;
        }
    };
    ("noise", Box::new(fill))
}
