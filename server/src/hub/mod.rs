//! All that the socket's thread does, apart from the socket: sessions, logins and the lobby.

mod arrange;
mod cluster;
mod lobby;
mod login;
mod matchmaking;
mod steering;
mod travel;
mod visitor;

pub(crate) use arrange::{Lineup, Objection};
pub(crate) use cluster::{Inquiry, Survey};

use std::collections::{BTreeSet, HashMap, VecDeque};
use std::sync::Arc;

use metrics::{counter, gauge, histogram};
use wego_protocol::limits::{MAX_CHAT_CHARS, is_plain_text};
use wego_protocol::net::{
    Entropy, Listener, ListenerEvent, Moment, Path, PeerId, ServerKey, Timers, Versions,
};
use wego_protocol::{BattleId, ClientMessage, Farewell, Reason, ServerMessage};

use self::cluster::Cluster;
use self::lobby::{Lobby, Place};
use self::visitor::Visitor;
use crate::config::Config;
use crate::metrics as names;
use crate::room::{Command, Commands, Errand, Output, refusal};
use crate::store::{Penalty, Sanction};

/// A replay's parts are let through only while less than this waits for the client.
const BULK_BYTES: usize = 1 << 20;
const BULK_PAUSE_MS: u64 = 50;
const MAX_HELD: usize = 4096;

pub(crate) struct Hub {
    config: Arc<Config>,
    listener: Listener,
    visitors: HashMap<PeerId, Visitor>,
    /// For sessions that have not logged in.
    login_deadlines: Timers<PeerId>,
    /// Sessions for which messages are held back.
    holding: BTreeSet<PeerId>,
    next_release: Moment,
    lobby: Lobby,
    cluster: Cluster,
    sanctions: HashMap<(Penalty, Arc<str>), Sanction>,
    /// The keys of the latest announcements, so that a retry repeats none.
    announced: VecDeque<String>,
    /// Seconds since 1970. Only tickets and sanctions are judged by it.
    date: fn() -> u64,
    /// While the workers are behind, players' messages to rooms are refused.
    pub(crate) congested: bool,
}

impl Hub {
    pub(crate) fn new(
        config: Arc<Config>,
        key: ServerKey,
        mut entropy: Entropy,
        date: fn() -> u64,
    ) -> Self {
        Self {
            listener: Listener::new(
                key,
                config.settings.net.clone(),
                Versions::CURRENT,
                entropy.fork(),
            ),
            lobby: Lobby::new(config.clone(), entropy),
            config,
            visitors: HashMap::new(),
            login_deadlines: Timers::default(),
            holding: BTreeSet::new(),
            next_release: Moment::NEVER,
            cluster: Cluster::default(),
            sanctions: HashMap::new(),
            announced: VecDeque::new(),
            date,
            congested: false,
        }
    }

    /// Takes one laminar payload.
    pub(crate) fn receive(&mut self, now: Moment, path: Path, packet: &[u8]) {
        self.listener.receive(now, path, packet);
        self.settle(now);
    }

    /// Takes what a room put out.
    pub(crate) fn deliver(&mut self, now: Moment, battle: BattleId, output: Output) {
        match output {
            // He may have left the battle, or the session, while this was on its way.
            Output::Send(peer, message) if self.battle_of(peer) == Some(battle) => {
                self.send_from_room(now, peer, message)
            }
            Output::Gone => self.lose_room(now, battle),
            Output::Closed => self.lobby.close_battle(battle),
            Output::Fetched(arrival) => self.lobby.send_on(*arrival, None),
            Output::Played(locked) => histogram!(names::LOCK_TO_RESULT).record(locked.elapsed()),
            Output::Released(arrival, turned_away) => self.lobby.send_on(*arrival, turned_away),
            Output::Send(..)
            | Output::Replay(..)
            | Output::Finale(_)
            | Output::Commit(_)
            | Output::Job(_) => {}
        }
        self.settle(now);
    }

