//! MagicaVoxel's files: <https://github.com/ephtracy/voxel-model>. Its z is up and its y is north. Each colour becomes a
//! block, and where there is no voxel there is void.

use std::collections::{HashMap, HashSet};

use glam::IVec3;

use super::draft::{Draft, Entry, MOST_BLOCKS, Structure};
use super::unpack::{take, take_array};
use crate::games::color_name;
use crate::rules::{Color, State};

/// A graph can use a node many times, or be a cycle.
const MOST_VISITS: usize = 1 << 17;
const DEEPEST: usize = 64;
const FURTHEST: i32 = 1 << 20;

struct Model<'a> {
    size: IVec3,
    /// Each one's x, y, z and colour.
    voxels: &'a [[u8; 4]],
}

/// A rotation, as the rows of its matrix, and then a move.
#[derive(Clone, Copy)]
struct Transform {
    rows: [IVec3; 3],
    shift: IVec3,
}

enum Node<'a> {
    Transform { child: i32, layer: i32, is_hidden: bool, transform: Transform },
    Group(&'a [[u8; 4]]),
    Shape(i32),
}

#[derive(Default)]
struct Scene<'a> {
    models: Vec<Model<'a>>,
    nodes: HashMap<i32, Node<'a>>,
    hidden_layers: HashSet<i32>,
    /// From the colour with the number 1 on.
    palette: &'a [[u8; 4]],
}

fn take_int(bytes: &mut &[u8]) -> Result<i32, &'static str> {
    take_array(bytes).map(i32::from_le_bytes)
}

/// Takes some items of `size` bytes, which follow their count.
fn take_counted<'a>(bytes: &mut &'a [u8], size: usize) -> Result<&'a [u8], &'static str> {
    let count = take_int(bytes)? as u32 as usize;
    take(bytes, count.saturating_mul(size))
}

