//! A chunk as bytes.

use serde::{Deserialize, Serialize};
use zstd::bulk::{Compressor, Decompressor};
use zstd::zstd_safe::{CParameter, ParamSwitch};

use super::extras::{Extras, MOST_PLAIN_BYTES};
use crate::chunk::{BiomeId, COLUMNS, CaveSpan, Chunk, ChunkPos, PackedRun};
use crate::nbt;
use crate::world::World;

/// The only codec: [`Columns`] and any cave biomes in bincode, and any [`Extras`], in one zstd frame.
pub const ZSTD_COLUMNS: u8 = 1;

/// With a GPU, compressing is the host's largest task. So these favour speed over size: they look only for long
/// matches, but still code the bytes between those.
const ZSTD_SETTINGS: [CParameter; 3] = [
    CParameter::CompressionLevel(-3),
    CParameter::MinMatch(7),
    CParameter::LiteralCompressionMode(ParamSwitch::Enable),
];

/// More than the tallest chunk with a run for every block needs. Without a limit, nine bad bytes could ask for 1 TiB.
const MOST_BYTES: usize = 8 << 20;

/// A chunk's bytes, with the tag of the codec that wrote them and the checksum that they had then.
pub struct Encoded {
    pub codec: u8,
    pub bytes: Vec<u8>,
    pub checksum: u32,
}

impl Encoded {
    fn new(bytes: Vec<u8>) -> Self {
        Self { codec: ZSTD_COLUMNS, checksum: crc32fast::hash(&bytes), bytes }
    }

    pub fn is_intact(&self) -> bool {
        crc32fast::hash(&self.bytes) == self.checksum
    }
}

#[derive(Default, Serialize, Deserialize)]
struct Columns {
    biomes: Numbers,
    /// Each run's block and length, which is 0 for a column's top run. zstd is quicker on pairs than on two lists,
    /// since it finds fewer and longer matches.
    runs: Numbers,
}

/// Numbers in bincode's variable-length form. Writing each through serde would take longer than compressing them all.
#[derive(Default, Serialize, Deserialize)]
struct Numbers(#[serde(with = "serde_bytes")] Vec<u8>);

impl Numbers {
    /// Smaller numbers are one byte. This one says that two follow.
    const WIDE: u8 = 251;

    /// Nearly all lists have only small numbers, and those are copied many at a time.
    #[inline]
    fn set(&mut self, numbers: &[u16]) {
        self.0.clear();
        if numbers.iter().fold(0, |any, number| any | number.saturating_sub(u16::from(Self::WIDE) - 1)) == 0 {
            return self.0.extend(numbers.iter().map(|&number| number as u8));
        }
        for &number in numbers {
            match u8::try_from(number) {
                Ok(byte) if byte < Self::WIDE => self.0.push(byte),
                _ => self.0.extend([Self::WIDE, number as u8, (number >> 8) as u8]),
            }
        }
    }

    /// Takes a number from the front of `bytes`.
    #[inline]
    fn take(bytes: &mut &[u8]) -> Option<u16> {
        let (number, rest) = match **bytes {
            [Self::WIDE, low, high, ref rest @ ..] => (u16::from_le_bytes([low, high]), rest),
            [byte @ ..Self::WIDE, ref rest @ ..] => (byte.into(), rest),
            _ => return None,
        };
        *bytes = rest;
        Some(number)
    }
}

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MOST_BYTES>()
}

pub struct Encoder<'a> {
    world: &'a World,
    pairs: Vec<[u16; 2]>,
    columns: Columns,
    plain: Vec<u8>,
    zstd: Compressor<'static>,
}

impl<'a> Encoder<'a> {
    pub fn new(world: &'a World) -> Self {
        let mut zstd = Compressor::default();
        ZSTD_SETTINGS.into_iter().try_for_each(|setting| zstd.set_parameter(setting)).expect("the settings are valid");
        Self { world, pairs: Vec::new(), columns: Columns::default(), plain: Vec::new(), zstd }
    }

