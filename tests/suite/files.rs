//! The binary among other people's files, signals and limits.

use std::fs::{self, File, Permissions};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::process::Command;

use terrane::World;

use crate::shell::{Finished, Shell};
use crate::support::{eventually, files_under};

const OUTPUTS: [(&str, &str); 4] = [
    ("map flat --size 4", "png"),
    ("texture flat --size 4", "png"),
    ("mesh flat --radius 8", "glb"),
    ("export flat --format npy --radius 1", "npy"),
];

/// A shell script in the folder, in which `terrane` is the binary.
fn script(shell: &Shell, text: &str) -> Command {
    let (terrane, mut command) = (shell.command(""), Command::new("bash"));
    command.args(["-c", &format!("terrane() {{ exec \"$0\" \"$@\"; }}\n{text}")]).arg(terrane.get_program());
    command.current_dir(shell.path("")).envs(terrane.get_envs().filter_map(|(name, value)| Some((name, value?))));
    command
}

#[test]
fn an_output_follows_a_link_keeps_permissions_and_spares_a_read_only_file() {
    for (job, ending) in OUTPUTS {
        let shell = Shell::new();
        let [link, target] = ["link", "target"].map(|name| shell.path(format!("{name}.{ending}")));
        symlink(format!("target.{ending}"), &link).unwrap();
        shell.json(&format!("{job} --out link.{ending}"));
        fs::set_permissions(&target, Permissions::from_mode(0o600)).unwrap();
        shell.json(&format!("{job} --out link.{ending}"));
        assert!(link.is_symlink() && target.metadata().unwrap().permissions().mode() & 0o777 == 0o600);

        fs::write(&target, "mine").and_then(|()| fs::set_permissions(&target, Permissions::from_mode(0o444))).unwrap();
        shell.fails(&format!("{job} --out link.{ending}"), 1, "read-only");
        assert_eq!(fs::read(&target).unwrap(), b"mine");
    }
}

#[test]
fn a_save_whose_files_are_links_never_writes_into_the_save_that_they_lead_to() {
    let shell = Shell::new();
    let digest = shell.digest_of("w", "small.toml --seed 1 --radius 16");
    let copy = format!("cp --recursive --symbolic-link {} linked", shell.path("w").display());
    assert_eq!(Finished::of(&mut script(&shell, &copy)).code, Some(0));
    shell.json("generate --radius 64 --out linked");
    assert_eq!(shell.digest("w"), digest);
}

#[test]
fn the_next_run_clears_what_a_killed_one_left_and_nothing_else() {
    let shell = Shell::new();
    let partials = || {
        Vec::from_iter(
            files_under(&shell.path("")).into_iter().filter(|it| it.extension().is_some_and(|it| it == "partial")),
        )
    };
    let mut long = shell
        .command("sample small.toml --field density --from 0,0,0 --size 2000,100,500 --out a.npy --device reference")
        .spawn()
        .unwrap();
    eventually(|| partials().len() == 1);
    shell.json("map flat --size 4 --out a.png");
    assert_eq!(partials().len(), 1, "its writer is still at work");
    long.kill().and_then(|()| long.wait()).unwrap();

    shell.json("generate flat --radius 8 --out w");
    for name in ["download.partial", "w/regions/terrane-abc123.partial", "w/terrane-abc123.partial"] {
        File::create(shell.path(name)).unwrap();
    }
    shell.json("map flat --size 4 --out a.png");
    shell.json("generate --out w");
    assert_eq!(partials(), [shell.path("download.partial")]);
}

#[test]
fn a_signal_that_was_ignored_at_the_start_stays_ignored() {
    let shell = Shell::new();
    let job = "trap '' HUP; terrane generate small.toml --radius 1536 --threads 1 --quiet --out w >/dev/null";
    let mut child = script(&shell, job).spawn().unwrap();
    eventually(|| shell.path("w/regions/0.0.region").exists());
    assert!(script(&shell, &format!("kill -HUP {}", child.id())).status().unwrap().success());
    assert!(child.wait().unwrap().success());
}

