//! Luanti's schematics. The game's +z is north, so the rows run the other way.

use std::collections::HashMap;
use std::collections::hash_map::Entry::{Occupied, Vacant};

use flate2::read::ZlibDecoder;

use super::draft::{Draft, Entry, Structure, parse_state, volume};
use super::unpack::{CUT_SHORT, inflate, take, take_array};
use crate::games::luanti::{upper_half, with_param2};

/// In a node's first parameter. The other bits are its probability.
const FORCED: u8 = 0x80;

fn take_short(bytes: &mut &[u8]) -> Result<u16, &'static str> {
    take_array(bytes).map(u16::from_be_bytes)
}

/// `bytes` are what follows the signature.
pub fn read(mut bytes: &[u8]) -> Result<Structure, String> {
    let bytes = &mut bytes;
    let version = take_short(bytes)?;
    if !(1..=4).contains(&version) {
        return Err(format!("it is of version {version} of Luanti's format, and 1 to 4 are known"));
    }
    let size = [take_short(bytes)?, take_short(bytes)?, take_short(bytes)?].map(i64::from);
    let count = volume(size)?;
    // Before version 4 a probability had all eight bits.
    let chance = |byte: u8| match if version < 4 { byte >> 1 } else { byte & !FORCED } {
        127 => Entry::ALWAYS,
        chance => chance,
    };
    let layers = if version < 3 { &[] } else { take(bytes, size[1] as usize)? };
    let mut names = Vec::new();
    for _ in 0..take_short(bytes)? {
        let length = take_short(bytes)?;
        names.push(parse_state(&String::from_utf8_lossy(take(bytes, length.into())?))?);
    }
    let nodes = inflate(|| ZlibDecoder::new(*bytes))?;
    let (ids, parameters) = nodes.get(..4 * count).ok_or(CUT_SHORT)?.split_at(2 * count);
    let (first, second) = parameters.split_at(count);
    // Games place a file by force, unless it says itself which of its nodes are to be forced.
    let has_forced = version == 4 && first.iter().any(|byte| byte & FORCED != 0);

    let (mut draft, mut marks) = (Draft::new(size)?, HashMap::new());
    let [width, height, depth] = draft.size;
    let positions = (0..depth).rev().flat_map(|z| (0..height).flat_map(move |y| (0..width).map(move |x| [x, y, z])));
    for (((at, &id), &first), &second) in positions.zip(ids.as_chunks().0).zip(first).zip(second) {
        let mark = match marks.entry(u32::from_be_bytes([id[0], id[1], first, second])) {
            Occupied(known) => *known.get(),
            Vacant(new) => {
                let node = names.get(usize::from(u16::from_be_bytes(id))).ok_or("it has a node without a name")?;
                let chance = if version == 1 && first == 0 { Entry::ALWAYS } else { chance(first) };
                let yields = has_forced && first & FORCED == 0;
                *new.insert(draft.mark(Entry { state: with_param2(node.clone(), second), chance, yields })?)
            }
        };
        draft.set(at, mark)?;
        if let Some(upper) =
            draft.state(at)?.and_then(|own| upper_half(own, || draft.state([at[0], at[1] - 1, at[2]]).ok()?))
        {
            let mark = draft.mark(Entry::of(upper))?;
            draft.set(at, mark)?;
        }
    }
    let uncertain = (0..).zip(layers).filter(|&(_, &byte)| chance(byte) < Entry::ALWAYS);
    draft.layer_chances =
        uncertain.map(|(layer, &byte)| (layer, f32::from(chance(byte)) / f32::from(Entry::ALWAYS))).collect();
    draft.finish()
}
