//! A generator's scheduler with devices that misbehave.

use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use parking_lot::Mutex;

use crate::backend::fake::{Fault, broken, fake, fake_host};
use crate::*;

fn generator() -> Generator {
    let text = "min_y = 0\nmax_y = 31\nnoise.n.wavelength = 40\nfields = { h = '16 + 9 * n(x, z)', density = 'h - y' }";
    Generator::new(&World::parse(text).unwrap(), Seed::new(1)).unwrap().with_threads(3)
}

fn area() -> Area {
    Area::square(ColumnPos::new(0, 0), 512).unwrap()
}

fn make(generator: &Generator) -> Result<(HashMap<ChunkPos, Chunk>, Vec<u64>), GenerateError> {
    let chunks = Mutex::new(HashMap::new());
    let shares = generator.for_each_chunk(area(), |chunk| {
        assert!(chunks.lock().insert(chunk.position(), chunk).is_none());
        Continue(())
    })?;
    Ok((chunks.into_inner(), shares.iter().map(|share| share.chunks).collect()))
}

/// A generator whose host takes this long for each batch, with `gpu` ready beside it.
fn beside_host(delay: Duration, gpu: Device) -> Generator {
    let generator = generator().on(DeviceSelection::from(gpu).and(fake_host(Fault::Delay(delay))));
    drop(generator.load());
    generator
}

/// A generator whose host takes this long for each batch, and how often it has asked for its GPU on demand.
fn on_demand(delay: Duration, gpu: Result<Device, DeviceError>) -> (Generator, Arc<AtomicUsize>) {
    let opened = Arc::new(AtomicUsize::new(0));
    let count = opened.clone();
    let open = move || {
        count.fetch_add(1, SeqCst);
        gpu.clone()
    };
    (generator().on(DeviceSelection::from(fake_host(Fault::Delay(delay))).and_on_demand(Arc::new(open))), opened)
}

#[test]
fn the_cpu_redoes_the_batches_of_a_gpu_that_fails_at_any_point() {
    let expected = make(&generator()).unwrap().0;
    for fault in [0, 1, 3].into_iter().flat_map(|n| [Fault::Launch(n), Fault::Wait(n)]).chain([Fault::Build]) {
        let generator = beside_host(Duration::from_millis(100), fake(fault).0);
        let (chunks, shares) = make(&generator).unwrap();
        assert!(chunks == expected);
        assert_eq!(shares.iter().sum::<u64>(), 4096);
        assert_eq!(generator.failures(), [broken()]);
    }
}

#[test]
fn a_device_that_is_too_slow_hands_its_batches_back_and_stays_in_service() {
    let (stalled, counts) = fake(Fault::Stall);
    let generator = beside_host(Duration::from_millis(20), stalled);
    assert_eq!(make(&generator).unwrap().1, [0, 4096]);
    assert!(counts.launched.load(SeqCst) > 0 && generator.failures().is_empty());
}

#[test]
fn a_slow_host_neither_keeps_a_gpu_waiting_nor_holds_up_the_end() {
    assert_eq!(make(&beside_host(Duration::from_secs(5), fake(Fault::None).0)).unwrap().1, [4096, 0]);
}

#[test]
fn a_slow_host_does_not_leave_its_work_to_devices_that_have_yet_to_finish_any() {
    let stalled = DeviceSelection::from(fake(Fault::Stall).0).and(fake(Fault::Stall).0);
    let generator = generator().on(stalled.and(fake_host(Fault::Delay(Duration::from_millis(300)))));
    assert_eq!(make(&generator).unwrap().1, [0, 0, 4096]);
}

#[test]
fn beside_the_cpu_the_reference_is_left_idle() {
    assert_eq!(
        make(&generator().on(DeviceSelection::from(Device::reference()).and(Device::cpu()))).unwrap().1,
        [0, 4096]
    );
}

#[test]
fn no_job_waits_for_a_device_that_is_still_starting() {
    let (release, held) = crossbeam_channel::bounded::<()>(0);
    let open = move || Err(held.recv().map_or_else(|_| broken(), |()| unreachable!()));
    let slow_host = fake_host(Fault::Delay(Duration::from_millis(200)));
    let generator = generator().on(DeviceSelection::from(slow_host).and_on_demand(Arc::new(open)));
    assert_eq!(make(&generator).unwrap().1, [4096]);
    assert_eq!(generator.failures(), []);
    drop(release);
}

