//! One chunk as Luanti's map blocks. Numbers are big-endian.

use super::light::{Light, SUN};
use super::metadata::{self, Fitting};
use super::terms::Luanti;
use crate::chunk::{BlockEntity, BlockPos, CHUNK_SIDE, COLUMNS, Chunk};
use crate::export::sections::{SECTION, Sections};

const FORMAT: u8 = 29;

/// The flags. The game sets 8 on a block that has yet to be generated, though its own doc says the opposite.
const UNDERGROUND: u8 = 1;
const DIFFERS_BY_NIGHT: u8 = 2;

/// The sides on which light is right, by night and by day. The game mends the others, where chunks meet.
const TOP_AND_BOTTOM: u16 = 0xf000 | 0b01_0010 << 6 | 0b01_0010;

const NEVER_SAVED: u32 = u32::MAX;

/// The bytes of a node's id, and of its two parameters.
const WIDTHS: [u8; 2] = [2, 2];

/// The version of a list of metadata. An empty list is only the byte 0.
const METADATA: u8 = 2;

/// Version 0 of no objects; and no timers, of 10 bytes each.
const NOTHING_ELSE: [u8; 6] = [0, 0, 0, 10, 0, 0];

const ZSTD_LEVEL: i32 = 1;

pub struct Encoder<'a> {
    luanti: &'a Luanti,
    /// By place in the palette.
    fittings: Vec<Option<Fitting>>,
    sections: Sections,
    light: Light,
    bytes: Vec<u8>,
    zstd: zstd::bulk::Compressor<'static>,
    /// A map block of sunlit air.
    sky: Vec<u8>,
}

/// The rows of a section in the order of a map block, which has x fastest, then y, then a z that runs north.
fn rows<T>(section: &[T]) -> impl Iterator<Item = &[T; CHUNK_SIDE]> {
    let rows = section.as_chunks().0;
    (0..CHUNK_SIDE).rev().flat_map(move |z| (0..CHUNK_SIDE).map(move |y| &rows[y * CHUNK_SIDE + z]))
}

impl<'a> Encoder<'a> {
    pub fn new(luanti: &'a Luanti) -> Self {
        let mut encoder = Self {
            luanti,
            fittings: luanti.nodes.targets.iter().map(|node| Fitting::of(&node.name)).collect(),
            sections: Sections::default(),
            light: Light::new(luanti.nodes.targets.iter()),
            bytes: Vec::new(),
            zstd: zstd::bulk::Compressor::new(ZSTD_LEVEL).expect("the level is valid"),
            sky: Vec::new(),
        };
        encoder.sky = encoder.block(&[0], &[0; SECTION], &[SUN; SECTION], &[0]);
        encoder
    }

    /// The chunk's map blocks, from the floor up.
    pub fn encode(&mut self, chunk: &Chunk) -> Vec<Vec<u8>> {
        self.sections.load(chunk, self.luanti.above, &self.luanti.nodes.places);
        // Light reaches into the air above the highest block.
        self.sections.blocks.resize(self.sections.blocks.len() + SECTION, 0);
        self.light.compute(&self.sections.blocks);
        let (height, mut indexes, mut light) = (self.luanti.height, [0; SECTION], [0; SECTION]);
        let block = |n: usize| {
            if n >= self.sections.count() {
                return self.sky.clone();
            }
            let banks = self.light.day[n * SECTION..].iter().zip(&self.light.night[n * SECTION..]);
            light.iter_mut().zip(banks).for_each(|(both, (day, night))| *both = day | night << 4);
            if light == [SUN; SECTION] && self.sections.blocks[n * SECTION..][..SECTION] == [0; SECTION] {
                return self.sky.clone();
            }
            let places = self.sections.index(n, &mut indexes);
            let metadata = self.metadata(chunk, n, &places);
            self.block(&places, &indexes, &light, &metadata)
        };
        (0..height).map(block).collect()
    }

    /// The list of metadata for one section of the chunk that is loaded, which has these `places` of the palette.
    fn metadata(&self, chunk: &Chunk, section: usize, places: &[u16]) -> Vec<u8> {
        if chunk.entities().len() == 0 && places.iter().all(|&place| self.fittings[usize::from(place)].is_none()) {
            return vec![0];
        }
        let (origin, floor) = (chunk.position().origin(), (self.luanti.lowest + section as i32) * CHUNK_SIDE as i32);
        let (mut count, mut bytes, empty) = (0_u16, Vec::new(), BlockEntity::default());
        for (index, &place) in
            self.sections.blocks[section * SECTION..][..SECTION].iter().enumerate().filter(|it| *it.1 != 0)
        {
            let [x, z, y] = [index % CHUNK_SIDE, index % COLUMNS / CHUNK_SIDE, index / COLUMNS].map(|it| it as i32);
            let (fitting, entity) =
                (self.fittings[usize::from(place)], chunk.entity(BlockPos::new(origin.x + x, floor + y, origin.z + z)));
            if fitting.is_some() || entity.is_some() {
                count += 1;
                bytes.extend((((15 - z) << 8 | y << 4 | x) as u16).to_be_bytes());
                metadata::write(self.luanti, fitting, entity.unwrap_or(&empty), &mut bytes);
            }
        }
        if count == 0 { vec![0] } else { [&[METADATA][..], &count.to_be_bytes(), &bytes].concat() }
    }

    /// `indexes` are into `places`, which are in the palette.
    fn block(&mut self, places: &[u16], indexes: &[u16; SECTION], light: &[u8; SECTION], metadata: &[u8]) -> Vec<u8> {
        let nodes = Vec::from_iter(places.iter().map(|&place| &self.luanti.nodes.targets[usize::from(place)]));
        let (has_sun, differs) = light.iter().fold((false, false), |(has_sun, differs), both| {
            (has_sun | (both & 15 == SUN), differs | (both & 15 != both >> 4))
        });
        let flags = if has_sun { 0 } else { UNDERGROUND } | if differs { DIFFERS_BY_NIGHT } else { 0 };
        let bytes = &mut self.bytes;
        bytes.clear();
        bytes.push(flags);
        bytes.extend(TOP_AND_BOTTOM.to_be_bytes().into_iter().chain(NEVER_SAVED.to_be_bytes()));
        // The list of names has version 0, and one id for each name.
        let names = indexmap::IndexSet::<_>::from_iter(nodes.iter().map(|node| &node.name));
        bytes.extend([0].into_iter().chain((names.len() as u16).to_be_bytes()));
        for (id, name) in (0u16..).zip(&names) {
            bytes.extend(id.to_be_bytes().into_iter().chain((name.len() as u16).to_be_bytes()).chain(name.bytes()));
        }
        let id = |name| (names.get_index_of(name).expect("each name is listed") as u16).to_be_bytes();
        let (ids, param2s): (Vec<_>, Vec<_>) = nodes.iter().map(|node| (id(&node.name), node.param2)).unzip();
        bytes.extend(WIDTHS);
        rows(indexes).for_each(|row| bytes.extend(row.map(|index| ids[usize::from(index)]).as_flattened()));
        rows(light).for_each(|row| bytes.extend(row));
        if param2s.iter().all(|&param2| param2 == 0) {
            bytes.extend(&[0; SECTION]);
        } else {
            rows(indexes).for_each(|row| bytes.extend(row.map(|index| param2s[usize::from(index)])));
        }
        bytes.extend(metadata.iter().chain(&NOTHING_ELSE));
        [&[FORMAT][..], &self.zstd.compress(bytes).expect("memory takes any bytes")].concat()
    }
}
