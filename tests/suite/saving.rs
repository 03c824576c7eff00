//! Saved worlds: resuming, extending, refusing other worlds, and finding damage.

use std::fs;
use std::ops::ControlFlow;
use std::path::Path;

use terrane::{
    Area, BlockPos, ChunkPos, ColumnPos, Digest, Generator, JobError, Pregen, Progress, SavedWorld, Shape, StoreError,
    Verification, Verifier,
};

use crate::support::{SMALL, chunks, generator, square};

pub fn fill(generator: &Generator, folder: &Path, area: Area) -> u64 {
    Pregen::plan(generator, folder, area).unwrap().run().unwrap().generated
}

fn verified(folder: &Path) -> Verification {
    Verifier::new(&SavedWorld::open(folder).unwrap()).run().unwrap()
}

fn digest(generator: &Generator, area: Area) -> Digest {
    chunks(generator, area).values().map(|chunk| Digest::of(generator.world(), chunk)).sum()
}

#[test]
fn chunks_at_negative_coordinates_and_at_the_limit_read_back() {
    let (folder, generator) = (tempfile::tempdir().unwrap(), generator(SMALL, 1));
    for x in [0, -1, -16, -17, -512, -513, 999_999_999, -999_999_999] {
        fill(&generator, folder.path(), square(x, -x, 1));
        let position = BlockPos::new(x, 0, -x).chunk();
        assert_eq!(SavedWorld::open(&folder).unwrap().chunk(position).unwrap(), generator.chunk(position).ok());
    }
    assert!(folder.path().join("regions/-2.1.region").exists());
    assert_eq!(SavedWorld::open(&folder).unwrap().chunk(ChunkPos::new(9, 9)).unwrap(), None);
    let found = verified(folder.path());
    assert!(found.is_whole());
    assert_eq!(found.chunks, 13);
}

#[test]
fn extending_makes_only_the_new_chunks_and_equals_one_run() {
    let (folder, generator) = (tempfile::tempdir().unwrap(), generator(SMALL, 1));
    let circle = Area::new(Shape::Circle, ColumnPos::new(-30, 40), 200).unwrap();
    assert_eq!(fill(&generator, folder.path(), circle), circle.chunk_count());
    assert_eq!(fill(&generator.with_threads(5), folder.path(), square(0, 0, 256)), 1024 - circle.chunk_count());
    assert_eq!(fill(&generator, folder.path(), square(0, 0, 256)), 0);
    let found = verified(folder.path());
    assert_eq!((found.chunks, found.missing, found.digest), (1024, 0, digest(&generator, square(0, 0, 256))));
}

#[test]
fn a_stopped_run_keeps_the_middle_and_resumes() {
    let (folder, generator, area) =
        (tempfile::tempdir().unwrap(), generator(SMALL, 1).with_threads(2), square(256, 256, 768));
    let report = Pregen::plan(&generator, &folder, area).unwrap().run_with(|_| ControlFlow::Break(())).unwrap();
    let found = verified(folder.path());
    assert!(!report.finished && found.missing > 0);
    assert_eq!((found.chunks, found.chunks + found.missing), (report.generated, 9216));
    assert!(SavedWorld::open(&folder).unwrap().chunk(area.center().chunk()).unwrap().is_some());
    assert_eq!(fill(&generator, folder.path(), area), found.missing);
    assert_eq!(verified(folder.path()).digest, digest(&generator, area));
}

#[test]
fn verifying_can_be_stopped() {
    let folder = tempfile::tempdir().unwrap();
    fill(&generator(SMALL, 1), folder.path(), square(0, 0, 16));
    let stop =
        |progress: Progress| if progress.share() < 0.5 { ControlFlow::Continue(()) } else { ControlFlow::Break(()) };
    assert!(matches!(Verifier::new(&SavedWorld::open(&folder).unwrap()).run_with(stop), Err(JobError::Stopped)));
}