#[test]
fn a_gpu_on_demand_is_started_for_a_long_job_and_not_for_a_short_one() {
    let (generator, opened) = on_demand(Duration::from_millis(150), Ok(fake(Fault::None).0));
    generator.for_each_chunk(Area::square(ColumnPos::new(0, 0), 32).unwrap(), |_| Continue(())).unwrap();
    generator.chunk(ChunkPos::new(0, 0)).unwrap();
    assert_eq!(opened.load(SeqCst), 0);
    let shares = make(&generator).unwrap().1;
    assert!(opened.load(SeqCst) == 1 && shares[1] > 0, "{shares:?}");
}

#[test]
fn a_gpu_on_demand_that_cannot_start_gives_its_reason() {
    let (generator, _) = on_demand(Duration::from_millis(200), Err(DeviceError::NoGpu));
    assert_eq!(make(&generator).unwrap().1, [4096]);
    assert_eq!(generator.failures(), [DeviceError::NoGpu]);
}

#[test]
fn a_device_that_was_asked_for_alone_never_falls_back() {
    for fault in [Fault::Build, Fault::Launch(3), Fault::Wait(3)] {
        let generator = generator().on(fake(fault).0);
        assert_eq!(make(&generator).err(), Some(broken().into()));
        assert_eq!(generator.chunk(ChunkPos::new(0, 0)), Err(broken().into()));
    }
}

#[test]
fn a_device_that_panics_while_it_starts_fails_the_job_instead_of_hanging_it() {
    assert!(make(&generator().on(fake(Fault::Panic).0)).unwrap_err().to_string().contains("panic"));
}

#[test]
fn a_failing_device_hands_its_work_to_the_others_of_a_list() {
    let devices = DeviceSelection::from(fake(Fault::Wait(1)).0).and(fake(Fault::None).0);
    assert!(make(&generator().on(devices)).unwrap().0 == make(&generator()).unwrap().0);
}

#[test]
fn single_chunks_and_fields_fall_back_too() {
    let falling_back = || beside_host(Duration::ZERO, fake(Fault::Wait(0)).0);
    assert_eq!(falling_back().chunk(ChunkPos::new(3, -4)), generator().chunk(ChunkPos::new(3, -4)));
    // Beside a host, a single chunk never goes to a GPU.
    let two_gpus = generator().on(DeviceSelection::from(fake(Fault::Wait(0)).0).and(fake(Fault::None).0));
    two_gpus.load().unwrap();
    assert_eq!(two_gpus.chunk(ChunkPos::new(3, -4)), generator().chunk(ChunkPos::new(3, -4)));
    assert_eq!(two_gpus.failures(), [broken()]);
    let [found, expected] = [falling_back(), generator()].map(|generator| {
        let mut values = [0.0; 8];
        generator
            .fields(&["h"])
            .unwrap()
            .sample(Grid::new(BlockPos::new(0, 0, 0), [8, 1, 1]).unwrap(), &mut values)
            .unwrap();
        values
    });
    assert_eq!(found, expected);
}

#[test]
fn a_gpu_keeps_several_batches_in_flight_but_waits_for_slow_workers() {
    let (device, counts) = fake(Fault::None);
    let slowly = |_| {
        std::thread::sleep(Duration::from_micros(100));
        Continue(())
    };
    generator().on(device).with_threads(1).for_each_chunk(area(), slowly).unwrap();
    assert_eq!(counts.launched.load(SeqCst), 16);
    assert!((3..=6).contains(&counts.most_held.load(SeqCst)));
}

#[test]
fn a_panic_in_a_worker_ends_the_job_instead_of_hanging_it() {
    let generator = generator().on(fake(Fault::None).0);
    let job = || {
        generator.for_each_chunk(area(), |chunk| {
            assert_ne!(chunk.position(), ChunkPos::new(5, 5));
            Continue(())
        })
    };
    assert!(std::panic::catch_unwind(std::panic::AssertUnwindSafe(job)).is_err());
}

#[test]
fn a_mismatch_names_the_position_the_field_or_stage_and_both_values() {
    let area = Area::square(ColumnPos::new(-8, 24), 8).unwrap();
    let mismatch = |fault| compare(&generator(), area, [&Device::cpu(), &fake(fault).0]).unwrap().mismatch;
    assert_eq!(mismatch(Fault::None), None);

    let in_field = mismatch(Fault::WrongValue).unwrap();
    assert_eq!(
        (in_field.position, in_field.subject),
        (BlockPos::new(-14, 0, 16), MismatchSubject::Field("density".into()))
    );
    assert_ne!(in_field.values[0], in_field.values[1]);

    let cpu = Device::cpu();
    let expected = format!("at -16,0,16, the block is stone on {} but water on fake", cpu.name());
    assert_eq!(mismatch(Fault::WrongMask).unwrap().to_string(), expected);
}

