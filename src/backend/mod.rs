//! Backends sample fields and make chunks. All give the same bits, and `conformance` holds them to it.

mod audit;
mod catalog;
#[cfg(test)]
mod conformance;
mod cpu;
mod device;
mod error;
#[cfg(test)]
pub(crate) mod fake;
mod load;
mod made;
mod maker;
#[cfg(feature = "opencl")]
mod opencl;
mod pool;
mod reference;
mod sampler;
mod selection;
mod vulkan;

pub use device::{Device, DeviceInfo, DeviceKind};
pub use error::DeviceError;
pub(crate) use load::{NEVER_FAILS, Trust, host_sampler, on_cpu};
pub(crate) use made::{Made, Output};
pub(crate) use maker::{Launch, Maker};
pub(crate) use pool::Pool;
pub(crate) use sampler::{Sampler, Status};
pub use selection::DeviceSelection;
pub(crate) use selection::Opener;
pub(crate) use vulkan::SharedSampler;
pub use vulkan::VulkanMemory;
