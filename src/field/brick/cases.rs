//! The triangles of a cell for each way in which its corners can be solid (Lorensen and Cline, 1987).
//!
//! On each face, a line cuts off every run of solid corners. That depends on the face alone, so the cells on its two
//! sides agree, and the surface has no holes. The lines join into loops, and each loop is filled with a fan.

use std::array;
use std::collections::BTreeMap;
use std::sync::LazyLock;

use crate::twin::twin;

/// A corner has a bit for each of x, y and z. An edge is four times its lower corner, plus its axis.
pub type Edge = u8;

twin! {
    #[derive(Default)]
    pub struct Case {
        count: u8,
        triangles: [[Edge; 3]; 5],
    }
}

/// By the corners that are solid, as a bit for each.
pub static CASES: LazyLock<[Case; 256]> = LazyLock::new(|| array::from_fn(|solid| Case::new(solid as u8)));

impl Case {
    fn new(solid: u8) -> Self {
        let (mut lines, mut case) = (lines(solid), Self::default());
        while let Some((&first, _)) = lines.first_key_value() {
            let mut edges: Vec<_> = std::iter::successors(Some(first), |edge| lines.remove(edge)).collect();
            edges.pop();
            // A spoke that lay in a face could be one of the next cell's too, and four triangles would meet there.
            let is_hub = |&hub: &usize| {
                (2..edges.len() - 1).all(|step| !share_a_face(edges[hub], edges[(hub + step) % edges.len()]))
            };
            let hub = (0..edges.len()).find(is_hub).expect("every loop has such an edge");
            edges.rotate_left(hub);
            for rim in edges[1..].windows(2) {
                case.triangles[usize::from(case.count)] = [edges[0], rim[0], rim[1]];
                case.count += 1;
            }
        }
        case
    }

    /// Each is counter-clockwise as seen from the air.
    pub fn triangles(&self) -> &[[Edge; 3]] {
        &self.triangles[..self.count.into()]
    }
}

/// The edges around each face, counter-clockwise as seen from outside, with the corners that each leads from and to.
fn faces() -> impl Iterator<Item = [(Edge, [u8; 2]); 4]> {
    (0..3).flat_map(|axis| {
        let [normal, u, v] = [0, 1, 2].map(|next| 1u8 << ((axis + next) % 3));
        [[0, v, u | v, u], [0, u, u | v, v].map(|corner| corner | normal)].map(|corners| {
            array::from_fn(|n| {
                let ends @ [from, to] = [corners[n], corners[(n + 1) % 4]];
                (4 * (from & to) + (from ^ to).ilog2() as u8, ends)
            })
        })
    })
}

/// From each edge at which a walk around a face enters the solid, to the edge at which it next leaves it.
fn lines(solid: u8) -> BTreeMap<Edge, Edge> {
    let mut lines = BTreeMap::new();
    for face in faces() {
        let sides = face.map(|(edge, ends)| (edge, ends.map(|corner| solid >> corner & 1 == 1)));
        for (n, (entry, _)) in sides.iter().enumerate().filter(|(_, side)| side.1 == [false, true]) {
            let exit = sides.iter().cycle().skip(n).find(|side| side.1 == [true, false]);
            lines.insert(*entry, exit.expect("a walk that enters also leaves").0);
        }
    }
    lines
}

fn share_a_face(a: Edge, b: Edge) -> bool {
    faces().any(|face| [a, b].iter().all(|edge| face.iter().any(|side| side.0 == *edge)))
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn each_case_uses_exactly_the_edges_that_the_surface_crosses() {
        for (solid, case) in CASES.iter().enumerate() {
            let crossed = faces().flatten().filter(|(_, [from, to])| (solid >> from ^ solid >> to) & 1 == 1);
            let used = BTreeSet::from_iter(case.triangles().iter().flatten().copied());
            assert_eq!(used, crossed.map(|side| side.0).collect(), "{solid:08b}");
        }
    }

    #[test]
    fn a_lone_corner_is_cut_off_by_a_triangle_that_faces_away_from_it() {
        assert_eq!(CASES[1].triangles(), [[0, 1, 2]]);
        assert_eq!(CASES[254].triangles(), [[0, 2, 1]]);
    }
}