#[test]
fn a_job_ends_when_another_sees_its_only_device_fail() {
    let generator = generator().on(fake(Fault::WrongValue).0).with_threads(1);
    let (fields, grid) = (generator.fields(&["h"]).unwrap(), Grid::new(BlockPos::new(0, 0, 0), [8, 1, 1]).unwrap());
    let fail_elsewhere = |chunk: Chunk| {
        if chunk.position() == ChunkPos::new(0, 0) {
            // By then the device has finished all that it had room for.
            std::thread::sleep(Duration::from_millis(200));
            assert!(fields.sample(grid, &mut [0.0; 8]).is_err());
        }
        Continue(())
    };
    assert!(generator.for_each_chunk(area(), fail_elsewhere).unwrap_err().to_string().contains("its value at"));
}

#[test]
fn a_program_that_cannot_run_on_a_gpu_leaves_it_to_the_others() {
    let grid = Grid::new(BlockPos::new(0, 0, 0), [8, 1, 1]).unwrap();
    for fault in [Fault::BuildValues, Fault::Launch(usize::MAX)] {
        let generator = generator().on(fake(fault).0);
        assert_eq!(generator.fields(&["h"]).unwrap().sample(grid, &mut [0.0; 8]), Err(broken().into()));
        assert_eq!(make(&generator).unwrap().1, [4096]);
        assert_eq!(generator.failures(), [broken()]);
    }
}

#[test]
fn a_gpu_that_fails_its_trial_is_given_no_batch() {
    let (gpu, counts) = fake(Fault::WrongAfter(0));
    let shared = beside_host(Duration::from_millis(20), gpu.clone());
    assert!(make(&shared).unwrap().0 == make(&generator()).unwrap().0);
    assert!(shared.failures()[0].to_string().contains("differs from the CPU's"));
    assert!(matches!(
        generator().on(gpu).chunk(ChunkPos::new(0, 0)),
        Err(GenerateError::Device(DeviceError::Untrusted { .. }))
    ));
    assert_eq!(counts.launched.load(SeqCst), 0);
}

#[test]
fn spot_checks_find_a_gpu_that_passes_every_trial() {
    let wide = Area::square(ColumnPos::new(0, 0), 2048).unwrap();
    for (after, most_batches) in [(0, 8), (20, 70)] {
        let (gpu, counts) = fake(Fault::WrongBatchesAfter(after));
        let ended = generator().on(gpu).for_each_chunk(wide, |_| Continue(()));
        assert!(matches!(ended, Err(GenerateError::Device(DeviceError::Untrusted { .. }))), "{ended:?}");
        assert!(counts.launched.load(SeqCst) <= most_batches);
    }
}

/// Two GPUs, of which the first goes wrong in one of several ways once it has made some batches well. No host is among
/// them, and the second is slower, so the first surely gets those batches.
fn going_wrong() -> [(Generator, Generator); 2] {
    let biomes = format!("{}\nbiomes = {{ a.where = 'h > 16', b = {{}} }}", generator().world().text());
    let sound = Generator::new(&World::parse(&biomes).unwrap(), Seed::new(1)).unwrap().with_threads(2);
    [Fault::WrongAfter(3), Fault::NonsenseAfter(3)].map(|fault| {
        let devices = DeviceSelection::from(fake(fault).0).and(fake(Fault::Delay(Duration::from_millis(50))).0);
        (sound.on(devices), sound.on(fake(fault).0))
    })
}

#[test]
fn a_world_is_made_again_without_a_gpu_that_goes_wrong_or_else_keeps_none_of_its_chunks() {
    let verify = |folder: &std::path::Path| Verifier::new(&SavedWorld::open(folder).unwrap()).run().unwrap();
    for (shared, alone) in going_wrong() {
        let [sound, remade, stopped] = [(); 3].map(|()| tempfile::tempdir().unwrap());
        let cpu = alone.on(Device::cpu());
        Pregen::plan(&cpu, &sound, area()).unwrap().run().unwrap();
        let report = Pregen::plan(&shared, &remade, area()).unwrap().run().unwrap();
        assert_eq!((report.generated, shared.failures().len()), (4096, 1));
        assert_eq!(verify(remade.path()).digest, verify(sound.path()).digest);

        Pregen::plan(&cpu, &stopped, Area::square(ColumnPos::new(0, 0), 32).unwrap()).unwrap().run().unwrap();
        assert!(Pregen::plan(&alone, &stopped, area()).unwrap().run().unwrap_err().is_wrong_result());
        assert_eq!(verify(stopped.path()).chunks, 16, "an earlier run's chunks stay");
    }
}

