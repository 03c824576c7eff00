//! Text as people type and paste it gives the value that they mean, or a refusal that names the cause.

use std::fs;

use serde_json::Value;
use terrane::{SavedWorld, World};

use crate::inputs::write_png;
use crate::mistakes::refused;
use crate::shell::{Finished, Shell};

fn run(shell: &Shell, line: &str, flag: &str, value: &str) -> Finished {
    Finished::of(shell.command(line).args([flag, value, "--json"]))
}

#[test]
fn flags_take_pasted_numbers() {
    let shell = Shell::new();
    let json = |flag, value| -> Value { run(&shell, "texture flat --size 2 --out a.png", flag, value).json() };
    let corner = |value| json("--center", value)["from"].clone();
    for pasted in ["−100,200", "(–100, 200)", "-100 200", "\u{200e}-100\u{a0}/\u{a0}200", "－１００，２００"]
    {
        assert_eq!(corner(pasted), corner("-100,200"), "{pasted}");
    }
    assert_eq!(corner("1,500"), serde_json::json!([0, 499]));
    assert_eq!(json("--seed", "−5")["seed"], json("--seed", "-5")["seed"]);
    assert_eq!(run(&shell, "render flat --size 2x2 --distance 16 --out a.png", "--heading", "−35").code, Some(0));
    assert_eq!(run(&shell, "generate flat --dry-run --out w", "--radius", "1.024k").json()["chunks"], 16_384);
}

#[test]
fn flags_refuse_numbers_with_separators_between_their_thousands() {
    let shell = Shell::new();
    for (flag, value, meant) in [
        ("--radius", "2.000", "2000"),
        ("--radius", "2,000", "2000"),
        ("--radius", "2\u{202f}000", "2000"),
        ("--center", "10,000", "10000"),
        ("--center", "1,200 500", "1200"),
        ("--center", "1.000,2.000", "1000"),
        ("--size", "1.024", "1024"),
        ("--seed", "1,234,567", "1234567"),
    ] {
        let Finished { code, stderr, .. } = run(&shell, "map flat --out a.png", flag, value);
        assert!(code == Some(2) && stderr.contains("two ways") && stderr.contains(meant), "{value}: {stderr}");
    }
    shell.fails("generate flat --out w —radius 5", 2, "write `--radius` with the keyboard's hyphens");
}

#[test]
fn world_files_name_what_was_pasted_or_misplaced() {
    for (text, help) in [
        ("sea_level = ▸−5", "keyboard's minus"),
        ("description = ▸“hills”", "write the keyboard's `\"`"),
        ("sea_level▸\u{a0}= 5", "no-break"),
        ("fields.a = '1 +▸\u{200b} 2'", "invisible character U+200B"),
        ("fields.a = '▸（1)'", "write the keyboard's `(`"),
        ("fields.a = ▸'min(x, 10,000)'", "write 10000 without"),
        ("max_y = 1▸,000", "write 1000"),
        ("noise.n.wavelength = ▸2.000", "write 2000 or 2"),
        ("inputs.a.file = \"maps\\▸height.png\"", "write a path with `/`"),
        ("inputs.a.file = ▸\"maps\\north.png\"", "write a path with `/`"),
        ("[noise.n]\nwavelength = 9\n▸sea_level = 90", "belongs at the top"),
        ("[blocks]\nmax_y = ▸90", "belongs at the top"),
    ] {
        refused(&format!("fields.density = 0\n{text}"), help);
    }
    World::parse(
        "noise.n = { wavelength = 200.000, lacunarity = 2.000 }\nfields.density = 'min(1,\u{a0}0.5) # 10,000'",
    )
    .unwrap();
}

#[test]
fn a_save_goes_on_with_a_number_that_would_now_be_questioned() {
    let shell = Shell::new();
    fs::write(shell.path("w.toml"), "max_y = 20\nfields.density = 1").unwrap();
    shell.json("generate w.toml --radius 8 --out w");
    let mut manifest: Value = serde_json::from_slice(&fs::read(shell.path("w/world.json")).unwrap()).unwrap();
    let text = "max_y = 20.000\nfields.density = 1";
    (manifest["world"], manifest["checksum"]) = (text.into(), crc32fast::hash(text.as_bytes()).into());
    fs::write(shell.path("w/world.json"), manifest.to_string()).unwrap();
    assert_eq!(SavedWorld::open(shell.path("w")).unwrap().world().heights(), -64..=20);
}

#[test]
fn an_image_is_found_however_its_path_is_written() {
    let shell = Shell::new();
    fs::create_dir(shell.path("ho\u{308}hen")).unwrap();
    write_png(
        &shell.path("ho\u{308}hen/cafe\u{301}.png"),
        [1, 1],
        png::ColorType::Grayscale,
        png::BitDepth::Eight,
        &[9],
    );
    for name in ["höhen/café.png", "ho\u{308}hen\\cafe\u{301}.png", ".\\höhen\\café.png"] {
        fs::write(shell.path("w.toml"), format!("inputs.a.file = '{name}'\nfields.density = 'a'")).unwrap();
        shell.json("check w.toml");
    }
}
