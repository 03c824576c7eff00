use std::collections::HashMap;
use std::fs;
use std::ops::ControlFlow;

use terrane::mesh::{MeshPart, Mesher, Vertex};
use terrane::picture::Ramp;
use terrane::{BlockPos, JobError};

use super::{generator, grid};
use crate::support::{self, Blocks, SMALL, square};

fn parts(mesher: Result<Mesher, JobError>) -> Vec<MeshPart> {
    let mut parts = Vec::new();
    mesher.unwrap().fill(&mut parts).unwrap();
    parts
}

fn triangles(parts: &[MeshPart], kind: fn(&MeshPart) -> &[[u32; 3]]) -> Vec<[Vertex; 3]> {
    parts
        .iter()
        .flat_map(|part| kind(part).iter().map(|corners| corners.map(|n| part.vertices()[n as usize])))
        .collect()
}

/// At right angles to a triangle, and as long as its area.
fn facing([a, b, c]: [Vertex; 3]) -> [f64; 3] {
    let [u, v] = [b, c].map(|end| [0, 1, 2].map(|axis| f64::from(end.position[axis]) - f64::from(a.position[axis])));
    [1, 2, 0].map(|n| (u[n] * v[(n + 1) % 3] - u[(n + 1) % 3] * v[n]) / 2.0)
}

fn dot(a: [f64; 3], b: [f32; 3]) -> f64 {
    (0..3).map(|axis| a[axis] * f64::from(b[axis])).sum()
}

fn volume(triangles: &[[Vertex; 3]]) -> f64 {
    triangles.iter().map(|&triangle| dot(facing(triangle), triangle[0].position) / 3.0).sum()
}

/// The edges that do not have exactly one triangle on each side. Vertices must agree in every bit to be one.
fn open_edges(triangles: &[[Vertex; 3]]) -> Vec<[f32; 3]> {
    let key = |vertex: Vertex| (vertex.position.map(f32::to_bits), vertex.normal.map(f32::to_bits), vertex.color);
    let mut uses = HashMap::new();
    for triangle in triangles {
        (0..3).for_each(|n| *uses.entry([key(triangle[n]), key(triangle[(n + 1) % 3])]).or_insert(0) += 1);
    }
    let is_open = |&(&[from, to], &count): &(&[_; 2], &i32)| count != 1 || uses.get(&[to, from]) != Some(&1);
    uses.iter().filter(is_open).map(|(edge, _)| edge[0].0.map(f32::from_bits)).collect()
}

#[test]
fn a_ball_across_eight_bricks_is_watertight_round_and_faces_outward() {
    let found = parts(Mesher::smooth(&generator(), "20 - sqrt(x * x + y * y + z * z)", grid([-93; 3], [120; 3], 1)));
    let triangles = triangles(&found, MeshPart::opaque);
    assert_eq!((found.len(), open_edges(&triangles)), (8, vec![]));
    assert!((volume(&triangles) / (4.0 / 3.0 * std::f64::consts::PI * 8000.0) - 1.0).abs() < 0.003);
    for vertex in triangles.as_flattened() {
        let outward = vertex.position.map(|blocks| f64::from(blocks - 93.0) / 20.0);
        assert!((dot(outward, vertex.normal) - 1.0).abs() < 0.001, "{vertex:?}");
    }
}

#[test]
fn any_field_is_watertight_when_closed_and_has_no_triangle_without_area() {
    let fields = ["rough(x, y, z)", "floor(2 * rough(x, y, z))", "1 / floor(2 * rough(x, y, z)) / sqrt(n(x, z))", "1"];
    for (field, size) in fields.into_iter().zip([[99, 5, 6], [4, 99, 7], [8, 3, 190], [1, 1, 1]]) {
        let mesher = Mesher::smooth(&generator(), field, grid([999_999_000, -7, -50], size, 3)).unwrap().closed();
        let triangles = triangles(&parts(mesher), MeshPart::opaque);
        assert!(open_edges(&triangles).is_empty() && volume(&triangles) > 0.0, "{field}");
        assert!(triangles.iter().all(|&triangle| facing(triangle) != [0.0; 3]), "{field}");
        let is_unit = |vertex: &Vertex| (dot(vertex.normal.map(f64::from), vertex.normal) - 1.0).abs() < 1e-5;
        assert!(triangles.as_flattened().iter().all(is_unit), "{field}");
    }
}

#[test]
fn land_is_open_only_at_the_sides_of_its_box_in_either_style() {
    let (generator, cells) = (support::generator(SMALL, 1), grid([-150, -8, 9], [100, 24, 95], 2));
    for mesher in [Mesher::smooth(&generator, "height - y", cells), Mesher::heightfield(&generator, "height", cells)] {
        let triangles = triangles(&parts(mesher), MeshPart::opaque);
        let is_at_a_side = |&[x, _, z]: &[f32; 3]| [0.0, 200.0].contains(&x) || [0.0, 190.0].contains(&z);
        assert!(open_edges(&triangles).iter().all(is_at_a_side));
        assert!((triangles.iter().map(|&triangle| facing(triangle)[1]).sum::<f64>() - 200.0 * 190.0).abs() < 0.1);
    }
}

