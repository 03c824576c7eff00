//! Follows a world file. It looks at what is under the file's name, so any way of saving counts.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::atlas::Atlas;
use super::{LiveMap, Shown};
use crate::generator::Generator;
use crate::job::{ChunkSource, JobError};
use crate::terrain::Plugins;
use crate::world::{Seed, World, read_text};

/// While an editor saves, a file may be absent or cut short for a moment. An error shows once it has lasted this long.
const PATIENCE: Duration = Duration::from_millis(150);

/// A file with an error is read this often even if it is the same, since a file that it lacked may have come.
const RETRY: Duration = Duration::from_millis(500);

/// The seeds for which programs are kept, such as those of several tabs.
const MOST_ATLASES: usize = 4;

/// The world as it was last read well, and what is wrong with it since.
#[derive(Clone, Default)]
pub struct Status {
    /// It changes with either of those, and is not used again after a restart.
    pub number: u64,
    /// The number at which the world was read.
    pub world: Option<(u64, World)>,
    pub error: Option<String>,
}

/// The text of a file and of each that it extends, and the time and size of each of its images.
type Look = (Vec<Option<String>>, Vec<Option<(SystemTime, u64)>>);

#[derive(Default)]
struct State {
    status: Status,
    look: Look,
    /// While the file cannot be read: when to try it again.
    retry: Option<Instant>,
    atlases: VecDeque<Arc<Atlas>>,
}

pub struct Watch {
    pub map: LiveMap,
    state: Mutex<State>,
}

fn look(path: &Path, world: Option<&World>) -> Look {
    let stamp = |image: PathBuf| {
        let found = image.metadata().ok()?;
        Some((found.modified().ok()?, found.len()))
    };
    let files = [path].into_iter().chain(world.into_iter().flat_map(World::extended_paths));
    let folder = path.parent().unwrap_or(path);
    let images = world.into_iter().flat_map(|world| world.image_paths(folder).chain(world.structure_paths(folder)));
    (files.map(|file| read_text(file).ok()).collect(), images.map(stamp).collect())
}

fn load(path: &Path, plugins: &Plugins) -> Result<World, String> {
    usable(World::load(path).map_err(|error| error.to_string())?, plugins)
}

fn usable(world: World, plugins: &Plugins) -> Result<World, String> {
    Generator::with_plugins(&world, Seed::new(0), plugins).map(|_| world).map_err(|error| error.to_string())
}

impl Watch {
    pub fn new(map: LiveMap) -> Self {
        let number = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let loaded = match &map.shown {
            Shown::File(path) => load(path, &map.plugins),
            Shown::Fixed(world) => usable(world.clone(), &map.plugins),
            Shown::Saved(saved) => usable(saved.world().clone(), &map.plugins),
        };
        let status = Status { number, world: loaded.clone().ok().map(|world| (number, world)), error: loaded.err() };
        Self { map, state: Mutex::new(State { status, ..State::default() }) }
    }

    /// Reads the file again if it has changed.
    pub fn status(&self) -> Status {
        let mut state = self.state.lock();
        let is_new = matches!(&self.map.shown, Shown::File(path) if state.refresh(path, &self.map.plugins));
        let (status, outdated) = (state.status.clone(), is_new.then(|| std::mem::take(&mut state.atlases)));
        // An atlas that is dropped waits for the kernels that it is building, and nobody should wait with it.
        drop(state);
        if let Some(atlases) = outdated {
            drop(std::thread::Builder::new().spawn(|| drop(atlases)));
        }
        status
    }

    /// `None` if the world with this `number` is no longer the latest.
    pub fn atlas(&self, number: u64, seed: Seed) -> Result<Option<Arc<Atlas>>, JobError> {
        let mut state = self.state.lock();
        let Some((_, world)) = state.status.world.as_ref().filter(|world| world.0 == number) else { return Ok(None) };
        if let Some(atlas) = state.atlases.iter().find(|atlas| atlas.seed() == seed) {
            return Ok(Some(atlas.clone()));
        }
        let LiveMap { shown, plugins, devices, threads, .. } = &self.map;
        let generator =
            Generator::with_plugins(world, seed, plugins).map_err(|error| JobError::Refused(error.to_string()))?;
        let generator = generator.on(devices.clone()).with_threads(*threads);
        let source = match shown {
            Shown::Saved(saved) if saved.seed() != seed => {
                return Err(JobError::Refused("a saved world has only its own seed".into()));
            }
            Shown::Saved(saved) => ChunkSource::both(saved.clone(), generator.clone())?,
            _ => generator.clone().into(),
        };
        state.atlases.truncate(MOST_ATLASES - 1);
        Ok(Some(state.atlases.push_front_mut(Arc::new(Atlas::new(self.map.name.clone(), generator, source))).clone()))
    }
}

impl State {
    /// Returns whether there is a new world.
    fn refresh(&mut self, path: &Path, plugins: &Plugins) -> bool {
        let old = self.status.world.as_ref().map(|world| &world.1);
        let now = look(path, old);
        let has_changed = now != self.look;
        if !has_changed && self.retry.is_none_or(|retry| Instant::now() < retry) {
            return false;
        }
        match load(path, plugins) {
            Ok(world) => {
                // Files are best looked at before they are read, since one may be saved again meanwhile.
                let has_same_files = old.is_some_and(|old| {
                    old.images().eq(world.images())
                        && old.structures().eq(world.structures())
                        && old.extended_paths().eq(world.extended_paths())
                });
                let mut seen = if has_same_files { now.clone() } else { look(path, Some(&world)) };
                seen.0[0].clone_from(&now.0[0]);
                (self.look, self.retry) = (seen, None);
                let number = self.status.number + 1;
                self.status = Status { number, world: Some((number, world)), error: None };
                return true;
            }
            Err(_) if has_changed => (self.look, self.retry) = (now, Some(Instant::now() + PATIENCE)),
            Err(error) => {
                self.retry = Some(Instant::now() + RETRY);
                self.status.number += u64::from(self.status.error.as_ref() != Some(&error));
                self.status.error = Some(error);
            }
        }
        false
    }
}
