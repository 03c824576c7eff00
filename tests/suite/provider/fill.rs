//! Boxes of blocks.

use std::collections::BTreeSet;

use rand_pcg::Pcg32;
use rand_pcg::rand_core::Rng;
use terrane::{AxisOrder, BlockId, BlockKind, BlockPos, ChunkPos, Grid, Provider, ProviderError, RangeError};

use super::small;
use crate::support::{generator, preset};

/// Each order with its axes, the fastest first.
const ORDERS: [(AxisOrder, [usize; 3]); 6] = [
    (AxisOrder::Xyz, [0, 1, 2]),
    (AxisOrder::Xzy, [0, 2, 1]),
    (AxisOrder::Yxz, [1, 0, 2]),
    (AxisOrder::Yzx, [1, 2, 0]),
    (AxisOrder::Zxy, [2, 0, 1]),
    (AxisOrder::Zyx, [2, 1, 0]),
];

/// Fills `grid`, and checks it against the chunks block by block.
#[track_caller]
fn check(provider: &Provider, grid: Grid, (order, axes): (AxisOrder, [usize; 3])) {
    let mut names = vec!["unwritten"; grid.count() as usize];
    let contents = provider.fill(grid, order, &mut names, |block| provider.world().block(block).name()).unwrap();
    let mut seen = BTreeSet::new();
    for (mut index, name) in names.into_iter().enumerate() {
        let mut at = [grid.corner().x, grid.corner().y, grid.corner().z];
        for axis in axes {
            at[axis] += (index % grid.size()[axis] as usize) as i32 * grid.step() as i32;
            index /= grid.size()[axis] as usize;
        }
        let position = BlockPos::new(at[0], at[1], at[2]);
        let block = provider.get(position.chunk()).unwrap().block(position).unwrap_or(BlockId::AIR);
        assert_eq!(name, provider.world().block(block).name(), "at {position} of {grid:?}");
        seen.insert(block);
    }
    assert_eq!(contents, provider.contents(grid).unwrap());
    assert_eq!(contents.only_block(), seen.first().copied().filter(|_| seen.len() == 1), "{grid:?}");
    assert_eq!(contents.is_solid(), seen.iter().all(|&block| provider.world().block(block).kind() == BlockKind::Solid));
}

#[test]
fn an_unaligned_box_equals_the_same_cut_from_chunks_in_every_order_with_edits() {
    let (provider, grid) =
        (Provider::new(&preset("overworld", 1)), Grid::new(BlockPos::new(-21, 40, 107), [37, 50, 41]));
    provider.set_block(BlockPos::new(-1, 88, 128), BlockId::WATER).unwrap();
    ORDERS.into_iter().for_each(|order| check(&provider, grid.clone().unwrap(), order));
}

#[test]
fn random_boxes_with_strides_equal_their_chunks_also_beyond_floor_and_ceiling() {
    let (provider, mut dice) = (Provider::new(&small()), Pcg32::new(2, 2));
    let mut below = |bound: u32| dice.next_u32() % bound;
    for order in ORDERS.repeat(60) {
        let from = BlockPos::new(below(300) as i32 - 200, below(80) as i32 - 30, below(300) as i32 - 200);
        let step = [1, 1, 2, 3, 16, 17, 150][below(7) as usize];
        check(&provider, Grid::with_step(from, [(); 3].map(|()| below(6) + 1), step).unwrap(), order);
    }
    let corner = BlockPos::new(-1_000_000_000, -1_000_000_000, -1_000_000_000);
    check(&provider, Grid::with_step(corner, [3; 3], 1_000_000_000).unwrap(), ORDERS[0]);
}

#[test]
fn padding_adds_positions_on_every_side_but_not_past_the_limit() {
    let grid = Grid::with_step(BlockPos::new(0, 8, -16), [32, 1, 2], 4).unwrap();
    assert_eq!(grid.padded(2), Grid::with_step(BlockPos::new(-8, 0, -24), [36, 5, 6], 4));
    assert!(grid.padded(250_000_000).is_err() && grid.padded(u32::MAX).is_err());
}

#[test]
fn a_stride_loads_only_the_chunks_that_it_meets_and_the_sky_needs_none() {
    let provider = Provider::new(&small());
    assert!(provider.contents(Grid::new(BlockPos::new(0, 40, 0), [1_000_000; 3]).unwrap()).unwrap().is_air());
    assert_eq!(provider.status().generated, 0);
    let grid = Grid::with_step(BlockPos::new(-300, 0, 5), [8, 1, 8], 100).unwrap();
    provider.fill(grid, AxisOrder::Xyz, &mut [0; 64], BlockId::index).unwrap();
    assert_eq!(provider.status().generated, 64);
}

#[test]
fn a_buffer_of_the_wrong_size_is_refused_and_left_alone() {
    let (provider, mut buffer) = (Provider::new(&small()), [7; 9]);
    for size in [[2; 3], [1_000_000_000; 3]] {
        let filled =
            provider.fill(Grid::new(BlockPos::new(0, 0, 0), size).unwrap(), AxisOrder::Xzy, &mut buffer, |_| 0);
        assert!(matches!(filled, Err(ProviderError::Range(RangeError::BufferSize { found: 9, .. }))));
    }
    assert_eq!(buffer, [7; 9]);
}

#[test]
fn a_chunk_knows_which_of_its_sections_are_uniform() {
    let text = "min_y = 0\nmax_y = 63\nsea_level = 47\nfields.density = 'if(x == 15 and z == 15, 17, 16) - y'";
    let chunk = generator(text, 0).chunk(ChunkPos::new(0, 0)).unwrap();
    let (air, stone, water) = (Some(BlockId::AIR), Some(BlockId::STONE), Some(BlockId::WATER));
    let sections = [-16..0, -1..1, 0..16, 16..32, 17..48, 47..49, 48..i32::MAX];
    assert_eq!(sections.map(|y| chunk.only_block(y)), [air, None, stone, None, water, None, air]);
}
