//! Makes a plan's missing chunks on the workers, and saves whole regions on threads of their own.

use std::ops::{ControlFlow, RangeInclusive};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64};
use std::time::Instant;
use std::{panic, thread};

use crossbeam_channel::Sender;

use super::plan::missing_in;
use super::{Pregen, PregenReport};
use crate::chunk::RegionPos;
use crate::job::{Gathering, JobError, Meter, Progress};
use crate::profile::{self, Profile, Stage};
use crate::scheduler::{Batch, DeviceShare, in_parallel};
use crate::store::{Chunks, Encoder, SavedWorld, StoreError, stored_bytes};

/// Writers mostly wait for the disk to sync, so even two workers keep two busy. Each holds a region in memory.
const WRITERS: RangeInclusive<usize> = 2..=8;

struct Filling<'a> {
    plan: &'a Pregen,
    saved: SavedWorld,
    open: Gathering<Chunks>,
    meter: Meter<'a>,
    bytes: AtomicU64,
    stopping: AtomicBool,
    profile: Option<Profile>,
}

pub fn fill(
    plan: &Pregen,
    saved: SavedWorld,
    started: Instant,
    progress: &(dyn Fn(Progress) -> ControlFlow<()> + Sync),
) -> Result<PregenReport, JobError> {
    let filling = Filling {
        plan,
        saved,
        open: Gathering::default(),
        meter: Meter::new(plan.missing(), progress),
        bytes: 0.into(),
        stopping: false.into(),
        profile: plan.is_profiled.then(Profile::default),
    };
    let writers = (plan.generator.threads / 2).clamp(*WRITERS.start(), *WRITERS.end());
    // With no room in the channel, workers wait for the disk, and finished regions never pile up.
    let (to_disk, from_workers) = crossbeam_channel::bounded(0);
    let write_all = || in_parallel(writers, from_workers.into_iter(), |(region, chunks)| filling.write(region, chunks));
    let (made, written) = thread::scope(|scope| {
        let writing = scope.spawn(write_all);
        (filling.make(to_disk), writing.join().unwrap_or_else(|panic| panic::resume_unwind(panic)))
    });
    written?;
    let (devices, finished) = made?;
    Ok(PregenReport {
        generated: filling.meter.done(),
        bytes: filling.bytes.into_inner(),
        elapsed: started.elapsed(),
        devices,
        finished,
        profile: filling.profile.as_ref().map_or(Vec::new(), Profile::stages),
    })
}

impl Filling<'_> {
    /// Returns each device's share, and whether every region was begun.
    fn make(&self, to_disk: Sender<(RegionPos, Chunks)>) -> Result<(Vec<DeviceShare>, bool), JobError> {
        let mut whole = true;
        let regions = self.plan.regions()?.take_while(|_| {
            whole = !self.stopping.load(Relaxed);
            whole
        });
        let batches = regions.flat_map(|region| match self.begin(region) {
            Ok(batches) => batches.into_iter().map(Ok).collect(),
            Err(error) => vec![Err(JobError::from(error))],
        });
        let devices =
            self.plan.generator.run(batches, self.plan.missing(), self.profile.as_ref(), &|batch, chunks| {
                let _stage = profile::enter(|| Stage::Encoding);
                let (mut encoder, region) = (Encoder::new(), batch[0].region());
                let encoded: Vec<_> = chunks.map(|chunk| (chunk.position().slot(), encoder.encode(&chunk))).collect();
                self.bytes.fetch_add(encoded.iter().map(|(_, chunk)| stored_bytes(chunk)).sum(), Relaxed);
                let _stage = profile::enter(|| Stage::WaitingForDisk);
                // The writers hang up only after an error, which is reported from their side.
                let refused =
                    self.open.add(region, encoded).is_some_and(|chunks| to_disk.send((region, chunks)).is_err());
                self.stopping.fetch_or(self.meter.add(batch.len() as u64).is_err() || refused, Relaxed);
                Ok(())
            })?;
        Ok((devices, whole || self.meter.done() == self.plan.missing()))
    }

    fn write(&self, region: RegionPos, chunks: Chunks) -> Result<(), StoreError> {
        profile::recording(self.profile.as_ref(), profile::HOST, || {
            let _stage = profile::enter(|| Stage::Writing);
            self.saved.add_chunks(region, chunks)
        })
    }

    fn begin(&self, region: RegionPos) -> Result<Vec<Batch>, StoreError> {
        let missing = missing_in(&self.saved, &self.plan.areas, region)?;
        let batches = self.plan.generator.batches(missing.into_iter(), self.plan.missing());
        self.open.begin(region, batches.len());
        Ok(batches)
    }
}
