//! A server and its clients, with nothing real but their logic.

use std::net::SocketAddr;
use std::path::Path as FilePath;
use std::sync::Arc;

use wego_client::{Identity, Notice, Player, Request, Seed, Tactics};
use wego_protocol::net::{
    Dialer, DialerEvent, Entropy, Moment, Path, ServerKey, SessionId, Versions,
};
use wego_protocol::{
    ClientMessage, Credential, Farewell, Order, Plan, Queue, Reason, ServerMessage,
};

use super::network::Network;
use crate::hub::Hub;
use crate::room::{Committer, Output, RoomSettings, Rooms, load_all_rooms};
use crate::settings::{Config, Overrides};
use crate::store::{Sql, Sqlite, Store};

/// The date that tickets are judged by.
pub(super) const TODAY: u64 = 1_800_000_000;

pub(crate) struct Stage {
    pub(super) now: Moment,
    pub(super) network: Network,
    pub(super) clients: Vec<Seated>,
    pub(super) raws: Vec<Raw>,
    pub(super) hub: Hub,
    pub(super) rooms: Rooms,
    pub(crate) store: Sqlite,
    pub(super) config: Arc<Config>,
    pub(super) replays: Vec<Arc<[u8]>>,
    pub(super) closed_rooms: usize,
    /// For each pass of the hub that sent anything: where its datagrams went.
    pub(super) sent: Vec<Vec<Path>>,
    committer: Committer,
    /// As the rooms were last told.
    cut_off_until: Moment,
    entropy: Entropy,
    ports: u16,
}

/// A client on the SDK.
pub(super) struct Seated {
    pub(super) player: Player,
    pub(super) notices: Vec<Notice>,
    pub(super) path: Path,
    pub(super) offline_until: Moment,
}

/// A client that says exactly what a test makes it say, and keeps all that it decrypts.
pub(super) struct Raw {
    pub(super) dialer: Dialer,
    pub(super) bytes: Vec<Vec<u8>>,
    pub(super) closed: Option<Farewell>,
    path: Path,
}

pub(crate) fn config(folder: Option<&FilePath>, settings: &[&str]) -> Arc<Config> {
    let mut overrides = Overrides::default();
    for (key, value) in
        ["round.playback_ms=0"].iter().chain(settings).filter_map(|setting| setting.split_once('='))
    {
        overrides.set("test", key, value);
    }
    Arc::new(Config::load(folder, &overrides).unwrap_or_else(|problems| panic!("{problems}")))
}

/// A folder whose only modes are these, each a duel in the yard unless it says otherwise.
pub(super) fn host_of_modes(modes: &[(&str, &str)]) -> tempfile::TempDir {
    let (folder, mut text) =
        (tempfile::tempdir().unwrap(), format!("default = '{}'\n", modes[0].0));
    for (name, own) in modes {
        let usual = [
            "ruleset = 'timeline'",
            "teams = 2",
            "maps = ['yard']",
            "squads = ['standard', 'raiders']",
        ];
        let usual = usual
            .into_iter()
            .filter(|line| own.lines().all(|it| it.split(' ').next() != line.split(' ').next()));
        text += &format!("[modes.{name}]\n{}\n{own}\n", Vec::from_iter(usual).join("\n"));
    }
    std::fs::write(folder.path().join("modes.toml"), text).unwrap();
    folder
}

fn start_server(config: &Arc<Config>, store: &mut Sqlite, entropy: &mut Entropy) -> (Hub, Rooms) {
    let mut hub = Hub::new(
        config.clone(),
        ServerKey::from_secret([7; 32]),
        entropy.fork(),
        (|| TODAY, TODAY * 1000),
    );
    hub.restore(load_all_rooms(store, config, entropy).unwrap());
    (hub, Rooms::new(RoomSettings::of(&config.settings, TODAY * 1000)))
}

/// Does at once what a worker would have other threads do.
pub(super) fn run_loans(rooms: &mut Rooms, now: Moment) {
    while rooms.has_lent() {
        for mut loan in rooms.take_loans() {
            loan.run(|| now);
            rooms.give_back(now, loan);
        }
    }
}

