//! The commands, on a machine without OpenCL.

use std::fs;
use std::process::Child;
use std::process::Command;
use std::time::Duration;

use serde_json::json;
use terrane::BlockPos;

use crate::shell::{Finished, Shell};
use crate::support::{SMALL, chunks, generator, sample, square};

/// A NumPy file's header and data.
fn npy(shell: &Shell, name: &str) -> (String, Vec<u8>) {
    let bytes = fs::read(shell.path(name)).unwrap();
    let end = 10 + usize::from(u16::from_le_bytes([bytes[8], bytes[9]]));
    assert!(bytes.starts_with(b"\x93NUMPY\x01\x00") && end % 64 == 0 && bytes[end - 1] == b'\n');
    (String::from_utf8(bytes[10..end].to_vec()).unwrap().trim().into(), bytes[end..].to_vec())
}

#[test]
fn generate_reports_its_work_and_verify_agrees() {
    let shell = Shell::new();
    let report = shell.json("generate --out w --center -100,-200 --radius 2c --seed -5");
    assert_eq!(
        [&report["seed"], &report["chunks"], &report["generated"]],
        [&json!("18446744073709551611"), &json!(25), &json!(25)]
    );
    assert_eq!(report["devices"][0]["chunks"], 25);
    assert!(report["bytes"].as_u64() > Some(1000) && report["seconds"].as_f64() > Some(0.0));
    let found = shell.json("verify w");
    assert_eq!([&found["chunks"], &found["missing"], &found["damaged"]], [&json!(25), &json!(0), &json!([])]);
}

#[test]
fn a_folder_remembers_its_world_and_its_random_seed() {
    let shell = Shell::new();
    let first = shell.run("generate small.toml --out w --radius 16 --json");
    let seed = first.json()["seed"].as_str().unwrap().to_owned();
    assert!(first.stderr.contains(&seed));
    assert_eq!(
        shell.digest_of("w", "--radius 32"),
        shell.digest_of("once", &format!("small.toml --radius 32 --seed {seed}"))
    );
    assert_ne!(shell.json("generate small.toml --out other --radius 16")["seed"], seed);
    shell.fails("generate overworld --out w", 1, "holds another world");
}

#[test]
fn a_dry_run_shows_bounds_count_and_size_and_writes_nothing() {
    let shell = Shell::new();
    let planned = shell.run("generate small.toml --out w --radius 0.5r --seed 1 --dry-run --json");
    assert!(planned.stderr.contains("blocks x -256 to 255 and z -256 to 255\n1,024 chunks"), "{planned:?}");
    assert!(!shell.path("w").exists());
    let ratio = planned.json()["estimated_bytes"].as_f64().unwrap()
        / shell.json("generate small.toml --out w --seed 1")["bytes"].as_f64().unwrap();
    assert!((0.7..1.4).contains(&ratio), "{ratio}");
}

#[test]
fn an_area_that_cannot_fit_the_disk_is_refused_before_anything_is_written() {
    let shell = Shell::new();
    shell.fails("generate --out w --radius 900000k", 1, "free");
    shell.fails("export --format npy --out w --radius 900000k", 1, "free");
    assert!(!shell.path("w").exists());
}

