//! Writes structure files, each from its format's specification. The fuzzer, the memory test and a benchmark use these too.

#![allow(dead_code, reason = "each program uses some of them")]

use std::collections::HashMap;
use std::io::Write;

use fastnbt::{ByteArray, IntArray, LongArray, Value, nbt};
use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

/// That of Minecraft 1.21.1.
pub const VERSION: i32 = 3955;

/// A box of blocks.
#[derive(Clone)]
pub struct Build {
    pub size: [i32; 3],
    pub palette: Vec<String>,
    /// Places in the palette, with x fastest, then z, then y.
    pub blocks: Vec<usize>,
    /// Each one's position, and its data with its `id`.
    pub entities: Vec<([i32; 3], Value)>,
    pub version: i32,
}

pub fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut gzip = GzEncoder::new(Vec::new(), Compression::fast());
    gzip.write_all(bytes).and_then(|()| gzip.finish()).unwrap()
}

pub fn zlib(bytes: &[u8]) -> Vec<u8> {
    let mut zlib = ZlibEncoder::new(Vec::new(), Compression::fast());
    zlib.write_all(bytes).and_then(|()| zlib.finish()).unwrap()
}

pub fn plain(root: &Value) -> Vec<u8> {
    fastnbt::to_bytes(root).unwrap()
}

pub fn packed(root: &Value) -> Vec<u8> {
    gzip(&plain(root))
}

pub fn with<const N: usize>(compound: &Value, entries: [(&str, Value); N]) -> Value {
    let Value::Compound(mut all) = compound.clone() else { panic!("it is no compound") };
    all.extend(entries.map(|(key, value)| (key.into(), value)));
    Value::Compound(all)
}

fn xyz([x, y, z]: [i32; 3]) -> Value {
    nbt!({ "x": x, "y": y, "z": z })
}

impl Build {
    pub fn new(size: [i32; 3], block: impl Fn([i32; 3]) -> String) -> Self {
        let (mut build, mut places) =
            (Self { size, palette: vec![], blocks: vec![], entities: vec![], version: VERSION }, HashMap::new());
        for state in build.positions().map(block) {
            build.palette.extend((!places.contains_key(&state)).then(|| state.clone()));
            build.blocks.push(*places.entry(state).or_insert(build.palette.len() - 1));
        }
        build
    }

    /// These blocks from west to east.
    pub fn row(states: &[&str]) -> Self {
        Self::new([states.len() as i32, 1, 1], |[x, ..]| states[x as usize].into())
    }

    pub fn positions(&self) -> impl Iterator<Item = [i32; 3]> + use<> {
        let [width, height, depth] = self.size;
        (0..width * height * depth).map(move |n| [n % width, n / width / depth, n / width % depth])
    }

    fn states(&self) -> Value {
        let state = |text: &String| {
            let (name, list) = text.trim_end_matches(']').split_once('[').unwrap_or((text, ""));
            let properties = HashMap::<_, _>::from_iter(list.split(',').filter_map(|pair| pair.split_once('=')));
            nbt!({ "Name": name, "Properties": properties })
        };
        Value::List(self.palette.iter().map(state).collect())
    }

    pub fn sponge(&self, version: i32) -> Value {
        let varint = |&place: &usize| {
            if place < 128 { vec![place as i8] } else { vec![(place | 128) as i8, (place >> 7) as i8] }
        };
        let data = Value::ByteArray(ByteArray::new(self.blocks.iter().flat_map(varint).collect()));
        let palette = HashMap::<_, i32>::from_iter(self.palette.iter().zip(0..));
        let entity = |(at, data): &([i32; 3], Value)| {
            let Value::Compound(mut data) = data.clone() else { panic!("it is no compound") };
            let keys = [("Pos", Value::IntArray(IntArray::new(at.to_vec()))), ("Id", data.remove("id").unwrap())];
            with(&if version == 3 { nbt!({ "Data": data }) } else { Value::Compound(data) }, keys)
        };
        let (entities, [width, height, length]) =
            (Value::List(self.entities.iter().map(entity).collect()), self.size.map(|it| it as i16));
        let head = nbt!({ "Version": version, "DataVersion": self.version, "Width": width, "Height": height, "Length": length });
        let blocks = with(
            &nbt!({ "Palette": palette }),
            [(if version == 3 { "Data" } else { "BlockData" }, data), ("BlockEntities", entities)],
        );
        match (version, blocks) {
            (3, blocks) => with(&nbt!({}), [("Schematic", with(&head, [("Blocks", blocks)]))]),
            (_, Value::Compound(blocks)) => {
                blocks.into_iter().fold(head, |all, (key, value)| with(&all, [(&key, value)]))
            }
            _ => unreachable!(),
        }
    }

    pub fn schem(&self) -> Vec<u8> {
        packed(&self.sponge(2))
    }

