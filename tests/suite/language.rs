//! What expressions mean.

use terrane::{BlockPos, GenerateError, Grid, RangeError};

use crate::support::{generator, sample};

const NOISE: &str = "noise.n = { wavelength = 30, octaves = 3 }\n";

/// The value of `expression` at 2,3,-4.
fn value(expression: &str) -> f32 {
    sample(&generator(&format!("{NOISE}fields.density = '''{expression}'''"), 1), "density", [2, 3, -4], [1, 1, 1])[0]
}

fn row(fields: &str, from: i32, count: u32) -> Vec<f32> {
    sample(&generator(&format!("{NOISE}[fields]\n{fields}"), 1), "density", [from, 0, 0], [count, 1, 1])
}

#[test]
fn operators_and_functions_give_what_the_manual_says() {
    for (expression, expected) in [
        ("x + y * z", -10.0),
        ("x - y - z", 3.0),
        ("z / x / x", -1.0),
        ("-x * -(y + +1)", 8.0),
        ("1e1 + .5 + 2. + 1_000 # a comment\n + x", 1014.5),
        ("(x < y) + 2 * (x <= 2) + 4 * (x > 2) + 8 * (x >= 3) + 16 * (x == 2) + 32 * (x != 2)", 19.0),
        ("x + 1 == y and z < 0", 1.0),
        ("x > 0 or y > 9 and z > 9", 1.0),
        ("not x > y and not z", 1.0),
        ("if(x, 5, 6) + if(z, 10, 20) + if(x - 2, 100, 200)", 225.0),
        ("min(x, y, z) + 10 * max(x, y)", 26.0),
        ("abs(z) + floor(z / 3) + sqrt(x * 8)", 6.0),
        ("clamp(z, -1, 1) + 10 * clamp(y, -1, 1)", 9.0),
        ("lerp(10, 20, x)", 30.0),
        ("smoothstep(1, 5, x) + smoothstep(0, 1, y) + smoothstep(0, 1, z)", 1.15625),
        ("smoothstep(5, 1, x)", 0.84375),
        ("terrace(x + 10, 10, 0.5) + terrace(17.5 * x / 2, 10, 0.5)", 25.0),
        ("min_y + max_y + sea_level", 318.0),
        ("slope(3 * x + 4 * z) + slope(x, 8)", 6.0),
        ("interpolate(x * x + y * y, 4, 8)", 32.0),
        ("1 / (x - 2)", f32::INFINITY),
    ] {
        assert_eq!(value(expression), expected, "{expression}");
    }
}

#[test]
fn nan_and_signed_zeros_have_one_meaning() {
    assert_eq!(value("sqrt(z)").to_bits(), 0x7fc0_0000);
    assert_eq!(value("-sqrt(z)").to_bits(), 0x7fc0_0000);
    assert_eq!([value("min(sqrt(z), 1)"), value("max(sqrt(z), 1)"), value("clamp(sqrt(z), 5, 9)")], [1.0, 1.0, 5.0]);
    assert!(value("min(1, sqrt(z))").is_nan());
    assert_eq!(value("if(sqrt(z), 1, 2) + (sqrt(z) == sqrt(z))"), 2.0);
    assert_eq!(value("1 / min(0 * x, 0 * z)"), f32::NEG_INFINITY);
    assert!(value("n(x + sqrt(z), z + 1 / (x - 2))").abs() <= 1.0);
}

#[test]
fn a_spline_passes_through_its_knots_never_overshoots_and_is_level_beyond_them() {
    let curve = row("density = 'spline(x, 0: 10, 16: 12, 24: 90, 56: spline(z, -1: 0, 1: 40), 64: 20)'", -5, 80);
    assert_eq!([0, 5, 21, 29, 61, 69, 79].map(|index| curve[index]), [10.0, 10.0, 12.0, 90.0, 20.0, 20.0, 20.0]);
    assert!(curve[..30].is_sorted() && curve[29..].iter().rev().is_sorted());
}

#[test]
fn a_constant_offset_moves_a_noise_exactly() {
    assert_eq!(row("density = 'n(x + 123456789, z)'", 0, 50), row("density = 'n(x, z)'", 123_456_789, 50));
    assert_eq!(row("density = 'n(5 + x - 12, z)'", 7, 50), row("density = 'n(x, 0)'", 0, 50));
}

