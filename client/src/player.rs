//! One player's connection to a server, over as many sessions as it takes. It does no I/O.

use std::collections::VecDeque;
use std::net::SocketAddr;
use std::sync::Arc;

use wego_protocol::lobby::Ban;
use wego_protocol::net::{Dialer, DialerEvent, Entropy, Moment, PublicKey, SessionId, Versions};
use wego_protocol::{
    BattleId, ClientExtras, ClientMessage, DecodeError, Edition, Farewell, Phase, Reason,
    ServerExtras, ServerMessage,
};
use wego_sim::OutOfStep;

use crate::known_rules::KnownRules;
use crate::seat_request::SeatRequest;
use crate::servers::ServerList;
use crate::{Battle, Identity, Notice, Request};

/// Bytes of messages whose notices the game has not polled. Past this the player disconnects.
const MAX_UNREAD_BYTES: usize = 512 << 20;
const MAX_UNREAD_NOTICES: usize = 16_384;
const MAX_REPLAY_BYTES: usize = 256 << 20;
const FIRST_RETRY_MS: u64 = 100;
const MAX_RETRY_MS: u64 = 4000;
/// Spreads out those who learn of a server's new address together.
const MOVE_PAUSE_MS: u64 = 500;
/// How often another server's key is met before he believes that the name has not moved. It takes
/// about a minute.
const STRANGERS: u32 = 24;
/// After so many redirects that led to no place, he pauses before each further one.
const PROMPT_REDIRECTS: u32 = 3;
/// The pause grows by this much with each redirect, up to ten times it. As much again is random.
const REDIRECT_PAUSE_MS: u64 = 40;

/// A player's connection with no socket, thread or clock. Give it packets and the time. After each
/// call, [`flush`](Self::flush) it and read its notices.
///
/// ```
/// use wego_client::protocol::Farewell;
/// use wego_client::protocol::net::{Entropy, Moment};
/// use wego_client::{Identity, Notice, Player, Request};
///
/// let (mut now, mut sent) = (Moment(0), Vec::new());
/// let identity = Identity::guest("Ann", Entropy::system().bytes());
/// let mut player = Player::new(now, identity, Entropy::system());
/// player.send(Request::quick_match("duel"))?;
/// let notice = loop {
///     // A game sends these on a `Link`, and gives what arrives to `receive`.
///     sent.extend(player.flush(now));
///     match player.next_notice() {
///         Some(notice) => break notice,
///         None => now = player.next_deadline(),
///     }
/// };
/// // No server answered here, so he repeated his greeting, and will try again.
/// assert!(sent.len() > 1);
/// assert!(matches!(
///     notice,
///     Notice::Disconnected { reason: Farewell::TIMED_OUT, retrying: true, .. }
/// ));
/// # Ok::<(), wego_client::protocol::Reason>(())
/// ```
pub struct Player {
    identity: Identity,
    entropy: Entropy,
    instance: u64,
    dialer: Dialer,
    status: Status,
    /// Whether the server has proved its key in this session.
    answered: bool,
    /// Whether he has been logged in before.
    resuming: bool,
    failures: u32,
    servers: ServerList,
    /// Whether their addresses come from names, and so may be out of date.
    by_name: bool,
    /// Sessions since his last login that met the wrong key.
    strangers: u32,
    /// Redirects since he last had a place.
    redirects: u32,
    /// A request for a seat that has not led to one yet.
    seat_request: Option<SeatRequest>,
    /// What the server has said of a ban, until it closes the session.
    ban: Option<Ban>,
    /// Shared with the updates that have not been read, and copied if it changes meanwhile.
    battle: Option<Arc<Battle>>,
    rules: KnownRules,
    /// As much of the battle's replay as has come.
    replay: Vec<u8>,
    /// A battle that he has left, though the server may not have heard so.
    left: Option<BattleId>,
    /// Likewise for a match by mail, an entry or a watched battle, which needs no leaving.
    put_away: Option<BattleId>,
    /// The one that he last asked for, in case a friend takes him into a queue.
    squad: String,
    /// Whether he is far away, so that a battle's ending may not reach him.
    is_remote: bool,
    /// Leaving that battle, which is held back until the ending has reached him.
    withheld: Option<ClientMessage>,
    updates: VecDeque<Update>,
    unread_bytes: usize,
}

