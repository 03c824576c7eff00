//! Memory does not grow with the area. This is a program of its own, since it counts every allocation in it.

#![allow(unsafe_code, reason = "an allocator is unsafe to implement")]

use std::alloc::{GlobalAlloc, Layout, System};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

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

#[test]
fn sixteen_times_the_area_takes_no_more_memory() {
    let world = World::parse(include_str!("../benches/worlds/hills.toml")).unwrap();
    let [small, large] = [512, 2048].map(|radius| {
        let (folder, generator) =
            (tempfile::tempdir().unwrap(), Generator::new(&world, Seed::new(1)).unwrap().with_threads(2));
        PEAK.store(0, Relaxed);
        Pregen::plan(&generator, folder.path(), Area::square(ColumnPos::new(0, 0), radius).unwrap())
            .unwrap()
            .run()
            .unwrap();
        PEAK.load(Relaxed)
    });
    assert!(large as f64 <= 1.2 * small as f64, "{large} bytes against {small}");
}