#[test]
fn sound_files_that_only_a_later_release_understands_are_not_called_damaged() {
    let is_too_new = |change: &dyn Fn(&Path)| {
        let folder = tempfile::tempdir().unwrap();
        fill(&generator(SMALL, 1), folder.path(), square(8, 8, 8));
        change(folder.path());
        let read = SavedWorld::open(&folder).and_then(|saved| saved.chunk(ChunkPos::new(0, 0)));
        matches!(read, Err(StoreError::TooNew { .. }))
    };
    assert!(is_too_new(&|folder| {
        let (path, text) = (folder.join("world.json"), format!("rivers = true\n{SMALL}"));
        let mut manifest: serde_json::Value = serde_json::from_slice(&fs::read(&path).unwrap()).unwrap();
        (manifest["checksum"], manifest["world"]) = (crc32fast::hash(text.as_bytes()).into(), text.into());
        fs::write(path, manifest.to_string()).unwrap();
    }));
    assert!(is_too_new(&|folder| {
        let blocks = serde_json::json!([{ "name": "fog", "kind": "gas", "color": [1, 2, 3] }]);
        let listing = serde_json::json!({ "blocks": blocks, "checksum": crc32fast::hash(b"fog\0gas\x01\x02\x03") });
        fs::write(folder.join("blocks.json"), listing.to_string()).unwrap();
    }));
    // The places of the format and the codec in a header with one entry, whose checksum follows its 71 bytes.
    for at in [8, 62] {
        assert!(is_too_new(&|folder| {
            let path = folder.join("regions/0.0.region");
            let mut bytes = fs::read(&path).unwrap();
            bytes[at] = 9;
            let checksum = crc32fast::hash(&bytes[..71]);
            bytes[71..75].copy_from_slice(&checksum.to_le_bytes());
            fs::write(path, bytes).unwrap();
        }));
    }
}

#[test]
fn overlapping_runs_in_one_folder_lose_nothing() {
    let (folder, generator) = (tempfile::tempdir().unwrap(), generator(SMALL, 1));
    std::thread::scope(|scope| {
        for (x, z) in [(64, 64), (192, 64), (64, 192), (192, 192), (128, 128)] {
            let (generator, folder) = (&generator, folder.path());
            scope.spawn(move || fill(generator, folder, square(x, z, 64)));
        }
    });
    assert_eq!(verified(folder.path()).digest, digest(&generator, square(128, 128, 128)));
}

#[test]
fn another_seed_or_definition_is_refused_and_the_difference_named() {
    let folder = tempfile::tempdir().unwrap();
    fill(&generator(SMALL, 1), folder.path(), square(0, 0, 16));
    for (text, seed, difference) in [
        (SMALL.into(), 2, "the seed was 1 and is now 2"),
        (SMALL.replace("= 60", "= 61"), 1, "`noise.hills.wavelength` was `60` and is now `61`"),
        (SMALL.replace("0.35", "0.4"), 1, "`fields.caves` was"),
        (SMALL.replace("sea_level = 12", ""), 1, "`sea_level` is no longer set"),
        (format!("{SMALL}[blocks]\nmoss = '#0f0'"), 1, "`blocks.moss` is newly set"),
    ] {
        let error = Pregen::plan(&generator(&text, seed), &folder, square(0, 0, 32)).unwrap_err().to_string();
        assert!(error.contains(difference), "{error}");
    }
    assert_eq!(verified(folder.path()).missing, 0);
}

#[test]
fn comments_spacing_brackets_order_and_defaults_are_no_difference() {
    let folder = tempfile::tempdir().unwrap();
    fill(&generator(SMALL, 1), folder.path(), square(0, 0, 16));
    let restyled = SMALL
        .replace(
            "wavelength = 60\noctaves = 3",
            "octaves=3 # three\nweights = [1, 1, 1]\ngain = 0.5\nkind = 'simplex'\nwavelength = [60, 60.0, 6e1]",
        )
        .replace("\"hills(x + 500, y, z) - 0.35\"", "'''(hills( (x+5e2),y,z )) # far off\n  - .350'''");
    assert_eq!(fill(&generator(&format!("description = 'New'\n{restyled}"), 1), folder.path(), square(0, 0, 32)), 12);
}

