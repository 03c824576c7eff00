//! `sin`, `exp` and their like, against the standard library's in `f64`.

use std::f32::consts::{FRAC_PI_4, PI};

use terrane::Generator;

use crate::support::{generator, sample};

const INFINITY: f32 = f32::INFINITY;

fn world() -> Generator {
    // `u` and `v` go from −1 to 1.
    generator("fields = { density = 0, u = 'x / 500', v = 'z / 100', zero = '0 * x' }", 0)
}

/// The error may be 1e-5, and so much of the true value if that is greater than `floor`.
#[track_caller]
fn check(call: &str, [a, b]: [&str; 2], floor: f64, truth: impl Fn(f64, f64) -> f64) {
    let call = call.replace('A', &format!("({a})")).replace('B', &format!("({b})"));
    let [a, b, found] = [a, b, &call].map(|expression| sample(&world(), expression, [-500, 0, -100], [1001, 1, 201]));
    for ((&a, &b), &found) in a.iter().zip(&b).zip(&found) {
        let expected = truth(a.into(), b.into());
        assert!((f64::from(found) - expected).abs() <= 1e-5 * expected.abs().max(floor), "{call} at {a}, {b}: {found}");
    }
}

#[test]
fn each_is_accurate_over_its_stated_range() {
    for angle in ["7 * u + v / 100", "400000 * u + 3 * v"] {
        check("sin(A)", [angle, "0"], 1.0, |a, _| a.sin());
        check("cos(A)", [angle, "0"], 1.0, |a, _| a.cos());
    }
    check("atan2(A, B)", ["u + 0", "v + 0"], 1.0, f64::atan2);
    check("atan2(A, B)", ["exp(80 * u)", "-exp(80 * v)"], 1.0, f64::atan2);
    check("exp(A)", ["87 * u + v / 10", "0"], 0.0, |a, _| a.exp());
    check("log(A)", ["exp(95 * u - 7 + v / 10)", "0"], 0.0, |a, _| a.ln());
    check("log(A)", ["1 + u / 100", "0"], 0.0, |a, _| a.ln());
    check("pow(A, B)", ["exp(4.6 * u)", "5 * v"], 0.0, f64::powf);
    check("pow(A, B)", ["1 + u / 1000", "20000 * v"], 0.0, f64::powf);
    check("pow(A, B)", ["-2 - u", "floor(20 * v)"], 0.0, f64::powf);
    for whole in ["-64", "-3", "0", "1", "2", "7", "64"] {
        check("pow(A, B)", ["1.5 + u", whole], 0.0, f64::powf);
    }
    check("mod(A, B)", ["99999 * u", "1.001 + v * 0.98"], 1.0, f64::rem_euclid);
    check("mod(A, B)", ["777.7 * u", "-1.1 - v"], 1.0, |a, b| -(-a).rem_euclid(-b));
    check("mod(A, B)", ["floor(4000000 * u)", "floor(102 + 100 * v)"], 0.0, f64::rem_euclid);
    check("round(A)", ["250 * u + v * v", "0"], 0.0, |a, _| a.round());
}

#[test]
fn every_edge_value_is_the_documented_one() {
    let cases = [
        ("sin(0)", 0.0),
        ("cos(0)", 1.0),
        ("abs(sin(1e30)) <= 1", 1.0),
        ("sin(INF)", f32::NAN),
        ("cos(NAN)", f32::NAN),
        ("atan2(0, 0)", 0.0),
        ("atan2(0, -1)", PI),
        ("atan2(INF, INF)", FRAC_PI_4),
        ("atan2(NAN, 1)", f32::NAN),
        ("atan2(1, NAN)", f32::NAN),
        ("exp(0)", 1.0),
        ("exp(89)", INFINITY),
        ("exp(-INF)", 0.0),
        ("exp(NAN)", f32::NAN),
        ("log(1)", 0.0),
        ("log(0)", -INFINITY),
        ("log(INF)", INFINITY),
        ("log(-1)", f32::NAN),
        ("pow(0, 0)", 1.0),
        ("pow(NAN, 0)", 1.0),
        ("pow(1, INF)", 1.0),
        ("pow(0, 0.5)", 0.0),
        ("pow(0, -1)", INFINITY),
        ("pow(2, 10)", 1024.0),
        ("pow(-2, 3)", -8.0),
        ("pow(-8, 0.5)", f32::NAN),
        ("pow(0.5, INF)", 0.0),
        ("mod(-1, 4)", 3.0),
        ("mod(1, -4)", -3.0),
        ("mod(-1e-30, 4) < 4", 1.0),
        ("mod(1, 0)", f32::NAN),
        ("mod(INF, 2)", f32::NAN),
        ("round(-2.5)", -3.0),
        ("round(0.49999997)", 0.0),
        ("round(INF)", INFINITY),
        ("pi", PI),
    ];
    for (call, expected) in cases {
        let folded = call.replace("INF", "(1 / 0)").replace("NAN", "(0 / 0)");
        for text in [folded.replace(", ", " + zero, zero + ").replacen('(', "(zero + ", 1), folded] {
            let found = sample(&world(), &text, [1; 3], [1; 3])[0];
            assert!(found == expected || (found.is_nan() && expected.is_nan()), "{text} is {found}");
        }
    }
}

#[test]
fn a_world_that_has_its_own_use_for_a_new_name_keeps_it() {
    let text = "noise.sin.wavelength = 9\nfields = { density = 'pi + water_level', pi = 3, water_level = 200, s = 'sin(x, z)' }";
    let generator = generator(text, 0);
    assert_eq!(sample(&generator, "density", [0; 3], [1; 3]), [203.0]);
    assert_eq!(generator.water_level(terrane::ColumnPos::new(0, 0)), Ok(63));
}
