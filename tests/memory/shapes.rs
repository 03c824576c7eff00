//! World files that are large in one way each, for the tests of memory and for `benches/limits.rs`.

use std::fs;
use std::path::{Path, PathBuf};

use terrane::{ChunkPos, Generator, Seed, World};

/// Its name, a size within the limits, a size past one and what the refusal then says, and the file of a size.
pub struct Shape(pub &'static str, pub usize, pub usize, pub &'static str, pub fn(usize, &Path) -> String);

fn each(count: usize, part: impl Fn(usize) -> String) -> String {
    (0..count).map(part).collect()
}

fn density(expression: String) -> String {
    format!("noise.n.wavelength = 50\nfields.density = '{expression}'\n")
}

fn plain(rest: String) -> String {
    density("70 - y".into()) + &rest
}

/// An image of `count` rows, each as long as they may be.
fn image(count: usize, folder: &Path) -> String {
    let mut encoder = png::Encoder::new(fs::File::create(folder.join("a.png")).unwrap(), 16_384, count as u32);
    encoder.set_depth(png::BitDepth::One);
    encoder.write_header().unwrap().write_image_data(&vec![0; 2048 * count]).unwrap();
    plain("inputs.a.file = 'a.png'".into())
}

const FILE: &str = "limit of 1 MiB";
const OPERATIONS: &str = "100000 operations";

#[rustfmt::skip]
pub const SHAPES: [Shape; 24] = [
    Shape("comments", 400_000, 40_000_000, FILE, |n, _| plain("#\n".repeat(n))),
    Shape("a sum", 32_000, 60_000, OPERATIONS, |n, _| density(each(n, |i| format!("y*{i}+")) + "x")),
    Shape("constants", 80_000, 500_000, OPERATIONS, |n, _| density("1+".repeat(n) + "x")),
    Shape("values per column", 24_000, 60_000, OPERATIONS, |n, _| density("y".to_owned() + &each(n, |i| format!("+x*{i}")))),
    Shape("arguments", 32_000, 90_000, OPERATIONS, |n, _| density(format!("min({}y)", each(n, |i| format!("x+{i},"))))),
    Shape("knots", 8000, 100_000, OPERATIONS, |n, _| density(format!("spline(x{})", each(n, |i| format!(",{i}:{}", i % 7))))),
    Shape("calls of a noise", 16_000, 70_000, OPERATIONS, |n, _| density(each(n, |i| format!("n(x+{i},z)+")) + "y")),
    Shape("lattices", 256, 6000, "256 lattices", |n, _| density(each(n, |i| format!("slope(x*y+{i})+")) + "y")),
    Shape("brackets", 96, 500_000, "more than 100 deep", |n, _| density("(".repeat(n) + "y" + &")".repeat(n))),
    Shape("a chain of fields", 32_000, 90_000, FILE, |n, _| {
        density(format!("a{n}")) + "fields.a0=0\n" + &each(n, |i| format!("fields.a{}='a{i}+y'\n", i + 1))
    }),
    Shape("tables", 24_000, 70_000, "at most 120000", |n, _| {
        plain(format!("builders.a.layers=[{}]", if n > 24_000 { "{a.a.a.a.a=1}," } else { "{block='air'}," }.repeat(n)))
    }),
    Shape("a name", 100, 400_000, "100 characters", |n, _| density("a".repeat(n)) + &format!("fields.{}=1", "a".repeat(n))),
    Shape("octaves", 32, 2_000_000_000, "from 1 to 32", |n, _| {
        density("m(x,y,z)".into()) + &format!("noise.m={{wavelength=99,lacunarity=1.1,octaves={n}}}")
    }),
    Shape("height", 4096, 4097, "1 to 4096", |n, _| density("n(x,y,z)".into()) + &format!("min_y=1\nmax_y={n}")),
    Shape("an image", 16_384, 16_385, "longest side", image),
    Shape("copies of an image", 8, 255, "pixels in all", |n, folder| {
        image(512, folder) + &each(n - 1, |i| format!("\ninputs.a{i}.file='{}a.png'", "./".repeat(i + 1)))
    }),
    Shape("inputs", 256, 30_000, "at most 256", |n, folder| image(64, folder) + &each(n - 1, |i| format!("\ninputs.a{i}.file='a.png'"))),
    Shape("noises", 4096, 30_000, "at most 4096", |n, _| plain(each(n - 1, |i| format!("noise.n{i}.wavelength=9\n")))),
    Shape("blocks", 16_000, 50_000, "at most 16384", |n, _| plain(each(n, |i| format!("blocks.b{i}={{}}\n")))),
    Shape("biomes", 256, 30_000, "at most 256", |n, _| plain(each(n - 1, |i| format!("biomes.b{i}.where='x>{i}'\n")) + "biomes.c={}")),
    Shape("builders", 1024, 20_000, "at most 1024", |n, _| plain(each(n, |i| format!("builders.b{i}={{everywhere=true,layers=[]}}\n")))),
    Shape("layers", 8000, 30_000, OPERATIONS, |n, _| {
        plain(format!("builders.a={{everywhere=true,layers=[{}]}}", each(n, |i| format!("{{block='water',depth='x+{i}'}},"))))
    }),
    Shape("features", 1024, 15_000, "at most 1024", |n, _| {
        plain(each(n, |i| format!("features.f{i}={{kind='plant',block='stone',spacing=4}}\n")))
    }),
    Shape("a template", 128, 200_000, "128", |n, _| {
        plain(format!("features.a={{kind='template',spacing=9,legend.S='stone',layers=[{}]}}", "'S',".repeat(n)))
    }),
];

impl Shape {
    pub fn write(&self, size: usize, folder: &Path) -> PathBuf {
        let path = folder.join("world.toml");
        fs::write(&path, self.4(size, folder)).unwrap();
        path
    }
}

/// Reads the world file, and makes a chunk.
pub fn make(path: &Path) {
    Generator::new(&World::load(path).unwrap(), Seed::new(1)).unwrap().chunk(ChunkPos::new(0, 0)).unwrap();
}