    pub fn encode(&mut self, chunk: &Chunk) -> Encoded {
        let (biomes, runs) = chunk.packed();
        self.columns.biomes.set(&std::array::from_fn::<_, COLUMNS, _>(|column| biomes[column].0.into()));

        let height = runs[runs.len() - 1].end;
        let below_ceiling = |run: &PackedRun| if run.end == height { 0 } else { run.end };
        let pair = |(last, run): (_, &PackedRun)| [run.block.0, below_ceiling(run).saturating_sub(below_ceiling(last))];
        self.pairs.clear();
        self.pairs.push([runs[0].block.0, below_ceiling(&runs[0])]);
        self.pairs.extend(runs.iter().zip(&runs[1..]).map(pair));
        let extras = Extras::of(chunk, self.world, &mut self.pairs);
        self.columns.runs.set(self.pairs.as_flattened());

        self.plain.clear();
        bincode::serde::encode_into_std_write(&self.columns, &mut self.plain, config())
            .expect("a vector takes any bytes");
        if !chunk.cave_spans.is_empty() || extras.is_some() {
            bincode::serde::encode_into_std_write(cave_numbers(&chunk.cave_spans), &mut self.plain, config())
                .expect("a vector takes any bytes");
        }
        extras.iter().for_each(|extras| nbt::write(extras, &mut self.plain));
        let mut bytes = self.zstd.compress(&self.plain).expect("the output has room for the worst case");
        bytes.shrink_to_fit();
        Encoded::new(bytes)
    }
}

/// For each span: how many columns after the last one's it is, its biome, and its two ends.
fn cave_numbers(spans: &[CaveSpan]) -> Numbers {
    let (mut numbers, lasts) = (Numbers::default(), [0].into_iter().chain(spans.iter().map(|span| span.column)));
    let four = |(span, last): (&CaveSpan, u8)| {
        [(span.column - last).into(), span.biome.0.into(), span.levels.start, span.levels.end]
    };
    numbers.set(&Vec::from_iter(spans.iter().zip(lasts).flat_map(four)));
    numbers
}

pub struct Decoder<'a> {
    world: &'a World,
    plain: Vec<u8>,
    zstd: Decompressor<'static>,
}

impl<'a> Decoder<'a> {
    pub fn new(world: &'a World) -> Self {
        // A run takes at most six bytes, and a column at most six more. A cave biome adds two spans of twelve.
        let most = COLUMNS * (6 * world.rules.height() + 6 + 24 * world.rules.cave_biomes.len()) + 32;
        Self { world, plain: Vec::with_capacity(most), zstd: Decompressor::default() }
    }

    /// Trusts nothing: whatever the bytes, the result is a valid chunk of the world or a reason.
    pub fn decode(&mut self, position: ChunkPos, encoded: &Encoded) -> Result<Chunk, String> {
        if !encoded.is_intact() {
            return Err("its checksum does not match".into());
        }
        if encoded.codec != ZSTD_COLUMNS {
            return Err(format!("its codec, {}, is unknown", encoded.codec));
        }
        self.plain.clear();
        let length = zstd::zstd_safe::get_frame_content_size(&encoded.bytes).ok().flatten();
        self.plain.reserve(length.filter(|&length| length <= MOST_PLAIN_BYTES).unwrap_or(0) as usize);
        self.zstd.decompress_to_buffer(&encoded.bytes, &mut self.plain).map_err(|error| error.to_string())?;
        let (columns, used) =
            bincode::serde::decode_from_slice(&self.plain, config()).map_err(|error| error.to_string())?;
        self.with_rest(position, &columns, &self.plain[used..])
            .ok_or("its parts do not add up, or hold a block that is in neither world.json nor blocks.json".into())
    }

    /// `rest` is what follows the columns.
    fn with_rest(&self, position: ChunkPos, columns: &Columns, rest: &[u8]) -> Option<Chunk> {
        if rest.is_empty() {
            return self.assemble(position, columns, &Extras::default());
        }
        let (Numbers(caves), used) = bincode::serde::decode_from_slice(rest, config()).ok()?;
        let extras = match &rest[used..] {
            [] => (!caves.is_empty()).then(Extras::default)?,
            bytes => Extras::read(bytes, self.world)?,
        };
        extras.furnish(self.with_cave_spans(self.assemble(position, columns, &extras)?, &caves)?)
    }

