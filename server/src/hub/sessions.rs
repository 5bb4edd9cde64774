//! The clients' sessions: whose each is, how fast he may talk, and what waits to be sent to him.

use std::collections::{BTreeMap, BTreeSet, HashMap, VecDeque};
use std::net::SocketAddr;
use std::sync::Arc;

use metrics::{counter, gauge, histogram};
use wego_protocol::lobby::Ban;
use wego_protocol::net::{
    Allowance, Entropy, Listener, ListenerEvent, Moment, Path, PeerId, ServerKey, Timers, Versions,
};
use wego_protocol::{ClientExtras, ClientMessage, Farewell, Reason, ServerExtras, ServerMessage};

use super::reach::Reach;
use crate::metrics as names;
use crate::room::{Briefings, refusal};
use crate::settings::{SessionLimits, Settings};

/// A replay's parts are let through only while less than this waits for the client.
const BULK_BYTES: usize = 1 << 20;
const BULK_PAUSE_MS: u64 = 50;
/// A client for whom more messages would be held back is disconnected.
const MAX_HELD: usize = 4096;
/// How long a banned player's session stays open for him to be told why.
const BAN_NOTICE_MS: u64 = 2000;

pub(super) struct Sessions {
    listener: Listener,
    limits: SessionLimits,
    /// How long a session may stay without a login.
    timeout_ms: u64,
    open: HashMap<PeerId, Session>,
    login_deadlines: Timers<PeerId>,
    /// Sessions for which messages are held back.
    holding: BTreeSet<PeerId>,
    next_release: Moment,
    /// Sessions that are being told of a ban, and when each is closed at the latest.
    banned: BTreeMap<PeerId, Moment>,
    reach: Reach,
}

#[derive(Default)]
struct Session {
    state: State,
    messages: Allowance,
    excess: Allowance,
    chat: Allowance,
    room_codes: Allowance,
    /// Parts of a replay that wait for their turn, and whatever follows them.
    held: VecDeque<Arc<[u8]>>,
    // These two are as its login said.
    keeps_time: bool,
    keeps_rules: bool,
    /// Those of its last briefing, if that is sure to arrive.
    rules: Option<Arc<str>>,
}

#[derive(Default)]
enum State {
    /// Its first message must log it in.
    #[default]
    New,
    LoggedIn(Arc<str>),
    /// Nothing that it says is heard: its login is being checked, or it is being sent away. If it
    /// has an account, the lobby is told when it has closed.
    Ignored(Option<Arc<str>>),
}

pub(super) enum SessionEvent {
    /// A session's first message.
    Login(PeerId, Vec<u8>),
    /// From this account, and within his limits.
    Message(PeerId, Arc<str>, ClientMessage, ClientExtras),
    /// This account's session is over.
    Closed(PeerId, Arc<str>),
}

impl Sessions {
    pub(super) fn new(key: ServerKey, settings: &Settings, entropy: Entropy) -> Self {
        Self {
            listener: Listener::new(key, settings.net.clone(), Versions::CURRENT, entropy),
            limits: settings.limits,
            timeout_ms: settings.net.timeout_ms.into(),
            open: HashMap::new(),
            login_deadlines: Timers::default(),
            holding: BTreeSet::new(),
            next_release: Moment::NEVER,
            banned: BTreeMap::new(),
            reach: Reach::new(),
        }
    }

    pub(super) fn set_limits(&mut self, limits: SessionLimits) {
        self.limits = limits;
    }

    pub(super) fn count(&self) -> usize {
        self.open.len()
    }

    /// Whether every client has heard that its session is over.
    pub(super) fn are_all_closed(&self) -> bool {
        self.listener.is_empty()
    }

    pub(super) fn is_open(&self, peer: PeerId) -> bool {
        self.open.contains_key(&peer)
    }

    pub(super) fn account_of(&self, peer: PeerId) -> Option<&Arc<str>> {
        self.open.get(&peer)?.state.account()
    }

    pub(super) fn round_trip_ms(&self, peer: PeerId) -> Option<u64> {
        self.listener.round_trip_ms(peer)
    }

    pub(super) fn next_deadline(&self) -> Moment {
        let timers = self.login_deadlines.next_deadline().min(self.next_release);
        let timers = self.banned.values().copied().fold(timers, Moment::min);
        self.listener.next_deadline().min(timers).min(self.reach.next_deadline(self.count()))
    }

    /// Oldest first.
    pub(super) fn peers(&self) -> Vec<PeerId> {
        let mut peers: Vec<PeerId> = self.open.keys().copied().collect();
        peers.sort_unstable();
        peers
    }

    pub(super) fn is_unreached(&self, now: Moment) -> bool {
        self.reach.is_unreached(now)
    }

    /// In the past, unless players cannot reach this server.
    pub(super) fn cut_off_until(&self) -> Moment {
        self.reach.cut_off_until()
    }

