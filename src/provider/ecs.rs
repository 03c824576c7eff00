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
//! app.add_plugins(ChunkPlugin::new(provider));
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

use super::{Event, Provider, ProviderError, Viewer};
use crate::chunk::{Chunk, ChunkPos, ColumnPos, RangeError};

const DEFAULT_BUDGET: usize = 256;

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

/// A chunk cannot be had. See [`Event::Failed`].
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

/// Saving in the background failed. See [`Event::SaveFailed`].
#[derive(Message, Clone, Debug)]
#[non_exhaustive]
pub struct SaveFailed {
    /// Why.
    pub error: ProviderError,
}

/// The provider, and the entity of each loaded chunk.
#[derive(Resource, Debug)]
pub struct Chunks {
    provider: Provider,
    budget: usize,
    entities: BTreeMap<ChunkPos, Entity>,
    viewers: BTreeMap<Entity, Viewer>,
}

impl Chunks {
    /// The provider, for edits and for anything else but [`poll`](Provider::poll), whose events the plug-in needs.
    pub fn provider(&self) -> &Provider {
        &self.provider
    }

    /// The entity of a chunk, if it is loaded.
    pub fn entity(&self, position: ChunkPos) -> Option<Entity> {
        self.entities.get(&position).copied()
    }

    /// Changes what [`ChunkPlugin::with_budget`] has set.
    pub fn set_budget(&mut self, events: usize) {
        self.budget = events;
    }

    fn follow(&mut self, entity: Entity, ChunkViewer { position, distance }: ChunkViewer) -> Result<(), RangeError> {
        match self.viewers.get_mut(&entity) {
            Some(viewer) => viewer.set_distance(distance).and(viewer.move_to(position)),
            None => self.provider.viewer(position, distance).map(|viewer| drop(self.viewers.insert(entity, viewer))),
        }
    }
}

/// The systems that follow viewers and spawn chunks. As a [`Plugin`] they run in [`PreUpdate`].
#[derive(SystemSet, Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct ChunkSystems;

/// Adds [`Chunks`], [`ChunkSystems`] and their messages: to an [`App`] as a [`Plugin`], or to a bare world with
/// [`install`](Self::install).
#[derive(Clone, Debug)]
pub struct ChunkPlugin {
    provider: Provider,
    budget: usize,
}

impl ChunkPlugin {
    /// A plug-in for the chunks of `provider`.
    pub fn new(provider: Provider) -> Self {
        Self { provider, budget: DEFAULT_BUDGET }
    }

    /// The same, but one tick loads, changes, unloads or fails at most this many chunks instead of 256.
    #[must_use]
    pub fn with_budget(self, events: usize) -> Self {
        Self { budget: events, ..self }
    }

    /// For `bevy_ecs` without an [`App`]. Run `schedule` once a tick. Each message can be read for two ticks.
    pub fn install(self, world: &mut World, schedule: &mut Schedule) {
        world.insert_resource(self.chunks());
        install_message::<ChunkLoaded>(world, schedule);
        install_message::<ChunkUnloaded>(world, schedule);
        install_message::<ChunkFailed>(world, schedule);
        install_message::<ViewerFailed>(world, schedule);
        install_message::<SaveFailed>(world, schedule);
        schedule.add_systems((follow_viewers, apply_events).chain().in_set(ChunkSystems));
    }

    fn chunks(&self) -> Chunks {
        let (provider, budget) = (self.provider.clone(), self.budget);
        Chunks { provider, budget, entities: BTreeMap::new(), viewers: BTreeMap::new() }
    }
}

impl Plugin for ChunkPlugin {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.chunks())
            .add_message::<ChunkLoaded>()
            .add_message::<ChunkUnloaded>()
            .add_message::<ChunkFailed>()
            .add_message::<ViewerFailed>()
            .add_message::<SaveFailed>()
            .add_systems(PreUpdate, (follow_viewers, apply_events).chain().in_set(ChunkSystems));
    }
}

/// Without an `App`, nothing else would drop old messages.
fn install_message<M: Message>(world: &mut World, schedule: &mut Schedule) {
    world.init_resource::<Messages<M>>();
    schedule.add_systems((|mut messages: ResMut<Messages<M>>| messages.update()).before(ChunkSystems));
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
    for event in chunks.provider.poll(chunks.budget) {
        match event {
            Event::Loaded(chunk) => {
                let (position, entity) = (chunk.position(), commands.spawn(LoadedChunk(chunk)).id());
                chunks.entities.insert(position, entity);
                loaded.write(ChunkLoaded { position, entity });
            }
            Event::Changed(chunk) => {
                if let Some(entity) = chunks.entity(chunk.position()) {
                    commands.entity(entity).try_insert(LoadedChunk(chunk));
                }
            }
            Event::Unloaded(position) => {
                if let Some(entity) = chunks.entities.remove(&position) {
                    commands.entity(entity).try_despawn();
                    unloaded.write(ChunkUnloaded { position, entity });
                }
            }
            Event::Failed(position, error) => _ = failed.write(ChunkFailed { position, error }),
            Event::SaveFailed(error) => _ = unsaved.write(SaveFailed { error }),
        }
    }
}