impl Stage {
    /// The server loses all but its store, and is down for `ms`. Its clients go on.
    pub(super) fn crash(&mut self, ms: u64) {
        let (weather, end) = (self.network.weather, self.now + ms);
        self.rooms = Rooms::new(RoomSettings::of(&self.config.settings, 0));
        self.hub = Hub::new(
            self.config.clone(),
            ServerKey::from_secret([7; 32]),
            self.entropy.fork(),
            (|| TODAY, TODAY * 1000),
        );
        self.clients
            .iter_mut()
            .for_each(|client| client.offline_until = client.offline_until.max(end));
        self.network.weather.loss = 1000;
        // The hub that stands in for the dead one must not keep the mail clock going.
        let store = std::mem::replace(&mut self.store, Sqlite::in_memory());
        self.run(ms);
        self.store = store;
        self.network.weather = weather;
        self.committer = Committer::new(self.entropy.fork());
        (self.hub, self.rooms) = start_server(&self.config, &mut self.store, &mut self.entropy);
    }

    pub(super) fn new(settings: &[&str]) -> Self {
        Self::with(config(None, settings), 1)
    }

    /// Its clock's reading on the wire wraps round within the first half minute.
    pub(super) fn with(config: Arc<Config>, seed: u64) -> Self {
        let (mut entropy, mut store) = (Entropy::seeded(seed), Sqlite::in_memory());
        let (hub, rooms) = start_server(&config, &mut store, &mut entropy);
        Self {
            now: Moment(u64::from(u32::MAX) - entropy.below(30_000)),
            network: Network::new(entropy.word()),
            clients: Vec::new(),
            raws: Vec::new(),
            rooms,
            hub,
            store,
            config,
            replays: Vec::new(),
            closed_rooms: 0,
            sent: Vec::new(),
            cut_off_until: Moment(0),
            committer: Committer::new(entropy.fork()),
            entropy,
            ports: 0,
        }
    }

    pub(super) fn new_path(&mut self) -> Path {
        self.ports += 1;
        Path { remote: SocketAddr::from(([192, 0, 2, self.ports as u8], self.ports)), local: None }
    }

    pub(super) fn start(&mut self, identity: Identity) -> usize {
        let (player, path) =
            (Player::new(self.now, identity, self.entropy.fork()), self.new_path());
        self.clients.push(Seated { player, notices: Vec::new(), path, offline_until: Moment(0) });
        self.clients.len() - 1
    }

    /// The same name is the same guest.
    pub(super) fn guest(name: &str) -> Identity {
        Identity::guest(name, wego_content::hash::sha256(name.as_bytes()))
    }

    pub(super) fn join(&mut self, name: &str) -> usize {
        let client = self.start(Self::guest(name));
        self.run(200);
        client
    }

    pub(super) fn of_modes(modes: &[(&str, &str)], settings: &[&str]) -> Self {
        Self::with(config(Some(host_of_modes(modes).path()), settings), 1)
    }

    pub(super) fn quit(&mut self, client: usize) {
        self.clients[client].player.close();
        self.run(200);
    }

    /// He must be logged in.
    pub(super) fn account(&self, client: usize) -> String {
        let name = &self.clients[client].player.identity().name;
        let players = serde_json::json!(self.hub.players("", usize::MAX));
        let his = players.as_array().unwrap().iter().find(|it| it["name"] == **name).unwrap();
        his["account"].as_str().unwrap().to_owned()
    }

    pub(super) fn in_store<T>(
        &mut self,
        work: impl FnOnce(&mut dyn Sql) -> anyhow::Result<T>,
    ) -> T {
        (&mut self.store as &mut dyn Store).in_transaction(work).unwrap()
    }

    pub(super) fn count(&self, rows: &str) -> u32 {
        self.store
            .connection()
            .query_row(&format!("SELECT count(*) FROM {rows}"), [], |row| row.get(0))
            .unwrap()
    }

    /// Both play the round with the tactics.
    pub(super) fn fight_round(&mut self, clients: &[usize]) {
        for client in clients {
            let Some(battle) = self.clients[*client].player.battle() else { continue };
            let (round, knowledge) = (battle.round(), battle.knowledge().clone());
            let plan = Tactics::new(Seed::from(u64::from(round))).plan(knowledge);
            self.clients[*client].player.send(Request::Plan { round, plan, ready: true }).unwrap();
        }
        self.run(200);
    }

