//! A headless server on bare `bevy_ecs`. Eight players walk away from the spawn, and each leaves a trail of pillars.
//!
//! ```sh
//! cargo run --release --features bevy --example ecs_server -- [FOLDER]
//! ```
//!
//! With a folder, the pillars are saved there: `terrane render FOLDER --out view.png` shows them.

use std::error::Error;
use std::time::{Duration, Instant};
use std::{env, thread};

use bevy_ecs::prelude::*;
use terrane::ecs::{self, ChunkFailed, ChunkSystems, ChunkViewer, Chunks, LoadedChunk, SaveFailed};
use terrane::{BlockId, BlockKind, ColumnPos, Generator, Provider, Seed};

const TICK: Duration = Duration::from_millis(50);
const TICKS: u32 = 100;

/// Blocks a tick, along x and z.
#[derive(Component)]
struct Velocity([i32; 2]);

#[derive(Resource)]
struct Pillar(BlockId);

fn main() -> Result<(), Box<dyn Error>> {
    let terrain = terrane::World::preset("overworld")?.with_blocks([("pillar", BlockKind::Solid, [230, 60, 60])])?;
    let generator = Generator::new(&terrain, Seed::new(42))?;
    let provider = match env::args_os().nth(1) {
        Some(folder) => Provider::open(&generator, folder)?,
        None => Provider::new(&generator),
    };

    let (mut world, mut schedule) = (World::new(), Schedule::default());
    ecs::install(&mut world, &mut schedule);
    world.insert_resource(Chunks::new(provider.clone()));
    schedule.add_systems((walk.before(ChunkSystems), (build, complain).after(ChunkSystems)));
    world.insert_resource(Pillar(terrain.block_id("pillar").ok_or("it was added above")?));
    let spawn = generator.spawn().ok_or("this world has no dry land")?.column();
    for velocity in [[1, 0], [1, 1], [0, 1], [-1, 1], [-1, 0], [-1, -1], [0, -1], [1, -1]] {
        world.spawn((ChunkViewer::new(spawn, 10), Velocity(velocity)));
    }

    for tick in 1..=TICKS {
        let started = Instant::now();
        schedule.run(&mut world);
        let took = started.elapsed();
        if tick % 20 == 0 {
            let entities = world.query::<&LoadedChunk>().iter(&world).count();
            println!("tick {tick} took {took:.2?}, with {entities} chunks as entities; {:?}", provider.status());
        }
        thread::sleep(TICK.saturating_sub(took));
    }
    Ok(provider.flush()?)
}

fn walk(players: Query<(&mut ChunkViewer, &Velocity)>) {
    for (mut viewer, Velocity([dx, dz])) in players {
        viewer.position = ColumnPos::new(viewer.position.x + dx, viewer.position.z + dz);
    }
}

/// Every eight blocks, a player whose chunk has arrived builds on whatever is highest there.
fn build(
    players: Query<&ChunkViewer>,
    chunks: Res<Chunks>,
    loaded: Query<&LoadedChunk>,
    pillar: Res<Pillar>,
    mut tick: Local<u32>,
) {
    *tick += 1;
    for column in players.iter().map(|viewer| viewer.position).filter(|_| tick.is_multiple_of(8)) {
        if let Some(chunk) = chunks.entity(column.chunk()).and_then(|entity| loaded.get(entity).ok())
            && let Some(top) = chunk.runs(column).rfind(|run| run.block != BlockId::AIR && run.block != pillar.0)
            && let Err(error) = chunks.provider().set_blocks((0..12).map(|up| (column.at(top.y.end + up), pillar.0)))
        {
            eprintln!("cannot build at {column}: {error}");
        }
    }
}

fn complain(mut chunks: MessageReader<ChunkFailed>, mut saves: MessageReader<SaveFailed>) {
    chunks.read().for_each(|failed| eprintln!("{}", failed.error));
    saves.read().for_each(|failed| eprintln!("{}", failed.error));
}