/// A notice, with the player's state just after it. By the time that it is read, the player may be
/// rounds ahead.
pub(crate) struct Update {
    pub(crate) notice: Notice,
    pub(crate) battle: Option<Arc<Battle>>,
    /// Whether he has asked for a place, or will ask for his place in the world again.
    pub(crate) wants_seat: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Status {
    /// Until the server has said where he is.
    Connecting,
    Online,
    /// Between two sessions, until this time.
    Paused(Moment),
    /// He leaves once all that he sent has arrived.
    Draining,
    Closing,
    Closed,
}

impl Player {
    /// Starts to connect. `now` may be on any steady clock, as long as every later call uses it
    /// too.
    pub fn new(now: Moment, identity: Identity, mut entropy: Entropy) -> Self {
        Self {
            dialer: Dialer::new(
                now,
                SessionId(entropy.word()),
                Versions::CURRENT,
                identity.server_key,
            ),
            instance: entropy.word(),
            identity,
            entropy,
            status: Status::Connecting,
            answered: false,
            resuming: false,
            failures: 0,
            servers: ServerList::default(),
            by_name: false,
            strangers: 0,
            redirects: 0,
            seat_request: None,
            ban: None,
            battle: None,
            rules: KnownRules::default(),
            replay: Vec::new(),
            left: None,
            put_away: None,
            squad: String::new(),
            is_remote: false,
            withheld: None,
            updates: VecDeque::new(),
            unread_bytes: 0,
        }
    }

    /// Gives him the addresses of one world's servers. He starts at the first, and turns to the
    /// next when one fails.
    pub fn with_servers(mut self, now: Moment, servers: Vec<SocketAddr>) -> Self {
        self.servers = ServerList::new(servers);
        if self.servers.has_another() {
            self.dialer.hurry(now);
        }
        self
    }

    /// Says whether those addresses come from names. If so, the wrong key at a reconnect may be that
    /// of a server which has taken the old address, and he keeps trying for about a minute.
    pub fn by_name(self, by_name: bool) -> Self {
        Self { by_name, ..self }
    }

    /// Replaces the addresses that he was given, as when a name leads elsewhere. A session that is
    /// open goes on. If he is dialling an address that is gone, he turns to the first.
    pub fn set_servers(&mut self, now: Moment, servers: Vec<SocketAddr>) {
        self.servers.replace_given(servers);
        if self.is_dialling() && self.servers.is_outdated() {
            self.servers.turn_to_next();
            self.dialer.close(now);
            self.status = Status::Paused(now + self.entropy.below(MOVE_PAUSE_MS));
        }
    }

    /// Whether he is trying to reach a server, which is the time to look its name up again.
    pub fn is_dialling(&self) -> bool {
        match self.status {
            Status::Connecting => !self.answered,
            status => matches!(status, Status::Paused(_)),
        }
    }

    /// Where a new session is to go. `None` if he was given no address, and has been sent to none.
    pub fn server(&self) -> Option<SocketAddr> {
        self.servers.current()
    }

    /// The current session. When a flush changes it, send to [`server`](Self::server) from a new
    /// port, since a NAT may have stopped forwarding the old one.
    pub fn session(&self) -> SessionId {
        self.dialer.id()
    }

    /// Who he is, with the server's key once that has been met.
    pub fn identity(&self) -> &Identity {
        &self.identity
    }

    /// The key of this session's server, once that has shown that it holds it.
    pub(crate) fn proved_key(&self) -> Option<PublicKey> {
        self.identity.server_key.filter(|_| self.answered)
    }

