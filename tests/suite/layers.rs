//! The library's dependencies run one way.

use std::fs;

use crate::support::{files_under, project};

#[test]
fn a_module_uses_only_those_above_it_in_lib_rs() {
    let root = include_str!("../../src/lib.rs");
    let declared = root.lines().filter_map(|line| line.trim_start_matches("pub ").strip_prefix("mod "));
    let order: Vec<_> = declared.map(|name| name.trim_end_matches(';')).collect();
    let mut uses = 0;
    for file in files_under(&project("src")) {
        let module = file.strip_prefix(project("src")).unwrap().with_extension("");
        let Some(place) = order.iter().position(|name| module.starts_with(name)) else { continue };
        let text = fs::read_to_string(&file).unwrap();
        // Comments may point anywhere, and tests may use anything.
        let code = text.lines().take_while(|&line| line != "mod tests {").filter(|line| !line.contains("//"));
        for path in code.filter(|_| !module.ends_with("tests")).flat_map(|line| line.split("crate::").skip(1)) {
            let used = path.split([':', ';']).next().unwrap();
            assert!(order[..=place].contains(&used), "{} uses crate::{path}", file.display());
            uses += 1;
        }
    }
    assert!(uses > 100);
}