#[test]
fn a_path_that_looks_like_an_address_is_only_a_path() {
    let shell = Shell::new();
    shell.json("export small.toml --format luanti --radius 8 --seed 1 --out x");
    let first = fs::read(shell.path("x/map.sqlite")).unwrap();
    shell.json("export small.toml --format luanti --radius 8 --seed 2 --out file:x");
    assert!(fs::read(shell.path("x/map.sqlite")).unwrap() == first && shell.path("file:x/map.sqlite").exists());
}

#[test]
fn a_limit_of_the_system_is_named_and_never_taken_for_damage() {
    let shell = Shell::new();
    let digest = shell.digest_of("w", "small.toml --radius 1024");
    for (limit, job, reason) in [
        ("-n 4", "verify w --threads 8", "Too many open files"),
        ("-f 20", "generate small.toml --out big", "File too large"),
        ("-f 20", "export small.toml --format anvil --out anvil", "File too large"),
        ("-f 20", "export small.toml --format luanti --out luanti", "File too large"),
    ] {
        let Finished { code, stdout, stderr } =
            Finished::of(&mut script(&shell, &format!("ulimit {limit}; terrane {job}")));
        assert!(code == Some(1) && stdout.is_empty() && stderr.contains(reason), "{job}: {stdout}{stderr}");
    }
    let few_threads = "ulimit -v 200000; terrane generate w --radius 1024 --threads 64 --out again";
    assert_eq!(Finished::of(&mut script(&shell, few_threads)).code, Some(0));
    assert_eq!(shell.digest("again"), digest);
    assert_eq!(
        Finished::of(&mut script(&shell, "ulimit -v 200000; terrane map --threads 64 --out a.png")).code,
        Some(0)
    );
}

#[test]
fn a_command_that_is_offered_runs_as_it_is() {
    for name in ["a $x 'b' \"c\"", "-d"] {
        let shell = Shell::new();
        let run = |line: &str| Finished::of(shell.command(line).arg(format!("./{name}")));
        run("generate small.toml --radius 8 --out");
        fs::remove_file(shell.path(name).join("regions/0.0.region")).unwrap();
        let help = Finished::of(shell.command("verify --").arg(name)).stderr;
        assert_eq!(Finished::of(&mut script(&shell, help.split('`').nth(1).unwrap())).code, Some(0), "{help}");
        assert_eq!(run("verify").code, Some(0));
    }
}

#[test]
fn every_command_reaches_the_coordinate_limit() {
    let shell = Shell::new();
    for job in [
        "mesh --style blocks --out a.glb",
        "mesh --style blocks --closed --step 3 --out a.glb",
        "mesh --closed --out a.glb",
        "mesh --style heightfield --out a.glb",
        "volume --pixels 8 --out a.png",
        "map --out a.png",
        "map --layer slice --out a.png",
        "export --format npy --out a.npy",
        "generate --out w",
    ] {
        shell.json(&format!("{job} small.toml --seed 1 --center 999999984,-999999984 --radius 16"));
    }
    shell.json("render small.toml --from 1000000000,-1000000000 --size 4x4 --distance 16 --out a.png");
}

#[test]
fn brackets_and_signs_nest_exactly_as_deep_as_stated() {
    for (open, close) in [("(", ")"), ("1 + 2 * (", ")"), ("abs(", ")"), ("-", ""), ("x or y and x < x + x * (", ")")] {
        let nested =
            |depth| World::parse(&format!("fields.density = '{}y{}'", open.repeat(depth), close.repeat(depth)));
        assert!(nested(100).is_ok() && nested(101).is_err(), "{open}");
    }
}

#[test]
fn a_dry_run_counts_the_largest_sharded_circle() {
    let job = "generate flat --seed 1 --radius 2000000 --shape circle --dry-run --out w --shard";
    let (shell, shards) = (Shell::new(), 1_000_000.0);
    shell.fails(&format!("{job} 0/1"), 1, "free");
    let report = shell.json(&format!("{job} 7/{shards}"));
    assert!(
        (report["shard_chunks"].as_f64().unwrap() * shards / report["chunks"].as_f64().unwrap() - 1.0).abs() < 0.05
    );
}
