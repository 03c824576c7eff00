//! The files of Minecraft's structure blocks, which list each block with its position. The rest is void.

use super::draft::{Draft, Structure};
use super::minecraft::{UNLISTED, Version, lacks};
use crate::nbt::{Compound, Tag};

pub fn read(root: &Compound<'_>) -> Result<Structure, String> {
    let size = root.get("size").and_then(Tag::triple).ok_or_else(|| lacks("size"))?;
    let (version, mut draft) = (Version::at(root, "DataVersion")?, Draft::new(size.map(i64::from))?);
    // Shipwrecks have a palette for each kind of wood.
    let palette = root.get("palette").or_else(|| root.items("palettes").next()).ok_or_else(|| lacks("palette"))?;
    let marks = version.marks(&mut draft, palette.items())?;
    for block in root.items("blocks").map(Tag::compound) {
        let at = block.get("pos").and_then(Tag::triple).ok_or_else(|| lacks("pos"))?;
        let place = block.get("state").and_then(|place| usize::try_from(place.integer()?).ok());
        draft.set(at, *place.and_then(|place| marks.get(place)).ok_or(UNLISTED)?)?;
        block.get("nbt").map_or(Ok(()), |entity| version.furnish(&mut draft, at, entity, None))?;
    }
    draft.finish()
}