    /// Does what is due, and hands over each packet to send.
    pub(crate) fn flush(&mut self, now: Moment, mut send: impl FnMut(Path, Vec<u8>)) {
        while let Some(peer) = self.login_deadlines.pop_due(now) {
            self.listener.close(now, peer, Farewell::TIMED_OUT);
        }
        if self.next_release <= now {
            self.release_held(now);
        }
        self.lobby.wake(now);
        self.settle(now);
        self.listener.flush(now).for_each(|(path, packet)| send(path, packet));
        self.settle(now);

        let traffic = self.listener.take_traffic();
        let counts = [
            (names::DROPPED, traffic.dropped),
            (names::MISSED, traffic.missed),
            (names::RESENDS, traffic.resends),
            (names::HANDSHAKES, traffic.handshakes),
            (names::MIGRATIONS, traffic.migrations),
        ];
        counts
            .into_iter()
            .filter(|(_, count)| *count > 0)
            .for_each(|(name, count)| counter!(name).increment(count));
    }

    pub(crate) fn next_deadline(&self) -> Moment {
        self.listener
            .next_deadline()
            .min(self.login_deadlines.next_deadline())
            .min(self.lobby.next_deadline())
            .min(self.next_release)
    }

    pub(crate) fn take_commands(&mut self) -> Commands {
        std::mem::take(&mut self.lobby.commands)
    }

    /// Opens the rooms that `recover` read back.
    pub(crate) fn restore(&mut self, rooms: Commands) {
        self.lobby.restore(rooms);
    }

    /// Tells every client why it must go. Battles stay in the store, as if the power had failed.
    pub(crate) fn shut_down(&mut self, now: Moment) {
        self.listener.shut_down(now);
        self.settle(now);
        // Their going is no reason to play a round without them.
        self.lobby.commands.clear();
        self.tell_sites(|| Command::Save);
    }

    /// Whether every client has heard that its session is over.
    pub(crate) fn is_empty(&self) -> bool {
        self.listener.is_empty()
    }

    /// Handles what the sessions and the lobby have to say to each other.
    fn settle(&mut self, now: Moment) {
        loop {
            self.follow_outreach(now);
            for (peer, message) in self.lobby.messages.drain(..) {
                self.listener.send(now, peer, message.encode().into());
            }
            match self.listener.next_event() {
                Some(ListenerEvent::Opened(peer)) => {
                    self.visitors.insert(peer, Visitor::default());
                    self.login_deadlines
                        .set(peer, now + self.config.settings.net.timeout_ms.into());
                    gauge!(names::SESSIONS).increment(1);
                }
                Some(ListenerEvent::Message(peer, bytes)) => self.hear(now, peer, &bytes),
                Some(ListenerEvent::Closed(peer, reason)) => self.part_with(now, peer, reason),
                Some(ListenerEvent::Refused(reason)) => {
                    counter!(names::TURNED_AWAY, "reason" => reason.label()).increment(1)
                }
                Some(_) => {}
                None => return,
            }
        }
    }

    fn part_with(&mut self, now: Moment, peer: PeerId, reason: Farewell) {
        tracing::debug!(?peer, reason = reason.label(), "session closed");
        counter!(names::DISCONNECTS, "reason" => reason.label()).increment(1);
        gauge!(names::SESSIONS).decrement(1);
        self.login_deadlines.set(peer, Moment::NEVER);
        if let Some(account) = self.visitors.remove(&peer).and_then(|visitor| visitor.account) {
            self.lobby.disconnect(now, &account, peer);
        }
    }

    /// Closes a session, and hears no more of what it has already sent.
    fn dismiss(&mut self, now: Moment, peer: PeerId, reason: Farewell) {
        self.visitors.entry(peer).and_modify(|visitor| visitor.dismissed = true);
        self.listener.close(now, peer, reason);
    }

    fn battle_of(&self, peer: PeerId) -> Option<BattleId> {
        match self.lobby.place_of(self.visitors.get(&peer)?.account.as_ref()?) {
            Place::Seated(room, _) | Place::World { site: room, leaving: false } => Some(room),
            _ => None,
        }
    }