    /// If players turn out to be cut off, they are waited for this long.
    pub(super) fn check_reach(&mut self, now: Moment, wait_ms: u32) {
        if self.reach.next_deadline(self.count()) <= now {
            let mut peers = self.peers();
            peers.retain(|peer| self.account_of(*peer).is_some());
            self.reach.look(now, &mut self.listener, &peers, wait_ms);
        }
    }

    pub(super) fn receive(&mut self, now: Moment, path: Path, packet: &[u8]) {
        self.listener.receive(now, path, packet);
    }

    pub(super) fn next_event(&mut self, now: Moment) -> Option<SessionEvent> {
        loop {
            let event = match self.listener.next_event()? {
                ListenerEvent::Opened(peer) => {
                    self.open.insert(peer, Session::default());
                    self.login_deadlines.set(peer, now + self.timeout_ms);
                    gauge!(names::SESSIONS).increment(1);
                    None
                }
                ListenerEvent::Message(peer, bytes) => self.read(now, peer, bytes),
                ListenerEvent::Closed(peer, reason) => self.forget(peer, reason),
                ListenerEvent::Refused(reason) => {
                    counter!(names::TURNED_AWAY, "reason" => reason.label()).increment(1);
                    None
                }
                _ => None,
            };
            if event.is_some() {
                return event;
            }
        }
    }

    pub(super) fn log_in(&mut self, peer: PeerId, account: Arc<str>, extras: &ClientExtras) {
        self.login_deadlines.set(peer, Moment::NEVER);
        self.reach.note_login();
        if let Some(session) = self.open.get_mut(&peer) {
            session.state = State::LoggedIn(account);
            (session.keeps_time, session.keeps_rules) = (extras.keeps_time, extras.keeps_rules);
        }
    }

    /// The session speaks for no account, and is not heard, unless it is logged in after this.
    pub(super) fn ignore(&mut self, peer: PeerId) {
        self.open.entry(peer).and_modify(|session| session.state = State::Ignored(None));
    }

    /// Closes a session, and hears no more of what it has already sent.
    pub(super) fn close(&mut self, now: Moment, peer: PeerId, reason: Farewell) {
        if let Some(session) = self.open.get_mut(&peer) {
            session.state = State::Ignored(session.state.account().cloned());
        }
        self.listener.close(now, peer, reason);
    }

    /// Closing drops what is unsent, so that waits until he has heard why.
    pub(super) fn close_as_banned(&mut self, now: Moment, peer: PeerId, ban: Ban) {
        self.ignore(peer);
        self.send(now, peer, &ServerMessage::Banned { ban });
        self.listener.ping(peer);
        self.login_deadlines.set(peer, Moment::NEVER);
        self.banned.insert(peer, now + BAN_NOTICE_MS);
    }

    pub(super) fn close_all(&mut self, now: Moment) {
        self.listener.shut_down(now);
    }

    /// With no address he is to try again in a moment. He ends the session, or it times out.
    pub(super) fn redirect(&mut self, now: Moment, peer: PeerId, to: Option<SocketAddr>) {
        if self.is_open(peer) {
            counter!(names::REDIRECTS).increment(1);
            self.login_deadlines.set(peer, now + self.timeout_ms);
            let address = to.map(|address| address.to_string()).unwrap_or_default();
            self.send(now, peer, &ServerMessage::Redirect { address });
        }
    }

    pub(super) fn send(&mut self, now: Moment, peer: PeerId, message: &ServerMessage) {
        self.listener.send(now, peer, message.encode().into());
    }

    pub(super) fn send_with(
        &mut self,
        now: Moment,
        peer: PeerId,
        message: &ServerMessage,
        extras: &ServerExtras,
    ) {
        self.listener.send(now, peer, message.encode_with(extras).into());
    }

    /// A replay can be larger than the backlog that a client is allowed, so its parts wait here,
    /// and so does whatever its room sends after them.
    pub(super) fn send_from_room(&mut self, now: Moment, peer: PeerId, message: Arc<[u8]>) {
        let replay_part = ServerMessage::ReplayPart { last: false, bytes: Vec::new() }.kind();
        let must_wait = |session: &&mut Session| {
            !session.held.is_empty()
                || message.first() == Some(&replay_part)
                    && self.listener.backlog(peer) >= BULK_BYTES
        };
        match self.open.get_mut(&peer).filter(must_wait) {
            None => self.listener.send(now, peer, message),
            Some(session) if session.held.len() == MAX_HELD => {
                self.close(now, peer, Farewell::BACKLOG)
            }
            Some(session) => {
                session.held.push_back(message);
                self.holding.insert(peer);
                self.next_release = self.next_release.min(now + BULK_PAUSE_MS);
            }
        }
    }

    pub(super) fn remind(&mut self, now: Moment, peer: PeerId, message: Arc<[u8]>) {
        match self.open.get(&peer).is_some_and(|session| session.keeps_time) {
            true => self.listener.note_skipped(now, peer),
            false => self.send_from_room(now, peer, message),
        }
    }