#[test]
fn bad_input_names_its_cause() {
    let shell = Shell::new();
    fs::write(shell.path("bad.toml"), SMALL.replace("height - y", "heigth - y")).unwrap();
    fs::write(shell.path("utf16.toml"), b"\xff\xfea\0").unwrap();
    for (line, code, message) in [
        ("check bad.toml", 2, "bad.toml:12:12"),
        ("check absent.toml", 2, "cannot read absent.toml"),
        ("check utf16.toml", 2, "UTF-8"),
        ("check overwrold", 2, "did you mean `overworld`?"),
        ("presets nothing", 2, "no preset"),
        ("generate --out w --radius 0", 2, "at least 1"),
        ("generate --out w --radius -5", 2, "at least 1"),
        ("generate --out w --radius 5m", 2, "64c"),
        ("generate --out w --center 1,2,3", 2, "they are 1,3"),
        ("generate --out w --center 1", 2, "2 whole numbers"),
        ("generate --out w --center 999999999,0", 2, "past the limit"),
        ("generate --out w --center 4294967296,0", 2, "past the limit"),
        ("generate --out w --seed 18446744073709551616", 2, "64 bits"),
        ("generate --out w --threads 0", 2, "from 1 to 1024"),
        ("generate --out w --device tpu", 2, "does not name exactly one device"),
        ("generate --out w --device 7", 2, "does not name exactly one device"),
        ("generate --out .", 1, "neither a saved world nor an empty folder"),
        ("generate --out small.toml", 1, "neither a saved world nor an empty folder"),
        ("generate --out small.toml/w", 1, "small.toml"),
        ("map small.toml --out small.toml", 2, "must end in .png"),
        ("check small", 2, "did you mean `small.toml`?"),
        ("locate small.toml", 2, "say what to find"),
        ("verify .", 1, "not a saved world"),
        ("verify absent", 1, "cannot open absent"),
        ("sample --field hieght --from 0,0,0 --size 1,1,1 --out w", 2, "did you mean `height`?"),
        ("sample --field height --from 0,0,0 --size 1,0,1 --out w", 2, "size must be at least 1"),
        ("sample --field height --from 0,0,0 --size 1,1,1 --out absent/w", 1, "cannot write absent/w"),
        ("export --format npy --out . --radius 1", 1, "not a plain file"),
        ("export --format npy --out w --shape circle", 2, "square"),
        ("export --format npy --out w --from 0,0,0 --size 1,1,1 --radius 5", 2, "cannot be used with"),
    ] {
        assert_eq!(shell.fails(line, code, message).stdout, "");
    }
    assert!(!shell.path("w").exists());
    assert_eq!(fs::read_to_string(shell.path("small.toml")).unwrap(), SMALL);
}

#[test]
fn a_camera_inside_rock_gets_a_warning() {
    let (shell, job) = (Shell::new(), "render flat --size 2x2 --distance 16 --out a.png --from");
    shell.fails(&format!("{job} 0,10,0"), 0, "the camera is inside `stone`");
    assert!(!shell.run(&format!("{job} 0,64,0")).stderr.contains("warning"));
}

#[test]
fn without_opencl_auto_says_why_it_is_on_the_cpu_and_gpu_fails() {
    let shell = Shell::new();
    let finished = shell.run("generate small.toml --out w --radius 16");
    assert!(
        finished.code == Some(0) && finished.stderr.contains("Using CPU") && finished.stderr.contains("OpenCL"),
        "{finished:?}"
    );
    assert_eq!(shell.run("generate --out w --quiet").stderr, "");
    shell.fails("generate --out gpu --device gpu", 1, "--device cpu");
    shell.fails("compare", 1, "--device reference");
    assert!(!shell.path("gpu").exists());
    assert_eq!(shell.json("devices")["devices"].as_array().unwrap().len(), 1);
    assert_eq!(shell.json("compare small.toml --radius 16 --device reference")["identical"], true);
}

#[test]
fn verify_lists_damaged_chunks_and_says_how_to_mend_them() {
    let shell = Shell::new();
    let sound = shell.digest_of("w", "small.toml --radius 16 --seed 1");
    let path = shell.path("w/regions/-1.0.region");
    let mut bytes = fs::read(&path).unwrap();
    *bytes.last_mut().unwrap() ^= 1;
    fs::write(&path, bytes).unwrap();
    assert_eq!(shell.fails("verify w --json", 1, "--repair").json()["damaged"], json!([{ "x": -1, "z": 0 }]));
    fs::remove_file(path).unwrap();
    assert_eq!(shell.fails("verify w --json", 1, "terrane generate --out w`").json()["missing"], 1);
    assert_eq!(shell.digest_of("w", ""), sound);
}

/// Starts a long run, and returns once it has saved a region.
fn under_way(shell: &Shell) -> Child {
    let mut command = shell.command("generate small.toml --out w --radius 1536 --seed 1 --threads 1 --json");
    #[cfg(unix)]
    #[allow(unsafe_code, reason = "a script's background jobs ignore Ctrl-C, and would pass that on")]
    // SAFETY: `signal` is async-signal-safe.
    unsafe {
        std::os::unix::process::CommandExt::pre_exec(&mut command, || {
            libc::signal(libc::SIGINT, libc::SIG_DFL);
            Ok(())
        });
    }
    let child = command.spawn().unwrap();
    while !shell.path("w/regions/0.0.region").exists() {
        std::thread::sleep(Duration::from_millis(1));
    }
    child
}

