//! The scheduler with devices that misbehave.

use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use parking_lot::Mutex;

use super::fake::{Fault, broken, fake, fake_host};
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
    let generator = generator().on(fake(Fault::Launch(usize::MAX)).0).with_threads(1);
    let (fields, grid) = (generator.fields(&["h"]).unwrap(), Grid::new(BlockPos::new(0, 0, 0), [8, 1, 1]).unwrap());
    let fail_elsewhere = |chunk: Chunk| {
        if chunk.position() == ChunkPos::new(0, 0) {
            // By then the device's thread is waiting for room.
            std::thread::sleep(Duration::from_millis(200));
            assert!(fields.sample(grid, &mut [0.0; 8]).is_err());
        }
        Continue(())
    };
    assert_eq!(generator.for_each_chunk(area(), fail_elsewhere), Err(broken().into()));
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
    let side = |text: &str| {
        super::batch::side(&Generator::new(&World::parse(text).unwrap(), Seed::new(0)).unwrap().terrain, u64::MAX, 1)
    };
    assert_eq!(side(World::preset("overworld").unwrap().text()), 16);
    assert_eq!(side("max_y = 4000\nfields.density = 'slope(x * y) + slope(z * y)'"), 2);
}
