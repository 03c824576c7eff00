//! Noises that repeat, and those that share their cells.

use std::collections::HashMap;

use crate::support::{generator, refusal, sample};

#[test]
fn a_noise_with_a_period_repeats_exactly_and_has_no_seam() {
    let kinds =
        ["", "kind = 'perlin',", "kind = 'cellular',", "fractal = 'damped',", "kind = 'gullies', follows = 'hill',"];
    let flat = kinds.map(|keys| (keys, "n(x + 5 * m(x, z) - 1000.5, z)"));
    for (keys, call) in flat.into_iter().chain(kinds[..3].iter().map(|&keys| (keys, "n(x, y, z)"))) {
        let text = format!(
            "noise.n = {{ {keys} wavelength = 30, octaves = 2, period = [192, 96, 160] }}
            noise.m = {{ wavelength = 50, period = [192, 96, 160] }}
            fields = {{ hill = '90 * m(x, z)', density = '{call}' }}"
        );
        let generator = generator(&text, 3);
        let near = sample(&generator, "density", [-100, -2, -100], [200, 4, 200]);
        assert_eq!(near, sample(&generator, "density", [192 * 5_000_000 - 100, 94, -260], [200, 4, 200]), "{text}");

        // The steps between neighbours are no greater across the ends of the period than elsewhere.
        for (stride, place) in [(1, (|n| n % 200) as fn(usize) -> usize), (200, |n| n / 200 % 200)] {
            let mean_step = |at: usize| {
                let before = (0..near.len()).filter(|&n| place(n) == at);
                before.map(|n| (near[n + stride] - near[n]).abs()).sum::<f32>() / 800.0
            };
            let steps = Vec::from_iter((0..199).map(mean_step));
            let mean = steps.iter().sum::<f32>() / 199.0;
            assert!(mean > 0.01 && steps.iter().all(|&step| step < 2.5 * mean), "{text}: {steps:?}");
        }
    }
}

#[test]
fn noises_that_share_cells_agree_on_each_cell_and_its_point() {
    let generator = generator(
        "fields.density = 0\n[noise]
        dx = { cells = 'near', measure = 'offset_x' }
        near = { kind = 'cellular', wavelength = 40 }
        dz = { cells = 'near', measure = 'offset_z', kind = 'cellular', wavelength = 40 }
        lot = { cells = 'near', measure = 'value' }",
        5,
    );
    let distance = "2 * sqrt(dx(x, z) * dx(x, z) + dz(x, z) * dz(x, z)) - 1";
    let [xs, zs, lots, near, distances] =
        ["x + 40 * dx(x, z)", "z + 40 * dz(x, z)", "lot(x, z)", "near(x, z)", distance]
            .map(|expression| sample(&generator, expression, [-100, 0, -100], [200, 1, 200]));
    let mut points = HashMap::new();
    for n in 0..xs.len() {
        let [x, z] = *points.entry(lots[n].to_bits()).or_insert([xs[n], zs[n]]);
        assert!((xs[n] - x).hypot(zs[n] - z) < 0.01 && (near[n] - distances[n].min(1.0)).abs() < 1e-5);
    }
    assert!((25..60).contains(&points.len()), "{}", points.len());
    assert!(refusal("fields.density = 0\nnoise = { a.wavelength = 9, b.cells = 'a' }").contains("cellular noise"));
}