    pub(super) fn brief(&mut self, now: Moment, peer: PeerId, briefings: Briefings) {
        let Briefings { rules, whole, without_rules } = briefings;
        let Some(session) = self.open.get_mut(&peer) else { return };
        let has_rules = session.rules.as_ref() == Some(&rules);
        session.rules = (session.keeps_rules && session.held.is_empty()).then_some(rules);
        self.send_from_room(now, peer, if has_rules { without_rules } else { whole });
    }

    /// Ends sessions that have not logged in, and sends on what was held back. That is dropped for
    /// an account that is no longer in a room.
    pub(super) fn wake(&mut self, now: Moment, is_in_a_room: impl Fn(&str) -> bool) {
        while let Some(peer) = self.login_deadlines.pop_due(now) {
            self.listener.close(now, peer, Farewell::TIMED_OUT);
        }
        self.banned.retain(|&peer, deadline| {
            let is_due = *deadline <= now || self.listener.is_drained(peer);
            if is_due {
                self.listener.close(now, peer, Farewell::BANNED);
            }
            !is_due
        });
        if self.next_release > now {
            return;
        }
        self.holding.retain(|&peer| {
            let Some(session) = self.open.get_mut(&peer) else { return false };
            if !session.state.account().is_some_and(|account| is_in_a_room(account)) {
                session.held.clear();
            }
            while self.listener.backlog(peer) < BULK_BYTES
                && let Some(part) = session.held.pop_front()
            {
                self.listener.send(now, peer, part);
            }
            !session.held.is_empty()
        });
        self.next_release =
            if self.holding.is_empty() { Moment::NEVER } else { now + BULK_PAUSE_MS };
    }

    /// Hands over each packet to send, and counts the traffic since the last call.
    pub(super) fn flush(&mut self, now: Moment, mut send: impl FnMut(Path, Vec<u8>)) {
        self.listener.flush(now).for_each(|(path, packet)| send(path, packet));
        let traffic = self.listener.take_traffic();
        names::add_counts([
            (names::DROPPED, traffic.dropped),
            (names::MISSED, traffic.missed),
            (names::RESENDS, traffic.resends),
            (names::HANDSHAKES, traffic.handshakes),
            (names::MIGRATIONS, traffic.migrations),
        ]);
    }

    /// A message that is malformed or over a limit is refused here.
    fn read(&mut self, now: Moment, peer: PeerId, bytes: Vec<u8>) -> Option<SessionEvent> {
        let (session, limits) = (self.open.get_mut(&peer)?, self.limits);
        let account = match &session.state {
            State::New => return Some(SessionEvent::Login(peer, bytes)),
            State::LoggedIn(account) => account.clone(),
            State::Ignored(_) => return None,
        };
        let in_time = session.messages.take(limits.messages, now, 1 + (bytes.len() >> 10) as u32);
        if !in_time && !session.excess.take(limits.excess, now, 1) {
            self.close(now, peer, Farewell::KICKED);
            return None;
        }
        if let Some(ms) = self.listener.round_trip_ms(peer) {
            histogram!(names::ROUND_TRIP).record(ms as f64 / 1000.0);
        }
        let refused = match ClientMessage::decode_with_extras(&bytes) {
            Ok((message, extras)) if in_time && session.allows(&limits, now, &message) => {
                return Some(SessionEvent::Message(peer, account, message, extras));
            }
            Ok((message, _)) => refusal(Ok(&message), Reason::TOO_FAST.into()),
            Err(error) => {
                refusal(Err(bytes.first().copied().unwrap_or(0)), Reason::from(error).into())
            }
        };
        self.send(now, peer, &refused);
        None
    }

    fn forget(&mut self, peer: PeerId, reason: Farewell) -> Option<SessionEvent> {
        tracing::debug!(?peer, reason = reason.label(), "session closed");
        counter!(names::DISCONNECTS, "reason" => reason.label()).increment(1);
        gauge!(names::SESSIONS).decrement(1);
        self.login_deadlines.set(peer, Moment::NEVER);
        Some(SessionEvent::Closed(peer, self.open.remove(&peer)?.state.account()?.clone()))
    }
}

impl Session {
    /// Counts a message against the limit of its kind, if that has one.
    fn allows(&mut self, limits: &SessionLimits, now: Moment, message: &ClientMessage) -> bool {
        match message {
            ClientMessage::Chat { .. } => self.chat.take(limits.chat, now, 1),
            ClientMessage::JoinRoom { .. } => self.room_codes.take(limits.room_codes, now, 1),
            _ => true,
        }
    }
}

impl State {
    fn account(&self) -> Option<&Arc<str>> {
        match self {
            Self::LoggedIn(account) | Self::Ignored(Some(account)) => Some(account),
            _ => None,
        }
    }
}
