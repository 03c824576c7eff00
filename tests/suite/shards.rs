//! One area on several machines.

use std::fs;

use serde_json::json;

use crate::shell::Shell;

const JOB: &str = "small.toml --seed 5 --center -90,40 --radius 700 --shape circle";

#[test]
fn shards_in_one_folder_at_once_equal_one_run_and_are_safe_to_repeat() {
    let shell = Shell::new();
    let start =
        |index| shell.command(&format!("generate {JOB} --out shared --shard {index}/3 --json")).spawn().unwrap();
    let reports =
        [0, 1, 2].map(start).map(|run| serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap());
    let generated = |report: &serde_json::Value| report["generated"].as_u64().unwrap();
    assert!(reports.iter().all(|report| generated(report) > 0 && report["generated"] == report["shard_chunks"]));
    assert_eq!(reports[0]["chunks"], reports.iter().map(generated).sum::<u64>());
    assert_eq!(shell.json("generate --seed 5 --out shared --shard 1/3")["generated"], 0);
    assert_eq!(shell.digest("shared"), shell.digest_of("single", JOB));
}

#[test]
fn shards_can_be_copied_together_and_one_that_is_lost_or_foreign_is_named() {
    let shell = Shell::new();
    let copy_regions = |from: &str| {
        for entry in fs::read_dir(shell.path(from).join("regions")).unwrap().map(Result::unwrap) {
            fs::copy(entry.path(), shell.path("0/regions").join(entry.file_name())).unwrap();
        }
    };
    (0..3).for_each(|index| drop(shell.json(&format!("generate {JOB} --out {index} --shard {index}/3"))));
    copy_regions("2");
    assert_eq!(shell.fails("verify 0 --json", 1, "in shard 1/3").json()["unfinished_shards"], json!(["1/3"]));

    shell.json(&format!("generate {} --out foreign --shard 1/3", JOB.replace("seed 5", "seed 6")));
    copy_regions("foreign");
    shell.fails("verify 0", 1, "belongs to another world");
    copy_regions("1");
    assert_eq!(shell.digest("0"), shell.digest_of("single", JOB));
}

#[test]
fn a_shard_needs_a_seed_and_sensible_numbers_and_may_be_empty() {
    let shell = Shell::new();
    shell.fails("generate small.toml --out w --shard 0/2", 2, "needs `--seed`");
    for (shard, message) in [("2/2", "from 0 to 1"), ("0/0", "from 1 to"), ("3", "such as 0/8"), ("a/b", "such as 0/8")]
    {
        shell.fails(&format!("generate {JOB} --out w --shard {shard}"), 2, message);
    }
    shell.fails("generate small.toml --seed 1 --radius 900000k --out w --shard 0/2", 2, "radius of an area in shards");
    assert!(!shell.path("w").exists());
    assert_eq!(shell.json(&format!("generate {JOB} --out w --shard 98/99"))["generated"], 0);
}
