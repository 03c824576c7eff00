//! "Make these chunks": a terrain on a device.

use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;

use super::audit::Auditor;
use super::error::DeviceError;
use super::sampler::{PendingRecords, Sampler, Status};
use crate::chunk::{Chunk, ChunkPos};
use crate::terrain::fast::CompiledTerrain;

/// Any number of threads may use it at once.
pub(crate) trait Maker: Send + Sync {
    /// Starts on some chunks that lie close together.
    fn start(&self, batch: &[ChunkPos]) -> Result<Box<dyn Launch>, DeviceError>;

    /// Holds the device to the host on columns from all over the world, unless it is trusted anyway.
    fn trial(&self) -> Result<(), DeviceError>;
}

/// Takes the chunks of a batch, in the batch's order. The host's share of the work is done as it asks for each.
pub(crate) type Take<'a> = &'a mut dyn FnMut(&mut dyn Iterator<Item = Chunk>);

/// A batch that has been started. It may be dropped at any time.
pub(crate) trait Launch: Send {
    /// The host does a little more of the work. An OpenCL device works by itself, and is only asked.
    fn advance(&mut self) -> Result<Status, DeviceError>;

    /// Waits for the device, and calls `take` once. After an error, whatever was taken is worthless.
    fn finish(self: Box<Self>, take: Take<'_>) -> Result<(), DeviceError>;
}

/// The maker of a device that computes records, from which the host finishes the chunks.
pub(crate) struct RecordMaker {
    pub terrain: Arc<CompiledTerrain>,
    pub sampler: Arc<dyn Sampler>,
    pub auditor: Option<Arc<Auditor>>,
}

struct RecordLaunch {
    terrain: Arc<CompiledTerrain>,
    auditor: Option<Arc<Auditor>>,
    batch: Vec<ChunkPos>,
    pending: Box<dyn PendingRecords>,
}

impl Maker for RecordMaker {
    fn start(&self, batch: &[ChunkPos]) -> Result<Box<dyn Launch>, DeviceError> {
        let pending = self.sampler.records(self.terrain.axes_for(batch).each_ref().map(Vec::as_slice))?;
        let (terrain, auditor) = (self.terrain.clone(), self.auditor.clone());
        Ok(Box::new(RecordLaunch { terrain, auditor, batch: batch.into(), pending }))
    }

    fn trial(&self) -> Result<(), DeviceError> {
        let Self { terrain, sampler, auditor: Some(auditor) } = self else { return Ok(()) };
        auditor.try_records(terrain, &terrain.program, &**sampler, |[xs, _, zs]| terrain.records_on_host(xs, zs))
    }
}

impl Launch for RecordLaunch {
    fn advance(&mut self) -> Result<Status, DeviceError> {
        self.pending.advance()
    }

    fn finish(self: Box<Self>, take: Take<'_>) -> Result<(), DeviceError> {
        let Self { terrain, auditor, batch, pending } = *self;
        let records = pending.wait()?;
        auditor.iter().try_for_each(|auditor| auditor.spot_check(&terrain, &records))?;
        // The host trusts records, and can panic on nonsense. So a panic is a reason to check them all.
        panic::catch_unwind(AssertUnwindSafe(|| take(&mut terrain.chunks(&records, &batch)))).or_else(|panic| {
            auditor.iter().try_for_each(|auditor| auditor.check(&terrain, &records, 0..records.zs.len()))?;
            panic::resume_unwind(panic)
        })
    }
}
