//! All that the socket's thread does, apart from the socket: it joins the sessions to the lobby and
//! the rooms, and takes what signals, the admin API and the cluster ask of them.

mod cluster;
mod handle;
mod lobby;
mod login;
mod match_order;
mod reach;
mod sanctions;
mod sessions;
mod starts;
mod summary;

pub(crate) use cluster::{ClaimResult, Inquiry, Peers};
pub(crate) use handle::{HubHandle, HubTask};
pub(crate) use match_order::{MatchOrder, Objection};

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;

use metrics::{counter, gauge, histogram};
use wego_protocol::limits::{MAX_CHAT_CHARS, is_plain_text};
use wego_protocol::net::{Entropy, Moment, Path, PeerId, ServerKey};
use wego_protocol::{
    BattleId, ClientExtras, ClientMessage, Edition, Farewell, Reason, ServerExtras, ServerMessage,
};

use self::cluster::{Cluster, Waiter};
use self::lobby::{Lobby, NO_ROOM, Place};
use self::login::{Login, Logins};
use self::sanctions::Sanctions;
use self::sessions::{SessionEvent, Sessions};
use self::starts::Starts;
use self::summary::{PlayerSummary, RoomSummary};
use crate::metrics as names;
use crate::room::{Command, Commands, Output, TravellerCommand, refusal};
use crate::settings::Config;
use crate::store::{Job, Member, Owner, Penalty, Sanction};

const REMEMBERED_ANNOUNCEMENTS: usize = 1024;

pub(crate) struct Hub {
    sessions: Sessions,
    logins: Logins,
    lobby: Lobby,
    cluster: Cluster,
    sanctions: Sanctions,
    starts: Starts,
    /// The keys of the latest announcements, so that a retry repeats none.
    announced: VecDeque<String>,
    /// Seconds since 1970, which tickets are judged by.
    date: fn() -> u64,
    /// While the workers are behind, players' messages to rooms are refused.
    congested: bool,
    /// While its lease has run out, every player is sent to another server.
    fenced: bool,
}

// Packets and rooms' outputs go in; packets and commands for rooms come out.
impl Hub {
    pub(crate) fn new(
        config: Arc<Config>,
        key: ServerKey,
        mut entropy: Entropy,
        date: fn() -> u64,
    ) -> Self {
        Self {
            sessions: Sessions::new(key, &config.settings, entropy.fork()),
            logins: Logins::default(),
            lobby: Lobby::new(config, entropy),
            cluster: Cluster::default(),
            sanctions: Sanctions::new(date),
            announced: VecDeque::new(),
            date,
            congested: false,
            fenced: false,
            starts: Starts::default(),
        }
    }

    /// Takes one laminar payload.
    pub(crate) fn receive(&mut self, now: Moment, path: Path, packet: &[u8]) {
        self.sessions.receive(now, path, packet);
        self.settle(now);
    }

    /// Takes what a room put out.
    pub(crate) fn deliver(&mut self, now: Moment, room: BattleId, output: Output) {
        match output {
            // He may have left the room, or the session, while this was on its way.
            Output::Send(peer, message) if self.room_of(peer) == Some(room) => {
                self.sessions.send_from_room(now, peer, message)
            }
            Output::Remind(peer, message) if self.room_of(peer) == Some(room) => {
                self.sessions.remind(now, peer, message)
            }
            Output::Brief(peer, briefings) if self.room_of(peer) == Some(room) => {
                self.sessions.brief(now, peer, *briefings)
            }
            Output::Gone => self.lobby.lose_room(room),
            Output::Closed => self.lobby.close_arena(room),
            Output::Over => self.lobby.note_battle_over(room),
            Output::Missed(account, debrief) => self.lobby.note_missed(account, debrief),
            Output::Fetched(arrival) => self.lobby.send_on(room, *arrival, None),
            Output::Loaded(commands) => self.lobby.take_loaded(room, commands),
            Output::Claimed(accounts) => self.lobby.release_unless_needed(accounts),
            Output::Orphans(rooms) => self.lobby.load(rooms),
            Output::SetAside(count) => self.lobby.note_set_aside(count),
            Output::Played(locked) => histogram!(names::LOCK_TO_RESULT).record(locked.elapsed()),
            Output::Released(arrival, turned_away) => {
                self.lobby.send_on(room, *arrival, turned_away)
            }
            Output::Send(..)
            | Output::Remind(..)
            | Output::Brief(..)
            | Output::Replay(..)
            | Output::Ended(..)
            | Output::Commit(_)
            | Output::Job(_)
            | Output::Load(_)
            | Output::Unfit(_)
            | Output::Abandoned => {}
        }
        self.settle(now);
    }

