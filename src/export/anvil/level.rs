//! `level.dat`

use std::time::SystemTime;

use fastnbt::nbt;
use flate2::Compression;
use flate2::write::GzEncoder;

use crate::export::game::Level;
use crate::games::minecraft::DATA_VERSION;

/// The number by which the game knows the Anvil format.
const ANVIL: i32 = 19133;

const SURVIVAL: i32 = 0;
const NORMAL: i8 = 2;
const MORNING: i64 = 1000;

pub fn encode(level: &Level<'_>) -> Vec<u8> {
    let (seed, now) = (level.seed.bits() as i64, SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default());
    // Past the exported area there is a void, since the game's own terrain would meet it in a wall.
    let overworld = nbt!({
        "type": "minecraft:flat",
        "settings": {
            "biome": "minecraft:the_void",
            "layers": [{ "block": "minecraft:air", "height": 1 }],
            "structure_overrides": [],
            "features": 0_i8,
            "lakes": 0_i8,
        },
    });
    let nether = nbt!({
        "type": "minecraft:noise",
        "settings": "minecraft:nether",
        "biome_source": { "type": "minecraft:multi_noise", "preset": "minecraft:nether" },
    });
    let end = nbt!({
        "type": "minecraft:noise",
        "settings": "minecraft:end",
        "biome_source": { "type": "minecraft:the_end" },
    });
    let generation = nbt!({
        "seed": seed,
        "generate_features": 1_i8,
        "bonus_chest": 0_i8,
        "dimensions": {
            "minecraft:overworld": { "type": "minecraft:overworld", "generator": overworld },
            "minecraft:the_nether": { "type": "minecraft:the_nether", "generator": nether },
            "minecraft:the_end": { "type": "minecraft:the_end", "generator": end },
        },
    });
    let data = nbt!({
        "DataVersion": DATA_VERSION,
        "version": ANVIL,
        "Version": { "Id": DATA_VERSION, "Name": "1.21.1", "Series": "main", "Snapshot": 0_i8 },
        "LevelName": level.name,
        "LastPlayed": now.as_millis() as i64,
        "initialized": 1_i8,
        "GameType": SURVIVAL,
        "Difficulty": NORMAL,
        "hardcore": 0_i8,
        "allowCommands": 1_i8,
        "SpawnX": level.spawn.x,
        "SpawnY": level.spawn.y,
        "SpawnZ": level.spawn.z,
        "SpawnAngle": 0_f32,
        "GameRules": { "spawnRadius": "0" },
        "Time": 0_i64,
        "DayTime": MORNING,
        "DataPacks": { "Enabled": ["vanilla"], "Disabled": [] },
        "DragonFight": { "NeedsStateScanning": 1_i8, "DragonKilled": 0_i8, "PreviouslyKilled": 0_i8 },
        "RandomSeed": seed,
        "WorldGenSettings": generation,
    });
    let mut gzip = GzEncoder::new(Vec::new(), Compression::default());
    fastnbt::to_writer(&mut gzip, &nbt!({ "Data": data })).expect("a level is valid NBT");
    gzip.finish().expect("memory takes any bytes")
}
