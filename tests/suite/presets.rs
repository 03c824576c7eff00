//! The presets are sound, and hold what they claim to.

use terrane::{BlockId, BlockKind, BlockPos, ColumnPos, Generator, Grid, Seed, World};

use crate::support::{Blocks, generator, preset, sample, square};

const ORIGIN: ColumnPos = ColumnPos::new(0, 0);

/// A place in each biome.
fn tour(generator: &Generator) -> Vec<ColumnPos> {
    let find = |biome: &terrane::Biome| {
        generator.locate(biome.id(), ORIGIN).unwrap().unwrap_or_else(|| panic!("no {}", biome.name()))
    };
    generator.world().biomes().map(find).collect()
}

#[test]
fn no_liquid_stands_against_air_and_nothing_that_grows_floats() {
    // The waterfalls of `realm` do, and its lilies and lamps float. Its rivers and structures have tests of their own.
    for name in World::presets().filter(|&name| name != "realm") {
        let generator = preset(name, 7);
        let world = generator.world();
        let named = |wanted: &dyn Fn(&terrane::Block) -> bool| {
            Vec::from_iter(world.blocks().filter(|block| wanted(block)).map(|block| block.name()))
        };
        let (wood, ground) = (
            named(&|block| block.name().ends_with("_log")),
            named(&|block| block.kind() == BlockKind::Solid && !block.name().ends_with("_log")),
        );
        let growing =
            named(&|block| matches!(block.kind(), BlockKind::Leaves | BlockKind::Plant) || block.name() == "cactus");
        for ColumnPos { x, z } in tour(&generator) {
            let blocks = Blocks::of(&generator, square(x, z, 40));
            for liquid in
                named(&|block| block.kind() == BlockKind::Liquid).into_iter().flat_map(|name| blocks.of_name(name))
            {
                let sides = [[1, 0, 0], [-1, 0, 0], [0, 0, 1], [0, 0, -1], [0, -1, 0]];
                assert!(
                    sides.iter().all(|&side| blocks.name_at(liquid, side) != Some("air")),
                    "{name}: liquid at {liquid}"
                );
            }
            for plant in named(&|block| block.kind() == BlockKind::Plant && block.name() != "vine")
                .into_iter()
                .flat_map(|name| blocks.of_name(name))
            {
                assert!(
                    !matches!(blocks.name_at(plant, [0, -1, 0]), Some("air" | "water")),
                    "{name}: plant at {plant}"
                );
            }
            assert_eq!(blocks.floating(&wood, &ground), None, "{name}");
            assert_eq!(blocks.floating(&growing, &[&wood[..], &ground].concat()), None, "{name}");
        }
    }
}

#[test]
fn the_spawn_is_on_dry_ground_with_room_above_for_a_hundred_seeds() {
    let worlds = Vec::from_iter(World::presets().map(|name| (name, World::preset(name).unwrap())));
    for ((name, world), seed) in worlds.iter().flat_map(|it| (0..100).map(move |seed| (it, seed))) {
        let generator = Generator::new(world, Seed::new(seed)).unwrap();
        let feet = generator.spawn().unwrap();
        let chunk = generator.chunk(feet.chunk()).unwrap();
        let kinds =
            [-1, 0, 1].map(|dy| generator.world().block(chunk.block(feet.column().at(feet.y + dy)).unwrap()).kind());
        assert_eq!(kinds, [BlockKind::Solid, BlockKind::Air, BlockKind::Air], "{name} {seed}");
        assert!(feet.y > generator.world().sea_level(), "{name} {seed}");
        assert_eq!(generator.height(feet.column()), Ok(Some(feet.y - 1)), "{name} {seed}");
    }
}

#[test]
fn the_spawn_is_in_a_caves_mouth_only_if_there_is_nowhere_else() {
    let feet = |caves| generator(&format!("fields = {{ density = '80 - y', caves = '{caves}' }}"), 0).spawn().unwrap();
    assert_eq!(feet("y > 69 and abs(x) < 20 and abs(z) < 20").y, 80);
    let island = "fields = { density = 'y < 80 and abs(x) < 60 and abs(z) < 60', caves = 'y > 69 and x < 50' }";
    assert_eq!(generator(island, 0).spawn().unwrap().y, 80, "a coast is better");
    assert_eq!(feet("y > 69"), BlockPos::new(0, 70, 0));
}