    /// Does what is due, and hands over each packet to send.
    pub(crate) fn flush(&mut self, now: Moment, send: impl FnMut(Path, Vec<u8>)) {
        self.sessions.wake(now, |account| self.lobby.accounts().place_of(account).room().is_some());
        self.sessions.check_reach(now, self.config().settings.cut_off_ms);
        self.lobby.wake(now);
        self.settle(now);
        self.sessions.flush(now, send);
        self.settle(now);
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        self.sessions.next_deadline().min(self.lobby.next_deadline())
    }

    pub(crate) fn take_commands(&mut self) -> Commands {
        self.lobby.outbox().take_commands()
    }

    pub(crate) fn set_congested(&mut self, congested: bool) {
        self.congested = congested;
    }

    /// In the past, unless players cannot reach this server. Until then rooms are to wait for them.
    pub(crate) fn cut_off_until(&self) -> Moment {
        self.sessions.cut_off_until()
    }

    /// Calls `then` once every room that it has now, or is loading, is open on its worker.
    pub(crate) fn when_open(&mut self, then: impl FnOnce() + Send + Sync + 'static) {
        let rooms = self.lobby.room_ids().into_iter().chain([NO_ROOM]).collect::<Vec<_>>();
        // Only the last of the jobs can take it out.
        for (room, then) in rooms.iter().zip(std::iter::repeat_n(Arc::new(then), rooms.len())) {
            self.ask_store(Some(*room), Box::new(|_| Arc::into_inner(then).map_or((), |it| it())));
        }
    }

    /// Opens the rooms that were read back from the store.
    pub(crate) fn restore(&mut self, rooms: Commands) {
        self.lobby.restore(rooms);
    }

    /// Tells every client why it must go. Battles stay in the store, as if the power had failed.
    pub(crate) fn shut_down(&mut self, now: Moment) {
        self.sessions.close_all(now);
        self.settle(now);
        // Rooms are not told that they have gone, so that no round is played without them.
        self.take_commands();
        self.lobby.tell_locations(|| Command::Save);
    }

    /// Whether every client has heard that its session is over.
    pub(crate) fn is_empty(&self) -> bool {
        self.sessions.are_all_closed()
    }

    /// Passes on what the parts have to say to each other, until nothing is left.
    fn settle(&mut self, now: Moment) {
        loop {
            for (peer, message, extras) in self.lobby.outbox().take_messages() {
                self.sessions.send_with(now, peer, &message, &extras);
            }
            let requests = self.lobby.outbox().take_requests();
            if !requests.is_empty() {
                let Self { cluster, lobby, sessions, sanctions, .. } = self;
                for request in requests {
                    cluster.carry_out(now, request, lobby, sessions, sanctions);
                }
                continue;
            }
            match self.sessions.next_event(now) {
                Some(SessionEvent::Login(peer, bytes)) => self.begin_login(now, peer, &bytes),
                Some(SessionEvent::Message(peer, account, message, extras)) => {
                    if let Err(reason) = self.route(now, peer, &account, &message, &extras) {
                        self.sessions.send(now, peer, &refusal(Ok(&message), reason.into()));
                    }
                }
                Some(SessionEvent::Closed(peer, account)) => {
                    self.lobby.disconnect(now, &account, peer)
                }
                None => return,
            }
        }
    }

    fn room_of(&self, peer: PeerId) -> Option<BattleId> {
        self.lobby.accounts().place_of(self.sessions.account_of(peer)?).room()
    }

