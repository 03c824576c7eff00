//! How long world files take that are as large as the limits allow, and how soon larger ones are refused.

#[path = "../tests/memory/shapes.rs"]
mod shapes;

use std::time::Instant;

use shapes::{SHAPES, Shape};

fn main() {
    println!("\n== limits: milliseconds to a chunk at a quarter of the size and at all of it, and to a refusal");
    let folder = tempfile::tempdir().unwrap();
    for shape @ Shape(name, within, past, refusal, ..) in &SHAPES {
        let time = |size: usize, work: &dyn Fn(&std::path::Path)| {
            let path = shape.write(size, folder.path());
            let once = |_| {
                let started = Instant::now();
                work(&path);
                started.elapsed().as_secs_f64() * 1e3
            };
            (0..3).map(once).fold(f64::MAX, f64::min)
        };
        let [quarter, whole] = [within / 4, *within].map(|size| time(size, &shapes::make));
        let refused = time(*past, &|path| assert!(terrane::World::load(path).unwrap_err().message().contains(refusal)));
        println!(
            "{name:20} {within:7}: {quarter:6.1} {whole:6.1} ({:.1} times)   {past:10}: {refused:6.1}",
            whole / quarter
        );
    }
}