#[test]
fn killing_and_resuming_equals_one_run() {
    let shell = Shell::new();
    let mut child = under_way(&shell);
    child.kill().unwrap();
    child.wait().unwrap();
    assert_eq!(shell.fails("verify w --json", 1, "lacks").json()["damaged"], json!([]));
    assert_eq!(shell.digest_of("w", ""), shell.digest_of("once", "small.toml --radius 1536 --seed 1"));
}

#[test]
#[cfg(unix)]
fn ctrl_c_saves_what_was_made_and_says_how_to_resume() {
    let shell = Shell::new();
    let child = under_way(&shell);
    assert!(
        std::process::Command::new("sh").args(["-c", &format!("kill -INT {}", child.id())]).status().unwrap().success()
    );
    let output = child.wait_with_output().unwrap();
    assert!(
        output.status.code() == Some(1) && String::from_utf8_lossy(&output.stderr).contains("to resume"),
        "{output:?}"
    );
    let report: serde_json::Value = serde_json::from_slice(&output.stdout).unwrap();
    let found = shell.fails("verify w --json", 1, "lacks").json();
    assert_eq!([&found["chunks"], &found["missing"]], [&report["generated"], &report["missing"]]);
}

#[test]
fn a_printed_preset_is_the_same_world() {
    let shell = Shell::new();
    assert_eq!(shell.json("presets")["presets"][0]["name"], "realm");
    fs::write(shell.path("mine.toml"), shell.run("presets realm").stdout).unwrap();
    assert_eq!(shell.json("check mine.toml"), shell.json("check realm"));
    assert_eq!(shell.digest_of("a", "mine.toml --radius 16 --seed x"), shell.digest_of("b", "--radius 16 --seed x"));
}

#[test]
fn sample_writes_fields_in_field_y_z_x_order() {
    let shell = Shell::new();
    shell.json("sample small.toml --seed 1 --field height,density --from -70,-3,-9 --size 300,11,200 --out f.npy");
    let (header, data) = npy(&shell, "f.npy");
    assert_eq!(header, "{'descr': '<f4', 'fortran_order': False, 'shape': (2, 11, 200, 300)}");
    let expected =
        ["height", "density"].map(|field| sample(&generator(SMALL, 1), field, [-70, -3, -9], [300, 11, 200])).concat();
    assert!(expected.into_iter().flat_map(f32::to_le_bytes).eq(data));
}

#[test]
fn an_unaligned_export_equals_the_same_cut_from_whole_chunks() {
    let shell = Shell::new();
    let made = chunks(&generator(SMALL, 1), square(0, 0, 64));
    let positions = (-9..41).flat_map(|y| (-37..4).flat_map(move |z| (-19..18).map(move |x| BlockPos::new(x, y, z))));
    let ids = positions.map(|position| made[&position.chunk()].block(position).map_or(0, |block| block.index() as u16));
    let expected: Vec<_> = ids.flat_map(u16::to_le_bytes).collect();
    // The saved world holds only some of the box.
    shell.json("generate small.toml --seed 1 --out w --radius 16");
    for world in ["small.toml --seed 1", "w"] {
        let report = shell.json(&format!("export {world} --format npy --from -19,-9,-37 --size 37,50,41 --out b.npy"));
        assert_eq!(report["blocks"], json!(["air", "stone", "water"]));
        assert!(
            npy(&shell, "b.npy")
                == ("{'descr': '<u2', 'fortran_order': False, 'shape': (50, 41, 37)}".into(), expected.clone())
        );
    }
    assert_eq!(shell.json("export w --format npy --radius 20 --out b.npy")["shape"], json!([48, 64, 64]));
}

#[test]
#[ignore = "needs python3 with NumPy"]
fn numpy_reads_the_arrays() {
    let shell = Shell::new();
    fs::write(shell.path("ramp.toml"), "fields.density = 'x + 10 * z - y'").unwrap();
    shell.json("sample ramp.toml --field density --from 0,0,0 --size 4,3,2 --step 2 --out f.npy");
    shell.json("export ramp.toml --format npy --from 0,0,0 --size 4,3,2 --out b.npy");
    let script = "import numpy as n; f, b = n.load('f.npy'), n.load('b.npy'); print(f.shape, f[0, 2, 1, 3], b.dtype, b[2, 0].tolist())";
    let output =
        std::process::Command::new("python3").args(["-c", script]).current_dir(shell.path("")).output().unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stdout).trim(), "(1, 3, 2, 4) 22.0 uint16 [2, 2, 2, 1]", "{output:?}");
}