    /// Hands a message to the lobby, or to the room that he is in.
    fn route(
        &mut self,
        now: Moment,
        peer: PeerId,
        account: &Arc<str>,
        message: &ClientMessage,
        extras: &ClientExtras,
    ) -> Result<(), Reason> {
        let place = self.lobby.accounts().place_of(account);
        let named = match message {
            ClientMessage::Plan { battle, .. }
            | ClientMessage::Ready { battle, .. }
            | ClientMessage::Resign { battle }
            | ClientMessage::Act { location: battle, .. } => Some(*battle),
            ClientMessage::DeathSeen => None,
            ClientMessage::Chat { .. } if self.sanctions.is_muted(account) => {
                return Err(Reason::MUTED);
            }
            ClientMessage::Chat { text, .. } if is_plain_text(text, MAX_CHAT_CHARS) => None,
            ClientMessage::Chat { .. } => return Err(Reason::BAD_TEXT),
            ClientMessage::CreateRoom { .. } | ClientMessage::PlayComputer { .. }
                if place == Place::Idle && self.drain_target().is_some() =>
            {
                self.lobby.send_away(account, self.drain_target());
                return Ok(());
            }
            ClientMessage::QuickMatch { .. }
            | ClientMessage::CreateRoom { .. }
            | ClientMessage::JoinRoom { .. }
            | ClientMessage::PlayComputer { .. }
            | ClientMessage::Rematch { .. }
                if !self.starts.take(now, self.lobby.config().settings.limits.starts, account) =>
            {
                return Err(Reason::TOO_FAST);
            }
            _ => return self.lobby.receive(now, account, message, extras),
        };
        let (room, command) = match place {
            _ if self.congested => return Err(Reason::BUSY),
            Place::Arena(battle, seat) if named.is_none_or(|named| named == battle) => {
                (battle, Command::Message(seat, peer, message.clone()))
            }
            Place::World { location, leaving: false } => {
                let command = TravellerCommand::Message(peer, message.clone());
                (location, Command::Traveller(account.clone(), command))
            }
            _ => return Err(Reason::NOT_SEATED),
        };
        self.lobby.outbox().command(room, command);
        Ok(())
    }

    /// A refused login touches nothing but its own session.
    fn begin_login(&mut self, now: Moment, peer: PeerId, bytes: &[u8]) {
        match self.logins.read(now, peer, bytes, self.lobby.config(), (self.date)()) {
            Ok(_) if self.fenced => self.turn_away(now, peer),
            Ok(login) => {
                self.sessions.ignore(peer);
                self.hold_for(now, login.account.clone(), Waiter::Login(login));
            }
            Err(reason) => self.sessions.close(now, peer, reason),
        }
    }

    fn hold_for(&mut self, now: Moment, account: Arc<str>, waiter: Waiter) {
        if let Some(waiter) = self.cluster.hold(account, waiter, &self.lobby) {
            self.after_claim(now, waiter, Ok(()));
        }
    }

    fn after_claim(&mut self, now: Moment, waiter: Waiter, claimed: ClaimResult) {
        let login = match waiter {
            Waiter::Login(login) => login,
            Waiter::Admin(then) => return then(claimed),
        };
        let (peer, account) = (login.peer, login.account.clone());
        match claimed {
            _ if !self.sessions.is_open(peer) => {}
            Ok(()) => {
                self.log_in(now, login).unwrap_or_else(|why| self.sessions.close(now, peer, why))
            }
            Err(owner) => self.sessions.redirect(now, peer, owner.map(|member| member.address)),
        }
        self.let_go(&account);
    }

    /// Once no other server has the account.
    fn log_in(&mut self, now: Moment, login: Login) -> Result<(), Farewell> {
        let Login { peer, account, name, instance, resume, extras: asked } = login;
        if let Some(ban) = self.sanctions.ban(&account) {
            self.sessions.close_as_banned(now, peer, ban);
            return Ok(());
        }
        if self.lobby.edition_needed(&account) > asked.edition {
            return Err(Farewell::WRONG_VERSION);
        }
        if let Some(known) = self.lobby.accounts().get(&account)
            && let Some(earlier) = known.peer
        {
            // Otherwise two clients on one account would take it from each other for ever.
            if resume && known.instance != instance {
                return Err(Farewell::REPLACED);
            }
            self.sessions.close(now, earlier, Farewell::REPLACED);
        }
        tracing::debug!(?peer, account = ?account, name = ?name, "logged in");
        counter!(names::LOGINS).increment(1);
        self.sessions.log_in(peer, account.clone(), &asked);
        let (config, draining) = (self.config(), self.is_draining());
        let greetings = [
            Some(ServerMessage::Welcome {
                account: account.to_string(),
                modes: config.game.modes.infos_for(asked.edition),
            }),
            config
                .settings
                .test_mode
                .map(|mode| ServerMessage::Announcement { text: mode.to_string() }),
            draining.then_some(ServerMessage::Draining { on: true }),
        ];
        let mut extras = ServerExtras::default();
        extras.guide = asked.wants_guide.then(|| config.game.guide_for(asked.edition));
        if asked.wants_guide && asked.edition >= Edition::OBJECTIVES {
            extras.sides.clone_from(&config.game.sides);
        }
        for message in greetings.iter().flatten() {
            self.sessions.send_with(now, peer, message, &extras);
        }
        self.lobby.connect(account, name, peer, (instance, asked.edition));
        Ok(())
    }
}