    /// Replaces the ticket for later logins. Do so before it expires, or he cannot come back.
    pub fn set_ticket(&mut self, ticket: String) {
        self.identity.ticket = Some(ticket);
    }

    /// His arena or location as it is now, which can be ahead of the notices read so far.
    pub fn battle(&self) -> Option<&Battle> {
        self.battle.as_deref()
    }

    /// The smoothed round trip, once the current session has measured one.
    pub fn round_trip_ms(&self) -> Option<u64> {
        self.dialer.round_trip_ms()
    }

    /// Whether he is gone for good.
    pub fn is_closed(&self) -> bool {
        self.status == Status::Closed
    }

    /// Fails if the request cannot be sent. The server's own refusal comes as a notice.
    pub fn send(&mut self, request: Request) -> Result<(), Reason> {
        if matches!(self.status, Status::Draining | Status::Closing | Status::Closed) {
            return Err(Reason::OFFLINE);
        }
        self.confirm_ending();
        let squad = request.squad().map(str::to_owned);
        let request = match SeatRequest::new(request, self.entropy.word()) {
            Ok(asked) => return self.ask_for_seat(asked, squad),
            Err(other) => other,
        };
        let visited = self.seat_request.as_ref().and_then(SeatRequest::visited);
        let battle = self.battle.as_mut().map(Arc::make_mut).ok_or(Reason::NOT_SEATED);
        let message = match request {
            Request::Plan { round, plan, ready } => battle?.submit(round, plan, ready)?,
            Request::Ready { round, ready } => battle?.set_ready(round, ready)?,
            Request::Resign => battle?.resign(),
            // He has taken an exit to another server, and waits to be let in there.
            Request::Leave
                if battle.is_err()
                    && self.seat_request.take_if(|it| it.is_for_the_world()).is_some() =>
            {
                Some(ClientMessage::Cancel)
            }
            Request::Leave => {
                self.check_nothing_is_unsent()?;
                Some(self.leave().ok_or(Reason::NOT_SEATED)?)
            }
            // An entry would go on waiting without him.
            Request::Cancel if visited.is_some() && self.status != Status::Online => {
                return Err(Reason::OFFLINE);
            }
            Request::Cancel if battle.is_ok() => return Err(Reason::ALREADY_SEATED),
            Request::Cancel if self.seat_request.take().is_some() => Some(ClientMessage::Cancel),
            _ if self.status != Status::Online => return Err(Reason::OFFLINE),
            Request::Cancel => Some(ClientMessage::Cancel),
            Request::Act(orders) => Some(within_limit(battle?.act(orders)?)?),
            other => {
                if let Request::Choose { squad, .. } = &other
                    && !squad.is_empty()
                {
                    self.squad.clone_from(squad);
                }
                other.into_plain_message().map(within_limit).transpose()?
            }
        };
        if self.status == Status::Online {
            self.transmit(message);
        }
        Ok(())
    }

    /// Delivers what he has sent, then says goodbye. His seat is kept for a while, as after a crash.
    pub fn close(&mut self) {
        match self.status {
            Status::Connecting | Status::Online => self.status = Status::Draining,
            Status::Paused(_) => self.finish(Farewell::QUIT),
            _ => {}
        }
    }

    /// Takes one packet from the server.
    pub fn receive(&mut self, now: Moment, packet: &[u8]) {
        self.keep_time(now);
        self.dialer.receive(now, packet);
        self.handle_events(now);
    }

