//! The threads, sockets and files around the hub and the rooms.

mod desk;
pub(crate) mod http;
mod key_file;
mod logs;
mod probes;
mod signals;
mod socket;
mod storekeeper;
mod vitals;
mod workers;

pub(crate) use desk::Desk;
pub(crate) use key_file::server_key;
pub(crate) use logs::AUDIT;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::Receiver;
use std::time::{Duration, SystemTime};

use anyhow::Context;
use mio::{Events, Poll, Token, Waker};
use wego_protocol::net::{Clock, Entropy, Moment};

use self::desk::Task;
use self::probes::Probes;
use self::socket::Socket;
use self::storekeeper::{Outages, Storekeeper};
use self::workers::Workers;
use crate::config::Config;
use crate::hub::Hub;
use crate::replay::Archive;
use crate::room::recover;
use crate::store::{Records, Sqlite, Store, audit};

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
    crate::metrics::declare_config(&config);
    logs::install(settings, clock);
    if let Some(mode) = settings.test_mode {
        tracing::warn!(target: AUDIT, "{mode}");
    }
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
    let (sanctions, key) = (store.sanctions()?, server_key(settings)?);
    let replays = settings.data_dir.join("replays");
    let archive = Archive::open(&replays, settings.replays)
        .with_context(|| format!("cannot use {}", replays.display()))?;

    let poll = Poll::new()?;
    let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
    let socket = Socket::bind(settings.listen, poll.registry(), SOCKET)
        .with_context(|| format!("cannot listen on UDP {}", settings.listen))?;
    let (desk, tasks) = Desk::new(waker.clone());
    let stopping = signals::listen(&desk, config.clone())?;
    let (draining, outages): (Arc<AtomicBool>, Arc<Outages>) = Default::default();
    let udp_port = socket.address.port();
    let http = Probes { metrics, udp_port, draining: draining.clone(), outages: outages.clone() }
        .spawn(settings.http)
        .with_context(|| format!("cannot listen on TCP {}", settings.http))?;
    let admin = crate::admin::spawn(settings, desk, replays.clone())
        .with_context(|| format!("cannot listen on TCP {}", settings.admin.listen))?;
    let workers = Workers::spawn(
        settings,
        Storekeeper {
            store: Box::new(store),
            archive,
            outages,
            pause: Duration::from_millis(settings.gather.store_ms.into()),
        },
        clock,
        waker,
    )?;
    tracing::info!(
        udp = %socket.address,
        %http,
        admin = admin.map(tracing::field::display),
        key = %key.public(),
        receive_buffer = socket.receive_buffer,
        "wego is serving"
    );
    let mut hub = Hub::new(config.clone(), key, Entropy::system(), unix_seconds);
    for (account, penalty, sanction) in sanctions {
        hub.set_sanction(clock.now(), account.into(), penalty, Some(sanction));
    }
    hub.restore(rooms);
    Server { poll, socket, hub, workers, tasks, clock, stopping, draining }.run()
}

/// What the socket's thread holds.
struct Server {
    poll: Poll,
    socket: Socket,
    hub: Hub,
    workers: Workers,
    tasks: Receiver<Task>,
    clock: Clock,
    stopping: Arc<AtomicBool>,
    /// For `/readyz`.
    draining: Arc<AtomicBool>,
}

/// The stages after a signal to stop, each with when it ends at the latest.
#[derive(Clone, Copy)]
enum Stage {
    Serving,
    Draining(Moment),
    SayingGoodbye(Moment),
    Stopped,
}

impl Server {
    fn run(mut self) -> anyhow::Result<()> {
        let (mut events, mut stage, clock) = (Events::with_capacity(4), Stage::Serving, self.clock);
        let nap = Duration::from_millis(self.hub.config().settings.gather.socket_ms.into());
        loop {
            let more_to_read =
                self.socket.read(|path, packet| self.hub.receive(clock.now(), path, packet));
            let now = clock.now();
            for (battle, output) in self.workers.take_outputs()? {
                self.hub.deliver(now, battle, output);
            }
            self.tasks.try_iter().for_each(|task| task(&mut self.hub, now));
            stage = self.next_stage(stage, now);
            self.draining.store(self.hub.is_draining(), Ordering::Relaxed);
            self.hub.flush(now, |path, packet| self.socket.write(path, packet));
            self.socket.count();
            self.hub.congested = self.workers.dispatch(self.hub.take_commands());
            let stage_ends = match stage {
                Stage::Serving => Moment::NEVER,
                Stage::SayingGoodbye(_) if self.hub.is_empty() => now,
                Stage::Draining(until) | Stage::SayingGoodbye(until) => until,
                Stage::Stopped => break,
            };
            let timeout = match (more_to_read, self.workers.has_pending()) {
                (true, _) => Some(Duration::ZERO),
                (false, true) => Some(Duration::from_millis(1)),
                (false, false) => clock.until(self.hub.next_deadline().min(stage_ends)),
            };
            // One wake for several datagrams costs far less than one for each.
            if self.socket.is_busy(now) && timeout != Some(Duration::ZERO) && !nap.is_zero() {
                std::thread::sleep(nap);
                continue;
            }
            match self.poll.poll(&mut events, timeout) {
                Err(error) if error.kind() != std::io::ErrorKind::Interrupted => {
                    return Err(error.into());
                }
                _ => {}
            }
        }
        self.workers.finish();
        Ok(())
    }

    fn next_stage(&mut self, stage: Stage, now: Moment) -> Stage {
        match stage {
            Stage::Serving if self.stopping.load(Ordering::Relaxed) => {
                tracing::info!(battles = self.hub.arenas(), "draining");
                let grace = self.hub.config().settings.drain_ms;
                self.next_stage(Stage::Draining(now + grace.into()), now)
            }
            Stage::Draining(until) if until <= now || self.hub.arenas() == 0 => {
                tracing::info!(saved_battles = self.hub.arenas(), "shutting down");
                self.hub.set_draining(true);
                self.hub.shut_down(now);
                Stage::SayingGoodbye(now + GOODBYE_MS)
            }
            // No admin can call this drain off.
            Stage::Draining(_) => {
                self.hub.set_draining(true);
                stage
            }
            Stage::SayingGoodbye(until) if until <= now || self.hub.is_empty() => Stage::Stopped,
            _ => stage,
        }
    }
}