// For signals and the admin API.
impl Hub {
    pub(crate) fn config(&self) -> &Arc<Config> {
        self.lobby.config()
    }

    /// Battles that start from now on get the new rules and maps.
    pub(crate) fn reconfigure(&mut self, config: Arc<Config>) {
        self.sessions.set_limits(config.settings.limits);
        self.lobby.reconfigure(config);
    }

    /// After a reload, which may have given the world what their clients cannot play.
    pub(crate) fn turn_away_old_clients(&mut self, now: Moment) {
        let accounts = self.lobby.accounts().all();
        let too_old = accounts.filter(|(id, known)| self.lobby.edition_needed(id) > known.edition);
        for peer in Vec::from_iter(too_old.filter_map(|(_, known)| known.peer)) {
            self.sessions.close(now, peer, Farewell::WRONG_VERSION);
        }
        self.settle(now);
    }

    pub(crate) fn is_draining(&self) -> bool {
        self.lobby.matchmaking().is_draining()
    }

    pub(crate) fn set_draining(&mut self, on: bool) {
        if on != self.is_draining() {
            gauge!(names::DRAINING).set(u8::from(on));
            self.lobby.tell_everyone(&ServerMessage::Draining { on });
            self.lobby.set_draining(on);
        }
    }

    pub(crate) fn arenas(&self) -> usize {
        self.lobby.arenas().rosters().len()
    }

    pub(crate) fn sessions(&self) -> usize {
        self.sessions.count()
    }

    pub(crate) fn is_running(&self, battle: BattleId) -> bool {
        self.lobby.arenas().rosters().contains_key(&battle)
    }

    pub(crate) fn player(&self, account: &Arc<str>) -> Option<PlayerSummary> {
        summary::player(account, &self.lobby, &self.sessions)
    }

    pub(crate) fn players(&self, after: &str, limit: usize) -> Vec<PlayerSummary> {
        summary::players(after, limit, &self.lobby, &self.sessions)
    }

    pub(crate) fn rooms(&self, after: &str, limit: usize) -> Vec<RoomSummary> {
        summary::rooms(after, limit, &self.lobby)
    }

    pub(crate) fn arrange(
        &mut self,
        battle: BattleId,
        order: &MatchOrder,
    ) -> Result<(), Objection> {
        order.open(battle, &mut self.lobby, &self.sanctions)
    }

    /// Says whether this key is a new one.
    pub(crate) fn announce(&mut self, key: String, text: String) -> bool {
        if self.announced.contains(&key) {
            return false;
        }
        self.announced.truncate(REMEMBERED_ANNOUNCEMENTS - 1);
        self.announced.push_front(key);
        self.lobby.tell_everyone(&ServerMessage::Announcement { text });
        true
    }

    /// Ends his session, and takes him out of his room. Says whether he had either. A soldier in a
    /// location's battle stays until it is over, as after any logout.
    pub(crate) fn kick(&mut self, now: Moment, account: &Arc<str>, reason: Farewell) -> bool {
        let was_here = self.lobby.accounts().get(account).is_some();
        if let Some(peer) = self.lobby.accounts().peer_of(account) {
            match self.sanctions.ban(account) {
                Some(ban) => {
                    self.sessions.close_as_banned(now, peer, ban);
                    self.lobby.disconnect(now, account, peer);
                }
                None => self.sessions.close(now, peer, reason),
            }
            self.settle(now);
        }
        self.lobby.expel(account);
        was_here
    }

    /// The one that holds now.
    pub(crate) fn sanction(&self, account: &Arc<str>, penalty: Penalty) -> Option<&Sanction> {
        self.sanctions.get(account, penalty)
    }

    /// `None` lifts it.
    pub(crate) fn set_sanction(
        &mut self,
        now: Moment,
        account: Arc<str>,
        penalty: Penalty,
        sanction: Option<Sanction>,
    ) {
        self.sanctions.set(&account, penalty, sanction);
        if self.sanctions.is_banned(&account) {
            self.kick(now, &account, Farewell::BANNED);
        }
    }

