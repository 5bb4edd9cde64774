//! `wego-play --listen`: the page for many players, each with a game of his own behind a WebSocket.

mod addresses;
mod flags;
mod meter;
mod metrics;
mod player;
mod probes;
mod reasons;
mod site;
mod socket;
mod visitor;
mod worker;

pub(crate) use flags::Flags;

use std::io::{self, IsTerminal};
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Context;
use tokio::net::{TcpListener, TcpSocket};
use tokio::sync::watch;
use wego_client::json::Host;

use self::addresses::{Addresses, Places};
use self::reasons::{Closing, Refusal};

/// Commands that may be long run on these, so that they hold up nobody else.
const WORKERS: usize = 16;
/// What the system keeps for a client that does not read.
const SEND_BUFFER_BYTES: u32 = 128 << 10;
const WAITING_CONNECTIONS: u32 = 4096;
const UPKEEP: Duration = Duration::from_secs(5);
/// After the drain, for the last connections to close.
const GRACE: Duration = Duration::from_secs(2);

/// What all connections share.
struct Gateway {
    flags: Flags,
    host: Host,
    addresses: Addresses,
    players: Places,
    viewers: Places,
    draining: watch::Sender<bool>,
}

/// `options` are those of [`Host::start`].
pub(crate) fn run(listen: SocketAddr, flags: Flags, options: &str) -> anyhow::Result<()> {
    tracing_subscriber::fmt().with_writer(io::stderr).with_ansi(io::stderr().is_terminal()).init();
    allow_all_files(flags.max_players);
    let mut runtime = tokio::runtime::Builder::new_current_thread();
    let runtime = runtime.enable_all().max_blocking_threads(WORKERS).build()?;
    let (host, addresses) = (Host::start(options)?, Addresses::new(flags.exempt.clone()));
    let (players, viewers, draining) = Default::default();
    let gateway = Arc::new(Gateway { flags, host, addresses, players, viewers, draining });
    let served = runtime.block_on(serve(listen, gateway.clone()));
    // The games go first, so that the host can wait for their goodbyes.
    drop(runtime);
    served
}

async fn serve(listen: SocketAddr, gateway: Arc<Gateway>) -> anyhow::Result<()> {
    let (flags, stop) = (&gateway.flags, stop_signal()?);
    let recorder = metrics::install(flags.max_players)?;
    let players = bind(listen).with_context(|| format!("--listen: cannot listen on {listen}"))?;
    let http = flags.http;
    let probes = bind(http).with_context(|| format!("--http: cannot listen on {http}"))?;
    tracing::info!(listen = %players.local_addr()?, http = %probes.local_addr()?, "hosting the page");
    tokio::spawn(site::serve(players, gateway.clone()));
    tokio::spawn(probes::serve(probes, gateway.clone(), recorder.clone()));
    let swept = gateway.clone();
    tokio::spawn(async move {
        loop {
            tokio::time::sleep(UPKEEP).await;
            swept.addresses.sweep(Instant::now());
            recorder.run_upkeep();
        }
    });

    stop.await;
    tracing::info!(players = gateway.players.taken(), "draining");
    ::metrics::gauge!(metrics::DRAINING).set(1);
    gateway.draining.send_replace(true);
    tokio::select! {
        _ = tokio::time::timeout(flags.drain + GRACE, gateway.draining.closed()) => {}
        () = stop_signal()? => {}
    }
    Ok(())
}

fn bind(address: SocketAddr) -> io::Result<TcpListener> {
    let socket = if address.is_ipv4() { TcpSocket::new_v4() } else { TcpSocket::new_v6() }?;
    // On Windows it would let another program take the port.
    socket.set_reuseaddr(cfg!(unix))?;
    socket.set_send_buffer_size(SEND_BUFFER_BYTES)?;
    socket.bind(address)?;
    socket.listen(WAITING_CONNECTIONS)
}

/// It listens from this call on.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut interrupt, mut end) =
        (signal(SignalKind::interrupt())?, signal(SignalKind::terminate())?);
    Ok(async move {
        tokio::select! {
            _ = interrupt.recv() => {}
            _ = end.recv() => {}
        }
    })
}

#[cfg(not(unix))]
fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

/// Each player takes a file descriptor, and a process usually starts with room for only 1,024.
#[cfg(unix)]
fn allow_all_files(max_players: u32) {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
    let limit = getrlimit(Resource::Nofile);
    setrlimit(Resource::Nofile, Rlimit { current: limit.maximum, ..limit }).ok();
    if let Some(files) = getrlimit(Resource::Nofile).current.filter(|it| *it < max_players.into()) {
        tracing::warn!(files, max_players, "the limit on open files is below --max-players");
    }
}

#[cfg(not(unix))]
fn allow_all_files(_: u32) {}
