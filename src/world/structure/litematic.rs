//! Litematica's files, which have any number of regions. Between those is void.

use super::draft::{Draft, MOST_BLOCKS, Structure, layer_by_layer, volume};
use super::minecraft::{UNLISTED, Version, lacks};
use super::unpack::CUT_SHORT;
use crate::nbt::{Compound, Tag};

struct Region<'a> {
    keys: Compound<'a>,
    /// Its lowest north-west corner, from which its blocks and their entities count.
    corner: [i64; 3],
    size: [i64; 3],
    /// Each block's place in the palette has this many bits. They run on from one long into the next.
    bits: usize,
    longs: &'a [[u8; 8]],
}

impl<'a> Region<'a> {
    fn new(keys: Compound<'a>) -> Result<Self, String> {
        let triple = |key| keys.get(key).and_then(Tag::triple).map(|it| it.map(i64::from)).ok_or_else(|| lacks(key));
        let (position, reach) = (triple("Position")?, triple("Size")?);
        // A negative size runs back from the position.
        let (corner, size) = ([0, 1, 2].map(|n| position[n] + (reach[n] + 1).min(0)), reach.map(i64::abs));
        let bits = keys.items("BlockStatePalette").count().next_power_of_two().ilog2().max(2) as usize;
        let longs = keys.get("BlockStates").ok_or_else(|| lacks("BlockStates"))?.longs();
        if 64 * longs.len() < bits * volume(size)? {
            return Err(CUT_SHORT.into());
        }
        Ok(Self { keys, corner, size, bits, longs })
    }

    #[inline]
    fn place(&self, index: usize) -> usize {
        let long = |n| self.longs.get(n).map_or(0, |&bytes| u128::from(u64::from_be_bytes(bytes)));
        let (first, shift) = (index * self.bits / 64, index * self.bits % 64);
        ((long(first) | long(first + 1) << 64) >> shift) as usize & ((1 << self.bits) - 1)
    }
}

pub fn read(root: &Compound<'_>) -> Result<Structure, String> {
    let (version, listed) =
        (Version::at(root, "MinecraftDataVersion")?, root.get("Regions").map(Tag::compound).unwrap_or_default());
    let regions = listed.entries().map(|(_, region)| Region::new(region.compound())).collect::<Result<Vec<_>, _>>()?;
    if regions.iter().map(|region| region.size.iter().product::<i64>()).sum::<i64>() > MOST_BLOCKS as i64 {
        return Err(format!("its regions have more than {MOST_BLOCKS} blocks"));
    }
    let least = [0, 1, 2].map(|n| regions.iter().map(|it| it.corner[n]).min().unwrap_or(0));
    let ends = [0, 1, 2].map(|n| regions.iter().map(|it| it.corner[n] + it.size[n]).max().unwrap_or(0));
    let mut draft = Draft::new([0, 1, 2].map(|n| ends[n] - least[n]))?;
    for region in &regions {
        let marks = version.marks(&mut draft, region.keys.items("BlockStatePalette"))?;
        let corner = [0, 1, 2].map(|n| (region.corner[n] - least[n]) as i32);
        let mut positions = layer_by_layer(corner, region.size.map(|side| side as i32)).enumerate();
        positions.try_for_each(|(index, at)| draft.set(at, *marks.get(region.place(index)).ok_or(UNLISTED)?))?;
        for entity in region.keys.items("TileEntities") {
            let within = entity.triple().ok_or_else(|| lacks("TileEntities"))?;
            version.furnish(&mut draft, [0, 1, 2].map(|n| corner[n].saturating_add(within[n])), entity, None)?;
        }
    }
    draft.finish()
}
