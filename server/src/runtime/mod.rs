//! The threads, sockets and files around the hub and the rooms.

mod http;
mod key_file;
mod logs;
mod socket;
mod storekeeper;
mod workers;

pub(crate) use key_file::server_key;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, SystemTime};

use anyhow::Context;
use mio::{Events, Poll, Token, Waker};
use signal_hook::consts::{SIGINT, SIGTERM};
use wego_protocol::net::{Clock, Entropy, Moment};

use self::socket::Socket;
use self::storekeeper::{Outages, Storekeeper};
use self::workers::Workers;
use crate::config::Config;
use crate::hub::Hub;
use crate::replay::Archive;
use crate::room::recover;
use crate::store::{Sqlite, Store, audit};

const SOCKET: Token = Token(0);
const WAKER: Token = Token(1);
/// How long clients get to hear that the server is shutting down.
const GOODBYE_MS: u64 = 2000;

pub(crate) fn unix_seconds() -> u64 {
    unix_ms() / 1000
}

fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

/// Serves until a signal asks it to stop.
pub(crate) fn serve(config: Config, stray_variables: &[String]) -> anyhow::Result<()> {
    let (config, clock) = (Arc::new(config), Clock::start());
    let settings = &config.settings;
    let metrics = crate::metrics::install()?;
    logs::install(&settings.log, clock);
    for variable in stray_variables {
        tracing::warn!(?variable, "this variable names no setting, and is ignored");
    }
    let mut store = Sqlite::open(&settings.data_dir)?;
    for (kind, count) in audit(&store.census()?, &config.catalog).unknown_kinds {
        tracing::warn!(
            kind,
            count,
            "items of a kind that is no longer configured are kept, out of play"
        );
    }
    let rooms = recover(&mut store, &config, &mut Entropy::system())?;
    let key = server_key(&settings.data_dir)?;
    let replays = settings.data_dir.join("replays");
    let archive = Archive::open(&replays, settings.replays)
        .with_context(|| format!("cannot use {}", replays.display()))?;

    let poll = Poll::new()?;
    let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
    let socket = Socket::bind(settings.listen, poll.registry(), SOCKET)
        .with_context(|| format!("cannot listen on UDP {}", settings.listen))?;
    let stopping = stop_on_signals(waker.clone())?;
    let outages = Arc::new(Outages::default());
    let health = http::Health { stopping: stopping.clone(), outages: outages.clone() };
    let http = http::spawn(settings.http, metrics, health)
        .with_context(|| format!("cannot listen on TCP {}", settings.http))?;
    let workers = Workers::spawn(
        settings,
        Storekeeper { store: Box::new(store), archive, outages },
        clock,
        waker,
    )?;
    tracing::info!(udp = %socket.address, %http, key = %key.public(), receive_buffer = socket.receive_buffer, "wego is serving");

    let mut hub = Hub::new(config.clone(), key, Entropy::system(), unix_seconds);
    hub.restore(rooms);
    run(poll, socket, hub, workers, clock, &stopping)
}

fn run(
    mut poll: Poll,
    mut socket: Socket,
    mut hub: Hub,
    mut workers: Workers,
    clock: Clock,
    stopping: &AtomicBool,
) -> anyhow::Result<()> {
    let mut events = Events::with_capacity(4);
    let mut stop_at = Moment::NEVER;
    loop {
        let more_to_read = socket.read(|path, packet| hub.receive(clock.now(), path, packet));
        let now = clock.now();
        for (battle, output) in workers.take_outputs()? {
            hub.deliver(now, battle, output);
        }
        if stop_at == Moment::NEVER && stopping.load(Ordering::Relaxed) {
            tracing::info!("shutting down");
            hub.shut_down(now);
            stop_at = now + GOODBYE_MS;
        }
        hub.flush(now, |path, packet| socket.write(path, packet));
        socket.count();
        hub.congested = workers.dispatch(hub.take_commands());
        if stop_at <= now || stop_at != Moment::NEVER && hub.is_empty() {
            workers.finish();
            return Ok(());
        }
        let timeout = match (more_to_read, workers.has_pending()) {
            (true, _) => Some(Duration::ZERO),
            (false, true) => Some(Duration::from_millis(1)),
            (false, false) => clock.until(hub.next_deadline().min(stop_at)),
        };
        match poll.poll(&mut events, timeout) {
            Err(error) if error.kind() != std::io::ErrorKind::Interrupted => {
                return Err(error.into());
            }
            _ => {}
        }
    }
}

/// The first signal asks the loop to stop, and a second ends the process at once.
fn stop_on_signals(waker: Arc<Waker>) -> anyhow::Result<Arc<AtomicBool>> {
    let stopping = Arc::new(AtomicBool::new(false));
    let (flag, mut signals) =
        (stopping.clone(), signal_hook::iterator::Signals::new([SIGINT, SIGTERM])?);
    std::thread::Builder::new().name("signals".into()).spawn(move || {
        for _ in signals.forever() {
            if flag.swap(true, Ordering::Relaxed) || waker.wake().is_err() {
                std::process::exit(1);
            }
        }
    })?;
    Ok(stopping)
}
