//! The binary with OpenCL drivers that work, are absent, or go wrong.

use std::fs;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use crate::shell::Shell;

const JOB: &str = "small.toml --radius 256 --seed 1 --threads 8";

/// Minutes of work, which `auto` wants a GPU for.
const LONG_JOB: &str = "small.toml --radius 32768 --seed 1 --threads 1";

pub static FAULTY_DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
    let library = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("faulty_driver_{}.so", std::process::id()));
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/faulty_driver/driver.rs");
    assert!(
        Command::new("rustc")
            .args(["--edition=2024", "--crate-type=cdylib", source, "-o"])
            .arg(&library)
            .status()
            .unwrap()
            .success()
    );
    library
});

fn with_opencl() -> Shell {
    Shell::new().with("TERRANE_OPENCL_LIBRARY", "libOpenCL.so.1")
}

/// The system's OpenCL device poses as a GPU with this fault.
fn with_gpu(fault: &str) -> Shell {
    Shell::new().with("TERRANE_OPENCL_LIBRARY", &*FAULTY_DRIVER).with("FAULT", fault)
}

#[track_caller]
fn check_auto_goes_on(shell: &Shell, reason: &str) {
    let mut auto = shell.command(&format!("generate {LONG_JOB} --out auto")).spawn().unwrap();
    let is_told = BufReader::new(auto.stderr.as_mut().unwrap()).lines().any(|line| line.unwrap().contains(reason));
    let goes_on = auto.try_wait().unwrap().is_none();
    auto.kill().and_then(|()| auto.wait()).unwrap();
    assert!(is_told && goes_on);
}

