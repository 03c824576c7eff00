//! `terrane view`

use std::{path, thread};

use serde_json::json;
use terrane::DeviceSelection;
use terrane::view::LiveMap;

use crate::failure::{Failure, Outcome};
use crate::options::Options;
use crate::values::number;
use crate::world::{DEFAULT_WORLD, WorldArgument, is_preset};

/// With the same port each time, an address that was kept still works after a restart.
const USUAL_PORT: u16 = 8377;

/// Each world also has a port of its own among this many after the usual one.
const OWN_PORTS: u16 = 600;

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    world: WorldArgument,
    /// The port on 127.0.0.1, or 0 for any free one [default: 8377, or the world's own if that is taken]
    #[arg(long, value_parser = number::<u16>)]
    port: Option<u16>,
}

pub fn run(arguments: &Arguments, options: &Options) -> Outcome {
    if options.console.profile {
        return Err(Failure::usage("`view` never ends, so it has no profile")
            .help("`terrane map --profile` does the same work"));
    }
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
    let map = options.threads().into_iter().fold(map, LiveMap::with_threads);
    let map = options.seed_text().into_iter().try_fold(map, LiveMap::with_seed_text).map_err(Failure::usage)?;
    let port = arguments.port.unwrap_or(USUAL_PORT);
    // A page that was opened on the world's own port finds it there again, even if the usual one has come free since.
    let own =
        arguments.port.is_none().then(|| own_ports(&arguments.world).find_map(|port| map.serve(port).ok())).flatten();
    let asked = map.serve(port);
    let server = asked.as_ref().or_else(|error| {
        own.as_ref().ok_or(Failure::new(format!("cannot listen on port {port}: {error}")).help("try `--port 0`"))
    })?;
    let url = format!("http://{}/", server.address());
    options.console.result(json!({ "url": url, "seed": seed.to_string() }), format_args!("The map is at {url}"))?;
    options.console.notice("Press Ctrl-C to stop");
    loop {
        thread::park();
    }
}

/// The ports to try for a world, in an order that depends only on where it is.
fn own_ports(world: &WorldArgument) -> impl Iterator<Item = u16> {
    let place = world.world.as_ref().and_then(|world| path::absolute(world).ok()).unwrap_or_default();
    let first = (crc32fast::hash(place.as_os_str().as_encoded_bytes()) % u32::from(OWN_PORTS)) as u16;
    (0..OWN_PORTS).map(move |n| USUAL_PORT + 1 + (first + n) % OWN_PORTS)
}
