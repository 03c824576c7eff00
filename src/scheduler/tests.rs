//! The scheduler with devices that misbehave. They stand in for GPUs, and compute on the CPU.

use std::collections::HashMap;
use std::ops::ControlFlow::{Break, Continue};
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use parking_lot::Mutex;

use crate::backend::{Backend, Pending, Sampler};
use crate::field::{Axes, Program};
use crate::*;

#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    Build,
    /// Launches fail after this many.
    Launch(usize),
    /// Waiting fails after this many launches.
    Wait(usize),
    /// The third value of the last field is a bit off.
    WrongValue,
    /// The first column loses its lowest rock.
    WrongMask,
}

#[derive(Default)]
struct Counts {
    launched: AtomicUsize,
    /// Surveys that have been launched and whose memory has not been given back.
    held: AtomicUsize,
    most_held: AtomicUsize,
}

#[derive(Clone)]
struct Fake {
    fault: Fault,
    counts: Arc<Counts>,
    loaded: Option<(Arc<dyn Sampler>, usize)>,
}

struct Held(Vec<u32>, Arc<Counts>);

impl AsRef<[u32]> for Held {
    fn as_ref(&self) -> &[u32] {
        &self.0
    }
}

impl Drop for Held {
    fn drop(&mut self) {
        self.1.held.fetch_sub(1, SeqCst);
    }
}

fn broken() -> DeviceError {
    DeviceError::Failed { device: "fake".into(), reason: "on purpose".into() }
}

impl Backend for Fake {
    fn load(&self, program: Arc<Program>) -> Result<Arc<dyn Sampler>, DeviceError> {
        let values = program.values();
        let loaded = Some((Device::cpu().backend.load(program)?, values));
        if self.fault == Fault::Build { Err(broken()) } else { Ok(Arc::new(Self { loaded, ..self.clone() })) }
    }
}

impl Sampler for Fake {
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError> {
        let (cpu, fields) = self.loaded.as_ref().unwrap();
        cpu.values(axes, out)?;
        let wrong = out.len() / fields * (fields - 1) + 2;
        match self.fault {
            Fault::Launch(_) | Fault::Wait(_) => return Err(broken()),
            Fault::WrongValue => out[wrong] = out[wrong].next_up(),
            _ => {}
        }
        Ok(())
    }

    fn survey(&self, axes: Axes<'_>) -> Result<Pending, DeviceError> {
        let ((cpu, values), earlier) = (self.loaded.as_ref().unwrap(), self.counts.launched.fetch_add(1, SeqCst));
        if matches!(self.fault, Fault::Launch(after) if earlier >= after) {
            return Err(broken());
        }
        self.counts.most_held.fetch_max(self.counts.held.fetch_add(1, SeqCst) + 1, SeqCst);
        let mut held = Held((*cpu.survey(axes)?()?).as_ref().to_vec(), self.counts.clone());
        held.0[*values] ^= u32::from(self.fault == Fault::WrongMask);
        let fails = matches!(self.fault, Fault::Wait(after) if earlier >= after);
        Ok(Box::new(move || if fails { Err(broken()) } else { Ok(Box::new(held)) }))
    }
}

fn fake(fault: Fault) -> (Device, Arc<Counts>) {
    let counts = Arc::<Counts>::default();
    (Device::new("fake", DeviceKind::Gpu, Fake { fault, counts: counts.clone(), loaded: None }), counts)
}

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

#[test]
fn the_cpu_redoes_the_batches_of_a_gpu_that_fails_at_any_point() {
    let expected = make(&generator()).unwrap().0;
    for fault in [0, 1, 7, 15].into_iter().flat_map(|n| [Fault::Launch(n), Fault::Wait(n)]).chain([Fault::Build]) {
        let generator = generator().on(Selection::from(fake(fault).0).falling_back());
        let (chunks, shares) = make(&generator).unwrap();
        assert!(chunks == expected);
        assert!(shares[1] > 0 && shares[0] + shares[1] == 4096, "{shares:?}");
        assert_eq!(generator.failures(), [broken()]);
    }
}

#[test]
fn the_spare_does_nothing_while_the_gpu_works() {
    assert_eq!(make(&generator().on(Selection::from(fake(Fault::None).0).falling_back())).unwrap().1, [4096]);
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
fn a_failing_device_hands_its_work_to_the_others_of_a_list() {
    let devices = Selection::from(fake(Fault::Wait(1)).0).and(fake(Fault::None).0);
    assert!(make(&generator().on(devices)).unwrap().0 == make(&generator()).unwrap().0);
}

#[test]
fn single_chunks_and_fields_fall_back_too() {
    let falling_back = || generator().on(Selection::from(fake(Fault::Wait(0)).0).falling_back());
    assert_eq!(falling_back().chunk(ChunkPos::new(3, -4)), generator().chunk(ChunkPos::new(3, -4)));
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
        std::thread::sleep(std::time::Duration::from_micros(100));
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
    assert_eq!((in_field.position, in_field.subject), (BlockPos::new(-14, 0, 16), Subject::Field("density".into())));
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
            std::thread::sleep(std::time::Duration::from_millis(200));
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
