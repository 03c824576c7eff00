//! Binary glTF 2.0, written part by part: room for the description, all vertices, and then the indexes, which wait in
//! files without names.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::LazyLock;

use glam::Vec3;
use serde_json::{Value, json};

use super::{MeshPart, Vertex};
use crate::chunk::BlockPos;
use crate::job::JobError;
use crate::store::{Bytes, NewFile};

/// What a [`Mesher`](super::Mesher) saved.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MeshReport {
    /// The number of vertices.
    pub vertices: u64,
    /// The number of triangles, which is 0 if the box holds no surface.
    pub triangles: u64,
    /// The size of the file.
    pub bytes: u64,
}

/// A position, a normal, and a colour of four 16-bit channels.
const VERTEX_BYTES: usize = 32;
const TRIANGLE_BYTES: usize = 12;

/// The file's header, the description padded with spaces, and the header of the data.
const HEAD_BYTES: usize = 4096;

/// The names that glTF has from OpenGL.
const UNSIGNED_SHORT: u32 = 5123;
const UNSIGNED_INT: u32 = 5125;
const FLOAT: u32 = 5126;
const ARRAY_BUFFER: u32 = 34962;
const ELEMENT_ARRAY_BUFFER: u32 = 34963;

/// glTF's colours are linear.
static LINEAR: LazyLock<[u16; 256]> = LazyLock::new(|| {
    std::array::from_fn(|level| {
        let share = level as f64 / 255.0;
        let light = if share <= 0.04045 { share / 12.92 } else { ((share + 0.055) / 1.055).powf(2.4) };
        (light * 65_535.0).round() as u16
    })
});

pub fn bytes(vertices: u128, triangles: u128) -> u128 {
    vertices * VERTEX_BYTES as u128 + triangles * TRIANGLE_BYTES as u128
}

/// Refuses data of this many `bytes`, which may be as much as `error` times too many.
pub fn check_size(bytes: u128, error: u128) -> Result<(), JobError> {
    if bytes / error + HEAD_BYTES as u128 <= u32::MAX.into() {
        return Ok(());
    }
    Err(JobError::Refused(format!(
        "the mesh would take about {} or more, and a glTF file holds 4.3 GB; use a smaller box or a larger step",
        Bytes(bytes)
    )))
}

pub struct GlbFile {
    file: NewFile,
    origin: BlockPos,
    vertices: u32,
    bounds: [Vec3; 2],
    /// For the opaque triangles and the translucent ones: their indexes, and how many triangles there are.
    triangles: [(File, u64); 2],
    /// The numbers of the vertices on the seams between parts, if those are welded.
    seams: Option<HashMap<[u8; VERTEX_BYTES], u32>>,
}

impl GlbFile {
    pub fn create(path: &Path, origin: BlockPos, welds: bool) -> Result<Self, JobError> {
        let mut file = NewFile::output(path)?;
        file.write(|file| file.seek(SeekFrom::Start(HEAD_BYTES as u64)))?;
        let triangles = [(file.scratch()?, 0), (file.scratch()?, 0)];
        Ok(Self {
            file,
            origin,
            vertices: 0,
            bounds: [Vec3::MAX, Vec3::MIN],
            triangles,
            seams: welds.then(HashMap::new),
        })
    }

    fn data_bytes(&self) -> u128 {
        bytes(self.vertices.into(), (self.triangles[0].1 + self.triangles[1].1).into())
    }

    pub fn add(&mut self, part: &MeshPart) -> Result<(), JobError> {
        let mut new = Vec::with_capacity(part.vertices.len());
        let numbers = Vec::from_iter(part.vertices.iter().map(|vertex| {
            let (bytes, next) = (encode(vertex), self.vertices + new.len() as u32);
            let seams = self.seams.as_mut().filter(|_| part.is_on_seam(vertex));
            let number = seams.map_or(next, |seams| *seams.entry(bytes).or_insert(next));
            new.extend((number == next).then_some(bytes));
            self.bounds = [self.bounds[0].min(vertex.position.into()), self.bounds[1].max(vertex.position.into())];
            number
        }));
        self.vertices += new.len() as u32;
        self.file.write(|file| file.write_all(new.as_flattened()))?;
        for ((indexes, count), triangles) in self.triangles.iter_mut().zip([&part.opaque, &part.translucent]) {
            let renumbered = triangles.as_flattened().iter().map(|&index| numbers[index as usize].to_le_bytes());
            self.file.write(|_| indexes.write_all(Vec::from_iter(renumbered).as_flattened()))?;
            *count += triangles.len() as u64;
        }
        check_size(self.data_bytes(), 1)
    }

