//! MagicaVoxel's files. Its z is up and its y is north. A model has at most 256 voxels each way, so a box is cut into
//! tiles, which a scene graph puts in their places.

use std::cmp::Reverse;
use std::ops::Range;

use indexmap::IndexMap;

use super::whole::WholeBox;
use crate::games::distance;
use crate::rules::Color;
use crate::world::World;

const VERSION: i32 = 150;
const TILE: usize = 256;
const MOST_COLORS: usize = 255;

fn ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

fn chunk(kind: &[u8; 4], own: &[u8]) -> Vec<u8> {
    [kind, &ints(&[own.len() as i32, 0])[..], own].concat()
}

/// A node that moves its `child`. It has no attributes, and one frame.
fn transform(id: i32, child: i32, layer: i32, [x, y, z]: [i32; 3]) -> Vec<u8> {
    let shift = format!("{x} {y} {z}");
    let frame = [&ints(&[1, 2])[..], b"_t", &ints(&[shift.len() as i32]), shift.as_bytes()].concat();
    chunk(b"nTRN", &[ints(&[id, 0, child, -1, layer, 1]), frame].concat())
}

/// The commonest colours, and by block id the number of the nearest of those. Air has the number 0.
fn palette(whole: &WholeBox, world: &World) -> (Vec<Color>, Vec<u8>) {
    let (blocks, mut uses) = (Vec::from_iter(world.blocks()), IndexMap::<_, usize>::new());
    for (block, count) in blocks.iter().zip(whole.counts(blocks.len())).skip(1).filter(|it| it.1 > 0) {
        *uses.entry(block.color()).or_default() += count;
    }
    uses.sort_by_key(|_, &count| Reverse(count));
    let colors = Vec::from_iter(uses.into_keys().take(MOST_COLORS));
    let nearest =
        |own| colors.iter().zip(1..=u8::MAX).min_by_key(|(color, _)| distance(**color, own)).map_or(0, |it| it.1);
    let numbers = [0].into_iter().chain(blocks[1..].iter().map(|block| nearest(block.color()))).collect();
    (colors, numbers)
}

/// The voxels of a tile, whose ranges are along the file's axes.
fn voxels(whole: &WholeBox, numbers: &[u8], [xs, ys, zs]: &[Range<usize>; 3]) -> Vec<u8> {
    let mut voxels = Vec::new();
    for (y, z) in zs.clone().flat_map(|z| ys.clone().map(move |y| (y, z))) {
        let row = whole.row(z, whole.size()[2] - 1 - y)[xs.clone()].iter().map(|block| numbers[block.index()]);
        voxels
            .extend(row.zip(0..=u8::MAX).filter(|it| it.0 != 0).flat_map(|(number, x)| [x, y as u8, z as u8, number]));
    }
    voxels
}

pub fn encode(whole: &WholeBox, world: &World) -> Vec<u8> {
    let ((colors, numbers), [width, height, depth]) = (palette(whole, world), whole.size());
    let along = |side: usize| (0..side).step_by(TILE).map(move |start| start..side.min(start + TILE));
    let tiles = along(height)
        .flat_map(|zs| along(depth).flat_map(move |ys| along(width).zip(std::iter::repeat((ys, zs.clone())))));
    let (mut body, mut nodes, mut children) = (Vec::new(), Vec::new(), Vec::new());
    for tile in tiles.map(|(xs, (ys, zs))| [xs, ys, zs]) {
        let (voxels, model) = (voxels(whole, &numbers, &tile), children.len() as i32);
        // A file needs at least one model.
        if voxels.is_empty() && model > 0 {
            continue;
        }
        body.extend(chunk(b"SIZE", &ints(&tile.each_ref().map(|range| range.len() as i32))));
        body.extend(chunk(b"XYZI", &[ints(&[voxels.len() as i32 / 4]), voxels].concat()));
        // A model is placed by its middle. The box stands on the middle of the scene's floor.
        let middle = [0, 1, 2].map(|n| (tile[n].start + tile[n].len() / 2) as i32 - [width, depth, 0][n] as i32 / 2);
        children.push(2 + 2 * model);
        nodes.extend(transform(2 + 2 * model, 3 + 2 * model, 0, middle));
        nodes.extend(chunk(b"nSHP", &ints(&[3 + 2 * model, 0, 1, model, 0])));
    }
    body.extend(transform(0, 1, -1, [0; 3]));
    body.extend(chunk(b"nGRP", &ints(&[&[1, 0, children.len() as i32], &children[..]].concat())));
    body.extend(nodes.into_iter().chain(chunk(b"LAYR", &ints(&[0, 0, -1]))));
    let colors = colors.into_iter().chain(std::iter::repeat([0; 3])).take(MOST_COLORS + 1);
    body.extend(chunk(b"RGBA", &Vec::from_iter(colors.flat_map(|[red, green, blue]| [red, green, blue, u8::MAX]))));
    [&b"VOX "[..], &ints(&[VERSION]), b"MAIN", &ints(&[0, body.len() as i32]), &body].concat()
}