    fn hear(&mut self, now: Moment, peer: PeerId, bytes: &[u8]) {
        let limits = self.config.settings.limits;
        let Some(visitor) = self.visitors.get_mut(&peer).filter(|visitor| !visitor.dismissed)
        else {
            return;
        };
        let Some(account) = visitor.account.clone() else {
            return self.log_in(now, peer, bytes);
        };
        let in_time = visitor.messages.take(limits.messages, now, 1 + (bytes.len() >> 10) as u32);
        if !in_time && !visitor.excess.take(limits.excess, now, 1) {
            return self.dismiss(now, peer, Farewell::KICKED);
        }
        if let Some(ms) = self.listener.round_trip_ms(peer) {
            histogram!(names::ROUND_TRIP).record(ms as f64 / 1000.0);
        }
        let refused = match ClientMessage::decode(bytes) {
            Err(error) => {
                refusal(Err(bytes.first().copied().unwrap_or(0)), Reason::from(error).into())
            }
            Ok(message) if !in_time || !visitor.allows(&limits, now, &message) => {
                refusal(Ok(&message), Reason::TOO_FAST.into())
            }
            Ok(message) => match self.route(now, peer, &account, &message) {
                Ok(()) => return,
                Err(reason) => refusal(Ok(&message), reason.into()),
            },
        };
        self.lobby.messages.push((peer, refused));
    }

    /// Hands a message to the lobby, or to the room that he is in.
    fn route(
        &mut self,
        now: Moment,
        peer: PeerId,
        account: &Arc<str>,
        message: &ClientMessage,
    ) -> Result<(), Reason> {
        let named = match message {
            ClientMessage::Plan { battle, .. }
            | ClientMessage::Ready { battle, .. }
            | ClientMessage::Resign { battle }
            | ClientMessage::Act { location: battle, .. } => Some(*battle),
            ClientMessage::Chat { .. } if self.suffers(account, Penalty::Mute) => {
                return Err(Reason::MUTED);
            }
            ClientMessage::Chat { text, .. } if is_plain_text(text, MAX_CHAT_CHARS) => None,
            ClientMessage::Chat { .. } => return Err(Reason::BAD_TEXT),
            ClientMessage::CreateRoom { .. }
                if self.lobby.place_of(account) == Place::Idle && self.refuge().is_some() =>
            {
                self.send_away(now, account, self.refuge());
                return Ok(());
            }
            _ => return self.lobby.hear(now, account, message),
        };
        let command = match self.lobby.place_of(account) {
            _ if self.congested => return Err(Reason::BUSY),
            Place::Seated(battle, seat) if named.is_none_or(|named| named == battle) => {
                (battle, Command::Message(seat, message.clone()))
            }
            Place::World { site, leaving: false } => {
                (site, Command::World(account.clone(), Errand::Message(peer, message.clone())))
            }
            _ => return Err(Reason::NOT_SEATED),
        };
        self.lobby.commands.push(command);
        Ok(())
    }

    /// A replay can be larger than the backlog that a client is allowed, so its parts wait here,
    /// and so does whatever follows them.
    fn send_from_room(&mut self, now: Moment, peer: PeerId, message: Arc<[u8]>) {
        let is_bulk = message.first()
            == Some(&ServerMessage::ReplayPart { last: false, bytes: Vec::new() }.kind());
        match self.visitors.get_mut(&peer) {
            Some(visitor)
                if !visitor.held.is_empty()
                    || is_bulk && self.listener.backlog(peer) >= BULK_BYTES =>
            {
                if visitor.held.len() == MAX_HELD {
                    return self.dismiss(now, peer, Farewell::BACKLOG);
                }
                visitor.held.push_back(message);
                self.holding.insert(peer);
                self.next_release = self.next_release.min(now + BULK_PAUSE_MS);
            }
            _ => self.listener.send(now, peer, message),
        }
    }

    fn release_held(&mut self, now: Moment) {
        for peer in std::mem::take(&mut self.holding) {
            let seated = self.battle_of(peer).is_some();
            let Some(visitor) = self.visitors.get_mut(&peer) else { continue };
            visitor.held.retain(|_| seated);
            while self.listener.backlog(peer) < BULK_BYTES
                && let Some(part) = visitor.held.pop_front()
            {
                self.listener.send(now, peer, part);
            }
            self.holding.extend((!visitor.held.is_empty()).then_some(peer));
        }
        self.next_release =
            if self.holding.is_empty() { Moment::NEVER } else { now + BULK_PAUSE_MS };
    }
}
