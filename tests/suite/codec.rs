//! The plain twin of the codec: a writer that follows `docs/codec.md` bit by bit, with the codes that stand on that page.

use std::fs;

use terrane::{Chunk, Generator, Pregen, SavedWorld, World};

use crate::support::{SMALL, chunks, generator, preset, square};

const PAGE: &str = include_str!("../../docs/codec.md");

/// A block and its end.
type Run = (i32, i32);

#[derive(Default)]
struct Bits(Vec<bool>);

/// The lengths in the row of the page that starts with these cells, from the one at this `place` after them.
fn lengths(cells: &str, place: usize) -> &'static [u8] {
    let row = PAGE.lines().find_map(|line| line.strip_prefix(&format!("| {cells} | `"))).unwrap();
    row.split('`').nth(2 * place).unwrap().as_bytes()
}

impl Bits {
    fn number(&mut self, number: i32, bits: u32) {
        self.0.extend((0..bits).map(|bit| number >> bit & 1 == 1));
    }

    fn symbol(&mut self, lengths: &[u8], symbol: i32) {
        let own = (lengths[symbol as usize], symbol);
        let earlier = lengths.iter().copied().zip(0..).filter(|&other| other < own);
        let code: u32 = earlier.map(|(length, _)| 1 << (own.0 - length)).sum();
        self.0.extend((0..own.0 - b'0').rev().map(|bit| code >> bit & 1 == 1));
    }

    fn length(&mut self, code: &str, length: i32, is_top: bool) {
        let symbol = if is_top {
            15
        } else if length <= 4 {
            length - 1
        } else {
            (length - 1).ilog2() as i32 + 2
        };
        self.symbol(lengths(code, 0), symbol);
        if (4..15).contains(&symbol) {
            self.number(length - 1 - (1 << (symbol - 2)), symbol as u32 - 2);
        }
    }

    fn block(&mut self, block: i32, last_but_one: i32) {
        let (symbol, number, bits) = match block {
            ..3 => (block, 0, 0),
            _ if block == last_but_one => (3, 0, 0),
            3..16 => (4, block, 4),
            _ => (block.ilog2() as i32 + 1, block - (1 << block.ilog2()), block.ilog2()),
        };
        self.symbol(lengths("`block`", 0), symbol);
        self.number(number, bits);
    }

    fn column(&mut self, own: &[Run], guide: &[Run], north: &[Run]) {
        let (mut done, mut led, mut step) = (0, 0, 5);
        while let Some(&(block, end)) = own.get(done) {
            let below = |steps: usize| done.checked_sub(steps).map_or((0, 0), |place| own[place]);
            let (level, g) = (below(1).1, guide[led]);
            let n = *north.iter().find(|run| run.1 > level).unwrap();
            let before = match step {
                5 | 15 => "same",
                ..5 => "lower",
                6..11 => "higher",
                11 => "pass",
                _ => "insert",
            };
            let beside =
                if n.0 == g.0 { (n.1 - g.1).clamp(-2, 2).to_string().replace('-', "−") } else { "other".into() };
            let equal = own[done..].iter().zip(&guide[led..]).take_while(|(a, b)| a == b).count();
            step = match () {
                () if equal >= 5 => 15,
                () if block == g.0 && (end - g.1).abs() <= 5 => end - g.1 + 5,
                () if g.1 < end => 11,
                () if block == n.0 && (end - n.1).abs() <= 7 => 14,
                () if block == g.0 => 12,
                () => 13,
            };
            self.symbol(lengths(&format!("{before} | {beside}"), usize::from(g.1 - level > 3)), step);
            let is_top = done + 1 == own.len();
            match step {
                12 => self.length("`split`", end - level, is_top),
                13 => {
                    self.block(block, below(2).0);
                    self.length("`other`", end - level, is_top);
                }
                14 => self.symbol(lengths("`north`", 0), end - n.1 + 7),
                15 => self.length("`repeat`", equal as i32, done + equal == own.len()),
                _ => {}
            }
            let (added, passed) = match step {
                ..11 => (1, 1),
                11 => (0, 1),
                15 => (equal, equal),
                _ => (1, 0),
            };
            (done, led) = (done + added, (led + passed).min(guide.len() - 1));
        }
    }

    /// Each column is its blocks from the floor up.
    fn layer(&mut self, columns: impl Iterator<Item = Vec<i32>>) {
        let runs = |blocks: Vec<i32>| {
            let ends = (1..=blocks.len()).filter(|&end| blocks.get(end) != Some(&blocks[end - 1]));
            Vec::from_iter(ends.map(|end| (blocks[end - 1], end as i32)))
        };
        let columns = Vec::from_iter(columns.map(runs));
        let (is_uniform, empty) = (columns.iter().all(|it| *it == columns[0]), vec![(0, columns[0].last().unwrap().1)]);
        self.0.push(is_uniform);
        for n in 0..if is_uniform { 1 } else { 256 } {
            let guide = if n == 0 { &empty } else { &columns[if n % 16 == 0 { n - 16 } else { n - 1 }] };
            self.column(&columns[n], guide, if n < 16 { guide } else { &columns[n - 16] });
        }
    }
}

fn by_the_page(world: &World, chunk: &Chunk) -> Vec<u8> {
    let (mut bits, (floor, ceiling)) = (Bits::default(), world.heights().into_inner());
    bits.layer(
        chunk.columns().map(|at| (floor..=ceiling).map(|y| chunk.block(at.at(y)).unwrap().index() as i32).collect()),
    );
    bits.layer(
        chunk
            .columns()
            .map(|at| (floor..=ceiling + 1).map(|y| chunk.biome_at(at.at(y)).unwrap().index() as i32).collect()),
    );
    bits.0.chunks(8).map(|byte| byte.iter().rfold(0, |byte, &bit| byte << 1 | u8::from(bit))).collect()
}

#[test]
fn saved_chunks_have_the_bytes_that_the_manual_says_and_read_back() {
    let zones =
        "cave_biomes.deep = { to = 'height - 12', where = 'x < 40' }\nbiomes = { a.where = 'hills(x, z)', b = {} }";
    let worlds = World::presets().map(|name| preset(name, 4)).chain([generator(&format!("{zones}\n{SMALL}"), 1)]);
    for generator in worlds.collect::<Vec<Generator>>() {
        let (folder, area) = (tempfile::tempdir().unwrap(), square(48, 16, 16));
        Pregen::plan(&generator, &folder, area).unwrap().run().unwrap();
        let (saved, mut made) =
            (SavedWorld::open(&folder).unwrap(), Vec::from_iter(chunks(&generator, area).into_values()));
        made.sort_by_key(|chunk| (chunk.position().z, chunk.position().x));
        let expected = made.iter().flat_map(|chunk| by_the_page(generator.world(), chunk));
        assert!(fs::read(folder.path().join("regions/0.0.region")).unwrap().ends_with(&Vec::from_iter(expected)));
        assert!(made.iter().all(|chunk| saved.chunk(chunk.position()).unwrap().as_ref() == Some(chunk)));
    }
}