    /// As a structure block saves it.
    pub fn listed(&self) -> Value {
        let block = |(at, &state): ([i32; 3], &usize)| {
            let block = nbt!({ "pos": at.to_vec(), "state": state as i32 });
            self.entities.iter().find(|it| it.0 == at).map_or(block.clone(), |it| with(&block, [("nbt", it.1.clone())]))
        };
        let kept = self.positions().zip(&self.blocks).filter(|it| !self.palette[*it.1].ends_with("void"));
        let head = nbt!({ "DataVersion": self.version, "size": self.size.to_vec() });
        with(&head, [("palette", self.states()), ("blocks", Value::List(kept.map(block).collect()))])
    }

    /// As one of Litematica's regions, with its lowest corner here. If it runs `backwards`, its sizes are negative.
    pub fn region(&self, corner: [i32; 3], backwards: bool) -> Value {
        let bits = (self.palette.len().max(4) - 1).ilog2() as usize + 1;
        let mut longs = vec![0_i64; (self.blocks.len() * bits).div_ceil(64)];
        for bit in 0..self.blocks.len() * bits {
            longs[bit / 64] |= (self.blocks[bit / bits] as i64 >> (bit % bits) & 1) << (bit % 64);
        }
        let far = [0, 1, 2].map(|n| corner[n] + self.size[n] - 1);
        let entity = |([x, y, z], data): &([i32; 3], Value)| {
            with(data, [("x", x), ("y", y), ("z", z)].map(|(key, &at)| (key, at.into())))
        };
        with(
            &nbt!({}),
            [
                ("Position", xyz(if backwards { far } else { corner })),
                ("Size", xyz(self.size.map(|side| if backwards { -side } else { side }))),
                ("BlockStatePalette", self.states()),
                ("BlockStates", Value::LongArray(LongArray::new(longs))),
                ("TileEntities", Value::List(self.entities.iter().map(entity).collect())),
            ],
        )
    }
}

pub fn litematic(regions: &[Value]) -> Value {
    let regions =
        Value::Compound(regions.iter().enumerate().map(|(n, region)| (n.to_string(), region.clone())).collect());
    with(&nbt!({ "Version": 6, "MinecraftDataVersion": VERSION }), [("Regions", regions)])
}

/// The head of a Luanti schematic, and its nodes before they are compressed. `node` gives a place among the `names` and
/// both parameters, for a position along the game's axes.
pub fn mts(size: [u16; 3], layers: &[u8], names: &[&str], node: impl Fn([u16; 3]) -> (u16, u8, u8)) -> [Vec<u8>; 2] {
    let mut head = [b"MTSM", [4, size[0], size[1], size[2]].map(u16::to_be_bytes).as_flattened(), layers].concat();
    head.extend((names.len() as u16).to_be_bytes());
    names.iter().for_each(|name| head.extend([&(name.len() as u16).to_be_bytes(), name.as_bytes()].concat()));
    let nodes = Vec::from_iter(
        (0..size[2]).flat_map(|z| (0..size[1]).flat_map(move |y| (0..size[0]).map(move |x| [x, y, z]))).map(node),
    );
    let ids = nodes.iter().flat_map(|node| node.0.to_be_bytes());
    [head, ids.chain(nodes.iter().map(|node| node.1)).chain(nodes.iter().map(|node| node.2)).collect()]
}

pub fn joined([head, nodes]: [Vec<u8>; 2]) -> Vec<u8> {
    [head, zlib(&nodes)].concat()
}