    /// Two guests in a quick match, planning its first round.
    pub(crate) fn duel(settings: &[&str]) -> Self {
        let mut stage = Self::new(settings);
        for name in ["ann", "bob"] {
            let client = stage.join(name);
            stage.ask(client, Request::quick_match("duel"));
        }
        stage
    }

    pub(super) fn ask(&mut self, client: usize, request: Request) {
        self.ask_at_once(client, [request]);
    }

    pub(super) fn ask_at_once(
        &mut self,
        client: usize,
        requests: impl IntoIterator<Item = Request>,
    ) {
        requests.into_iter().for_each(|request| self.clients[client].player.send(request).unwrap());
        self.run(200);
    }

    pub(super) fn battle(&self, client: usize) -> &wego_client::Battle {
        self.clients[client].player.battle().expect("he is in no battle")
    }

    /// One order for his first soldier.
    pub(super) fn plan(&self, client: usize, order: Order) -> Plan {
        let soldier = self.battle(client).knowledge().squad().next().unwrap().id;
        Plan { queues: vec![Queue { soldier, orders: vec![order] }] }
    }

    pub(super) fn submit(&mut self, client: usize, order: Order, ready: bool) {
        self.ask(
            client,
            Request::Plan {
                round: self.battle(client).round(),
                plan: self.plan(client, order),
                ready,
            },
        );
    }

    pub(super) fn ready(&mut self, client: usize, ready: bool) {
        self.ask(client, Request::Ready { round: self.battle(client).round(), ready });
    }

    /// Takes his notices so far, and returns what `pick` finds in them.
    pub(super) fn heard<T>(
        &mut self,
        client: usize,
        pick: impl FnMut(Notice) -> Option<T>,
    ) -> Vec<T> {
        self.clients[client].notices.drain(..).filter_map(pick).collect()
    }

    /// Returns its code.
    pub(super) fn open_room(&mut self, client: usize, mode: &str) -> String {
        self.ask(client, Request::CreateRoom { mode: mode.into(), squad: String::new() });
        self.room_code(client)
    }

    /// Of the room that he was last told he waits in.
    pub(super) fn room_code(&mut self, client: usize) -> String {
        let code = |notice| if let Notice::Waiting(room) = notice { Some(room.code) } else { None };
        self.heard(client, code).pop().expect("he waits in no room")
    }

    pub(super) fn refusals(&mut self, client: usize) -> Vec<Reason> {
        self.heard(client, |notice| {
            if let Notice::Refused { refusal, .. } = notice { Some(refusal.reason) } else { None }
        })
    }

    pub(super) fn farewells(&mut self, client: usize) -> Vec<Farewell> {
        self.heard(client, |notice| {
            if let Notice::Disconnected { reason, .. } = notice { Some(reason) } else { None }
        })
    }

    pub(super) fn connect_raw(&mut self) -> usize {
        let (dialer, path) = (
            Dialer::new(self.now, SessionId(self.entropy.word()), Versions::CURRENT, None),
            self.new_path(),
        );
        self.raws.push(Raw { dialer, bytes: Vec::new(), closed: None, path });
        self.run(200);
        self.raws.len() - 1
    }

    pub(super) fn join_raw(&mut self, secret: u8) -> usize {
        let raw = self.connect_raw();
        self.say(
            raw,
            &ClientMessage::Login {
                name: "raw".into(),
                credential: Credential::Guest([secret; 32]),
                instance: raw as u64,
                resume: false,
            },
        );
        raw
    }

    /// Returns the replies.
    pub(super) fn say(&mut self, raw: usize, message: &ClientMessage) -> Vec<ServerMessage> {
        self.say_bytes(raw, &message.encode())
    }

    pub(super) fn say_bytes(&mut self, raw: usize, bytes: &[u8]) -> Vec<ServerMessage> {
        let before = self.raws[raw].bytes.len();
        assert!(self.raws[raw].dialer.send(bytes));
        self.run(200);
        self.raws[raw].bytes[before..]
            .iter()
            .map(|bytes| ServerMessage::decode(bytes).unwrap())
            .collect()
    }