    fn with_cave_spans(&self, mut chunk: Chunk, mut bytes: &[u8]) -> Option<Chunk> {
        let (rules, mut last) = (&self.world.rules, (0u8, 0));
        while !bytes.is_empty() {
            let [skipped, biome, start, end] = [(); 4].map(|()| Numbers::take(&mut bytes));
            let (column, levels) = (last.0.checked_add(skipped?.try_into().ok()?)?, start?..end?);
            let biome = rules.biomes.get_index(biome?.into()).filter(|(_, biome)| biome.is_cave())?.1.id();
            let fits =
                last <= (column, levels.start) && !levels.is_empty() && usize::from(levels.end) <= rules.height();
            last = (column, levels.end);
            chunk.cave_spans.push(fits.then_some(CaveSpan { column, biome, levels })?);
        }
        Some(chunk)
    }

    fn assemble(&self, position: ChunkPos, columns: &Columns, extras: &Extras<'_>) -> Option<Chunk> {
        let world = &self.world.rules;
        let (height, known) = (world.height() as u16, world.blocks.fixed.len());
        let (mut biomes, mut pairs) = (&columns.biomes.0[..], &columns.runs.0[..]);
        let (mut chunk, mut runs) = (
            Chunk::without_columns(position, world.min_y, pairs.len() / 2),
            Vec::<PackedRun>::with_capacity(world.height()),
        );
        for _ in 0..COLUMNS {
            runs.clear();
            while runs.last().is_none_or(|top| top.end < height) {
                let (block, below) = (extras.block(Numbers::take(&mut pairs)?, known)?, runs.last());
                let start = below.map_or(0, |below| below.end);
                let end = match Numbers::take(&mut pairs)? {
                    0 => height,
                    length => start.checked_add(length).filter(|&end| end < height)?,
                };
                let valid = below.is_none_or(|below| below.block != block);
                runs.push(valid.then_some(PackedRun { block, end })?);
            }
            let biome = Numbers::take(&mut biomes)?;
            let valid = usize::from(biome) < world.biome_rules.len();
            chunk.push_column(valid.then_some(BiomeId(biome as u8))?, |all| all.extend_from_slice(&runs));
        }
        (biomes.is_empty() && pairs.is_empty()).then_some(chunk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Generator, Seed};

    #[test]
    fn numbers_of_every_width_read_back() {
        let (mut numbers, all) = (Numbers::default(), [0, 250, 251, 255, 256, 4096, u16::MAX]);
        numbers.set(&all);
        assert_eq!(numbers.0, bincode::serde::encode_to_vec(all, config()).unwrap());
        let mut bytes = &numbers.0[..];
        assert!(std::iter::from_fn(|| Numbers::take(&mut bytes)).eq(all));
    }

    /// A checksum does not stop these: they stand for a writer with a bug.
    #[test]
    fn columns_that_are_wrong_in_any_byte_give_a_reason_or_a_valid_chunk() {
        let text = "min_y = 0\nmax_y = 20\nsea_level = 9\nfields.density = 'x - y'\ncave_biomes.deep.from = 2";
        let world = World::parse(text).unwrap();
        let chunk = Generator::new(&world, Seed::new(0)).unwrap().chunk(ChunkPos::new(0, 0)).unwrap();
        let (mut encoder, mut decoder) = (Encoder::new(&world), Decoder::new(&world));
        assert_eq!(decoder.decode(chunk.position(), &encoder.encode(&chunk)).as_ref(), Ok(&chunk));

        let plain = encoder.plain.clone();
        for (at, value) in (0..plain.len()).flat_map(|at| [0, 3, 250, 253].map(|value| (at, value))) {
            let mut changed = plain.clone();
            changed[at] = value;
            let encoded = Encoded::new(encoder.zstd.compress(&changed).unwrap());
            if let Ok(decoded) = decoder.decode(chunk.position(), &encoded) {
                assert!(
                    decoded.columns().all(|column| decoded.runs(column).map(|run| run.y.len()).sum::<usize>() == 21)
                );
                assert_eq!(decoded == chunk, changed == plain);
            }
        }
    }
}