#[test]
fn a_world_without_dry_land_has_no_spawn_and_a_lone_pillar_is_found() {
    assert_eq!(generator("fields.density = '20 - y'", 0).spawn(), None);
    assert_eq!(generator("fields.density = 1", 0).spawn(), None);
    assert_eq!(generator("fields.density = 'y < 90 and x == 8 and z == 0'", 0).spawn(), Some(BlockPos::new(8, 90, 0)));
}

#[test]
fn surface_and_biome_agree_with_the_chunks() {
    let text = World::preset("overworld").unwrap().text().to_owned();
    let bare = generator(&text[..text.find("\n[features]").unwrap()], 3);
    for (n, place) in (0..).zip(tour(&bare)) {
        let chunk = bare.chunk(place.chunk()).unwrap();
        assert_eq!(chunk.biome(place).unwrap().index(), n);
        for column in chunk.columns().step_by(37) {
            let top = chunk.runs(column).rfind(|run| ![BlockId::AIR, BlockId::WATER].contains(&run.block)).unwrap();
            let surface = bare.surface(column).unwrap().unwrap();
            assert_eq!(
                (surface.y, surface.block, bare.biome(column).ok()),
                (top.y.end - 1, top.block, chunk.biome(column))
            );
        }
    }
}

#[test]
fn overworld_rivers_run_for_thousands_of_blocks_and_meet_the_sea() {
    const SIDE: usize = 2000;
    let generator = preset("overworld", 1);
    let mut values = vec![0.0; 2 * SIDE * SIDE];
    let grid = Grid::with_step(BlockPos::new(-4000, 0, -4000), [SIDE as u32, 1, SIDE as u32], 4).unwrap();
    generator.fields(&["height", "land"]).unwrap().sample(grid, &mut values).unwrap();
    let (heights, land) = values.split_at(SIDE * SIDE);
    // Spreads from the open sea through all water that joins it, four blocks a step.
    let mut reached: Vec<_> = land.iter().map(|&land| land < -0.05).collect();
    let (mut front, mut furthest): (Vec<_>, _) = ((0..reached.len()).filter(|&n| reached[n]).collect(), 0);
    while !front.is_empty() {
        let around = front
            .iter()
            .flat_map(|&n| [n.wrapping_sub(SIDE), n.wrapping_sub(1), n + 1, n + SIDE].map(|next| (n, next)));
        let wet = around
            .filter(|&(n, next)| next < reached.len() && (n % SIDE).abs_diff(next % SIDE) <= 1 && heights[next] < 63.0);
        front = wet.map(|(_, next)| next).collect();
        front.retain(|&next| !std::mem::replace(&mut reached[next], true));
        furthest += 4;
    }
    assert!(furthest > 3000, "{furthest}");
}

#[test]
fn overworld_has_lakes_lava_cave_mouths_and_overhangs() {
    let generator = preset("overworld", 1);
    assert!(generator.world().biomes().len() >= 14);
    let (mut lakes, mut lava, mut mouths, mut overhangs, mut columns) = (0, 0, 0, 0, 0);
    for chunk in (0..900).map(|n| generator.chunk(terrane::ChunkPos::new(n % 30 * 23, n / 30 * 23)).unwrap()) {
        let column = chunk.position().origin();
        let [density, caves] =
            ["density", "caves"].map(|field| sample(&generator, field, [column.x, 0, column.z], [1, 320, 1]));
        let top = density.iter().rposition(|&density| density > 0.0).unwrap();
        overhangs += usize::from(density[..top].iter().any(|&density| density <= 0.0));
        mouths += usize::from(caves[top] > 0.0 && top > 64);
        lakes += usize::from(chunk.runs(column).any(|run| run.block == BlockId::WATER && run.y.end < 10));
        lava += usize::from(chunk.runs(column).any(|run| generator.world().block(run.block).name() == "lava"));
        columns += 1;
    }
    assert!(
        [lakes, lava, mouths, overhangs].iter().all(|count| (1..columns / 5).contains(count)),
        "{lakes} {lava} {mouths} {overhangs}"
    );
}