/// `auto` gives `reason` and goes on, `all` makes the right world on the CPU, and `gpu` fails with that reason.
#[track_caller]
fn check_fallback(shell: &Shell, reason: &str) {
    check_auto_goes_on(shell, reason);
    assert_eq!(
        shell.digest_of("all", &format!("{JOB} --device all")),
        shell.digest_of("cpu", &format!("{JOB} --device cpu"))
    );
    shell.fails(&format!("generate {JOB} --out gpu --device gpu"), 1, reason);
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn compare_names_the_place_and_the_values_of_a_mismatch() {
    let shell = with_gpu("sloppy after its test");
    fs::write(shell.path("w.toml"), "max_y = 0\nfields.density = 'x / 7 + z / 13 - y / 3'").unwrap();
    let report = shell.fails("compare w.toml --radius 8 --device gpu --json", 1, "density").json();
    let mismatch = &report["mismatch"];
    assert!(report["identical"] == false && ["x", "y", "z"].iter().all(|&axis| mismatch[axis].is_i64()), "{report}");
    assert!(mismatch["subject"].as_str().unwrap().contains("density"));
    assert_ne!(mismatch["values"][0].as_str().unwrap(), mismatch["values"][1].as_str().unwrap());
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn opencl_devices_write_the_same_world_as_the_cpu_alone_or_together() {
    let shell = with_opencl().with("POCL_DEVICES", "pthread pthread");
    let digests =
        ["cpu", "opencl", "1,2", "cpu,1,2"].map(|device| shell.digest_of(device, &format!("{JOB} --device {device}")));
    assert!(digests.iter().all(|digest| *digest == digests[0]), "{digests:?}");
    assert_eq!(shell.json("compare small.toml --center 999999968,-999999968 --radius 32")["identical"], true);
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn textures_meshes_and_volumes_are_the_same_on_any_devices_even_if_one_fails() {
    let (sound, dying) = (with_opencl(), with_gpu("dies").with("POCL_DEVICES", "pthread pthread"));
    for (job, file) in [
        ("texture --size 99x3000 --normal n.png", "a.png"),
        ("mesh --from -500,-8,0 --size 1000,48,9 --closed", "a.glb"),
        ("mesh --from -500,-8,0 --size 1000,48,9 --style heightfield", "a.glb"),
        ("volume --from -900,-8,0 --size 1900,20,20 --pixels 300x60", "a.png"),
    ] {
        let made = |shell: &Shell, device: &str| {
            shell.json(&format!("{job} small.toml --seed 1 --threads 4 --out {file} --device {device}"));
            fs::read(shell.path(file)).unwrap()
        };
        let expected = made(&sound, "cpu");
        assert!([made(&sound, "opencl"), made(&dying, "1,2")].iter().all(|found| *found == expected), "{job}");
    }
}

#[test]
#[ignore = "needs OpenCL"]
fn auto_starts_a_gpu_for_a_long_job_and_not_for_a_short_one() {
    let shell = with_gpu("none");
    shell.json("generate small.toml --radius 16 --out short");
    assert!(!shell.path("cache").exists());
    let mut long = shell.command(&format!("generate {LONG_JOB} --out long")).spawn().unwrap();
    // One entry is the self-test's, and the others are for the world.
    let is_built = || fs::read_dir(shell.path("cache")).is_ok_and(|entries| entries.count() >= 2);
    while !is_built() && long.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(20));
    }
    long.kill().and_then(|()| long.wait()).unwrap();
    assert!(is_built());
}

#[test]
#[ignore = "needs OpenCL"]
fn a_profile_has_the_times_of_a_devices_kernels_and_copies() {
    let report = with_opencl().json(&format!("generate {JOB} --out w --device opencl --profile"));
    for stage in [
        "upload",
        "fields per column: hills",
        "fields every 4x4x4 blocks: hills",
        "builders and caves",
        "compressing",
        "download",
    ] {
        let is_it = |it: &&serde_json::Value| it["stage"] == stage && it["device"] == report["devices"][0]["name"];
        let entry = report["profile"].as_array().unwrap().iter().find(is_it);
        assert!(entry.is_some_and(|entry| entry["seconds"].as_f64() > Some(0.0)), "{stage} in {report}");
    }
    assert_eq!(report["left_to_host"], 0);
}

#[test]
#[ignore = "needs OpenCL"]
fn a_gpu_with_little_memory_makes_its_batches_in_parts() {
    let (shell, job) = (with_gpu("none").with("MEBIBYTES", "128"), "small.toml --radius 384 --seed 1 --threads 2");
    assert_eq!(
        shell.digest_of("gpu", &format!("{job} --device gpu")),
        shell.digest_of("cpu", &format!("{job} --device cpu"))
    );
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn no_platform_no_device_and_no_gpu_fall_back() {
    check_fallback(&with_opencl().with("OCL_ICD_VENDORS", "/nonexistent"), "no platform");
    check_fallback(&with_opencl().with("POCL_DEVICES", "none"), "no device");
    check_fallback(&with_opencl(), "no OpenCL device is a GPU");
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_failed_build_shows_its_log() {
    let shell = with_gpu("build");
    check_fallback(&shell, "could not build the kernels");
    shell.fails("generate --out gpu --device gpu", 1, "expected");
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_gpu_with_other_arithmetic_is_not_trusted() {
    check_fallback(&with_gpu("flushes"), "flushes subnormal numbers");
    check_fallback(&with_gpu("sloppy"), "in its self-test");
}

/// For each file in `kernels/` that computes fields, and for the generated code, a change of one character.
const TYPOS: [&str; 9] = [
    "return a - b; => return a + b;",
    "point >> 15 => point >> 14",
    "site.offset.z * 0.5f => site.offset.z * 0.6f",
    "t * 6.0f - 15.0f => t * 6.0f - 14.0f",
    "1.0f) * 2.0f - 1.0f; => 1.0f) * 2.0f - 1.1f;",
    "turns + 0.25f => turns + 0.35f",
    "crest * crest * 2.0f => crest * crest * 3.0f",
    "z.high * width => z.high + width",
    "bits1 |= mask_bit( => bits1 &= mask_bit(",
];

fn with_every_kernel(shell: Shell) -> Shell {
    fs::write(shell.path("all.toml"), include_str!("every_kernel.toml")).unwrap();
    let (color, depth) = (png::ColorType::Grayscale, png::BitDepth::Eight);
    crate::inputs::write_png(&shell.path("hump.png"), [2, 1], color, depth, &[0, 255]);
    shell
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_kernel_that_is_compiled_wrongly_writes_nothing() {
    let chunks = TYPOS.map(|typo| (typo, "generate --radius 64 --out w", "its column at"));
    let others = [
        ("code, NORTH); => code, OTHER);", "generate --radius 64 --out w", "its chunk at"),
        ("blob.y)) + 1; => blob.y)) + 2;", "generate --radius 64 --out w", "its chunk at"),
        ("corner + along * share => corner - along * share", "mesh --radius 8 --out a.glb", "its triangles"),
        ("return divide3(scaled, => return divide3(-scaled,", "mesh --radius 8 --out a.glb", "its triangles"),
        ("dimming[0] - view => dimming[0] + view", "volume --radius 8 --pixels 20 --out a.png", "its pixels"),
        ("return a - b; => return a + b;", "texture --size 8 --out a.png", "its value at"),
    ];
    for (typo, job, reason) in chunks.into_iter().chain(others) {
        let shell = with_every_kernel(with_gpu("none").with("TYPO", typo));
        shell.fails(&format!("{job} all.toml --seed 1 --device gpu"), 1, reason);
        let written = ["w/regions/0.0.region", "a.glb", "a.png"];
        assert!(written.iter().all(|name| !shell.path(name).exists()), "{typo}");
    }
    check_fallback(&with_gpu("none").with("TYPO", TYPOS[8]), "differs from the CPU's");
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_gpu_that_goes_wrong_in_mid_run_leaves_no_chunk_of_its_own() {
    let shell = with_gpu("goes wrong");
    shell.fails("generate small.toml --radius 1024 --seed 1 --out w --device gpu", 1, "differs from the CPU's");
    assert_eq!(shell.fails("verify w --json", 1, "lacks").json()["chunks"], 0);
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_command_that_fails_on_the_device_is_reported_at_once_with_its_code() {
    let shell = with_gpu("commands fail").with("TERRANE_DEVICE_TIMEOUT", "100000");
    shell.fails(&format!("generate {JOB} --out w --device gpu"), 1, "CL_OUT_OF_RESOURCES (-5)");
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_gpu_that_fails_in_mid_run_hands_its_batches_to_another() {
    // With fewer regions, the fault would come after the last of them.
    const JOB: &str = "small.toml --radius 528 --seed 1 --threads 8";
    let shell = with_gpu("dies").with("POCL_DEVICES", "pthread pthread");
    let finished = shell.run(&format!("generate {JOB} --out two --device 1,2"));
    assert!(finished.code == Some(0) && finished.stderr.contains("CL_OUT_OF_RESOURCES"), "{finished:?}");
    assert_eq!(shell.digest("two"), shell.digest_of("cpu", &format!("{JOB} --device cpu")));
    shell.fails(&format!("generate {JOB} --out one --device 1"), 1, "CL_OUT_OF_RESOURCES");
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_gpu_that_runs_out_of_memory_or_stops_answering_leaves_its_work_to_the_cpu() {
    const JOB: &str = "small.toml --radius 1024 --seed 1 --threads 1";
    let expected = Shell::new().digest_of("w", JOB);
    let silent = "not answered for 4 s";
    for (fault, timeout, reason) in
        [("no memory", "60", "ALLOCATION_FAILURE"), ("stalls", "4", silent), ("hangs", "4", silent)]
    {
        // The kernels are built first, so that the timeout need not cover that.
        let shell = with_gpu("none");
        shell.json("generate small.toml --radius 64 --out warm --device gpu");
        let shell = shell.with("FAULT", fault).with("TERRANE_DEVICE_TIMEOUT", timeout);
        shell.fails(&format!("generate {JOB} --out w --device gpu"), 1, reason);
        check_auto_goes_on(&shell, reason);
        assert_eq!(shell.digest_of("w", &format!("{JOB} --device all")), expected);
        shell.json("sample small.toml --field density --from 0,0,0 --size 512,48,512 --out a.npy --device all");
    }
}

#[test]
#[ignore = "needs PoCL as the only OpenCL driver"]
fn a_driver_that_hangs_while_it_starts_is_given_up() {
    check_auto_goes_on(&with_gpu("build hangs").with("TERRANE_DEVICE_TIMEOUT", "1"), "not answered for 10 s");
}

#[test]
#[ignore = "needs OpenCL"]
fn compiled_kernels_are_reused_for_any_seed_and_rebuilt_when_damaged() {
    let shell = with_opencl();
    let generate =
        |seed| shell.digest_of(&format!("w{seed}"), &format!("small.toml --radius 16 --seed {seed} --device opencl"));
    let entries = || {
        let entries = fs::read_dir(shell.path("cache")).unwrap().map(|entry| entry.unwrap());
        entries
            .map(|entry| (entry.path(), std::os::unix::fs::DirEntryExt::ino(&entry)))
            .collect::<std::collections::BTreeMap<_, _>>()
    };
    generate(1);
    let built = entries();
    assert_eq!(built.len(), 3, "the self-test, the world's fields, and the columns of any world");
    assert_eq!(generate(2), shell.digest_of("cpu", "small.toml --radius 16 --seed 2 --device cpu"));
    assert_eq!(entries(), built, "no entry was written again");

    built.keys().for_each(|path| fs::write(path, [7; 100]).unwrap());
    generate(3);
    assert!(built.keys().all(|path| fs::metadata(path).unwrap().len() > 100));
}

/// Oclgrind checks each access to memory. It rounds as it should but does not say so, so the faulty driver says it instead.
#[test]
#[ignore = "needs Oclgrind"]
fn oclgrind_finds_no_fault_in_the_kernels() {
    let mut shell = with_every_kernel(with_gpu("boasts"))
        .with("OCL_ICD_VENDORS", "/usr/lib/oclgrind/liboclgrind-rt-icd.so")
        .with("OCLGRIND_CHECK_API", "1")
        .with("OCLGRIND_DATA_RACES", "1")
        .with("TERRANE_DEVICE_TIMEOUT", "600");
    for (job, file, fault) in [
        // Each launch of a trial makes bytes or runs, and the hut is left to the host.
        ("export --format npy --from -9,-3,999999990 --size 3,40,3", "a.npy", "boasts"),
        ("sample --field height,density,caves --from -999999999,-7,5 --size 5,3,2 --step 7", "a.npy", "boasts"),
        ("mesh --field perlin(x,y,z) --from 0,0,0 --size 3,4,2 --step 3 --closed --ramp 000,fff", "a.glb", "boasts"),
        ("volume --field perlin(x,y,z) --from 0,0,0 --size 3,4,2 --step 3 --pixels 9", "a.png", "boasts"),
        ("volume --field perlin(x,y,z) --from 0,0,0 --size 3,4,2 --step 3 --pixels 9", "a.png", "boasts, no images"),
    ] {
        shell = shell.with("FAULT", fault);
        let [expected, found] = ["cpu", "oclgrind"].map(|device| {
            let finished = shell.run(&format!("{job} all.toml --seed 1 --out {file} --quiet --device {device}"));
            assert!(finished.code == Some(0) && finished.stderr.is_empty(), "{}", finished.stderr);
            fs::read(shell.path(file)).unwrap()
        });
        assert!(found == expected, "{job}");
    }
}