    /// Does what is due, and returns the packets to send.
    pub fn flush(&mut self, now: Moment) -> Vec<Vec<u8>> {
        self.keep_time(now);
        match self.status {
            Status::Paused(until) if until <= now => {
                // Without his goodbye, the last server would keep his session until it timed out.
                let goodbye: Vec<Vec<u8>> = self.dialer.flush(now).collect();
                if !goodbye.is_empty() {
                    return goodbye;
                }
                let session = SessionId(self.entropy.word());
                self.dialer =
                    Dialer::new(now, session, Versions::CURRENT, self.identity.server_key);
                if self.servers.has_another() {
                    self.dialer.hurry(now);
                }
                (self.status, self.answered) = (Status::Connecting, false);
            }
            Status::Draining if self.dialer.is_drained() => {
                self.dialer.close(now);
                self.status = Status::Closing;
            }
            _ => {}
        }
        let packets = self.dialer.flush(now).collect();
        self.handle_events(now);
        packets
    }

    /// When to flush again, if nothing arrives and nothing is sent before.
    pub fn next_deadline(&self) -> Moment {
        match self.status {
            Status::Paused(until) => until.min(self.dialer.next_deadline()),
            Status::Online => self.planning_begins().min(self.dialer.next_deadline()),
            _ => self.dialer.next_deadline(),
        }
    }

    /// Takes the oldest notice. A player with 16,384 unread is disconnected.
    pub fn next_notice(&mut self) -> Option<Notice> {
        self.next_update().map(|update| update.notice)
    }

    pub(crate) fn unread(&self) -> usize {
        self.updates.len()
    }

    pub(crate) fn next_update(&mut self) -> Option<Update> {
        if self.updates.len() <= 1 {
            self.unread_bytes = 0;
        }
        self.updates.pop_front()
    }

    fn notify(&mut self, notice: Notice) {
        let (battle, wants_seat) = (self.battle.clone(), self.seat_request.is_some());
        self.updates.push_back(Update { notice, battle, wants_seat });
    }

    fn planning_begins(&self) -> Moment {
        self.battle().map_or(Moment::NEVER, Battle::next_deadline)
    }

    fn keep_time(&mut self, now: Moment) {
        if self.status == Status::Online
            && self.planning_begins() <= now
            && let Some(notice) = self.battle_mut().and_then(Battle::begin_foretold)
        {
            self.dialer.note_skipped(now);
            self.notify(notice);
        }
    }

    fn battle_mut(&mut self) -> Option<&mut Battle> {
        self.battle.as_mut().map(Arc::make_mut)
    }

    fn ask_for_seat(
        &mut self,
        request: Result<SeatRequest, Reason>,
        squad: Option<String>,
    ) -> Result<(), Reason> {
        self.left.take_if(|_| request.as_ref().is_ok_and(SeatRequest::is_for_the_world));
        let visited = self.seat_request.as_ref().and_then(SeatRequest::visited);
        if visited.is_none() && (self.battle.is_some() || self.seat_request.is_some()) {
            return Err(Reason::ALREADY_SEATED);
        }
        let request = request?;
        self.check_nothing_is_unsent()?;
        let is_shown = self.battle.take().is_some();
        self.put_away = visited.filter(|it| !request.may_lead_to(*it, is_shown));
        self.squad = squad.unwrap_or_default();
        self.seat_request = Some(request);
        self.transmit_seat_request();
        Ok(())
    }

    /// Putting a match by mail away would drop what waits for the connection to come back.
    fn check_nothing_is_unsent(&self) -> Result<(), Reason> {
        match self.battle() {
            Some(battle) if battle.is_by_mail() && battle.is_holding_back() => Err(Reason::OFFLINE),
            _ => Ok(()),
        }
    }

    /// The server let him into a match just before it read his request for another place.
    fn drop_overtaken_visit(&mut self) {
        if self.battle.take_if(|battle| battle.is_a_visit()).is_some() {
            self.seat_request = None;
        }
    }

    fn transmit_seat_request(&mut self) {
        if let Some(request) = self.seat_request.as_ref().filter(|_| self.status == Status::Online)
        {
            self.dialer.send(&request.encode());
        }
    }

    pub(crate) fn remote(self) -> Self {
        Self { is_remote: true, ..self }
    }

