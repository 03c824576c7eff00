//! A chunk as bytes.

use serde::{Deserialize, Serialize};
use zstd::bulk::{Compressor, Decompressor};

use crate::chunk::{BiomeId, BlockId, COLUMNS, Chunk, ChunkPos, PackedRun};
use crate::world::World;

/// The only codec so far: [`Columns`] in bincode, in one zstd frame.
pub const ZSTD_COLUMNS: u8 = 1;

const ZSTD_LEVEL: i32 = 1;

/// More than the tallest chunk with a run for every block needs. Without a limit, nine bad bytes could ask for 1 TiB.
const MOST_BYTES: usize = 8 << 20;

/// A chunk's bytes, with the tag of the codec that wrote them.
pub struct Encoded {
    pub codec: u8,
    pub bytes: Vec<u8>,
}

/// Like values compress better side by side than mixed.
#[derive(Default, Serialize, Deserialize)]
struct Columns {
    biomes: Vec<u8>,
    run_counts: Vec<u16>,
    blocks: Vec<u16>,
    /// A column's top run has none: it reaches the ceiling.
    lengths: Vec<u16>,
}

fn config() -> impl bincode::config::Config {
    bincode::config::standard().with_limit::<MOST_BYTES>()
}

pub struct Encoder {
    columns: Columns,
    plain: Vec<u8>,
    zstd: Compressor<'static>,
}

impl Encoder {
    pub fn new() -> Self {
        Self {
            columns: Columns::default(),
            plain: Vec::new(),
            zstd: Compressor::new(ZSTD_LEVEL).expect("the level is valid"),
        }
    }

    pub fn encode(&mut self, chunk: &Chunk) -> Encoded {
        let Columns { biomes, run_counts, blocks, lengths } = &mut self.columns;
        biomes.clear();
        run_counts.clear();
        blocks.clear();
        lengths.clear();
        for (biome, runs) in chunk.packed_columns() {
            biomes.push(biome.0);
            run_counts.push(runs.len() as u16);
            blocks.extend(runs.iter().map(|run| run.block.0));
            let mut start = 0;
            lengths.extend(runs[..runs.len() - 1].iter().map(|run| run.end - std::mem::replace(&mut start, run.end)));
        }
        self.plain.clear();
        bincode::serde::encode_into_std_write(&self.columns, &mut self.plain, config())
            .expect("a vector takes any bytes");
        let mut bytes = self.zstd.compress(&self.plain).expect("the output has room for the worst case");
        bytes.shrink_to_fit();
        Encoded { codec: ZSTD_COLUMNS, bytes }
    }
}

pub struct Decoder<'a> {
    world: &'a World,
    plain: Vec<u8>,
    zstd: Decompressor<'static>,
}

impl<'a> Decoder<'a> {
    pub fn new(world: &'a World) -> Self {
        // A run takes at most six bytes, and a column at most four more.
        let most = COLUMNS * (6 * world.0.height() + 4) + 32;
        Self { world, plain: Vec::with_capacity(most), zstd: Decompressor::default() }
    }

    /// Trusts nothing: whatever the bytes, the result is a valid chunk of the world or a reason.
    pub fn decode(&mut self, position: ChunkPos, encoded: &Encoded) -> Result<Chunk, String> {
        if encoded.codec != ZSTD_COLUMNS {
            return Err(format!("its codec, {}, is unknown", encoded.codec));
        }
        self.plain.clear();
        self.zstd.decompress_to_buffer(&encoded.bytes, &mut self.plain).map_err(|error| error.to_string())?;
        let (columns, used) =
            bincode::serde::decode_from_slice(&self.plain, config()).map_err(|error| error.to_string())?;
        self.assemble(position, &columns).filter(|_| used == self.plain.len()).ok_or("its columns do not add up".into())
    }

    fn assemble(&self, position: ChunkPos, columns: &Columns) -> Option<Chunk> {
        let world = &self.world.0;
        let height = world.height() as u16;
        let (mut blocks, mut lengths) = (columns.blocks.iter(), columns.lengths.iter());
        let (mut chunk, mut runs) =
            (Chunk::without_columns(position, world.min_y, blocks.len()), Vec::<PackedRun>::new());
        for (&biome, &count) in columns.biomes.iter().zip(&columns.run_counts) {
            runs.clear();
            for remaining in (0..count).rev() {
                let (block, below) = (BlockId(*blocks.next()?), runs.last());
                let start = below.map_or(0, |below| below.end);
                let end = if remaining == 0 { height } else { start.checked_add(*lengths.next()?)? };
                let valid = start < end
                    && block.index() < world.blocks.0.len()
                    && below.is_none_or(|below| below.block != block);
                runs.push(valid.then_some(PackedRun { block, end })?);
            }
            let valid = count > 0 && usize::from(biome) < world.biomes.all.len();
            chunk.push_column(valid.then_some(BiomeId(biome))?, &runs);
        }
        let whole = columns.biomes.len() == COLUMNS && columns.run_counts.len() == COLUMNS;
        (whole && blocks.len() == 0 && lengths.len() == 0).then_some(chunk)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Generator, Seed};

    /// A checksum does not stop these: they stand for a writer with a bug.
    #[test]
    fn columns_that_are_wrong_in_any_byte_give_a_reason_or_a_valid_chunk() {
        let world = World::parse("min_y = 0\nmax_y = 20\nsea_level = 9\nfields.density = 'x - y'").unwrap();
        let chunk = Generator::new(&world, Seed::new(0)).unwrap().chunk(ChunkPos::new(0, 0)).unwrap();
        let (mut encoder, mut decoder) = (Encoder::new(), Decoder::new(&world));
        assert_eq!(decoder.decode(chunk.position(), &encoder.encode(&chunk)).as_ref(), Ok(&chunk));

        let plain = encoder.plain.clone();
        for (at, value) in (0..plain.len()).flat_map(|at| [0, 3, 250, 253].map(|value| (at, value))) {
            let mut changed = plain.clone();
            changed[at] = value;
            let encoded = Encoded { codec: ZSTD_COLUMNS, bytes: encoder.zstd.compress(&changed).unwrap() };
            if let Ok(decoded) = decoder.decode(chunk.position(), &encoded) {
                assert!(
                    decoded.columns().all(|column| decoded.runs(column).map(|run| run.y.len()).sum::<usize>() == 21)
                );
                assert_eq!(decoded == chunk, changed == plain);
            }
        }
    }
}
