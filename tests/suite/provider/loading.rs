//! Viewers, requests, polling and the cache.

use std::pin::Pin;
use std::sync::{Arc, RwLock};
use std::task::{Context, Wake, Waker};
use std::thread;

use terrane::{
    COORDINATE_LIMIT, ChunkPos, Column, ColumnPos, Generator, Plugins, Provider, ProviderError, ProviderEvent, Seed,
    Viewer, World,
};

use super::{Game, ORIGIN, small};
use crate::saving::fill;
use crate::support::{chunks, eventually, preset, square};

/// A provider that can make no chunk while the gate is locked for writing.
fn gated() -> (Provider, Arc<RwLock<()>>) {
    let world = World::parse("fields.density = '9 - y'\nbuilders.gate = { kind = 'plugin', everywhere = true }");
    let gate = Arc::new(RwLock::new(()));
    let theirs = gate.clone();
    let plugins = Plugins::new().builder("gate", "1", move |_: &mut Column<'_>| drop(theirs.read()));
    (Provider::new(&Generator::with_plugins(&world.unwrap(), Seed::new(0), &plugins).unwrap().with_threads(2)), gate)
}

#[test]
fn a_viewer_gets_the_very_chunks_that_are_generated() {
    let (generator, mut game) = (preset("overworld", 3), Game::default());
    let provider = Provider::new(&generator);
    let _viewer = provider.viewer(ColumnPos::new(-1, 520), 9).unwrap();
    game.catch_up(&provider);
    let expected = chunks(&generator, square(-8, 520, 152));
    assert!(game.chunks.values().map(Arc::as_ref).eq(expected.values()) && expected.len() == 19 * 19);
}

#[test]
fn a_chunk_is_made_once_however_many_ask_for_it() {
    let provider = Provider::new(&small());
    let _viewers = [0, 0, 32].map(|x| provider.viewer(ColumnPos::new(x, 0), 5).unwrap());
    thread::scope(|scope| {
        for provider in [(); 4].map(|()| provider.clone()) {
            scope.spawn(move || {
                for position in (-5..=5).map(|x| ChunkPos::new(x, 4)) {
                    let request = provider.request(position, 0).unwrap();
                    assert!(Arc::ptr_eq(&provider.get(position).unwrap(), &pollster::block_on(request).unwrap()));
                }
            });
        }
    });
    assert_eq!(Game::default().catch_up(&provider), 13 * 11);
    assert_eq!(provider.status().generated, 13 * 11);
}

#[test]
fn a_viewer_at_rest_or_pacing_over_a_border_causes_no_work_even_without_a_cache() {
    let (provider, mut game) = (Provider::new(&small()), Game::default());
    provider.set_memory_budget(0);
    let mut viewer = provider.viewer(ORIGIN, 3).unwrap();
    let mut walk = |x, z| {
        viewer.move_to(ColumnPos::new(x, z)).unwrap();
        game.catch_up(&provider)
    };
    assert_eq!([walk(0, 0), walk(-1, 0), walk(-1, -1)], [49, 7, 8]);
    assert!([(-1, -1), (0, 0), (-1, 0), (0, -1), (15, 15), (-16, -16)].repeat(5).iter().all(|&(x, z)| walk(x, z) == 0));
    assert_eq!(provider.status().generated, 64);
    // A row is let go of once it is three chunks out of sight.
    assert_eq!([walk(16, 0), walk(32, 0)], [8, 16]);
    assert!(viewer.chunks().eq(game.chunks.into_keys()));
    assert!(viewer.holds(ChunkPos::new(-3, 0)) && !viewer.holds(ChunkPos::new(-4, 0)));
}

#[test]
fn nothing_that_a_tick_calls_waits_for_a_chunk() {
    let (provider, gate) = gated();
    let loaded = provider.get(ChunkPos::new(50, 50)).unwrap();
    let closed = gate.write().unwrap();
    let (mut viewer, request) =
        (provider.viewer(ORIGIN, 4).unwrap(), provider.request(ChunkPos::new(9, 9), 3).unwrap());
    for x in 0..200 {
        viewer.move_to(ColumnPos::new(x, 0)).unwrap();
        request.set_priority(x as u32);
        provider.set_block(loaded.position().origin().at(x), terrane::BlockId::WATER).unwrap();
        assert!(provider.poll(10).is_empty() && request.try_get().is_none());
        assert!(provider.try_get(viewer.center_chunk()).is_none() && provider.status().waiting > 81);
    }
    drop(closed);
    eventually(|| request.try_get().is_some());
}

#[test]
fn a_teleport_or_a_cancel_drops_the_work_that_it_leaves_behind() {
    let ((provider, gate), mut game) = (gated(), Game::default());
    let closed = gate.write().unwrap();
    let mut viewer = provider.viewer(ORIGIN, 40).unwrap();
    (100..400).for_each(|x| provider.request(ChunkPos::new(x, 0), 0).unwrap().cancel());
    viewer.set_distance(3).unwrap();
    viewer.move_to(ColumnPos::new(-90_000, 0)).unwrap();
    drop(closed);
    assert_eq!(game.catch_up(&provider), 49);
    // Each of the three threads may have been stopped in the middle of a small batch.
    assert!(provider.status().generated <= 49 + 3 * 16, "{provider:?}");
}

#[test]
fn a_poll_is_bounded_and_neither_new_chunks_nor_old_wait_for_the_others() {
    let (provider, far) = (Provider::new(&small()), ColumnPos::new(5000, 0));
    let mut viewer = provider.viewer(far, 4).unwrap();
    Game::default().catch_up(&provider);
    viewer.move_to(ORIGIN).unwrap();
    eventually(|| provider.status().waiting == 0);
    assert!(provider.poll(0).is_empty());
    let mut distances = Vec::new();
    for _ in 0..81 {
        let ([ProviderEvent::Loaded(chunk), ProviderEvent::Unloaded(_)]
        | [ProviderEvent::Unloaded(_), ProviderEvent::Loaded(chunk)]) = &provider.poll(2)[..]
        else {
            panic!("they do not take turns");
        };
        distances.push(chunk.position().x.abs().max(chunk.position().z.abs()));
    }
    assert!(distances.is_sorted() && provider.poll(2).is_empty());
}

#[test]
fn what_is_overtaken_before_a_poll_is_never_reported() {
    let provider = Provider::new(&small());
    let viewer = provider.viewer(ORIGIN, 2).unwrap();
    provider.get(ChunkPos::new(70, 0)).unwrap();
    eventually(|| provider.status().waiting == 0);
    drop(viewer);
    assert!(provider.poll(100).is_empty());
}

#[test]
fn the_cache_keeps_to_its_budget_and_evicts_what_has_gone_unused_longest() {
    let (provider, favourite) = (Provider::new(&small()), ChunkPos::new(-1, -1));
    provider.set_memory_budget(200_000);
    for x in 0..200 {
        provider.get(ChunkPos::new(x, 0)).unwrap();
        provider.get(favourite).unwrap();
        assert!(provider.status().bytes <= 200_000);
    }
    assert_eq!(provider.status().generated, 201);
    let kept: Vec<_> = (0..200).map(|x| provider.try_get(ChunkPos::new(x, 0)).is_some()).collect();
    assert!(kept.is_sorted() && !kept[150] && kept[190]);

    let viewer = provider.viewer(ORIGIN, 6).unwrap();
    assert_eq!((Game::default().catch_up(&provider), provider.status().chunks), (169, 169));
    drop(viewer);
    assert!(provider.status().bytes <= 200_000);
}

#[test]
fn saved_chunks_are_read_and_only_the_others_generated() {
    let (folder, mut game) = (tempfile::tempdir().unwrap(), Game::default());
    fill(&small(), folder.path(), square(0, 0, 48));
    let provider = Provider::open(&small(), &folder).unwrap();
    let _viewer = provider.viewer(ORIGIN, 5).unwrap();
    game.catch_up(&provider);
    assert_eq!((provider.status().read, provider.status().generated), (36, 121 - 36));
    assert!(game.chunks.values().map(Arc::as_ref).eq(chunks(&small(), square(8, 8, 88)).values()));
}

#[test]
fn positions_and_distances_out_of_range_are_errors_and_a_view_ends_at_the_limit() {
    let (provider, past) = (Provider::new(&small()), ColumnPos::new(0, i32::MIN));
    for chunk in [past.chunk(), ChunkPos::new(i32::MAX, 0)] {
        assert!(provider.request(chunk, 0).is_err() && provider.try_get(chunk).is_none());
        assert!(matches!(provider.get(chunk), Err(ProviderError::Range(_))));
    }
    assert!(provider.viewer(past, 1).is_err() && provider.viewer(ORIGIN, Viewer::MOST_DISTANCE + 1).is_err());
    let mut viewer = provider.viewer(ColumnPos::new(COORDINATE_LIMIT, -COORDINATE_LIMIT), 2).unwrap();
    assert!(viewer.move_to(past).is_err() && viewer.set_distance(u32::MAX).is_err());
    assert_eq!(Game::default().catch_up(&provider), 9);
}

#[test]
fn dropping_the_last_clone_ends_its_threads_and_wakes_those_who_wait() {
    let (provider, gate) = gated();
    let closed = gate.write().unwrap();
    let viewer = provider.viewer(ORIGIN, 40).unwrap();
    let request = provider.request(ChunkPos::new(900, 0), u32::MAX).unwrap();
    drop(provider.clone());
    assert!(request.try_get().is_none());
    thread::scope(|scope| {
        scope.spawn(|| drop(provider));
        assert!(matches!(pollster::block_on(request), Err(ProviderError::Dropped)));
        drop(closed);
    });
    // Every thread had a share in the plug-in.
    assert_eq!(Arc::strong_count(&gate), 1);
    drop(viewer);
}

#[test]
#[cfg(feature = "opencl")]
#[ignore = "needs an OpenCL device"]
fn a_viewer_gets_the_same_chunks_from_opencl_alone_and_beside_the_cpu() {
    let (generator, opencl) =
        (preset("skylands", 3), terrane::DeviceSelection::from(terrane::Device::opencl().unwrap()));
    let expected = chunks(&generator, square(8, 8, 200));
    for devices in [opencl.clone(), opencl.and(terrane::Device::cpu())] {
        let (provider, mut game) = (Provider::new(&generator.on(devices)), Game::default());
        let mut viewer = provider.viewer(ColumnPos::new(9000, 0), 12).unwrap();
        eventually(|| provider.status().generated > 9);
        viewer.move_to(ORIGIN).unwrap();
        game.catch_up(&provider);
        assert!(game.chunks.values().map(Arc::as_ref).eq(expected.values()));
        assert_eq!(provider.generator().failures(), []);
    }
}

#[test]
fn chunks_that_await_a_poll_come_nearest_to_where_the_viewer_is_now() {
    let provider = Provider::new(&small());
    let mut viewer = provider.viewer(ORIGIN, 8).unwrap();
    eventually(|| provider.status().waiting == 0);
    viewer.move_to(ColumnPos::new(6 * 16, 0)).unwrap();
    eventually(|| provider.status().waiting == 0);
    let distance = |event| match event {
        ProviderEvent::Loaded(chunk) => (chunk.position().x - 6).abs().max(chunk.position().z.abs()),
        other => panic!("{other:?}"),
    };
    assert!(provider.poll(usize::MAX).into_iter().map(distance).is_sorted());
}

#[test]
fn a_task_that_is_dropped_as_it_is_woken_may_own_the_provider() {
    struct Orphan(#[allow(dead_code, reason = "it is only dropped")] Provider);
    impl Wake for Orphan {
        fn wake(self: Arc<Self>) {
            drop(self);
        }
    }
    let (provider, gate) = gated();
    let (closed, mut request) = (gate.write().unwrap(), provider.request(ChunkPos::new(0, 0), 5).unwrap());
    let waker = Waker::from(Arc::new(Orphan(provider)));
    assert!(Pin::new(&mut request).poll(&mut Context::from_waker(&waker)).is_pending());
    drop((waker, closed));
    eventually(|| Arc::strong_count(&gate) == 1);
    assert!(request.try_get().unwrap().is_ok());
}
