//! A live map of a world in the browser, which follows its file. [`LiveMap`] is the way in.

mod atlas;
mod guard;
mod routes;
mod selection;
mod watch;

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::path::PathBuf;
use std::{fmt, io};

use crate::backend::{Device, Selection};
use crate::scheduler::all_cores;
use crate::store::SavedWorld;
use crate::world::{Seed, World};

/// What a [`LiveMap`] shows.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Shown {
    /// A world file, which is read again whenever it or one of its images changes.
    File(PathBuf),
    /// A world that does not change, and what commands call it.
    Fixed(String, World),
    /// A saved world with its edits, and what commands call it.
    Saved(String, SavedWorld),
}

/// A web server with one page. It listens on 127.0.0.1 alone, and serves no file by its path.
///
/// ```no_run
/// use terrane::Seed;
/// use terrane::view::{LiveMap, Shown};
///
/// let map = LiveMap::bind(Shown::File("mine.toml".into()), Seed::new(42), 0)?;
/// println!("http://{}", map.address());
/// map.run()?;
/// # Ok::<(), std::io::Error>(())
/// ```
pub struct LiveMap {
    listener: TcpListener,
    address: SocketAddr,
    shown: Shown,
    seed: Seed,
    devices: Selection,
    threads: usize,
}

impl LiveMap {
    /// Takes a `port`, or any free one for 0. The page starts with this `seed`.
    pub fn bind(shown: Shown, seed: Seed, port: u16) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        Ok(Self {
            address: listener.local_addr()?,
            listener,
            shown,
            seed,
            devices: Device::cpu().into(),
            threads: all_cores(),
        })
    }

    /// The same map, drawn on other devices than the CPU.
    #[must_use]
    pub fn on(self, devices: impl Into<Selection>) -> Self {
        Self { devices: devices.into(), ..self }
    }

    /// The same map, drawn on this many threads, from 1 to 1,024.
    #[must_use]
    pub fn with_threads(self, threads: usize) -> Self {
        Self { threads: threads.clamp(1, 1024), ..self }
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Serves until the process ends.
    pub fn run(self) -> io::Result<()> {
        let router = routes::router(watch::Watch::new(self.shown, self.devices, self.threads), self.seed, self.threads);
        self.listener.set_nonblocking(true)?;
        let serve = async { axum::serve(tokio::net::TcpListener::from_std(self.listener)?, router).await };
        tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(serve)
    }
}

impl fmt::Debug for LiveMap {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("LiveMap").field("address", &self.address).field("shown", &self.shown).finish_non_exhaustive()
    }
}
