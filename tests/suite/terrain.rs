//! Chunks follow their fields, wherever they are and however they are asked for.

use std::collections::HashSet;

use terrane::{BlockId, BlockPos, ChunkPos, Device, Digest, GenerateError, RangeError};

use crate::support::{SMALL, chunks, column, generator, preset, sample, square};

#[test]
fn blocks_are_what_density_caves_and_the_sea_make_them() {
    let (generator, size) = (generator(SMALL, 3), [64, 48, 64]);
    let made = chunks(&generator, square(0, 0, 32));
    let [density, caves] = ["density", "caves"].map(|field| sample(&generator, field, [-32, -8, -32], size));
    let mut cases = HashSet::new();
    for (n, (density, caves)) in (0..).zip(density.into_iter().zip(caves)) {
        let position = BlockPos::new(n % 64 - 32, n / 4096 - 8, n / 64 % 64 - 32);
        let case = (density > 0.0, caves > 0.0, position.y <= 12);
        let expected = match case {
            (true, false, _) => BlockId::STONE,
            (false, _, true) => BlockId::WATER,
            _ => BlockId::AIR,
        };
        assert_eq!(made[&position.chunk()].block(position), Some(expected), "{position}");
        cases.insert(case);
    }
    assert!(cases.len() >= 7, "{cases:?}");
}

#[test]
fn worlds_of_any_height_reach_their_floor_and_ceiling() {
    let of = |settings: &str, density: &str| {
        column(&generator(&format!("{settings}\nfields.density = '{density}'"), 0), 0, 0)
    };
    assert_eq!(of("", "1"), "stone -64..320");
    assert_eq!(of("", "0"), "water -64..64, air 64..320");
    assert_eq!(of("min_y = 5\nmax_y = 5", "1"), "stone 5..6");
    assert_eq!(of("min_y = 0\nmax_y = 32\nsea_level = -9", "y - 30"), "air 0..31, stone 31..33");
    assert_eq!(of("min_y = -4000\nmax_y = 95\nsea_level = 900", "-y"), "stone -4000..0, water 0..96");
}

#[test]
fn an_unaligned_box_equals_the_same_cut_from_a_larger_one() {
    let generator = preset("overworld", 5);
    for field in ["density", "caves"] {
        let (whole, cut) = (
            sample(&generator, field, [-32, 0, -48], [64, 80, 64]),
            sample(&generator, field, [-19, 21, -37], [37, 50, 41]),
        );
        let expected = (21..71).flat_map(|y| (11..52).flat_map(move |z| (13..50).map(move |x| (y * 64 + z) * 64 + x)));
        assert!(expected.map(|index: usize| whole[index]).eq(cut));
    }
}

#[test]
fn the_ground_steps_no_more_at_chunk_borders_than_within_chunks() {
    let made = chunks(&generator(include_str!("../../benches/worlds/hills.toml"), 1), square(0, 0, 256));
    let ground = |x, z| {
        let column = terrane::ColumnPos::new(x, z);
        made[&column.chunk()].runs(column).next().unwrap().y.end
    };
    let steps = |within: i32| -> i32 {
        let places = (-15..16).flat_map(|chunk| (-256..256).map(move |along| (chunk * 16 + within, along)));
        places
            .map(|(at, along)| {
                (ground(at, along) - ground(at - 1, along)).abs() + (ground(along, at) - ground(along, at - 1)).abs()
            })
            .sum()
    };
    assert!(f64::from(steps(0)) < 1.05 * f64::from((1..16).map(steps).max().unwrap()));
}

#[test]
fn warped_terrain_is_as_fine_at_the_limit_as_at_the_origin() {
    let generator = generator(SMALL, 2);
    let [near, far, limit] = [0, 29_999_000, 999_999_001].map(|corner| {
        let heights = sample(&generator, "height", [corner, 0, -corner], [1000, 1, 1000]);
        let bends =
            heights.chunks(1000).flat_map(|row| row.windows(3)).map(|h| f64::from(h[0] - 2.0 * h[1] + h[2]).abs());
        bends.sum::<f64>()
    });
    assert!((far / near - 1.0).abs() < 0.05 && (limit / near - 1.0).abs() < 0.05, "{near} {far} {limit}");
}

#[test]
fn a_chunk_past_the_limit_is_an_error() {
    let generator = preset("overworld", 0);
    assert!(generator.chunk(ChunkPos::new(62_500_000, -62_500_000)).is_ok());
    for x in [62_500_001, 1 << 28, i32::MIN] {
        assert!(matches!(generator.chunk(ChunkPos::new(x, 0)), Err(GenerateError::Range(RangeError::PastLimit(_)))));
    }
}

#[test]
fn each_bit_of_the_seed_changes_the_chunks() {
    let digests = (0..64).map(|bit| 1 << bit).chain([0]).map(|seed| {
        let generator = generator(SMALL, seed);
        Digest::of(generator.world(), &generator.chunk(ChunkPos::new(0, 0)).unwrap())
    });
    assert_eq!(digests.collect::<HashSet<_>>().len(), 65);
}

fn check_checkerboard(other: Device) {
    let cpu = preset("overworld", 8);
    let devices = [cpu.on(other), cpu.clone()];
    for (position, chunk) in chunks(&cpu, square(-8, 8, 24)) {
        assert!(
            devices[(position.x + position.z).rem_euclid(2) as usize].chunk(position).unwrap() == chunk,
            "{position}"
        );
    }
}

#[test]
fn a_checkerboard_of_fast_and_plain_chunks_equals_either() {
    check_checkerboard(Device::reference());
}

#[test]
#[cfg(feature = "opencl")]
#[ignore = "needs OpenCL"]
fn a_checkerboard_of_cpu_and_opencl_chunks_equals_either() {
    check_checkerboard(Device::opencl().unwrap());
}
