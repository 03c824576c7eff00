//! `terrane view`

use std::io::ErrorKind;
use std::thread;

use serde_json::json;
use terrane::DeviceSelection;
use terrane::view::LiveMap;

use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::world::{DEFAULT_WORLD, WorldArgument, is_preset};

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
    let (map, seed) = match &arguments.world.world {
        // A mistake in a file is for the page to show.
        Some(path) if path.is_file() && !is_preset(path) => (LiveMap::of_file(path), options.seed_or(None)?),
        named => {
            let name = named.as_ref().map_or(DEFAULT_WORLD.into(), |path| path.display().to_string());
            let opened = arguments.world.open(options)?;
            opened.saved.iter().try_for_each(|saved| options.check_seed(saved))?;
            let map = opened.saved.as_ref().map_or_else(|| LiveMap::of_world(&opened.world), LiveMap::of_saved);
            (map.with_name(name), options.cpu_generator(&opened)?.seed())
        }
    };
    let map = map.with_seed(seed).on(DeviceSelection::open(&options.device)?);
    let map = options.threads.map(usize::from).into_iter().fold(map, LiveMap::with_threads);
    let port = arguments.port.unwrap_or(USUAL_PORT);
    let server = map.serve(port).or_else(|error| match (error.kind(), arguments.port) {
        (ErrorKind::AddrInUse, None) => map.serve(0),
        _ => Err(error),
    });
    let server = server
        .map_err(|error| Failure::new(format!("cannot listen on port {port}: {error}")).help("try `--port 0`"))?;
    let url = format!("http://{}/", server.address());
    options.console.result(json!({ "url": url, "seed": seed.to_string() }), format_args!("The map is at {url}"))?;
    options.console.notice("Press Ctrl-C to stop");
    loop {
        thread::park();
    }
}