/// Takes a dictionary, and gives the values of these keys.
fn take_values<'a, const N: usize>(
    bytes: &mut &'a [u8],
    keys: [&str; N],
) -> Result<[Option<&'a str>; N], &'static str> {
    let mut values = [None; N];
    for _ in 0..take_int(bytes)? {
        let (key, value) = (take_counted(bytes, 1)?, take_counted(bytes, 1)?);
        if let Some(place) = keys.iter().position(|wanted| wanted.as_bytes() == key) {
            values[place] = str::from_utf8(value).ok();
        }
    }
    Ok(values)
}

impl Transform {
    const NONE: Self = Self { rows: IVec3::AXES, shift: IVec3::ZERO };

    /// The rotation's bits say where the first two rows have their 1, and then which rows are negative.
    fn parse(rotation: Option<&str>, shift: Option<&str>) -> Option<Self> {
        let bits: u8 = rotation.map_or(Some(4), |text| text.trim().parse().ok())?;
        let [first, second] = [bits & 3, bits >> 2 & 3].map(usize::from);
        let columns = (first != second && first.max(second) < 3).then(|| [first, second, 3 - first - second])?;
        let within = |text: &str| text.parse().ok().filter(|number| (-FURTHEST..=FURTHEST).contains(number));
        let shift = shift.unwrap_or("0 0 0").split_whitespace().map(within).collect::<Option<Vec<i32>>>()?;
        let rows = [0, 1, 2].map(|n| IVec3::AXES[columns[n]] * if bits >> (4 + n) & 1 == 1 { -1 } else { 1 });
        Some(Self { rows, shift: IVec3::from_array(shift.try_into().ok()?) })
    }

    #[inline]
    fn rotate(self, offset: IVec3) -> IVec3 {
        self.rows.map(|row| row.dot(offset)).into()
    }

    fn after(self, inner: Self) -> Self {
        let rows = self.rows.map(|row| inner.rows[0] * row.x + inner.rows[1] * row.y + inner.rows[2] * row.z);
        Self { rows, shift: self.rotate(inner.shift) + self.shift }
    }

    /// Where a voxel of a model lies, along a world's axes. Its middle is turned about the model's.
    #[inline]
    fn place(self, model: &Model<'_>, voxel: IVec3) -> IVec3 {
        let IVec3 { x, y, z } = (self.rotate(2 * (voxel - model.size / 2) + 1) >> 1_i32) + self.shift;
        IVec3::new(x, z, -y)
    }
}

impl<'a> Scene<'a> {
    fn read(mut bytes: &'a [u8]) -> Result<Self, &'static str> {
        let [_version, _main, _own_bytes] = [(); 3].map(|()| take_int(&mut bytes));
        let (mut chunks, mut scene, mut size) = (take_counted(&mut bytes, 1)?, Self::default(), IVec3::ZERO);
        while !chunks.is_empty() {
            let (kind, length, _children) = (take_array(&mut chunks)?, take_int(&mut chunks)?, take_int(&mut chunks)?);
            let chunk = &mut take(&mut chunks, length as u32 as usize)?;
            match &kind {
                b"SIZE" => size = IVec3::new(take_int(chunk)?, take_int(chunk)?, take_int(chunk)?),
                b"XYZI" if size.min_element() < 1 || size.max_element() > 256 => {
                    return Err("a model is not 1 to 256 each way");
                }
                b"XYZI" => scene.models.push(Model { size, voxels: take_counted(chunk, 4)?.as_chunks().0 }),
                b"RGBA" => scene.palette = take(chunk, 4 * 255)?.as_chunks().0,
                b"nTRN" | b"nGRP" | b"nSHP" | b"LAYR" => scene.read_node(kind, chunk)?,
                _ => {}
            }
            if scene.models.len() + scene.nodes.len() + scene.hidden_layers.len() > MOST_VISITS {
                return Err("it has too many models");
            }
        }
        Ok(scene)
    }

    /// Of an animation, only the first frame counts.
    fn read_node(&mut self, kind: [u8; 4], chunk: &mut &'a [u8]) -> Result<(), &'static str> {
        let (id, is_hidden) = (take_int(chunk)?, take_values(chunk, ["_hidden"])? == [Some("1")]);
        let node = match &kind {
            b"nTRN" => {
                let [child, _reserved, layer, _frames] = [(); 4].map(|()| take_int(chunk));
                let [rotation, shift] = take_values(chunk, ["_r", "_t"])?;
                let transform =
                    Transform::parse(rotation, shift).ok_or("a model's position or rotation is not valid")?;
                Node::Transform { child: child?, layer: layer?, is_hidden, transform }
            }
            b"nGRP" => Node::Group(take_counted(chunk, 4)?.as_chunks().0),
            b"nSHP" => Node::Shape(take_int(chunk).and_then(|_frames| take_int(chunk))?),
            _ => {
                self.hidden_layers.extend(is_hidden.then_some(id));
                return Ok(());
            }
        };
        self.nodes.insert(id, node);
        Ok(())
    }

    /// Each model that shows, and where.
    fn placed(&self) -> Result<Vec<(&Model<'a>, Transform)>, &'static str> {
        if self.nodes.is_empty() {
            return Ok(Vec::from_iter(self.models.first().map(|model| (model, Transform::NONE))));
        }
        let (mut placed, mut waiting, mut visits) = (Vec::new(), vec![(0, Transform::NONE, 0)], 0);
        while let Some((id, outer, depth)) = waiting.pop() {
            let node = self.nodes.get(&id).ok_or("its scene graph names a node that it lacks")?;
            visits += if let Node::Group(children) = node { children.len() } else { 0 };
            match node {
                _ if visits > MOST_VISITS => return Err("its scene graph places too many models"),
                _ if depth > DEEPEST => return Err("its scene graph is too deep, or is a cycle"),
                Node::Transform { layer, is_hidden, .. } if *is_hidden || self.hidden_layers.contains(layer) => {}
                Node::Transform { child, transform, .. } => waiting.push((*child, outer.after(*transform), depth + 1)),
                Node::Group(children) => {
                    waiting.extend(children.iter().rev().map(|&it| (i32::from_le_bytes(it), outer, depth + 1)))
                }
                Node::Shape(model) => {
                    placed.push((self.models.get(*model as u32 as usize).ok_or("it lacks a model")?, outer))
                }
            }
        }
        Ok(placed)
    }

    fn color(&self, number: u8) -> Color {
        let own = self.palette.get(usize::from(number - 1)).map(|&[red, green, blue, _]| [red, green, blue]);
        own.unwrap_or_else(|| usual_color(number - 1))
    }
}

/// Without a palette, the colours are a cube from white to nearly black, and then ramps of red, green, blue and grey.
fn usual_color(place: u8) -> Color {
    const RAMP: [u8; 10] = [0xee, 0xdd, 0xbb, 0xaa, 0x88, 0x77, 0x55, 0x44, 0x22, 0x11];
    match place.checked_sub(215) {
        None => [place / 36, place / 6 % 6, place % 6].map(|step| 0xff - 0x33 * step),
        Some(step) => [0, 1, 2].map(|n| if [n, 3].contains(&(step / 10)) { RAMP[usize::from(step % 10)] } else { 0 }),
    }
}

/// `bytes` are what follows the signature.
pub fn read(bytes: &[u8]) -> Result<Structure, String> {
    let scene = Scene::read(bytes)?;
    let placed = scene.placed()?;
    if placed.iter().map(|(model, _)| model.voxels.len()).sum::<usize>() > MOST_BLOCKS {
        return Err(format!("it has more than {MOST_BLOCKS} voxels"));
    }
    let voxels = || {
        placed.iter().flat_map(|&(model, transform)| {
            let place =
                move |&[x, y, z, color]: &[u8; 4]| (transform.place(model, [x, y, z].map(i32::from).into()), color);
            model.voxels.iter().filter(|voxel| voxel[3] != 0).map(place)
        })
    };
    // People leave a model's box far larger than what they have built in it.
    let bounds = voxels().map(|(at, _)| (at, at)).reduce(|(least, most), (at, _)| (least.min(at), most.max(at)));
    let (least, most) = bounds.ok_or("it has no voxels")?;
    let (mut draft, mut marks) = (Draft::new((most - least + 1).to_array().map(i64::from))?, [None; 256]);
    for (at, color) in voxels() {
        let mark = match marks[usize::from(color)] {
            Some(known) => known,
            None => {
                *marks[usize::from(color)].insert(draft.mark(Entry::of(State::named(color_name(scene.color(color)))))?)
            }
        };
        draft.set((at - least).into(), mark)?;
    }
    draft.finish()
}
