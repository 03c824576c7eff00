//! Whole runs of the `terrane` command, and the figures that go with them. Arguments pick sections by name.

use std::hint::black_box;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use serde_json::Value;
use terrane::{ChunkPos, Device, Generator, Seed, World};

const DENSE: &str = "benches/worlds/dense.toml";
const HILLS: &str = "benches/worlds/hills.toml";

const SECTIONS: [(&str, fn()); 10] = [
    ("cpu", cpu),
    ("export", export),
    ("cold", cold),
    ("scaling", scaling),
    ("kernel", kernel),
    ("gpu", gpu),
    ("cores", cores),
    ("gpu-export", gpu_export),
    ("auto", auto),
    ("together", together),
];

fn main() {
    let picked: Vec<_> = env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let has_gpu =
        Device::gpu().inspect_err(|reason| println!("Sections that need a GPU are left out: {reason}")).is_ok();
    for (name, section) in SECTIONS.into_iter().take(if has_gpu { SECTIONS.len() } else { 4 }) {
        if picked.is_empty() || picked.iter().any(|wanted| wanted == name) {
            println!("\n== {name}");
            section();
        }
    }
}

/// One process, from its start to its end.
struct Run {
    json: Value,
    seconds: f64,
    /// These two are read from `/proc`, and are 0 without it.
    cpu_seconds: f64,
    peak_mib: u64,
}

impl Run {
    fn of(arguments: &str, folder: &Path) -> Self {
        let binary = env::var("CARGO_BIN_EXE_terrane").unwrap_or(env!("CARGO_BIN_EXE_terrane").into());
        let (started, cpu_before, mut peak_kib) = (Instant::now(), children_cpu_seconds(), 0);
        let mut command = Command::new(binary);
        command.args(["--json", "--quiet"]).args(arguments.split(' ')).arg(folder).stdout(Stdio::piped());
        let mut child = command.spawn().unwrap();
        while child.try_wait().unwrap().is_none() {
            let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
            let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:")?.strip_suffix("kB"));
            peak_kib = line.map_or(peak_kib, |kib| kib.trim().parse().unwrap());
            thread::sleep(Duration::from_millis(1));
        }
        let (seconds, output) = (started.elapsed().as_secs_f64(), child.wait_with_output().unwrap());
        assert!(output.status.success(), "`terrane {arguments}` failed");
        let json = serde_json::from_slice(&output.stdout).unwrap();
        Self { json, seconds, cpu_seconds: children_cpu_seconds() - cpu_before, peak_mib: peak_kib >> 10 }
    }

    fn chunks(&self) -> f64 {
        self.json["chunks"].as_f64().unwrap()
    }

    fn rate(&self) -> f64 {
        self.chunks() / self.seconds
    }

    fn bytes_per_chunk(&self) -> f64 {
        self.json["bytes"].as_f64().unwrap() / self.chunks()
    }

    fn report(&self, what: &str) {
        let (chunks, rate, bytes) = (self.chunks(), self.rate(), self.bytes_per_chunk());
        let (mib, busy) = (self.peak_mib, self.cpu_seconds / self.seconds);
        println!("{what}, {chunks} chunks: {rate:.0} a second, {bytes:.0} bytes each, {mib} MiB, {busy:.1} cores busy");
    }
}

fn children_cpu_seconds() -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let stat = fs::read_to_string("/proc/self/stat").unwrap_or_default();
    let after_name = stat.rsplit(')').next().unwrap_or_default();
    after_name.split_whitespace().skip(13).take(2).map(|ticks| ticks.parse::<f64>().unwrap()).sum::<f64>()
        / TICKS_PER_SECOND
}

/// A folder on the disk that the project is on, since the system's temporary one may be in memory.
fn scratch() -> tempfile::TempDir {
    tempfile::tempdir_in(".").unwrap()
}

fn generate(world: &str, flags: &str) -> Run {
    Run::of(&format!("generate {world} {flags} --out"), scratch().path())
}

fn warm_kernel_cache(world: &str, device: &str) {
    generate(world, &format!("--seed 1 --radius 512 --device {device}"));
}

