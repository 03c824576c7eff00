//! A voxel world generator whose chunks are a pure function of world file, seed and position: the same blocks on any
//! GPU or CPU, with any number of threads, in any order.
//!
//! ```
//! use terrane::{ColumnPos, Generator, Seed, DeviceSelection, World};
//!
//! let world = World::preset("overworld")?;
//! let generator = Generator::new(&world, Seed::new(42))?.on(DeviceSelection::auto());
//!
//! let column = ColumnPos::new(100, -200);
//! for run in generator.chunk(column.chunk())?.runs(column) {
//!     println!("{:?}: {}", run.y, world.block(run.block).name());
//! }
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # A tour
//!
//! | To | use |
//! |---|---|
//! | read a world file or a preset | [`World`], [`Seed`] |
//! | make chunks | [`Generator`], [`Chunk`], [`Area`] |
//! | read states, chests and signs | [`Block`], [`BlockEntity`], [`Chunk::entities`] |
//! | choose where the work is done | [`Device`], [`DeviceSelection`] |
//! | ask about the world without making chunks | [`Generator::surface`], [`Generator::locate`], [`Generator::locate_feature`], [`Generator::spawn`] |
//! | fill a buffer with fields or blocks | [`Generator::fields`], [`ChunkSource::fill`], [`Grid`] |
//! | make images and meshes | the modules `picture` and `mesh`, on a [`Generator`] or a [`ChunkSource`] |
//! | write a save for Minecraft or Luanti, or a structure file | the module `export` |
//! | serve a live map to the browser | the module `view` |
//! | add Rust code of your own to a world | [`Plugins`], [`ColumnBuilder`], [`Feature`] |
//! | fill a folder, and read it back | [`Pregen`], [`Shard`], [`SavedWorld`], [`Verifier`], [`Repair`] |
//! | give a running game its chunks, and save its edits | [`Provider`], [`Viewer`], [`ChunkRequest`], [`Transaction`] |
//! | send chunks to clients | [`Viewer::poll`], [`Chunk::to_bytes`], [`ChunkChange`] |
//! | light chunks, and draw the land beyond them | [`ChunkLight`], [`Provider::light`], [`Horizon`] |
//! | back a played world up, roll it back, or change its world file | [`SavedWorld::snapshot`], [`Provider::restore`], [`Update`] |
//! | test that two devices agree | [`compare`], [`Digest`] |
//!
//! The library returns errors, and never prints or exits. A method that ends in `_with` reports its [`Progress`], and
//! can be stopped. That gives [`JobError::Stopped`], but for a [`Pregen`], which reports what it has saved.
//!
//! # Cargo features
//!
//! - `opencl`: the GPU backend. The OpenCL library is loaded at run time, and is not needed to build or to run.
//! - `export`: the `export` module.
//! - `picture`: the `picture` module, with maps, renders, textures and volumes.
//! - `mesh`: the `mesh` module, with `picture`.
//! - `view`: the `view` module, a live map in the browser, with `export` and `picture`.
//! - `cli`: the `terrane` binary, with those four.
//! - `bevy`: the `ecs` module, which runs a provider in `bevy_ecs` 0.20.
//!
//! All but `bevy` are on by default.

#![cfg_attr(
    not(all(feature = "cli", feature = "opencl")),
    allow(dead_code, unused_imports, reason = "shared modules serve every feature, so only a full build can tell")
)]

// The way of a chunk. A module uses only those above it.
mod profile;

mod floats;

#[doc(hidden)]
pub mod typed;

mod twin;

mod chunk;

mod nbt;

mod noise;

mod field;

mod rules;

mod games;

mod world;

mod codec;

mod light;

mod terrain;

mod backend;

mod district;

mod scheduler;

mod generator;

mod store;

mod job;

mod pregen;

mod update;

mod provider;

#[cfg(feature = "export")]
pub mod export;
#[cfg(feature = "picture")]
pub mod picture;

#[cfg(feature = "mesh")]
pub mod mesh;

#[cfg(feature = "view")]
pub mod view;

pub use backend::{Device, DeviceError, DeviceInfo, DeviceKind, DeviceSelection, VulkanMemory};
pub use chunk::{
    Area, AxisOrder, BiomeId, BlockEntity, BlockId, BlockPos, CHUNK_SIDE, COORDINATE_LIMIT, Chunk, ChunkChange,
    ChunkPos, ColumnPos, GameLoot, Grid, Item, RangeError, RegionPos, Run, Shape, Shard, Value, ValueMap,
};
pub use codec::WireError;
pub use floats::with_default_floats;
pub use generator::{
    Canopy, DeviceShare, FieldNoise, Fields, FoundFeature, GenerateError, Generator, HorizonSample, HorizonTile,
    Landmark, SharedFields,
};
pub use job::{ChunkSource, JobError, Progress};
pub use light::{ChunkLight, Light, LightChannel};
pub use pregen::{
    Comparison, Digest, Mismatch, MismatchSubject, Pregen, PregenReport, RebuildReport, Repair, SetAsideEdits,
    Verification, Verifier, compare,
};
pub use profile::{Profile, StageTime};
#[cfg(feature = "bevy")]
pub use provider::ecs;
pub use provider::{
    ChunkRequest, Commit, GridContents, Horizon, HorizonEvent, Provider, ProviderError, ProviderEvent, ProviderStatus,
    Question, Transaction, Viewer, ViewerEvent,
};
pub use rules::{Biome, Block, BlockKind};
pub use store::{SavedWorld, StoreError};
pub use terrain::{Column, ColumnBuilder, Dice, Feature, PluginError, Plugins, Site, Surface};
pub use update::{Update, UpdateReport};
pub use world::{ImageInput, Seed, SeedError, StructureSummary, World, WorldError};

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "bevy"))]
#[doc = include_str!("../docs/embedding.md")]
struct Embedding;

#[cfg(doctest)]
#[doc = include_str!("../docs/saves.md")]
struct Saves;

#[cfg(doctest)]
#[doc = include_str!("../docs/servers.md")]
struct Servers;
