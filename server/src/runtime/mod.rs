//! The threads, sockets and files around the hub and the rooms.

mod agones;
mod coordinator;
mod desk;
pub(crate) mod http;
mod key_file;
mod logs;
mod outages;
mod probes;
mod serving;
mod signals;
mod socket;
mod storekeeper;
mod vitals;
mod workers;

pub(crate) use desk::Desk;
pub(crate) use key_file::{key_secret, server_key};
pub(crate) use logs::AUDIT;

use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::{Duration, SystemTime};

use anyhow::{Context, ensure};
use mio::{Poll, Token, Waker};
use wego_protocol::net::{Clock, Entropy, ServerKey};

use self::agones::Sidecar;
use self::coordinator::Coordinator;
use self::outages::Outages;
use self::probes::Probes;
use self::serving::{Server, Term};
use self::socket::Socket;
use self::storekeeper::Storekeeper;
use self::workers::Workers;
use crate::config::{Config, Settings};
use crate::hub::Hub;
use crate::metrics as names;
use crate::replay::Archive;
use crate::room::recover;
use crate::store::{Member, Postgres, Records, Sqlite, Store, audit};

const SOCKET: Token = Token(0);
const WAKER: Token = Token(1);

pub(crate) fn unix_seconds() -> u64 {
    unix_ms() / 1000
}

fn unix_ms() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |since| since.as_millis() as u64)
}

fn resolve(address: impl ToSocketAddrs) -> anyhow::Result<SocketAddr> {
    address
        .to_socket_addrs()
        .context("expected HOST:PORT")?
        .next()
        .context("the name has no address")
}

/// Serves until a signal asks it to stop.
pub(crate) fn serve(config: Config, stray_variables: &[String]) -> anyhow::Result<()> {
    let (config, clock) = (Arc::new(config), Clock::start());
    let settings = &config.settings;
    let metrics = names::install()?;
    names::declare_config(&config);
    logs::install(settings, clock);
    if let Some(mode) = settings.test_mode {
        tracing::warn!(target: AUDIT, "{mode}");
    }
    for variable in stray_variables {
        tracing::warn!(?variable, "this variable names no setting, and is ignored");
    }
    let mut own_store =
        settings.database.is_empty().then(|| Sqlite::open(&settings.data_dir)).transpose()?;
    if let Some(store) = &mut own_store {
        for (kind, count) in audit(&store.census()?, &config.catalog).unknown_kinds {
            tracing::warn!(
                kind,
                count,
                "items of a kind that is no longer configured are kept, out of play"
            );
        }
    }
    let (key, sidecar, poll) = (server_key(settings)?, Sidecar::find()?, Poll::new()?);
    let waker = Arc::new(Waker::new(poll.registry(), WAKER)?);
    let socket = Socket::bind(settings.listen, poll.registry(), SOCKET)
        .with_context(|| format!("cannot listen on UDP {}", settings.listen))?;
    let (desk, tasks) = Desk::new(waker.clone());
    let stopping = signals::listen(&desk, config.clone())?;
    let (draining, outages) = (Arc::new(AtomicBool::new(false)), Arc::new(Outages::new(clock)));
    let (udp, receive_buffer) = (socket.address, socket.receive_buffer);
    let http = Probes {
        metrics,
        udp_port: udp.port(),
        draining: draining.clone(),
        outages: outages.clone(),
    }
    .spawn(settings.http)
    .with_context(|| format!("cannot listen on TCP {}", settings.http))?;
    let admin = crate::admin::spawn(settings, desk.clone())
        .with_context(|| format!("cannot listen on TCP {}", settings.admin.listen))?;
    let at_agones = sidecar.as_ref().map(Sidecar::address).transpose()?;
    let mut server = Server {
        poll,
        socket,
        waker,
        desk: desk.clone(),
        tasks,
        clock,
        stopping,
        draining,
        outages,
    };
    let (mut term, us) = match own_store {
        Some(store) => (server.begin_alone(&config, &key, store)?, None),
        None => {
            let us = introduce(settings, at_agones.unwrap_or(udp), admin)?;
            (server.begin_as_member(&config, &key, us.clone())?, Some(us))
        }
    };
    tracing::info!(%udp, %http, admin = admin.map(tracing::field::display), key = %key.public(), receive_buffer, "wego is serving");
    let idle = Duration::from_millis(settings.agones.idle_ms.into());
    sidecar.clone().map(|sidecar| sidecar.follow(desk, idle)).transpose()?;
    while let (Some(config), Some(us)) = (server.run(term)?, &us) {
        tracing::error!(
            "this server's lease ran out and its rooms were taken over, so it starts afresh"
        );
        metrics::counter!(names::REPLACED).increment(1);
        metrics::gauge!(names::SESSIONS).set(0);
        term = server.begin_as_member(&config, &key, us.clone())?;
    }
    sidecar.iter().for_each(Sidecar::shut_down);
    Ok(())
}

