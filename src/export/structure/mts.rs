//! Luanti's schematics of version 4. Numbers are big-endian.

use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use indexmap::IndexSet;

use super::whole::WholeBox;
use crate::chunk::BlockId;
use crate::export::luanti::Luanti;

const VERSION: u16 = 4;

/// The probability of a layer or node that is always placed.
const ALWAYS: u8 = 127;

pub fn encode(whole: &WholeBox, luanti: &Luanti) -> Vec<u8> {
    let ([width, height, depth], counts, mut names) =
        (whole.size(), whole.counts(luanti.nodes.places.len()), IndexSet::new());
    let nodes = Vec::from_iter(counts.iter().zip(0..).map(|(&count, id)| {
        let node = luanti.nodes.of(BlockId(id));
        (if count == 0 { 0 } else { names.insert_full(&node.name).0 as u16 }, node.param2)
    }));
    let mut bytes = b"MTSM".to_vec();
    bytes.extend([VERSION, width as u16, height as u16, depth as u16].map(u16::to_be_bytes).as_flattened());
    bytes.extend(std::iter::repeat_n(ALWAYS, height).chain((names.len() as u16).to_be_bytes()));
    names.iter().for_each(|name| bytes.extend((name.len() as u16).to_be_bytes().into_iter().chain(name.bytes())));

    // The ids of all nodes come first, then their probabilities, and then their directions. The game's z runs north.
    let mut zlib = ZlibEncoder::new(bytes, Compression::new(3));
    for part in 0..3 {
        for z in (0..depth).rev() {
            let slice = (0..height).flat_map(|y| whole.row(y, z)).map(|block| nodes[block.index()]);
            let bytes = match part {
                0 => slice.flat_map(|node| node.0.to_be_bytes()).collect(),
                1 => vec![ALWAYS; width * height],
                _ => slice.map(|node| node.1).collect(),
            };
            zlib.write_all(&bytes).expect("memory takes any bytes");
        }
    }
    zlib.finish().expect("memory takes any bytes")
}
