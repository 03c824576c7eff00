//! Files that have changed on the disk.

use std::fs;

use terrane::SavedWorld;

use crate::game::{files, unbroken, verify};

pub fn every_flipped_byte_and_truncation_is_reported_or_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let digest = unbroken(folder.path(), 0..2);
    let world = || SavedWorld::open(&folder).map(|saved| saved.world().clone()).unwrap();
    let (sound_world, mut tried, mut harmless) = (world(), 0, 0);
    for path in files(folder.path()) {
        let (sound, name) = (fs::read(&path).unwrap(), path.file_name().unwrap().to_str().unwrap());
        for at in 0..sound.len() {
            let flipped = |bits: u8| [&sound[..at], &[sound[at] ^ bits], &sound[at + 1..]].concat();
            for bytes in [flipped(1 << (at % 8)), flipped(0xff), sound[..at].to_vec()] {
                fs::write(&path, bytes).unwrap();
                tried += 1;
                let problem = match verify(folder.path()) {
                    Ok(found) if found.is_whole() => {
                        assert!(found.digest == digest && world().text() == sound_world.text(), "{name} at {at}");
                        assert!(world().blocks().eq(sound_world.blocks()), "{name} at {at}");
                        harmless += 1;
                        continue;
                    }
                    Ok(found) => found.problems[0].to_string(),
                    Err(error) => error.to_string(),
                };
                // The manifest is the only record of an image's hash, and so of its file's name.
                let is_named = problem.contains(name) || (name == "world.json" && problem.contains("`hump.png`"));
                assert!(is_named, "{name} at {at}: {problem}");
            }
        }
        fs::write(&path, sound).unwrap();
    }
    println!("{tried} flips and truncations, of which {harmless} changed nothing");
    assert!(tried > 5000);
}