/// How this server is to be reached, by players and by other servers.
fn introduce(
    settings: &Settings,
    udp: SocketAddr,
    mut admin: Option<SocketAddr>,
) -> anyhow::Result<Member> {
    let given = |key: &str, text: &str| {
        (!text.is_empty())
            .then(|| resolve(text).with_context(|| format!("cluster.{key}")))
            .transpose()
    };
    let address = given("advertise", &settings.cluster.advertise)?.unwrap_or(udp);
    ensure!(
        !address.ip().is_unspecified(),
        "cluster.advertise: with a database, give the address at which players reach this server"
    );
    let seen_at = Postgres::prepare(&settings.database)?.own_ip()?;
    if let Some(admin) = &mut admin {
        admin.set_ip(seen_at.filter(|_| admin.ip().is_unspecified()).unwrap_or(admin.ip()));
        *admin = given("admin_advertise", &settings.cluster.admin_advertise)?.unwrap_or(*admin);
    }
    Ok(Member {
        id: 0,
        address,
        admin,
        draining: false,
        hosts_locations: settings.cluster.locations,
    })
}

impl Server {
    fn begin_alone(
        &self,
        config: &Arc<Config>,
        key: &ServerKey,
        mut store: Sqlite,
    ) -> anyhow::Result<Term> {
        let folder = config.settings.data_dir.join("replays");
        let archive = Archive::open(&folder, config.settings.replays)
            .with_context(|| format!("cannot use {}", folder.display()))?;
        let (rooms, sanctions) =
            (recover(&mut store, config, &mut Entropy::system())?, store.sanctions()?);
        let mut term = self.begin(config, key, Box::new(store), Some(archive))?;
        for (account, penalty, sanction) in sanctions {
            term.hub.set_sanction(self.clock.now(), account.into(), penalty, Some(sanction));
        }
        term.hub.restore(rooms);
        Ok(term)
    }

    /// Under a new id each time, so that nothing of an earlier term can be committed.
    fn begin_as_member(
        &self,
        config: &Arc<Config>,
        key: &ServerKey,
        mut us: Member,
    ) -> anyhow::Result<Term> {
        us.id = (Entropy::system().word() >> 1) as i64;
        let (settings, clock) = (&config.settings, self.clock);
        let connect = || {
            Postgres::for_server(
                &settings.database,
                us.id,
                Duration::from_millis(settings.cluster.lease_ms.into()),
            )
        };
        let mut term = self.begin(config, key, Box::new(connect()?), None)?;
        term.hub.join_cluster(us.address);
        let (desk, outages, draining) =
            (self.desk.clone(), self.outages.clone(), self.draining.clone());
        let (steady_since, adopting, handed_over) = Default::default();
        let coordinator = Coordinator {
            store: connect()?,
            us,
            config: config.clone(),
            clock,
            desk,
            outages,
            draining,
            steady_since,
            adopting,
            handed_over,
        };
        term.membership = Some(coordinator.spawn()?);
        Ok(term)
    }

    fn begin(
        &self,
        config: &Arc<Config>,
        key: &ServerKey,
        store: Box<dyn Store>,
        archive: Option<Archive>,
    ) -> anyhow::Result<Term> {
        let pause = Duration::from_millis(config.settings.gather.store_ms.into());
        let keeper = Storekeeper { store, archive, outages: self.outages.clone(), pause };
        let workers = Workers::spawn(&config.settings, keeper, self.clock, self.waker.clone())?;
        let mut hub = Hub::new(config.clone(), key.clone(), Entropy::system(), unix_seconds);
        hub.set_draining(self.draining.load(std::sync::atomic::Ordering::Relaxed));
        Ok(Term { hub, workers, membership: None })
    }
}
