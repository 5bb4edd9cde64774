//! All that the socket's thread does, apart from the socket: it joins the sessions to the lobby and
//! the rooms, and takes what signals, the admin API and the cluster ask of them.

mod allowances;
mod audiences;
mod cluster;
mod complaints;
mod desk;
mod errands;
mod handle;
mod lobby;
mod login;
mod mail;
mod match_order;
mod queries;
mod reach;
mod sanctions;
mod sessions;
mod summary;
mod upkeep;
mod visits;

pub(crate) use cluster::{ClaimResult, Inquiry, Peers};
pub(crate) use handle::{HubHandle, HubTask};
#[cfg(test)]
pub(crate) use lobby::pairing;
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

use self::allowances::Allowances;
use self::audiences::Audiences;
use self::cluster::{Cluster, Waiter};
use self::errands::{Errands, Finding};
use self::lobby::{Lobby, NO_ROOM, Place, Visit, asks_for_battle};
use self::login::{Login, Logins};
use self::mail::Lookout;
use self::sanctions::Sanctions;
use self::sessions::{SessionEvent, Sessions};
use self::summary::{PlayerSummary, RoomSummary};
use self::upkeep::Upkeep;
use self::visits::{Grounds, Visits};
use crate::metrics as names;
use crate::room::{Chat, Command, Commands, Output, TravellerCommand, refusal};
use crate::settings::Config;
use crate::store::{Job, Member, Owner, Penalty, Sanction};

const REMEMBERED_ANNOUNCEMENTS: usize = 1024;
const GREET_AGAIN_MS: u64 = 10_000;