#[test]
fn a_field_can_hold_an_axis_plus_a_warp() {
    let through_field = row("density = 'n(bent, z)'\nbent = '9 * n(x, z) + x'", 999_999_000, 50);
    assert_eq!(through_field, row("density = 'n(x + 9 * n(x, z), z)'", 999_999_000, 50));
    assert!(through_field.windows(2).all(|pair| pair[0] != pair[1]));
}

#[test]
fn adding_a_noise_changes_no_other() {
    let with_more =
        generator(&format!("noise.a.wavelength = 5\n{NOISE}fields = {{ b = 'a(x, z)', density = 'n(x, z)' }}"), 1);
    assert_eq!(sample(&with_more, "density", [0; 3], [50, 1, 1]), row("density = 'n(x, z)'", 0, 50));
}

#[test]
fn a_noise_hides_a_function_of_its_name_so_a_new_function_breaks_no_world() {
    let world = generator("noise.max.wavelength = 9\nfields.density = 'max(x, z)'", 1);
    assert!(sample(&world, "density", [100, 0, 0], [50, 1, 1]).iter().all(|value| value.abs() <= 1.0));
}

#[test]
fn a_wavelength_for_each_axis_stretches_a_noise() {
    let text = "noise.n.wavelength = [400, 10, 40]\nfields.density = 'n(x, y, z)'";
    let [x, y, z] = [[40_000, 1, 1], [1, 1000, 1], [1, 1, 4000]].map(|size| {
        let crossings = |line: Vec<f32>| line.windows(2).filter(|pair| pair[0] * pair[1] < 0.0).count() as f64;
        (0..40).map(|seed| crossings(sample(&generator(text, seed), "density", [0; 3], size))).sum::<f64>()
    });
    assert!((x / y - 1.0).abs() < 0.1 && (z / y - 1.0).abs() < 0.1, "{x} {y} {z}");
}

#[test]
fn ridged_and_billow_fold_each_octave() {
    let [plain, ridged, billow] = ["fbm", "ridged", "billow"].map(|fractal| {
        let text = format!("noise.n = {{ wavelength = 30, fractal = '{fractal}' }}\nfields.density = 'n(x, z)'");
        sample(&generator(&text, 1), "density", [0; 3], [100, 1, 1])
    });
    assert_eq!(billow, plain.iter().map(|n| 2.0 * n.abs() - 1.0).collect::<Vec<_>>());
    assert_eq!(ridged, plain.iter().map(|n| 2.0 * (1.0 - n.abs()).powi(2) - 1.0).collect::<Vec<_>>());
}

#[test]
fn a_large_strided_sample_is_in_field_y_z_x_order() {
    let fields = generator("fields = { density = 'x + 1000 * z', up = 'y' }", 0).fields(&["up", "density"]).unwrap();
    let grid = Grid::with_step(BlockPos::new(-7, 5, 0), [301, 9, 299], 3).unwrap();
    let mut values = vec![0.0; 2 * 301 * 9 * 299];
    fields.sample(grid, &mut values).unwrap();
    let positions =
        || (0..9).flat_map(|y| (0..299).flat_map(move |z| (0..301).map(move |x| (3 * x - 7, 3 * y + 5, 3 * z))));
    let expected = positions().map(|(_, y, _)| y).chain(positions().map(|(x, _, z)| x + 1000 * z));
    assert!(values.iter().copied().eq(expected.map(|value| value as f32)));
    assert!(matches!(fields.sample(grid, &mut values[1..]), Err(GenerateError::Range(RangeError::BufferSize { .. }))));
}

#[test]
fn long_sums_and_long_chains_of_fields_need_no_deep_stack() {
    assert_eq!(value(&vec!["x"; 20_000].join(" + ")), 40_000.0);
    let chain: String = (0..20_000).map(|n| format!("f{n} = 'f{} + 1'\n", n + 1)).collect();
    assert_eq!(row(&format!("density = 'f0'\n{chain}f20000 = 'x'"), 5, 1), [20_005.0]);
}
