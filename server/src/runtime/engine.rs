//! The hub, its workers and its store. A server whose lease was lost starts a new set.

use std::sync::Arc;
use std::sync::atomic::Ordering;

use wego_protocol::net::{Entropy, ServerKey};

use super::Shared;
use super::gathering::Gathering;
use super::store_thread::StoreThread;
use super::workers::Workers;
use crate::clock::{unix_ms, unix_seconds};
use crate::cluster::{ClusterThread, Coordinator};
use crate::hub::Hub;
use crate::room::load_all_rooms;
use crate::settings::Config;
use crate::store::{Archive, Member, Postgres, Records, Sqlite, Store, data_dir};

/// Past this many, a larger group saves too little to be worth the wait.
const COMMITS_IN_A_GROUP: u64 = 10;

pub(super) struct Engine {
    pub(super) hub: Hub,
    pub(super) workers: Workers,
    /// `None` on SQLite.
    pub(super) cluster: Option<ClusterThread>,
}

impl Engine {
    pub(super) fn alone(
        shared: &Shared,
        config: &Arc<Config>,
        key: &ServerKey,
        mut store: Sqlite,
    ) -> anyhow::Result<Self> {
        let folder = config.settings.data_dir.join(data_dir::REPLAYS);
        let archive = Archive::open(&folder, config.settings.replays)?;
        let (rooms, sanctions) =
            (load_all_rooms(&mut store, config, &mut Entropy::system())?, store.sanctions()?);
        let mut engine = Self::start(shared, config, key, Box::new(store), Some(archive))?;
        for (account, penalty, sanction) in sanctions {
            engine.hub.set_sanction(shared.clock.now(), account.into(), penalty, Some(sanction));
        }
        engine.hub.restore(rooms);
        Ok(engine)
    }

    /// Under a new id each time, so that nothing of an earlier engine can be committed.
    pub(super) fn in_cluster(
        shared: &Shared,
        config: &Arc<Config>,
        key: &ServerKey,
        mut us: Member,
    ) -> anyhow::Result<Self> {
        us.id = (Entropy::system().word() >> 1) as i64;
        let settings = &config.settings;
        let connect = || Postgres::for_server(&settings.database, us.id, settings.cluster.lease());
        let (for_rooms, store, address) = (connect()?, connect()?, us.address);
        let Shared { clock, hub, outages, draining, .. } = shared.clone();
        us.draining = draining.load(Ordering::Relaxed);
        // First, so that no thread is left behind if it fails.
        let coordinator =
            Coordinator::join(clock.now(), (us, store), config.clone(), hub.clone(), outages)?;
        let mut engine = Self::start(shared, config, key, Box::new(for_rooms), None)?;
        engine.hub.join_cluster(address);
        engine.cluster = Some(ClusterThread::spawn(coordinator, clock, hub)?);
        Ok(engine)
    }

    fn start(
        shared: &Shared,
        config: &Arc<Config>,
        key: &ServerKey,
        store: Box<dyn Store>,
        archive: Option<Archive>,
    ) -> anyhow::Result<Self> {
        let gathering = Gathering::new(config.settings.gather.store_ms, COMMITS_IN_A_GROUP);
        let (outages, clock) = (shared.outages.clone(), shared.clock);
        let store = StoreThread { store, archive, outages, clock, gathering };
        let date_at_zero = unix_ms().saturating_sub(clock.now().0);
        let workers = Workers::spawn(&config.settings, date_at_zero, store, shared.waker.clone())?;
        let mut hub =
            Hub::new(config.clone(), key.clone(), Entropy::system(), (unix_seconds, date_at_zero));
        hub.set_draining(shared.draining.load(Ordering::Relaxed));
        Ok(Self { hub, workers, cluster: None })
    }
}
