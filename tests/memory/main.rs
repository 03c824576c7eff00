//! Memory does not grow with the area, nor faster than a world file. This is a program of its own, since it counts
//! every allocation in it.

#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

#[path = "../suite/structures/files.rs"]
mod files;
mod shapes;

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use parking_lot::Mutex;
use shapes::{SHAPES, Shape};
use terrane::{Area, ColumnPos, Generator, Pregen, Seed, World};

struct Counting;

static IN_USE: AtomicUsize = AtomicUsize::new(0);
static PEAK: AtomicUsize = AtomicUsize::new(0);

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        PEAK.fetch_max(IN_USE.fetch_add(layout.size(), Relaxed) + layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        IN_USE.fetch_sub(layout.size(), Relaxed);
        // SAFETY: the caller's promises are passed on.
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

/// Tests take turns, so that each counts only its own memory.
static TURN: Mutex<()> = Mutex::new(());

fn peak_of(work: impl FnOnce()) -> usize {
    let before = IN_USE.load(Relaxed);
    PEAK.store(before, Relaxed);
    work();
    PEAK.load(Relaxed) - before
}

#[test]
fn sixteen_times_the_area_takes_no_more_memory() {
    let (_turn, world) = (TURN.lock(), World::parse(include_str!("../../benches/worlds/hills.toml")).unwrap());
    let [small, large] = [512, 2048].map(|radius| {
        let (folder, area) = (tempfile::tempdir().unwrap(), Area::square(ColumnPos::new(0, 0), radius).unwrap());
        let generator = Generator::new(&world, Seed::new(1)).unwrap().with_threads(2);
        peak_of(|| drop(Pregen::plan(&generator, folder.path(), area).unwrap().run().unwrap()))
    });
    assert!(large as f64 <= 1.2 * small as f64, "{large} bytes against {small}");
}

#[test]
fn memory_grows_in_step_with_a_world_file() {
    let (_turn, folder) = (TURN.lock(), tempfile::tempdir().unwrap());
    for shape @ Shape(name, within, ..) in &SHAPES {
        let [quarter, whole] = [within / 4, *within].map(|size| {
            let path = shape.write(size, folder.path());
            peak_of(|| shapes::make(&path))
        });
        println!("{name}: {} MiB", whole >> 20);
        // Tables that double as they grow can be caught at different points of that.
        assert!(whole <= 6 * quarter, "{name}: {whole} bytes against {quarter}");
    }
}

#[test]
fn a_world_file_past_a_limit_is_refused_in_256_mib_with_a_short_message() {
    let (_turn, folder) = (TURN.lock(), tempfile::tempdir().unwrap());
    for shape @ Shape(name, _, past, refusal, ..) in &SHAPES {
        let (path, mut message) = (shape.write(*past, folder.path()), String::new());
        let peak = peak_of(|| message = World::load(&path).expect_err(name).to_string());
        println!("{name} refused: {} MiB", peak >> 20);
        assert!(message.contains(refusal) && message.len() < 2000, "{name}: {message}");
        assert!(peak < 256 << 20, "{name}: {peak} bytes");
    }
}

#[test]
fn a_structure_file_that_claims_too_much_is_refused_in_16_mib() {
    let (_turn, folder) = (TURN.lock(), tempfile::tempdir().unwrap());
    let (path, mut message) = (folder.path().join("w.toml"), String::new());
    std::fs::write(&path, "fields.density = 0\nfeatures.a = { kind = 'template', file = 'a', at = [0, 0] }").unwrap();
    for (file, refusal) in files::bombs() {
        std::fs::write(folder.path().join("a"), file).unwrap();
        let peak = peak_of(|| message = World::load(&path).expect_err(refusal).to_string());
        assert!(message.contains(refusal) && peak < 16 << 20, "{peak} bytes: {message}");
    }
}

#[test]
#[cfg(feature = "picture")]
fn a_render_keeps_no_bands_that_are_buried() {
    let _turn = TURN.lock();
    let banded = "blocks.a = {}\nbuilders.a = { kind = 'bands', everywhere = true, bands = [{ block = 'a' }, { block = 'stone' }] }";
    let [plain, banded] = ["", banded].map(|bands| {
        let world = World::parse(&format!("min_y = 0\nfields.density = '300 - y'\n{bands}")).unwrap();
        let source = Generator::new(&world, Seed::new(1)).unwrap().with_threads(1).into();
        let camera =
            terrane::picture::Camera::at(terrane::BlockPos::new(0, 319, 0)).with_size([4, 4]).with_distance(500);
        peak_of(|| drop(camera.render(&source).unwrap()))
    });
    // Whole, the 1,500 chunks would take 450 MiB.
    assert!(banded < plain + (64 << 20), "{banded} bytes against {plain}");
}

#[test]
fn an_image_is_held_once_for_its_world_file_and_its_save() {
    const SIDE: u32 = 4096;
    let (_turn, folder) = (TURN.lock(), tempfile::tempdir().unwrap());
    let (file, save) = (folder.path().join("w.toml"), folder.path().join("w"));
    let mut encoder = png::Encoder::new(std::fs::File::create(folder.path().join("a.png")).unwrap(), SIDE, SIDE);
    encoder.set_compression(png::Compression::Fast);
    encoder.write_header().unwrap().write_image_data(&vec![7; (SIDE * SIDE) as usize]).unwrap();
    std::fs::write(&file, "inputs.a.file = 'a.png'\nfields.density = 'a - y'").unwrap();
    let generator = Generator::new(&World::load(&file).unwrap(), Seed::new(1)).unwrap().with_threads(1);
    let peak = peak_of(|| {
        for radius in [8, 24] {
            Pregen::plan(&generator, &save, Area::square(ColumnPos::new(0, 0), radius).unwrap())
                .unwrap()
                .run()
                .unwrap();
        }
        World::load(&file).unwrap();
    });
    assert!(peak < (SIDE * SIDE) as usize, "{peak} more bytes");
}