    pub(crate) fn has_unconfirmed_ending(&self) -> bool {
        self.withheld.is_some()
    }

    /// If he is offline, he leaves once the server offers him that battle again.
    pub(crate) fn confirm_ending(&mut self) {
        let leave = self.withheld.take().filter(|_| self.status == Status::Online);
        self.transmit(leave);
    }

    fn leave(&mut self) -> Option<ClientMessage> {
        if let Some(battle) = self.seat_request.as_ref().and_then(SeatRequest::visited) {
            (self.battle, self.seat_request, self.put_away) = (None, None, Some(battle));
            return Some(ClientMessage::Leave { battle });
        }
        let battle = self.battle.take()?.briefing().battle;
        (self.left, self.seat_request) = (Some(battle), None);
        Some(ClientMessage::Leave { battle })
    }

    fn transmit(&mut self, messages: impl IntoIterator<Item = ClientMessage>) {
        for message in messages {
            self.dialer.send(&message.encode());
        }
    }

    fn finish(&mut self, reason: Farewell) {
        self.status = Status::Closed;
        self.note_disconnection(reason, false, self.server());
    }

    fn note_disconnection(&mut self, reason: Farewell, retrying: bool, server: Option<SocketAddr>) {
        let ban = self.ban.take().filter(|_| reason == Farewell::BANNED);
        let new_key = self.dialer.wrong_key();
        self.notify(Notice::Disconnected { reason, retrying, server, ban, new_key });
    }

    fn abandon(&mut self, now: Moment, reason: Farewell) {
        self.dialer.close(now);
        self.finish(reason);
    }

    fn lose_session(&mut self, now: Moment, reason: Farewell) {
        let may_have_moved = reason == Farewell::WRONG_KEY && self.by_name && self.resuming;
        self.strangers += u32::from(may_have_moved);
        let is_passing = reason.is_passing() || may_have_moved && self.strangers < STRANGERS;
        if !is_passing || matches!(self.status, Status::Draining | Status::Closing) {
            return self.finish(reason);
        }
        // Spread out, so that those who lost a server together do not all return together.
        let longest = (FIRST_RETRY_MS << self.failures.min(8)).min(MAX_RETRY_MS);
        self.status = Status::Paused(now + longest / 2 + self.entropy.below(longest / 2));
        self.failures += 1;
        let server = self.server();
        self.servers.turn_to_next();
        self.battle_mut().into_iter().for_each(Battle::suspend);
        self.note_disconnection(reason, true, server);
    }

    fn follow_redirect(&mut self, now: Moment, address: Option<SocketAddr>) -> Option<Notice> {
        self.dialer.close(now);
        if matches!(self.status, Status::Draining | Status::Closing) {
            self.finish(Farewell::QUIT);
            return None;
        }
        self.redirects += 1;
        match address {
            Some(address) => self.servers.turn_to(address),
            None if self.servers.is_outdated() => self.servers.turn_to_next(),
            None => {}
        }
        let prompt = address.is_some() && self.redirects <= PROMPT_REDIRECTS;
        let pause = REDIRECT_PAUSE_MS * u64::from(self.redirects.min(10));
        self.status =
            Status::Paused(now + if prompt { 0 } else { pause + self.entropy.below(pause) });
        self.battle_mut().into_iter().for_each(Battle::suspend);
        Some(Notice::Redirected)
    }

    fn handle_events(&mut self, now: Moment) {
        while let Some(event) = self.dialer.next_event() {
            match event {
                _ if matches!(self.status, Status::Closed | Status::Paused(_)) => {}
                DialerEvent::Opened(key) => {
                    (self.identity.server_key, self.answered) = (Some(key), true);
                    let (name, credential) =
                        (self.identity.name.clone(), self.identity.credential(key));
                    let (instance, resume) = (self.instance, self.resuming);
                    let mut extras = ClientExtras::default();
                    extras.wants_guide = !self.identity.bot;
                    (extras.keeps_time, extras.keeps_rules) = (true, true);
                    extras.edition = self.identity.edition.min(Edition::LATEST);
                    let login = ClientMessage::Login { name, credential, instance, resume };
                    self.dialer.send(&login.encode_with(&extras));
                }
                DialerEvent::Closed(reason) => self.lose_session(now, reason),
                DialerEvent::Message(bytes) => self.handle_bytes(now, &bytes),
                _ => {}
            }
        }
    }

