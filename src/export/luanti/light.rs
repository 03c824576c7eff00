//! The light in one chunk, as Luanti spreads it. The game carries it across the chunk's sides when it loads them.

use crate::chunk::{CHUNK_SIDE, COLUMNS};
use crate::world::{Node, Passes};

/// Only sunlight that falls straight down is so bright.
pub const SUN: u8 = 15;

pub struct Light {
    /// By place in the palette.
    passes: Vec<Passes>,
    glows: Vec<u8>,
    /// For each node.
    pub day: Vec<u8>,
    pub night: Vec<u8>,
    /// For each level, the nodes that have yet to pass it on.
    fronts: [Vec<u32>; SUN as usize + 1],
}

impl Light {
    pub fn new<'a>(nodes: impl Iterator<Item = &'a Node>) -> Self {
        let (passes, glows) = nodes.map(|node| (node.passes.unwrap_or(Passes::Nothing), node.glow)).unzip();
        Self { passes, glows, day: Vec::new(), night: Vec::new(), fronts: Default::default() }
    }

    /// `nodes` have x fastest, then z, then y, and the sky is above them.
    pub fn compute(&mut self, nodes: &[u16]) {
        self.night.clear();
        self.night.extend(nodes.iter().map(|&place| self.glows[usize::from(place)]));
        for (layer, glows) in (0..).zip(self.night.as_chunks::<COLUMNS>().0).filter(|(_, it)| **it != [0; COLUMNS]) {
            let lamps = (layer * COLUMNS as u32..).zip(glows).filter(|(_, glow)| **glow > 0);
            lamps.for_each(|(node, &glow)| self.fronts[usize::from(glow)].push(node));
        }
        spread(&mut self.night, &mut self.fronts, nodes, &self.passes);

        self.day.clone_from(&self.night);
        let layers = nodes.len() / COLUMNS;
        let floors: [_; COLUMNS] = std::array::from_fn(|column| {
            let is_sunlit = |layer: &usize| self.passes[usize::from(nodes[layer * COLUMNS + column])] == Passes::Sun;
            let sunlit = (0..layers).rev().take_while(is_sunlit);
            layers - sunlit.map(|layer| self.day[layer * COLUMNS + column] = SUN).count()
        });
        // Only the sunlight beside or above shade has anywhere to go.
        for (column, &floor) in floors.iter().enumerate() {
            let shade = beside(column).map(|other| floors[other]).fold(floor + 1, usize::max).min(layers);
            self.fronts[usize::from(SUN)].extend((floor..shade).map(|layer| (layer * COLUMNS + column) as u32));
        }
        spread(&mut self.day, &mut self.fronts, nodes, &self.passes);
    }
}

/// A node's neighbours in its layer.
#[inline(always)]
fn beside(node: usize) -> impl Iterator<Item = usize> {
    let (x, z, last) = (node % CHUNK_SIDE, node % COLUMNS / CHUNK_SIDE, CHUNK_SIDE - 1);
    let sides = [
        (x > 0, node.wrapping_sub(1)),
        (x < last, node + 1),
        (z > 0, node.wrapping_sub(CHUNK_SIDE)),
        (z < last, node + CHUNK_SIDE),
    ];
    sides.into_iter().filter_map(|(exists, node)| exists.then_some(node))
}

/// The brightest light goes first, so each node is raised once.
fn spread(light: &mut [u8], fronts: &mut [Vec<u32>], nodes: &[u16], passes: &[Passes]) {
    for level in (1..SUN).rev() {
        let [next, front] = fronts.get_disjoint_mut([level.into(), usize::from(level) + 1]).expect("the levels differ");
        for node in front.drain(..).map(|node| node as usize) {
            beside(node).chain([node.wrapping_sub(COLUMNS), node + COLUMNS]).for_each(|other| {
                if light.get(other).is_some_and(|&own| own < level)
                    && passes[usize::from(nodes[other])] != Passes::Nothing
                {
                    light[other] = level;
                    next.push(other as u32);
                }
            });
        }
    }
    fronts[1].clear();
}
