//! A live map of a world in the browser, which follows its file. [`LiveMap`] is the way in.

mod atlas;
mod commands;
mod guard;
mod questions;
mod routes;
mod server;
mod typing;
mod watch;

use std::path::PathBuf;

pub use server::Server;

use crate::backend::{Device, DeviceSelection};
use crate::scheduler::{MOST_THREADS, all_cores};
use crate::store::SavedWorld;
use crate::terrain::Plugins;
use crate::world::{Seed, SeedError, World};

#[derive(Clone, Debug)]
enum Shown {
    File(PathBuf),
    Fixed(World),
    Saved(SavedWorld),
}

/// What a web page with a map is to show, and how.
///
/// ```
/// use terrane::Seed;
/// use terrane::view::LiveMap;
///
/// let server = LiveMap::of_file("mine.toml").with_seed(Seed::new(42)).serve(0)?;
/// println!("http://{}", server.address());
/// # Ok::<(), std::io::Error>(())
/// ```
#[derive(Clone, Debug)]
#[must_use]
pub struct LiveMap {
    shown: Shown,
    name: String,
    seed: Seed,
    /// How the seed was written, if someone chose it.
    seed_text: Option<String>,
    plugins: Plugins,
    devices: DeviceSelection,
    threads: usize,
}

impl LiveMap {
    /// A world file, which is read again whenever it or one of its images changes. The page shows its mistakes.
    pub fn of_file(path: impl Into<PathBuf>) -> Self {
        let path = path.into();
        Self::new(Shown::File(path.clone())).with_name(path.display().to_string())
    }

    /// A world that does not change.
    pub fn of_world(world: &World) -> Self {
        Self::new(Shown::Fixed(world.clone()))
    }

    /// A saved world with its edits. It is always shown with its own seed.
    pub fn of_saved(saved: &SavedWorld) -> Self {
        Self { seed: saved.seed(), ..Self::new(Shown::Saved(saved.clone())) }
    }

    fn new(shown: Shown) -> Self {
        let (plugins, devices) = (Plugins::new(), Device::cpu().into());
        Self {
            shown,
            name: "WORLD".into(),
            seed: Seed::new(0),
            seed_text: None,
            plugins,
            devices,
            threads: all_cores(),
        }
    }

    /// The same map with this name in its title, and in the commands that it offers.
    pub fn with_name(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// The same map, starting with this seed instead of 0.
    pub fn with_seed(self, seed: Seed) -> Self {
        if self.is_seed_fixed() { self } else { Self { seed, ..self } }
    }

    /// The same with a seed that someone has chosen, which the page shows as it is written. A page that was open before
    /// the map was served changes to it.
    pub fn with_seed_text(self, text: &str) -> Result<Self, SeedError> {
        let map = self.with_seed(text.parse()?);
        Ok(Self { seed_text: (text.parse() == Ok(map.seed)).then(|| text.trim().into()), ..map })
    }

    /// The same map, for a world that may name any of `plugins`.
    pub fn with_plugins(self, plugins: &Plugins) -> Self {
        Self { plugins: plugins.clone(), ..self }
    }

    /// The same map, drawn on other devices than the CPU.
    pub fn on(self, devices: impl Into<DeviceSelection>) -> Self {
        Self { devices: devices.into(), ..self }
    }

    /// The same map, drawn on this many threads, from 1 to 1,024.
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, MOST_THREADS), ..self }
    }

    fn is_seed_fixed(&self) -> bool {
        matches!(self.shown, Shown::Saved(_))
    }
}