    fn handle_bytes(&mut self, now: Moment, bytes: &[u8]) {
        self.unread_bytes += bytes.len();
        if self.unread_bytes > MAX_UNREAD_BYTES || self.updates.len() >= MAX_UNREAD_NOTICES {
            return self.abandon(now, Farewell::BACKLOG);
        }
        match ServerMessage::decode_with_extras(bytes) {
            Ok((message, extras)) => {
                let mut notice = self.handle_message(now, message, extras);
                if let Some(Notice::RoundPlayed { bytes: size, .. }) = &mut notice {
                    *size = bytes.len();
                }
                notice.into_iter().for_each(|notice| self.notify(notice));
            }
            Err(DecodeError::UnknownKind(_)) => {}
            Err(_) => self.abandon(now, Farewell::BAD_STREAM),
        }
    }

    /// The server has said where he is, so his request for a seat can be sent.
    fn come_online(&mut self) {
        if self.status == Status::Connecting {
            self.status = Status::Online;
            self.transmit_seat_request();
        }
    }

    fn handle_message(
        &mut self,
        now: Moment,
        message: ServerMessage,
        extras: ServerExtras,
    ) -> Option<Notice> {
        if matches!(message, ServerMessage::Joined { .. } | ServerMessage::Waiting { .. }) {
            self.redirects = 0;
        }
        let message = match Notice::passing_on(message) {
            Ok(notice) => return Some(notice),
            Err(message) => *message,
        };
        Some(match message {
            ServerMessage::Redirect { address } => {
                return self.follow_redirect(now, address.parse().ok());
            }
            ServerMessage::Welcome { account, modes } => {
                (self.resuming, self.failures, self.strangers) = (true, 0, 0);
                let (guide, server_key) = (extras.guide.map(Arc::new), self.identity.server_key?);
                Notice::Connected {
                    account,
                    modes,
                    guide,
                    sides: extras.sides,
                    terms: extras.terms,
                    server_key,
                }
            }
            // He is about to ask for it again, and keeps his plan meanwhile.
            ServerMessage::Idle
                if self.status == Status::Connecting
                    && self.battle().is_some_and(Battle::is_a_visit) =>
            {
                self.come_online();
                return None;
            }
            ServerMessage::Idle => {
                self.battle = None;
                // If he left as he was being moved, the next location has let him in and out again.
                let has_left =
                    |asked: &SeatRequest| asked.is_for_the_world() && self.left.is_some();
                self.seat_request.take_if(|asked| {
                    has_left(asked) || asked.is_granted() && self.status == Status::Online
                });
                self.come_online();
                Notice::Idle
            }
            ServerMessage::Joining { place, round, deadline } => {
                // As after `Joined`: he has his place, and asks for it again if the connection is lost.
                (self.seat_request, self.redirects) = (None, 0);
                self.come_online();
                self.seat_request =
                    self.left.is_none().then(|| SeatRequest::plain(ClientMessage::EnterWorld));
                Notice::Joining { place, round, deadline: self.dialer.local_time(now, deadline) }
            }
            ServerMessage::Missed { debrief } => {
                if !extras.missed_scoreboard.scores.is_empty() {
                    self.notify(Notice::MissedScores(extras.missed_scoreboard));
                }
                Notice::Missed(debrief)
            }

            ServerMessage::Banned { ban } => {
                self.ban = Some(ban);
                return None;
            }
            ServerMessage::Queued { .. } | ServerMessage::Waiting { .. }
                if self.put_away.is_some()
                    && self.put_away == extras.queue_entry.or(extras.room_entry) =>
            {
                return None;
            }
            ServerMessage::Queued { mode } => {
                self.drop_overtaken_visit();
                if let Some(entry) = extras.queue_entry {
                    self.seat_request = Some(SeatRequest::reopening(entry, None));
                } else if let Some(party) = extras.queued_with {
                    self.seat_request =
                        Some(SeatRequest::with_party(mode.clone(), self.squad.clone(), party));
                }
                let fills_at = extras.fills_at.map(|time| self.dialer.local_time(now, time));
                Notice::Queued { mode, fills_at, entry: extras.queue_entry }
            }
            ServerMessage::Waiting { room } => {
                self.drop_overtaken_visit();
                let asked = self.seat_request.take();
                self.come_online();
                self.seat_request =
                    extras.room_entry.map(|entry| SeatRequest::reopening(entry, None));
                if asked.is_some_and(|asked| asked.starts_alone()) {
                    self.transmit([ClientMessage::StartRoom]);
                    return None;
                } else if !extras.picks.is_empty() {
                    self.notify(Notice::Picks {
                        picks: extras.picks,
                        invited: extras.invited,
                        entry: extras.room_entry,
                    });
                }
                Notice::Waiting(room)
            }
            ServerMessage::Joined { mut briefing, .. }
                if self.put_away == Some(briefing.battle) =>
            {
                self.rules.complete(&mut briefing);
                return None;
            }
            ServerMessage::Joined { mut briefing, .. } if self.left == Some(briefing.battle) => {
                self.rules.complete(&mut briefing);
                let leave = ClientMessage::Leave { battle: briefing.battle };
                self.transmit(self.withheld.is_none().then_some(leave));
                self.come_online();
                return None;
            }
            ServerMessage::Joined { mut briefing, round, view } => {
                let earlier = self.battle.take().map(Arc::unwrap_or_clone);
                let rules = self.rules.complete(&mut briefing);
                let join = |rules| Battle::join((*briefing, rules), round, view, &extras, earlier);
                self.battle = rules.and_then(join).map(Arc::new);
                (self.seat_request, self.replay) = (None, Vec::new());
                self.come_online();
                self.seat_request = self.battle().and_then(SeatRequest::to_come_back);
                let Some(battle) = &self.battle else {
                    self.abandon(now, Farewell::WRONG_VERSION);
                    return None;
                };
                Notice::Joined {
                    briefing: battle.briefing().clone(),
                    round,
                    knowledge: battle.knowledge().clone(),
                    same_simulation: battle.same_simulation(),
                }
            }
            ServerMessage::Refused { request, serial, refusal } => {
                let asked = self.seat_request.take_if(|asked| asked.kind() == request);
                if asked.is_some() && self.battle.take_if(|battle| battle.is_a_visit()).is_some() {
                    self.notify(Notice::Refused { request, refusal });
                    return Some(Notice::Idle);
                }
                let asked = asked.filter(|_| refusal.reason == Reason::UNKNOWN_KIND);
                if let Some(older) = asked.and_then(SeatRequest::for_an_older_server) {
                    self.seat_request = Some(older);
                    self.transmit_seat_request();
                    return None;
                }
                let late = matches!(refusal.reason, Reason::WRONG_ROUND | Reason::NOT_PLANNING);
                if serial > 0
                    && !late
                    && let Some(battle) = self.battle_mut()
                {
                    battle.withdraw(serial);
                }
                Notice::Refused { request, refusal }
            }
            message => return self.handle_battle_message(now, message, extras),
        })
    }

