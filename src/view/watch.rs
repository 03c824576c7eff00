//! Follows a world file. It looks at what is under the file's name, so any way of saving counts.

use std::collections::VecDeque;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use super::Shown;
use super::atlas::Atlas;
use crate::backend::Selection;
use crate::pregen::{ChunkSource, JobError};
use crate::scheduler::Generator;
use crate::world::{Seed, World, read_text};

/// While an editor saves, a file may be absent or cut short for a moment. An error shows once it has lasted this long.
const PATIENCE: Duration = Duration::from_millis(150);

/// A file with an error is read this often even if it is the same, since an image that it lacked may have come.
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

/// A file's text, and the time and size of each of its images.
type Look = (Option<String>, Vec<Option<(SystemTime, u64)>>);

#[derive(Default)]
struct State {
    status: Status,
    look: Look,
    /// While the file cannot be read: when to try it again.
    retry: Option<Instant>,
    atlases: VecDeque<Arc<Atlas>>,
}

pub struct Watch {
    shown: Shown,
    devices: Selection,
    threads: usize,
    state: Mutex<State>,
}

fn look(path: &Path, text: Option<String>, world: Option<&World>) -> Look {
    let stamp = |image: &str| {
        let found = path.with_file_name(image).metadata().ok()?;
        Some((found.modified().ok()?, found.len()))
    };
    (text, world.into_iter().flat_map(World::images).map(stamp).collect())
}

fn load(path: &Path) -> Result<World, String> {
    let world = World::load(path).map_err(|error| error.to_string())?;
    Generator::new(&world, Seed::new(0)).map(|_| world).map_err(|error| error.to_string())
}

impl Watch {
    pub fn new(shown: Shown, devices: Selection, threads: usize) -> Self {
        let number = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default().as_millis() as u64;
        let loaded = match &shown {
            Shown::File(path) => load(path),
            Shown::Fixed(_, world) => Ok(world.clone()),
            Shown::Saved(_, saved) => Ok(saved.world().clone()),
        };
        let status = Status { number, world: loaded.clone().ok().map(|world| (number, world)), error: loaded.err() };
        Self { shown, devices, threads, state: Mutex::new(State { status, ..State::default() }) }
    }

    /// What commands call the world.
    pub fn name(&self) -> String {
        match &self.shown {
            Shown::File(path) => path.display().to_string(),
            Shown::Fixed(name, _) | Shown::Saved(name, _) => name.clone(),
        }
    }

    /// Reads the file again if it has changed.
    pub fn status(&self) -> Status {
        let mut state = self.state.lock();
        if let Shown::File(path) = &self.shown {
            state.refresh(path);
        }
        state.status.clone()
    }

    /// `None` if the world with this `number` is no longer the latest.
    pub fn atlas(&self, number: u64, seed: Seed) -> Result<Option<Arc<Atlas>>, JobError> {
        let mut state = self.state.lock();
        let Some((_, world)) = state.status.world.as_ref().filter(|world| world.0 == number) else { return Ok(None) };
        if let Some(atlas) = state.atlases.iter().find(|atlas| atlas.seed() == seed) {
            return Ok(Some(atlas.clone()));
        }
        let generator = Generator::new(world, seed).map_err(|error| JobError::Refused(error.to_string()))?;
        let generator = generator.on(self.devices.clone()).with_threads(self.threads);
        let source = match &self.shown {
            Shown::Saved(_, saved) if saved.seed() == seed => ChunkSource::both(saved.clone(), generator.clone())?,
            _ => generator.clone().into(),
        };
        state.atlases.truncate(MOST_ATLASES - 1);
        Ok(Some(state.atlases.push_front_mut(Arc::new(Atlas::new(generator, source))).clone()))
    }
}

impl State {
    fn refresh(&mut self, path: &Path) {
        let now = look(path, read_text(path).ok(), self.status.world.as_ref().map(|world| &world.1));
        let has_changed = now != self.look;
        if !has_changed && self.retry.is_none_or(|retry| Instant::now() < retry) {
            return;
        }
        match load(path) {
            Ok(world) => {
                (self.look, self.retry) = (look(path, now.0, Some(&world)), None);
                let number = self.status.number + 1;
                self.status = Status { number, world: Some((number, world)), error: None };
                self.atlases.clear();
            }
            Err(_) if has_changed => (self.look, self.retry) = (now, Some(Instant::now() + PATIENCE)),
            Err(error) => {
                self.retry = Some(Instant::now() + RETRY);
                self.status.number += u64::from(self.status.error.as_ref() != Some(&error));
                self.status.error = Some(error);
            }
        }
    }
}
