//! A [`Provider`] in `bevy_ecs`: entities with a [`ChunkViewer`] get the chunks around them, as entities with a
//! [`LoadedChunk`].
//!
//! ```
//! use bevy_app::App;
//! use terrane::ecs::{ChunkPlugin, ChunkViewer, Chunks, LoadedChunk};
//! use terrane::{ChunkPos, ColumnPos, Generator, Provider, Seed, World};
//!
//! let provider = Provider::new(&Generator::new(&World::preset("overworld")?, Seed::new(42))?);
//! let mut app = App::new();
//! app.add_plugins(ChunkPlugin).insert_resource(Chunks::new(provider));
//! app.world_mut().spawn(ChunkViewer::new(ColumnPos::new(0, 0), 1));
//!
//! let entity = loop {
//!     app.update();
//!     if let Some(entity) = app.world().resource::<Chunks>().entity(ChunkPos::new(1, -1)) {
//!         break entity;
//!     }
//! };
//! assert_eq!(app.world().get::<LoadedChunk>(entity).unwrap().position(), ChunkPos::new(1, -1));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

use std::collections::BTreeMap;
use std::ops::Deref;
use std::sync::Arc;

use bevy_app::{App, Plugin, PreUpdate};
use bevy_ecs::prelude::*;
use bevy_ecs::schedule::ScheduleConfigs;
use bevy_ecs::system::ScheduleSystem;

use super::{Provider, ProviderError, ProviderEvent, Viewer};
use crate::chunk::{Chunk, ChunkPos, ColumnPos, RangeError};

const DEFAULT_EVENTS_PER_TICK: usize = 256;

/// Keeps the chunks around an entity loaded, as a [`Viewer`] does. Set its fields to move it.
#[derive(Component, Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChunkViewer {
    /// Where it is.
    pub position: ColumnPos,
    /// How many chunks it sees in each direction.
    pub distance: u32,
}

impl ChunkViewer {
    /// A viewer at `position`.
    pub fn new(position: ColumnPos, distance: u32) -> Self {
        Self { position, distance }
    }
}

/// The blocks of a chunk's entity. An edit replaces it on the next tick, which `Changed<LoadedChunk>` notices.
#[derive(Component, Clone, Debug)]
pub struct LoadedChunk(Arc<Chunk>);

impl Deref for LoadedChunk {
    type Target = Chunk;

    fn deref(&self) -> &Chunk {
        &self.0
    }
}

/// A chunk's entity has been spawned.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChunkLoaded {
    /// The chunk.
    pub position: ChunkPos,
    /// Its entity.
    pub entity: Entity,
}

/// A chunk's entity has been despawned.
#[derive(Message, Clone, Copy, Debug)]
#[non_exhaustive]
pub struct ChunkUnloaded {
    /// The chunk.
    pub position: ChunkPos,
    /// The entity that it had.
    pub entity: Entity,
}

/// A chunk cannot be had. See [`ProviderEvent::Failed`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ChunkFailed {
    /// The chunk.
    pub position: ChunkPos,
    /// Why.
    pub error: ProviderError,
}

/// A [`ChunkViewer`] has been given a position or a distance that is out of range. It keeps the one that it had.
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct ViewerFailed {
    /// The viewer's entity.
    pub entity: Entity,
    /// Why.
    pub error: RangeError,
}

/// Saving has failed. See [`ProviderEvent::SaveFailed`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SaveFailed {
    /// Why.
    pub error: ProviderError,
}

/// The provider, and the entity of each loaded chunk. Insert it to start a world; an ECS world has one. Removing or
/// replacing it unloads all of that world's chunks on the next tick.
#[derive(Resource, Debug)]
pub struct Chunks {
    provider: Provider,
    events_per_tick: usize,
    entities: BTreeMap<ChunkPos, Entity>,
    viewers: BTreeMap<Entity, Viewer>,
    /// Whether the systems have yet to see it.
    is_new: bool,
}

impl Chunks {
    /// The chunks of `provider`.
    pub fn new(provider: Provider) -> Self {
        let (entities, viewers) = Default::default();
        Self { provider, events_per_tick: DEFAULT_EVENTS_PER_TICK, entities, viewers, is_new: true }
    }

    /// The same, but one tick loads, changes, unloads or fails at most this many chunks instead of 256.
    #[must_use]
    pub fn with_events_per_tick(self, events: usize) -> Self {
        Self { events_per_tick: events, ..self }
    }

    /// The provider, for edits and for anything else but [`poll`](Provider::poll), whose events the systems need.
    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    /// The entity of a chunk, if it is loaded. Despawning it is for the systems to do: they would not make it again.
    pub fn entity(&self, position: ChunkPos) -> Option<Entity> {
        self.entities.get(&position).copied()
    }

