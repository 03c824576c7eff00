//! The worlds in `format-1-presets/`, which the first release made from its presets with seed 42. Each has an edit. The
//! one of `overworld` has sand over air and a tree in a tower. `miscompiled` was made by a driver that changed a kernel,
//! and `gravel` and `deep-dirt` from small world files.

use std::fs;
use std::ops::ControlFlow::{Break, Continue};

use terrane::export::{Export, SaveFormat};
use terrane::{BlockId, BlockPos, ChunkSource, Generator, Pregen, Provider, Repair, SavedWorld, Verifier, World};

use crate::shell::Shell;
use crate::support::{copy_folder, preset, project, square};

const EDITED: BlockPos = BlockPos::new(3, 250, 5);
const NOTICE: &str = "An earlier release made this world";

/// A shell with a copy of one in `w`.
fn with_save(name: &str) -> Shell {
    let shell = Shell::new();
    copy_folder(&project("tests/suite/promises/format-1-presets").join(name), &shell.path("w"));
    shell
}

#[test]
fn an_old_save_goes_on_with_its_own_text_when_its_preset_is_named() {
    for name in ["overworld", "archipelago", "canyons", "skylands"] {
        let shell = with_save(name);
        let (old, new) = (SavedWorld::open(shell.path("w")).unwrap().world().clone(), World::preset(name).unwrap());
        assert!(old.text() != new.text() && old.blocks().eq(new.blocks()) && old.biomes().eq(new.biomes()), "{name}");

        let provider = Provider::open(&preset(name, 42), shell.path("w")).unwrap();
        assert!(provider.block(EDITED).unwrap() == BlockId::STONE && provider.generator().world().text() == old.text());
        drop(provider);
        assert!(
            Provider::open(&preset(name, 43), shell.path("w")).unwrap_err().to_string().contains("the seed was 42")
        );
        assert!(Provider::open(&preset("flat", 42), shell.path("w")).is_err());
        fs::write(shell.path("copy.toml"), new.text()).unwrap();
        shell.fails("generate copy.toml --out w", 1, "drop_lone_blocks");

        let extended = shell.fails(&format!("generate {name} --radius 32 --out w"), 0, NOTICE);
        assert_eq!(extended.stderr.matches(NOTICE).count(), 1);
        let report = shell.json("verify w");
        assert!(report["edited"] == 1 && report["compared"].as_u64() >= Some(16), "{report}");
        shell.json("export w --format npy --from 3,250,5 --size 1,1,1 --out a.npy");
        assert!(fs::read(shell.path("a.npy")).unwrap().ends_with(&[1, 0]));
    }
}

#[test]
fn a_refresh_corrects_an_old_save_and_ends_the_notice() {
    let (shell, sand) = (with_save("overworld"), BlockPos::new(-70, 73, -60));
    let name_at = |at: BlockPos| {
        let saved = SavedWorld::open(shell.path("w")).unwrap();
        saved.world().block(saved.chunk(at.chunk()).unwrap().unwrap().block(at).unwrap()).name().to_owned()
    };
    assert_eq!([sand, sand.column().at(72)].map(name_at), ["sand", "air"]);
    shell.fails("generate --seed 42 --radius 8 --shard 0/2 --out w", 1, "--refresh");
    assert_eq!(shell.json("generate --refresh --out w")["generated"], 5);
    assert_eq!([sand, EDITED].map(name_at), ["stone", "stone"]);
    assert_eq!(shell.run("verify w").stderr, "");

    // This is what a shard of the earlier release would add.
    let old_region = project("tests/suite/promises/format-1-presets/overworld/regions/-1.-1.region");
    fs::copy(old_region, shell.path("w/regions/-1.-1.region")).unwrap();
    shell.fails("verify w", 1, "-1.-1.region was made by an earlier release");
    shell.json("verify w --repair");
    assert_eq!(name_at(sand), "stone");
}

#[test]
fn a_world_that_a_faulty_driver_made_is_found_and_made_again() {
    let shell = with_save("miscompiled");
    shell.fails("verify w", 1, "is not what the CPU makes");
    let repaired = shell.json("verify w --repair")["digest"].clone();
    assert_eq!(repaired, shell.digest_of("sound", "w --center -64,208 --radius 8"));
}

#[test]
fn a_repair_of_wrong_chunks_that_was_stopped_is_not_forgotten() {
    let shell = with_save("miscompiled");
    let saved = SavedWorld::open(shell.path("w")).unwrap();
    let (generator, found) =
        (Generator::new(saved.world(), saved.seed()).unwrap(), Verifier::new(&saved).run().unwrap());
    Pregen::plan(&generator, shell.path("w"), square(0, 0, 600)).unwrap().run_with(|_| Break(())).unwrap();
    assert!(!Repair::new(&saved).plan(&generator, &found).unwrap().run_with(|_| Break(())).unwrap().finished);
    shell.fails("verify w", 1, "its repair was stopped");
    shell.json("verify w --repair");
}

#[test]
fn an_export_that_is_resumed_after_a_refresh_has_only_corrected_chunks() {
    let (shell, job) = (with_save("overworld"), "export w --format anvil --center 0,0 --radius 80 --out");
    let saved = SavedWorld::open(shell.path("w")).unwrap();
    let generator = Generator::new(saved.world(), saved.seed()).unwrap().with_threads(1);
    let source = ChunkSource::both(saved, generator).unwrap();
    let plan = Export::plan(&source, SaveFormat::Anvil, shell.path("resumed"), square(0, 0, 80)).unwrap();
    assert!(plan.run_with(|at| if at.share() > 0.9 { Break(()) } else { Continue(()) }).is_err());
    shell.json("generate --refresh --out w");
    shell.fails(&format!("{job} resumed"), 0, "starts afresh");
    shell.json(&format!("{job} whole"));
    let region = |out: &str| fs::read(shell.path(out).join("region/r.-1.-1.mca")).unwrap();
    assert!(region("resumed") == region("whole"));
}

#[test]
fn an_old_save_of_a_users_own_world_is_held_to_its_terrain_and_not_to_corrections() {
    // One has gravel ore over caves. In the other, a faulty driver laid one more block of dirt, which is also an ore.
    let shell = with_save("gravel");
    shell.json("generate --radius 64 --out w");
    assert_eq!(shell.json("verify w")["compared"], 64);
    with_save("deep-dirt").fails("verify w", 1, "is not what the CPU makes");
}

#[test]
fn an_old_save_that_has_lost_its_edits_is_not_taken_for_unedited() {
    let shell = with_save("canyons");
    fs::remove_dir_all(shell.path("w/edits")).unwrap();
    ["verify w", "generate --out w", "map w --out a.png"]
        .iter()
        .for_each(|job| drop(shell.fails(job, 1, "edits has gone")));
    assert!(Provider::open(&preset("canyons", 42), shell.path("w")).is_err());
    shell.fails("verify w --repair", 0, "edits has gone");
}
