//! How the CPU backend holds values: planes of columns, in packs of sixteen.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x16};

use crate::field::{Axes, Varies};

pub const LANES: usize = 16;

/// The lanes that every instruction set can load and shuffle as one.
pub const QUAD: usize = 4;

/// The side of a tile whose masks are decided together.
pub const TILE: usize = 16;

/// The side of an area. Wider ones waste less on their lattices' rims, until those outgrow the second-level cache.
pub const AREA: usize = 96;

/// Sixteen values on a cache line of their own.
#[derive(Clone, Copy, Default, bytemuck::Pod, bytemuck::Zeroable)]
#[repr(C, align(64))]
pub struct Pack(pub [f32; LANES]);

impl Pack {
    #[inline(always)]
    pub fn load<S: Simd>(&self, simd: S) -> f32x16<S> {
        f32x16::load_array_ref(simd, &self.0)
    }

    #[inline(always)]
    pub fn store<S: Simd>(&mut self, value: f32x16<S>) {
        value.store_array(&mut self.0);
    }
}

/// Four values from each of four places.
#[inline(always)]
pub fn load_quads<S: Simd>(simd: S, values: &[f32], [a, b, c, d]: [usize; 4]) -> f32x16<S> {
    let quad = |first: usize| &values[first..first + QUAD];
    let north = f32x4::from_slice(simd, quad(a)).combine(f32x4::from_slice(simd, quad(b)));
    north.combine(f32x4::from_slice(simd, quad(c)).combine(f32x4::from_slice(simd, quad(d))))
}

/// Lengthens `buffer` to at least `length`, without touching what it holds.
#[inline(always)]
pub fn grow<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) {
    #[cold]
    fn resize<T: Clone + Default>(buffer: &mut Vec<T>, length: usize) {
        buffer.resize(length, T::default());
    }
    if buffer.len() < length {
        resize(buffer, length);
    }
}

/// Some of an area's columns, by their places along its axes.
#[derive(Clone, Default)]
pub struct Tile {
    pub xs: Range<usize>,
    pub zs: Range<usize>,
}

impl Tile {
    pub fn of<'a>(&self, [xs, ys, zs]: Axes<'a>) -> Axes<'a> {
        [&xs[self.xs.clone()], ys, &zs[self.zs.clone()]]
    }
}

/// Cuts an area into tiles of at most this size. They come z fastest, since those share their x.
pub fn tiles([xs, _, zs]: Axes<'_>, [width, depth]: [usize; 2]) -> impl Iterator<Item = Tile> + use<> {
    let cuts = |count: usize, size: usize| (0..count).step_by(size).map(move |start| start..count.min(start + size));
    let rows = zs.len();
    cuts(xs.len(), width).flat_map(move |xs| cuts(rows, depth).map(move |zs| Tile { xs: xs.clone(), zs }))
}

/// The columns that are being evaluated. A plane holds one value for each, x fastest, and is padded to whole packs.
#[derive(Default)]
pub struct Plane {
    pub tile: Tile,
    pub xs: Vec<i32>,
    pub zs: Vec<i32>,
}

impl Plane {
    pub fn move_to(&mut self, area: Axes<'_>, tile: Tile) {
        let [xs, _, zs] = tile.of(area);
        xs.clone_into(&mut self.xs);
        zs.clone_into(&mut self.zs);
        self.tile = tile;
    }

    #[inline(always)]
    pub fn columns(&self) -> usize {
        self.xs.len() * self.zs.len()
    }

    #[inline(always)]
    pub fn packs(&self) -> usize {
        self.columns().div_ceil(LANES)
    }

    /// The strips of sixteen columns, in the order to [`store`](Self::store) them in.
    #[inline(always)]
    pub fn strips(&self) -> impl Iterator<Item = usize> + use<> {
        (0..self.xs.len().div_ceil(LANES)).rev()
    }

    /// Writes row `z` of strip `n`. Rows need not be whole packs: what spills over is overwritten by a later row or
    /// strip, so `out` must have a pack to spare.
    #[inline(always)]
    pub fn store<S: Simd>(&self, out: &mut [Pack], z: usize, n: usize, value: f32x16<S>) {
        value.store_slice(&mut bytemuck::cast_slice_mut(out)[z * self.xs.len() + n * LANES..][..LANES]);
    }

    /// Stores `value(z, n)` throughout.
    #[inline(always)]
    pub fn fill<S: Simd>(&self, out: &mut [Pack], value: impl Fn(usize, usize) -> f32x16<S>) {
        for n in self.strips() {
            for z in 0..self.zs.len() {
                self.store(out, z, n, value(z, n));
            }
        }
    }
}

/// A value over a slab of layers. It is held only once in the directions in which it does not vary.
#[derive(Clone, Copy)]
pub struct View<'a> {
    packs: &'a [Pack],
    per_layer: usize,
    /// All ones, or 0 to send every index in a layer to its first pack.
    mask: usize,
}

impl<'a> View<'a> {
    #[inline(always)]
    pub fn new(packs: &'a [Pack], varies: Varies, plane_packs: usize) -> Self {
        let (per_plane, mask) = if varies.across { (plane_packs, usize::MAX) } else { (1, 0) };
        Self { packs, per_layer: if varies.up { per_plane } else { 0 }, mask }
    }

    /// The same value, from `layer` up.
    #[inline(always)]
    pub fn layer(self, layer: usize) -> Self {
        Self { packs: &self.packs[layer * self.per_layer..], ..self }
    }

    /// Sixteen columns of the first layer.
    #[inline(always)]
    pub fn load<S: Simd>(self, simd: S, pack: usize) -> f32x16<S> {
        self.packs[pack & self.mask].load(simd)
    }

    /// The first layer's `count` packs, or the one that stands for them all.
    #[inline(always)]
    pub fn packs(self, count: usize) -> &'a [Pack] {
        &self.packs[..if self.mask == 0 { 1 } else { count }]
    }

    /// The first layer's values for a range of columns, or the one value of them all.
    #[inline(always)]
    pub fn columns(self, first: usize, count: usize) -> &'a [f32] {
        let floats: &[f32] = bytemuck::cast_slice(self.packs);
        if self.mask == 0 { &floats[..1] } else { &floats[first..first + count] }
    }
}

/// Where values go, in the order output, y, z, x, with these distances between rows and between layers.
pub struct Target<'a> {
    pub values: &'a mut [f32],
    pub row: usize,
    pub layer: usize,
}

/// Where an operation writes: some layers of `per_layer` packs each, and a pack to spare.
pub struct Slab<'a> {
    pub packs: &'a mut [Pack],
    pub per_layer: usize,
    pub layers: usize,
}

impl Slab<'_> {
    /// The same as one long layer, if each of its `operands` is laid out like it or is one value. A loop over that
    /// starts only once.
    #[inline(always)]
    pub fn joined_for(self, operands: &[View<'_>]) -> Self {
        let fits = |view: &View<'_>| view.per_layer == self.per_layer & view.mask;
        if operands.iter().all(fits) {
            Self { per_layer: self.per_layer * self.layers, layers: 1, ..self }
        } else {
            self
        }
    }

    #[inline(always)]
    pub fn layer(&mut self, layer: usize) -> &mut [Pack] {
        &mut self.packs[layer * self.per_layer..][..self.per_layer]
    }

    #[inline(always)]
    pub fn fill(&mut self, value: f32) {
        self.packs[..self.layers * self.per_layer].fill(Pack([value; LANES]));
    }
}