    pub fn finish(mut self) -> Result<MeshReport, JobError> {
        let (head, triangles) = (self.head(), self.triangles[0].1 + self.triangles[1].1);
        let bytes = head.len() as u64 + self.data_bytes() as u64;
        self.file.write(|file| {
            for (indexes, _) in &mut self.triangles {
                indexes.rewind()?;
                io::copy(indexes, file)?;
            }
            file.rewind()?;
            file.write_all(&head)
        })?;
        self.file.commit()?;
        Ok(MeshReport { vertices: self.vertices.into(), triangles, bytes })
    }

    /// A file without triangles has no data, nor a header for it.
    fn head(&self) -> Vec<u8> {
        let (data, word) = (self.data_bytes() as usize, |number: usize| (number as u32).to_le_bytes());
        let mut text = self.description().to_string().into_bytes();
        let room = HEAD_BYTES - if data > 0 { 28 } else { 20 };
        assert!(text.len() <= room, "a description has few numbers, and no text from outside");
        text.resize(room, b' ');
        let header = [*b"glTF", word(2), word(HEAD_BYTES + data), word(room), *b"JSON"];
        [header.as_flattened(), &text, [word(data), *b"BIN\0"].as_flattened()].concat()[..HEAD_BYTES].into()
    }

    fn description(&self) -> Value {
        let asset = json!({ "version": "2.0", "generator": "Terrane" });
        if self.vertices == 0 {
            return json!({ "asset": asset, "scene": 0, "scenes": [{}] });
        }
        let (count, [least, most]) = (self.vertices, self.bounds.map(<[f32; 3]>::from));
        let mut offset = u64::from(count) * VERTEX_BYTES as u64;
        let mut views =
            vec![json!({ "buffer": 0, "byteLength": offset, "byteStride": VERTEX_BYTES, "target": ARRAY_BUFFER })];
        let attribute = |offset: u32, kind: u32, shape: &str| json!({ "bufferView": 0, "byteOffset": offset, "componentType": kind, "type": shape, "count": count });
        let mut accessors =
            vec![attribute(0, FLOAT, "VEC3"), attribute(12, FLOAT, "VEC3"), attribute(24, UNSIGNED_SHORT, "VEC4")];
        (accessors[0]["min"], accessors[0]["max"], accessors[2]["normalized"]) =
            (json!(least), json!(most), json!(true));

        let (mut primitives, mut materials) = (Vec::new(), Vec::new());
        let kinds = [("ground", "OPAQUE", 1.0), ("water", "BLEND", 0.3)];
        for ((name, mode, roughness), &(_, triangles)) in kinds.into_iter().zip(&self.triangles).filter(|it| it.1.1 > 0)
        {
            let (attributes, length) =
                (json!({ "POSITION": 0, "NORMAL": 1, "COLOR_0": 2 }), triangles * TRIANGLE_BYTES as u64);
            primitives
                .push(json!({ "attributes": attributes, "indices": accessors.len(), "material": materials.len() }));
            let surface = json!({ "metallicFactor": 0, "roughnessFactor": roughness });
            materials.push(json!({ "name": name, "alphaMode": mode, "pbrMetallicRoughness": surface }));
            let (view, count) = (views.len(), 3 * triangles);
            accessors
                .push(json!({ "bufferView": view, "componentType": UNSIGNED_INT, "type": "SCALAR", "count": count }));
            views.push(
                json!({ "buffer": 0, "byteOffset": offset, "byteLength": length, "target": ELEMENT_ARRAY_BUFFER }),
            );
            offset += length;
        }
        json!({
            "asset": asset,
            "scene": 0,
            "scenes": [{ "nodes": [0] }],
            "nodes": [{ "name": "terrain", "mesh": 0, "translation": [self.origin.x, self.origin.y, self.origin.z] }],
            "meshes": [{ "primitives": primitives }],
            "materials": materials,
            "accessors": accessors,
            "bufferViews": views,
            "buffers": [{ "byteLength": offset }],
        })
    }
}

fn encode(&Vertex { position, normal, color: [red, green, blue, opacity] }: &Vertex) -> [u8; VERTEX_BYTES] {
    let [red, green, blue] = [red, green, blue].map(|level| u32::from(LINEAR[usize::from(level)]));
    let ([x, y, z], [east, up, south]) = (position.map(f32::to_bits), normal.map(f32::to_bits));
    bytemuck::cast(
        [x, y, z, east, up, south, red | green << 16, blue | (u32::from(opacity) * 257) << 16].map(u32::to_le),
    )
}
