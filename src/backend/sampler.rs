//! "Sample these fields": a program on a device.

use std::sync::Arc;
use std::time::Instant;

use super::error::DeviceError;
use super::vulkan::{SharedSampler, VulkanMemory};
use crate::field::Axes;
use crate::field::brick::{Cubes, Rays, VERTEX_WORDS};
use crate::terrain::fast::{Records, Words};

/// Any number of threads may use it at once.
pub(crate) trait Sampler: Send + Sync {
    /// Writes the outputs of a program without masks, in the order output, y, z, x.
    fn values(&self, axes: Axes<'_>, out: &mut [f32]) -> Result<(), DeviceError>;

    /// The bits of the same values, in memory of the device's choosing, which saves a GPU a copy.
    fn lend_values(&self, axes: Axes<'_>) -> Result<Words, DeviceError>;

    /// Starts computing a record for each column, for a program with masks.
    fn records(&self, axes: Axes<'_>) -> Result<Box<dyn PendingRecords>, DeviceError>;

    /// The surface in a brick of a program's only output.
    fn triangles(&self, axes: Axes<'_>, cubes: &Cubes) -> Result<Triangles, DeviceError> {
        triangles_on_host(self, axes, cubes)
    }

    /// The bits of the pixels that [`Rays::march`] finds in such a brick.
    fn light(&self, axes: Axes<'_>, rays: &Rays) -> Result<Words, DeviceError> {
        light_on_host(self, axes, rays)
    }

    /// Imports `memory`, to write the values to.
    ///
    /// # Safety
    /// `memory` is what it says, and its files are open.
    #[allow(unsafe_code, reason = "a driver believes what it is told of memory")]
    unsafe fn import(self: Arc<Self>, _memory: VulkanMemory) -> Result<Box<dyn SharedSampler>, DeviceError> {
        Err(DeviceError::CannotShare("that takes a GPU on Linux".into()))
    }
}

/// It may be dropped at any time.
pub(crate) trait PendingRecords: Send {
    /// The CPU does a little more of the work. An OpenCL device works by itself, and is only asked.
    fn advance(&mut self) -> Result<Status, DeviceError>;

    fn wait(self: Box<Self>) -> Result<Records, DeviceError>;
}

#[derive(Clone, Copy)]
pub(crate) enum Status {
    /// This share is known to be `done`.
    Running {
        done: f64,
    },
    Finished {
        at: Instant,
    },
}

impl Status {
    pub fn of(done: usize, all: usize) -> Self {
        if done < all {
            Self::Running { done: done as f64 / all as f64 }
        } else {
            Self::Finished { at: Instant::now() }
        }
    }
}

/// The values of a program with this many `outputs`, in fresh memory.
pub(super) fn collect_values(
    sampler: &(impl Sampler + ?Sized),
    axes: Axes<'_>,
    outputs: usize,
) -> Result<Vec<u32>, DeviceError> {
    let mut words = vec![0; outputs * axes.iter().map(|axis| axis.len()).product::<usize>()];
    sampler.values(axes, bytemuck::cast_slice_mut(&mut words)).map(|()| words)
}

/// This and [`light_on_host`] also serve a GPU that has no room for a whole brick.
pub(super) fn triangles_on_host(
    sampler: &(impl Sampler + ?Sized),
    axes: Axes<'_>,
    cubes: &Cubes,
) -> Result<Triangles, DeviceError> {
    let (vertices, words) = cubes.march(bytemuck::cast_slice_mut(&mut collect_values(sampler, axes, 1)?));
    let triangles = (words.len() - vertices * VERTEX_WORDS) / 3;
    Ok(Triangles::new(Words::new(words), vertices, triangles))
}

pub(super) fn light_on_host(
    sampler: &(impl Sampler + ?Sized),
    axes: Axes<'_>,
    rays: &Rays,
) -> Result<Words, DeviceError> {
    let pixels = rays.march(bytemuck::cast_slice(&collect_values(sampler, axes, 1)?));
    Ok(Words::new(Vec::from_iter(pixels.into_flattened().into_iter().map(f32::to_bits))))
}

/// The surface in a brick.
pub(crate) struct Triangles {
    words: Words,
    vertices: usize,
    triangles: usize,
}

impl Triangles {
    pub(super) fn new(words: Words, vertices: usize, triangles: usize) -> Self {
        Self { words, vertices, triangles }
    }

    /// The bits of its vertices, and then its triangles.
    pub fn words(&self) -> &[u32] {
        &self.words[..self.vertices * VERTEX_WORDS + 3 * self.triangles]
    }

    /// Each vertex's position and normal, and each triangle's vertices.
    pub fn parts(&self) -> (&[[[f32; 3]; 2]], &[[u32; 3]]) {
        let (vertices, rest) = self.words().split_at(self.vertices * VERTEX_WORDS);
        (bytemuck::cast_slice(vertices), rest.as_chunks().0)
    }
}
