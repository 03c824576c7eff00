//! What all noises share: a lattice whose points each have a hash, and the gradients drawn from it.

use super::Lanes;

/// What one step along x, y and z adds to a lattice point's number. Sums of small multiples stay far from zero, so
/// nearby points have unrelated numbers.
pub const STRIDES: [u32; 3] = [0x8da6_b343, 0xd816_3841, 0xcb1a_b31f];

pub const HASH_MULTIPLIER: u32 = 0x85eb_ca6b;

const SIGN: u32 = 1 << 31;

/// The length of the gradients of [`direction`] along the axes. Scaling them would cost a multiplication each, so
/// callers divide once, at the end.
pub const DIRECTION_LENGTH: f32 = (1u64 << 60) as f32;

/// A position on a lattice: the number of a lattice point near it, and the offset from there. The offset stays
/// small however far the block is from the origin, so precision is the same everywhere.
#[derive(Clone, Copy)]
pub struct Site<L: Lanes> {
    pub point: L::Word,
    pub offset: [L::Float; 3],
    /// If the lattice repeats, after how many half units of offset along each axis.
    pub tile: Option<[f32; 3]>,
}

impl<L: Lanes> Site<L> {
    /// The number of a lattice point near the site, which lies `beyond` that point. It is `endless` unless the lattice
    /// repeats. Then the point is numbered by its place within the tile. In half units that is whole on every lattice.
    #[inline(always)]
    pub fn number(&self, lanes: L, endless: L::Word, beyond: [L::Float; 3]) -> L::Word {
        let Some(tile) = self.tile else { return endless };
        let mut place = beyond;
        for (axis, place) in place.iter_mut().enumerate() {
            let whole = lanes.floor((self.offset[axis] - *place) * 2.0 + 0.5);
            *place = whole - lanes.floor((whole + 0.5) / lanes.float(tile[axis])) * tile[axis];
        }
        step(lanes, self.point, place)
    }

    /// The number of the point that is some `steps` from the lowest corner of the site's `cell` on a cubic lattice.
    #[inline(always)]
    pub fn corner(&self, lanes: L, cell: Self, steps @ [i, j, k]: [i32; 3]) -> L::Word {
        let [x, y, z] = cell.offset;
        self.number(lanes, cell.point + stride(steps), [x - i as f32, y - j as f32, z - k as f32])
    }
}

/// Scrambles a lattice point's number. The high bits are the good ones.
#[inline(always)]
pub fn hash<L: Lanes>(point: L::Word) -> L::Word {
    (point ^ (point >> 15)) * HASH_MULTIPLIER
}

/// A vector at a random angle, [`DIRECTION_LENGTH`] long or up to 6% more. Two parabolas stand in for sine and cosine.
#[inline(always)]
pub fn direction<L: Lanes>(lanes: L, point: L::Word) -> [L::Float; 2] {
    let (half_turn, quarter_turn) = (lanes.float(2_147_483_648.0), lanes.float(1_073_741_824.0));
    let angle = lanes.to_float(hash::<L>(point));
    let complement = quarter_turn - lanes.abs(angle);
    [angle * (half_turn - lanes.abs(angle)), complement * (half_turn - lanes.abs(complement))]
}

/// A random corner of the cube (±1, ±1, ±1), as the sign bit of each axis.
#[inline(always)]
pub fn mirror_bits<L: Lanes>(point: L::Word) -> [L::Word; 3] {
    let hash = hash::<L>(point);
    [hash & SIGN, (hash << 1) & SIGN, (hash << 2) & SIGN]
}

/// Three random numbers between −0.5 and 0.5.
#[inline(always)]
pub fn jitter<L: Lanes>(lanes: L, point: L::Word) -> [L::Float; 3] {
    const SCALE: f32 = 1.0 / 4_294_967_296.0;
    // A second round makes the low bits as good as the high ones.
    let hash = hash::<L>(hash::<L>(point));
    [lanes.to_float(hash) * SCALE, lanes.to_float(hash << 10) * SCALE, lanes.to_float(hash << 20) * SCALE]
}

/// The same position, measured from the lowest corner of its cell on a cubic lattice.
#[inline(always)]
pub fn cubic_cell<L: Lanes>(lanes: L, site: Site<L>) -> Site<L> {
    let [x, y, z] = site.offset;
    let (i, j, k) = (lanes.floor(x), lanes.floor(y), lanes.floor(z));
    Site { point: step(lanes, site.point, [i, j, k]), offset: [x - i, y - j, z - k], tile: None }
}

/// The number of the lattice point that is a whole number of steps from `point`.
#[inline(always)]
pub fn step<L: Lanes>(lanes: L, point: L::Word, [i, j, k]: [L::Float; 3]) -> L::Word {
    point + lanes.to_word(i) * STRIDES[0] + lanes.to_word(j) * STRIDES[1] + lanes.to_word(k) * STRIDES[2]
}

/// What `steps` along x, y and z add to a lattice point's number.
#[inline]
pub const fn stride([i, j, k]: [i32; 3]) -> u32 {
    let [x, y, z] = STRIDES;
    (i as u32).wrapping_mul(x).wrapping_add((j as u32).wrapping_mul(y)).wrapping_add((k as u32).wrapping_mul(z))
}
