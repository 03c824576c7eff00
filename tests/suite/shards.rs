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

#[test]
fn each_shard_verifies_what_it_made_and_their_digests_add_up() {
    let (shell, job) = (Shell::new(), "generate small.toml --seed 1 --center 500,0 --radius 32");
    shell.json(&format!("{job} --out own --shard 1/3"));
    assert_eq!(shell.json("verify own --shard 1/3")["missing"], 0);
    shell.fails("verify own --shard 2/3", 1, "in shard 2/3");

    shell.json(&format!("{job} --out all"));
    shell.json("generate --out all --center 1000,0 --radius 48");
    let provider =
        terrane::Provider::open(&crate::support::generator(crate::support::SMALL, 1), shell.path("all")).unwrap();
    provider
        .set_block(terrane::BlockPos::new(-9000, 39, 0), terrane::BlockId::STONE)
        .and_then(|_| provider.flush())
        .unwrap();
    let totals = |line: String| {
        let found = shell.json(&line);
        [u128::from_str_radix(found["digest"].as_str().unwrap(), 16).unwrap(), found["chunks"].as_u64().unwrap().into()]
    };
    let shares = [0, 1, 2].map(|index| totals(format!("verify all --shard {index}/3")));
    assert!(shares.iter().all(|share| share[1] > 0));
    assert_eq!(
        [0, 1].map(|n| shares.iter().map(|share| share[n]).fold(0, u128::wrapping_add)),
        totals("verify all".into())
    );
}

#[test]
fn a_shard_verifies_its_part_of_a_region_that_two_areas_share() {
    let shell = Shell::new();
    let checked = [0, 1].map(|index| {
        let shard = format!("own{index} --shard {index}/2");
        for x in [-28, 28] {
            shell.json(&format!("generate flat --seed 1 --radius 32 --center {x},100 --out {shard}"));
        }
        shell.json(&format!("verify {shard}"))["chunks"].as_u64().unwrap()
    });
    // Each area has five by five chunks, and they have two columns of chunks in common.
    assert_eq!(checked[0] + checked[1], 40);
}
