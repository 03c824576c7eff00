//! Each kind of fault, at each file operation of a job in turn.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::time::Duration;

use terrane::{JobError, Pregen, Repair, SavedWorld, Shard, World};

use crate::disk::{Disk, Fault};
use crate::game::{self, GENERATOR, assert_laid, assert_sound, bricks, files, unbroken, whole_digest};

/// Runs `attempt` in a new folder with one fault after another. It starts the fault when it is ready, and drops the
/// disk to mend it.
fn with_every_fault(job: &str, attempt: impl Fn(&Path, &dyn Fn() -> Disk) -> bool) {
    let counts = [Fault::Error, Fault::Short, Fault::Full].map(|fault| {
        let strikes = |&after: &usize| {
            let scratch = tempfile::tempdir().unwrap();
            attempt(&scratch.path().join("world"), &|| Disk::watch(scratch.path(), Some((fault, after))))
        };
        (0..).take_while(strikes).count()
    });
    println!("{job}: {counts:?} errors, short reads or writes, and full disks");
    assert!(counts.iter().all(|&count| count >= 10));
}

pub fn generating_survives_a_fault_at_every_file_operation() {
    let job = |folder: &Path| -> Result<(), JobError> {
        Pregen::plan_shard(&GENERATOR, folder, game::area(16), Shard::new(0, 2)?)?.run()?;
        game::generate(folder, 32).map(drop)
    };
    let reference = tempfile::tempdir().unwrap();
    let disk = Disk::watch(reference.path(), None);
    job(&reference.path().join("world")).unwrap();
    let mut tally = BTreeMap::new();
    disk.calls().into_iter().for_each(|(name, _)| *tally.entry(name).or_insert(0) += 1);
    println!("generating makes these calls: {tally:?}");
    let renamed = disk
        .calls()
        .into_iter()
        .filter(|(name, path)| *name == "create" && path.extension() == Some("partial".as_ref()));
    assert_eq!(tally["rename"], renamed.count(), "some calls are not seen");

    let digest = whole_digest(&reference.path().join("world"));
    with_every_fault("generating", |folder, start| {
        let disk = start();
        let (outcome, has_struck) = (job(folder), disk.has_struck());
        drop(disk);
        assert_sound(folder);
        if outcome.is_err() {
            job(folder).unwrap();
        }
        assert_eq!(whole_digest(folder), digest);
        has_struck
    });
}

pub fn edits_survive_a_fault_at_every_file_operation() {
    let digest = unbroken(tempfile::tempdir().unwrap().path(), 0..5);
    with_every_fault("saving edits", |folder, start| {
        unbroken(folder, 0..1);
        let (disk, mut made, mut flushed) = (start(), vec![0], vec![0]);
        let provider = game::open(folder).inspect(|provider| provider.set_save_delay(Duration::MAX));
        for (provider, round) in provider.iter().flat_map(|provider| (1..5).map(move |round| (provider, round))) {
            made.extend(provider.set_blocks(bricks(round)).is_ok().then_some(round));
            if provider.flush().is_ok() {
                flushed.clone_from(&made);
            }
        }
        let has_struck = disk.has_struck();
        drop(disk);
        // This is what a crash would leave now.
        assert_sound(folder);
        assert_laid(folder, flushed);

        // What the provider has accepted, it still has.
        let provider = provider.or_else(|_| game::open(folder)).unwrap();
        provider.set_blocks((0..5).filter(|round| !made.contains(round)).flat_map(bricks)).unwrap();
        provider.flush().unwrap();
        assert_eq!(whole_digest(folder), digest);
        has_struck
    });
}

pub fn repair_survives_a_fault_at_every_file_operation() {
    let damage = |folder: &Path| {
        unbroken(folder, 0..2);
        [("edits/0.0.edits", 400), ("edits/9.0.edits", 9), ("regions/-1.-1.region", 99), ("regions/0.-1.region", 9)]
            .map(|(name, from)| {
                let mut bytes = fs::read(folder.join(name)).unwrap();
                let at = from.min(bytes.len() - 1);
                bytes[at] ^= 1;
                fs::write(folder.join(name), &bytes).unwrap();
                bytes
            })
    };
    let repair = |folder: &Path| -> Result<(), JobError> {
        let repair = Repair::new(&SavedWorld::open(folder)?);
        repair.rebuild(&GENERATOR)?;
        Ok(repair.set_aside_edits(drop)?)
    };
    let reference = tempfile::tempdir().unwrap();
    damage(reference.path());
    repair(reference.path()).unwrap();
    let digest = whole_digest(reference.path());
    with_every_fault("repairing", |folder, start| {
        let (damaged, disk) = (damage(folder), start());
        let (outcome, has_struck) = (repair(folder), disk.has_struck());
        drop(disk);
        outcome.or_else(|_| repair(folder)).unwrap();
        assert_eq!(whole_digest(folder), digest);
        let kept: Vec<_> = files(&folder.join("damaged")).iter().map(|path| fs::read(path).unwrap()).collect();
        assert!(damaged[..2].iter().all(|edits| kept.contains(edits)));
        has_struck
    });
}

/// A kill leaves the system's cache intact, so only this order shows what a power cut would do.
pub fn a_flush_syncs_each_file_before_its_rename_and_its_folder_after() {
    let folder = tempfile::tempdir().unwrap();
    let provider = game::open(folder.path()).unwrap();
    provider.set_save_delay(Duration::MAX);
    provider.set_blocks(bricks(0).into_iter().take(1)).unwrap();
    let disk = Disk::watch(folder.path(), None);
    provider.flush().unwrap();
    let calls = disk.calls().into_iter().filter(|(name, _)| ["write", "fsync", "rename"].contains(name));
    let short = |path: &Path| match path.extension() {
        Some(ending) => ending.display().to_string() + " file",
        None if path.canonicalize().ok() == folder.path().canonicalize().ok() => "world".into(),
        None => path.file_name().unwrap().display().to_string(),
    };
    let calls: Vec<_> = calls.map(|(name, path)| format!("{name} {}", short(&path))).collect();
    let edits = ["write partial file", "fsync partial file", "rename partial file", "fsync edits"];
    assert_eq!(calls, [&edits[..], &["fsync world", "fsync edits file", "fsync inventory"]].concat());
}

pub fn a_world_file_opens_only_its_images() {
    let folder = tempfile::tempdir().unwrap();
    let path = game::write_world(folder.path());
    fs::write(&path, format!("description = 'other.png'\n# include 'other.toml'\n{}", game::WORLD)).unwrap();
    let disk = Disk::watch(folder.path(), None);
    World::load(&path).unwrap();
    let mut touched: Vec<_> = disk.calls().into_iter().map(|(_, path)| path.file_name().unwrap().to_owned()).collect();
    touched.dedup();
    assert_eq!(touched, ["world.toml", "hump.png"]);
}
