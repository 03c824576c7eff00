//! The thread that listens.

use std::net::{Ipv4Addr, SocketAddr, TcpListener};
use std::{io, thread};

use axum::Router;
use tokio::runtime::Builder;
use tokio::sync::oneshot;

use super::{LiveMap, routes};

/// A web server with one page, on a thread of its own. It serves no file by its path. Dropping it frees its port.
#[derive(Debug)]
#[must_use = "a server stops when it is dropped"]
pub struct Server {
    address: SocketAddr,
    /// The thread ends when the sender is dropped.
    running: Option<(oneshot::Sender<()>, thread::JoinHandle<()>)>,
}

impl LiveMap {
    /// Starts to serve the page on a `port` of 127.0.0.1, or on any free one for 0.
    pub fn serve(&self, port: u16) -> io::Result<Server> {
        Server::start(port, || routes::router(self.clone()))
    }
}

impl Server {
    fn start(port: u16, router: impl FnOnce() -> Router) -> io::Result<Self> {
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port))?;
        listener.set_nonblocking(true)?;
        let (address, runtime) = (listener.local_addr()?, Builder::new_current_thread().enable_all().build()?);
        let (context, (stop, stopped)) = (runtime.enter(), oneshot::channel());
        runtime.spawn(axum::serve(tokio::net::TcpListener::from_std(listener)?, router()).into_future());
        drop(context);
        let serve = move || {
            let _ = runtime.block_on(stopped);
            runtime.shutdown_background();
        };
        Ok(Self { address, running: Some((stop, thread::Builder::new().name("terrane-view".into()).spawn(serve)?)) })
    }

    /// Where it listens.
    pub fn address(&self) -> SocketAddr {
        self.address
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.running.take() {
            drop(stop);
            drop(thread.join());
        }
    }
}
