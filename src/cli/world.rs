//! The WORLD argument.

use std::path::{Path, PathBuf};

use terrane::{SavedWorld, World, WorldError};

use crate::failure::{Failure, Outcome};
use crate::opened::Opened;
use crate::options::Options;

pub const DEFAULT_WORLD: &str = "realm";

pub fn is_preset(path: &Path) -> bool {
    World::presets().any(|preset| preset == path.as_os_str())
}

#[derive(clap::Args)]
pub struct WorldArgument {
    /// A preset's name, a .toml file, or a saved world's folder [default: realm]
    pub world: Option<PathBuf>,
}

impl WorldArgument {
    pub fn is_saved(&self) -> bool {
        self.world.as_deref().is_some_and(|path| path.is_dir() && !is_preset(path))
    }

    pub fn open(&self, options: &Options) -> Outcome<Opened> {
        self.world.as_deref().map_or_else(|| Opened::preset(DEFAULT_WORLD), |path| open(path, options))
    }
}

pub fn is_structure(path: &Path) -> bool {
    let endings = ["schem", "schematic", "litematic", "nbt", "mts", "vox"];
    !path.is_dir() && path.extension().is_some_and(|own| endings.iter().any(|ending| own.eq_ignore_ascii_case(ending)))
}

/// A preset's name always means the preset, so a folder of that name is written `./name`.
pub fn open(path: &Path, options: &Options) -> Outcome<Opened> {
    let name = path.to_string_lossy();
    if is_preset(path) {
        if path.is_dir() {
            options
                .console
                .notice(format_args!("Using the preset `{name}`; for the folder of that name, write `./{name}`"));
        }
        Opened::preset(&name)
    } else if path.is_dir() {
        let saved = SavedWorld::open(path)?;
        options.tell_of_corrections(&saved, path).map(|()| saved.into())
    } else if is_structure(path) {
        Err(Failure::usage(format!("{name} is a structure, and not a world"))
            .help("name it in a world file, as the `file` of a feature with `kind = \"template\"`"))
    } else if name.contains(['.', '/', '\\']) || path.exists() {
        let (world, folder) = (World::load(path)?, path.parent().unwrap_or(path));
        world.warnings().iter().for_each(|warning| options.console.notice(format_args!("warning: {warning}")));
        let paths = world.image_paths(folder).chain(world.structure_paths(folder));
        let files = paths.filter_map(|file| file.canonicalize().ok()).collect();
        Ok(Opened { files, ..world.into() })
    } else if path.with_extension("toml").exists() {
        Err(Failure::usage(format!("there is no preset or folder called `{name}`"))
            .help(&format!("did you mean `{name}.toml`?")))
    } else {
        let error = |error: WorldError| {
            let failure = Failure::usage(format!("there is no preset, file or folder called `{name}`"));
            error.help().into_iter().fold(failure, Failure::help)
        };
        Ok(World::preset(&name).map_err(error)?.into())
    }
}