#[test]
#[cfg(feature = "export")]
fn an_export_is_made_again_without_a_gpu_that_goes_wrong_or_else_keeps_none_of_its_regions() {
    let [(shared, alone), _] = going_wrong();
    let export = |generator: &Generator| {
        let folder = tempfile::tempdir().unwrap();
        let ended =
            export::Export::plan(&generator.clone().into(), export::SaveFormat::Anvil, &folder, area()).unwrap().run();
        let files =
            std::fs::read_dir(folder.path().join("region")).into_iter().flatten().map(|file| file.unwrap().path());
        (ended.is_ok(), std::collections::BTreeSet::from_iter(files.map(|file| std::fs::read(file).unwrap())))
    };
    assert!(export(&shared) == export(&alone.on(Device::cpu())) && shared.failures().len() == 1);
    assert_eq!(export(&alone), (false, [].into()));
}

#[test]
#[cfg(feature = "export")]
fn an_export_of_a_save_keeps_no_earlier_region_of_a_gpu_that_goes_wrong() {
    let folder = tempfile::tempdir().unwrap();
    Pregen::plan(&generator(), &folder, Area::square(ColumnPos::new(0, 0), 16).unwrap()).unwrap().run().unwrap();
    let export = |generator: Generator| {
        let source = ChunkSource::both(SavedWorld::open(&folder).unwrap(), generator).unwrap();
        let out = tempfile::tempdir().unwrap();
        export::Export::plan(
            &source,
            export::SaveFormat::Anvil,
            &out,
            Area::square(ColumnPos::new(0, 0), 768).unwrap(),
        )
        .unwrap()
        .run()
        .unwrap();
        let files = std::fs::read_dir(out.path().join("region")).unwrap().map(|file| file.unwrap().path());
        std::collections::BTreeSet::from_iter(files.map(|file| std::fs::read(file).unwrap()))
    };
    // The GPU is wrong from its second batch, and only a late spot check can tell.
    let shared = beside_host(Duration::from_millis(150), fake(Fault::WrongBatchesAfter(1)).0).with_threads(1);
    let found = export(shared.clone());
    assert!(shared.failures().len() == 1 && found == export(generator()));
}

#[test]
#[cfg(feature = "mesh")]
fn an_array_or_a_mesh_keeps_no_earlier_part_of_a_gpu_that_goes_wrong() {
    // Spot checks count rows, so the second comes soonest on a thin grid.
    let grid = Grid::new(BlockPos::new(0, 0, 0), [1, 1, 1 << 15]).unwrap();
    let array = |source: &ChunkSource| {
        let mut ids = vec![0; grid.count() as usize];
        source.fill(grid, &mut ids, |block| block.index() as u8).map(|()| ids).unwrap()
    };
    let mesh = |source: &ChunkSource| {
        let folder = tempfile::tempdir().unwrap();
        mesh::Mesher::blocks(source, grid).unwrap().save_glb(folder.path().join("land.glb")).unwrap();
        std::fs::read(folder.path().join("land.glb")).unwrap()
    };
    for job in [&array as &dyn Fn(&ChunkSource) -> Vec<u8>, &mesh] {
        let shared = beside_host(Duration::from_millis(5), fake(Fault::WrongBatchesAfter(1)).0).with_threads(1);
        let found = job(&shared.clone().into());
        assert_eq!(shared.failures().len(), 1);
        assert!(found == job(&generator().into()));
    }
}

#[test]
fn a_game_is_given_the_right_chunks_in_place_of_those_from_a_gpu_that_went_wrong() {
    let (gpu, counts) = fake(Fault::WrongAfter(2));
    let (provider, sound) = (Provider::new(&generator().on(gpu)), generator());
    let (_viewer, mut chunks) = (provider.viewer(ColumnPos::new(0, 0), 12).unwrap(), HashMap::new());
    let is_right = |chunk: &Arc<Chunk>| **chunk == sound.chunk(chunk.position()).unwrap();
    let started = std::time::Instant::now();
    while provider.generator().failures().is_empty() || chunks.len() < 20 || !chunks.values().all(is_right) {
        assert!(started.elapsed().as_secs() < 120, "{} chunks", chunks.len());
        for event in provider.poll(usize::MAX) {
            if let ProviderEvent::Loaded(chunk) | ProviderEvent::Changed(chunk) = event {
                chunks.insert(chunk.position(), chunk);
            }
        }
    }
    assert!(counts.launched.load(SeqCst) > 2);
}

