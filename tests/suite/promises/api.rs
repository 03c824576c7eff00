//! The library's public items.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use super::hold;
use crate::support::project;

/// Traits that come with a type's private fields, and that programs do not rely on.
const INCIDENTAL: [&str; 5] =
    ["Drop for", "Freeze for", "StructuralPartialEq for", "UnsafeUnpin for", "UnwindSafe for"];

/// Without the modules in other crates' paths, which are often private and can move.
fn shortened(item: &str) -> String {
    let pieces = item.split_inclusive(|c: char| !(c.is_alphanumeric() || c == '_' || c == ':'));
    let shorten = |piece: &str| match (piece.split_once("::"), piece.rsplit_once("::")) {
        (Some((first, _)), Some((_, last))) if !["terrane", "Self", ""].contains(&first) => format!("{first}::{last}"),
        _ => piece.into(),
    };
    pieces.map(shorten).collect()
}

#[test]
#[ignore = "runs rustdoc, whose JSON needs a version of Rust that `public-api` knows"]
fn the_public_api_is_the_recorded_one() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).parent().unwrap();
    let rustdoc = Command::new(env!("CARGO"))
        .args("rustdoc --quiet --locked --lib --all-features -- -Z unstable-options --output-format json".split(' '))
        .current_dir(project(""))
        .env("RUSTDOC", project("tests/suite/promises/rustdoc.sh"))
        .status();
    assert!(rustdoc.unwrap().success());
    let builder = public_api::Builder::from_rustdoc_json(target.join("doc/terrane.json"));
    let api = builder.omit_blanket_impls(true).build().unwrap();
    let is_trait_impl = |text: String| text.starts_with("impl") && text.contains(" for ");
    let impls: HashSet<_> = api.items().filter(|item| is_trait_impl(item.to_string())).map(|item| item.id()).collect();
    let lines = api.items().flat_map(|item| {
        let text = shortened(&item.to_string());
        let is_implied = item.parent_id().is_some_and(|parent| impls.contains(&parent)) && text.starts_with("pub fn");
        let is_promise = !(is_implied || text.contains(" !") || INCIDENTAL.iter().any(|name| text.contains(name)));
        // With both, making a function `const` only adds a line.
        is_promise.then(|| [text.replace("const fn", "fn"), text]).into_iter().flatten()
    });
    hold("api.txt", lines);
}

#[test]
fn the_cargo_features_are_the_recorded_ones() {
    let manifest: toml::Table = include_str!("../../../Cargo.toml").parse().unwrap();
    let lines = manifest["features"].as_table().unwrap().iter().flat_map(|(name, enabled)| {
        let enabled = enabled.as_array().unwrap().iter().map(|it| it.as_str().unwrap()).filter(|it| !it.contains(':'));
        enabled.map(move |other| format!("{name} enables {other}")).chain([name.clone()])
    });
    hold("features.txt", lines);
}
