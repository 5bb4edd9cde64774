//! One server: the real hub, rooms, committer and coordinator, with its threads played in turn.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;
use std::sync::mpsc::Receiver;

use wego_protocol::net::{Entropy, Moment, ServerKey};

use super::checks::{Checks, characters_in};
use super::database::Database;
use crate::cluster::{Coordinator, News};
use crate::hub::{Hub, HubHandle, HubTask};
use crate::outages::{Interruptions, Outages, RETRY};
use crate::room::{
    Commands, Committer, Loan, Outputs, RoomSettings, Rooms, commits_of, load_all_rooms, replays_of,
};
use crate::settings::Config;
use crate::store::{Member, Postgres, Store};
use crate::tests::network::{Flight, Network};
use crate::tests::stage::TODAY;

const RETRY_MS: u64 = RETRY.as_millis() as u64;

pub(super) struct Server {
    address: SocketAddr,
    dice: Entropy,
    process: Option<Process>,
    starts_at: Moment,
    /// How far the date will be off when it next starts.
    clock_error_ms: i64,
    /// The least time between two ticks of its coordinator, so that weeks can be played.
    pub(super) tick_ms: u64,
}

/// What can befall a running server, each until some time.
#[derive(Default)]
pub(super) struct Faults {
    pub(super) frozen: Moment,
    /// Its calls to the store hang.
    pub(super) store_hangs: Moment,
    /// They fail at once, and some of them after they have gone through.
    pub(super) store_fails: Moment,
    /// Its lease cannot be renewed either.
    pub(super) database_is_cut: Moment,
}

struct Process {
    hub: Hub,
    tasks: Receiver<HubTask>,
    rooms: Rooms,
    committer: Committer,
    /// Its store's own connection, and its coordinator. SQLite has neither.
    cluster: Option<(Postgres, Coordinator)>,
    outages: Arc<Outages>,
    interruptions: Interruptions,
    faults: Faults,
    received: Vec<Flight>,
    commands: Commands,
    /// When the worker next wakes by itself.
    worker_wakes: Moment,
    /// Each with when it comes back.
    loans: Vec<(Moment, Loan)>,
    unsaved: VecDeque<Outputs>,
    /// The group that the store is working on, and when its call comes back.
    saving: Option<(Moment, Outputs)>,
    has_news: bool,
    /// Unless it has questions, its coordinator does nothing before this.
    next_tick: Moment,
    now: Moment,
}

impl Server {
    pub(super) fn new(number: u8, dice: Entropy) -> Self {
        let address = ([10, 0, 0, number], 7777).into();
        Self { address, dice, process: None, starts_at: Moment(0), clock_error_ms: 0, tick_ms: 0 }
    }

    pub(super) fn address(&self) -> SocketAddr {
        self.address
    }

    /// It starts again at this time, with its date this far off.
    pub(super) fn kill(&mut self, restart: Moment, clock_error_ms: i64) {
        (self.process, self.starts_at, self.clock_error_ms) = (None, restart, clock_error_ms);
    }

    pub(super) fn is_up(&self) -> bool {
        self.process.is_some()
    }

    pub(super) fn faults(&mut self) -> Option<&mut Faults> {
        self.process.as_mut().map(|process| &mut process.faults)
    }

    pub(super) fn on_hub(&mut self, task: impl FnOnce(&mut Hub)) {
        if let Some(process) = &mut self.process {
            task(&mut process.hub);
            process.has_news = true;
        }
    }

    pub(super) fn receive(&mut self, flight: Flight) {
        if let Some(process) = &mut self.process {
            process.received.push(flight);
            process.has_news = true;
        }
    }

    pub(super) fn next_deadline(&self) -> Moment {
        self.process.as_ref().map_or(self.starts_at, Process::next_deadline)
    }

    /// `config` is what it would start with.
    pub(super) fn step(
        &mut self,
        now: Moment,
        config: &Arc<Config>,
        database: &mut Database,
        network: &mut Network,
        checks: &mut Checks,
    ) {
        let mut process = self.process.take().unwrap_or_else(|| self.start(now, config, database));
        (process.now, process.has_news) = (now, false);
        if !process.coordinate(database, self.tick_ms) {
            metrics::counter!(crate::metrics::REPLACED).increment(1);
            self.starts_at = now;
            return;
        }
        process.work(&mut self.dice);
        let saved = process.save(database, checks, &mut self.dice);
        process.serve(saved, network);
        self.process = Some(process);
    }

    fn start(&mut self, now: Moment, config: &Arc<Config>, database: &mut Database) -> Process {
        let date_at_zero = (TODAY * 1000).saturating_add_signed(self.clock_error_ms);
        let mut hub = Hub::new(
            config.clone(),
            ServerKey::from_secret([7; 32]),
            self.dice.fork(),
            (|| TODAY, date_at_zero),
        );
        let (handle, tasks) = HubHandle::new(|| {});
        let outages = Arc::new(Outages::new(config.settings.store_deadline_ms));
        database.set_clock(now);
        let cluster = if let Database::Sqlite(store) = database {
            hub.restore(load_all_rooms(store, config, &mut self.dice).unwrap());
            None
        } else {
            let (id, address) = ((self.dice.word() >> 1) as i64, self.address);
            let us = Member { id, address, admin: None, draining: false, hosts_locations: true };
            hub.join_cluster(address);
            let member = (us, database.connect(id));
            let joined = Coordinator::join(now, member, config.clone(), handle, outages.clone());
            Some((database.connect(id), joined.unwrap()))
        };

        Process {
            rooms: Rooms::new(RoomSettings::of(&config.settings, date_at_zero)),
            committer: Committer::new(self.dice.fork()),
            hub,
            tasks,
            cluster,
            outages,
            interruptions: Interruptions::new(),
            faults: Faults::default(),
            received: Vec::new(),
            commands: Vec::new(),
            worker_wakes: Moment::NEVER,
            loans: Vec::new(),
            unsaved: VecDeque::new(),
            saving: None,
            has_news: true,
            next_tick: now,
            now,
        }
    }
}