#[test]
fn locate_finds_the_spawn_and_biomes() {
    let shell = Shell::new();
    let feet = crate::support::preset("overworld", 1).spawn().unwrap();
    assert_eq!(shell.run("locate overworld spawn --seed 1").stdout.trim(), feet.to_string());
    let found = shell.json("locate overworld desert --seed 1 --center 100000,0");
    assert!(found["biome"] == "desert" && found["x"].as_i64() > Some(80_000), "{found}");
    shell.fails("locate dessert", 2, "desert");
    fs::write(shell.path("sea.toml"), "fields.density = 0\n[biomes]\nland.where = 0\nsea = {}").unwrap();
    shell.fails("locate sea.toml spawn", 1, "no dry ground");

    shell.run("generate overworld --seed 1 --radius 16 --center 9000,0 --out far");
    assert!(shell.run("locate far spawn").stderr.contains("outside the areas"));
    shell.run(&format!("generate far --radius 16 --center {},{} --out far", feet.x, feet.z));
    assert!(!shell.run("locate far spawn").stderr.contains("outside the areas"));
    shell.fails("locate sea.toml land", 1, "found no `land`");
}

#[test]
#[ignore = "needs pngcheck"]
fn pngcheck_accepts_the_pictures() {
    let shell = Shell::new();
    for (command, size) in [
        ("map --radius 50k --size 100", "100x100"),
        ("map --layer biomes --radius 20", "40x40"),
        ("map --layer slice --radius 100 --size 50", "50x384"),
        ("render --size 33x17 --distance 50", "33x17"),
    ] {
        shell.json(&format!("{command} --out p.png"));
        let output = std::process::Command::new("pngcheck").arg(shell.path("p.png")).output().unwrap();
        assert!(output.status.success() && String::from_utf8_lossy(&output.stdout).contains(size), "{output:?}");
    }
}

#[test]
fn a_picture_never_replaces_the_image_that_its_world_is_drawn_from() {
    let shell = Shell::new();
    crate::inputs::write_png(&shell.path("h.png"), [1, 1], png::ColorType::Grayscale, png::BitDepth::Eight, &[9]);
    fs::write(shell.path("drawn.toml"), "inputs.h.file = 'h.png'\nfields.density = 'h - y'").unwrap();
    shell.fails("map drawn.toml --out ./h.png", 2, "own files");
}

#[test]
#[ignore = "needs bash"]
fn bash_completes_commands_flags_and_choices() {
    let shell = Shell::new();
    fs::write(shell.path("terrane.bash"), shell.run("completions bash").stdout).unwrap();
    for (words, completed) in [
        ("gen", "generate"),
        ("map ove", "overworld"),
        ("map --device g", "gpu"),
        ("map --lay", "--layer"),
        ("export --format lu", "luanti"),
    ] {
        let script = format!(
            "source terrane.bash; COMP_WORDS=(terrane {words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
            _terrane terrane ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        let finished = Finished::of(Command::new("bash").args(["-c", &script]).current_dir(shell.path("")));
        assert_eq!(finished.stdout.trim(), completed, "{finished:?}");
    }
}

#[test]
fn a_world_that_was_saved_far_from_the_origin_is_shown_there() {
    let shell = Shell::new();
    shell.json("generate small.toml --center 5000,-5000 --radius 16 --out w");
    for (line, x) in [
        ("map w --radius 8 --out a.png", 4992),
        ("map w --radius 8 --center 0,0 --out a.png", -8),
        ("texture w --size 16 --out a.png", 4992),
        ("render w --size 4 --distance 20 --out a.png", 5000),
        ("mesh w --radius 8 --out a.glb", 4992),
    ] {
        assert_eq!(shell.json(line)["from"][0], x, "{line}");
    }
}

#[test]
fn size_counts_samples_or_cells_and_a_list_of_fields_can_hold_calls() {
    let (shell, place) = (Shell::new(), "small.toml --from 0,0,0 --size 4,4,4 --step 2");
    let sampled = shell.json(&format!("sample {place} --field min(height,9),caves --out a.npy"));
    assert_eq!([&sampled["fields"], &sampled["shape"]], [&json!(["min(height,9)", "caves"]), &json!([2, 4, 4, 4])]);
    assert_eq!(shell.json(&format!("mesh {place} --out a.glb"))["cells"], json!([4, 4, 4]));
}