#[test]
fn every_flipped_byte_and_truncation_of_a_region_is_reported() {
    let folder = tempfile::tempdir().unwrap();
    fill(&generator(SMALL, 1), folder.path(), square(16, 8, 8));
    let (saved, path) = (SavedWorld::open(&folder).unwrap(), folder.path().join("regions/0.0.region"));
    let (sound, mut only_the_last) = (fs::read(&path).unwrap(), 0);
    for at in 0..sound.len() {
        let mut flipped = sound.clone();
        flipped[at] ^= 1 << (at % 8);
        for bytes in [&flipped, &sound[..at]] {
            fs::write(&path, bytes).unwrap();
            let found = Verifier::new(&saved).run().unwrap();
            assert_eq!(
                (found.chunks + found.damaged.len() as u64, found.missing, found.problems.len()),
                (2, 0, 1),
                "{at}"
            );
            assert!(found.damaged.iter().all(|&chunk| saved.chunk(chunk).is_err()));
            only_the_last += usize::from(found.damaged == [ChunkPos::new(1, 0)]);
        }
    }
    assert!(only_the_last > 100);
}

#[test]
fn a_region_from_elsewhere_is_reported_and_never_overwritten() {
    let [ours, theirs] = [1, 2].map(|seed| {
        let folder = tempfile::tempdir().unwrap();
        fill(&generator(SMALL, seed), folder.path(), square(0, 0, 16));
        folder
    });
    let region = |folder: &Path, name: &str| folder.join(format!("regions/{name}.region"));
    fs::copy(region(theirs.path(), "0.0"), region(ours.path(), "0.0")).unwrap();
    fs::copy(region(ours.path(), "-1.0"), region(ours.path(), "0.-1")).unwrap();
    let problems: Vec<_> = verified(ours.path()).problems.iter().map(ToString::to_string).collect();
    assert!(problems[0].contains("another region") && problems[1].contains("another world"), "{problems:?}");
    assert!(Pregen::plan(&generator(SMALL, 1), &ours, square(0, 0, 64)).is_err());
}

#[test]
fn a_changed_or_later_manifest_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    fill(&generator(SMALL, 1), folder.path(), square(0, 0, 16));
    let manifest = fs::read_to_string(folder.path().join("world.json")).unwrap();
    for (old, new, message) in [
        ("0.35", "0.36", "have been changed"),
        ("\"format\": 2", "\"format\": 3", "later release"),
        ("}", "", "damaged"),
    ] {
        fs::write(folder.path().join("world.json"), manifest.replace(old, new)).unwrap();
        assert!(SavedWorld::open(&folder).unwrap_err().to_string().contains(message), "{message}");
    }
}

#[test]
fn the_digest_goes_by_names_and_not_by_ids() {
    let of = |blocks: &str, top: &str| {
        let text =
            format!("{SMALL}[blocks]\n{blocks}\n[builders.top]\neverywhere = true\nlayers = [{{ block = '{top}' }}]");
        digest(&generator(&text, 1), square(0, 0, 16))
    };
    assert_eq!(of("moss = {}", "moss"), of("ash = {}\nmoss = {}", "moss"));
    assert_ne!(of("moss = {}", "moss"), of("ash = {}", "ash"));
}

#[test]
fn resuming_counts_the_chunks_of_overlapping_areas_once() {
    let (folder, generator) = (tempfile::tempdir().unwrap(), generator(SMALL, 1));
    for area in [square(0, 0, 32), square(0, 0, 48), square(48, 0, 16), square(2000, 0, 16)] {
        fill(&generator, folder.path(), area);
    }
    let whole = verified(folder.path());
    fs::remove_dir_all(folder.path().join("regions")).unwrap();
    let plan = Pregen::resume(&generator, &folder).unwrap();
    assert_eq!([plan.chunks(), plan.missing(), verified(folder.path()).missing], [42; 3]);
    assert_eq!((plan.run().unwrap().generated, verified(folder.path()).digest), (42, whole.digest));
}
