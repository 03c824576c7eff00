//! The systems that join Valence to a provider.

use std::collections::HashMap;
use std::sync::Arc;

use terrane::{BlockId, ColumnPos, Provider, ProviderEvent, Viewer};
use valence::interact_block::InteractBlockEvent;
use valence::inventory::HeldItem;
use valence::prelude::*;

use crate::palette::{self, Palette};

/// Converting a chunk for Valence takes far longer than polling it, so that is what this has to bound.
const EVENTS_PER_TICK: usize = 32;

/// Valence sends a player this many chunks more than their view distance.
const EXTRA_DISTANCE: u32 = 2;

#[derive(Clone, Resource)]
pub struct Game {
    pub provider: Provider,
    pub spawn: terrane::BlockPos,
}

/// It goes with its player's entity, which lets go of their chunks.
#[derive(Component)]
struct Sight(Viewer);

impl Plugin for Game {
    fn build(&self, app: &mut App) {
        app.insert_resource(self.clone())
            .add_systems(Startup, set_up)
            .add_systems(Update, (welcome, despawn_disconnected_clients, follow, dig, place, apply_events).chain());
    }
}

fn set_up(
    mut commands: Commands,
    game: Res<Game>,
    server: Res<Server>,
    dimensions: Res<DimensionTypeRegistry>,
    biomes: Res<BiomeRegistry>,
) {
    commands.insert_resource(Palette::new(game.provider.world(), &biomes).unwrap_or_else(|error| panic!("{error}")));
    commands.spawn(LayerBundle::new(ident!("overworld"), &dimensions, &biomes, &server));
}

type Layers<'a> = (&'a mut EntityLayerId, &'a mut VisibleChunkLayer, &'a mut VisibleEntityLayers);

fn welcome(
    mut commands: Commands,
    mut players: Query<(Entity, &mut Position, &mut GameMode, Layers), Added<Client>>,
    layer: Query<Entity, With<ChunkLayer>>,
    game: Res<Game>,
) {
    for (player, mut position, mut mode, (mut own, mut chunks, mut entities)) in &mut players {
        (own.0, chunks.0, *mode) = (layer.single(), layer.single(), GameMode::Creative);
        entities.0.insert(layer.single());
        position
            .set(DVec3::new(game.spawn.x.into(), game.spawn.y.into(), game.spawn.z.into()) + DVec3::new(0.5, 0.0, 0.5));
        let viewer = game.provider.viewer(game.spawn.column(), 0).expect("the spawn is within the world");
        commands.entity(player).insert(Sight(viewer));
    }
}

fn follow(mut players: Query<(&mut Client, &mut Sight, &Position, &ViewDistance)>) {
    for (mut client, mut sight, position, distance) in &mut players {
        let column = ColumnPos::new(position.0.x.floor() as i32, position.0.z.floor() as i32);
        if let Err(error) =
            sight.0.set_distance(u32::from(distance.get()) + EXTRA_DISTANCE).and(sight.0.move_to(column))
        {
            client.send_action_bar_message(error.to_string());
        }
    }
}

fn dig(mut events: EventReader<DiggingEvent>, mut players: Query<&mut Client>, game: Res<Game>) {
    for event in events.iter().filter(|event| event.state == DiggingState::Start) {
        if let Ok(mut client) = players.get_mut(event.client) {
            game.edit(&mut client, event.position, BlockId::AIR);
        }
    }
}

fn place(
    mut events: EventReader<InteractBlockEvent>,
    mut players: Query<(&mut Client, &Inventory, &HeldItem)>,
    game: Res<Game>,
) {
    for event in events.iter().filter(|event| event.hand == Hand::Main) {
        if let Ok((mut client, inventory, held)) = players.get_mut(event.client)
            && let Some(kind) = inventory.slot(held.slot()).and_then(|stack| BlockKind::from_item_kind(stack.item))
            && let Some(block) = palette::id_of(game.provider.world(), kind)
        {
            game.edit(&mut client, event.position.get_in_direction(event.face), block);
        }
    }
}

impl Game {
    /// Valence hears of the edit as of anything else, from the provider's events.
    fn edit(&self, client: &mut Client, BlockPos { x, y, z }: BlockPos, block: BlockId) {
        let position = terrane::BlockPos::new(x, y, z);
        // A client could name any position, and one that is not in memory would hold up the tick.
        if self.provider.try_get(position.chunk()).is_some()
            && let Err(error) = self.provider.set_block(position, block)
        {
            client.send_action_bar_message(error.to_string());
        }
    }
}

fn apply_events(
    mut layer: Query<&mut ChunkLayer>,
    mut chunks: Local<HashMap<terrane::ChunkPos, Arc<terrane::Chunk>>>,
    game: Res<Game>,
    palette: Res<Palette>,
) {
    let mut layer = layer.single_mut();
    for event in game.provider.poll(EVENTS_PER_TICK) {
        match event {
            ProviderEvent::Loaded(chunk) => {
                let converted = palette.convert(&chunk, &layer);
                layer.insert_chunk([chunk.position().x, chunk.position().z], converted);
                chunks.insert(chunk.position(), chunk);
            }
            ProviderEvent::Changed(chunk) => {
                for (at, block) in chunk.changes_since(&chunks[&chunk.position()]) {
                    layer.set_block([at.x, at.y, at.z], palette.state(block));
                }
                chunks.insert(chunk.position(), chunk);
            }
            ProviderEvent::Unloaded(position) => {
                layer.remove_chunk([position.x, position.z]);
                chunks.remove(&position);
            }
            ProviderEvent::Failed(_, error) | ProviderEvent::SaveFailed(error) => eprintln!("warning: {error}"),
            _ => {}
        }
    }
}
