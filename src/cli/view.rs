//! `terrane view`

use std::io::ErrorKind;

use serde_json::json;
use terrane::Selection;
use terrane::view::{LiveMap, Shown};

use crate::failure::{Failure, Outcome};
use crate::options::{DEFAULT_WORLD, Options, WorldArgument, is_preset};

/// With the same port each time, an address that was kept still works after a restart.
const USUAL_PORT: u16 = 8377;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// The port on 127.0.0.1, or 0 for any free one [default: 8377, or any if that is taken]
    #[arg(long)]
    port: Option<u16>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    let (shown, seed) = match &arguments.world.world {
        // A mistake in a file is for the page to show.
        Some(path) if path.is_file() && !is_preset(path) => (Shown::File(path.clone()), options.seed_or(None)?),
        named => {
            let name = named.as_ref().map_or(DEFAULT_WORLD.into(), |path| path.display().to_string());
            let opened = arguments.world.open(options)?;
            let seed = options.cpu_generator(&opened)?.seed();
            (opened.saved.map_or(Shown::Fixed(name.clone(), opened.world), |saved| Shown::Saved(name, saved)), seed)
        }
    };
    let port = arguments.port.unwrap_or(USUAL_PORT);
    let bound = LiveMap::bind(shown.clone(), seed, port).or_else(|error| match (error.kind(), arguments.port) {
        (ErrorKind::AddrInUse, None) => LiveMap::bind(shown, seed, 0),
        _ => Err(error),
    });
    let map =
        bound.map_err(|error| Failure::new(format!("cannot listen on port {port}: {error}")).help("try `--port 0`"))?;
    let map = options
        .threads
        .map(usize::from)
        .into_iter()
        .fold(map.on(Selection::open(&options.device)?), LiveMap::with_threads);
    let url = format!("http://{}/", map.address());
    options.console.result(json!({ "url": url, "seed": seed.to_string() }), format_args!("The map is at {url}"))?;
    options.console.notice("Press Ctrl-C to stop");
    map.run().map_err(|error| Failure::new(format!("cannot serve: {error}")))
}
