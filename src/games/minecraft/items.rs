//! The game's items and mobs. Names here have no namespace.

use std::collections::HashMap;
use std::sync::LazyLock;

/// For each name and whether it is a mob's, the line that it stands under.
static LISTED: LazyLock<HashMap<(&str, bool), &str>> = LazyLock::new(|| {
    let (mut listed, mut heading) = (HashMap::new(), "");
    for line in include_str!("items.txt").lines().filter(|line| !line.starts_with('#')) {
        match line.starts_with(' ') {
            true => listed.extend(line.split_whitespace().map(|name| ((name, heading == "mobs"), heading))),
            false => heading = line,
        }
    }
    listed
});

/// `None` for an item that the game lacks.
pub fn stack_size(item: &str) -> Option<i32> {
    LISTED.get(&(item, false))?.parse().ok()
}

pub fn has_mob(name: &str) -> bool {
    LISTED.contains_key(&(name, true))
}