fn median(mut values: Vec<f64>) -> f64 {
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn cpu() {
    let [overworld, realm] = ["overworld", "realm"].map(|world| {
        let runs = [1, 2, 3, 4, 5].map(|seed| {
            let run = generate(world, &format!("--seed {seed} --radius 1024 --device cpu --threads 1"));
            let rate = run.chunks() / run.cpu_seconds;
            println!(
                "{world}, seed {seed}: {rate:.0} chunks per CPU-second, {:.0} bytes a chunk",
                run.bytes_per_chunk()
            );
            run
        });
        let sum = |of: fn(&Run) -> f64| runs.iter().map(of).sum::<f64>();
        sum(Run::chunks) / sum(|run| run.cpu_seconds)
    });
    println!("all five: overworld {overworld:.0} and realm {realm:.0} chunks per CPU-second");
}

/// Luanti's own generator is timed between the two formats.
fn export() {
    for format in ["anvil", "luanti"] {
        let runs = [1, 2, 3, 4, 5].map(|seed| {
            let flags = format!("--format {format} --seed {seed} --radius 1024 --device cpu --threads 2");
            Run::of(&format!("export overworld {flags} --out"), scratch().path())
        });
        let sum = |of: fn(&Run) -> f64| runs.iter().map(of).sum::<f64>();
        let (rate, bytes) = (sum(Run::chunks) / sum(|run| run.cpu_seconds), sum(Run::bytes_per_chunk) / 5.0);
        let mib = runs.iter().map(|run| run.peak_mib).max().unwrap();
        println!("overworld to {format}: {rate:.0} chunks per CPU-second, {bytes:.0} bytes each, {mib} MiB");
        if format == "anvil" {
            assert!(Command::new("benches/luanti.sh").status().unwrap().success());
        }
    }
}

/// Each chunk is the first of a new generator, after enough other memory has been touched to empty the CPU's caches.
fn cold() {
    let (world, mut other_memory) = (World::preset("overworld").unwrap(), vec![0u8; 256 << 20]);
    let times = (0..51).map(|n| {
        let generator = Generator::new(&world, Seed::new(n)).unwrap();
        black_box(&mut other_memory).iter_mut().step_by(64).for_each(|byte| *byte = byte.wrapping_add(1));
        let started = Instant::now();
        black_box(generator.chunk(ChunkPos::new(100 * n as i32, 0)).unwrap());
        started.elapsed().as_secs_f64() * 1e3
    });
    let times: Vec<_> = times.collect();
    let slowest = times.iter().copied().fold(0.0, f64::max);
    println!("one overworld chunk: {:.2} ms at the median of 51, {slowest:.2} ms at most", median(times));
}

fn scaling() {
    let threads = thread::available_parallelism().unwrap().get();
    // The same area both times, and wide enough that the many threads take a few seconds.
    let radius = if threads > 4 { 2048 } else { 1024 };
    let [one, all] = [1, threads].map(|threads| {
        let run = generate("overworld", &format!("--seed 1 --radius {radius} --device cpu --threads {threads}"));
        (run.rate(), arithmetic_rate(threads))
    });
    let [ours, plain] = [all.0 / one.0, all.1 / one.1];
    println!("overworld: {:.0} chunks a second on 1 thread, and {:.0} on {threads}: {ours:.2} times", one.0, all.0);
    println!("an arithmetic loop: {plain:.2} times, so overworld scales {:.0}% as well", 100.0 * ours / plain);
}

/// Rounds a second of multiplications and additions that stay in registers, and are enough to keep a core busy.
fn arithmetic_rate(threads: usize) -> f64 {
    const ROUNDS: u32 = 400_000_000;
    let spin = || {
        let (mut values, factor) = ([1f32; 48], black_box(0.5));
        for _ in 0..ROUNDS {
            values.iter_mut().for_each(|value| *value = *value * factor + factor);
        }
        black_box(values);
    };
    let started = Instant::now();
    thread::scope(|scope| (0..threads).for_each(|_| drop(scope.spawn(spin))));
    threads as f64 * f64::from(ROUNDS) / started.elapsed().as_secs_f64()
}

/// The GPU's own time for each stage.
fn kernel() {
    for world in ["overworld", DENSE, HILLS] {
        let run = generate(world, "--seed 1 --radius 4096 --device gpu --profile");
        for stage in run.json["profile"].as_array().unwrap().iter().filter(|it| it["device"] != "host") {
            let micros = 1e6 * stage["seconds"].as_f64().unwrap() / run.chunks();
            println!("{world}: {micros:.2} µs a chunk for {}", stage["stage"]);
        }
    }
}

fn gpu() {
    for world in ["overworld", DENSE, HILLS, "realm"] {
        warm_kernel_cache(world, "gpu");
        generate(world, "--seed 1 --radius 16384 --device gpu").report(world);
    }
}

/// What the GPU is up against.
fn cores() {
    for (world, radius) in [("overworld", 4096), (DENSE, 2048), (HILLS, 4096), ("realm", 2048)] {
        generate(world, &format!("--seed 1 --radius {radius} --device cpu")).report(world);
    }
}

fn gpu_export() {
    warm_kernel_cache("overworld", "gpu");
    for format in ["anvil", "luanti"] {
        let arguments = format!("export overworld --format {format} --seed 1 --radius 4096 --device gpu --out");
        Run::of(&arguments, scratch().path()).report(format);
    }
}

fn auto() {
    for (world, radii) in [("overworld", [1024, 6144, 8192]), (DENSE, [384, 4096, 8192]), (HILLS, [2048, 8192, 16_384])]
    {
        warm_kernel_cache(world, "gpu");
        for radius in radii {
            let seconds = |device| generate(world, &format!("--seed 1 --radius {radius} --device {device}")).seconds;
            // The CPU alone is not the one to beat.
            let on_cpu = || if radius > 2048 { f64::INFINITY } else { seconds("cpu") };
            let rounds = [(); 3].map(|()| [on_cpu(), seconds("gpu"), seconds("auto")]);
            let [cpu, gpu, auto] = [0, 1, 2].map(|device| median(rounds.iter().map(|round| round[device]).collect()));
            let ratio = auto / cpu.min(gpu);
            println!(
                "{world}, radius {radius}: cpu {cpu:.2} s, gpu {gpu:.2} s, auto {auto:.2} s: {ratio:.2} times the best"
            );
        }
    }
}

/// The CPU and every OpenCL device, whatever its kind, beside the GPU alone.
fn together() {
    let indexes: Vec<_> = Device::list().iter().map(|info| info.index().to_string()).collect();
    for world in ["overworld", HILLS] {
        indexes.iter().for_each(|index| warm_kernel_cache(world, index));
        for devices in ["gpu".into(), indexes.join(",")] {
            let folder = scratch();
            let run =
                Run::of(&format!("generate {world} --seed 1 --radius 4096 --device {devices} --out"), folder.path());
            let digest = &Run::of("verify", folder.path()).json["digest"];
            println!("{world} on {devices}: {:.2} s, digest {digest}, {}", run.seconds, run.json["devices"]);
        }
    }
}
