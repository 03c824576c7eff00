//! Sponge schematics, which WorldEdit writes: <https://github.com/SpongePowered/Schematic-Specification>.

use super::draft::{Draft, Structure, layer_by_layer, volume};
use super::minecraft::{MOST_PLACES, UNLISTED, Version, lacks};
use super::unpack::CUT_SHORT;
use crate::nbt::{Compound, Tag};

pub fn read(root: &Compound<'_>) -> Result<Structure, String> {
    let number = |key| root.get(key).and_then(Tag::integer).ok_or_else(|| lacks(key));
    // The sides are shorts, but have no sign.
    let size = [number("Width")?, number("Height")?, number("Length")?]
        .map(|side| if side < 0 { side & 0xffff } else { side });
    let nested = root.get("Blocks").map(Tag::compound).unwrap_or_default();
    let (blocks, data, entities) = match number("Version")? {
        1 => (root, "BlockData", "TileEntities"),
        2 => (root, "BlockData", "BlockEntities"),
        3 => (&nested, "Data", "BlockEntities"),
        version => return Err(format!("it is of version {version} of the Sponge format, and 1 to 3 are known")),
    };
    let mut places = blocks.get(data).ok_or_else(|| lacks(data))?.bytes();
    if places.len() < volume(size)? {
        return Err(CUT_SHORT.into());
    }
    let (version, mut draft, mut marks) =
        (Version::at(root, "DataVersion")?, Draft::new(size)?, vec![None; MOST_PLACES]);
    for (state, place) in blocks.get("Palette").ok_or_else(|| lacks("Palette"))?.compound().entries() {
        let slot = place.integer().and_then(|place| marks.get_mut(usize::try_from(place).ok()?));
        *slot.ok_or_else(|| lacks("Palette"))? = Some(version.mark(&mut draft, &state)?);
    }
    layer_by_layer([0; 3], draft.size).try_for_each(|at| {
        let place = take_varint(&mut places).ok_or(CUT_SHORT)?;
        draft.set(at, marks.get(place).copied().flatten().ok_or(UNLISTED)?)
    })?;
    for tag in blocks.items(entities) {
        let entity = tag.compound();
        let at = entity.get("Pos").and_then(Tag::triple).ok_or_else(|| lacks("Pos"))?;
        match (data, entity.get("Data")) {
            ("Data", None) => {}
            ("Data", Some(own)) => version.furnish(&mut draft, at, own, entity.get("Id"))?,
            _ => version.furnish(&mut draft, at, tag, None)?,
        }
    }
    draft.finish()
}

/// Seven bits in each byte, the lowest first. The eighth says that more follow.
#[inline]
fn take_varint(bytes: &mut &[u8]) -> Option<usize> {
    let last = bytes.iter().take(4).position(|&byte| byte < 0x80)?;
    Some(bytes.split_off(..=last)?.iter().rev().fold(0, |number, byte| number << 7 | usize::from(byte & 0x7f)))
}
