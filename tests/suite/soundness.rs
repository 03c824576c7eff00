//! Nothing in a preset falls, runs out, drops or floats, in any of twenty seeds.

use std::collections::BTreeMap;

use terrane::{BlockId, BlockKind, BlockPos, Chunk, ChunkPos, ColumnPos, Generator, World};

use crate::support::{chunks, preset, square};

const SIDES: [[i32; 3]; 4] = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1]];

/// What Minecraft lets each plant stand on, by how the soil's name ends.
const SOILS: [(&[&str], &[&str]); 4] = [
    (&["cactus"], &["sand", "cactus"]),
    (&["reeds"], &["sand", "grass", "mud", "reeds"]),
    (&["dead_bush", "sagebrush"], &["sand", "grass", "terracotta"]),
    (&["tall_grass", "straw", "fern", "poppy", "dandelion", "cornflower", "daisy", "hibiscus"], &["grass", "podzol"]),
];

struct Land<'a> {
    world: &'a World,
    chunks: BTreeMap<ChunkPos, Chunk>,
}

impl Land<'_> {
    /// `None` outside the area and the world.
    fn block(&self, from: BlockPos, [x, y, z]: [i32; 3]) -> Option<BlockId> {
        let position = BlockPos::new(from.x + x, from.y + y, from.z + z);
        self.chunks.get(&position.chunk())?.block(position)
    }

    /// What is wrong with the run of `block` that starts `at` a place and has this `length`.
    fn fault(&self, block: BlockId, at: BlockPos, length: i32) -> Option<&'static str> {
        let (own, below) = (self.world.block(block), self.block(at, [0, -1, 0]).map(|it| self.world.block(it)));
        let around = |up: i32| SIDES.map(|[x, _, z]| self.block(at, [x, up, z]));
        let is_held = below.is_some_and(|it| matches!(it.kind(), BlockKind::Solid | BlockKind::Leaves));
        if is_held && own.kind() != BlockKind::Plant && own.name() != "cactus" {
            return None;
        }
        let soils = SOILS.iter().find(|(plants, _)| plants.contains(&own.name())).map(|plant| plant.1);
        let amid_air = || {
            around(0).into_iter().chain([-1, 1].map(|up| self.block(at, [0, up, 0]))).all(|it| it == Some(BlockId::AIR))
        };
        [
            (
                below.is_none() && own.name() != "bedrock" && self.world.block_id("bedrock").is_some(),
                "a hole in the floor",
            ),
            (["sand", "red_sand", "gravel"].contains(&own.name()) && !is_held, "a block that falls"),
            (
                soils.is_some_and(|soils| !soils.iter().any(|soil| below.unwrap().name().ends_with(soil))),
                "the wrong soil",
            ),
            (
                own.name() == "reeds" && around(-1).iter().all(|it| it.is_some_and(|it| it != BlockId::WATER)),
                "dry reeds",
            ),
            (
                own.name() == "cactus" && (0..length).flat_map(around).flatten().any(|it| it != BlockId::AIR),
                "a crowded cactus",
            ),
            (
                length == 1 && block != BlockId::AIR && below.is_some_and(|it| it.id() == BlockId::AIR) && amid_air(),
                "a lone block",
            ),
        ]
        .into_iter()
        .find_map(|(is_wrong, fault)| is_wrong.then_some(fault))
    }
}

/// Checks a square, and counts its runs by their blocks' names.
fn check(generator: &Generator, ColumnPos { x, z }: ColumnPos, seen: &mut BTreeMap<String, u32>) {
    let (world, mut counts) = (generator.world(), vec![0; generator.world().blocks().len()]);
    let land = Land { world, chunks: chunks(generator, square(x, z, 48)) };
    for (chunk, column) in land.chunks.values().flat_map(|chunk| chunk.columns().map(move |column| (chunk, column))) {
        for run in chunk.runs(column) {
            let at = column.at(run.y.start);
            assert_eq!(land.fault(run.block, at, run.y.len() as i32), None, "at {at} with seed {}", generator.seed());
            counts[run.block.index()] += 1;
        }
    }
    world.blocks().zip(counts).for_each(|(block, count)| *seen.entry(block.name().into()).or_default() += count);
}

/// Looks at the biomes that have sand, reeds and cacti, where the preset has those, and at its origin.
fn check_preset(name: &str, biomes: &[&str], expected: &[&str]) {
    let mut seen = BTreeMap::new();
    for generator in (100..120).map(|seed| preset(name, seed)) {
        let origin = ColumnPos::new(0, 0);
        let find = |name: &&str| generator.locate(generator.world().biome_id(name).unwrap(), origin).unwrap();
        biomes.iter().filter_map(find).chain([origin]).for_each(|place| check(&generator, place, &mut seen));
    }
    assert!(expected.iter().all(|&name| seen[name] > 100), "{seen:?}");
}

#[test]
fn overworld_holds_together() {
    check_preset(
        "overworld",
        &["desert", "badlands", "swamp", "river"],
        &["cactus", "reeds", "sand", "gravel", "lava"],
    );
}

#[test]
fn the_other_presets_hold_together() {
    check_preset("archipelago", &["beach", "jungle"], &["sand", "lava", "fern"]);
    check_preset("canyons", &["oasis", "canyon"], &["cactus", "reeds", "red_sand"]);
    check_preset("skylands", &["meadow", "high_garden"], &["vine", "daisy"]);
    check_preset("flat", &[], &["grass"]);
}