pub(crate) struct Hub {
    sessions: Sessions,
    logins: Logins,
    lobby: Lobby,
    cluster: Cluster,
    sanctions: Sanctions,
    visits: Visits,
    audiences: Audiences,
    lookout: Lookout,
    upkeep: Upkeep,
    errands: Errands,
    /// For requests for a battle, and for all else that goes to the store.
    starts: Allowances,
    queries: Allowances,
    /// Sessions whose mutes and lists the store failed to give, each with when it is asked again.
    ungreeted: VecDeque<(Moment, (Arc<str>, PeerId))>,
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
    /// `date_at_zero` is in milliseconds since 1970, when the steady clock read zero.
    pub(crate) fn new(
        config: Arc<Config>,
        key: ServerKey,
        mut entropy: Entropy,
        (date, date_at_zero): (fn() -> u64, u64),
    ) -> Self {
        Self {
            sessions: Sessions::new(key, &config.settings, entropy.fork()),
            logins: Logins::default(),
            visits: Visits::new(entropy.fork()),
            lobby: Lobby::new(config, entropy),
            cluster: Cluster::default(),
            sanctions: Sanctions::new(date),
            announced: VecDeque::new(),
            date,
            congested: false,
            fenced: false,
            audiences: Audiences::default(),
            lookout: Lookout::new(date_at_zero),
            upkeep: Upkeep::new(),
            errands: Errands::new(),
            starts: Allowances::default(),
            queries: Allowances::default(),
            ungreeted: VecDeque::new(),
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
            Output::Chat(chat) => self.pass_on_chat(now, &chat),
            Output::Show(showing) => self.audiences.show(room, *showing),
            Output::Log(log) => {
                self.lobby.outbox().command(room, Command::Log(log.unwrap_or_default()))
            }
            Output::MailChanged(accounts) => {
                self.lookout.note_settled(room, true);
                self.lookout.look_by(now + self.config().settings.mail.look_ms.into());
                let (visits, mut grounds) = self.grounds(now);
                visits.tell_changed(&accounts, &mut grounds)
            }
            Output::Job(_) => self.take_findings(now),
            Output::Gone => {
                self.lookout.note_settled(room, false);
                self.audiences.accounts(room).iter().for_each(|it| self.lobby.send_away(it, None));
                self.lobby.lose_room(room)
            }
            Output::Closed => {
                self.audiences.close(room);
                self.lobby.close_arena(room)
            }
            Output::Over => self.lobby.note_battle_over(room),
            Output::Missed(account, debrief) => self.lobby.note_missed(account, debrief),
            Output::Fetched(arrival) => self.lobby.send_on(room, *arrival, None),
            Output::Loaded(commands) => {
                let (visits, mut grounds) = self.grounds(now);
                let rest = visits.take_loaded(room, commands, &mut grounds);
                self.lobby.take_loaded(room, rest)
            }
            Output::Claimed(accounts) => self.lobby.release_unless_needed(accounts),
            Output::Orphans(rooms) => self.lobby.load(rooms),
            Output::SetAside(count) => {
                // What was put back may be a match by mail.
                if self.lobby.note_set_aside(count) {
                    self.lookout.look_by(now);
                }
            }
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
            | Output::Asleep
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
        let due = self.ungreeted.partition_point(|(due, _)| *due <= now);
        for (_, session) in self.ungreeted.drain(..due) {
            desk::greet(session, false, &mut self.lobby, &self.errands);
        }
        self.lookout.wake(now, self.sessions.is_unreached(now), &mut self.lobby, &self.errands);
        self.upkeep.wake(now, self.lookout.date_ms(now) / 1000, &mut self.lobby, &self.errands);
        self.settle(now);
        self.audiences.flush(now, &mut self.sessions, &mut self.lobby);
        self.settle(now);
        self.sessions.flush(now, send);
        self.settle(now);
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        let Self { sessions, lobby, audiences, lookout, upkeep, .. } = self;
        let rare =
            lookout.next_deadline().min(upkeep.next_deadline()).min(audiences.next_deadline());
        let greeting = self.ungreeted.front().map_or(Moment::NEVER, |(due, _)| *due);
        sessions.next_deadline().min(lobby.next_deadline()).min(rare).min(greeting)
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
            let (visits, mut grounds) = self.grounds(now);
            visits.settle(&mut grounds);
            for (account, mode) in self.lobby.outbox().take_unrated() {
                desk::fetch_rating(account, mode, &mut self.lobby, &self.errands);
            }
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

    fn grounds(&mut self, now: Moment) -> (&mut Visits, Grounds<'_>) {
        let Self { visits, lobby, lookout, audiences, errands, .. } = self;
        (visits, Grounds { now, lobby, lookout, audiences, errands })
    }

    fn take_findings(&mut self, now: Moment) {
        while let Some(finding) = self.errands.next_finding() {
            let (visits, mut at) = self.grounds(now);
            match finding {
                Finding::Reply(peer, kind, reply) => at.lobby.outbox().send(
                    Some(peer),
                    reply.map_or_else(|why| refusal(Err(kind), why.into()), |it| *it),
                ),
                Finding::Rating(account, mode, rating) => {
                    at.lobby.set_rating(now, &account, &mode, rating)
                }
                Finding::Greeting(greeting) => {
                    if let Some(session) = desk::take_greeting(*greeting, &mut at) {
                        self.ungreeted.push_back((now + GREET_AGAIN_MS, session));
                    }
                }
                Finding::Mutes(account, mutes) => desk::tell_mutes(&account, mutes, at.lobby),
                Finding::Overview(answer) => visits.take_answer(*answer, &mut at),
                Finding::Sighting(sighting) => visits.take_sighting(*sighting, &mut at),
                Finding::Look(look) => {
                    let news = at.lookout.take(now, look, at.lobby);
                    news.outdated
                        .into_iter()
                        .for_each(|battle| visits::send_visitors_away(battle, &mut at));
                    visits.tell_changed(&news.nudged, &mut at)
                }
                Finding::Swept(swept) => self.upkeep.take(now, swept),
            }
        }
    }

    fn pass_on_chat(&mut self, now: Moment, Chat { line, message, listeners, .. }: &Chat) {
        for peer in listeners {
            let known =
                self.sessions.account_of(*peer).and_then(|it| self.lobby.accounts().get(it));
            if known.is_some_and(|it| {
                it.place.room() == Some(line.room)
                    && it.muted.iter().all(|muted| **muted != *line.account)
            }) {
                self.sessions.send_from_room(now, *peer, message.clone());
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
        use ClientMessage::*;
        let place = self.lobby.accounts().place_of(account);
        let named = match message {
            Plan { battle, .. }
            | Ready { battle, .. }
            | Resign { battle }
            | RoundSeen { battle, .. }
            | Act { location: battle, .. } => Some(*battle),
            DeathSeen | AllowWatching { .. } => None,
            Chat { .. } if self.sanctions.is_muted(account) => return Err(Reason::MUTED),
            Chat { text, .. } if is_plain_text(text, MAX_CHAT_CHARS) => None,
            Chat { .. } => return Err(Reason::BAD_TEXT),
            _ if !self.admit(now, account, message)? => return Ok(()),
            _ if desk::takes(message) => {
                let date = self.lookout.date_ms(now) / 1000;
                return desk::ask((account, peer), message, date, &mut self.lobby, &self.errands);
            }
            _ => {
                let (visits, mut grounds) = self.grounds(now);
                let visited = visits.receive(account, (message, extras), &mut grounds);
                return visited
                    .unwrap_or_else(|| self.lobby.receive(now, account, message, extras));
            }
        };
        let (room, command) = match place {
            _ if self.congested => return Err(Reason::BUSY),
            Place::Visiting(Visit::Watching(_)) => return Err(Reason::WATCHING),
            Place::Arena(battle, seat) | Place::Visiting(Visit::Match(battle, seat))
                if named.is_none_or(|named| named == battle) =>
            {
                (battle, Command::Message(seat, peer, message.clone()))
            }
            Place::World { location, leaving: false } => {
                let command = TravellerCommand::Message(peer, message.clone());
                (location, Command::Traveller(account.clone(), command))
            }
            // He has put the match away since, and will be shown that round again.
            _ if matches!(message, RoundSeen { .. }) => return Ok(()),
            _ => return Err(Reason::NOT_SEATED),
        };
        self.lobby.outbox().command(room, command);
        Ok(())
    }

    /// Holds a request that is not for a room to the limits. Says false if he is sent to ask again.
    fn admit(
        &mut self,
        now: Moment,
        account: &Arc<str>,
        message: &ClientMessage,
    ) -> Result<bool, Reason> {
        use ClientMessage::{CreateRoom, OpenMatch, PlayComputer, Watch};
        let (place, limits) =
            (self.lobby.accounts().place_of(account), self.config().settings.limits);
        let is_visiting = matches!(place, Place::Visiting(_));
        let (can_go, needs_store) =
            (place == Place::Idle || is_visiting, desk::needs_store(message, place));
        let why = match message {
            CreateRoom { .. } | PlayComputer { .. } if can_go && self.drain_target().is_some() => {
                self.lobby.send_away(account, self.drain_target());
                return Ok(false);
            }
            _ if asks_for_battle(message) && !self.starts.take(now, limits.starts, account) => {
                Reason::TOO_FAST
            }
            _ if needs_store && !self.queries.take(now, limits.queries, account) => {
                Reason::TOO_FAST
            }
            // His client keeps his plan, and asks again.
            OpenMatch { .. } if can_go && self.congested => {
                self.lobby.send_away(account, None);
                return Ok(false);
            }
            _ if needs_store && self.congested => Reason::BUSY,
            _ => return Ok(true),
        };
        // His client has given up what he was visiting, by asking for another place.
        if is_visiting
            && (asks_for_battle(message) || matches!(message, OpenMatch { .. } | Watch { .. }))
        {
            self.lobby.make_idle(account);
        }
        Err(why)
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
        let Login { peer, account, name, client, resume, extras: asked } = login;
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
            if resume && known.client.instance != client.instance {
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
        if asked.edition >= Edition::MAIL {
            extras.terms = config.terms();
        }
        for message in greetings.iter().flatten() {
            self.sessions.send_with(now, peer, message, &extras);
        }
        self.lobby.connect(&account, name, peer, client);
        // A bot asks for its lists when it wants them.
        let is_greeted = asked.wants_guide && asked.edition >= Edition::MAIL;
        let waits = is_greeted
            && !self.congested
            && self.lobby.accounts().place_of(&account) == Place::Idle;
        if !waits {
            self.lobby.place_anew(&account);
        }
        if is_greeted {
            desk::greet((account, peer), waits, &mut self.lobby, &self.errands);
        }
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
        let too_old =
            accounts.filter(|(id, known)| self.lobby.edition_needed(id) > known.client.edition);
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

    /// Not those by mail, which nobody need wait for.
    pub(crate) fn arenas(&self) -> usize {
        self.lobby.arenas().rosters().len() - self.lobby.arenas().count_by_mail()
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

    /// One by mail needs `read_mail_clock` to have gone through the store just before.
    pub(crate) fn arrange(
        &mut self,
        now: Moment,
        battle_and_key: (BattleId, String),
        order: &MatchOrder,
    ) -> Result<(), Objection> {
        self.take_findings(now);
        let clock = self.lookout.fresh_clock(now, self.config());
        order.open(battle_and_key, clock, &mut self.lobby, &self.sanctions)
    }

    pub(crate) fn read_mail_clock(&mut self, now: Moment) {
        self.lookout.look_by(now);
        self.lookout.wake(now, false, &mut self.lobby, &self.errands);
    }

    /// Turns readings of the mail clock into seconds since 1970.
    pub(crate) fn mail_dates(&self) -> impl Fn(u64) -> u64 + Send + use<> {
        self.lookout.dates()
    }

    /// Calls a battle off if it is here, or is by mail and can be woken here.
    pub(crate) fn cancel(&mut self, now: Moment, battle: BattleId, by_mail: bool) {
        let (visits, mut grounds) = self.grounds(now);
        visits.cancel(battle, by_mail, &mut grounds);
    }

    /// Has the matches by mail woken that an account's deletion has made due.
    pub(crate) fn note_deletion(&mut self, now: Moment) {
        self.lookout.look_by(now);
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
        // Another server can free a dead one's matches before this one sees that it has gone.
        let has_gone = |old: &Member| peers.members.iter().all(|new| new.id != old.id);
        if peers.is_any_dying || self.peers().iter().any(has_gone) {
            self.lookout.note_interruption();
        }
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