fn ints(numbers: &[i32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A chunk of a MagicaVoxel file: some `numbers`, and then a dictionary for a `frame` if there is one.
pub fn vox_chunk(kind: &str, numbers: &[i32], frame: Option<&[(&str, &str)]>) -> Vec<u8> {
    let text = |text: &str| [&ints(&[text.len() as i32]), text.as_bytes()].concat();
    let mut own = ints(numbers);
    if let Some(frame) = frame {
        own.extend(
            ints(&[frame.len() as i32])
                .into_iter()
                .chain(frame.iter().flat_map(|it| [text(it.0), text(it.1)].concat())),
        );
    }
    [kind.as_bytes(), &ints(&[own.len() as i32, 0]), &own].concat()
}

/// Each voxel is its x, y, z and colour.
pub fn vox_model(size: [i32; 3], voxels: &[[u8; 4]]) -> Vec<u8> {
    let numbers =
        Vec::from_iter([voxels.len() as i32].into_iter().chain(voxels.iter().copied().map(i32::from_le_bytes)));
    [vox_chunk("SIZE", &size, None), vox_chunk("XYZI", &numbers, None)].concat()
}

pub fn vox(chunks: &[Vec<u8>]) -> Vec<u8> {
    [&b"VOX "[..], &ints(&[150]), b"MAIN", &ints(&[0, chunks.concat().len() as i32]), &chunks.concat()].concat()
}

/// A bar of three colours, as it is, turned and moved, and on a hidden layer.
pub fn vox_scene() -> Vec<u8> {
    vox(&[
        vox_model([3, 1, 1], &[[0, 0, 0, 1], [1, 0, 0, 2], [2, 0, 0, 3]]),
        vox_chunk("nTRN", &[0, 0, 1, -1, -1, 1], Some(&[])),
        vox_chunk("nGRP", &[1, 0, 3, 2, 3, 4], None),
        vox_chunk("nTRN", &[2, 0, 5, -1, 0, 1], Some(&[])),
        // A quarter turn that takes x to y.
        vox_chunk("nTRN", &[3, 0, 5, -1, 0, 1], Some(&[("_r", "17"), ("_t", "5 0 2")])),
        vox_chunk("nTRN", &[4, 0, 5, -1, 1, 1], Some(&[("_t", "-9 0 0")])),
        vox_chunk("nSHP", &[5, 0, 1, 0, 0], None),
        vox_chunk("LAYR", &[1], Some(&[("_hidden", "1")])),
    ])
}

/// A chest, a sign and a spawner among stairs, air and void.
pub fn furnished() -> Build {
    let mut build = Build::row(&[
        "chest[facing=north]",
        "oak_sign[rotation=2]",
        "spawner",
        "oak_stairs[half=top]",
        "air",
        "structure_void",
    ]);
    let items = [nbt!({ "Slot": 4_i8, "id": "minecraft:bread", "count": 3, "components": { "minecraft:damage": 2 } })];
    let lines = [
        r#"{"text":"Keep ","extra":[{"text":"out"}],"clickEvent":{"action":"run_command","value":"/op x"}}"#,
        r#""!""#,
    ];
    build.entities = vec![
        ([0, 0, 0], nbt!({ "id": "minecraft:chest", "Items": items, "Lock": "key" })),
        ([1, 0, 0], nbt!({ "id": "minecraft:sign", "front_text": { "messages": lines } })),
        ([2, 0, 0], nbt!({ "id": "minecraft:mob_spawner", "SpawnData": { "entity": { "id": "minecraft:zombie" } } })),
    ];
    build
}

/// Files that are small, but would take much memory or time if they were believed, with what is said of each.
pub fn bombs() -> Vec<(Vec<u8>, &'static str)> {
    let (one, huge) = (Build::row(&["stone"]), nbt!({ "x": 1024, "y": 128, "z": 1024 }));
    let sides = |[x, y, z]: [i16; 3]| {
        packed(&with(&one.sponge(2), [("Width", x.into()), ("Height", y.into()), ("Length", z.into())]))
    };
    let [head, _] = mts([1, 1, 1], &[127], &["air"], |_| (0, 0, 0));
    // Blocks of a deflate stream that end on a byte can follow each other.
    let mut zeros = flate2::write::DeflateEncoder::new(Vec::new(), Compression::best());
    zeros.write_all(&[0; 1 << 20]).and_then(|()| zeros.flush()).unwrap();
    let endless = zeros.get_ref().repeat(4096);
    let doubling = (0..40).map(|id| vox_chunk("nGRP", &[id, 0, 2, id + 1, id + 1], None));
    let doubling = Vec::from_iter(
        doubling.chain([vox_chunk("nSHP", &[40, 0, 1, 0, 0], None), vox_model([1; 3], &[[0, 0, 0, 1]])]),
    );
    let maps = Build {
        entities: vec![([0; 3], nbt!({ "id": "a", "all": vec![nbt!({ "": 0_i8 }); 200_000] }))],
        ..one.clone()
    };
    vec![
        (maps.schem(), "more than 4 MiB"),
        (sides([-1; 3]), "65535 by 65535 by 65535"),
        (sides([1024, 128, 1024]), "cut short"),
        (packed(&with(&one.listed(), [("size", nbt!([2_000_000_000, 9, 9]))])), "1 to 1024 each way"),
        (packed(&litematic(&[with(&one.region([0; 3], false), [("Size", huge)])])), "cut short"),
        (packed(&litematic(&[one.region([i32::MIN; 3], false), one.region([9; 3], false)])), "1 to 1024 each way"),
        ([&[0x1f, 0x8b, 8, 0, 0, 0, 0, 0, 0, 0], &endless[..]].concat(), "inflates to more"),
        ([&head[..], &[0x78, 1], &endless].concat(), "inflates to more"),
        (gzip(&[&[10, 0, 0][..], &[9, 0, 0], &[9, 0, 0, 0, 1].repeat(100_000)].concat()), "nested too deeply"),
        (gzip(&[10, 0, 0, 9, 0, 0, 10, 127, 255, 255, 255, 0]), "cut short"),
        (vox(&[vox_chunk("nGRP", &[0, 0, 1, 0], None)]), "cycle"),
        (vox(&doubling), "too many models"),
        (vox(&[vox_chunk("SIZE", &[9; 3], None), vox_chunk("XYZI", &[i32::MAX], None)]), "cut short"),
    ]
}
