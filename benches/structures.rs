//! How long a structure of a million blocks takes to load, how soon a hostile file is refused, and what a pinned structure
//! costs the chunks that it does not touch.

#[path = "../tests/suite/structures/files.rs"]
mod files;

use std::fs;
use std::ops::ControlFlow;
use std::time::Instant;

use files::Build;
use terrane::{Area, ColumnPos, Generator, Seed, World, WorldError};

const LAND: &str = "fields.density = '64 - y'\n";

/// The fastest of some runs, in milliseconds.
fn time(mut work: impl FnMut()) -> f64 {
    let once = |_| {
        let started = Instant::now();
        work();
        started.elapsed().as_secs_f64() * 1e3
    };
    (0..7).map(once).fold(f64::MAX, f64::min)
}

/// One of 250 kinds of block, with no two alike on top of each other.
fn kind([x, y, z]: [i32; 3]) -> u8 {
    ((x * x + 31 * y + 7 * z * x + z) % 250) as u8
}

fn main() {
    let folder = tempfile::tempdir().unwrap();
    let [world, structure] = ["w.toml", "a"].map(|name| folder.path().join(name));
    fs::write(&world, format!("{LAND}features.a = {{ kind = 'template', file = 'a', at = [0, 0], turn = 'random' }}"))
        .unwrap();
    let timed = |file: &[u8], check: &dyn Fn(Result<World, WorldError>) -> bool| {
        fs::write(&structure, file).unwrap();
        time(|| assert!(check(World::load(&world))))
    };

    println!("\n== structures: milliseconds to load a million blocks");
    let build = Build::new([100; 3], |at| format!("a:block_{}[facing=east]", kind(at)));
    let names = Vec::from_iter((0..250).map(|n| format!("a:stair_{n}")));
    let names = Vec::from_iter(names.iter().map(String::as_str));
    let voxels = Vec::from_iter(build.positions().map(|at| [at[0] as u8, at[1] as u8, at[2] as u8, kind(at) + 1]));
    for (format, file) in [
        ("schem", build.schem()),
        ("litematic", files::packed(&files::litematic(&[build.region([0; 3], false)]))),
        ("nbt", files::packed(&build.listed())),
        (
            "mts",
            files::joined(files::mts([100; 3], &[127; 100], &names, |at| (kind(at.map(i32::from)).into(), 127, 1))),
        ),
        ("vox", files::vox(&[files::vox_model([100; 3], &voxels)])),
    ] {
        println!("{format:10} {:6.1}", timed(&file, &|loaded| loaded.is_ok()));
    }
    let slowest = files::bombs().iter().map(|bomb| timed(&bomb.0, &|loaded| loaded.is_err())).fold(0.0, f64::max);
    println!("the slowest refusal of a hostile file: {slowest:.1}");

    println!("\n== structures: microseconds for a chunk of flat land, on one thread");
    fs::write(&structure, Build::new([512, 2, 512], |_| "bricks".into()).schem()).unwrap();
    let area = Area::square(ColumnPos::new(-2000, 0), 1024).unwrap();
    for (name, world) in [("without", World::parse(LAND)), ("with a structure 512 wide elsewhere", World::load(&world))]
    {
        let generator = Generator::new(&world.unwrap(), Seed::new(1)).unwrap().with_threads(1);
        let all = time(|| drop(generator.for_each_chunk(area, |_| ControlFlow::Continue(())).unwrap()));
        println!("{name:36} {:6.2}", 1e3 * all / area.chunk_count() as f64);
    }
}