    /// In a match by mail: says that he has had every round so far. The last counts only with the ending,
    /// or he could put the match away between the two and never be shown that.
    fn confirm_rounds(&mut self) {
        if let Some(battle) = self.battle.clone().filter(|battle| battle.is_by_mail()) {
            let (id, round) = (battle.briefing().battle, battle.round().saturating_sub(1));
            self.seat_request = SeatRequest::to_come_back(&battle);
            self.transmit([ClientMessage::RoundSeen { battle: id, round }]);
        }
    }

    /// A wrong view is fetched afresh, by a new session.
    fn reconnect_if_out_of_step(&mut self, now: Moment, notice: Notice) -> Option<Notice> {
        let (Notice::RoundPlayed { out_of_step: Some(OutOfStep::View), .. }
        | Notice::Passed { out_of_step: Some(OutOfStep::View), .. }) = notice
        else {
            return Some(notice);
        };
        self.notify(notice);
        self.dialer.close(now);
        self.lose_session(now, Farewell::FORGOTTEN);
        None
    }

    fn handle_battle_message(
        &mut self,
        now: Moment,
        message: ServerMessage,
        extras: ServerExtras,
    ) -> Option<Notice> {
        let battle = Arc::make_mut(self.battle.as_mut()?);
        match message {
            ServerMessage::LastRound { round, story } => {
                battle.note_damage(round, &story);
                Some(Notice::LastRound { round, story })
            }
            ServerMessage::Recap { view, results, unseen_from } => {
                let notices = battle.recap(view, &results, unseen_from);
                notices.into_iter().for_each(|notice| self.notify(notice));
                None
            }
            ServerMessage::Watchable { allowing, open } => Some(battle.note_leave(allowing, open)),
            ServerMessage::Roll { roll } => Some(battle.note_roll(roll)),
            ServerMessage::StandingPlan { round, serial, plan } => {
                battle.take_standing_plan(round, serial, plan)
            }
            ServerMessage::PlanStands { round, serial } => battle.confirm(round, serial),
            ServerMessage::Readiness { round, ready } => Some(battle.note_readiness(round, ready)),
            ServerMessage::Chat { seat, team_only, text } => {
                Some(Notice::Chat { seat, team_only, text })
            }
            ServerMessage::Phase { phase, deadline, .. } => {
                let (notice, missed) = battle.begin_phase(
                    phase,
                    self.dialer.local_time(now, deadline),
                    !extras.untimed,
                );
                battle.foretell(extras.planning_ends.map(|end| self.dialer.local_time(now, end)));
                self.transmit(missed);
                if phase == Phase::PLANNING {
                    self.confirm_rounds();
                }
                Some(notice)
            }
            ServerMessage::RoundPlayed { round, serial, locked, story, update } => {
                let notice =
                    battle.play(round, serial, self.dialer.local_time(now, locked), story, &update);
                self.reconnect_if_out_of_step(now, notice)
            }
            ServerMessage::Passed { story, update } => {
                let notice = battle.pass(story, &update);
                self.reconnect_if_out_of_step(now, notice)
            }
            ServerMessage::Scene { fight, round, view } => battle.set_scene(fight, round, view),
            ServerMessage::Said { name, text } => Some(Notice::Said { name, text }),
            ServerMessage::Ended { outcome, seed } => {
                battle.end(outcome, seed, extras.report, extras.scoreboard);
                None
            }
            ServerMessage::ReplayPart { last, bytes } => {
                if self.replay.len() + bytes.len() <= MAX_REPLAY_BYTES {
                    self.replay.extend_from_slice(&bytes);
                }
                let ended = battle.ended(last.then(|| std::mem::take(&mut self.replay))?)?;
                if !battle.briefing().location {
                    self.confirm_rounds();
                    self.withheld = self.leave();
                    if !self.is_remote {
                        self.confirm_ending();
                    }
                }
                Some(ended)
            }
            _ => None,
        }
    }
}

fn within_limit(message: ClientMessage) -> Result<ClientMessage, Reason> {
    Ok(ClientMessage::decode(&message.encode())?)
}