    /// Has the changes to his items applied as soon as he can leave his location. Says false if he
    /// is not in the world, so that a job can apply them at once.
    pub(crate) fn recall(&mut self, account: &Arc<str>) -> bool {
        self.lobby.recall(account)
    }

    /// The job runs after what `room` has committed so far. With `None`, it runs before the
    /// character of anyone who enters the world from now on is fetched.
    pub(crate) fn ask_store(&mut self, room: Option<BattleId>, job: Job) {
        self.lobby
            .outbox()
            .command(room.unwrap_or(NO_ROOM), Command::Forward(Output::Job(Some(job))));
    }
}

// For a world that several servers share.
impl Hub {
    /// From now on it asks the database who has what. Call it before anyone connects.
    pub(crate) fn join_cluster(&mut self, own_address: SocketAddr) {
        self.cluster.join(own_address);
        self.lobby.join_cluster();
    }

    pub(crate) fn own_address(&self) -> Option<SocketAddr> {
        self.cluster.own_address()
    }

    pub(crate) fn peers(&self) -> &[Member] {
        self.cluster.members()
    }

    pub(crate) fn set_peers(&mut self, peers: Peers) {
        self.cluster.set_peers(peers);
        if let Some(other) = self.drain_target() {
            self.lobby.send_queued_away(None, other);
        }
    }

    /// Has the store's thread take and open those of these rooms that this server does not have.
    pub(crate) fn load(&mut self, rooms: Vec<BattleId>) {
        self.lobby.load(rooms);
    }

    /// Others may have its rooms while its lease has run out, so its players should not wait here.
    pub(crate) fn set_fenced(&mut self, now: Moment, fenced: bool) {
        if !std::mem::replace(&mut self.fenced, fenced) && fenced {
            tracing::warn!(
                sessions = self.sessions(),
                "the lease has run out, so players are sent away"
            );
            self.sessions.peers().into_iter().for_each(|peer| self.turn_away(now, peer));
            self.settle(now);
        }
    }

    /// His seat is kept, in case the room turns out to be still here.
    fn turn_away(&mut self, now: Moment, peer: PeerId) {
        if let Some(account) = self.sessions.account_of(peer).cloned() {
            self.lobby.disconnect(now, &account, peer);
        }
        self.sessions.ignore(peer);
        match self.cluster.any_serving_peer() {
            Some(other) => self.sessions.redirect(now, peer, Some(other)),
            None => self.sessions.close(now, peer, Farewell::BUSY),
        }
    }

    pub(crate) fn take_inquiries(&mut self) -> Vec<Inquiry> {
        self.cluster.take_inquiries()
    }

    pub(crate) fn take_answer(&mut self, now: Moment, answer: (Inquiry, Owner)) {
        let Self { cluster, lobby, sessions, sanctions, .. } = self;
        if let Some((waiter, claimed)) =
            cluster.take_answer(now, answer, lobby, sessions, sanctions)
        {
            self.after_claim(now, waiter, claimed);
        }
        self.settle(now);
    }

    /// Claims an account until `let_go` is called, which must follow whether or not that works.
    pub(crate) fn hold(
        &mut self,
        now: Moment,
        account: Arc<str>,
        then: impl FnOnce(ClaimResult) + Send + 'static,
    ) {
        self.hold_for(now, account, Waiter::Admin(Box::new(then)));
    }

    pub(crate) fn let_go(&mut self, account: &Arc<str>) {
        self.cluster.let_go(account, &self.lobby, &mut self.sanctions);
    }

    /// For a match that another server is making. Says false if he has a seat or is in the world.
    pub(crate) fn send_to(&mut self, now: Moment, account: &Arc<str>, server: SocketAddr) -> bool {
        let is_free = self.lobby.is_free(account);
        if is_free {
            self.lobby.unseat(account);
            self.lobby.send_away(account, Some(server));
            self.settle(now);
        }
        is_free
    }

    /// Asks a location to give itself up, which it does at once on a draining server.
    pub(crate) fn hand_over(&mut self, location: BattleId) {
        let at_once = self.is_draining();
        self.lobby.outbox().command(location, Command::HandOver { at_once });
    }

    /// While this server drains: another that can take its new players.
    fn drain_target(&self) -> Option<SocketAddr> {
        self.is_draining().then(|| self.cluster.serving_peer(self.sessions.count()))?
    }
}