#[test]
fn an_edit_is_made_to_the_right_land_though_no_spot_check_has_caught_the_gpu() {
    let (provider, sound) =
        (Provider::new(&generator().on(fake(Fault::WrongBatchesAfter(1)).0)), Provider::new(&generator()));
    let [first, edited, other] = [0, 5, 9].map(|x| ChunkPos::new(x, 0));
    let is_right = |chunk| provider.get(chunk).unwrap() == sound.get(chunk).unwrap();
    assert_eq!([first, edited, other].map(is_right), [true, false, false]);
    for provider in [&provider, &sound] {
        provider.set_block(edited.origin().at(20), BlockId::AIR).unwrap();
    }
    assert!(is_right(edited) && matches!(provider.generator().failures()[..], [DeviceError::Untrusted { .. }]));
    let started = std::time::Instant::now();
    while !is_right(other) {
        assert!(started.elapsed().as_secs() < 120, "the other chunks are never recalled");
    }
}

#[test]
fn what_one_job_has_measured_decides_the_next() {
    let (stalled, counts) = fake(Fault::Stall);
    let generator = beside_host(Duration::from_millis(1), stalled);
    let job = || generator.for_each_chunk(Area::square(ColumnPos::new(0, 0), 64).unwrap(), |_| Continue(())).unwrap();
    job();
    let launched = counts.launched.load(SeqCst);
    job();
    assert!(launched > 0 && counts.launched.load(SeqCst) == launched);
}

#[test]
fn jobs_can_run_within_jobs() {
    let (generator, inner_chunks) = (generator().on(fake(Fault::None).0), AtomicUsize::new(0));
    let small = |radius| Area::square(ColumnPos::new(0, 0), radius).unwrap();
    let count = |_| {
        inner_chunks.fetch_add(1, SeqCst);
        Continue(())
    };
    generator
        .for_each_chunk(small(64), |_| generator.for_each_chunk(small(32), count).map_or(Break(()), |_| Continue(())))
        .unwrap();
    assert_eq!(inner_chunks.into_inner(), 64 * 16);
}

#[test]
fn a_caller_can_stop_a_job() {
    let taken = AtomicUsize::new(0);
    let take = |_| if taken.fetch_add(1, SeqCst) < 10 { Continue(()) } else { Break(()) };
    generator().for_each_chunk(area(), take).unwrap();
    assert!((11..=13).contains(&taken.into_inner()));
}

#[test]
fn batches_shrink_until_their_lattices_fit_any_device() {
    let side = |text: &str| Generator::new(&World::parse(text).unwrap(), Seed::new(0)).unwrap().batch_side(u64::MAX);
    assert_eq!(side(World::preset("overworld").unwrap().text()), 16);
    assert_eq!(side("max_y = 4000\nfields.density = 'slope(x * y) + slope(z * y)'"), 2);
}

#[test]
fn a_game_gets_no_error_from_a_gpu_whose_nonsense_makes_the_host_panic() {
    let (text, gpu) = (
        format!("{}\nbiomes = {{ a.where = 'h > 16', b = {{}} }}", generator().world().text()),
        fake(Fault::NonsenseAfter(2)).0,
    );
    let sound = Generator::new(&World::parse(&text).unwrap(), Seed::new(1)).unwrap().with_threads(3);
    let generator = sound.on(DeviceSelection::from(gpu).and(fake_host(Fault::Delay(Duration::from_millis(50)))));
    drop(generator.load());
    let provider = Provider::new(&generator);
    let (_viewer, mut loaded) = (provider.viewer(ColumnPos::new(0, 0), 20).unwrap(), 0);
    while loaded < 41 * 41 {
        for event in provider.poll(256) {
            assert!(!matches!(event, ProviderEvent::Failed(..)), "{event:?}");
            loaded += usize::from(matches!(event, ProviderEvent::Loaded(_)));
        }
        std::thread::sleep(Duration::from_millis(5));
    }
    assert_eq!(generator.failures().len(), 1);
}
