//! The library's public items.

use std::path::Path;
use std::process::Command;

use super::hold;
use crate::support::project;

/// The compiler gives these to types by their private fields, and programs do not rely on them.
const INCIDENTAL: [&str; 4] = ["Freeze for", "Unpin for", "UnwindSafe for", "StructuralPartialEq for"];

#[test]
#[ignore = "runs rustdoc, whose JSON needs a version of Rust that `public-api` knows"]
fn the_public_api_is_the_recorded_one() {
    let target = Path::new(env!("CARGO_TARGET_TMPDIR")).join("api");
    let rustdoc = Command::new(env!("CARGO"))
        .args("rustdoc --quiet --locked --lib --all-features -- -Z unstable-options --output-format json".split(' '))
        .current_dir(project(""))
        // The first variable unlocks JSON. It also makes build scripts run again, hence a folder of its own.
        .envs([("RUSTC_BOOTSTRAP", "1"), ("CARGO_PROFILE_DEV_OPT_LEVEL", "0")])
        .env("CARGO_TARGET_DIR", &target)
        .status();
    assert!(rustdoc.unwrap().success());
    let builder = public_api::Builder::from_rustdoc_json(target.join("doc/terrane.json"));
    let items = builder.omit_blanket_impls(true).build().unwrap().into_items().map(|item| item.to_string());
    let items = items.filter(|item| !INCIDENTAL.iter().any(|text| item.contains(text)));
    hold("api.txt", items.filter(|item| !item.contains("!core::marker::")));
}
