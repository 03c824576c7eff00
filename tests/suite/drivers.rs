//! The binary with OpenCL drivers that work, are absent, or go wrong.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use crate::shell::Shell;

const JOB: &str = "small.toml --radius 256 --seed 1 --threads 8";

static FAULTY_DRIVER: LazyLock<PathBuf> = LazyLock::new(|| {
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

/// `auto` makes the right world on the CPU and gives `reason`, and `gpu` fails with it.
#[track_caller]
fn check_fallback(shell: &Shell, reason: &str) -> serde_json::Value {
    let finished = shell.run(&format!("generate {JOB} --out auto --json"));
    assert!(finished.code == Some(0) && finished.stderr.contains(reason), "{finished:?}");
    assert_eq!(shell.digest("auto"), shell.digest_of("cpu", &format!("{JOB} --device cpu")));
    shell.fails(&format!("generate {JOB} --out gpu --device gpu"), 1, reason);
    finished.json()
}

#[test]
#[ignore = "needs OpenCL"]
fn opencl_writes_the_same_world_as_the_cpu_alone_or_beside_it() {
    let shell = with_opencl();
    let [cpu, opencl, both] =
        ["cpu", "opencl", "cpu,1"].map(|device| shell.digest_of(device, &format!("{JOB} --device {device}")));
    assert!(cpu == opencl && cpu == both);
    assert_eq!(shell.json("compare small.toml --center 999999968,-999999968 --radius 32")["identical"], true);
}

#[test]
#[ignore = "needs OpenCL"]
fn auto_takes_a_gpu_that_passes() {
    let devices = with_gpu("none").json(&format!("generate {JOB} --out w"))["devices"].clone();
    assert!(
        devices.as_array().unwrap().len() == 1 && !devices[0]["name"].as_str().unwrap().starts_with("CPU ("),
        "{devices}"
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

#[test]
#[ignore = "needs OpenCL"]
fn a_gpu_that_fails_in_mid_run_hands_its_batches_to_the_cpu() {
    let report = check_fallback(&with_gpu("dies"), "CL_OUT_OF_RESOURCES");
    assert!([0, 1].iter().all(|&device| report["devices"][device]["chunks"].as_u64() > Some(0)), "{report}");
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
    assert_eq!(built.len(), 2, "the self-test and the world");
    assert_eq!(generate(2), shell.digest_of("cpu", "small.toml --radius 16 --seed 2 --device cpu"));
    assert_eq!(entries(), built, "no entry was written again");

    built.keys().for_each(|path| fs::write(path, [7; 100]).unwrap());
    generate(3);
    assert!(built.keys().all(|path| fs::metadata(path).unwrap().len() > 100));
}