    pub(super) fn run(&mut self, ms: u64) {
        let end = self.now + ms;
        let mut spins = 0;
        while self.now < end {
            let before = self.now;
            self.step(end);
            spins = if self.now == before { spins + 1 } else { 0 };
            assert!(spins < 1000, "something is due for ever");
        }
    }

    /// Does what is due now, then jumps to the next deadline, but not past `limit`.
    pub(super) fn step(&mut self, limit: Moment) {
        self.deliver();
        self.serve();
        self.drive_clients();
        let players = self.clients.iter().map(|client| client.player.next_deadline());
        let others =
            [self.hub.next_deadline(), self.rooms.next_deadline(), self.network.next_arrival()];
        let deadlines =
            players.chain(self.raws.iter().map(|raw| raw.dialer.next_deadline())).chain(others);
        self.now = deadlines.fold(limit, Moment::min).max(self.now);
    }

    fn deliver(&mut self) {
        let now = self.now;
        while let Some(flight) = self.network.arrived(now) {
            if flight.inbound {
                self.hub.receive(now, flight.path, &flight.packet);
            } else if let Some(client) = self
                .clients
                .iter_mut()
                .find(|client| client.path == flight.path && client.offline_until <= now)
            {
                client.player.receive(now, &flight.packet);
            } else if let Some(raw) = self.raws.iter_mut().find(|raw| raw.path == flight.path) {
                raw.dialer.receive(now, &flight.packet);
            }
        }
    }

    fn serve(&mut self) {
        let now = self.now;
        self.rooms.wake(now);
        loop {
            run_loans(&mut self.rooms, now);
            let mut outputs = self.rooms.take_outputs();
            self.committer.prepare(&mut self.store, &mut outputs).unwrap();
            self.committer.commit(&mut self.store, &mut outputs).unwrap();
            for (battle, output) in outputs {
                self.note(&output);
                self.hub.deliver(now, battle, output);
            }
            let mut pass = Vec::new();
            self.hub.flush(now, |path, packet| {
                pass.push(path);
                self.network.send(now, false, path, &packet)
            });
            self.sent.extend((!pass.is_empty()).then_some(pass));
            if std::mem::replace(&mut self.cut_off_until, self.hub.cut_off_until())
                != self.cut_off_until
            {
                self.rooms.after_outage(now, self.cut_off_until);
                continue;
            }
            let commands = self.hub.take_commands();
            if commands.is_empty() {
                return;
            }
            commands
                .into_iter()
                .for_each(|(battle, command)| self.rooms.obey(now, battle, command));
        }
    }

    fn note(&mut self, output: &Output) {
        match output {
            Output::Replay(_, replay) if !self.replays.contains(replay) => {
                self.replays.push(replay.clone())
            }
            Output::Closed => self.closed_rooms += 1,
            _ => {}
        }
    }

    fn drive_clients(&mut self) {
        let now = self.now;
        for index in 0..self.clients.len() {
            let session = self.clients[index].player.session();
            let packets = self.clients[index].player.flush(now);
            if self.clients[index].player.session() != session {
                self.clients[index].path = self.new_path();
            }
            let client = &mut self.clients[index];
            packets
                .iter()
                .filter(|_| client.offline_until <= now)
                .for_each(|packet| self.network.send(now, true, client.path, packet));
            client.notices.extend(std::iter::from_fn(|| client.player.next_notice()));
        }
        for raw in &mut self.raws {
            raw.dialer
                .flush(now)
                .for_each(|packet| self.network.send(now, true, raw.path, &packet));
            while let Some(event) = raw.dialer.next_event() {
                match event {
                    DialerEvent::Message(bytes) => raw.bytes.push(bytes),
                    DialerEvent::Closed(reason) => raw.closed = Some(reason),
                    _ => {}
                }
            }
        }
    }
}

/// For the tests of the hub's own parts.
pub(crate) fn hub_with_a_session() -> Hub {
    let mut stage = Stage::new(&[]);
    stage.join("ann");
    stage.hub
}