impl Process {
    fn next_deadline(&self) -> Moment {
        let lease = Some(self.outages.lease_ends()).filter(|ends| *ends > self.now);
        let coordinator = self.coordinator_due();
        let deadlines = [lease, coordinator, self.saving.as_ref().map(|(ends, _)| *ends)];
        let deadlines =
            deadlines.into_iter().flatten().chain([self.hub.next_deadline(), self.worker_wakes]);
        let next =
            if self.has_news { Moment(0) } else { deadlines.fold(Moment::NEVER, Moment::min) };
        next.max(self.faults.frozen)
    }

    fn coordinator_due(&self) -> Option<Moment> {
        let due = self.cluster.as_ref()?.1.next_deadline();
        Some(
            if due == Moment(0) { due } else { due.max(self.next_tick) }
                .max(self.faults.database_is_cut),
        )
    }

    /// Says false if it has been replaced.
    fn coordinate(&mut self, database: &mut Database, tick_ms: u64) -> bool {
        let (now, is_due) = (self.now, self.coordinator_due().is_some_and(|due| due <= self.now));
        let Some((_, coordinator)) = self.cluster.as_mut().filter(|_| is_due) else { return true };
        self.next_tick = now + tick_ms;
        database.set_clock(now);
        coordinator.wake(|| now)
    }

    fn work(&mut self, dice: &mut Entropy) {
        let now = self.now;
        if self.outages.is_on(now) {
            return self.worker_wakes = now + RETRY_MS;
        }
        if self.interruptions.take(now, &self.outages) {
            self.rooms.after_outage(now, self.outages.cut_off_until());
        }
        for (_, loan) in self.loans.extract_if(.., |(back, _)| *back <= now) {
            self.rooms.give_back(now, loan);
        }
        self.commands.drain(..).for_each(|(room, command)| self.rooms.obey(now, room, command));
        self.rooms.wake(now);
        for mut loan in self.rooms.take_loans() {
            loan.run(|| now);
            self.loans.push((now + dice.below(4) * dice.below(30), loan));
        }
        self.unsaved.extend(Some(self.rooms.take_outputs()).filter(|outputs| !outputs.is_empty()));
        let wake = self.interruptions.next_wake(now, self.rooms.next_deadline());
        self.worker_wakes = self.loans.iter().map(|(back, _)| *back).fold(wake, Moment::min);
    }

    /// Returns a group once it may be sent.
    fn save(
        &mut self,
        database: &mut Database,
        checks: &mut Checks,
        dice: &mut Entropy,
    ) -> Outputs {
        let now = self.now;
        let hangs_until = self.faults.store_hangs.max(self.faults.database_is_cut);
        let mut saved = Vec::new();
        if let Some((_, mut group)) = self.saving.take_if(|(ends, _)| *ends <= now) {
            let fails = now < self.faults.store_fails;
            database.set_clock(now);
            if now < hangs_until {
                self.saving = Some((hangs_until, group));
            } else if fails {
                self.fail_after_committing(database, &mut group, dice);
                checks.note_uncertain(characters_in(&group));
                self.outages.end_call(now, Some(&anyhow::anyhow!("the disk is full")));
                self.outages.begin_call(now);
                self.saving = Some((now + RETRY_MS * 5, group));
            } else {
                let store = store_of(&mut self.cluster, database);
                self.committer.prepare(store, &mut group).unwrap();
                let writes = characters_in(&group);
                self.committer.commit(store, &mut group).unwrap();
                checks.note_committed(writes, &group);
                checks.note_replays(store, &group);
                self.outages.end_call(now, None);
                (saved, self.worker_wakes) = (group, now);
            }
        }
        if self.saving.is_none() && !self.unsaved.is_empty() {
            self.outages.begin_call(now);
            self.saving = Some((now + dice.below(30), self.unsaved.drain(..).flatten().collect()));
        }
        saved
    }

    /// A connection can break after a commit has gone through, so that it is made again.
    fn fail_after_committing(
        &mut self,
        database: &mut Database,
        group: &mut Outputs,
        dice: &mut Entropy,
    ) {
        let store = store_of(&mut self.cluster, database);
        self.committer.prepare(store, group).unwrap();
        if dice.below(8) == 0 {
            store.commit(&commits_of(group, |_| true), &replays_of(group, |_| true)).ok();
        }
    }

    fn serve(&mut self, saved: Outputs, network: &mut Network) {
        let (now, hub) = (self.now, &mut self.hub);
        hub.set_fenced(now, self.outages.is_fenced(now));
        self.received.drain(..).for_each(|flight| hub.receive(now, flight.path, &flight.packet));
        saved.into_iter().for_each(|(room, output)| hub.deliver(now, room, output));
        self.tasks.try_iter().for_each(|task| task(hub, now));
        hub.flush(now, |path, packet| network.send(now, false, path, &packet));
        let commands = hub.take_commands();
        self.has_news = !commands.is_empty();
        self.commands.extend(commands);
        if let Some((_, coordinator)) = &mut self.cluster {
            let (inquiries, config) = (hub.take_inquiries(), hub.config().clone());
            coordinator.hear(News { inquiries, config, draining: hub.is_draining() });
        }
    }
}

fn store_of<'a>(
    cluster: &'a mut Option<(Postgres, Coordinator)>,
    database: &'a mut Database,
) -> &'a mut dyn Store {
    cluster.as_mut().map_or_else(|| database.store(), |(store, _)| store)
}