#[test]
fn a_height_field_has_the_fields_heights_within_its_box_and_takes_a_ramp() {
    let mesher = Mesher::heightfield(&generator(), "x", grid([0, 2, 0], [4, 2, 1], 2));
    let found = parts(mesher.map(|mesher| mesher.with_ramp("#000, #f00".parse().unwrap())));
    let row = Vec::from_iter(found[0].vertices()[..5].iter().map(|vertex| (vertex.position[1], vertex.color[0])));
    assert_eq!(row, [(0.0, 0), (0.0, 0), (2.0, 128), (4.0, 255), (4.0, 255)]);
    assert!(found[0].vertices()[2].normal[0] < -0.7);
}

#[test]
fn a_smooth_mesh_has_the_colours_of_the_ground_and_of_the_rock_beneath() {
    let flat = support::preset("flat", 1);
    let found = parts(Mesher::smooth(&flat, "density", grid([0, 50, 0], [2, 20, 2], 1)).unwrap().closed());
    for (y, block) in [(13, "grass"), (10, "dirt"), (2, "stone")] {
        let [red, green, blue] = flat.world().block(flat.world().block_id(block).unwrap()).color();
        let vertex = found[0].vertices().iter().find(|vertex| vertex.position[1] as i32 == y).unwrap();
        assert_eq!(vertex.color, [red, green, blue, 255]);
    }
}

#[test]
fn a_mesh_of_blocks_covers_exactly_the_faces_that_can_be_seen() {
    let generator = support::generator(SMALL, 3);
    let (blocks, cells) = (Blocks::of(&generator, square(0, 0, 48)), grid([-40, -8, -20], [70, 48, 40], 1));
    let sides = [[1, 0, 0], [-1, 0, 0], [0, 1, 0], [0, -1, 0], [0, 0, 1], [0, 0, -1]];
    let is_inside = |at: &BlockPos| (-40..30).contains(&at.x) && (-20..20).contains(&at.z);
    let faces = |name: &str, through: &[&str]| {
        let seen =
            |at| sides.iter().filter(|&&side| through.contains(&blocks.name_at(at, side).unwrap_or("air"))).count();
        blocks.of_name(name).filter(is_inside).map(seen).sum::<usize>() as f64
    };
    let mesher = || Mesher::blocks(&generator.clone().into(), cells);
    let (open, closed) = (parts(mesher()), parts(mesher().unwrap().closed()));
    let area = |kind| triangles(&open, kind).into_iter().map(|it| dot(facing(it), it[0].normal)).sum::<f64>();
    assert_eq!(
        [area(MeshPart::opaque), area(MeshPart::translucent)],
        [faces("stone", &["air", "water"]), faces("water", &["air"])]
    );
    assert!(
        area(MeshPart::translucent) > 2.0 * triangles(&open, MeshPart::translucent).len() as f64,
        "faces are merged"
    );
    assert_eq!(
        volume(&triangles(&closed, MeshPart::opaque)).round(),
        blocks.of_name("stone").filter(is_inside).count() as f64
    );
}

#[test]
fn plants_leave_no_holes_in_the_water() {
    let text = "fields.density = '30 - y'\nblocks.kelp.kind = 'plant'
        features.kelp = { kind = 'plant', block = 'kelp', habitat = 'water', height = [3, 20], spacing = 3 }";
    let generator = support::generator(text, 1);
    assert!(Blocks::of(&generator, square(8, 8, 8)).of_name("kelp").next().is_some());
    let found = parts(Mesher::blocks(&generator.into(), grid([0, 5, 0], [16, 70, 16], 1)));
    assert_eq!([MeshPart::opaque, MeshPart::translucent].map(|kind| triangles(&found, kind).len()), [2, 2]);
}

#[test]
fn a_file_is_the_same_with_any_number_of_threads_and_absent_after_a_stop() {
    let folder = tempfile::tempdir().unwrap();
    let (path, cells) = (folder.path().join("a.glb"), grid([0; 3], [400, 9, 100], 1));
    let mesher = |threads| {
        Mesher::smooth(&generator().with_threads(threads), "n(x, y, z)", cells).unwrap().with_ramp(Ramp::default())
    };
    let stop = |progress: terrane::Progress| {
        if progress.share() > 0.5 { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
    };
    assert!(matches!(mesher(5).save_glb_with(&path, stop), Err(JobError::Stopped)));
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 0);
    let [one, many] = [1, 7].map(|threads| (mesher(threads).save_glb(&path).unwrap(), fs::read(&path).unwrap()));
    assert!(one == many && one.0.bytes == one.1.len() as u64);
}
