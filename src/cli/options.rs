//! The options that every command takes, and the WORLD argument.

use std::ffi::OsStr;
use std::path::{Path, PathBuf};

use parking_lot::Mutex;
use terrane::{ChunkSource, DeviceError, Generator, SavedWorld, Seed, Selection, World};

use crate::console::Console;
use crate::failure::{Failure, Outcome};

pub const DEFAULT_WORLD: &str = "overworld";

pub fn is_preset(path: &Path) -> bool {
    World::presets().any(|preset| preset == path.as_os_str())
}

#[derive(clap::Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Options {
    /// An integer, 0x and hex digits, or any text [default: a saved world's own, or else random]
    #[arg(long, global = true, allow_negative_numbers = true)]
    pub seed: Option<Seed>,
    /// auto, cpu, gpu, opencl, all or reference; an index or name from `terrane devices`; or a comma list of these
    #[arg(long, global = true, default_value = "auto")]
    pub device: String,
    /// Worker threads [default: one for each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    #[command(flatten)]
    pub console: Console,
    /// The failures of devices that the user has been told of.
    #[arg(skip)]
    told: Mutex<Vec<DeviceError>>,
}

#[derive(clap::Args)]
pub struct WorldArgument {
    /// A preset's name, a .toml file, or a saved world's folder [default: overworld]
    pub world: Option<PathBuf>,
}

/// A world, and the folder that it came from if it is a saved one.
pub struct Opened {
    pub world: World,
    pub saved: Option<SavedWorld>,
    /// The seed to use without `--seed`.
    pub seed: Option<Seed>,
    /// The files that it read images from.
    pub images: Vec<PathBuf>,
}

impl From<SavedWorld> for Opened {
    fn from(saved: SavedWorld) -> Self {
        Self { world: saved.world().clone(), seed: Some(saved.seed()), saved: Some(saved), images: Vec::new() }
    }
}

impl From<World> for Opened {
    fn from(world: World) -> Self {
        Self { world, saved: None, seed: None, images: Vec::new() }
    }
}

impl Opened {
    fn preset(name: &str) -> Outcome<Self> {
        Ok(World::preset(name)?.into())
    }

    /// Refuses to write a file with one of these `endings` at `path` if that is likely a slip which would destroy
    /// something.
    pub fn check_output(&self, path: &Path, endings: &[&str]) -> Outcome {
        let is_known = |given: &OsStr| endings.iter().any(|ending| given.eq_ignore_ascii_case(ending));
        if !path.extension().map_or(!path.is_file(), is_known) {
            return Err(Failure::usage(format!("`{}` must end in .{}", path.display(), endings.join(" or ."))));
        }
        if path.parent().is_some_and(|folder| !folder.as_os_str().is_empty() && !folder.is_dir()) {
            return Err(Failure::new(format!("cannot write {}: its folder does not exist", path.display())));
        }
        if path.canonicalize().is_ok_and(|path| self.images.contains(&path)) {
            return Err(Failure::usage(format!(
                "{} is one of the world's own images; choose another name",
                path.display()
            )));
        }
        Ok(())
    }
}

impl WorldArgument {
    pub fn open(&self, options: &Options) -> Outcome<Opened> {
        self.world.as_deref().map_or_else(|| Opened::preset(DEFAULT_WORLD), |path| options.open(path))
    }
}

impl Options {
    /// A preset's name always means the preset, so a folder of that name is written `./name`.
    pub fn open(&self, path: &Path) -> Outcome<Opened> {
        let name = path.to_string_lossy();
        if is_preset(path) {
            if path.is_dir() {
                self.console
                    .notice(format_args!("Using the preset `{name}`; for the folder of that name, write `./{name}`"));
            }
            Opened::preset(&name)
        } else if path.is_dir() {
            Ok(SavedWorld::open(path)?.into())
        } else if name.contains(['.', '/', '\\']) || path.exists() {
            let (world, folder) = (World::load(path)?, path.parent().unwrap_or(path));
            let images = world.images().filter_map(|image| folder.join(image).canonicalize().ok()).collect();
            Ok(Opened { images, ..world.into() })
        } else if path.with_extension("toml").exists() {
            Err(Failure::usage(format!("there is no preset or folder called `{name}`"))
                .help(&format!("did you mean `{name}.toml`?")))
        } else {
            Opened::preset(&name)
        }
    }

    /// `--seed`, or else the `usual` one, or else it draws one and says which.
    pub fn seed_or(&self, usual: Option<Seed>) -> Outcome<Seed> {
        if let Some(seed) = self.seed.or(usual) {
            return Ok(seed);
        }
        let seed = Seed::new(getrandom::u64().map_err(|error| Failure::new(format!("cannot draw a seed: {error}")))?);
        self.console.notice(format_args!("Seed {seed}, drawn at random"));
        Ok(seed)
    }

    pub fn cpu_generator(&self, opened: &Opened) -> Outcome<Generator> {
        let generator = Generator::new(&opened.world, self.seed_or(opened.seed)?)?;
        Ok(self.threads.map_or_else(|| generator.clone(), |threads| generator.with_threads(threads.into())))
    }

    /// A generator on the devices of `--device`. It says which they are, and why if a GPU was passed over.
    pub fn generator(&self, opened: &Opened) -> Outcome<Generator> {
        let (generator, selection) = (self.cpu_generator(opened)?, Selection::open(&self.device)?);
        let names: Vec<_> = selection.devices().iter().map(|device| device.name()).collect();
        let reasons: Vec<_> = selection.passed_over().iter().map(|reason| format!(", not a GPU: {reason}")).collect();
        let later = if selection.adds_gpu() { ", and a GPU if the job is long enough to gain from one" } else { "" };
        self.console.notice(format_args!("Using {}{later}{}", names.join(" and "), reasons.concat()));
        let generator = generator.on(selection);
        // Dropping the last clone would wait for a device that is still starting, and the process is about to end.
        std::mem::forget(generator.clone());
        Ok(generator)
    }

    /// Runs `job`, and then tells of any device that failed without failing the job.
    pub fn with_generator<T>(&self, opened: &Opened, job: impl FnOnce(&Generator) -> Outcome<T>) -> Outcome<T> {
        let generator = self.generator(opened)?;
        let result = job(&generator)?;
        self.new_failures(&generator).iter().for_each(|notice| self.console.notice(notice));
        Ok(result)
    }

    /// A notice for each device that has failed since the last call.
    pub fn new_failures(&self, generator: &Generator) -> Vec<String> {
        let (mut told, mut failures) = (self.told.lock(), generator.failures());
        failures.retain(|failure| !told.contains(failure));
        told.extend_from_slice(&failures);
        let notice = |failure| match failure {
            DeviceError::NoPlatform | DeviceError::NoDevice | DeviceError::NoGpu => {
                format!("Not using a GPU: {failure}")
            }
            _ => format!("warning: {failure}\nIts work is done on another device, with the same result."),
        };
        failures.into_iter().map(notice).collect()
    }

    /// Runs `job` on saved chunks where there are any, and on generated ones elsewhere.
    pub fn with_chunks<T>(&self, opened: &Opened, job: impl FnOnce(&ChunkSource) -> Outcome<T>) -> Outcome<T> {
        match &opened.saved {
            Some(saved) if Generator::new(saved.world(), saved.seed()).is_err() => job(&saved.clone().into()),
            Some(saved) => {
                self.with_generator(opened, |generator| job(&ChunkSource::both(saved.clone(), generator.clone())?))
            }
            None => self.with_generator(opened, |generator| job(&generator.clone().into())),
        }
    }
}
