//! The world in `format-1/`, which the first release saved. It uses every key of a world file and has every kind of
//! file. It is never written again: a later format gets a folder of its own.

use std::fs;

use noise::Checkerboard;
use tempfile::TempDir;
use terrane::{
    BlockId, BlockPos, Column, ColumnBuilder, Feature, Generator, Plugins, Pregen, Provider, SavedWorld, Site,
    Verification, Verifier,
};

use super::hold;
use crate::saving::fill;
use crate::support::{files_under, project, square};

const EDITS: [(BlockPos, &str); 3] = [
    (BlockPos::new(-1, 70, -1), "game:torch"),
    (BlockPos::new(3, -8, 5), "air"),
    // This chunk is in no area, so only its edit is saved.
    (BlockPos::new(-900_000_000, 60, 900_000_000), "stone"),
];

struct Shafts;

impl ColumnBuilder for Shafts {
    fn build(&self, column: &mut Column<'_>) {
        if column.field("checks").is_some_and(|check| check > 0.0) {
            column.fill(-6..-4, BlockId::AIR);
        }
    }
}

struct Poles;

impl Feature for Poles {
    fn reach(&self) -> u32 {
        1
    }

    fn place(&self, site: &mut Site<'_>) {
        let top = site.field("height").unwrap() as i32 + site.dice().between(5..=9);
        site.fill([1, -1], 0..top, BlockId::STONE);
    }
}

fn plugins() -> Plugins {
    Plugins::new().input("board", "1", Checkerboard::new(2)).builder("shafts", "2", Shafts).feature("poles", "3", Poles)
}

/// A copy of the folder, and its generator.
fn open() -> (TempDir, Generator) {
    let (original, copy) = (project("tests/suite/promises/format-1"), tempfile::tempdir().unwrap());
    for file in files_under(&original) {
        let to = copy.path().join(file.strip_prefix(&original).unwrap());
        fs::create_dir_all(to.parent().unwrap()).and_then(|()| fs::copy(file, to)).unwrap();
    }
    let saved = SavedWorld::open(&copy).unwrap();
    (copy, Generator::with_plugins(saved.world(), saved.seed(), &plugins()).unwrap())
}

fn verified(folder: &TempDir) -> Verification {
    let found = Verifier::new(&SavedWorld::open(folder).unwrap()).run().unwrap();
    assert!(found.is_whole(), "{found:?}");
    found
}

#[test]
fn the_first_saved_world_opens_whole_and_can_be_extended() {
    let (folder, generator) = open();
    let state = |when| {
        let Verification { chunks, edited, digest, .. } = verified(&folder);
        format!("{when}: {chunks} chunks, {edited} edited, digest {digest}")
    };
    let as_saved = state("as saved");
    assert_eq!(Pregen::resume(&generator, &folder).unwrap().missing(), 0);
    fill(&generator, folder.path(), square(0, 0, 256));
    hold("saved.txt", [as_saved, state("extended")]);
}

#[test]
fn its_chunks_are_those_that_its_world_file_gives_today() {
    let (folder, generator) = open();
    let before = verified(&folder).digest;
    fs::remove_dir_all(folder.path().join("regions")).unwrap();
    assert!(Pregen::resume(&generator, &folder).unwrap().run().unwrap().generated > 0);
    assert_eq!(verified(&folder).digest, before);
}

#[test]
fn a_game_finds_its_edits_there_and_can_add_more() {
    let (folder, generator) = open();
    let (more, play) = (BlockPos::new(-2, 70, -1), || Provider::open(&generator, &folder).unwrap());
    play().set_block(more, BlockId::WATER).unwrap();
    let game = play();
    for (position, name) in EDITS.into_iter().chain([(more, "water")]) {
        assert_eq!(game.world().block(game.block(position).unwrap()).name(), name);
    }
    assert_eq!(verified(&folder).edited, 3);
}