    fn follow(&mut self, entity: Entity, ChunkViewer { position, distance }: ChunkViewer) -> Result<(), RangeError> {
        match self.viewers.get_mut(&entity) {
            Some(viewer) => viewer.set_distance(distance).and(viewer.move_to(position)),
            None => self.provider.viewer(position, distance).map(|viewer| drop(self.viewers.insert(entity, viewer))),
        }
    }
}

/// The systems that follow viewers and spawn chunks. In an [`App`] they run in [`PreUpdate`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkSystems;

/// Adds [`ChunkSystems`] and their messages to an [`App`]. They are idle until there is a [`Chunks`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ChunkPlugin;

impl Plugin for ChunkPlugin {
    fn build(&self, app: &mut App) {
        app.add_message::<ChunkLoaded>()
            .add_message::<ChunkUnloaded>()
            .add_message::<ChunkFailed>()
            .add_message::<ViewerFailed>()
            .add_message::<SaveFailed>()
            .add_systems(PreUpdate, systems());
    }
}

/// What [`ChunkPlugin`] does, for `bevy_ecs` without an [`App`]. Run `schedule` once a tick. Each message can be read
/// for two ticks.
pub fn install(world: &mut World, schedule: &mut Schedule) {
    fn add_message<M: Message>(world: &mut World, schedule: &mut Schedule) {
        world.init_resource::<Messages<M>>();
        schedule.add_systems((|mut messages: ResMut<Messages<M>>| messages.update()).before(ChunkSystems));
    }
    add_message::<ChunkLoaded>(world, schedule);
    add_message::<ChunkUnloaded>(world, schedule);
    add_message::<ChunkFailed>(world, schedule);
    add_message::<ViewerFailed>(world, schedule);
    add_message::<SaveFailed>(world, schedule);
    schedule.add_systems(systems());
}

fn systems() -> ScheduleConfigs<ScheduleSystem> {
    let running = (follow_viewers, apply_events).chain().run_if(resource_exists::<Chunks>);
    (unload_old_world, running).chain().in_set(ChunkSystems)
}

fn unload_old_world(
    chunks: Option<ResMut<Chunks>>,
    mut commands: Commands,
    loaded: Query<(Entity, &LoadedChunk)>,
    mut unloaded: MessageWriter<ChunkUnloaded>,
) {
    if chunks.is_none_or(|mut chunks| std::mem::take(&mut chunks.is_new)) {
        for (entity, chunk) in &loaded {
            commands.entity(entity).try_despawn();
            unloaded.write(ChunkUnloaded { position: chunk.position(), entity });
        }
    }
}

fn follow_viewers(
    mut chunks: ResMut<Chunks>,
    viewers: Query<(Entity, Ref<ChunkViewer>)>,
    mut failed: MessageWriter<ViewerFailed>,
) {
    for (entity, viewer) in &viewers {
        if let Err(error) = chunks.follow(entity, *viewer)
            && viewer.is_changed()
        {
            failed.write(ViewerFailed { entity, error });
        }
    }
    chunks.viewers.retain(|&entity, _| viewers.contains(entity));
}

/// A game may despawn a chunk's entity itself, so no command counts on finding it.
fn apply_events(
    mut chunks: ResMut<Chunks>,
    mut commands: Commands,
    (mut loaded, mut unloaded): (MessageWriter<ChunkLoaded>, MessageWriter<ChunkUnloaded>),
    (mut failed, mut unsaved): (MessageWriter<ChunkFailed>, MessageWriter<SaveFailed>),
) {
    for event in chunks.provider.poll(chunks.events_per_tick) {
        match event {
            ProviderEvent::Loaded(chunk) => {
                let (position, entity) = (chunk.position(), commands.spawn(LoadedChunk(chunk)).id());
                chunks.entities.insert(position, entity);
                loaded.write(ChunkLoaded { position, entity });
            }
            ProviderEvent::Changed(chunk) => {
                if let Some(entity) = chunks.entity(chunk.position()) {
                    commands.entity(entity).try_insert(LoadedChunk(chunk));
                }
            }
            ProviderEvent::Unloaded(position) => {
                if let Some(entity) = chunks.entities.remove(&position) {
                    commands.entity(entity).try_despawn();
                    unloaded.write(ChunkUnloaded { position, entity });
                }
            }
            ProviderEvent::Failed(position, error) => _ = failed.write(ChunkFailed { position, error }),
            ProviderEvent::SaveFailed(error) => _ = unsaved.write(SaveFailed { error }),
        }
    }
}
